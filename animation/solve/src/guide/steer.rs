//! Bending a clip's travel onto a path. The feet are planted afterwards.

use glam::{Quat, Vec2, Vec3};

use super::route::{Route, SWAY_SECONDS, share_of, travelled};
use crate::rotation::wrap_angle;
use crate::smooth::{average, bridged, ease, gaussian, runs, through_pins};
use crate::{BodyPlan, Clip, Transform};

/// The most that the hips sway off a path, in metres.
const MAX_SWAY: f32 = 0.026;
/// The distance from it past which they are put back.
const MAX_STRAY: f32 = 0.034;
/// A clip within these metres of a path, for an adult, was made for it. It keeps its own headings.
const NEAR: f32 = 0.35;

/// Puts the hips on a route. With `eases_in` its first frame stays, and the body finds its way onto the curve.
pub(super) fn steer(plan: &BodyPlan, clip: &mut Clip, route: &Route, eases_in: bool) {
    let all_hips = plan.hips_track(clip);
    let fps = clip.fps as f32;
    let error = route.error(&all_hips);
    if error <= MAX_STRAY + 0.003 {
        return;
    }
    let hips: Vec<Vec3> = all_hips[route.frames.clone()].iter().map(|at| at.with_y(0.0)).collect();
    let (mut shifts, mut turns) = match error < NEAR * plan.size().max(1.0) {
        true => (nudges(route, &all_hips, &hips, fps), vec![0.0; hips.len()]),
        false => bends(route, &all_hips, &hips, fps),
    };
    if eases_in {
        let travelled = travelled(&hips, fps);
        let gap = shifts[0];
        let turn = turns[0];
        let room = (3.0 * gap.length()).max(0.3).min(travelled[hips.len() - 1]).max(1e-3);
        for frame in 0..hips.len() {
            let settled = ease(frame as f32 / (0.6 * fps).min(hips.len() as f32 - 1.0).max(1.0));
            shifts[frame] -= gap * (1.0 - ease(travelled[frame] / room).min(settled));
            turns[frame] -= turn * (1.0 - settled);
        }
    }
    plan.displace(clip, |frame| {
        let at = frame.clamp(route.frames.start, route.frames.end - 1) - route.frames.start;
        let turn = Quat::from_rotation_y(turns[at]);
        Transform::new(hips[at] + shifts[at] - turn * hips[at], turn)
    });
}

fn limited(sway: Vec3) -> Vec3 {
    sway.normalize_or_zero() * MAX_SWAY * (sway.length() / MAX_SWAY).tanh()
}

/// The least shifts that bring hips that are near the curve onto it, and to each stop on time.
fn nudges(route: &Route, all_hips: &[Vec3], hips: &[Vec3], fps: f32) -> Vec<Vec3> {
    let curve = &route.curve;
    let first = route.frames.start;
    let travelled = travelled(hips, fps);
    let split = |(distance, &at): (f32, &Vec3)| {
        let off = (at - curve.point(distance)).with_y(0.0);
        let tangent = curve.tangent(distance);
        (distance + off.dot(tangent), off.reject_from_normalized(tangent))
    };
    let (along, aside): (Vec<f32>, Vec<Vec3>) = route.progress(all_hips).into_iter().zip(hips).map(split).unzip();
    let lag = |stop: &(usize, f32)| stop.1 - along[stop.0 - first];
    let mut lags = vec![lag(&route.stops[0])];
    for pair in route.stops.windows(2) {
        let span = [pair[0].0 - first, pair[1].0 - first];
        let [from, to] = [lag(&pair[0]), lag(&pair[1])];
        lags.extend((span[0] + 1..=span[1]).map(|at| from + (to - from) * share_of(&travelled, span, at)));
    }
    let sways = aside
        .iter()
        .zip(gaussian(&aside, SWAY_SECONDS * fps))
        .map(|(&aside, drift)| limited(aside - drift));
    let shift = |(at, sway): (usize, Vec3)| (curve.point(along[at] + lags[at]) + sway - hips[at]).with_y(0.0);
    gaussian(&sways.enumerate().map(shift).collect::<Vec<_>>(), 0.06 * fps)
}

