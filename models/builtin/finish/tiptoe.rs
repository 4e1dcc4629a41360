//! Keeps the heels off the floor. The denoiser lets them down whenever a tiptoe has anything else to do.

use glam::{Quat, Vec3};
use kinegraph_motion::smooth::envelope;

use super::super::body::{FEET, SOLE};
use super::posed::Posed;
use super::{Clock, trend};

/// Radians of the sole from the floor.
const LEAST_PITCH: f32 = 0.45;
const RISING_FRAMES: f32 = 12.0;

pub(super) fn lift_heels(poses: &mut [Posed], clock: &Clock) {
    let shortfalls = FEET.map(|foot| {
        let shortfall = |(frame, pose): (usize, &Posed)| {
            let pitch = -(pose.rotations[foot] * Vec3::Z).y.clamp(-1.0, 1.0).asin();
            (LEAST_PITCH - pitch).max(0.0) * clock.held_share(frame, RISING_FRAMES)
        };
        envelope(&Vec::from_iter(poses.iter().enumerate().map(shortfall)), 3.0)
    });
    let mut ankles = Vec::new();
    let mut rises = Vec::new();
    for (frame, pose) in poses.iter_mut().enumerate() {
        let before = FEET.map(|foot| pose.position(foot));
        let after = [0, 1].map(|side| {
            let rotation = &mut pose.rotations[FEET[side]];
            let ball = before[side] + *rotation * SOLE[1];
            *rotation *= Quat::from_rotation_x(shortfalls[side][frame]);
            if clock.held_share(frame, RISING_FRAMES) > 0.2 {
                pose.contacts[2 * side + 1] = pose.contacts[2 * side + 1].max(pose.contacts[2 * side]);
                pose.contacts[2 * side] = 0.0;
            }
            ball - *rotation * SOLE[1]
        });
        rises.push((after[0].y - before[0].y).min(after[1].y - before[1].y));
        ankles.push(after);
    }
    for ((pose, ankles), rise) in poses.iter_mut().zip(ankles).zip(trend(&rises, 6.0)) {
        pose.hips.y += rise;
        pose.place_ankles(ankles);
    }
}
