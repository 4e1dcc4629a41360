//! Samples segment after segment, each held to the end of the one before.

use std::array;

use glam::Vec2;

use super::denoiser::Pass;
use super::features::{self, Frame};
use super::observed::{Observed, pin};
use super::sampler::Guided;
use super::{Model, Settings};
use crate::{Error, Result};

/// The frames that a segment shares with what comes before it.
pub(super) const OVERLAP: usize = 5;

pub(super) struct Segment<'a> {
    pub text: Option<&'a [f32]>,
    /// Raw, one for each new frame.
    pub observed: &'a [Observed],
    /// One for each new frame, after those for any overlap.
    pub noise: Vec<Frame>,
}

pub(super) enum Start<'a> {
    At {
        origin: Vec2,
        heading: f32,
    },
    /// Raw frames, [`OVERLAP`] of them. The result opens with the model's version of these.
    After(&'a [Frame]),
}

impl Model {
    /// Raw frames. `stepped` is called after each step of each segment, and can stop the work.
    pub(super) fn sample_timeline(
        &self,
        segments: Vec<Segment>,
        start: &Start,
        settings: &Settings,
        stepped: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Vec<Frame>> {
        let statistics = &self.checkpoint.statistics;
        let mut frames = Vec::<Frame>::new();
        for Segment { text, observed, noise } in segments {
            let first = frames.len().saturating_sub(OVERLAP);
            let follow = |tail: &[Frame]| {
                (
                    pin(tail),
                    features::root(&tail[0]),
                    features::decode(&tail[0]).heading(),
                )
            };
            let (mut rows, origin, heading) = match *start {
                _ if !frames.is_empty() => follow(&frames[first..]),
                Start::After(tail) => follow(tail),
                Start::At { origin, heading } => (Vec::new(), origin, heading),
            };
            rows.extend_from_slice(observed);
            // The model knows only clips that start at the origin.
            for Observed { values, mask } in &mut rows {
                features::translate(values, -origin);
                *values = statistics.normalise(&array::from_fn(|at| values[at] * mask[at]));
            }
            let guided = Guided::new(
                self,
                settings,
                Pass {
                    text,
                    observed: Some(&rows),
                },
                rows.len(),
                heading,
            );
            let sampled = guided.sample(noise, settings.steps, self.checkpoint.config.base_steps, |_| stepped())?;
            if !sampled.as_flattened().iter().all(|value| value.is_finite()) {
                let advice = "Its weights may be damaged, or the embedding, noise or guides far out of range";
                return Err(Error::Inference(format!(
                    "the model gave numbers that are not finite. {advice}"
                )));
            }
            for (index, normalised) in sampled.iter().enumerate() {
                let mut new = statistics.restore(normalised);
                features::translate(&mut new, origin);
                let share = index as f32 / (OVERLAP - 1) as f32;
                match frames.get_mut(first + index) {
                    Some(old) => old
                        .iter_mut()
                        .zip(new)
                        .for_each(|(old, new)| *old += share * (new - *old)),
                    None => frames.push(new),
                }
            }
        }
        Ok(frames)
    }
}
