//! Keeps bones from flipping. Between two likely poses the denoiser's axes pass near zero, where they point anywhere.

use std::f32::consts::PI;

use glam::Quat;
use kinegraph_motion::rotation::log;
use kinegraph_motion::smooth::ease;

use super::super::body::{CHEST, COLLARS, DRIVEN_JOINTS, HANDS, HEAD, HIPS, NECK, SPINE};
use super::Clock;
use super::posed::Posed;

/// Parents, their children, and the most radians between them.
const LIMITS: [(usize, usize, f32); 6] = [
    (HIPS, SPINE, 1.2),
    (SPINE, CHEST, 1.2),
    (CHEST, NECK, 1.2),
    (NECK, HEAD, 1.4),
    (CHEST, COLLARS[0], 0.8),
    (CHEST, COLLARS[1], 0.8),
];
/// A bone that turns by more radians in a frame, and by twice as much as two frames before and after, has flipped.
const FLIP: f32 = 0.6;
/// A flip is spread over so many frames on each side.
const SPREAD_FRAMES: usize = 4;

pub(super) fn unflip(poses: &mut [Posed], clock: &Clock) {
    spread_flips(poses, clock);
    for pose in &mut poses[clock.new.clone()] {
        for (parent, joint, most) in LIMITS {
            let turn = log(pose.rotations[parent].conjugate() * pose.rotations[joint]);
            // Half a turn one way is half a turn the other, so a plain clamp would jump from limit to limit there.
            let kept = most * (PI - turn.length()) / (PI - most);
            pose.rotations[joint] =
                pose.rotations[parent] * Quat::from_scaled_axis(turn.clamp_length_max(kept.max(0.0)));
        }
    }
}

fn spread_flips(poses: &mut [Posed], clock: &Clock) {
    let last = poses.len() - 1;
    for joint in (0..DRIVEN_JOINTS).filter(|joint| !HANDS.contains(joint)) {
        for frame in clock.new.start + 1..clock.new.end {
            let step = |to: usize| {
                poses[to.clamp(1, last)].rotations[joint].angle_between(poses[to.clamp(1, last) - 1].rotations[joint])
            };
            if step(frame) > FLIP.max(2.0 * step(frame.saturating_sub(2)).max(step(frame + 2))) {
                let first = frame.saturating_sub(SPREAD_FRAMES + 1).max(clock.new.start);
                let end = (frame + SPREAD_FRAMES).min(clock.new.end - 1);
                let [from, to] = [first, end].map(|at| poses[at].rotations[joint]);
                for (pose, along) in poses[first..end].iter_mut().zip(0_u8..) {
                    let share = f32::from(along) / (end - first) as f32;
                    pose.rotations[joint] = from.slerp(to, share.midpoint(ease(share)));
                }
            }
        }
    }
}
