//! A folder of Kimodo's files, checked but not yet loaded.

use std::path::Path;

use super::config::Config;
use super::features::{FEATURES, ROOT, Statistics};
use crate::runtime::tensors::{Tensors, read_small};
use crate::{Error, Result, npy};

/// Version 1.1 puts this before every name, and 1.2 does not.
const PREFIX: &str = "denoiser.backbone.";
/// The root's turning speed, its velocity along x and z, and its height.
pub(super) const LOCAL_ROOT: usize = 4;

/// A released checkpoint, or one of the same layout.
pub struct Checkpoint {
    pub(super) config: Config,
    pub(super) statistics: Statistics<FEATURES>,
    pub(super) local_root_statistics: Statistics<LOCAL_ROOT>,
    pub(super) tensors: Tensors,
    prefix: &'static str,
    /// Has seen all but the weights.
    hasher: blake3::Hasher,
}

impl Checkpoint {
    /// Reads everything but the weights themselves.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("config.yaml");
        let mut hasher = blake3::Hasher::new();
        if !path.exists() {
            let advice = "Name a folder with Kimodo's config.yaml, model.safetensors and stats, or one with the \
                          model.json of a model that `models/train` made";
            return Err(Error::checkpoint(
                folder,
                format!("it has no config.yaml, so is no checkpoint. {advice}"),
            ));
        }
        let config = Config::read(&path)?;
        hasher.update(&read_small(&path)?);
        let mut read = |parts: &[(&str, usize)], name: &str| {
            let mut all = Vec::new();
            for &(part, length) in parts {
                let path = folder.join(&config.statistics).join(part).join(name);
                let (_, values) = npy::read(&read_small(&path)?).map_err(|why| Error::checkpoint(&path, why))?;
                if values.len() != length {
                    let why = format!("it has {} values instead of {length}", values.len());
                    return Err(Error::checkpoint(
                        &path,
                        format!("{why}. It is of the wrong checkpoint: use a SOMA one"),
                    ));
                }
                all.extend(values);
            }
            hasher.update(bytemuck::cast_slice(&all));
            Ok(all)
        };
        let frame = [("global_root", ROOT), ("body", FEATURES - ROOT)];
        let local_root = [("local_root", LOCAL_ROOT)];
        let statistics = Statistics::new(&read(&frame, "mean.npy")?, &read(&frame, "std.npy")?);
        let local_root_statistics = Statistics::new(&read(&local_root, "mean.npy")?, &read(&local_root, "std.npy")?);
        let tensors = Tensors::open(&folder.join(&config.weights))?;
        let prefix = if tensors.has(&format!("{PREFIX}root_model.embed_text.bias")) {
            PREFIX
        } else {
            ""
        };
        let checkpoint = Self {
            config,
            statistics,
            local_root_statistics,
            tensors,
            prefix,
            hasher,
        };
        checkpoint.check_size().map(|()| checkpoint)
    }

    /// The length of the embeddings that it takes.
    pub fn text_width(&self) -> usize {
        self.config.text_width
    }

    /// A short hash of its files, for cache keys.
    pub fn digest(&self) -> Result<String> {
        let mut hasher = self.hasher.clone();
        self.tensors.identify(&mut hasher)?;
        Ok(hasher.finalize().to_hex()[..24].into())
    }

    pub(super) fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.tensors.read(&format!("{}{name}", self.prefix), shape)
    }

    /// The rest is checked as it is loaded. These tell a mismatch before minutes are spent on the text.
    fn check_size(&self) -> Result<()> {
        let Config {
            width,
            text_width,
            feed_forward_width,
            layers,
            ..
        } = self.config;
        let layer = |layer: usize| {
            format!(
                "{}body_model.seqTransEncoder.layers.{layer}.linear1.weight",
                self.prefix
            )
        };
        self.tensors.expect(
            &format!("{}root_model.embed_text.weight", self.prefix),
            &[width, text_width],
        )?;
        self.tensors.expect(&layer(layers - 1), &[feed_forward_width, width])?;
        if self.tensors.has(&layer(layers)) {
            let why = format!("it has more than the {layers} layers of its config.yaml. It is the wrong checkpoint");
            return Err(Error::checkpoint(
                &self.tensors.path,
                format!("{why}: take both from one release"),
            ));
        }
        Ok(())
    }
}
