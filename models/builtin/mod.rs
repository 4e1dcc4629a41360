//! The built-in text-to-motion model. `models/README.md` is its card.

mod body;
mod denoiser;
mod features;
mod finish;
mod footing;
mod hands;
#[cfg(test)]
mod parity;
mod posture;
mod provider;
mod reading;
mod review;
mod sample;
mod sampler;
mod steps;
mod tempo;
mod weights;

use std::sync::Arc;

use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip};

pub use self::features::FEATURES;
pub(crate) use self::provider::BuiltinProvider;
pub use self::reading::Action;
use self::reading::{ReadStep, Reader};
use self::weights::Manifest;
pub use self::weights::Weights;
use crate::director::{Conditions, FPS, Limits, MotionModel, Reading, Root, Sampling, Shortfall, Step, Take};
use crate::runtime::Network;
use crate::{Backend, Monitor, Result, TextEncoding};

const LIMITS: Limits = Limits {
    // With a lead-in, that is the longest window that it was trained on.
    longest_window: 152,
    context_frames: 8,
    steps: 10,
    draft_steps: usize::MAX,
    guidance: 2.0,
    needs_whole_poses: false,
    reads_native: false,
};

/// Gives [`crate::encode_text`]'s result for a prompt's words, perhaps from a cache.
pub type Encode<'a> = &'a dyn Fn(&str) -> Result<TextEncoding>;

/// The networks, loaded by one backend.
pub struct Model {
    manifest: Manifest,
    reader: Reader,
    conditioner: Box<dyn Network>,
    denoiser: Box<dyn Network>,
}

impl Model {
    /// Prepares `weights` to run.
    pub fn load(weights: &Weights, backend: Backend) -> Result<Self> {
        let manifest = weights.manifest()?;
        let vocabulary = weights.vocabulary(&manifest)?;
        let [reader, conditioner, denoiser] = weights.networks(backend)?;
        Ok(Self {
            manifest,
            reader: Reader::new(vocabulary, reader),
            conditioner,
            denoiser,
        })
    }

    /// The model as the director takes it.
    pub fn with_encoder<'a>(&'a self, encode: Encode<'a>) -> Builtin<'a> {
        Builtin { model: self, encode }
    }
}

/// The networks, with a way to encode text.
#[derive(Clone, Copy)]
pub struct Builtin<'a> {
    model: &'a Model,
    encode: Encode<'a>,
}

impl MotionModel for Builtin<'_> {
    type Action = Action;

    fn character(&self) -> &Arc<Character> {
        body::character()
    }

    fn performer(&self) -> Arc<Character> {
        mannequin()
    }

    fn limits(&self) -> Limits {
        LIMITS
    }

    fn read(&self, prompt: &str) -> Result<Reading<Action>> {
        let (steps, warnings) = self.model.reader.read(prompt, self.encode)?;
        let mut steps = steps.into_iter().map(|step| self.model.step(step)).collect();
        self.model.add_ways_in(&mut steps);
        Ok(Reading { steps, warnings })
    }

    fn follow_on(&self, steps: &mut Vec<Step<Action>>, lead_in: &Clip) {
        self.model.follow_on(steps, lead_in);
    }

    fn walk(&self, meanwhile: Option<&Step<Action>>) -> Result<Option<Step<Action>>> {
        let walk = self.model.walk(meanwhile.map(|step| &step.action));
        Ok(walk.map(|action| self.model.step(ReadStep::new(action))))
    }

    fn rest(&self, last: &Step<Action>) -> Result<Option<Step<Action>>> {
        let rest = self.model.aftermath(&last.action);
        Ok(rest.map(|action| self.model.step(ReadStep::new(action))))
    }

    fn review(&self, step: &Step<Action>, take: &Take) -> Option<Shortfall> {
        self.model.review(step, take)
    }

    fn rehearses(&self) -> bool {
        true
    }

    fn roots(&self, clip: &Clip) -> Vec<Root> {
        features::roots(clip)
    }

    fn sample(
        &self,
        step: &Step<Action>,
        given: &Conditions,
        sampling: &Sampling,
        monitor: &dyn Monitor,
    ) -> Result<Take> {
        tempo::sample(self.model, &step.action, given, sampling, monitor)
    }
}
