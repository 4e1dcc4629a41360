//! Deciding when each heel and toe is planted.

use std::ops::Range;

use glam::Vec3;

use super::ground::{Plane, drift, under_contacts};
use super::tracks::{Labels, Point, Tracks};
use super::treadmill;
use crate::body::Body;
use crate::smooth::{average, quantile, runs};

/// Metres above the ground, for an adult, within which a heel or a toe may be planted.
const HIGHEST: f32 = 0.05;
/// Metres a second below which a point becomes planted under a body that stands still.
const PLANTING_SPEED: f32 = 0.15;
/// The share of the body's own speed that is added to that.
const SPEED_SHARE: f32 = 0.08;
/// So many deviations of a capture's jitter are added too.
const JITTER_MARGIN: f32 = 2.5;
/// How many times faster a point must move to be released than to be planted: a heel, then a toe.
const HYSTERESIS: [f32; 2] = [1.1, 1.5];

/// Labels from speed and height, after taking out the slide that every support shares.
pub(super) fn detect(body: &Body, tracks: &Tracks) -> Labels {
    let steadied = tracks.steadied(body);
    let (tracks, jitter) = steadied
        .as_ref()
        .map_or((tracks, 0.0), |(steady, jitter)| (steady, *jitter));
    let size = body.size();
    let sole_point = |point: Point, frame: usize| {
        tracks
            .position(body, point, frame)
            .with_y(tracks.height(body, point, frame))
    };
    let supports: Vec<(Point, usize)> = (0..tracks.len())
        .filter_map(|frame| Some((support(body, tracks, frame)?, frame)))
        .collect();
    let plane = Plane::fit(
        &supports
            .iter()
            .map(|&(point, frame)| sole_point(point, frame))
            .collect::<Vec<_>>(),
        size,
    );
    let above_plane = |point: Point, frame: usize| {
        let at = sole_point(point, frame);
        at.y - plane.height(at)
    };
    let drift = drift(tracks, &supports, above_plane, size);
    let height = |point: Point, frame: usize| above_plane(point, frame) - drift[frame];
    let grounded: Vec<(Point, usize)> = supports
        .into_iter()
        .filter(|&(point, frame)| height(point, frame) < 0.03 * size)
        .collect();
    let slides: Vec<Vec3> = grounded
        .iter()
        .map(|&(point, frame)| tracks.velocity(body, point, frame))
        .collect();
    let treadmill = treadmill::steady(body, tracks, &slides);

    let hip_velocity = |frame: usize| tracks.rate(frame, |at| tracks.hips[at]).with_y(0.0);
    let travel = average(
        &(0..tracks.len()).map(hip_velocity).collect::<Vec<_>>(),
        0.1 * tracks.fps,
    );
    // Travel that was scaled drags every planted point along by one share of it.
    let moving = grounded
        .iter()
        .zip(&slides)
        .filter(|((_, frame), _)| travel[*frame].length() > 0.4 * size);
    let shares =
        moving.map(|((_, frame), slide)| (slide - treadmill).dot(travel[*frame]) / travel[*frame].length_squared());
    let stretch = quantile(shares, 0.5).unwrap_or_default().clamp(-0.3, 0.3);

    Labels::from_fn(|point| {
        let own_velocity = |frame: usize| {
            let rise = tracks.rate(frame, |at| Vec3::Y * drift[at]);
            tracks.velocity(body, point, frame) - treadmill - stretch * travel[frame] - rise
        };
        // Hand-keyed cycles keep to their treadmill's speed only roughly.
        let limit = |frame: usize| {
            PLANTING_SPEED * size.sqrt()
                + JITTER_MARGIN * jitter
                + SPEED_SHARE * (travel[frame].length() + 2.5 * treadmill.length())
        };
        let velocities: Vec<Vec3> = (0..tracks.len()).map(own_velocity).collect();
        let pace: Vec<f32> = (0..tracks.len())
            .map(|frame| velocities[frame].length() / limit(frame))
            .collect();
        let is_low =
            |frame: usize| height(point, frame) < HIGHEST * size + height(Point::toe(point.side), frame).min(0.0);
        let mut planted = vec![false; tracks.len()];
        for run in runs(tracks.len(), |frame| {
            pace[frame] < HYSTERESIS[usize::from(point.is_toe)] && is_low(frame)
        }) {
            let start = run.clone().find(|&frame| pace[frame] < 1.0).unwrap_or(run.end);
            planted[start..run.end].fill(true);
        }
        let mut path = vec![Vec3::ZERO];
        (1..tracks.len()).for_each(|frame| path.push(path[frame - 1] + velocities[frame] / tracks.fps));
        close_gaps(&mut planted, &path, tracks, size);
        release_drifts(&mut planted, &path, tracks, 0.08 * size + 0.2 * jitter);
        let shortest = tracks.frames(0.04).min(tracks.len());
        runs(tracks.len(), |frame| planted[frame])
            .into_iter()
            .filter(|run| run.len() < shortest)
            .for_each(|run| planted[run].fill(false));
        planted
    })
}

