//! What bears the body's weight, whatever the labels say.

use super::tracks::{Labels, Point, Tracks};
use super::{Worst, ground};
use crate::Clip;
use crate::body::Body;
use crate::smooth::runs;

/// Metres, for an adult, within which a sole is on the floor.
const TOUCHING: f32 = 0.015;
/// A foot that is down for less long than this is brushing the floor, or pushing off.
const MIN_STANDING_SECONDS: f32 = 0.4;
/// Metres a second, for an adult.
const SWEEPING_SPEED: f32 = 0.2;
/// Hips below this many leg lengths are in a slide, a fall or a crawl, where feet do skid.
const STANDING_HEIGHT: f32 = 0.6;
/// A body in flight takes under a tenth of a second to pass the top of its arc this slowly, in metres a second.
const LEVEL_SPEED: f32 = 0.35;
const MIN_LEVEL_SECONDS: f32 = 0.5;
/// No jump lasts this long.
const MAX_FLIGHT_SECONDS: f32 = 1.5;

/// Labels the foot that an upright body stands on, wherever no foot is labelled for a while though one is on the floor.
pub(super) fn label_supports(clip: &Clip, body: &Body, tracks: &Tracks, labels: &mut Labels) {
    let floor = ground::under_contacts(body, tracks, labels);
    let near = TOUCHING * body.size();
    let support = |frame: usize| {
        let speed = |point: &Point| tracks.velocity(body, *point, frame).length();
        let is_down = |point: &Point| (tracks.height(body, *point, frame) - floor[frame]).abs() < near;
        let is_free = !labels.stands(0, frame) && !labels.stands(1, frame);
        let stands = is_free
            && tracks.hips[frame].y - floor[frame] > STANDING_HEIGHT * body.leg_length
            && tracks.arms[frame].min(tracks.trunk[frame]) - floor[frame] > 2.0 * near
            && clip.style.at(frame as f64 / clip.fps).grip >= 1.0;
        let down = Point::ALL.into_iter().filter(|point| stands && is_down(point));
        down.min_by(|a, b| speed(a).total_cmp(&speed(b)))
    };
    let supports: Vec<Option<Point>> = (0..tracks.len()).map(support).collect();
    for run in runs(supports.len(), |frame| supports[frame].is_some()) {
        // Feet that sweep about under a body that stays put are spinning, treading water or on a treadmill.
        let pace = |frame: usize| supports[frame].map_or(0.0, |point| tracks.velocity(body, point, frame).length());
        let swept = run.clone().map(pace).sum::<f32>() / tracks.fps;
        let travelled = (tracks.hips[run.end - 1] - tracks.hips[run.start]).with_y(0.0).length();
        let is_sweeping =
            swept > 3.0 * travelled && swept > SWEEPING_SPEED * body.size() * run.len() as f32 / tracks.fps;
        if run.len() <= tracks.frames(MIN_STANDING_SECONDS) || is_sweeping {
            continue;
        }
        // A point stays the support for as long as it is down, or two sliding feet would take turns frame by frame.
        let mut held: Option<Point> = None;
        for frame in run {
            let is_still_down = |point: &Point| (tracks.height(body, *point, frame) - floor[frame]).abs() < near;
            let pace = |point: Point| tracks.velocity(body, point, frame).length();
            let keeps_up = |point: &Point| supports[frame].is_some_and(|best| pace(*point) < 2.0 * pace(best) + 0.1);
            held = held.filter(is_still_down).filter(keeps_up).or(supports[frame]);
            held.into_iter().for_each(|point| labels.of_mut(point)[frame] = true);
        }
    }
}

/// The highest that a body stands or steps on nothing.
pub(super) fn hover(clip: &Clip, body: &Body, tracks: &Tracks) -> Worst {
    let lower_foot = |frame: usize| {
        let heights = [0, 1].map(|side| body.soles[side].lowest(&tracks.feet[side][frame]));
        let side = usize::from(heights[1] < heights[0]);
        (side, heights[side])
    };
    let feet: Vec<(usize, f32)> = (0..tracks.len()).map(lower_foot).collect();
    let height = |frame: usize| feet[frame].1.min(tracks.trunk[frame]).min(tracks.arms[frame]);
    let is_supported = |frame: usize| {
        let seconds = frame as f64 / clip.fps;
        clip.marks
            .supported
            .iter()
            .any(|&[from, to]| (from - 1e-6..=to + 1e-6).contains(&seconds))
    };
    let is_level = |frame: usize| tracks.rate(frame, |at| tracks.hips[at]).y.abs() < LEVEL_SPEED * body.size().sqrt();
    let treads = |frame: usize| {
        let track = &tracks.feet[feet[frame].0];
        (track[frame].turn * glam::Vec3::Y).y > 0.97
            && tracks.rate(frame, |at| track[at].ankle).y.abs() < 0.12 * body.size().sqrt()
            && tracks.hips[frame].y - feet[frame].1 > STANDING_HEIGHT * body.leg_length
    };
    let mut worst = Worst::default();
    let is_up = |frame: usize| height(frame) > TOUCHING / 2.0 * body.size() && !is_supported(frame);
    for flight in runs(tracks.len(), is_up) {
        let level = runs(flight.len(), |at| is_level(flight.start + at));
        let defies_gravity = flight.len() > tracks.frames(MAX_FLIGHT_SECONDS)
            || level.iter().any(|run| run.len() >= tracks.frames(MIN_LEVEL_SECONDS));
        let treading: Vec<usize> = flight.clone().filter(|&frame| treads(frame)).collect();
        if defies_gravity && treading.len() >= tracks.frames(0.2).max(flight.len() / 8) {
            let standing = treading.into_iter().map(|frame| Worst {
                value: height(frame),
                frame,
                joint: body.humanoid.legs[feet[frame].0].foot,
            });
            worst = standing.fold(worst, Worst::max);
        }
    }
    worst
}
