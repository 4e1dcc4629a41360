//! glTF, GLB and VRM, with meshopt's bitstreams.

#![no_main]

use kinegraph_fuzz::{find, read_and_write, read_prop};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mended = with_true_lengths(bytes).filter(|mended| mended != bytes);
    for bytes in [bytes].into_iter().chain(mended.as_deref()) {
        read_and_write("a.glb", bytes);
        read_prop("a.glb", bytes);
    }
});

/// Otherwise no change to the length of the JSON would get past the container.
fn with_true_lengths(glb: &[u8]) -> Option<Vec<u8>> {
    let chunks = glb.strip_prefix(b"glTF")?.get(16..)?;
    let tag = find(chunks, b"BIN\0")?;
    let json = &chunks[..tag.checked_sub(4)?];
    let buffer = &chunks[tag + 4..];
    let [version, whole, first, second] = [2, glb.len(), json.len(), buffer.len()].map(|it| (it as u32).to_le_bytes());
    Some(
        [
            b"glTF", &version, &whole, &first, b"JSON", json, &second, b"BIN\0", buffer,
        ]
        .concat(),
    )
}
