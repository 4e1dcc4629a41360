//! Evenly sampled poses of one character, with contact labels and beat markers.

use std::slice::{ChunksExact, ChunksExactMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::body::Branch;
use crate::guide::Guide;
use crate::{Character, Styles, Transform, parallel};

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

    /// One frame, each joint relative to its parent.
    pub fn pose(&self, frame: usize) -> &[Transform] {
        let joints = self.joint_count();
        &self.locals[frame * joints..][..joints]
    }

    /// One frame in world space.
    pub fn pose_world(&self, frame: usize) -> Vec<Transform> {
        self.character.skeleton.to_world(self.pose(frame))
    }

    /// Every frame in world space, laid out as [`Clip::locals`] is.
    pub fn poses_world(&self) -> Vec<Transform> {
        let mut worlds = bytemuck::zeroed_vec(self.locals.len());
        let joints = self.joint_count();
        let all = Branch::local(&self.character.skeleton, 0..self.joint_count());
        parallel::map_chunks(&mut worlds, joints, self.locals.len(), |frame, world| {
            all.place(self.pose(frame), world)
        });
        worlds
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
    pub(crate) fn map_poses<R: Send>(&self, each: impl Fn(usize, &[Transform]) -> R + Sync) -> Vec<R> {
        parallel::map(self.frame_count(), self.locals.len(), |frame| {
            each(frame, self.pose(frame))
        })
    }

    /// As [`Clip::map_poses`], for editing.
    pub(crate) fn edit_poses<R: Send>(&mut self, each: impl Fn(usize, &mut [Transform]) -> R + Sync) -> Vec<R> {
        let joints = self.joint_count();
        let work = self.locals.len();
        parallel::map_chunks(&mut self.locals, joints, work, each)
    }

    /// The same clip with other poses. `..clip.clone()` would copy the old ones first.
    pub(crate) fn with_locals(&self, locals: Vec<Transform>) -> Self {
        let contacts = self.contacts.clone();
        let beats = self.beats.clone();
        let guides = self.guides.clone();
        Self {
            contacts,
            beats,
            guides,
            style: self.style.clone(),
            ..Self::new(self.character.clone(), self.fps, locals)
        }
    }
}