/// The shift and the turn that lay the clip's own track along the curve, by arc length.
///
/// The body keeps its facing relative to its direction of travel, so a strafe stays one.
fn bends(route: &Route, all_hips: &[Vec3], hips: &[Vec3], fps: f32) -> (Vec<Vec3>, Vec<f32>) {
    let curve = &route.curve;
    let distances = route.paced(all_hips);
    let own = gaussian(hips, SWAY_SECONDS * fps);
    let on_curve: Vec<Vec3> = distances
        .iter()
        .map(|&distance| curve.point(distance).with_y(0.0))
        .collect();
    let directions = |track: &[Vec3]| {
        let step = |at: usize| (track[(at + 1).min(track.len() - 1)] - track[at.saturating_sub(1)]) * (fps / 2.0);
        average(
            &(0..track.len())
                .map(|at| Vec2::new(step(at).z, step(at).x))
                .collect::<Vec<_>>(),
            0.35 * fps,
        )
    };
    let from = directions(&own);
    let to = directions(&on_curve);
    let fastest = from.iter().map(|velocity| velocity.length()).fold(0.0, f32::max);
    let mut turns = Vec::new();
    let mut last = 0.0;
    for (from, to) in from.into_iter().zip(to) {
        // Where the body all but stands, its direction is noise.
        let is_clear = from.length() > (0.3 * fastest).max(0.1) && to.length() > 1e-3;
        turns.push(is_clear.then(|| {
            last += wrap_angle(to.to_angle() - from.to_angle() - last);
            last
        }));
    }
    let turns = gaussian(&bridged(&turns), 0.1 * fps);
    let shift = |at: usize| {
        let sway = Quat::from_rotation_y(turns[at]) * (hips[at] - own[at]);
        let tangent = curve.tangent(distances[at]);
        let distance = (distances[at] + sway.dot(tangent))
            .max(distances[0])
            .min(distances[hips.len() - 1]);
        curve.point(distance).with_y(0.0) + limited(sway.reject_from_normalized(tangent)) - hips[at]
    };
    (
        gaussian(&(0..hips.len()).map(shift).collect::<Vec<_>>(), 0.04 * fps),
        turns,
    )
}

/// The smooth shifts of the pelvis that take back what planting has added to the sway. None is made where `is_firm`.
pub(super) fn trims(route: &Route, hips: &[Vec3], is_firm: &[bool], fps: f32) -> Vec<Vec3> {
    let mut pins: Vec<Option<Vec3>> = is_firm.iter().map(|&firm| firm.then_some(Vec3::ZERO)).collect();
    let mut shifts = vec![Vec3::ZERO; hips.len()];
    let first = route.frames.start;
    for _ in 0..5 {
        let misses = route.misses(
            &hips
                .iter()
                .zip(&shifts)
                .map(|(&at, &shift)| at + shift)
                .collect::<Vec<_>>(),
        );
        // A larger miss is a gap that the clip had to start with, or another guide's doing.
        let strays = |at: usize| !is_firm[first + at] && (MAX_STRAY..4.0 * MAX_STRAY).contains(&misses[at].length());
        let mut strays = runs(misses.len(), strays);
        strays.retain(|run| run.start == 0 || misses[run.start - 1].length() <= MAX_STRAY);
        if strays.is_empty() {
            break;
        }
        for run in strays {
            let worst = run
                .max_by(|&a, &b| misses[a].length().total_cmp(&misses[b].length()))
                .unwrap_or_default();
            let excess = misses[worst] - misses[worst].clamp_length_max(MAX_SWAY);
            pins[first + worst] = Some(shifts[first + worst] + excess);
        }
        shifts = through_pins(&pins, 0.1 * fps);
    }
    shifts
}
