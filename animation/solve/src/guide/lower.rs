//! Reaches of the soles and the seat.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::lean::Foothold;
use super::plan::{Plan, middle};
use super::{Part, Parts, Reach};
use crate::body::FootPose;
use crate::contact::{FootPin, Footing, flattened};
use crate::rotation::arc;
use crate::smooth::{ease, eased_out, gaussian};
use crate::{Clip, Transform};

/// The farthest that the hips are moved along the ground onto a seat, in metres for an adult.
const MAX_SEAT_DISTANCE: f32 = 0.7;
/// The farthest that they are raised onto one.
const MAX_SEAT_RISE: f32 = 0.6;
/// The leg lengths from a hip beyond which a foot does not try for a point.
const FARTHEST_FOOT: f32 = 1.6;
/// The leg lengths by which the hips may move along the ground before the feet follow them.
const MAX_SEAT_SHIFT: f32 = 0.2;

/// Puts each sole that has a reach on its point, flat on the surface if there is one.
pub(super) fn place_feet(parts: &Parts, clip: &Clip, plan: &Plan, footing: &mut Footing) -> Vec<Foothold> {
    let body = &parts.body;
    let mut holds = Vec::new();
    for (reach, frames) in plan.reaches() {
        let Part::Foot(side) = reach.part else { continue };
        let side = side as usize;
        let world = clip.pose_world(middle(&frames));
        let target = parts.target(reach, &world);
        let own = footing.goals[side][middle(&frames)];
        if target.distance(world[body.humanoid.legs[side].upper].translation) > FARTHEST_FOOT * body.leg_length {
            continue;
        }
        let flat = reach
            .normal
            .or(reach.bears().then_some(Vec3::Y))
            .map(|up| arc(Vec3::Y, up) * flattened(own.turn));
        let (turn, toe_turn) = flat.map_or((own.turn, own.toe_turn), |flat| (flat, flat));
        let foot = FootPose {
            ankle: target - turn * body.soles[side].tread(0.5),
            turn,
            toe_turn,
            shin_turn: turn,
        };
        holds.push((side, frames.clone(), foot.ankle));
        footing.pin(&FootPin {
            side,
            frames,
            foot,
            planted: [reach.bears(); 2],
            fade_seconds: 0.5,
            flies: !reach.bears(),
        });
    }
    holds
}

/// The reaches of the hips that are near enough to try for.
pub(super) fn seats<'a>(parts: &Parts, clip: &Clip, plan: &Plan<'a>) -> Vec<(&'a Reach, Range<usize>)> {
    let is_near = |(reach, frames): &(&Reach, Range<usize>)| {
        let miss = parts.miss(reach, &clip.pose_world(middle(frames)));
        let size = parts.body.size().max(1.0);
        miss.with_y(0.0).length() < MAX_SEAT_DISTANCE * size && miss.y < MAX_SEAT_RISE * size
    };
    plan.reaches()
        .filter(|(reach, _)| reach.part == Part::Hips)
        .filter(is_near)
        .collect()
}

/// Brings along the feet that a seat would leave behind: a step nearer, or off the ground if the seat is too high.
pub(super) fn follow_seats(parts: &Parts, clip: &Clip, seats: &[(&Reach, Range<usize>)], footing: &mut Footing) {
    let body = &parts.body;
    for (reach, frames) in seats {
        let world = clip.pose_world(middle(frames));
        let miss = parts.miss(reach, &world);
        for (side, leg) in body.humanoid.legs.iter().enumerate() {
            if frames.clone().any(|frame| footing.locked[side][frame]) {
                continue;
            }
            let own = footing.goals[side][middle(frames)];
            let hip = world[leg.upper].translation + miss;
            let stands = frames.clone().all(|frame| footing.stands(side, frame));
            let steps = stands && miss.with_y(0.0).length() > MAX_SEAT_SHIFT * body.leg_length;
            let step = if steps { miss.with_y(0.0) } else { Vec3::ZERO };
            let longest = world[leg.upper]
                .translation
                .distance(own.ankle)
                .max(0.97 * body.leg_length);
            let dangles = hip.distance(own.ankle + step) > longest + 1e-3 && miss.y > 0.0;
            if steps || dangles {
                let frames = if dangles {
                    frames.clone()
                } else {
                    in_turn(clip, footing, side, frames)
                };
                let foot = own.moved(Transform::new(if dangles { miss } else { step }, Quat::IDENTITY));
                let pin = FootPin {
                    side,
                    frames,
                    foot,
                    planted: [!dangles; 2],
                    fade_seconds: 0.6,
                    flies: dangles,
                };
                footing.pin(&pin);
                // A dangling foot may yet have to get out of the seat's way.
                footing.locked[side][pin.frames].fill(!dangles);
            }
        }
    }
}

/// The frames for which to pin a foot so that the two step one after the other: the left first there, and last back.
pub(super) fn in_turn(clip: &Clip, footing: &Footing, side: usize, frames: &Range<usize>) -> Range<usize> {
    let lead = if side == 0 { (0.35 * clip.fps) as usize } else { 0 };
    let longer = frames.start.saturating_sub(lead)..(frames.end + lead).min(clip.frame_count());
    let is_free = footing.locked[side][longer.clone()].iter().all(|locked| !locked);
    if is_free { longer } else { frames.clone() }
}

/// The shifts of the pelvis that hold it on its seats. None is made where `is_firm`, off a seat.
pub(super) fn seat_shifts(parts: &Parts, clip: &Clip, seats: &[(&Reach, Range<usize>)], is_firm: &[bool]) -> Vec<Vec3> {
    let mut pins: Vec<Option<Vec3>> = is_firm.iter().map(|&firm| firm.then_some(Vec3::ZERO)).collect();
    for (reach, frames) in seats {
        frames
            .clone()
            .for_each(|frame| pins[frame] = Some(parts.miss(reach, &clip.pose_world(frame))));
    }
    let mut shifts = eased_out(&pins, |shift| (0.4 + 1.2 * shift.length()).min(1.1) * clip.fps as f32);
    for (reach, frames) in seats
        .iter()
        .filter(|(reach, _)| reach.normal.is_some() && reach.position.y > 0.1)
    {
        let lifts = lifts_onto(parts, clip, reach, frames, &shifts);
        (0..pins.len())
            .filter(|&frame| pins[frame].is_none())
            .for_each(|frame| shifts[frame].y += lifts[frame]);
    }
    shifts
}

/// What keeps a body that would sit lower than its seat from sinking through it, as it sits down and gets up.
fn lifts_onto(parts: &Parts, clip: &Clip, reach: &Reach, frames: &Range<usize>, shifts: &[Vec3]) -> Vec<f32> {
    let hips = parts.body.plan.hips_track(clip);
    let fps = clip.fps as f32;
    let size = parts.body.size();
    let seconds_away = |frame: usize| frame.abs_diff(frame.clamp(frames.start, frames.end - 1)) as f32 / fps;
    let need = |frame: usize| {
        let miss = reach.position - (hips[frame] + shifts[frame] - Vec3::Y * parts.touch.seat_drop);
        let nearness = ease((0.55 - miss.with_y(0.0).length() / size) / 0.3) * ease(2.5 - seconds_away(frame));
        miss.y.clamp(0.0, 0.25 * size) * nearness
    };
    let lifts = gaussian(&(0..hips.len()).map(need).collect::<Vec<_>>(), 0.07 * fps);
    lifts
        .into_iter()
        .enumerate()
        .map(|(frame, lift)| lift * ease(seconds_away(frame) / 0.15))
        .collect()
}
