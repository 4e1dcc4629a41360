//! What a model must do. It samples motion under conditions, and knows no Path, prop or neighbouring clip.

use std::sync::Arc;

use glam::Vec3;
use kinegraph_motion::guide::Part;
use kinegraph_motion::{Character, Clip};

use super::{Noise, Reading, Root, Step, Take};
use crate::{Monitor, Result};

/// How many frames of each lead a sample repeats, so that the director can compare pose and velocity there.
pub const SEAM_FRAMES: usize = 2;

/// A generator of motion. Everything that it is given and gives is in shot space, on [`MotionModel::character`], at
/// [`super::FPS`].
pub trait MotionModel {
    /// What one step is conditioned on.
    type Action: Clone;

    /// The skeleton that it samples.
    fn character(&self) -> &Arc<Character>;

    /// The character that finished beats are put on. It must have legs of about the same length.
    fn performer(&self) -> Arc<Character> {
        self.character().clone()
    }

    /// What it can take.
    fn limits(&self) -> Limits;

    /// The steps that a prompt asks for, or an error that says what it knows instead.
    fn read(&self, prompt: &str) -> Result<Reading<Self::Action>>;

    /// Fits what was read to the pose that the beat goes on from, as by getting up first.
    fn follow_on(&self, _steps: &mut Vec<Step<Self::Action>>, _lead_in: &Clip) {}

    /// A walk, for a guide that lies too far off for the prompt's own steps. With `meanwhile`, a walk that also does
    /// that step, if the two combine.
    fn walk(&self, _meanwhile: Option<&Step<Self::Action>>) -> Result<Option<Step<Self::Action>>> {
        Ok(None)
    }

    /// Staying as `last` leaves the body, for the time that is left once an event, a distance or a count is done.
    fn rest(&self, _last: &Step<Self::Action>) -> Result<Option<Step<Self::Action>>> {
        Ok(None)
    }

    /// What a step's own frames fail to show of it, if the model can tell. The director then samples it again.
    fn review(&self, _step: &Step<Self::Action>, _take: &Take) -> Option<Shortfall> {
        None
    }

    /// Whether a take is so quick to make that each is planted and checked, and made again if it fails.
    fn rehearses(&self) -> bool {
        false
    }

    /// The root in each frame of a clip that it did not make, on y = 0. Override it with the measure used in training.
    fn roots(&self, clip: &Clip) -> Vec<Root> {
        Root::track(clip)
    }

    /// One window, with contact labels: its own version of the last [`SEAM_FRAMES`] of any lead-in, the new frames, and
    /// its own version of the first [`SEAM_FRAMES`] of any lead-out. It need only come near to what it is given.
    fn sample(
        &self,
        step: &Step<Self::Action>,
        given: &Conditions,
        sampling: &Sampling,
        monitor: &dyn Monitor,
    ) -> Result<Take>;
}

/// Something that a sample shows too little of.
#[derive(Clone, Copy, Debug)]
pub struct Shortfall {
    /// How much it shows, where 1 would be enough.
    pub share: f32,
    /// For a warning, such as `it stays on the ground`.
    pub lack: &'static str,
}

/// What a model can take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most new frames in one sample.
    pub longest_window: usize,
    /// The length of a lead-in and of a lead-out. At least [`SEAM_FRAMES`].
    pub context_frames: usize,
    /// Sampling steps, where the request gives none.
    pub steps: usize,
    /// The most sampling steps that are worth spending on a draft.
    pub draft_steps: usize,
    /// The weight of the text, where the request gives none.
    pub guidance: f32,
    /// Whether it cuts its keys from [`Conditions::draft`].
    pub needs_whole_poses: bool,
    /// Whether it reads [`Conditions::native`].
    pub reads_native: bool,
}

/// What one window must meet. Frames count from its first new one.
#[derive(Clone, Default)]
pub struct Conditions<'a> {
    /// How many new frames it has.
    pub frames: usize,
    /// How many frames of the same step came before it.
    pub elapsed: usize,
    /// Whether another event comes straight after it, so that it should end on its follow-through.
    pub flows: bool,
    /// The frames just before it.
    pub lead_in: Option<Take>,
    /// The frames just after it. With no `root`, their place is open, and only their poses and velocities count.
    pub lead_out: Option<Take>,
    /// With neither `lead_in` nor `root`, it starts over the origin and faces this way, or else +Z.
    pub heading: Option<f32>,
    /// The root in each new frame, or empty to leave the way to the model.
    pub root: &'a [Root],
    /// Poses to pass through.
    pub poses: Vec<PoseKey>,
    /// Places for palms, soles and the seat, with a key in every frame that holds one. They always come with `root`.
    pub effectors: Vec<EffectorKey>,
    /// The new frames as drafted and bent to meet the keys, if there are keys and [`Limits::needs_whole_poses`].
    pub draft: Option<Clip>,
    /// The constraint files that guides were read from, if [`Limits::reads_native`]. Their frames are the beat's.
    pub native: &'a [&'a str],
}

/// A whole pose in one frame.
#[derive(Clone)]
pub struct PoseKey {
    /// When.
    pub frame: usize,
    /// One labelled frame, above the origin and facing +Z. It holds wherever the root then is.
    pub pose: Clip,
}

/// A palm, a sole or the seat on a point in one frame.
#[derive(Clone, Copy, Debug)]
pub struct EffectorKey {
    /// When.
    pub frame: usize,
    /// What is placed.
    pub part: Part,
    /// Where.
    pub position: Vec3,
    /// Out of the surface that is touched. Zero for a point in the air.
    pub normal: Vec3,
}

/// How to sample one window.
#[derive(Clone)]
pub struct Sampling<'a> {
    /// Sampling steps.
    pub steps: usize,
    /// How strongly the text steers.
    pub guidance: f32,
    /// The same for a window's draft and for its final sample. Clone it, and draw from that.
    pub noise: Noise<'a>,
}
