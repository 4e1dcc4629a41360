//! One of the denoiser's two transformers, loaded by a backend.

use super::graphs::{Products, Writer};
use super::{Checkpoint, Precision, Runner};
use crate::runtime::graph::OUTPUT;
use crate::runtime::machine::release_freed_memory;
use crate::runtime::{Footprint, Input, Network};
use crate::{Error, Monitor, Result};

/// A backend holds a few copies of a graph while loading it, so the layers are loaded in parts.
const LAYERS_A_GRAPH: usize = 2;

pub(super) struct Stage {
    /// Of each frame, going in and coming out.
    columns: [usize; 2],
    width: usize,
    leading_tokens: usize,
    entrance: Box<dyn Network>,
    float_layers: Vec<Box<dyn Network>>,
    /// Empty at full precision.
    int8_layers: Vec<Box<dyn Network>>,
    exit: Box<dyn Network>,
}

/// What all the rows of a batch share, and the text of each.
pub(super) struct Conditions<'a> {
    pub batch: usize,
    pub frames: usize,
    pub texts: &'a [f32],
    pub timestep: usize,
    pub heading: f32,
    /// The [`sinusoids`] of every token's position.
    pub positions: &'a [f32],
}

impl Stage {
    pub fn load(
        checkpoint: &Checkpoint,
        name: &str,
        columns: [usize; 2],
        runner: Runner,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let config = &checkpoint.config;
        let writer = |products| Writer::new(checkpoint, name, products);
        let load = |onnx, footprint| {
            runner
                .backend
                .load_with(onnx, runner.device, footprint)
                .inspect(|_| release_freed_memory())
        };
        let layers = |products, footprint| {
            let part = |first: usize| {
                if monitor.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                load(
                    writer(products).layers(first..config.layers.min(first + LAYERS_A_GRAPH))?,
                    footprint,
                )
            };
            (0..config.layers)
                .step_by(LAYERS_A_GRAPH)
                .map(part)
                .collect::<Result<Vec<_>>>()
        };
        Ok(Self {
            columns,
            width: config.width,
            leading_tokens: config.text_tokens + 2,
            entrance: load(writer(Products::Float).entrance(columns[0])?, Footprint::Least)?,
            float_layers: layers(Products::Float, Footprint::Least)?,
            int8_layers: match runner.precision {
                Precision::Float32 => Vec::new(),
                Precision::Int8 => layers(Products::Int8, Footprint::NoBuffers)?,
            },
            exit: load(writer(Products::Float).exit(columns[1])?, Footprint::Least)?,
        })
    }

    pub fn run(&self, rows: &[f32], conditions: &Conditions, products: Products) -> Result<Vec<f32>> {
        let &Conditions {
            batch,
            frames,
            texts,
            timestep,
            heading,
            positions,
        } = conditions;
        let time = sinusoids(timestep, self.width).collect::<Vec<_>>().repeat(batch);
        let heading = [heading.cos(), heading.sin()].repeat(batch);
        let shape = [batch, self.leading_tokens + frames, self.width];
        let length = shape.iter().product();
        let [text_shape, time_shape, heading_shape] = [texts, &time, &heading].map(|it| [batch, 1, it.len() / batch]);
        let frames_shape = [batch, frames, self.columns[0]];
        let inputs = [
            Input::floats("text", &text_shape, texts),
            Input::floats("time", &time_shape, &time),
            Input::floats("heading", &heading_shape, &heading),
            Input::floats("frames", &frames_shape, rows),
            Input::floats("positions", &shape[1..], positions),
        ];
        let mut tokens = self.entrance.run(&inputs, OUTPUT, length)?;
        let is_reduced = products == Products::Int8 && !self.int8_layers.is_empty();
        for layers in if is_reduced {
            &self.int8_layers
        } else {
            &self.float_layers
        } {
            tokens = layers.run(&[Input::floats("tokens", &shape, &tokens)], OUTPUT, length)?;
        }
        self.exit.run(
            &[Input::floats("tokens", &shape, &tokens)],
            OUTPUT,
            batch * frames * self.columns[1],
        )
    }
}

pub(super) fn sinusoids(position: usize, width: usize) -> impl Iterator<Item = f32> {
    (0..width).step_by(2).flat_map(move |channel| {
        let (sine, cosine) = (position as f64 * 1e4_f64.powf(-(channel as f64) / width as f64)).sin_cos();
        [sine as f32, cosine as f32]
    })
}
