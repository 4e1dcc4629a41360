//! Turns a blow, a throw or a reach of the right limb the rest of the way to its aim.

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::{ease, gaussian};

use super::super::body::{CHEST, FEET, HANDS, HEAD, HIPS, NECK, SPINE};
use super::super::reading::{Action, Slot};
use super::Clock;
use super::extension::{THRUSTS, moment_of_blow};
use super::posed::Posed;

const HAND: usize = HANDS[1];
const SHOULDER: usize = HAND - 2;
const FOOT: usize = FEET[1];
const THIGH: usize = FOOT - 2;
/// These make their point where the hand is fastest, and the others where it is furthest out.
const SWUNG: [&str; 3] = ["hook", "slash", "throw"];
const EXTENDED: [&str; 4] = ["punch", "stab", "reach", "cast"];
/// Radians from level, and from straight ahead.
const PITCH: f32 = 0.52;
const YAW: f32 = 1.2;
/// The turn is whole this near to the moment, and gone this much further from it.
const HELD_FRAMES: f32 = 5.0;
const EASING_FRAMES: f32 = 14.0;
/// Radians of the leg from hanging.
const HIGH_KICK: f32 = 2.2;
/// Metres of the ankle from the floor: at an opponent's knee, and with the heel just up.
const LOW_KICK: f32 = 0.45;
const STANDING_ANKLE: f32 = 0.15;

/// The denoiser's low kick is limp, and it turns to the side before a thrust begins. These are aimed here alone.
pub(in crate::builtin) fn to_sample(action: &Action) -> Action {
    let is_left_to_finish = match action.get(Slot::Aim) {
        Some("low") => action.name.contains("kick"),
        Some("left" | "right") => THRUSTS.contains(&&*action.name),
        _ => false,
    };
    let mut sampled = action.clone();
    sampled.slots.retain(|&slot, _| !is_left_to_finish || slot != Slot::Aim);
    sampled
}

pub(super) fn aim(poses: &mut [Posed], action: &str, aim: &str, clock: &Clock) {
    if action.contains("kick") {
        aim_kick(poses, aim == "high", clock);
    } else if SWUNG.contains(&action) || EXTENDED.contains(&action) {
        aim_arm(poses, action, aim, clock);
    }
}

fn aim_arm(poses: &mut [Posed], action: &str, aim: &str, clock: &Clock) {
    // In the axes of the step's first frame, since a throw turns the whole body.
    let mut heading = 0.0;
    let turned = |(frame, pose): (usize, &Posed)| {
        heading += if frame > clock.new.start { pose.turn } else { 0.0 };
        Quat::from_rotation_y(heading)
    };
    let roots = Vec::from_iter(poses.iter().enumerate().map(turned));
    let from = |frame: usize, joint: usize| roots[frame] * (poses[frame].position(HAND) - poses[frame].position(joint));
    let velocity = |frame: usize| from((frame + 1).min(poses.len() - 1), HIPS) - from(frame.saturating_sub(1), HIPS);
    let moment = clock.strongest(|frame| match action {
        "throw" => velocity(frame).length() * f32::from(velocity(frame).z > 0.0 && from(frame, SHOULDER).y > -0.35),
        "hook" | "slash" => velocity(frame).length() * f32::from(from(frame, SHOULDER).y > -0.35),
        "reach" | "cast" => from(frame, SHOULDER).distance(Vec3::NEG_Y * 0.54),
        _ => from(frame, SHOULDER).length() * f32::from(from(frame, SHOULDER).y > -0.42),
    });
    let line = if action == "throw" {
        velocity(moment)
    } else {
        from(moment, SHOULDER)
    }
    .normalize_or(Vec3::Z);
    let across = line.cross(Vec3::Y).normalize_or(Vec3::NEG_X);
    let (miss, trunk_share) = match aim {
        "high" => (across * (PITCH - line.y.asin()).max(0.0), 0.25),
        "low" => (across * (-PITCH - line.y.asin()).min(0.0), 0.5),
        "left" => (Vec3::Y * wrap_angle(YAW - line.x.atan2(line.z)), 0.7),
        _ => (Vec3::Y * wrap_angle(-YAW - line.x.atan2(line.z)), 0.6),
    };
    for (frame, pose) in poses.iter_mut().enumerate() {
        let nearness = ease(1.0 - (frame.abs_diff(moment) as f32 - HELD_FRAMES) / EASING_FRAMES);
        let share = nearness * clock.share(frame, (moment - clock.new.start).clamp(1, 12) as f32);
        let turn = roots[frame].conjugate() * miss * share;
        let shares = [(HIPS, 0.3), (SPINE, 0.35), (CHEST, 0.35)].map(|(joint, part)| (joint, part * trunk_share));
        let rest = 1.0 - trunk_share;
        for (joint, part) in shares
            .into_iter()
            .chain([(SHOULDER, rest), (NECK, rest / 3.0), (HEAD, rest / 3.0)])
        {
            pose.bend(joint, Quat::from_scaled_axis(part * turn));
        }
    }
}

/// Swings the leg further from hanging, or less far, while the trunk leans away to balance it.
fn aim_kick(poses: &mut [Posed], is_high: bool, clock: &Clock) {
    let legs = Vec::from_iter(poses.iter().map(|pose| pose.position(FOOT) - pose.position(THIGH)));
    let raised = |frame: usize| legs[frame].angle_between(Vec3::NEG_Y);
    let top = moment_of_blow(poses, FOOT, clock);
    let wanted = match is_high {
        true => raised(top).max(HIGH_KICK),
        false => ((poses[top].position(THIGH).y - LOW_KICK) / legs[top].length())
            .clamp(0.0, 1.0)
            .acos(),
    };
    let change = wanted / raised(top).max(0.5) - 1.0;
    let lift = |pose: &Posed| pose.position(FOOT).y - STANDING_ANKLE;
    let whole_lift = lift(&poses[top]).clamp(0.1, 0.45);
    let turn = |(frame, pose): (usize, &Posed)| {
        let lifted = ease(lift(pose) / whole_lift) * clock.held_share(frame, HELD_FRAMES);
        Vec3::NEG_Y.cross(legs[frame]).normalize_or_zero() * lifted * change * raised(frame)
    };
    let turns = gaussian(&Vec::from_iter(poses.iter().enumerate().map(turn)), 1.0);
    for (pose, turn) in poses.iter_mut().zip(turns) {
        pose.bend(THIGH, Quat::from_scaled_axis(turn));
        pose.bend(SPINE, Quat::from_scaled_axis(0.35 * turn));
    }
}
