//! What is asked of the director, and what it gives back.

use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Guide, Options, Prop, Report};

use super::{NoiseFile, Recipe};
use crate::library::Library;

/// One beat to generate. What is `None` is left to the model.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// What to do.
    pub prompt: &'a str,
    /// The prompt as a model's own text encoder gave it: the bytes of an `.npy` file.
    pub embedding: Option<&'a [u8]>,
    /// The kind of motion.
    pub recipe: Option<&'a Recipe>,
    /// The length of the beat.
    pub frames: usize,
    /// Decides the noise.
    pub seed: u64,
    /// In place of the seed's.
    pub noise: Option<&'a NoiseFile>,
    /// Sampling steps for each window.
    pub steps: Option<usize>,
    /// How strongly the text steers.
    pub guidance: Option<f32>,
    /// The clip whose last frame comes just before the first new one.
    pub after: Option<&'a Clip>,
    /// The clip whose first frame comes just after the last new one.
    pub before: Option<&'a Clip>,
    /// Whether `before` must stay where it is, so that the beat has to go there.
    pub before_is_placed: bool,
    /// In shot space.
    pub guides: &'a [Guide],
    /// What the prompt may name, and what is in the way.
    pub props: &'a [&'a Prop],
    /// Clips that answer the actions that they match, in place of the model.
    pub library: Option<Library<'a>>,
    /// Where the character faces at first when there is no `after`, in radians about +Y. `None` is along its path, or
    /// else +Z.
    pub heading: Option<f32>,
}

impl<'a> Request<'a> {
    /// A beat that starts at the origin, facing +Z.
    pub fn new(prompt: &'a str, frames: usize, seed: u64) -> Self {
        Self {
            prompt,
            frames,
            seed,
            ..Self::default()
        }
    }

    /// Whether the beat must end where `before` starts. Stitch never moves a clip whose guides name a place.
    pub(super) fn must_arrive(&self) -> bool {
        self.before
            .is_some_and(|clip| self.before_is_placed || clip.guides.iter().any(Guide::is_in_shot))
    }

    /// For the solver, which must leave the seams alone.
    pub(super) fn solver_options(&self) -> Options<'a> {
        Options {
            props: self.props,
            keep_start: self.after.is_some(),
            keep_end: self.before.is_some(),
            ..Options::default()
        }
    }
}

/// A generated beat.
pub struct Generated {
    /// On the model's performer, with contact labels. A distance or a speed in the prompt is among its guides.
    pub clip: Clip,
    /// Each step as it was read, with its times, such as `walk, 3 m (0-2.5 s), then sit (2.5-4 s)`.
    pub reading: String,
    /// What was not understood or not followed.
    pub warnings: Vec<String>,
    /// What became of each guide, once they are solved.
    pub reports: Vec<Report>,
}
