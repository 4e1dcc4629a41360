//! Drives a blow of the right limb all the way out. The denoiser pulls one that has anything else to do.

use glam::Vec3;
use kinegraph_motion::ik::two_bone;
use kinegraph_motion::smooth::ease;

use super::super::body::{FEET, HANDS};
use super::Clock;
use super::posed::Posed;

pub(in crate::builtin) const THRUSTS: [&str; 2] = ["punch", "stab"];
const KICKS: [&str; 3] = ["kick", "round_kick", "side_kick"];
/// Metres from the shoulder or the hip, just short of a locked joint.
const ARM: f32 = 0.515;
const LEG: f32 = 0.84;
/// Metres ahead of its shoulder, for a hand that guards.
const GUARD: f32 = 0.3;
/// A hand that is snatched back comes no nearer to it.
const FOLDED: f32 = 0.2;
/// A limb that falls further short than this is not striking, and the review says so.
const MAX_LACK: f32 = 0.2;
/// It snaps out, and comes back more slowly.
const OUT_FRAMES: f32 = 5.0;
const BACK_FRAMES: f32 = 8.0;

/// The frame in which the limb that ends at `end` is furthest out.
pub(super) fn moment_of_blow(poses: &[Posed], end: usize, clock: &Clock) -> usize {
    clock.strongest(|frame| {
        let line = limb(&poses[frame], end);
        // A leg is also far out behind the body, as a kick sets off.
        line.with_y(0.0).length() * ease(poses[frame].position(end).y / 0.3) * ease(0.5 + line.z / 0.3)
    })
}

pub(super) fn extend(poses: &mut [Posed], action: &str, clock: &Clock) {
    if THRUSTS.contains(&action) {
        let moment = moment_of_blow(poses, HANDS[1], clock);
        drive_out(poses, HANDS[1], ARM, moment, clock);
        keep_guard(poses, HANDS[0], clock, |_| 1.0);
        keep_guard(poses, HANDS[1], clock, |frame| {
            ease(frame.abs_diff(moment) as f32 / OUT_FRAMES - 1.0)
        });
    } else if KICKS.contains(&action) {
        drive_out(poses, FEET[1], LEG, moment_of_blow(poses, FEET[1], clock), clock);
    } else if action == "guard" {
        HANDS
            .into_iter()
            .for_each(|hand| keep_guard(poses, hand, clock, |_| 1.0));
    }
}

fn drive_out(poses: &mut [Posed], end: usize, length: f32, moment: usize, clock: &Clock) {
    let lack = length - limb(&poses[moment], end).length();
    if !(0.0..MAX_LACK).contains(&lack) {
        return;
    }
    for (frame, pose) in poses.iter_mut().enumerate() {
        let easing = if frame < moment { OUT_FRAMES } else { BACK_FRAMES };
        let share = ease(1.0 - frame.abs_diff(moment) as f32 / easing) * clock.held_share(frame, OUT_FRAMES);
        let room = (length - limb(pose, end).length()).max(0.0);
        lengthen(pose, end, room.min(share * lack));
    }
}

/// A hand may paw forwards, or echo the last punch, which would read as one more blow.
fn keep_guard(poses: &mut [Posed], hand: usize, clock: &Clock, share: impl Fn(usize) -> f32) {
    for (frame, pose) in poses.iter_mut().enumerate() {
        let excess = (limb(pose, hand).with_y(0.0).length() - GUARD).max(0.0);
        let lack = (FOLDED - limb(pose, hand).length()).max(0.0);
        let change = 0.8 * (lack - excess * share(frame));
        lengthen(pose, hand, change * clock.held_share(frame, OUT_FRAMES));
    }
}

fn limb(pose: &Posed, end: usize) -> Vec3 {
    pose.position(end) - pose.position(end - 2)
}

fn lengthen(pose: &mut Posed, end: usize, metres: f32) {
    let hinge = match HANDS.iter().position(|&hand| hand == end) {
        Some(side) => [Vec3::NEG_Y, Vec3::Y][side],
        None => Vec3::X,
    };
    let joints = [end - 2, end - 1, end].map(|joint| pose.position(joint));
    let goal = joints[2] + metres * limb(pose, end).normalize_or_zero();
    let turns = two_bone(joints, goal, pose.rotations[end - 1] * hinge);
    for (joint, turn) in [(end - 2, turns.upper), (end - 1, turns.lower), (end, turns.lower)] {
        pose.rotations[joint] = turn * pose.rotations[joint];
    }
}
