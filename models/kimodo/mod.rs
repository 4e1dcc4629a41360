//! NVIDIA's Kimodo text-to-motion model, on the SOMA skeleton. `docs/kimodo.md` is its manual.
//!
//! A [`Source`] opens as a [`Checkpoint`], which loads as a [`Model`]. A [`TextEncoder`] makes its embeddings.

mod beat;
mod checkpoint;
mod config;
mod constraints;
mod denoiser;
pub mod embeddings;
mod features;
mod graphs;
mod keys;
mod observed;
mod options;
mod provider;
mod releases;
mod sampler;
mod smooth_root;
mod soma;
mod stage;
#[cfg(test)]
mod tests;
mod text;
mod timeline;

use std::fmt;

pub use self::beat::Kimodo;
pub use self::checkpoint::Checkpoint;
use self::checkpoint::LOCAL_ROOT;
pub use self::constraints::read_constraints;
pub use self::features::FEATURES;
use self::features::ROOT;
pub use self::options::Options;
pub(crate) use self::provider::KimodoProvider;
pub(crate) use self::releases::releases;
pub use self::releases::{DEFAULT_RELEASE, Source};
pub use self::soma::character;
use self::stage::Stage;
pub use self::text::{EncoderSource, TextEncoder, Tokens, embedding_file_name, sanitise};
use crate::director::FPS;
use crate::runtime::machine::check_memory;
use crate::{Backend, Device, Monitor, Result};

/// How the passes with and without the conditions are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guidance {
    /// One pass, with the text and the constraints.
    None,
    /// One weight for both.
    Regular,
    /// A weight for each.
    Separated,
}

impl Guidance {
    /// By Kimodo's own names: `nocfg`, `regular` and `separated`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "nocfg" => Some(Self::None),
            "regular" => Some(Self::Regular),
            "separated" => Some(Self::Separated),
            _ => None,
        }
    }
}

/// The arithmetic of the transformer layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// As the reference.
    Float32,
    /// 8-bit products for all but the last steps.
    Int8,
}

/// What a model runs on, which decides its exact result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each field is its type")]
pub struct Runner {
    pub backend: Backend,
    pub device: Device,
    pub precision: Precision,
}

impl fmt::Display for Runner {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let backend = self.backend.identity().unwrap_or_else(|_| self.backend.to_string());
        let precision = if self.precision == Precision::Int8 {
            "int8"
        } else {
            "float32"
        };
        write!(formatter, "{backend} ({}, {precision})", self.device)
    }
}

/// How to sample. The default is the reference's.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// For each ten seconds.
    pub steps: usize,
    /// `None` is the checkpoint's own.
    pub guidance: Option<Guidance>,
    /// Also the one weight of [`Guidance::Regular`].
    pub text_weight: f32,
    /// For guides and neighbours.
    pub constraint_weight: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            steps: 100,
            guidance: None,
            text_weight: 2.0,
            constraint_weight: 2.0,
        }
    }
}

/// Both stages, loaded.
pub struct Model {
    checkpoint: Checkpoint,
    root: Stage,
    body: Stage,
}

impl Model {
    /// Reads the weights into generated graphs.
    pub fn load(checkpoint: Checkpoint, runner: Runner, monitor: &dyn Monitor) -> Result<Self> {
        let _span = tracing::info_span!("load_kimodo", %runner).entered();
        let config = &checkpoint.config;
        let weights = 2 * config.layers * config.width * (4 * config.width + 2 * config.feed_forward_width);
        check_memory(
            "Kimodo",
            weights as u64 * if runner.precision == Precision::Int8 { 7 } else { 5 },
        )?;
        let root = Stage::load(&checkpoint, "root_model", [2 * FEATURES, ROOT], runner, monitor)?;
        let columns = [LOCAL_ROOT + 2 * FEATURES - ROOT, FEATURES - ROOT];
        let body = Stage::load(&checkpoint, "body_model", columns, runner, monitor)?;
        Ok(Self { checkpoint, root, body })
    }
}
