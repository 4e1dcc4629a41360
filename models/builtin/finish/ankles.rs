//! Keeps a foot with its shin. The denoiser places each bone by itself, and leaves the feet level when the body is upside
//! down, since that is how it nearly always saw them.

use glam::Quat;
use kinegraph_motion::smooth::{ease, envelope};

use super::super::body::FEET;
use super::Clock;
use super::posed::Posed;

/// Radians from standing. No ankle turns as far as the first, and by the second nothing is kept of the sample's.
const FARTHEST: [f32; 2] = [1.3, 1.6];
/// Radians that a free foot points.
const HANGING: f32 = 0.45;
const EASING_FRAMES: f32 = 5.0;

pub(super) fn hang_feet(poses: &mut [Posed], clock: &Clock) {
    for foot in FEET {
        let excess = |pose: &Posed| {
            let angle = pose.rotations[foot].angle_between(pose.rotations[foot - 1]);
            ease((angle - FARTHEST[0]) / (FARTHEST[1] - FARTHEST[0]))
        };
        let shares = envelope(&Vec::from_iter(poses.iter().map(excess)), EASING_FRAMES);
        for (frame, (pose, share)) in poses.iter_mut().zip(shares).enumerate() {
            let hanging = pose.rotations[foot - 1] * Quat::from_rotation_x(HANGING);
            pose.rotations[foot] = pose.rotations[foot].slerp(hanging, share * clock.held_share(frame, EASING_FRAMES));
        }
    }
}
