//! Keeping hands, feet, shins and the trunk out of props.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::plan::middle;
use crate::body::{Body, FootPose, Volume};
use crate::contact::Footing;
use crate::rotation::arc;
use crate::smooth::{runs, through_pins};
use crate::solid::{Solid, WAYS};
use crate::{Clip, Transform};

/// How far skin may press into a prop, in metres.
const GIVE: f32 = 0.002;
/// The farthest that a hand or a foot is moved out of its way, in metres.
const FARTHEST: f32 = 0.6;
/// In leg lengths.
const SHIN_RADIUS: f32 = 0.05;

/// The points of a hull with some inside it, so that a thin rail does not pass between them.
pub(super) fn filled(hull: Vec<Vec3>) -> Vec<Vec3> {
    let centre = hull.iter().sum::<Vec3>() / hull.len().max(1) as f32;
    hull.iter()
        .copied()
        .chain(hull.iter().step_by(4).map(|point| point.midpoint(centre)))
        .chain([centre])
        .collect()
}

/// How deep a set of points is in a solid: the least that it must move along an axis to be out, up to a limit.
pub(super) fn depth(solid: &Solid, points: &[Vec3]) -> f32 {
    // A foot that rests on one step and brushes the next is in neither by much.
    let lifted: Vec<Vec3> = points.iter().map(|&point| point + Vec3::Y * GIVE).collect();
    let deeper =
        |least: f32, &way: &Vec3| Some(solid.escape(&lifted, way, least).unwrap_or(least)).filter(|&it| it > GIVE);
    WAYS.iter().try_fold(FARTHEST, deeper).unwrap_or(0.0)
}

/// The smooth shifts that take a moving set of points out of a solid. There are none where `is_firm`.
///
/// `cost` weighs a metre along each way, for the frames of one collision.
pub(super) fn detours(
    solid: &Solid,
    points_by_frame: &[Vec<Vec3>],
    is_firm: &[bool],
    cost: impl Fn(&Range<usize>, Vec3) -> f32,
    fade_frames: f32,
) -> Vec<Vec3> {
    let mut pins: Vec<Option<Vec3>> = is_firm.iter().map(|&firm| firm.then_some(Vec3::ZERO)).collect();
    let mut shifts = vec![Vec3::ZERO; points_by_frame.len()];
    let mut is_open: Vec<bool> = is_firm.iter().map(|firm| !firm).collect();
    // A shift right beside a firm frame is a jolt, so it costs more.
    let haste = |frame: usize| {
        let is_near = |&away: &usize| {
            [frame.wrapping_sub(away), frame + away]
                .iter()
                .any(|&at| is_firm.get(at) == Some(&true))
        };
        (1..=(3.0 * fade_frames) as usize)
            .find(is_near)
            .map_or(1.0, |away| (3.0 * fade_frames / away as f32).powi(2))
    };
    for _ in 0..16 {
        let points_at = |frame: usize| {
            points_by_frame[frame]
                .iter()
                .map(|&point| point + shifts[frame])
                .collect::<Vec<_>>()
        };
        let hits = runs(points_by_frame.len(), |frame| {
            is_open[frame] && depth(solid, &points_at(frame)) > 0.0
        });
        if hits.is_empty() {
            break;
        }
        for hit in hits {
            let mut cheapest = f32::MAX;
            let mut pin = None;
            for way in WAYS {
                let farthest = FARTHEST.min(cheapest / cost(&hit, way));
                let dearer = |worst: (f32, f32, usize), frame: usize| {
                    let lifted: Vec<Vec3> = points_at(frame)
                        .into_iter()
                        .map(|point| point + Vec3::Y * GIVE)
                        .collect();
                    let far = solid.escape(&lifted, way, farthest)?;
                    let price = far * cost(&hit, way) * haste(frame);
                    Some(if price > worst.0 { (price, far, frame) } else { worst })
                };
                let worst = hit.clone().try_fold((0.0, 0.0, hit.start), dearer);
                if let Some((price, far, frame)) = worst.filter(|worst| worst.0 < cheapest) {
                    cheapest = price;
                    pin = Some((frame, way * (far + 2.0 * GIVE)));
                }
            }
            match pin {
                Some((frame, shift)) => pins[frame] = Some(shifts[frame] + shift),
                None => is_open[hit].fill(false),
            }
        }
        shifts = through_pins(&pins, fade_frames);
    }
    shifts
}

