//! Drives a blow of the right limb all the way out. The denoiser pulls one that has anything else to do.

use glam::Vec3;
use kinegraph_motion::ik::two_bone;
use kinegraph_motion::smooth::ease;

use super::super::body::{FEET, HANDS};
use super::Clock;
use super::posed::Posed;

const THRUSTS: [&str; 2] = ["punch", "stab"];
const KICKS: [&str; 3] = ["kick", "round_kick", "side_kick"];
/// Metres from the shoulder or the hip, just short of a locked joint.
const ARM: f32 = 0.515;
const LEG: f32 = 0.84;
/// A limb that falls further short than this is not striking, and the review says so.
const MAX_LACK: f32 = 0.2;
/// It snaps out, and comes back more slowly.
const OUT_FRAMES: f32 = 5.0;
const BACK_FRAMES: f32 = 8.0;

/// The frame in which the limb that ends at `end` is furthest out.
pub(super) fn moment_of_blow(poses: &[Posed], end: usize, clock: &Clock) -> usize {
    clock.strongest(|frame| {
        let [root, tip] = [end - 2, end].map(|joint| poses[frame].position(joint));
        // A leg is also far out behind the body, as a kick sets off.
        (tip - root).with_y(0.0).length() * ease(tip.y / 0.3) * ease(0.5 + (tip - root).z / 0.3)
    })
}

pub(super) fn extend(poses: &mut [Posed], action: &str, clock: &Clock) {
    let (end, length, hinge) = match action {
        _ if THRUSTS.contains(&action) => (HANDS[1], ARM, Vec3::Y),
        _ if KICKS.contains(&action) => (FEET[1], LEG, Vec3::X),
        _ => return,
    };
    let limb = |pose: &Posed| pose.position(end) - pose.position(end - 2);
    let moment = moment_of_blow(poses, end, clock);
    let lack = length - limb(&poses[moment]).length();
    if !(0.0..MAX_LACK).contains(&lack) {
        return;
    }
    for (frame, pose) in poses.iter_mut().enumerate() {
        let easing = if frame < moment { OUT_FRAMES } else { BACK_FRAMES };
        let share = ease(1.0 - frame.abs_diff(moment) as f32 / easing) * clock.held_share(frame, OUT_FRAMES);
        let line = limb(pose);
        let further = (share * lack).min((length - line.length()).max(0.0));
        let joints = [end - 2, end - 1, end].map(|joint| pose.position(joint));
        let goal = joints[2] + further * line.normalize_or_zero();
        let turns = two_bone(joints, goal, pose.rotations[end - 1] * hinge);
        for (joint, turn) in [(end - 2, turns.upper), (end - 1, turns.lower), (end, turns.lower)] {
            pose.rotations[joint] = turn * pose.rotations[joint];
        }
    }
}
