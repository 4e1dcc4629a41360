//! What each stance stands on: the floor, a prop, a climbing path or the point of a reach.

use std::ops::Range;

use glam::Vec3;

use super::plan::{Plan, middle};
use super::scenery::Scenery;
use super::{Part, Parts};
use crate::body::{Body, FootPose};
use crate::contact::{Footing, Levels, flattened};
use crate::smooth::{bridged, ease, runs};
use crate::solid::Solid;
use crate::{Clip, Side};

/// Metres, for an adult, within which a foot is taken to be meant to stand on a surface.
const NEAR: f32 = 0.12;
/// Metres, for an adult, by which an open tread or a bare ramp may lie above a foot and still be stepped on.
const OVERHEAD: f32 = 0.22;

/// Metres that any body steps up by, which is less than a seat is high. Long legs take half their length.
const HIGHEST_STEP: f32 = 0.43;

/// Labels feet that rest on a prop. Detection looks only near the floor.
pub(super) fn label_raised(body: &Body, clip: &mut Clip, solid: &Solid) {
    let feet = Footing::new(body, clip).goals;
    let fps = clip.fps as f32;
    let Some(contacts) = &mut clip.contacts else { return };
    for (side, track) in feet.iter().enumerate() {
        let sole = |frame: usize| body.soles[side].middle_world(&track[frame.min(track.len() - 1)]);
        let step = (fps / 20.0).ceil() as usize;
        let rests = |frame: usize| {
            let speed = sole(frame + step).distance(sole(frame.saturating_sub(step))) * fps / (2 * step) as f32;
            let is_on = |top: f32| top > 0.04 && (top - sole(frame).y).abs() < NEAR * body.size();
            speed < 0.15 && (track[frame].turn * Vec3::Y).y > 0.9 && solid.top(sole(frame), 0.0).is_some_and(is_on)
        };
        for run in runs(track.len(), rests)
            .into_iter()
            .filter(|run| run.len() as f32 > 0.15 * fps)
        {
            if contacts[run.clone()]
                .iter()
                .all(|label| !label.heel[side] && !label.toe[side])
            {
                contacts[run]
                    .iter_mut()
                    .for_each(|label| (label.heel[side], label.toe[side]) = (true, true));
            }
        }
    }
}

/// The height of the ground under each foot in each frame. `None` if it is all y = 0.
///
/// With `keep_start`, the clip begins on whatever its first stance is on. Labels give way to swings that climb.
pub(super) fn levels(
    body: &Body,
    clip: &mut Clip,
    plan: &Plan,
    solid: Option<&Solid>,
    keep_start: bool,
) -> Option<Levels> {
    let footing = Footing::new(body, clip);
    let hips = body.plan.hips_track(clip);
    let climbs: Vec<_> = plan
        .routes()
        .filter(|it| it.path.climbs())
        .map(|it| (it, it.progress(&hips)))
        .collect();
    let mut stances: Vec<(usize, Range<usize>)> = (0..2)
        .flat_map(|side| footing.stances(side).into_iter().map(move |frames| (side, frames)))
        .collect();
    stances.sort_by_key(|(_, frames)| frames.start);

    let mut known = [0, 1].map(|_| vec![None; clip.frame_count()]);
    // What takes the clip's own heights to the shot's, and the height of the last support that is no prop.
    let mut rise = None;
    let mut platform = 0.0;
    for (side, frames) in stances {
        let frame = middle(&frames);
        let sole = &body.soles[side];
        let foot = footing.goals[side][frame];
        let own = sole.lowest(&foot);
        let on_path = climbs
            .iter()
            .find(|(route, _)| route.frames.contains(&frame))
            .map(|(route, progress)| {
                let near = progress[frame - route.frames.start];
                let step = 0.6 * body.leg_length;
                let along = route.curve.nearest(sole.middle_world(&foot), near - step, near + step);
                // Where the path climbs onto a prop, a foot that is short of the prop is still on what lies below.
                let is_on_prop = |at: Vec3| {
                    solid?
                        .top(at, 0.0)
                        .filter(|top| *top > 0.04 && (top - at.y).abs() < NEAR)
                };
                let is_built = [-step, -step / 2.0, step / 2.0, step]
                    .iter()
                    .any(|by| is_on_prop(route.curve.point(along + by) + Vec3::Y * 0.01).is_some());
                (route.curve.point(along).y, is_built)
            });
        let is_built = on_path.is_some_and(|it| it.1);
        let on_path = on_path.map(|it| it.0);
        let on_prop = |height: f32| on_prop(body, solid?, side, &foot, height, plan.is_seated(frame));
        let rise_so_far = *rise.get_or_insert_with(|| {
            let is_raised = own > NEAR * body.size();
            platform = if keep_start && is_raised { own } else { 0.0 };
            on_prop(own)
                .filter(|top| (top - own).abs() < NEAR * body.size())
                .unwrap_or(platform)
                - own
        });
        let height = if let Some(height) = reached(plan, side, &frames, clip.fps as f32) {
            platform = height;
            height
        } else {
            platform = on_path.unwrap_or(platform);
            let meant = on_path.unwrap_or(own + rise_so_far);
            let candidates = [on_prop(meant).unwrap_or(0.0), platform];
            let is_nearer =
                (candidates[1] - meant).abs() + OVERHEAD * f32::from(candidates[0] > 0.0) < meant - candidates[0];
            let height =
                candidates[usize::from(!is_built && (is_nearer || (on_path.is_some() && candidates[0] == 0.0)))];
            rise = Some(height - own);
            height
        };
        known[side][frames].fill(Some(height));
    }
    for (side, known) in known.iter_mut().enumerate() {
        lengthen_climbs(known, clip.fps as f32);
        for (label, _) in clip
            .contacts
            .iter_mut()
            .flatten()
            .zip(&*known)
            .filter(|(_, height)| height.is_none())
        {
            label.heel[side] = false;
            label.toe[side] = false;
        }
    }
    known
        .iter()
        .flatten()
        .flatten()
        .any(|height| height.abs() > 1e-4)
        .then(|| known.map(|known| through_swings(&known)))
}

