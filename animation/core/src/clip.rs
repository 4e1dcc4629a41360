//! Evenly sampled poses of one character, with contact labels and beat markers.

use std::ops::Range;
use std::slice::{ChunksExact, ChunksExactMut};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::guide::Guide;
use crate::{Character, Marks, Styles, Transform};

/// Fewer frames than this are not worth handing to another thread.
const MIN_FRAMES_A_TASK: usize = 256;

/// Which parts of the feet are planted in one frame, by [`crate::Side`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contacts {
    /// The sole below the ankle.
    pub heel: [bool; 2],
    /// The sole below the ball of the foot.
    pub toe: [bool; 2],
}

/// A named stretch of a clip, such as the part that one prompt made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beat {
    /// Shown on markers, and used in file names.
    pub name: String,
    /// Its first frame.
    pub start: usize,
    /// One past its last frame.
    pub end: usize,
}

impl Beat {
    /// A marker over `frames`.
    pub fn new(name: impl Into<String>, frames: Range<usize>) -> Self {
        Self {
            name: name.into(),
            start: frames.start,
            end: frames.end,
        }
    }
}

/// Frames of a locked beat, with the whole shot in which they were approved. Solvers look at a frame's neighbours, so
/// these come out the same only if they are solved in that shot again.
#[derive(Clone, Debug, PartialEq)]
pub struct Approved {
    /// Their first frame in the clip that carries this.
    pub start: usize,
    /// Their frames in `shot`.
    pub frames: Range<usize>,
    /// On the same character, at the same rate.
    pub shot: Arc<Clip>,
}

/// An animation of at least one frame. Frame `i` is at `i / fps` seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// What it plays on.
    pub character: Arc<Character>,
    /// Frames a second.
    pub fps: f64,
    /// Every joint of frame 0 relative to its parent, then frame 1, and so on.
    pub locals: Vec<Transform>,
    /// One a frame. `None` until a generator or a detector has labelled the clip.
    pub contacts: Option<Vec<Contacts>>,
    /// In order of time.
    pub beats: Vec<Beat>,
    /// What it was directed to do. Contact solves these again on the final rig.
    pub guides: Vec<Guide>,
    /// How it wants to be cleaned up and bent.
    pub style: Styles,
    /// Its events and self-contacts.
    pub marks: Marks,
    /// Its locked beats, if their neighbours have changed. One whose frames have been edited counts for nothing.
    pub approved: Vec<Approved>,
}

impl Clip {
    /// A clip with no contact labels, markers or guides.
    pub fn new(character: Arc<Character>, fps: f64, locals: Vec<Transform>) -> Self {
        Self {
            character,
            fps,
            locals,
            contacts: None,
            beats: Vec::new(),
            guides: Vec::new(),
            style: Styles::default(),
            marks: Marks::default(),
            approved: Vec::new(),
        }
    }

    /// The number of transforms in each pose.
    pub fn joint_count(&self) -> usize {
        self.character.skeleton.joints.len()
    }

    /// The number of poses.
    pub fn frame_count(&self) -> usize {
        self.locals.len() / self.joint_count()
    }

    /// The time of the last frame.
    pub fn last_seconds(&self) -> f64 {
        (self.frame_count() - 1) as f64 / self.fps
    }

    /// The frame nearest to a time. A beat of three seconds has its last frame just before then, which is near enough.
    pub fn frame_at(&self, seconds: f64) -> Option<usize> {
        let frame = (seconds * self.fps).round() as usize;
        (frame <= self.frame_count()).then(|| frame.min(self.frame_count() - 1))
    }

    /// The local pose at any time. Times outside the clip give its first or last pose.
    pub fn sample(&self, seconds: f64) -> Vec<Transform> {
        let (before, after, fraction) = self.frames_around(seconds);
        if before == after {
            return self.pose(before).to_vec();
        }
        self.pose(before)
            .iter()
            .zip(self.pose(after))
            .map(|(from, &to)| from.lerp(to, fraction))
            .collect()
    }

    /// The frames on either side of a time, and how far it is from one to the other. Equal on a whole frame.
    pub fn frames_around(&self, seconds: f64) -> (usize, usize, f32) {
        let frame = (seconds * self.fps).clamp(0.0, (self.frame_count() - 1) as f64);
        let frame = if (frame - frame.round()).abs() < 1e-6 {
            frame.round()
        } else {
            frame
        };
        (frame.floor() as usize, frame.ceil() as usize, frame.fract() as f32)
    }

    /// One frame, each joint relative to its parent.
    pub fn pose(&self, frame: usize) -> &[Transform] {
        let joints = self.joint_count();
        &self.locals[frame * joints..][..joints]
    }

    /// The same, for editing.
    pub fn pose_mut(&mut self, frame: usize) -> &mut [Transform] {
        let joints = self.joint_count();
        &mut self.locals[frame * joints..][..joints]
    }

    /// Some frames, one after another.
    pub fn frames(&self, frames: Range<usize>) -> &[Transform] {
        &self.locals[frames.start * self.joint_count()..frames.end * self.joint_count()]
    }

    /// One frame in world space.
    pub fn pose_world(&self, frame: usize) -> Vec<Transform> {
        self.character.skeleton.to_world(self.pose(frame))
    }

    /// Every frame in order.
    pub fn poses(&self) -> ChunksExact<'_, Transform> {
        self.locals.chunks_exact(self.joint_count())
    }

    /// Every frame in order, for editing.
    pub fn poses_mut(&mut self) -> ChunksExactMut<'_, Transform> {
        let joints = self.joint_count();
        self.locals.chunks_exact_mut(joints)
    }

    /// `each` of every frame and its pose, on any spare cores.
    pub fn map_poses<R: Send>(&self, each: impl Fn(usize, &[Transform]) -> R + Sync) -> Vec<R> {
        let poses = self.locals.par_chunks_exact(self.joint_count());
        let frames = poses.with_min_len(MIN_FRAMES_A_TASK).enumerate();
        frames.map(|(frame, pose)| each(frame, pose)).collect()
    }

    /// As [`Clip::map_poses`], for editing.
    pub fn edit_poses<R: Send>(&mut self, each: impl Fn(usize, &mut [Transform]) -> R + Sync) -> Vec<R> {
        let joints = self.joint_count();
        let poses = self.locals.par_chunks_exact_mut(joints);
        let frames = poses.with_min_len(MIN_FRAMES_A_TASK).enumerate();
        frames.map(|(frame, pose)| each(frame, pose)).collect()
    }

    /// The same clip with other poses. `..clip.clone()` would copy the old ones first.
    pub fn with_locals(&self, locals: Vec<Transform>) -> Self {
        let contacts = self.contacts.clone();
        let beats = self.beats.clone();
        let guides = self.guides.clone();
        Self {
            contacts,
            beats,
            guides,
            style: self.style.clone(),
            marks: self.marks.clone(),
            ..Self::new(self.character.clone(), self.fps, locals)
        }
    }
}
