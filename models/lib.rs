//! Motion models, the director above them and the inference runtime below.
//!
//! The [`director`] turns a request into a beat with any model, and [`PROVIDERS`] lists those that a graph can name.
//! [`Model`] is the built-in one. [`kimodo`] runs NVIDIA's larger model, which [`hub`] downloads.

mod builtin;
pub mod director;
mod error;
pub mod kimodo;
pub mod library;
mod providers;
mod runtime;

pub use builtin::*;
pub use error::{Error, Result};
pub use providers::{PROVIDERS, provider_of};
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
