//! The files of Kimodo's workflow: NPZ motion, `.npy` noise and embeddings, and `constraints.json`.

#![no_main]

use std::io::{Cursor, Write};

use kinegraph_fuzz::{find, read_and_write};

// These modules are included by path, since their crate would bring in the inference runtime.
#[path = "../../models/runtime"]
mod runtime {
    pub mod json_limit;
    #[expect(dead_code, reason = "only the reader is used")]
    pub mod npy;
}

mod hub {
    pub fn is_lfs_pointer(_: &[u8]) -> bool {
        false
    }
}

#[path = "../../models/kimodo"]
#[expect(dead_code, reason = "only the reader is used")]
mod kimodo {
    pub mod constraints;
    mod features;
    mod observed;
    mod smooth_root;
    mod soma;

    const FPS: f64 = 30.0;
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes {
    [b'P', b'K', ..] => {
        read_and_write("a.npz", bytes);
        read_and_write("a.npz", &zipped_again(bytes).unwrap_or_default());
    }
    [b'[', ..] => drop(kimodo::constraints::read_constraints(&String::from_utf8_lossy(bytes))),
    _ => {
        if let Ok((shape, values)) = runtime::npy::read(bytes) {
            assert_eq!(shape.iter().product::<usize>(), values.len());
        }
    }
});

/// The same entries with true lengths and checksums, so that changes reach the arrays.
fn zipped_again(bytes: &[u8]) -> Option<Vec<u8>> {
    const ENTRY: &[u8] = b"PK\x03\x04";
    let mut rest = &bytes[..find(bytes, b"PK\x01\x02")?];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    while let Some(named) = rest.strip_prefix(ENTRY).and_then(|header| header.get(26..)) {
        let entry;
        (entry, rest) = named.split_at(find(named, ENTRY).unwrap_or(named.len()));
        let (name, array) = entry.split_at(find(entry, b".npy")? + 4);
        let stored = zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
        zip.start_file(str::from_utf8(name).ok()?, stored).ok()?;
        zip.write_all(array).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}
