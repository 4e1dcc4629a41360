//! Where a loop's end meets its start.
//!
//! A loop's last frame is its first again, one stride on, so the clip lasts exactly one period.

use glam::Quat;

use super::pose::gap;
use crate::heading::ground_frame;
use crate::{BodyPlan, Clip, Transform};

/// The move along the ground, with a turn about Y, that takes the first frame's body to the last frame's.
pub(super) fn stride(clip: &Clip) -> Transform {
    let [first, last] = [0, clip.frame_count() - 1].map(|frame| ground_frame(&clip.character, &clip.pose_world(frame)));
    last * first.inverse()
}

/// How far the last frame is from the first, in degrees, and the joint that is furthest.
///
/// Distances count as the angle that they make at the end of a leg.
pub(super) fn pose_gap(clip: &Clip, plan: &BodyPlan) -> (f32, usize) {
    let first = clip.pose(0);
    let last = clip.pose(clip.frame_count() - 1);
    let skeleton = &clip.character.skeleton;
    let leg = plan.leg_length;
    let degrees = |joint: usize| {
        let (metres, radians) = match joint == plan.hips {
            true => gap(
                stride(clip) * skeleton.joint_world(first, joint),
                skeleton.joint_world(last, joint),
            ),
            false => gap(first[joint], last[joint]),
        };
        (radians.max(metres / leg).to_degrees(), joint)
    };
    plan.joints
        .iter()
        .copied()
        .map(degrees)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}

/// Whether a body's clip ends in the pose that it starts in, wherever it has travelled to.
pub fn is_loop(clip: &Clip) -> bool {
    clip.frame_count() > 2
        && clip
            .character
            .body_plan()
            .is_ok_and(|plan| pose_gap(clip, &plan).0 < 0.1)
}

/// `stride` taken this many times, backwards if negative.
pub(super) fn repeated(stride: Transform, times: isize) -> Transform {
    let mut step = if times < 0 { stride.inverse() } else { stride };
    let mut total = Transform::IDENTITY;
    for bit in 0..usize::BITS - times.unsigned_abs().leading_zeros() {
        if times.unsigned_abs() >> bit & 1 == 1 {
            total = step * total;
        }
        step = step * step;
        step.rotation = step.rotation.normalize();
    }
    Transform::new(total.translation, Quat::normalize(total.rotation))
}
