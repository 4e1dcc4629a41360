//! Which way a character faces, as a game would have it: apart from the sway of its hips, and from a bladed stance.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec3;

use super::root_motion::blur_cyclic;
use super::seam::is_loop;
use crate::Clip;
use crate::heading::headings;
use crate::rotation::{twist_angle, wrap_angle};
use crate::smooth::{gaussian, quantile};

/// A clip whose facing ends within the first of these radians of where it began, and keeps within the second, does not turn.
const MAX_NET_TURN: f32 = 0.17;
const MAX_WANDER: f32 = 0.35;
/// A direction within these radians of where the hips, the chest or the head point may be the one that is meant.
const SLACK: f32 = 0.14;

/// The headings of the hips, the chest and the head in every frame.
fn trunk_headings(clip: &Clip) -> [Vec<f32>; 3] {
    let hips = headings(clip);
    let skeleton = &clip.character.skeleton;
    let Ok(plan) = clip.character.body_plan() else {
        return [hips.clone(), hips.clone(), hips];
    };
    let rest = skeleton.rest_world();
    let [chest, head] = [plan.chest, plan.head].map(|joint| {
        let turn = |pose, joint: usize| skeleton.joint_world(pose, joint).rotation * rest[joint].rotation.conjugate();
        let twist = |pose| twist_angle(turn(pose, plan.hips).conjugate() * turn(pose, joint), Vec3::Y);
        clip.poses().zip(&hips).map(|(pose, hips)| hips + twist(pose)).collect()
    });
    [hips, chest, head]
}

/// The hips and the chest swing opposite ways in a step, so their mean hardly sways.
fn body_headings([hips, chest, _]: &[Vec<f32>; 3]) -> Vec<f32> {
    hips.iter()
        .zip(chest)
        .map(|(hips, chest)| hips.midpoint(*chest))
        .collect()
}

/// Whether the feet keep their directions, so that any turn is only a twist of the trunk.
fn keeps_feet(clip: &Clip) -> bool {
    let skeleton = &clip.character.skeleton;
    let stays = |foot: usize| {
        let first = skeleton.joint_world(clip.pose(0), foot);
        let is_near = |pose| {
            let now = skeleton.joint_world(pose, foot);
            twist_angle(now.rotation * first.rotation.conjugate(), Vec3::Y).abs() < MAX_WANDER
                && now.translation.distance(first.translation) < 0.25 * first.translation.y.abs().max(0.4)
        };
        clip.poses().all(is_near)
    };
    clip.character
        .body_plan()
        .is_ok_and(|plan| !plan.legs.is_empty() && plan.feet().all(stays))
}

/// Whether the two ends differ only by being at opposite sides of a step's sway, which a second's mean is not.
fn only_sways(body: &[f32], fps: f64) -> bool {
    let window = (fps as usize).min(body.len().div_ceil(2)).max(1);
    let mean = |angles: &[f32]| angles.iter().sum::<f32>() / angles.len() as f32;
    let lasting = mean(&body[body.len() - window..]) - mean(&body[..window]);
    lasting.abs() < MAX_NET_TURN / 3.0 && (body[body.len() - 1] - body[0]).abs() < MAX_WANDER
}

/// The radians that the body has turned by its last frame.
pub(super) fn net_turn(clip: &Clip) -> f32 {
    let body = body_headings(&trunk_headings(clip));
    if keeps_feet(clip) || only_sways(&body, clip.fps) {
        0.0
    } else {
        body[body.len() - 1] - body[0]
    }
}

/// The facing in every frame, in radians from +Z towards +X. It takes a turn's whole angle, and is constant if there is none.
pub(super) fn facings(clip: &Clip, smoothing_seconds: f64) -> Vec<f32> {
    let parts = trunk_headings(clip);
    let body = body_headings(&parts);
    let turn = body[body.len() - 1] - body[0];
    let sigma = (smoothing_seconds * clip.fps) as f32;
    let smooth = match is_loop(clip) {
        true => blur_cyclic(&body, sigma, |angle, cycles| angle + cycles as f32 * turn),
        false => gaussian(&body, sigma),
    };
    let wanders = smooth.iter().any(|angle| (angle - smooth[0]).abs() > MAX_WANDER);
    if keeps_feet(clip) || (!wanders && (turn.abs() < MAX_NET_TURN || only_sways(&body, clip.fps))) {
        let usual = parts.map(|part| quantile(part, 0.5).unwrap_or_default());
        return vec![meant(usual, travel(clip)); body.len()];
    }
    let opening = parts.map(|part| part[0]);
    let offset = meant(opening, None) - smooth[0];
    one_way(smooth).into_iter().map(|angle| angle + offset).collect()
}

/// A turn with none of the small swings back that the sway of its steps leaves in it.
fn one_way(angles: Vec<f32>) -> Vec<f32> {
    let [first, last] = [angles[0], angles[angles.len() - 1]];
    let onwards = |farthest: &mut f32, &angle: &f32| {
        *farthest = angle.clamp(farthest.min(last), farthest.max(last));
        Some(*farthest)
    };
    let steady: Vec<f32> = angles.iter().scan(first, onwards).collect();
    let is_only_sway = steady.iter().zip(&angles).all(|(a, b)| (a - b).abs() < SLACK);
    if is_only_sway { steady } else { angles }
}

/// The bearing of a clip that goes somewhere.
fn travel(clip: &Clip) -> Option<f32> {
    let plan = clip.character.body_plan().ok()?;
    let hips = |frame| {
        clip.character
            .skeleton
            .joint_world(clip.pose(frame), plan.hips)
            .translation
    };
    let way = (hips(clip.frame_count() - 1) - hips(0)).with_y(0.0);
    (way.length() > 0.5 * plan.leg_length).then(|| way.x.atan2(way.z))
}

/// Of the directions between the hips', the chest's and the head's, the one that an animator would call the front: +Z,
/// or else one that the travel is straight or diagonal to, or else the middle one.
fn meant(mut headings: [f32; 3], travel: Option<f32>) -> f32 {
    headings.sort_by(f32::total_cmp);
    let [least, middle, most] = headings;
    let nearest = |origin: f32, step: f32| middle + wrap_angle((origin - middle) * PI / step) * step / PI;
    let is_between = |angle: &f32| (least - SLACK..=most + SLACK).contains(angle);
    let forwards = Some(nearest(0.0, PI)).filter(is_between);
    let by_travel = travel.and_then(|it| {
        [nearest(it, FRAC_PI_4), nearest(it, FRAC_PI_4 / 2.0)]
            .into_iter()
            .find(is_between)
    });
    // A walk a few degrees off the axis faces the way that it goes.
    match (forwards, by_travel) {
        (Some(forwards), Some(by_travel))
            if (forwards - by_travel).abs() < 2.0 * SLACK && most - least < 2.0 * SLACK =>
        {
            by_travel
        }
        _ => forwards.or(by_travel).unwrap_or(middle),
    }
}
