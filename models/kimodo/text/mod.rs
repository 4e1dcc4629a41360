//! Kimodo's text encoder: LLM2Vec on Llama 3, streamed from the disk a layer at a time.

mod layer;
mod sanitise;
mod source;
mod weights;

use std::path::{Path, PathBuf};

use tokenizers::Tokenizer;

pub use self::sanitise::{embedding_file_name, sanitise};
pub use self::source::EncoderSource;
use self::weights::{Slot, Weights};
use crate::runtime::Input;
use crate::runtime::graph::OUTPUT;
use crate::runtime::machine::check_memory;
use crate::runtime::tensors::read_json_text;
use crate::{Backend, Error, Monitor, Result};

const HEADER: &str = "<|start_header_id|>user<|end_header_id|>\n\n";
const END: &str = "<|eot_id|>";
const MAX_TOKENS: usize = 400;
const EMBEDDINGS: &str = "model.embed_tokens.weight";
const FINAL_NORM: &str = "model.norm.weight";

/// The encoder's files, checked. It holds no weights.
pub struct TextEncoder {
    weights: Weights,
    tokenizer: Tokenizer,
    /// How many tokens come before the text's.
    pub(super) header_tokens: usize,
}

/// A prompt that is ready for [`TextEncoder::encode`].
pub struct Tokens(pub(super) Vec<u32>);

impl TextEncoder {
    fn open(base: &Path, adapters: &[PathBuf]) -> Result<Self> {
        let path = adapters[0].join(source::TOKENIZER);
        let damaged = |error| Error::checkpoint(&path, format!("it is damaged ({error}). Download it again"));
        let mut tokenizer = Tokenizer::from_bytes(read_json_text(&path)?).map_err(damaged)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(damaged)?;
        let header_tokens = tokenizer.encode(HEADER, true).map_err(damaged)?.len();
        Ok(Self {
            weights: Weights::open(base, adapters)?,
            tokenizer,
            header_tokens,
        })
    }

    /// The length of its embeddings.
    pub fn width(&self) -> usize {
        self.weights.sizes.hidden_size
    }

    /// Takes what [`sanitise`] gave.
    pub fn tokenise(&self, sanitised: &str) -> Result<Tokens> {
        if sanitised.contains("<|") {
            return Err(Error::Prompt(
                "the prompt has `<|`, which Llama reads as a control token. Remove it".into(),
            ));
        }
        let tokens = self
            .tokenizer
            .encode(format!("{HEADER}{sanitised}{END}"), true)
            .map_err(Error::inference)?;
        let count = tokens.len().saturating_sub(self.header_tokens + 1);
        if count > MAX_TOKENS {
            let why = format!("the prompt has {count} tokens, and the limit is {MAX_TOKENS}");
            return Err(Error::Prompt(format!("{why}. Describe one or two actions")));
        }
        Ok(Tokens(tokens.get_ids().into()))
    }

    /// An embedding for each prompt, from one pass over the weights. None depends on which others share the pass.
    pub fn encode(&self, prompts: &[Tokens], backend: Backend, monitor: &dyn Monitor) -> Result<Vec<Vec<f32>>> {
        let width = self.width();
        let pool = |states: Vec<f32>| {
            let pooled = states.chunks(width).skip(self.header_tokens);
            let mean = |channel: usize| pooled.clone().map(|state| state[channel]).sum::<f32>() / pooled.len() as f32;
            (0..width).map(mean).collect()
        };
        Ok(self.states(prompts, backend, monitor)?.into_iter().map(pool).collect())
    }

    /// Of each prompt, the final state of each token.
    pub(super) fn states(&self, prompts: &[Tokens], backend: Backend, monitor: &dyn Monitor) -> Result<Vec<Vec<f32>>> {
        let _span = tracing::info_span!("llama_pass", prompts = prompts.len()).entered();
        let sizes = &self.weights.sizes;
        let width = self.width();
        let mut slots = self.weights.slots();
        check_memory("the text encoder", slots.iter().map(Slot::bytes).sum::<u64>() * 5 / 4)?;
        let final_norm = self.weights.shard(FINAL_NORM).read(FINAL_NORM, &[width])?;
        let network = backend.load(&sizes.graph(&self.weights.ranks()))?;
        let mut states = prompts
            .iter()
            .map(|prompt| self.embed(prompt))
            .collect::<Result<Vec<_>>>()?;
        for layer in 0..sizes.num_hidden_layers {
            monitor.encoded(layer as u64, sizes.num_hidden_layers as u64);
            self.weights.load(layer, &mut slots)?;
            for state in &mut states {
                if monitor.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                let tokens = state.len() / width;
                let shape = [tokens, width];
                let head_shape = [tokens, sizes.head_width()];
                let [cosines, sines] = sizes.rotations(tokens);
                let mut inputs = vec![
                    Input::floats("states", &shape, state),
                    Input::floats("cosines", &head_shape, &cosines),
                    Input::floats("sines", &head_shape, &sines),
                ];
                inputs.extend(slots.iter().map(Slot::input));
                *state = network.run(&inputs, OUTPUT, tokens * width)?;
            }
        }
        for state in states.iter_mut().flat_map(|states| states.chunks_mut(width)) {
            let root =
                (state.iter().map(|value| value * value).sum::<f32>() / width as f32 + sizes.rms_norm_eps).sqrt();
            if !root.is_finite() {
                return Err(Error::TextEncoder(
                    "the text encoder's weights are damaged. Download it again".into(),
                ));
            }
            state
                .iter_mut()
                .zip(&final_norm)
                .for_each(|(value, weight)| *value *= weight / root);
        }
        Ok(states)
    }

    /// Only the rows that are needed are read.
    fn embed(&self, prompt: &Tokens) -> Result<Vec<f32>> {
        let width = self.width();
        let file = self.weights.shard(EMBEDDINGS);
        let mut states = vec![0.0; prompt.0.len() * width];
        for (&token, state) in prompt.0.iter().zip(states.chunks_mut(width)) {
            file.read_into(
                EMBEDDINGS,
                &[self.weights.sizes.vocab_size, width],
                token as usize * width,
                state,
            )?;
        }
        Ok(states)
    }
}
