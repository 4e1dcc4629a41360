//! The ONNX graphs of one stage, written from its tensors as they are read.

use std::ops::Range;

use super::Checkpoint;
use crate::Result;
use crate::runtime::graph::{Attribute, Axis, Graph, Value};

const BATCH: Axis = Axis::Free("batch");
const TOKENS: Axis = Axis::Free("tokens");
/// Rows and columns that are transposed together, so that both stay in the processor's cache.
const TILE: usize = 16;

/// How the layers' large products are computed. Everything else is always float32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Products {
    Float,
    Int8,
}

pub(super) struct Writer<'a> {
    checkpoint: &'a Checkpoint,
    stage: &'a str,
    products: Products,
    graph: Graph,
}

/// Weights stored `[outputs, inputs]`, and a bias for each output.
struct Linear<'a>(&'a [f32], &'a [f32]);

impl<'a> Writer<'a> {
    pub fn new(checkpoint: &'a Checkpoint, stage: &'a str, products: Products) -> Self {
        Self {
            checkpoint,
            stage,
            products,
            graph: Graph::default(),
        }
    }

    /// From `text`, `time`, `heading`, `frames` and `positions` to the tokens.
    pub fn entrance(self, columns: usize) -> Result<Vec<u8>> {
        let graph = &self.graph;
        let config = &self.checkpoint.config;
        let width = config.width;
        let text_width = config.text_width;
        let token = |name, width| graph.input(name, &[BATCH, Axis::Fixed(1), Axis::Fixed(width)]);
        // The fillers are what a text of zeros gives: the bias alone.
        let weights = transposed(
            &self.read("embed_text.weight", &[width, text_width])?,
            width,
            |_, value| value,
        );
        let text = graph.matrix_product(token("text", text_width), graph.floats(&[text_width, width], &weights));
        let text = graph.apply(
            "Pad",
            &[text, graph.integers(&[0, 0, 0, 0, config.text_tokens as i64 - 1, 0])],
        );
        let text = graph.add(text, graph.floats(&[width], &self.read("embed_text.bias", &[width])?));
        let time = self.named_linear(token("time", width), "embed_timestep.time_embed.0", [width, width])?;
        let time = graph.multiply(time, graph.apply("Sigmoid", &[time]));
        let time = self.named_linear(time, "embed_timestep.time_embed.2", [width, width])?;
        let heading = self.named_linear(token("heading", 2), "linear_first_heading_angle", [width, 2])?;
        let frames = graph.input("frames", &[BATCH, Axis::Free("frames"), Axis::Fixed(columns)]);
        let frames = self.named_linear(frames, "input_linear", [width, columns])?;
        let positions = graph.input("positions", &[TOKENS, Axis::Fixed(width)]);
        Ok(graph.finish(graph.add(graph.concatenate(&[text, time, heading, frames], 1), positions)))
    }

    /// From `tokens` to what these layers make of them.
    pub fn layers(self, layers: Range<usize>) -> Result<Vec<u8>> {
        let tokens = layers
            .into_iter()
            .try_fold(self.tokens(), |tokens, layer| self.layer(tokens, layer))?;
        Ok(self.graph.finish(tokens))
    }

    /// From `tokens` to a row for each frame.
    pub fn exit(self, columns: usize) -> Result<Vec<u8>> {
        let config = &self.checkpoint.config;
        let frames = self.graph.slice(self.tokens(), 1, config.text_tokens + 2, None);
        Ok(self
            .graph
            .finish(self.named_linear(frames, "output_linear", [columns, config.width])?))
    }

    fn tokens(&self) -> Value {
        self.graph
            .input("tokens", &[BATCH, TOKENS, Axis::Fixed(self.checkpoint.config.width)])
    }

