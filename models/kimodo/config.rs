//! A checkpoint's `config.yaml`.

use std::ops::RangeInclusive;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::Guidance;
use crate::runtime::tensors::read_text;
use crate::{Error, Result};

const MAX_BYTES: usize = 1 << 16;
/// Settings of `denoiser` of which only one value is known to us.
const FIXED: [(&str, &str); 8] = [
    ("motion_rep._target_", "kimodo.motion_rep.KimodoMotionRep"),
    ("motion_rep.skeleton._target_", "kimodo.skeleton.SOMASkeleton30"),
    ("motion_rep.fps", "30"),
    ("motion_mask_mode", "concat"),
    ("activation", "gelu"),
    ("norm_first", "false"),
    ("use_text_mask", "false"),
    ("input_first_heading_angle", "true"),
];

pub(super) struct Config {
    pub base_steps: usize,
    pub guidance: Guidance,
    /// These two are relative to the checkpoint's folder.
    pub weights: String,
    pub statistics: String,
    pub text_width: usize,
    /// The text's one token, and the fillers after it.
    pub text_tokens: usize,
    pub width: usize,
    pub feed_forward_width: usize,
    pub layers: usize,
    pub heads: usize,
}

#[derive(Deserialize)]
struct Written {
    num_base_steps: usize,
    cfg_type: Option<String>,
    denoiser: Denoiser,
}

#[derive(Deserialize)]
struct Denoiser {
    ckpt_path: Option<String>,
    motion_rep: MotionRep,
    llm_shape: Vec<usize>,
    num_text_tokens_override: Option<usize>,
    latent_dim: usize,
    ff_size: usize,
    num_layers: usize,
    num_heads: usize,
}

#[derive(Deserialize)]
struct MotionRep {
    stats_path: Option<String>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let advice = "It is the wrong checkpoint: use a Kimodo SOMA release, such as nvidia/Kimodo-SOMA-RP-v1.2";
        Self::parse(&read_text(path)?).map_err(|why| Error::checkpoint(path, format!("{why}. {advice}")))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        if text.len() > MAX_BYTES {
            return Err("it is too long to be Kimodo's configuration".into());
        }
        let top: Value = serde_saphyr::from_str(text).map_err(|error| {
            let why = error.without_snippet();
            format!("it is not YAML, or is nested too deep, or has too many aliases ({why})")
        })?;
        check_fixed(&top["denoiser"])?;
        let written = Written::deserialize(top).map_err(|error| error.to_string())?;
        let denoiser = written.denoiser;
        let size = |value: usize, name: &str| within(value, name, 1..=1 << 16);
        let shape = denoiser.llm_shape.first().zip(denoiser.llm_shape.last());
        let (&tokens, &text_width) = shape.ok_or("`llm_shape` is empty")?;
        let tokens = denoiser.num_text_tokens_override.unwrap_or(tokens);
        let guidance = written.cfg_type.as_deref().unwrap_or("separated");
        let config = Self {
            base_steps: within(written.num_base_steps, "num_base_steps", 2..=100_000)?,
            guidance: Guidance::named(guidance).ok_or_else(|| format!("`cfg_type` is the unknown `{guidance}`"))?,
            weights: inside(denoiser.ckpt_path.as_deref(), "model.safetensors"),
            statistics: inside(denoiser.motion_rep.stats_path.as_deref(), "stats/motion"),
            text_width: size(text_width, "llm_shape")?,
            text_tokens: within(tokens, "num_text_tokens_override", 1..=1024)?,
            width: size(denoiser.latent_dim, "latent_dim")?,
            feed_forward_width: size(denoiser.ff_size, "ff_size")?,
            layers: size(denoiser.num_layers, "num_layers")?,
            heads: size(denoiser.num_heads, "num_heads")?,
        };
        if !config.width.is_multiple_of(2) || !config.width.is_multiple_of(config.heads) {
            return Err("`latent_dim` must be even, and a multiple of `num_heads`".into());
        }
        Ok(config)
    }
}

fn check_fixed(denoiser: &Value) -> std::result::Result<(), String> {
    for (key, wanted) in FIXED {
        let found = match key.split('.').fold(denoiser, |value, name| &value[name]) {
            Value::Null => return Err(format!("it has no `denoiser.{key}`")),
            Value::String(text) => text.clone(),
            other => other.to_string().trim_end_matches(".0").into(),
        };
        if found != wanted {
            return Err(format!(
                "`denoiser.{key}` is `{found}`, and only `{wanted}` is supported"
            ));
        }
    }
    Ok(())
}

fn within(count: usize, name: &str, allowed: RangeInclusive<usize>) -> std::result::Result<usize, String> {
    let (least, most) = (allowed.start(), allowed.end());
    (allowed.contains(&count).then_some(count)).ok_or_else(|| format!("`{name}` must be from {least} to {most}"))
}

/// What follows `${checkpoint_dir}/`. A path that leads anywhere else is of the machine that trained the model.
fn inside(path: Option<&str>, usual: &str) -> String {
    let relative = path.and_then(|path| Some(path.split_once("checkpoint_dir}")?.1.trim_matches('/')));
    relative
        .filter(|path| !path.contains("..") && !path.contains([':', '\\']))
        .unwrap_or(usual)
        .into()
}
