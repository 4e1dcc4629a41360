//! The network: one stage estimates the root, and the other the body on that root.

use std::array;

use kinegraph_motion::rotation::wrap_angle;

use super::checkpoint::LOCAL_ROOT;
use super::features::{FEATURES, Frame, ROOT};
use super::graphs::Products;
use super::observed::Observed;
use super::stage::{Conditions, sinusoids};
use super::{FPS, Model};
use crate::Result;

/// What one pass of the network is told. Its constraints are normalised.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub text: Option<&'a [f32]>,
    pub observed: Option<&'a [Observed]>,
}

/// Passes over the same frames, run as one batch.
pub(super) struct Denoiser<'a> {
    model: &'a Model,
    passes: Vec<Pass<'a>>,
    heading: f32,
    texts: Vec<f32>,
    positions: Vec<f32>,
}

impl<'a> Denoiser<'a> {
    pub fn new(model: &'a Model, passes: Vec<Pass<'a>>, frames: usize, heading: f32) -> Self {
        let config = &model.checkpoint.config;
        let silence = vec![0.0; config.text_width];
        let texts = passes
            .iter()
            .flat_map(|pass| pass.text.unwrap_or(&silence))
            .copied()
            .collect();
        let positions = (0..config.text_tokens + 2 + frames)
            .flat_map(|token| sinusoids(token, config.width))
            .collect();
        Self {
            model,
            passes,
            heading,
            texts,
            positions,
        }
    }

    /// The clean frames that each pass sees in `noisy`, one pass after another. `products` are the root's and the body's.
    pub fn estimate(&self, noisy: &[Frame], timestep: usize, products: [Products; 2]) -> Result<Vec<Frame>> {
        let batch = self.passes.len();
        let frames = noisy.len();
        let heading = self.heading;
        let conditions = Conditions {
            batch,
            frames,
            texts: &self.texts,
            timestep,
            heading,
            positions: &self.positions,
        };
        let mut rows: Vec<[Frame; 2]> = Vec::with_capacity(batch * frames);
        for pass in &self.passes {
            rows.extend(noisy.iter().enumerate().map(|(frame, noisy)| {
                let Observed { values, mask } = pass.observed.map_or(&Observed::NOTHING, |all| &all[frame]);
                [
                    array::from_fn(|at| if mask[at] == 1.0 { values[at] } else { noisy[at] }),
                    *mask,
                ]
            }));
        }
        let roots = self
            .model
            .root
            .run(rows.as_flattened().as_flattened(), &conditions, products[0])?;
        let roots = roots.as_chunks::<ROOT>().0;
        let mut body_rows = Vec::with_capacity(rows.len() * 2 * FEATURES);
        for (local, row) in roots
            .chunks(frames)
            .flat_map(|roots| self.model.local_roots(roots))
            .zip(&rows)
        {
            body_rows.extend(local);
            body_rows.extend_from_slice(&row.as_flattened()[ROOT..]);
        }
        let bodies = self.model.body.run(&body_rows, &conditions, products[1])?;
        let join = |(root, body): (&[f32; ROOT], &[f32; FEATURES - ROOT])| {
            array::from_fn(|at| if at < ROOT { root[at] } else { body[at - ROOT] })
        };
        Ok(roots.iter().zip(bodies.as_chunks().0).map(join).collect())
    }
}

impl Model {
    /// The root's motion from frame to frame, on the world's axes. Both are normalised.
    pub(super) fn local_roots(&self, roots: &[[f32; ROOT]]) -> Vec<[f32; LOCAL_ROOT]> {
        let raw: Vec<_> = roots
            .iter()
            .map(|root| self.checkpoint.statistics.restore(root))
            .collect();
        let local = |frame: usize| {
            let [now, next] = [0, 1].map(|step| raw[frame.min(raw.len() - 2) + step]);
            let turn = wrap_angle(next[4].atan2(next[3]) - now[4].atan2(now[3]));
            let [turn, x, z] = [turn, next[0] - now[0], next[2] - now[2]].map(|change| change * FPS as f32);
            self.checkpoint
                .local_root_statistics
                .normalise(&[turn, x, z, raw[frame][1]])
        };
        (0..raw.len()).map(local).collect()
    }
}
