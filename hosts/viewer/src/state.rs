//! What the worker tells the window.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::edit::Finding;
use kinegraph_motion::guide::Prop;
use kinegraph_motion::smooth::gaussian;
use kinegraph_shot::Beat;

use crate::edit::Role;

/// A camera that follows is this much steadier than the body.
const STEADYING_SECONDS: f64 = 0.3;

#[derive(Clone, Default)]
pub(crate) struct State {
    /// The graph file's. `None` until it is saved.
    pub name: Option<String>,
    /// How many commands have not yet shown their result.
    pub pending: usize,
    pub can_undo_and_redo: [bool; 2],
    /// The nodes that could be shown, and the one that is.
    pub results: Vec<String>,
    pub result: String,
    /// The takes of the file that is shown, and the one that is chosen.
    pub takes: Vec<String>,
    pub take: usize,
    /// The last result that there was.
    pub played: Option<Arc<Played>>,
    pub beats: Vec<BeatState>,
    pub handles: Vec<Handle>,
    /// Those that belong to no beat.
    pub error: Option<String>,
    pub warnings: Vec<String>,
    /// What Check fails. `None` until it has run, and for a rig that it cannot judge.
    pub findings: Option<Vec<Finding>>,
    pub audition: Option<Audition>,
    /// The file that the Export button offers.
    pub export: String,
    /// What came of the last command.
    pub message: Option<Result<String, String>>,
    /// A dropped file that could be several things.
    pub question: Option<(PathBuf, Vec<Role>)>,
}

/// A result, ready to be drawn.
pub(crate) struct Played {
    pub clip: Arc<Clip>,
    pub props: Vec<Arc<Prop>>,
    /// The body's steadied place on the floor, in each frame.
    pub track: Vec<Vec3>,
    /// When it was asked for, and how long the graph took.
    pub asked: Instant,
    pub evaluation: Duration,
}

impl Played {
    pub fn new(clip: Arc<Clip>, props: Vec<Arc<Prop>>, asked: Instant, evaluation: Duration) -> Self {
        let skeleton = &clip.character.skeleton;
        let middle = |pose: &[_]| match clip.character.hips() {
            Some(hips) => skeleton.joint_world(pose, hips).translation,
            None => skeleton.to_world(pose).iter().map(|it| it.translation).sum::<Vec3>() / pose.len() as f32,
        };
        let track = clip.map_poses(|_, pose| middle(pose).with_y(0.0));
        Self {
            track: gaussian(&track, (STEADYING_SECONDS * clip.fps) as f32),
            clip,
            props,
            asked,
            evaluation,
        }
    }

    pub fn place_at(&self, seconds: f64) -> Vec3 {
        let (before, after, share) = self.clip.frames_around(seconds);
        self.track[before].lerp(self.track[after], share)
    }
}

#[derive(Clone)]
pub(crate) struct BeatState {
    pub beat: Beat,
    /// The prompt, or the clip's file.
    pub title: String,
    /// Seconds into the shot.
    pub span: Range<f64>,
    /// Its seconds before it is trimmed.
    pub length: f64,
    pub reading: Option<String>,
    pub warnings: Vec<String>,
    pub error: Option<String>,
}

/// What can be dragged on the floor.
#[derive(Clone)]
pub(crate) struct Handle {
    pub node: String,
    /// A Path's points, or a Prop's one position, as the graph has them.
    pub points: Vec<Vec<f64>>,
    pub is_prop: bool,
}

#[derive(Clone)]
pub(crate) struct Audition {
    pub beat: String,
    /// How many sets of takes came before this one.
    pub round: usize,
    /// Each seed, with the whole shot that it gives or why it gives none, as they arrive.
    pub takes: Vec<(i64, Result<Arc<Played>, String>)>,
}
