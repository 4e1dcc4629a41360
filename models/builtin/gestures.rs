//! Gestures of the arms and head, on a body that is doing something else.

use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::smooth::ease;

use super::body::{ARM_JOINTS, COLLARS, HIPS};
use super::features::{FEATURES, Frame, HIPS_OFFSET, TRAJECTORY, axes_of};

const EASING_FRAMES: f32 = 14.0;
/// The height of the hips when sitting, crouching or kneeling, in metres.
const LOW_STANCE: Range<f32> = 0.28..0.7;
/// Metres, or radians, a second.
const RESTING_SPEED: f32 = 0.5;

/// Puts a gesture's `joints` onto `frames`, easing it in at the start and out at the end as `eases` says.
pub(super) fn layer(frames: &mut [Frame], gesture: &[Frame], joints: &[usize], eases: [bool; 2]) {
    let joints = performing(joints, gesture);
    for (at, (frame, layered)) in frames.iter_mut().zip(gesture).enumerate() {
        let edges = [at + 1, gesture.len() - at]
            .into_iter()
            .zip(eases)
            .filter(|edge| edge.1);
        let share = edges
            .map(|edge| ease(edge.0 as f32 / EASING_FRAMES))
            .fold(1.0, f32::min);
        for index in joints.iter().flat_map(|&joint| axes_of(joint)) {
            frame[index] += share * (layered[index] - frame[index]);
        }
    }
}

/// Holds the hips and legs as the first frame has them, if that is a low stance. The model alone lets the body creep up.
pub(super) fn keep_low_stance(frames: &mut [Frame]) {
    let mut stance = frames[0];
    if !LOW_STANCE.contains(&stance[HIPS_OFFSET + 1]) || Vec3::from_slice(&stance).length() > RESTING_SPEED {
        return;
    }
    stance[TRAJECTORY].fill(0.0);
    for (at, frame) in frames.iter_mut().enumerate() {
        for index in (0..axes_of(HIPS).end).chain(axes_of(COLLARS[1] + ARM_JOINTS).start..FEATURES) {
            frame[index] += ease(at as f32 / EASING_FRAMES) * (stance[index] - frame[index]);
        }
    }
}

/// The joints that make a gesture. One of one arm is listed on the right, and was made by whichever arm is raised more.
fn performing(joints: &[usize], gesture: &[Frame]) -> Vec<usize> {
    // A left arm's X axes point along it, and a right arm's against it.
    let rise = |collar: usize| {
        gesture
            .iter()
            .map(|frame| frame[axes_of(collar + 2).start + 1])
            .sum::<f32>()
    };
    let is_left = !joints.contains(&COLLARS[0]) && rise(COLLARS[0]) > -rise(COLLARS[1]);
    joints
        .iter()
        .map(|&joint| {
            if is_left && joint >= COLLARS[1] {
                joint - ARM_JOINTS
            } else {
                joint
            }
        })
        .collect()
}
