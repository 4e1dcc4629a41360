//! What a beat really did, measured on its hips.

use std::ops::Range;

use kinegraph_motion::Clip;
use kinegraph_motion::heading::{heading, headings};
use kinegraph_motion::rotation::wrap_angle;

use super::route::Route;
use super::schedule::Scheduled;
use super::step::rounded;
use super::take::{hips, level};
use super::{RATE, Take, Travel};

/// The share by which a stated amount may be missed.
const TOLERANCE: f32 = 0.03;
/// Metres. Over less, the sway of the hips is most of the distance.
const MIN_DISTANCE: f32 = 0.1;

/// Where a clip ends and which way it then faces, in the terms of a Path and of `heading`.
pub fn ending(clip: &Clip) -> String {
    let last = clip.frame_count() - 1;
    let at = hips(clip, last);
    let degrees = heading(&clip.character, &clip.pose_world(last)).to_degrees().round() + 0.0;
    format!(
        "ends at [{:.2}, {:.2}], facing {degrees}°",
        rounded(at.x),
        rounded(at.z)
    )
}

/// Takes out of `route` what the hips of `clip` miss of one step's distance and turn.
pub(super) fn correct<Action>(
    route: &mut Route,
    clip: &Clip,
    steps: &[Scheduled<Action>],
    index: usize,
    beat: &Range<usize>,
) {
    let scheduled = &steps[index];
    let step = &scheduled.step;
    let from = scheduled.measured_from;
    let frames = from + 1..scheduled.span.end;
    if let Some(angle) = step.amounts.turn.filter(|_| !step.is_gait()) {
        let pelvis = headings(clip);
        let root = route.places[frames.end - 1].heading - route.places[from].heading;
        let miss = wrap_angle(angle.copysign(root) - (pelvis[frames.end - 1] - pelvis[from]));
        route.turn_by(root + miss, &frames);
    }
    let is_straight = step.figure.is_none() && !route.winds(&frames);
    if let Some(distance) = step.amounts.distance.filter(|&it| it > MIN_DISTANCE && is_straight) {
        // The body settles in the steps that stay where this one stopped.
        let staying = steps[index + 1..]
            .iter()
            .take_while(|it| it.step.travel == Some(Travel::InPlace));
        let end = staying.last().map_or(frames.end, |it| it.span.end).min(beat.end);
        let covered = level(hips(clip, end - 1) - hips(clip, from)).length();
        let by_root = level(route.places[frames.end - 1].at - route.places[from].at).length();
        let mut change = (distance - covered) / by_root.max(MIN_DISTANCE);
        if step.amounts.speed.is_some() {
            change = change.clamp(-TOLERANCE / 2.0, TOLERANCE / 2.0);
        }
        route.restep(&frames, |_, travel, turn| (travel * (1.0 + change), turn));
    }
}

/// A warning for each stated amount that a guide or the next clip has overruled.
pub(super) fn missed_amounts<Action>(
    take: &Take,
    steps: &[Scheduled<Action>],
    beat: &Range<usize>,
) -> impl Iterator<Item = String> {
    let route = Route {
        places: take.roots.clone(),
        fixed: beat.start.saturating_sub(1),
    };
    steps.iter().filter_map(move |scheduled| {
        let step = &scheduled.step;
        let frames = scheduled.measured_from + 1..scheduled.span.end;
        let turned = route.places[frames.end - 1].heading - route.places[frames.start - 1].heading;
        let distance = route.distance(&frames, step.figure);
        let speed = route.steady_pace(&frames) * RATE;
        let misses = |stated: Option<f32>, found: f32| stated.is_some_and(|it| (found - it).abs() > TOLERANCE * it);
        let found = match &step.amounts {
            amounts if misses(amounts.distance, distance) => format!("covers {} m", rounded(distance)),
            amounts if misses(amounts.speed, speed) => format!("goes at {} m/s", rounded(speed)),
            amounts if misses(amounts.turn, turned.abs()) => format!("turns by {:.0}°", turned.abs().to_degrees()),
            _ => return None,
        };
        Some(format!(
            "\"{}\" {found}, since the guides and `before` decide where the beat goes",
            step.summary()
        ))
    })
}