/// The labels as a style's grip in each frame would have them. A grip of 1 keeps them.
pub(super) fn gripped(body: &Body, tracks: &Tracks, labels: &Labels, grips: &[f32]) -> Labels {
    let floor = under_contacts(body, tracks, labels);
    let size = body.size();
    Labels::from_fn(|point| {
        let pace = |frame: usize| tracks.velocity(body, point, frame).length() / (PLANTING_SPEED * size.sqrt());
        let is_low = |frame: usize| tracks.height(body, point, frame) - floor[frame] < 0.6 * HIGHEST * size;
        let is_planted = |frame: usize| match (labels.of(point)[frame], grips[frame]) {
            (true, grip) => grip >= 1.0 || pace(frame) < 3.0 * grip,
            (false, grip) => grip > 1.0 && pace(frame) < grip && is_low(frame),
        };
        let mut planted = vec![false; tracks.len()];
        for run in runs(tracks.len(), is_planted) {
            let counts = run.len() >= tracks.frames(0.1) || labels.of(point)[run.clone()].contains(&true);
            planted[run].fill(counts);
        }
        planted
    })
}

/// The lowest point of the feet, if it may be carrying the body: neither rising nor falling, nor above the trunk.
fn support(body: &Body, tracks: &Tracks, frame: usize) -> Option<Point> {
    let heights = Point::ALL.map(|point| (point, tracks.height(body, point, frame)));
    let (point, height) = heights.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let is_level = tracks.velocity(body, point, frame).y.abs() < 0.25 * body.size().sqrt();
    let is_lowest = height < tracks.trunk[frame].min(tracks.arms[frame]) + 0.08 * body.size();
    (is_level && (is_lowest || height.abs() < HIGHEST * body.size())).then_some(point)
}

/// Mends labels that flicker, and breaks those that drift over `farthest`. Returns the frames of the breaks.
pub(super) fn tidy(body: &Body, tracks: &Tracks, labels: &mut Labels, farthest: f32) -> Vec<usize> {
    let mut breaks = Vec::new();
    for point in Point::ALL {
        let path: Vec<Vec3> = (0..tracks.len())
            .map(|frame| tracks.position(body, point, frame))
            .collect();
        close_gaps(labels.of_mut(point), &path, tracks, body.size());
        breaks.extend(release_drifts(labels.of_mut(point), &path, tracks, farthest));
    }
    breaks
}

/// Frees feet that a bulky trunk holds well off the ground as it lies there. Returns the first frame of that.
pub(super) fn release_lifted(body: &Body, tracks: &Tracks, labels: &mut Labels) -> Option<usize> {
    let mut first = None;
    for frame in 0..tracks.len() {
        for point in Point::ALL {
            let foot = &tracks.feet[point.side][frame];
            let trunk = tracks.trunk[frame];
            let is_lying = trunk > -0.1 * body.leg_length && trunk < foot.ankle.y;
            let gap = || body.soles[point.side].lowest(foot) - trunk;
            if labels.of(point)[frame] && is_lying && gap() > 0.25 * body.leg_length {
                labels.of_mut(point)[frame] = false;
                first = first.or(Some(frame));
            }
        }
    }
    first
}

/// Plants short gaps in which the point went nowhere.
fn close_gaps(planted: &mut [bool], path: &[Vec3], tracks: &Tracks, size: f32) {
    for gap in runs(planted.len(), |frame| !planted[frame]) {
        let is_inside = gap.start > 0 && gap.end < planted.len();
        let stays = || (gap.start..=gap.end).all(|frame| path[frame].distance(path[gap.start - 1]) < 0.035 * size);
        if is_inside && gap.len() <= tracks.frames(0.1) && stays() {
            planted[gap].fill(true);
        }
    }
}

/// Frees a planted point around its fastest moment, wherever it has crept farther than `limit`.
fn release_drifts(planted: &mut [bool], path: &[Vec3], tracks: &Tracks, limit: f32) -> Vec<usize> {
    let mut open: Vec<Range<usize>> = runs(planted.len(), |frame| planted[frame]);
    let mut breaks = Vec::new();
    while let Some(run) = open.pop() {
        let Some(far) = run.clone().find(|&frame| path[frame].distance(path[run.start]) > limit) else {
            continue;
        };
        let step = |frame: usize| path[frame].distance(path[frame - 1]);
        let fastest = (run.start + 1..=far)
            .max_by(|&a, &b| step(a).total_cmp(&step(b)))
            .unwrap_or(far);
        let margin = tracks.frames(0.12);
        let freed = fastest.saturating_sub(margin).max(run.start)..(fastest + margin).min(run.end);
        planted[freed.clone()].fill(false);
        open.push(freed.end..run.end);
        breaks.push(fastest);
    }
    breaks
}
