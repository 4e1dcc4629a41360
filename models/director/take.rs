//! A clip with the smooth root that carries it.

use std::ops::Range;

use glam::{Quat, Vec3};
use kinegraph_motion::edit::played_at;
use kinegraph_motion::heading::headings;
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::gaussian;
use kinegraph_motion::{Clip, Transform};

use super::FPS;

/// Enough to take out the sway of each step.
const ROOT_SMOOTHING_FRAMES: f32 = 4.0;

/// The point on the ground below the body, without the sway of its steps, and the way that it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Root {
    /// Its y is the height of the ground.
    pub at: Vec3,
    /// Radians from +Z towards +X, counting whole turns.
    pub heading: f32,
}

impl Root {
    /// A root from its fields.
    pub fn new(at: Vec3, heading: f32) -> Self {
        Self { at, heading }
    }

    /// From the root's own axes to the shot's.
    pub fn transform(self) -> Transform {
        Transform::new(self.at, yaw(self.heading))
    }

    /// The hips' track and heading, smoothed, on y = 0.
    pub fn track(clip: &Clip) -> Vec<Self> {
        let below: Vec<Vec3> = (0..clip.frame_count()).map(|frame| level(hips(clip, frame))).collect();
        gaussian(&below, ROOT_SMOOTHING_FRAMES)
            .into_iter()
            .zip(gaussian(&headings(clip), ROOT_SMOOTHING_FRAMES))
            .map(|(at, heading)| Self { at, heading })
            .collect()
    }
}

/// Labelled frames of a model's character, in shot space.
#[derive(Clone, Debug)]
pub struct Take {
    /// The motion, with contact labels.
    pub clip: Clip,
    /// One a frame.
    pub roots: Vec<Root>,
}

impl Take {
    /// Some of its frames.
    pub fn slice(&self, frames: Range<usize>) -> Self {
        Self {
            clip: slice(&self.clip, frames.clone()),
            roots: self.roots[frames].to_vec(),
        }
    }

    /// Its poses at these rising times, in frames.
    pub fn played_at(&self, frames: &[f32]) -> Self {
        let root = |&frame: &f32| {
            let [from, to] = [frame.floor(), frame.ceil()].map(|it| self.roots[it as usize]);
            Root::new(
                from.at.lerp(to.at, frame.fract()),
                from.heading + frame.fract() * (to.heading - from.heading),
            )
        };
        let seconds = Vec::from_iter(frames.iter().map(|&frame| f64::from(frame) / FPS));
        Self {
            clip: played_at(&self.clip, &seconds),
            roots: frames.iter().map(root).collect(),
        }
    }

    pub(super) fn append(&mut self, next: Self) {
        let turn = self.roots.last().zip(next.roots.first());
        let turn = turn.map_or(0.0, |(last, first)| last.heading - first.heading);
        let whole_turns = turn - wrap_angle(turn);
        let roots = next.roots.iter().map(|it| Root::new(it.at, it.heading + whole_turns));
        self.roots.extend(roots);
        self.clip.locals.extend(next.clip.locals);
        let labels = self.clip.contacts.get_or_insert_default();
        labels.extend(next.clip.contacts.into_iter().flatten());
    }

    /// Carries each frame from its own root to another.
    pub(super) fn lay_on(&mut self, roots: Vec<Root>) {
        move_body(&mut self.clip, |frame| {
            roots[frame].transform() * self.roots[frame].transform().inverse()
        });
        self.roots = roots;
    }

    /// Moves all of it rigidly, so that its first root is `first`.
    pub(super) fn move_to(&mut self, first: Root) {
        let motion = first.transform() * self.roots[0].transform().inverse();
        let turn = first.heading - self.roots[0].heading;
        let moved = |root: &Root| Root::new(motion.transform_point(root.at), root.heading + turn);
        self.lay_on(self.roots.iter().map(moved).collect());
    }
}

pub(super) fn slice(clip: &Clip, frames: Range<usize>) -> Clip {
    let joints = clip.joint_count();
    let locals = clip.locals[frames.start * joints..frames.end * joints].to_vec();
    Clip {
        contacts: clip.contacts.as_ref().map(|labels| labels[frames].to_vec()),
        ..Clip::new(clip.character.clone(), FPS, locals)
    }
}

/// Midway between the hip joints, since rigs put the hips bone itself anywhere.
pub(super) fn hips(clip: &Clip, frame: usize) -> Vec3 {
    let character = &clip.character;
    let joints = character
        .humanoid
        .as_ref()
        .map_or([character.hips().unwrap_or(0); 2], |humanoid| {
            humanoid.legs.each_ref().map(|leg| leg.upper)
        });
    let [left, right] = joints.map(|joint| character.skeleton.joint_world(clip.pose(frame), joint).translation);
    left.midpoint(right)
}

/// Moves the hips and leaves the joints above them, as retargeting does, so that the two can be compared.
pub(super) fn move_body(clip: &mut Clip, motion: impl Fn(usize) -> Transform) {
    if let Ok(plan) = clip.character.body_plan() {
        plan.displace(clip, motion);
    }
}

pub(super) fn yaw(heading: f32) -> Quat {
    Quat::from_rotation_y(heading)
}

pub(super) fn level(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

pub(super) fn bearing(direction: Vec3) -> f32 {
    direction.x.atan2(direction.z)
}
