//! The C API that editors load. `include/kinegraph.h` is its contract, and documents each call.
//!
//! Every exported function has the same shape, and only `edge` touches a raw pointer:
//!
//! ```text
//! #[unsafe(no_mangle)]
//! extern "C" fn kg_clip_resample(clip: Handle<Clip>, fps: f64, out: Out<Handle<Clip>>) -> Status {
//!     guard(|| out.give(resample(&*clip.get()?, fps)))
//! }
//! ```
#![allow(
    unsafe_code,
    reason = "exporting a symbol is unsafe, and `edge` reads the caller's memory"
)]

mod edge;
mod engine;
mod graph;
mod job;
mod rig;
mod values;

use std::ffi::c_char;

/// `KG_API_VERSION`. It rises when calls are added; none is ever changed or removed.
const API_VERSION: u32 = 1;

#[unsafe(no_mangle)]
extern "C" fn kg_api_version() -> u32 {
    API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn kg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
