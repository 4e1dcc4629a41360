//! A checkpoint's `config.yaml`.

use std::ops::RangeInclusive;
use std::path::Path;

use yaml_rust2::parser::Parser;
use yaml_rust2::{Event, Yaml, YamlLoader};

use super::Guidance;
use crate::runtime::tensors::read_text;
use crate::{Error, Result};

const MOST_BYTES: usize = 1 << 16;
const DEEPEST: usize = 32;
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

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let advice = "It is the wrong checkpoint: use a Kimodo SOMA release, such as nvidia/Kimodo-SOMA-RP-v1.2";
        Self::parse(&read_text(path)?).map_err(|why| Error::checkpoint(path, format!("{why}. {advice}")))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        if text.len() > MOST_BYTES {
            return Err("it is too long to be Kimodo's configuration".into());
        }
        check_plain(text)?;
        let documents = YamlLoader::load_from_str(text);
        let top = documents
            .map_err(|error| format!("it is not YAML ({error})"))?
            .pop()
            .unwrap_or(Yaml::Null);
        let denoiser = &top["denoiser"];
        for (key, wanted) in FIXED {
            let found = match key.split('.').fold(denoiser, |yaml, name| &yaml[name]) {
                Yaml::String(text) => text.clone(),
                Yaml::Real(number) => number.trim_end_matches(".0").into(),
                Yaml::Integer(number) => number.to_string(),
                Yaml::Boolean(flag) => flag.to_string(),
                _ => return Err(format!("it has no `denoiser.{key}`")),
            };
            if found != wanted {
                return Err(format!(
                    "`denoiser.{key}` is `{found}`, and only `{wanted}` is supported"
                ));
            }
        }
        let size = |name: &str| count(&denoiser[name], name, 1..=1 << 16);
        let text_shape = denoiser["llm_shape"].as_vec().filter(|shape| !shape.is_empty());
        let text_shape = text_shape.ok_or("it has no `denoiser.llm_shape`")?;
        let tokens = Some(&denoiser["num_text_tokens_override"]).filter(|it| !it.is_null() && !it.is_badvalue());
        let guidance = top["cfg_type"].as_str().unwrap_or("separated");
        let config = Self {
            base_steps: count(&top["num_base_steps"], "num_base_steps", 2..=100_000)?,
            guidance: Guidance::named(guidance).ok_or_else(|| format!("`cfg_type` is the unknown `{guidance}`"))?,
            weights: inside(&denoiser["ckpt_path"], "model.safetensors"),
            statistics: inside(&denoiser["motion_rep"]["stats_path"], "stats/motion"),
            text_width: count(&text_shape[text_shape.len() - 1], "llm_shape", 1..=1 << 16)?,
            text_tokens: count(tokens.unwrap_or(&text_shape[0]), "num_text_tokens_override", 1..=1024)?,
            width: size("latent_dim")?,
            feed_forward_width: size("ff_size")?,
            layers: size("num_layers")?,
            heads: size("num_heads")?,
        };
        if !config.width.is_multiple_of(2) || !config.width.is_multiple_of(config.heads) {
            return Err("`latent_dim` must be even, and a multiple of `num_heads`".into());
        }
        Ok(config)
    }
}

/// The loader copies what an alias stands for, so a few lines could fill any memory, and it recurses on nesting.
fn check_plain(text: &str) -> std::result::Result<(), String> {
    let mut parser = Parser::new_from_str(text);
    let mut depth = 0;
    loop {
        match parser
            .next_token()
            .map_err(|error| format!("it is not YAML ({error})"))?
            .0
        {
            Event::StreamEnd => return Ok(()),
            Event::Alias(_) => return Err("it uses YAML aliases, which Kimodo's configuration does not".into()),
            Event::SequenceStart(..) | Event::MappingStart(..) if depth == DEEPEST => {
                return Err(format!("it is nested more than {DEEPEST} deep"));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => depth += 1,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            _ => {}
        }
    }
}

fn count(yaml: &Yaml, name: &str, allowed: RangeInclusive<usize>) -> std::result::Result<usize, String> {
    let count = yaml
        .as_i64()
        .and_then(|count| usize::try_from(count).ok())
        .filter(|count| allowed.contains(count));
    count.ok_or_else(|| {
        format!(
            "`{name}` must be a whole number from {} to {}",
            allowed.start(),
            allowed.end()
        )
    })
}

/// What follows `${checkpoint_dir}/`. A path that leads anywhere else is of the machine that trained the model.
fn inside(yaml: &Yaml, usual: &str) -> String {
    let relative = yaml
        .as_str()
        .and_then(|path| Some(path.split_once("checkpoint_dir}")?.1.trim_matches('/')));
    relative
        .filter(|path| !path.contains("..") && !path.contains([':', '\\']))
        .unwrap_or(usual)
        .into()
}
