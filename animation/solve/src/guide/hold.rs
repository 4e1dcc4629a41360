//! How each hand lies while it is held: on the point of a reach, or planted on the ground.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::plan::{Plan, middle};
use super::{Part, Parts, Reach};
use crate::ik::two_bone;
use crate::rotation::basis;
use crate::smooth::runs;
use crate::{Clip, Side, Transform};

/// A hand within these metres of the ground, for an adult, may rest on it.
const RESTING_HEIGHT: f32 = 0.06;
/// It does if it is slower than these metres a second.
const RESTING_SPEED: f32 = 0.6;

pub(super) struct Hold {
    pub side: Side,
    pub frames: Range<usize>,
    pub carrier: Option<Part>,
    /// The hand joint, in the carrier's space.
    pub wrist: Transform,
    /// Out of the surface that the palm lies on, in the same space.
    pub normal: Option<Vec3>,
}

impl Hold {
    pub fn wrist_world(&self, parts: &Parts, pose_world: &[Transform]) -> Transform {
        parts.carrying(self.carrier, pose_world) * self.wrist
    }
}

/// Every hold of a clip. Those on what the other hand carries come last.
pub(super) fn holds(parts: &Parts, clip: &Clip, plan: &Plan) -> Vec<Hold> {
    let of_reach = |(reach, frames): (&Reach, Range<usize>)| {
        let Part::Hand(side) = reach.part else { return None };
        let turn = palm_turn(parts, reach, side, &clip.pose_world(middle(&frames)));
        let wrist = Transform::new(reach.position, turn) * parts.touch.palms[side as usize].inverse();
        Some(Hold {
            side,
            frames,
            carrier: reach.carrier,
            wrist,
            normal: reach.normal,
        })
    };
    let mut holds: Vec<Hold> = plan.reaches().filter_map(of_reach).collect();
    for side in Side::BOTH {
        let planted = planted(parts, clip, side, &holds);
        holds.extend(planted);
    }
    holds.sort_by_key(|hold| matches!(hold.carrier, Some(Part::Hand(_))));
    holds
}

/// The palm's axes in the carrier's space: flat on a surface, or else as the arm would bring it there.
fn palm_turn(parts: &Parts, reach: &Reach, side: Side, world: &[Transform]) -> Quat {
    let body = &parts.body;
    let arm = &parts.body.humanoid.arms[side as usize];
    let space = parts.carrying(reach.carrier, world).rotation;
    let own = parts.frame(reach.part, world);
    let joints = arm.joints().map(|joint| world[joint].translation);
    let target = parts.target(reach, world);
    let Some(normal) = reach.normal.map(|normal| space * normal) else {
        let hinge = body.turn(world, arm.upper) * body.elbow_hinge(side);
        return space.conjugate() * two_bone(joints, joints[2] + target - own.translation, hinge).lower * own.rotation;
    };
    // The fingers point away from the shoulder, and up a wall. A hand that lies so already keeps its direction.
    let forwards = body.turn(world, body.humanoid.chest()) * Vec3::Z;
    let usual = (target - joints[0]).normalize_or_zero() + 0.4 * forwards + 0.6 * Vec3::Y * normal.with_y(0.0).length();
    let lies_there = (own.rotation * Vec3::Y).dot(normal) > 0.9 && own.translation.distance(target) < 0.15;
    let along = if lies_there {
        own.rotation * Vec3::X * side.sign()
    } else {
        usual
    };
    let along = along
        .reject_from_normalized(normal)
        .try_normalize()
        .unwrap_or_else(|| normal.any_orthonormal_vector());
    space.conjugate() * basis(along * side.sign(), normal)
}

/// The stretches in which a hand rests on the floor, where the clip's style lets hands plant.
fn planted(parts: &Parts, clip: &Clip, side: Side, others: &[Hold]) -> Vec<Hold> {
    let body = &parts.body;
    let count = clip.frame_count();
    let fps = clip.fps as f32;
    let may_plant = |frame: usize| clip.style.at(frame as f64 / clip.fps).hands_plant;
    if !(0..count).any(may_plant) {
        return Vec::new();
    }
    let measure = |frame: usize| {
        let world = clip.pose_world(frame);
        (
            world[body.humanoid.arms[side as usize].hand],
            body.shape.hands[side as usize].lowest(&world),
        )
    };
    let (wrists, heights): (Vec<Transform>, Vec<f32>) = (0..count).map(measure).unzip();
    let rests = |frame: usize| {
        let [before, after] = [frame.saturating_sub(1), (frame + 1).min(count - 1)].map(|at| wrists[at].translation);
        let is_free = others
            .iter()
            .all(|hold| hold.side != side || !hold.frames.contains(&frame));
        let is_slow = before.distance(after) * fps / 2.0 < RESTING_SPEED * body.size().sqrt();
        may_plant(frame) && is_free && is_slow && heights[frame] < RESTING_HEIGHT * body.size()
    };
    let stays = |frames: &Range<usize>| {
        let at = wrists[middle(frames)].translation;
        frames.len() as f32 >= 0.1 * fps
            && frames
                .clone()
                .all(|it| wrists[it].translation.distance(at) < 0.15 * body.size())
    };
    let hold = |frames: Range<usize>| {
        let mut wrist = wrists[middle(&frames)];
        wrist.translation.y -= heights[middle(&frames)];
        Hold {
            side,
            frames,
            carrier: None,
            wrist,
            normal: None,
        }
    };
    runs(count, rests).into_iter().filter(stays).map(hold).collect()
}
