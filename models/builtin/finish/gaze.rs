//! Where the head looks, and its nods and shakes.

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::twist_angle;
use serde::Deserialize;

use super::super::FPS;
use super::super::body::{CHEST, HEAD, HIPS, NECK, SPINE};
use super::super::features::{Frame, axes_of};
use super::cycle::Cycle;
use super::posed::Posed;
use super::{Clock, trend};

/// A cycle has the neck's and the head's features.
pub(super) const CYCLED: usize = 12;
const TURNING_FRAMES: f32 = 18.0;
/// Slower than a stride, so that the head still rides the body.
const TREND_FRAMES: f32 = 9.0;
/// A blur of this share of a cycle takes out what the sample has of it.
const BLUR_SHARE: f32 = 0.4;
/// Radians of the head from the chest.
const MAX_PITCH: f32 = 0.95;
/// The share of a turn of the trunk that the hips take.
const HIPS_SHARE: f32 = 0.2;

/// The trunk's turn and the head's upon it: radians of pitch, yaw and roll.
#[derive(Deserialize)]
pub(super) struct Look {
    trunk: Vec3,
    head: Vec3,
}

impl Look {
    pub fn hold(&self, poses: &mut [Posed], clock: &Clock) {
        // Turns `joints`, about the axis that `measure` gives, by the slow part of the miss that it gives.
        let mut correct = |joints: &[usize], measure: &dyn Fn(&Posed) -> (Vec3, f32)| {
            let (axes, misses): (Vec<Vec3>, Vec<f32>) = poses.iter().map(measure).unzip();
            for (frame, (pose, miss)) in poses.iter_mut().zip(trend(&misses, TREND_FRAMES)).enumerate() {
                let angle = miss * clock.share(frame, TURNING_FRAMES) / joints.len() as f32;
                for &joint in joints {
                    pose.bend(joint, Quat::from_axis_angle(axes[frame], angle));
                }
            }
        };
        let twist = |pose: &Posed, joint: usize, from: usize| {
            twist_angle(pose.rotations[from].conjugate() * pose.rotations[joint], Vec3::Y)
        };
        let up = |pose: &Posed| pose.rotations[CHEST] * Vec3::Y;
        if self.head.y == 0.0 {
            return correct(&[NECK, HEAD], &|pose| {
                let pitch = |joint: usize| -(pose.rotations[joint] * Vec3::Z).y.clamp(-1.0, 1.0).asin();
                let wanted = (self.trunk.x + self.head.x).clamp(pitch(CHEST) - MAX_PITCH, pitch(CHEST) + MAX_PITCH);
                (pose.rotations[HEAD] * Vec3::X, wanted - pitch(HEAD))
            });
        }
        correct(&[HIPS], &|pose| {
            (
                Vec3::Y,
                HIPS_SHARE * self.trunk.y - twist_angle(pose.rotations[HIPS], Vec3::Y),
            )
        });
        correct(&[SPINE, CHEST], &|pose| {
            (up(pose), (1.0 - HIPS_SHARE) * self.trunk.y - twist(pose, CHEST, HIPS))
        });
        correct(&[NECK, HEAD], &|pose| {
            (up(pose), self.head.y - twist(pose, HEAD, CHEST))
        });
    }
}

/// Takes out a lasting turn of the chest and the head.
pub(super) fn face_ahead(frames: &mut [Frame], clock: &Clock) {
    let mut poses = Vec::from_iter(frames.iter().map(Posed::read));
    for joints in [[SPINE, CHEST], [NECK, HEAD]] {
        let yaws = Vec::from_iter(poses.iter().map(|pose| twist_angle(pose.rotations[joints[1]], Vec3::Y)));
        for (frame, (pose, yaw)) in poses.iter_mut().zip(trend(&yaws, TREND_FRAMES)).enumerate() {
            let turn = Quat::from_rotation_y(-yaw / 2.0 * clock.held_share(frame, TURNING_FRAMES));
            joints.into_iter().for_each(|joint| pose.bend(joint, turn));
        }
    }
    poses.iter().zip(frames).for_each(|(pose, frame)| pose.write(frame));
}

/// Adds a nod, a shake or a look around.
pub(super) fn add_cycle(frames: &mut [Frame], cycle: &Cycle, clock: &Clock) {
    // The denoiser holds one end of a slow cycle, and not its middle.
    face_ahead(frames, clock);
    let sigma = BLUR_SHARE * cycle.seconds().unwrap_or(1.0) * FPS as f32;
    for (column, feature) in (axes_of(NECK).start..axes_of(HEAD).end).enumerate() {
        let centres = trend(&Vec::from_iter(frames.iter().map(|frame| frame[feature])), sigma);
        for (at, (frame, centre)) in frames.iter_mut().zip(centres).enumerate() {
            let seconds = clock.pace * (clock.since(at) / FPS as f32 - super::RAISING_SECONDS);
            let wanted = centre + cycle.value(column, seconds);
            frame[feature] += clock.share(at, 1.5 * TURNING_FRAMES) * (wanted - frame[feature]);
        }
    }
}