/// The height of a reach that takes up this stance, or all of it but a moment.
fn reached(plan: &Plan, side: usize, stance: &Range<usize>, fps: f32) -> Option<f32> {
    let takes_up = |frames: &Range<usize>| {
        let spare = frames
            .start
            .saturating_sub(stance.start)
            .max(stance.end.saturating_sub(frames.end));
        frames.start < stance.end && stance.start < frames.end && (spare as f32) < 0.6 * fps
    };
    let mut reaches = plan
        .reaches()
        .filter(|(reach, _)| reach.part == Part::Foot(Side::BOTH[side]) && reach.bears());
    reaches
        .find(|(_, frames)| takes_up(frames))
        .map(|(reach, _)| reach.position.y)
}

/// The top of a prop that a foot would stand on if it came down at `height`.
fn on_prop(body: &Body, solid: &Solid, side: usize, foot: &FootPose, height: f32, is_seated: bool) -> Option<f32> {
    let near = NEAR * body.size();
    let highest_step = (0.5 * body.leg_length).max(HIGHEST_STEP);
    let top = |share: f32| {
        let point = (foot.ankle + flattened(foot.turn) * body.soles[side].tread(share)).with_y(height + 0.01);
        solid
            .top(point, OVERHEAD * body.size())
            .filter(|top| top - height < if is_seated { near } else { highest_step })
    };
    let [heel, middle, ball] = [0.0, 0.5, 1.0].map(top);
    // A foot steps up only onto what half of it is over, but stays on an edge that it is level with.
    let is_broad = |top: &f32| [heel, ball].iter().flatten().any(|end| (end - top).abs() < near / 2.0);
    let edge = [ball, heel]
        .into_iter()
        .flatten()
        .find(|top| (top - height).abs() < near / 2.0);
    match (middle.filter(is_broad), edge) {
        (Some(top), Some(edge)) if top < edge - near => Some(edge),
        (top, edge) => top.or(edge),
    }
}

/// Shortens the stances round a swing that is too quick for the height that it gains or loses.
fn lengthen_climbs(known: &mut [Option<f32>], fps: f32) {
    for pair in runs(known.len(), |frame| known[frame].is_some()).windows(2) {
        let before = &pair[0];
        let after = &pair[1];
        let Some((from, to)) = known[before.end - 1].zip(known[after.start]) else {
            continue;
        };
        let needed = ((0.7 * (to - from).abs().sqrt()).min(0.4) * fps) as usize;
        let lacking = if (to - from).abs() > 0.05 {
            needed.saturating_sub(after.start - before.end)
        } else {
            0
        };
        let [early, late] = [before, after].map(|stance| lacking.div_ceil(2).min(stance.len() / 3));
        known[before.end - early..after.start + late].fill(None);
    }
}

/// A foot rises to a higher stance early in its swing, and comes down to a lower one late.
fn through_swings(known: &[Option<f32>]) -> Vec<f32> {
    let mut levels = bridged(known);
    for swing in runs(known.len(), |frame| known[frame].is_none()) {
        let Some(before) = swing.start.checked_sub(1).filter(|_| swing.end < known.len()) else {
            continue;
        };
        let from = levels[before];
        let to = levels[swing.end];
        for frame in swing.clone() {
            let share = (frame - before) as f32 / (swing.end - before) as f32;
            levels[frame] = from + (to - from) * ease((share - if to > from { 0.0 } else { 0.3 }) / 0.7);
        }
    }
    levels
}

/// From when to when the body is held above the floor: by raised ground, by a reach, or by a prop that it is against.
pub(super) fn spans(
    parts: &Parts,
    clip: &Clip,
    plan: &Plan,
    scenery: &Scenery,
    levels: Option<&Levels>,
) -> Vec<[f64; 2]> {
    let near = 0.1 * parts.body.size();
    let is_supported = |frame: usize| {
        let is_against = |solid: &Solid| {
            let world = clip.pose_world(frame);
            let mut points = Part::ALL.into_iter().map(|part| parts.frame(part, &world).translation);
            points.any(|point| solid.nearest(point).0.distance(point) < near)
        };
        levels.is_some_and(|levels| levels.iter().any(|level| level[frame] > 0.005))
            || plan
                .reaches()
                .any(|(reach, frames)| reach.carrier.is_none() && frames.contains(&frame))
            || scenery.standing().is_some_and(is_against)
    };
    let seconds = |frames: std::ops::Range<usize>| [frames.start, frames.end - 1].map(|it| it as f64 / clip.fps);
    crate::smooth::runs(clip.frame_count(), is_supported)
        .into_iter()
        .map(seconds)
        .collect()
}
