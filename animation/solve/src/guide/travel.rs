//! Keeping guides true as their clip is cut, joined, moved, mirrored and retargeted.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::route::Route;
use super::{Guide, Kind, Path, pose};
use crate::body::Body;
use crate::smooth::{average, ease};
use crate::{BodyPlan, Clip, NotHumanoid, Transform};

const MIRRORED: &str = ", mirrored";

/// For each frame, 1 if a path says where the hips are, and otherwise 0.
pub(crate) fn on_paths(clip: &Clip) -> Vec<f32> {
    let mut shares = vec![0.0; clip.frame_count()];
    for guide in &clip.guides {
        if let Kind::Path(path) = &guide.kind
            && let Some(route) = Route::new(path, clip)
        {
            shares[route.frames].fill(1.0);
        }
    }
    shares
}

/// The clip's guides, with each floating path moved to begin below its hips.
pub(super) fn anchored(plan: &BodyPlan, clip: &Clip) -> Vec<Guide> {
    clip.guides
        .iter()
        .map(|guide| anchored_guide(plan, clip, guide))
        .collect()
}

/// One of those.
pub(super) fn anchored_guide(plan: &BodyPlan, clip: &Clip, guide: &Guide) -> Guide {
    if let Kind::Path(path @ Path { floating: true, .. }) = &guide.kind
        && let Some(route) = Route::new(path, clip)
    {
        let hips = clip
            .character
            .skeleton
            .joint_world(clip.pose(route.frames.start), plan.hips);
        let shift = hips.translation - route.curve.point(route.stops[0].1);
        return guide.moved(Transform::new(shift.with_y(0.0), Quat::IDENTITY));
    }
    guide.clone()
}

/// The guide for the clip's mirror image.
pub(crate) fn mirrored(guide: &Guide) -> Result<Guide, NotHumanoid> {
    let reflect = |vector: &mut Vec3| vector.x = -vector.x;
    let mut kind = guide.kind.clone();
    match &mut kind {
        Kind::Path(path) => {
            path.points.iter_mut().chain(&mut path.tangents).for_each(reflect);
            path.headings.iter_mut().for_each(|heading| *heading = -*heading);
        }
        Kind::Pose(own) => *own = pose::mirrored(own)?,
        Kind::Reach(reach) => {
            reach
                .normal
                .iter_mut()
                .chain(&mut reach.facing)
                .chain([&mut reach.position])
                .for_each(reflect);
            reach.part = reach.part.mirrored();
            reach.carrier = reach.carrier.map(|part| part.mirrored());
        }
    }
    let name = guide
        .name
        .strip_suffix(MIRRORED)
        .map_or_else(|| guide.name.clone() + MIRRORED, str::to_owned);
    Ok(Guide {
        name,
        kind,
        native: None,
    })
}

/// The part of a path that the clip covers in `frames`, with its times as they were.
fn narrowed(clip: &Clip, path: &Path, frames: &Range<usize>) -> Option<Path> {
    let route = Route::new(path, clip)?;
    let hips = clip.character.body_plan().ok()?.hips_track(clip);
    let kept = [
        frames.start.max(route.frames.start),
        frames.end.min(route.frames.end).checked_sub(1)?,
    ];
    if kept[0] >= kept[1] {
        return None;
    }
    let progress = route.progress(&hips);
    let length = route.curve.length().max(1e-6);
    let share = |frame: usize| {
        let stop = route.stops.iter().find(|stop| stop.0 == frame);
        stop.map_or(progress[frame - route.frames.start], |stop| stop.1) / length
    };
    let [start, end] = kept.map(|frame| frame as f64 / clip.fps);
    let [from, to] = kept.map(share);
    Some(Path {
        start,
        end: Some(end),
        stretch: [from, to.max(from)],
        ..path.clone()
    })
}

/// The guides of a clip that is cut down to `frames`.
pub(crate) fn cut(clip: &Clip, frames: Range<usize>) -> Vec<Guide> {
    let [first, last] = [frames.start, frames.end - 1].map(|frame| frame as f64 / clip.fps);
    let earlier = |time: f64| time.clamp(first, last) - first;
    let kept = |guide: &Guide| {
        let mut kind = guide.kind.clone();
        match &mut kind {
            Kind::Path(path) => {
                *path = narrowed(clip, path, &frames)?;
                path.start = earlier(path.start);
                path.end = path.end.map(earlier);
                path.times.iter_mut().for_each(|time| *time -= first);
            }
            Kind::Pose(pose) => {
                pose.at = clip
                    .frame_at(pose.at)
                    .filter(|frame| frames.contains(frame))
                    .map(|_| earlier(pose.at))?;
            }
            Kind::Reach(reach) => {
                reach
                    .frames(clip)
                    .filter(|own| own.start < frames.end && frames.start < own.end)?;
                reach.start = earlier(reach.start);
                reach.end = earlier(reach.end);
            }
        }
        Some(Guide {
            name: guide.name.clone(),
            kind,
            native: None,
        })
    };
    clip.guides.iter().filter_map(kept).collect()
}

/// Lets the clip's paths begin after a seam of `seconds` that brings the body onto them.
pub(crate) fn join_paths_late(clip: &mut Clip, seconds: f64) {
    let frames = (seconds * clip.fps).ceil() as usize..clip.frame_count();
    for index in 0..clip.guides.len() {
        if let Kind::Path(path) = &clip.guides[index].kind
            && let Some(later) = narrowed(clip, path, &frames)
        {
            clip.guides[index].kind = Kind::Path(later);
        }
    }
}

/// Keeps a retargeted clip's hips over the source's for as long as a guide names a place. Later travel is scaled.
pub(crate) fn hold_places(source: &Body, clip: &Clip, target: &Body, retargeted: &mut Clip) {
    let last_frame = |guide: &Guide| match &guide.kind {
        Kind::Path(path) => Route::new(path, clip).map(|route| route.frames.end - 1),
        Kind::Pose(pose) => clip.frame_at(pose.at),
        Kind::Reach(reach) => reach.frames(clip).map(|frames| frames.end - 1),
    };
    let Some(last) = clip
        .guides
        .iter()
        .filter(|guide| guide.is_in_shot())
        .filter_map(last_frame)
        .max()
    else {
        return;
    };
    let pairs = source
        .plan
        .hips_track(clip)
        .into_iter()
        .zip(target.plan.hips_track(retargeted));
    let mut shifts: Vec<Vec3> = pairs.map(|(from, to)| (from - to).with_y(0.0)).collect();
    // The pace changes over half a second, and not at once.
    let steps: Vec<Vec3> = shifts[last..].windows(2).map(|pair| pair[1] - pair[0]).collect();
    for (after, step) in average(&steps, 2.0).into_iter().enumerate() {
        shifts[last + after + 1] = shifts[last + after] + step * (1.0 - ease(after as f32 / (0.5 * clip.fps as f32)));
    }
    target
        .plan
        .displace(retargeted, |frame| Transform::new(shifts[frame], Quat::IDENTITY));
}
