//! What can go wrong between a prompt and a clip.

use std::path::{Path, PathBuf};

use kinegraph_motion::NotHumanoid;

/// This crate's result.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, with what to do about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The [`crate::Monitor`] asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The text encoder is missing or damaged. The message says how to get it.
    #[error("{0}")]
    TextEncoder(String),
    /// A prompt that the text encoder cannot take.
    #[error("{0}")]
    Prompt(String),
    /// A model folder that cannot be used.
    #[error("{}: {reason}. A model folder holds what `python -m train.export` writes", path.display())]
    ModelFile {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A file of a large checkpoint that cannot be used.
    #[error("{}: {reason}", path.display())]
    Checkpoint {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it, and what to do.
        reason: String,
    },
    /// A download was not agreed to, or failed.
    #[error("{0}")]
    Download(String),
    /// Settings, noise or an embedding that the model cannot take, or a machine that is too small for it.
    #[error("{0}")]
    Unsuitable(String),
    /// ONNX Runtime was asked for by name, and was not found.
    #[error("ONNX Runtime is not available ({0}). Set ORT_DYLIB_PATH to its library, or use the `rten` backend")]
    NoOnnxRuntime(String),
    /// A network failed to load or to run.
    #[error("inference failed: {0}")]
    Inference(String),
    /// The clip to continue is not of a humanoid.
    #[error(transparent)]
    NotHumanoid(#[from] NotHumanoid),
}

impl Error {
    pub(crate) fn checkpoint(path: &Path, reason: impl ToString) -> Self {
        Self::Checkpoint {
            path: path.into(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn inference(cause: impl ToString) -> Self {
        Self::Inference(cause.to_string())
    }
}
