//! BVH, and the inference of units, axes, rest pose and body parts that follows every reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kinegraph_fuzz::read_and_write("a.bvh", bytes));
