//! Stored values: locked beats, characters and props.

#![no_main]

use kinegraph_fuzz::write_first_frame;
use kinegraph_motion::Clip;

// Included by path, since its crate would bring in the renderer and the inference runtime.
#[path = "../../nodes/standard/src/stored/mod.rs"]
#[expect(dead_code, unused_imports, reason = "only the readers are used")]
mod stored;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Whoever alters a file on purpose can mend its checksum too.
    let body = &bytes[..bytes.len().saturating_sub(blake3::OUT_LEN)];
    let bytes = [body, blake3::hash(body).as_bytes()].concat();
    _ = stored::origin(&bytes);
    _ = stored::read_prop(&bytes);
    if let Ok(clip) = stored::read_clip(&bytes) {
        write_first_frame(clip, bytes.len());
    } else if let Ok(character) = stored::read_character(&bytes) {
        let rest = character.skeleton.rest_local();
        write_first_frame(Clip::new(character.into(), 30.0, rest), bytes.len());
    }
});
