//! The text encoder, the built-in motion model and the inference runtime.
//!
//! [`encode_text`] turns a prompt into MiniLM's token states, and a [`Model`] turns those into a clip.
//! [`kimodo`] runs NVIDIA's larger model, which [`hub`] downloads.

mod builtin;
mod error;
pub mod kimodo;
mod runtime;

pub use builtin::*;
pub use error::{Error, Result};
pub use runtime::doctor::{Report, doctor};
pub use runtime::minilm::{TEXT_ENCODER, TextEncoding, encode_text};
pub use runtime::{Backend, Device, hub, inference_threads, npy, share_cores};

/// Hears of long work as it goes, and can stop it.
pub trait Monitor {
    /// `done` of `total` bytes of `what` have arrived.
    fn downloaded(&self, _what: &str, _done: u64, _total: u64) {}

    /// `done` of `total` sampling steps are finished.
    fn sampled(&self, _done: u64, _total: u64) {}

    /// `done` of `total` layers of a large text encoder are finished.
    fn encoded(&self, _done: u64, _total: u64) {}

    /// Once this is true, the work ends soon with [`Error::Cancelled`].
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Hears nothing and never cancels.
impl Monitor for () {}