    fn layer(&self, tokens: Value, layer: usize) -> Result<Value> {
        let graph = &self.graph;
        let config = &self.checkpoint.config;
        let width = config.width;
        let inner = config.feed_forward_width;
        let head_width = config.width / config.heads;
        let name = |part: &str| format!("seqTransEncoder.layers.{layer}.{part}");
        let weights = self.read(&name("self_attn.in_proj_weight"), &[3 * width, width])?;
        let biases = self.read(&name("self_attn.in_proj_bias"), &[3 * width])?;
        let operand = self.operand(tokens);
        let heads = |third: usize, order: &[i64]| {
            let linear = Linear(
                &weights[third * width * width..][..width * width],
                &biases[third * width..][..width],
            );
            let split = [0, 0, config.heads as i64, head_width as i64];
            graph.transpose(graph.reshape(self.linear(operand, linear), &split), order)
        };
        let by_head = [0, 2, 1, 3];
        let attended = graph.attend(
            heads(0, &by_head),
            heads(1, &[0, 2, 3, 1]),
            heads(2, &by_head),
            head_width,
        );
        let attended = graph.reshape(graph.transpose(attended, &by_head), &[0, 0, width as i64]);
        let attended = self.named_linear(attended, &name("self_attn.out_proj"), [width, width])?;
        let tokens = self.norm(graph.add(attended, tokens), &name("norm1"))?;
        let hidden = graph.apply("Gelu", &[self.named_linear(tokens, &name("linear1"), [inner, width])?]);
        self.norm(
            graph.add(self.named_linear(hidden, &name("linear2"), [width, inner])?, tokens),
            &name("norm2"),
        )
    }

    fn norm(&self, value: Value, name: &str) -> Result<Value> {
        let shape = [self.checkpoint.config.width];
        let read = |part| {
            self.read(&format!("{name}.{part}"), &shape)
                .map(|values| self.graph.floats(&shape, &values))
        };
        let settings = [("axis", Attribute::Integer(-1)), ("epsilon", Attribute::Float(1e-5))];
        Ok(self.graph.apply_with(
            "LayerNormalization",
            &[value, read("weight")?, read("bias")?],
            &settings,
        ))
    }

    fn named_linear(&self, value: Value, name: &str, shape: [usize; 2]) -> Result<Value> {
        let weights = self.read(&format!("{name}.weight"), &shape)?;
        Ok(self.linear(
            self.operand(value),
            Linear(&weights, &self.read(&format!("{name}.bias"), &shape[..1])?),
        ))
    }

    fn operand(&self, value: Value) -> Operand {
        match self.products {
            Products::Float => Operand::Float(value),
            Products::Int8 => Operand::Quantised(self.graph.apply_many("DynamicQuantizeLinear", &[value])),
        }
    }

    fn linear(&self, operand: Operand, Linear(weights, biases): Linear) -> Value {
        let graph = &self.graph;
        let outputs = biases.len();
        let shape = [weights.len() / outputs, outputs];
        let product = match operand {
            Operand::Float(value) => graph.matrix_product(
                value,
                graph.floats(&shape, &transposed(weights, outputs, |_, value| value)),
            ),
            Operand::Quantised([value, scale, zero]) => {
                let largest = |row: &[f32]| row.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most));
                let steps: Vec<f32> = weights
                    .chunks(shape[0])
                    .map(|row| largest(row) / int8_limit())
                    .collect();
                let weights = transposed(weights, outputs, |row, value| (value / steps[row]).round() as i8);
                let inputs = [value, graph.int8(&shape, &weights), zero, graph.int8(&[], &[0])];
                let sums = graph.apply("MatMulInteger", &inputs);
                let sums = graph.apply_with("Cast", &[sums], &[("to", Attribute::Integer(1))]);
                graph.multiply(sums, graph.multiply(scale, graph.floats(&[outputs], &steps)))
            }
        };
        graph.add(product, graph.floats(&[outputs], biases))
    }

    fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.checkpoint.read(&format!("{}.{name}", self.stage), shape)
    }
}

#[derive(Clone, Copy)]
enum Operand {
    Float(Value),
    /// The bytes, their scale and their zero.
    Quantised([Value; 3]),
}

/// Without VNNI, x86 adds pairs of byte products in 16 bits, which full-range weights would overflow.
fn int8_limit() -> f32 {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if !is_x86_feature_detected!("avx512vnni") {
        return 63.0;
    }
    127.0
}

/// `convert` is given each value with its row.
fn transposed<T: Copy + Default>(matrix: &[f32], rows: usize, convert: impl Fn(usize, f32) -> T) -> Vec<T> {
    let columns = matrix.len() / rows;
    let mut result = vec![T::default(); matrix.len()];
    for first in (0..rows).step_by(TILE) {
        for column in 0..columns {
            for row in first..rows.min(first + TILE) {
                result[column * rows + row] = convert(row, matrix[row * columns + column]);
            }
        }
    }
    result
}
