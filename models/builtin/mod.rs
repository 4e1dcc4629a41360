//! The built-in text-to-motion model. `models/README.md` is its card.

mod body;
mod clauses;
mod features;
mod footing;
mod gestures;
#[cfg(test)]
mod parity;
mod provider;
mod sample;
mod sampler;
mod script;
mod weights;

use std::sync::Arc;

use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip};

pub use self::features::FEATURES;
pub(crate) use self::provider::BuiltinProvider;
use self::sampler::TEXT_WIDTH;
pub use self::script::Phrase;
use self::script::Script;
use self::weights::Manifest;
pub use self::weights::Weights;
use crate::director::{Conditions, FPS, Limits, MotionModel, Reading, Root, Sampling, Step, Take, Timing};
use crate::runtime::minilm::STATE_WIDTH;
use crate::runtime::{Input, Network};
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
/// After the actions, the reader's likelihoods say whether a prompt holds one, or two in turn, or two at once.
const LINKS: usize = 3;

/// Gives [`crate::encode_text`]'s result for a prompt or a part of one, perhaps from a cache.
pub type Encode<'a> = &'a dyn Fn(&str) -> Result<TextEncoding>;

/// The networks, loaded by one backend.
pub struct Model {
    manifest: Manifest,
    reader: Box<dyn Network>,
    conditioner: Box<dyn Network>,
    denoiser: Box<dyn Network>,
}

impl Model {
    /// Prepares `weights` to run.
    pub fn load(weights: &Weights, backend: Backend) -> Result<Self> {
        let manifest = weights.manifest()?;
        let [reader, conditioner, denoiser] = weights.networks(backend)?;
        Ok(Self {
            manifest,
            reader,
            conditioner,
            denoiser,
        })
    }

    /// The model as the director takes it.
    pub fn with_encoder<'a>(&'a self, encode: Encode<'a>) -> Builtin<'a> {
        Builtin { model: self, encode }
    }

    /// The denoiser's text condition, and the likelihood of each action and then of each link.
    fn read(&self, text: &TextEncoding) -> Result<(Vec<f32>, Vec<f32>)> {
        let shape = [1, text.0.len() / STATE_WIDTH, STATE_WIDTH];
        let read = |output, length| {
            self.reader
                .run(&[Input::floats("states", &shape, &text.0)], output, length)
        };
        Ok((
            read("text", TEXT_WIDTH)?,
            read("likelihoods", self.manifest.actions.len() + LINKS)?,
        ))
    }
}

/// The networks, with a way to encode text.
#[derive(Clone, Copy)]
pub struct Builtin<'a> {
    model: &'a Model,
    encode: Encode<'a>,
}

impl MotionModel for Builtin<'_> {
    type Action = Phrase;

    fn character(&self) -> &Arc<Character> {
        body::character()
    }

    fn performer(&self) -> Arc<Character> {
        mannequin()
    }

    fn limits(&self) -> Limits {
        LIMITS
    }

    fn read(&self, prompt: &str) -> Result<Reading<Phrase>> {
        Script::read(*self, prompt)
    }

    fn walk(&self, meanwhile: Option<&Step<Phrase>>) -> Result<Option<Step<Phrase>>> {
        let mut walk = self.read("walk forward")?.steps.pop();
        if let Some(gesture) = meanwhile {
            walk = walk.filter(|_| !gesture.action.joints.is_empty());
            walk.iter_mut().for_each(|walk| script::layer(walk, gesture.clone()));
        }
        Ok(walk)
    }

    fn rest(&self, last: &Step<Phrase>) -> Result<Option<Step<Phrase>>> {
        Ok(self
            .read("stand still")?
            .steps
            .pop()
            .filter(|_| last.timing == Timing::Gait))
    }

    fn roots(&self, clip: &Clip) -> Vec<Root> {
        features::roots(clip)
    }

    fn sample(
        &self,
        step: &Step<Phrase>,
        given: &Conditions,
        sampling: &Sampling,
        monitor: &dyn Monitor,
    ) -> Result<Take> {
        sample::sample(self.model, &step.action, given, sampling, monitor)
    }
}
