//! One layer of Llama as an ONNX graph. Its weights are inputs, so one graph serves every layer.

use std::path::Path;

use serde::Deserialize;

use crate::runtime::graph::{Attribute, Axis, Graph, Value};
use crate::runtime::tensors::read_json;
use crate::{Error, Result};

pub(super) const NORMS: [&str; 2] = ["input_layernorm", "post_attention_layernorm"];

/// What Llama's `config.json` holds.
#[derive(Deserialize)]
pub(super) struct Sizes {
    model_type: String,
    pub vocab_size: usize,
    pub hidden_size: usize,
    intermediate_size: usize,
    pub num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: usize,
    pub rms_norm_eps: f32,
    rope_theta: f64,
    rope_scaling: Option<serde_json::Value>,
}

impl Sizes {
    pub fn read(path: &Path) -> Result<Self> {
        let sizes: Self = read_json(path)?;
        let heads = sizes.num_attention_heads;
        let shared = sizes.num_key_value_heads;
        let is_sound = [heads, shared, sizes.hidden_size]
            .iter()
            .all(|size| (1..1 << 20).contains(size))
            && heads.is_multiple_of(shared)
            && sizes.hidden_size.is_multiple_of(2 * heads);
        if sizes.model_type != "llama" || sizes.rope_scaling.is_some() || !is_sound {
            let why = "it is the wrong checkpoint. The text encoder is Meta-Llama-3-8B-Instruct, not 3.1 or later";
            return Err(Error::checkpoint(path, why));
        }
        Ok(sizes)
    }

    pub fn head_width(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }

    /// The name and the `[outputs, inputs]` of each.
    pub fn projections(&self) -> [(&'static str, [usize; 2]); 7] {
        let width = self.hidden_size;
        let inner = self.intermediate_size;
        let shared = self.num_key_value_heads * self.head_width();
        [
            ("self_attn.q_proj", [width, width]),
            ("self_attn.k_proj", [shared, width]),
            ("self_attn.v_proj", [shared, width]),
            ("self_attn.o_proj", [width, width]),
            ("mlp.gate_proj", [inner, width]),
            ("mlp.up_proj", [inner, width]),
            ("mlp.down_proj", [width, inner]),
        ]
    }

    /// The graph's `cosines` and `sines`. The first half of each row of sines is negated.
    pub fn rotations(&self, tokens: usize) -> [Vec<f32>; 2] {
        let half = self.head_width() / 2;
        let entry = |(position, channel): (usize, usize)| {
            let angle = position as f64 * self.rope_theta.powf(-((channel % half) as f64) / half as f64);
            (
                angle.cos() as f32,
                angle.sin() as f32 * if channel < half { -1.0 } else { 1.0 },
            )
        };
        let entries = (0..tokens).flat_map(|position| (0..2 * half).map(move |channel| (position, channel)));
        <(Vec<f32>, Vec<f32>)>::into(entries.map(entry).unzip())
    }

    /// From `states` to the next layer's. Each projection takes its weights under its own name, and for each adapter
    /// `<name>.<adapter>.A` and `.B`.
    pub fn graph(&self, ranks: &[usize]) -> Vec<u8> {
        let graph = &Graph::default();
        let tokens = Axis::Free("tokens");
        let width = self.hidden_size;
        let head_width = self.head_width();
        let matrix = |name: &str, shape: [usize; 2]| graph.input(name, &shape.map(Axis::Fixed));
        // With the weights on the left, the backends read them where they lie and repack only the few tokens.
        let project = |value: Value, projection: usize| {
            let (name, [outputs, inputs]) = self.projections()[projection];
            let columns = graph.transpose(value, &[1, 0]);
            let mut sum = graph.matrix_product(matrix(name, [outputs, inputs]), columns);
            for (adapter, &rank) in ranks.iter().enumerate() {
                let narrow = graph.matrix_product(matrix(&format!("{name}.{adapter}.A"), [rank, inputs]), columns);
                sum = graph.add(
                    sum,
                    graph.matrix_product(matrix(&format!("{name}.{adapter}.B"), [outputs, rank]), narrow),
                );
            }
            graph.transpose(sum, &[1, 0])
        };
        let norm = |value: Value, name: &str| {
            let squares = [graph.multiply(value, value), graph.integers(&[1])];
            let mean = graph.apply_with("ReduceMean", &squares, &[("keepdims", Attribute::Integer(1))]);
            let root = graph.apply("Sqrt", &[graph.add(mean, graph.floats(&[], &[self.rms_norm_eps]))]);
            graph.multiply(
                graph.apply("Div", &[value, root]),
                graph.input(name, &[Axis::Fixed(width)]),
            )
        };
        let [cosines, sines] = ["cosines", "sines"].map(|name| graph.input(name, &[tokens, Axis::Fixed(head_width)]));
        let rotate = |value: Value| {
            let halves = [
                graph.slice(value, 3, head_width / 2, None),
                graph.slice(value, 3, 0, Some(head_width / 2)),
            ];
            graph.add(
                graph.multiply(value, cosines),
                graph.multiply(graph.concatenate(&halves, 3), sines),
            )
        };

        let states = graph.input("states", &[tokens, Axis::Fixed(width)]);
        let normed = norm(states, NORMS[0]);
        // As [shared head, query within it, token, channel], so that keys and values broadcast.
        let [queries, keys, values] = [0, 1, 2].map(|projection| {
            let split = [0, self.num_key_value_heads as i64, -1, head_width as i64];
            graph.transpose(graph.reshape(project(normed, projection), &split), &[1, 2, 0, 3])
        });
        let attended = graph.attend(
            rotate(queries),
            graph.transpose(rotate(keys), &[0, 1, 3, 2]),
            values,
            head_width,
        );
        let attended = graph.reshape(graph.transpose(attended, &[2, 0, 1, 3]), &[0, width as i64]);
        let states = graph.add(states, project(attended, 3));
        let normed = norm(states, NORMS[1]);
        let gate = project(normed, 4);
        let hidden = graph.multiply(
            graph.multiply(gate, graph.apply("Sigmoid", &[gate])),
            project(normed, 5),
        );
        graph.finish(graph.add(states, project(hidden, 6)))
    }
}
