//! The files of a trained model: embedded in the program, or read from a folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::denoiser::Denoiser;
use super::features::FEATURES;
use super::finish::Keyed;
use super::reading::Vocabulary;
use super::review::Signature;
use crate::runtime::json_limit::check_json;
use crate::runtime::{Network, vet};
use crate::{Backend, Error, Result};

const FORMAT: u32 = 3;
/// Twenty times the largest built-in file.
const MAX_FILE_BYTES: u64 = 128 << 20;
const FILES: [&str; 5] = [
    "model.json",
    "reader.json",
    "reader.onnx",
    "conditioner.onnx",
    "denoiser.onnx",
];

/// A model of the built-in architecture, not yet loaded by a backend.
pub struct Weights {
    folder: PathBuf,
    /// In the order of `FILES`.
    files: Vec<Cow<'static, [u8]>>,
    digest: blake3::Hash,
}

/// What `model.json` holds.
#[derive(Deserialize)]
pub(super) struct Manifest {
    /// The networks see `(feature - mean) * scale`.
    pub mean: Vec<f32>,
    pub scale: Vec<f32>,
    /// What the conditioner takes, in order.
    pub terms: Vec<String>,
    pub actions: BTreeMap<String, Measured>,
    pub keyed: Keyed,
}

/// How an action goes in the training data.
#[derive(Deserialize)]
pub(super) struct Measured {
    /// How long it takes, or zero if it goes on.
    pub frames: u16,
    /// Metres a second.
    pub speed: f32,
    /// Whether it leaves the body on guard.
    pub strikes: bool,
    pub signature: Signature,
}

impl Weights {
    /// The weights that ship in the program.
    pub fn builtin() -> Arc<Self> {
        static BUILTIN: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            let files: [&[u8]; FILES.len()] = [
                include_bytes!("../weights/model.json"),
                include_bytes!("../weights/reader.json"),
                include_bytes!("../weights/reader.onnx"),
                include_bytes!("../weights/conditioner.onnx"),
                include_bytes!("../weights/denoiser.onnx"),
            ];
            Weights::new(Path::new("builtin"), files.map(Cow::Borrowed).into())
        });
        BUILTIN.clone()
    }

    /// Weights that someone trained with `models/train`.
    pub fn from_folder(folder: &Path) -> Result<Arc<Self>> {
        let read = |name: &&str| {
            let path = folder.join(name);
            let content = match fs::metadata(&path)
                .ok()
                .filter(fs::Metadata::is_file)
                .map(|file| file.len())
            {
                None => Err("no such file".into()),
                Some(..=MAX_FILE_BYTES) => fs::read(&path).map_err(|error| error.to_string()),
                Some(_) => Err(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20)),
            };
            content
                .map(Cow::Owned)
                .map_err(|reason| Error::ModelFile { path, reason })
        };
        Ok(Self::new(folder, FILES.iter().map(read).collect::<Result<_>>()?))
    }

    fn new(folder: &Path, files: Vec<Cow<'static, [u8]>>) -> Arc<Self> {
        let mut hasher = blake3::Hasher::new();
        for file in &files {
            hasher.update(blake3::hash(file).as_bytes());
        }
        Arc::new(Self {
            folder: folder.into(),
            files,
            digest: hasher.finalize(),
        })
    }

    /// A short hash of the content, for cache keys.
    pub fn digest(&self) -> String {
        self.digest.to_hex()[..24].into()
    }

    pub(super) fn manifest(&self) -> Result<Manifest> {
        let fault = |reason: String| self.fault(0, reason);
        check_json(&self.files[0]).map_err(fault)?;
        let json: serde_json::Value = serde_json::from_slice(&self.files[0]).map_err(|it| fault(it.to_string()))?;
        if json["format"] != FORMAT {
            return Err(fault(format!(
                "its format is {}, and this release reads format {FORMAT}. Train it again with `models/train`",
                json["format"]
            )));
        }
        let manifest: Manifest = serde_json::from_value(json).map_err(|it| fault(it.to_string()))?;
        if manifest.mean.len() != FEATURES || manifest.scale.len() != FEATURES {
            return Err(fault(format!("`mean` and `scale` must each have {FEATURES} numbers")));
        }
        if !manifest.keyed.is_sound() {
            return Err(fault("its `keyed` cycles are damaged".into()));
        }
        Ok(manifest)
    }

    pub(super) fn vocabulary(&self, manifest: &Manifest) -> Result<Vocabulary> {
        let fault = |reason: String| self.fault(1, reason);
        check_json(&self.files[1]).map_err(fault)?;
        let vocabulary: Vocabulary = serde_json::from_slice(&self.files[1]).map_err(|it| fault(it.to_string()))?;
        if !vocabulary.is_sound()
            || !vocabulary
                .actions
                .keys()
                .all(|name| manifest.actions.contains_key(name))
        {
            return Err(fault(
                "its actions are damaged, or are not those of `model.json`".into(),
            ));
        }
        Ok(vocabulary)
    }

    /// The reader, the conditioner and the denoiser.
    pub(super) fn networks(&self, backend: Backend) -> Result<[Box<dyn Network>; 3]> {
        (2..FILES.len()).try_for_each(|file| vet(&self.files[file]).map_err(|reason| self.fault(file, reason)))?;
        let prepare = |file: usize| match (FILES[file], backend) {
            ("denoiser.onnx", Backend::Rten) => Ok(Box::new(Denoiser::load(&self.files[file])?) as Box<dyn Network>),
            _ => backend.load_small(&self.files[file]),
        };
        let load = |file: usize| match prepare(file) {
            Err(Error::Inference(reason)) => Err(self.fault(file, reason)),
            other => other,
        };
        Ok([load(2)?, load(3)?, load(4)?])
    }

    fn fault(&self, file: usize, reason: String) -> Error {
        Error::ModelFile {
            path: self.folder.join(FILES[file]),
            reason,
        }
    }
}
