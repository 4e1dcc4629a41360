//! FBX and OBJ. ufbx parses them, and the coverage that guides the fuzzer is that of our reading of its scene.

#![no_main]

use kinegraph_fuzz::{read_and_write, read_prop};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read_and_write("a", bytes);
    read_prop("a.obj", bytes);
});
