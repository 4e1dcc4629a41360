//! Posing the arms for their holds, and round the props in their way.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::clear::{detours, filled};
use super::hold::Hold;
use super::{Part, Parts};
use crate::body::Body;
use crate::ik::two_bone;
use crate::rotation::{arc, log, twist_angle};
use crate::smooth::{ease, eased_out};
use crate::solid::Solid;
use crate::{Clip, Side, Transform};

/// The share of the arm's swing that the collarbone takes.
const COLLAR_SHARE: f32 = 0.12;
/// The share of the hand's roll that the forearm takes.
const FOREARM_SHARE: f32 = 0.5;
/// The most, in metres for an adult, that a hand rises off a surface on its way there and back.
const HOVER: f32 = 0.07;

/// Moves and turns a hand. The elbow keeps its side, and the collarbone helps a little.
fn move_hand(body: &Body, side: Side, [shift, turn]: [Vec3; 2], pose: &mut [Transform], world: &mut [Transform]) {
    if shift == Vec3::ZERO && turn == Vec3::ZERO {
        return;
    }
    let arm = &body.humanoid.arms[side as usize];
    let joints = |world: &[Transform]| arm.joints().map(|joint| world[joint].translation);
    let [shoulder, elbow, wrist] = joints(world);
    let hand = Quat::from_scaled_axis(turn) * world[arm.hand].rotation;
    let target = wrist + shift;
    let length = shoulder.distance(elbow) + elbow.distance(wrist);
    if let Some(collar) = arm.collar {
        let bone = shoulder - world[collar].translation;
        let pull = shift.clamp_length_max(1.5 * length) / length;
        let shrug = arc(bone, bone + pull * (COLLAR_SHARE * bone.length()));
        body.carriers
            .set_rotations(pose, world, &[(collar, shrug * world[collar].rotation)]);
    }
    let [shoulder, elbow, wrist] = joints(world);
    let turns = two_bone(
        [shoulder, elbow, wrist],
        target,
        body.turn(world, arm.upper) * body.elbow_hinge(side),
    );
    let forearm = (turns.lower * (wrist - elbow)).normalize_or(Vec3::X);
    let roll = twist_angle(hand * (turns.lower * world[arm.hand].rotation).conjugate(), forearm);
    // The sine keeps the forearm's share continuous where the roll wraps round.
    let roll = Quat::from_axis_angle(forearm, FOREARM_SHARE * roll.sin());
    let upper = (arm.upper, turns.upper * world[arm.upper].rotation);
    let lower = (arm.lower, roll * turns.lower * world[arm.lower].rotation);
    body.carriers
        .set_rotations(pose, world, &[upper, lower, (arm.hand, hand)]);
}

/// Uncurls by `share` each finger bone that points out of the palm.
fn open_hand(parts: &Parts, side: Side, share: f32, pose: &mut [Transform], world: &mut [Transform]) {
    let body = &parts.body;
    let arm = &parts.body.humanoid.arms[side as usize];
    let back = parts.frame(Part::Hand(side), world).rotation * Vec3::Y;
    let mut rotations = Vec::new();
    for finger in &arm.fingers {
        for (bone, &joint) in finger.iter().enumerate() {
            let before = bone.checked_sub(1).map_or(arm.hand, |previous| finger[previous]);
            let at_rest = finger
                .get(bone + 1)
                .map_or(body.bone(before, joint), |&next| body.bone(joint, next));
            let flat = body.turn(world, arm.hand) * at_rest;
            let opened = arc(flat, flat - back * flat.dot(back).min(0.0)) * body.turn(world, arm.hand);
            rotations.push((
                joint,
                world[joint].rotation.slerp(opened * body.rest[joint].rotation, share),
            ));
        }
    }
    body.carriers.set_rotations(pose, world, &rotations);
}

