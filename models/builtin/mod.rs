//! The built-in text-to-motion model. `models/README.md` is its card.

mod amounts;
mod body;
mod clauses;
mod direction;
mod features;
mod footing;
mod gestures;
mod neighbour;
#[cfg(test)]
mod parity;
mod perform;
mod route;
mod sampler;
mod schedule;
mod script;
mod weights;
mod windows;

use kinegraph_motion::Clip;
use kinegraph_motion::guide::Guide;

pub use self::features::FEATURES;
use self::sampler::TEXT_WIDTH;
use self::weights::Manifest;
pub use self::weights::Weights;
use crate::runtime::minilm::STATE_WIDTH;
use crate::runtime::{Input, Network};
use crate::{Backend, Error, Monitor, Result, TextEncoding};

/// The frame rate of every generated clip.
pub const FPS: f64 = 30.0;
/// After the actions, the reader's likelihoods say whether a prompt holds one, or two in turn, or two at once.
const LINKS: usize = 3;

/// Gives [`crate::encode_text`]'s result for a prompt or a part of one, perhaps from a cache.
pub type Encode<'a> = &'a dyn Fn(&str) -> Result<TextEncoding>;

/// What to generate.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// What to do.
    pub prompt: &'a str,
    /// The length of the clip.
    pub frames: usize,
    /// Decides the noise.
    pub seed: u64,
    /// The noise itself, in place of the seed's: [`FEATURES`] numbers for each frame.
    pub noise: Option<&'a [f32]>,
    /// Sampling steps for each window of about five seconds.
    pub steps: usize,
    /// How strongly the text steers. At 1 the model runs unguided.
    pub guidance: f32,
    /// The clip whose last frame comes just before the first new one.
    pub after: Option<&'a Clip>,
    /// The clip whose first frame comes just after the last new one.
    pub before: Option<&'a Clip>,
    /// What steers the model. Making them exact is left to `kinegraph_motion::guide::solve`.
    pub guides: &'a [Guide],
    /// Where the character faces at first when there is no `after`, in radians about +Y. `None` is along its path, or
    /// else +Z.
    pub heading: Option<f32>,
}

impl<'a> Request<'a> {
    /// The default for [`Request::steps`].
    pub const STEPS: usize = 10;
    /// The default for [`Request::guidance`].
    pub const GUIDANCE: f32 = 2.0;

    /// A beat that starts at the origin, facing +Z.
    pub fn new(prompt: &'a str, frames: usize, seed: u64) -> Self {
        let steps = Self::STEPS;
        let guidance = Self::GUIDANCE;
        Self {
            prompt,
            frames,
            seed,
            noise: None,
            steps,
            guidance,
            after: None,
            before: None,
            guides: &[],
            heading: None,
        }
    }
}

/// A generated beat.
#[non_exhaustive]
pub struct Generated {
    /// On the mannequin, with contact labels. A distance or a speed in the prompt is among its guides.
    pub clip: Clip,
    /// The actions that the prompt was taken to ask for, such as `walk, then sit`.
    pub reading: String,
    /// What the model did not understand or could not do.
    pub warnings: Vec<String>,
}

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

    /// Samples a clip. One request gives the same bytes every time on one machine and backend.
    pub fn generate(&self, request: &Request, encode: Encode, monitor: &dyn Monitor) -> Result<Generated> {
        let _span = tracing::info_span!("generate", frames = request.frames, seed = request.seed).entered();
        if request.frames < 2 || request.steps == 0 {
            return Err(Error::Prompt(
                "a beat needs at least two frames and one sampling step".into(),
            ));
        }
        if request
            .noise
            .is_some_and(|noise| noise.len() != request.frames * FEATURES)
        {
            return Err(Error::Prompt(format!(
                "the noise must have the shape [{}, {FEATURES}]",
                request.frames
            )));
        }
        perform::perform(self, request, encode, monitor)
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
