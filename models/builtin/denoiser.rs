//! The denoiser's arithmetic, written out. `models/train/network.py` is the reference.
//!
//! As a graph it is hundreds of operators, each too short to share among threads. Here each thread takes its own tokens
//! through a whole block, and they meet only for attention.

use std::collections::HashMap;

use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use rten_onnx::onnx::{DataType, ModelProto};
use rten_simd::SimdOp;
use rten_vecmath::{Softmax, Sum, SumSquareSub};

use super::features::FEATURES;
use super::sampler::{FRAMES_A_TOKEN, INPUTS, MODULATIONS, WIDTH};
use crate::runtime::dense::{Dense, Rows, TILE_ROWS};
use crate::runtime::{Input, Network, Values, Workers};
use crate::{Error, Result};

const BLOCKS: usize = 6;
const HEADS: usize = 4;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const MAX_TOKENS: usize = 40;
const DISTANCES: usize = 2 * MAX_TOKENS - 1;
const TOKEN_INPUTS: usize = FRAMES_A_TOKEN * INPUTS;
/// Two spline points.
const TOKEN_OUTPUTS: usize = 2 * FEATURES;
const EPSILON: f32 = 1e-5;

/// For each block a scale, a shift and a gate, twice. Then the output's scale and shift, and the input's shift.
type Modulation = [[f32; WIDTH]];

pub(super) struct Denoiser {
    embed: Dense,
    embed_bias: Vec<f32>,
    from_start: Vec<f32>,
    from_end: Vec<f32>,
    blocks: Vec<Block>,
    output: Dense,
    output_bias: Vec<f32>,
    workers: Workers,
}

struct Block {
    query_key_value: Dense,
    distance_bias: Vec<f32>,
    attended: Dense,
    expand: Dense,
    contract: Dense,
}

/// Some tokens in a row, of one pass.
struct Share<'a> {
    modulation: &'a Modulation,
    first: usize,
    tokens: Rows,
}

/// The float16 tensors of `denoiser.onnx`, by name.
struct Tensors(HashMap<String, Vec<u8>>);

impl Tensors {
    fn read(onnx: &[u8]) -> Result<Self> {
        let graph = ModelProto::parse_buf(onnx).map_err(Error::inference)?.graph;
        let tensors = graph.into_iter().flat_map(|graph| graph.initializer);
        let halves = tensors.filter(|tensor| tensor.data_type == Some(DataType::FLOAT16));
        let named = halves.filter_map(|tensor| Some((tensor.name?, tensor.raw_data?.into_inner())));
        Ok(Self(named.collect()))
    }

    fn values(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let name = format!("denoiser.{name}");
        let Some(bytes) = self.0.get(&name).filter(|bytes| bytes.len() == 2 * count) else {
            return Err(Error::Inference(format!(
                "it has no `{name}` of {count} float16 values. Export it again with `models/train`"
            )));
        };
        Ok(Vec::from_iter(bytes.as_chunks().0.iter().map(|&pair| f16::from_le_bytes(pair))).to_f32_vec())
    }

    fn dense(&self, layer: &str, inputs: usize, outputs: usize) -> Result<Dense> {
        let weights = self.values(&format!("{layer}.weight"), inputs * outputs)?;
        Ok(Dense::new(inputs, outputs, |from, to| weights[from * outputs + to]))
    }

    fn block(&self, index: usize) -> Result<Block> {
        let name = |layer: &str| format!("blocks.{index}.{layer}");
        Ok(Block {
            query_key_value: self.dense(&name("query_key_value"), WIDTH, 3 * WIDTH)?,
            distance_bias: self.values(&name("distance_bias"), HEADS * DISTANCES)?,
            attended: self.dense(&name("attended"), WIDTH, WIDTH)?,
            expand: self.dense(&name("expand"), WIDTH, 4 * WIDTH)?,
            contract: self.dense(&name("contract"), 4 * WIDTH, WIDTH)?,
        })
    }
}

impl Denoiser {
    pub fn load(onnx: &[u8]) -> Result<Self> {
        let _span = tracing::debug_span!("load_network", bytes = onnx.len()).entered();
        let tensors = Tensors::read(onnx)?;
        let blocks: Result<_> = (0..BLOCKS).map(|index| tensors.block(index)).collect();
        Ok(Self {
            embed: tensors.dense("embed", TOKEN_INPUTS, WIDTH)?,
            embed_bias: tensors.values("embed.bias", WIDTH)?,
            from_start: tensors.values("from_start", MAX_TOKENS * WIDTH)?,
            from_end: tensors.values("from_end", MAX_TOKENS * WIDTH)?,
            blocks: blocks?,
            output: tensors.dense("output", WIDTH, TOKEN_OUTPUTS)?,
            output_bias: tensors.values("output.bias", TOKEN_OUTPUTS)?,
            workers: Workers::new(),
        })
    }