/// Puts one hand on its holds, easing it in and out. It is not moved where `is_firm`, outside a hold.
pub(super) fn place(parts: &Parts, clip: &mut Clip, side: Side, holds: &[&Hold], is_firm: &[bool]) {
    if holds.is_empty() {
        return;
    }
    let body = &parts.body;
    let fps = clip.fps as f32;
    let arm = &body.humanoid.arms[side as usize];
    let arm_length = body.bone(arm.upper, arm.lower).length() + body.bone(arm.lower, arm.hand).length();
    let mut pins = [0, 1, 2].map(|_| {
        is_firm
            .iter()
            .map(|&firm| firm.then_some(Vec3::ZERO))
            .collect::<Vec<_>>()
    });
    let mut farthest = 0.0_f32;
    for (hold, frame) in holds
        .iter()
        .flat_map(|hold| hold.frames.clone().map(move |frame| (hold, frame)))
    {
        let world = clip.pose_world(frame);
        let own = world[arm.hand];
        let wanted = hold.wrist_world(parts, &world);
        let shoulder = world[arm.upper].translation;
        let shift = shoulder + (wanted.translation - shoulder).clamp_length_max(1.1 * arm_length) - own.translation;
        let turn = log(wanted.rotation * own.rotation.conjugate());
        let lies_flat = hold.normal.is_some() && hold.carrier.is_none();
        pins[0][frame] = Some(shift);
        pins[1][frame] = Some(turn);
        pins[2][frame] = Some(Vec3::X * f32::from(lies_flat));
        farthest = farthest.max(shift.length() / body.size() + 0.1 * turn.length());
    }
    let fade = (0.3 + 0.6 * farthest).min(0.9) * fps;
    let [mut shifts, turns, openings] = pins.each_ref().map(|pins| eased_out(pins, |_| fade));
    for hold in holds {
        let first = hold.frames.start;
        let last = hold.frames.end - 1;
        let sides: [Vec<usize>; 2] = [(0..first).rev().collect(), (last + 1..shifts.len()).collect()];
        for (frames, edge) in sides.iter().zip([first, last]) {
            let free = frames.iter().take_while(|&&frame| pins[0][frame].is_none()).count();
            let length = if free < frames.len() {
                fade.min(free as f32 + 1.0)
            } else {
                fade
            };
            let world = clip.pose_world(edge);
            let normal = parts.carrying(hold.carrier, &world).rotation * hold.normal.unwrap_or_default();
            let hover = normal * (0.3 * shifts[edge].length()).min(HOVER * body.size());
            // A straight line from the hip to overhead would pass through the shoulder.
            let halfway = world[arm.hand].translation + shifts[edge] / 2.0 - world[arm.upper].translation;
            let ahead = body.turn(&world, body.humanoid.chest()) * Vec3::new(0.3 * side.sign(), 0.0, 0.95);
            let bulge = ahead * (0.7 * arm_length - halfway.length()).clamp(0.0, 0.4 * shifts[edge].length());
            for (step, &frame) in (1..).zip(&frames[..free]) {
                let share = step as f32 / length;
                shifts[frame] += hover * ease(share / 0.35).min(ease((1.0 - share) / 0.65));
                shifts[frame] += bulge * ease(2.0 * share.min(1.0 - share));
            }
        }
    }
    body.edit(clip, |frame, pose, world| {
        move_hand(body, side, [shifts[frame], turns[frame]], pose, world);
        if openings[frame].x > 0.0 {
            open_hand(parts, side, openings[frame].x, pose, world);
        }
    });
}

/// Takes one hand round a solid that `carrier` carries, or that stands in the shot.
pub(super) fn clear(
    parts: &Parts,
    clip: &mut Clip,
    side: Side,
    (solid, carrier): (&Solid, Option<Part>),
    holds: &[&Hold],
    is_firm: &[bool],
) {
    let body = &parts.body;
    let count = clip.frame_count();
    let fps = clip.fps as f32;
    let is_held = |frame: usize| holds.iter().any(|hold| hold.frames.contains(&frame));
    let is_firm: Vec<bool> = (0..count).map(|frame| is_firm[frame] || is_held(frame)).collect();
    // A hand that is about to lie on a surface must get to that side of it.
    let cost = |hit: &Range<usize>, way: Vec3| {
        let is_next = |hold: &&&Hold| {
            hit.start
                .abs_diff(hold.frames.end)
                .min(hit.end.abs_diff(hold.frames.start))
                < fps as usize
        };
        let normal = holds
            .iter()
            .filter(|hold| hold.carrier == carrier)
            .find(is_next)
            .and_then(|hold| hold.normal);
        match normal.map_or(0.3 * way.y, |normal| normal.dot(way)) {
            ..-0.5 => f32::INFINITY,
            along => 1.0 - 0.6 * along,
        }
    };
    // The arm may turn the hand, or fall short, so the result is looked at again.
    for _ in 0..2 {
        let points_at = |frame: usize| {
            let world = clip.pose_world(frame);
            let into = parts.carrying(carrier, &world).inverse();
            filled(
                body.shape
                    .hand_points(&world, side as usize)
                    .into_iter()
                    .map(|it| into.transform_point(it))
                    .collect(),
            )
        };
        let shifts = detours(
            solid,
            &(0..count).map(points_at).collect::<Vec<_>>(),
            &is_firm,
            cost,
            0.08 * fps,
        );
        if shifts.iter().all(|&shift| shift == Vec3::ZERO) {
            return;
        }
        body.edit(clip, |frame, pose, world| {
            let shift = parts.carrying(carrier, world).rotation * shifts[frame];
            move_hand(body, side, [shift, Vec3::ZERO], pose, world);
        });
    }
}