/// The points of a foot, and of the shin above it as it was before the leg is posed again.
fn foot_and_shin(body: &Body, side: usize, foot: &FootPose) -> Vec<Vec3> {
    let leg = &body.humanoid.legs[side];
    let shin = body.bone(leg.foot, leg.lower);
    let ring = |share: f32| {
        WAYS[1..5]
            .iter()
            .map(move |&way| shin * share + way * SHIN_RADIUS * body.leg_length)
    };
    let points = [0.25, 0.45, 0.65].into_iter().flat_map(ring);
    let mut all = filled(body.soles[side].points_world(foot));
    all.extend(points.map(|point| foot.ankle + foot.shin_turn * point));
    all
}

/// The shifts of the pelvis that take the trunk round a solid, or up off it.
pub(super) fn trunk_detours(body: &Body, clip: &Clip, solid: &Solid, is_firm: &[bool]) -> Vec<Vec3> {
    let volume = Volume::new(body, &clip.character);
    let is_trunk = |joint: usize| body.humanoid.legs.iter().all(|leg| leg.upper != joint);
    let hulls = volume.hulls.iter().filter(|hull| is_trunk(hull.joint));
    let outlines: Vec<_> = hulls.map(|hull| (hull, hull.outline())).collect();
    let points_by_frame = clip.map_poses(|_, pose| {
        let world = body.skeleton.to_world(pose);
        let placed = outlines.iter().flat_map(|(hull, outline)| {
            let to_world = hull.space(&world).inverse();
            outline.iter().map(move |&point| to_world.transform_point(point))
        });
        placed.collect::<Vec<Vec3>>()
    });
    let cost = |_: &Range<usize>, way: Vec3| if way.y < 0.0 { 3.0 } else { 1.0 };
    let shifts = detours(solid, &points_by_frame, is_firm, cost, 0.15 * clip.fps as f32);
    // Any more would pull the body off its feet.
    let farthest = 0.25 * body.leg_length;
    shifts
        .into_iter()
        .map(|shift| shift.clamp_length_max(farthest))
        .collect()
}

/// Tilts each stance to the slope that it stands on, and slides it out of whatever it stands in.
pub(super) fn settle_stances(body: &Body, footing: &mut Footing, solid: &Solid) {
    for (side, sole) in body.soles.iter().enumerate() {
        for stance in footing.stances(side) {
            let flattest = |&a: &usize, &b: &usize| {
                let up = |frame: usize| (footing.goals[side][frame].turn * Vec3::Y).y;
                up(a).total_cmp(&up(b))
            };
            let foot = footing.goals[side][stance.clone().max_by(flattest).unwrap_or(middle(&stance))];
            let under = sole.middle_world(&foot);
            let (on, normal) = solid.nearest(under);
            let is_slope = on.distance(under) < 0.04 * body.size() && (0.7..0.9995).contains(&normal.y);
            let mut by = Transform::IDENTITY;
            if is_slope && (foot.turn * Vec3::Y).dot(normal) < 0.9999 {
                let tilt = arc(foot.turn * Vec3::Y, normal);
                by = Transform::new(on - tilt * under, tilt);
            }
            let frames = stance.clone().step_by(stance.len().div_ceil(5)).chain([stance.end - 1]);
            let outline = frames.flat_map(|frame| foot_and_shin(body, side, &footing.goals[side][frame].moved(by)));
            let points: Vec<Vec3> = outline.map(|point| point + Vec3::Y * 0.015).collect();
            let slide = |&way: &Vec3| {
                let far = solid.escape(&points, way, (0.5 * body.leg_length).max(0.3))?;
                Some(way * if far > 0.0 { far + 2.0 * GIVE } else { 0.0 })
            };
            let slide = WAYS[1..5]
                .iter()
                .filter_map(slide)
                .min_by(|a, b| a.length().total_cmp(&b.length()));
            by = Transform::new(slide.unwrap_or_default(), Quat::IDENTITY) * by;
            if by != Transform::IDENTITY {
                footing.move_stance(side, stance, by);
            }
        }
    }
}

/// Takes swinging feet over or round the props in their way.
pub(super) fn clear_swings(body: &Body, footing: &mut Footing, solid: &Solid, fps: f32) {
    for side in 0..2 {
        let points_by_frame: Vec<Vec<Vec3>> = footing.goals[side]
            .iter()
            .map(|foot| foot_and_shin(body, side, foot))
            .collect();
        let is_firm = |frame: usize| footing.stands(side, frame) || footing.locked[side][frame];
        let is_firm: Vec<bool> = (0..points_by_frame.len()).map(is_firm).collect();
        let cost = |_: &Range<usize>, way: Vec3| if way.y < 0.0 { f32::INFINITY } else { 1.0 - 0.6 * way.y };
        for (foot, shift) in
            footing.goals[side]
                .iter_mut()
                .zip(detours(solid, &points_by_frame, &is_firm, cost, 0.06 * fps))
        {
            foot.ankle += shift.with_y(shift.y.max(0.0));
        }
    }
}