    /// The spline points of each pass in turn.
    fn predict(&self, motion: &[[f32; TOKEN_INPUTS]], modulations: &Modulation) -> Vec<f32> {
        let passes = modulations.len() / MODULATIONS;
        let threads_a_pass = rayon::current_num_threads().div_ceil(passes);
        let share_length = motion.len().div_ceil(threads_a_pass).next_multiple_of(TILE_ROWS);
        let shares_a_pass = motion.len().div_ceil(share_length);
        let begin = |index: usize| {
            let modulation = &modulations[index / shares_a_pass * MODULATIONS..][..MODULATIONS];
            let first = index % shares_a_pass * share_length;
            let share = self.embedded(motion, first..motion.len().min(first + share_length), modulation);
            let projected = self.project(&share, 0);
            (share, projected)
        };
        let (mut shares, mut projected): (Vec<_>, Vec<_>) =
            (0..passes * shares_a_pass).into_par_iter().map(begin).unzip();
        for (layer, block) in self.blocks.iter().enumerate() {
            let advance = |(index, share): (usize, &mut Share)| {
                let pass = &projected[index - index % shares_a_pass..][..shares_a_pass];
                block.apply(share, layer, &Vec::from_iter(pass.iter().flat_map(Rows::iter)));
                self.project(share, layer + 1)
            };
            projected = shares.par_iter_mut().enumerate().map(advance).collect();
        }
        let mut points = Vec::with_capacity(passes * motion.len() * TOKEN_OUTPUTS);
        for row in projected.iter().flat_map(Rows::iter) {
            points.extend(
                row.iter()
                    .zip(&self.output_bias)
                    .map(|(value, bias)| 2.0 * (value + bias)),
            );
        }
        points
    }

    fn embedded<'a>(
        &self,
        motion: &[[f32; TOKEN_INPUTS]],
        own: std::ops::Range<usize>,
        modulation: &'a Modulation,
    ) -> Share<'a> {
        let mut tokens = self.embed.apply(motion[own.clone()].iter().map(|token| &token[..]));
        for (token, at) in tokens.iter_mut().zip(own.clone()) {
            let from_start = &self.from_start[at * WIDTH..];
            let from_end = &self.from_end[(MAX_TOKENS - motion.len() + at) * WIDTH..];
            for addend in [&self.embed_bias, from_start, from_end, &modulation[MODULATIONS - 1]] {
                token.iter_mut().zip(addend).for_each(|(value, it)| *value += it);
            }
        }
        Share {
            modulation,
            first: own.start,
            tokens,
        }
    }

    /// The queries, keys and values for the block `layer`, or the output after the last.
    fn project(&self, share: &Share, layer: usize) -> Rows {
        let matrix = self.blocks.get(layer).map_or(&self.output, |it| &it.query_key_value);
        matrix.apply(share.modulated(6 * layer).iter())
    }
}

impl Share<'_> {
    /// Each token, normalised, with the scale at `row` of the modulation and the shift that follows it.
    fn modulated(&self, row: usize) -> Rows {
        let mut result = Rows::zeros(self.tokens.iter().count(), WIDTH);
        for (result, token) in result.iter_mut().zip(self.tokens.iter()) {
            let mean = Sum::new(token).dispatch() / WIDTH as f32;
            let spread = (SumSquareSub::new(token, mean).dispatch() / WIDTH as f32 + EPSILON).sqrt();
            let factor = spread.recip();
            let affine = self.modulation[row].iter().zip(&self.modulation[row + 1]);
            for ((result, value), (scale, shift)) in result.iter_mut().zip(token).zip(affine) {
                *result = (value - mean) * factor * scale + shift;
            }
        }
        result
    }

    fn add_gated(&mut self, changes: &Rows, row: usize) {
        for (token, change) in self.tokens.iter_mut().zip(changes.iter()) {
            for ((value, change), gate) in token.iter_mut().zip(change).zip(&self.modulation[row]) {
                *value += change * gate;
            }
        }
    }
}

impl Block {
    /// `projected` has the query, the key and the value of every token in the pass.
    fn apply(&self, share: &mut Share, layer: usize, projected: &[&[f32]]) {
        let attended = self.attend(share, projected);
        share.add_gated(&self.attended.apply(attended.iter()), 6 * layer + 2);
        let mut hidden = self.expand.apply(share.modulated(6 * layer + 3).iter());
        for row in hidden.iter_mut() {
            row.iter_mut().for_each(|value| *value = value.max(0.0).powi(2));
        }
        share.add_gated(&self.contract.apply(hidden.iter()), 6 * layer + 5);
    }

    fn attend(&self, share: &Share, projected: &[&[f32]]) -> Rows {
        let own = &projected[share.first..][..share.tokens.iter().count()];
        let scale = (HEAD_WIDTH as f32).sqrt().recip();
        let mut attended = Rows::zeros(own.len(), WIDTH);
        for (head, biases) in self.distance_bias.chunks_exact(DISTANCES).enumerate() {
            let [query, key, value] = [0, 1, 2].map(|part| part * WIDTH + head * HEAD_WIDTH);
            let keys = Dense::new(HEAD_WIDTH, projected.len(), |at, token| projected[token][key + at]);
            let values = Dense::new(projected.len(), HEAD_WIDTH, |token, at| projected[token][value + at]);
            let mut weights = keys.apply(own.iter().map(|token| &token[query..]));
            for (scores, token) in weights.iter_mut().zip(share.first..) {
                for (score, bias) in scores.iter_mut().zip(&biases[MAX_TOKENS - 1 - token..]) {
                    *score = *score * scale + bias;
                }
                Softmax::new_mut(scores).dispatch();
            }
            for (row, mixed) in attended.iter_mut().zip(values.apply(weights.iter()).iter()) {
                row[query..][..HEAD_WIDTH].copy_from_slice(mixed);
            }
        }
        attended
    }
}

impl Network for Denoiser {
    fn evaluate(&self, inputs: &[Input], _output: &str) -> Result<Vec<f32>> {
        match Vec::from_iter(inputs.iter().map(|input| input.values))[..] {
            [Values::Floats(motion), Values::Floats(modulations)] if motion.len() <= MAX_TOKENS * TOKEN_INPUTS => {
                let predict = || self.predict(motion.as_chunks().0, modulations.as_chunks().0);
                Ok(self.workers.run(predict))
            }
            _ => Err(Error::Inference(format!(
                "the denoiser takes a motion of at most {MAX_TOKENS} tokens, and its modulation"
            ))),
        }
    }
}
