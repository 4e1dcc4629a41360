//! Finding the two frames between which a clip best repeats.

use std::ops::RangeInclusive;

use glam::Vec3;

use crate::edit::seam::is_loop;
use crate::heading::headings;
use crate::smooth::average;
use crate::{BodyPlan, Clip, Contacts};

/// The first pass looks at about this many frames a second.
const COARSE_FPS: f64 = 30.0;
/// A difference in velocity counts as the distance that it covers in this time.
const VELOCITY_SECONDS: f32 = 0.1;
const FOOTFALL_SECONDS: f32 = 0.03;
/// Below this spread, in leg lengths, nothing moves.
const STILL: f32 = 2e-3;
/// The ends of a true repeat differ by at most this share of the cycle's spread.
const MAX_SEAM_SHARE: f32 = 0.35;
/// They also differ by at most these leg lengths.
const MAX_SEAM: f32 = 0.22;

/// An idle drifts as much as it sways, so a seam of under these leg lengths need only be well within the spread.
const INVISIBLE: f32 = 0.015;

/// A clip that never gets farther from any of its poses than these leg lengths is an idle, and loops over its length.
const IDLE: f32 = 0.08;

/// A frame's main joints and then their velocities, in leg lengths, as seen from the ground below the hips.
type Features = Vec<Vec3>;

/// How well a cycle repeats.
#[derive(Clone, Copy, Debug)]
pub(super) enum Match {
    Good,
    /// Well, but it leaves out the clip's main movement.
    Minor,
    Poor,
}

/// A stretch that could be looped.
#[derive(Clone, Copy, Debug)]
struct Cycle {
    first: usize,
    last: usize,
    repeats: bool,
    /// How far it gets from its first frame.
    spread: f32,
    /// Lower is better.
    cost: f32,
}

struct Search<'a> {
    features: Vec<Features>,
    labels: &'a [Contacts],
    periods: RangeInclusive<usize>,
    fps: f32,
}

/// The ends of the best cycle whose period, in frames, is within `periods`. `None` if nothing moves.
///
/// A repeat in the midst of movement, such as a stride, is taken first. Next comes one that holds most of the clip's
/// movement, as a wave from rest to rest does, and then any other, such as breathing. A motionless stretch is none.
pub(super) fn find(
    clip: &Clip,
    plan: &BodyPlan,
    labels: &[Contacts],
    periods: RangeInclusive<usize>,
    wanted_seconds: Option<f64>,
) -> Option<([usize; 2], Match)> {
    let search = Search {
        features: features(clip, plan),
        labels,
        periods,
        fps: clip.fps as f32,
    };
    let end = clip.frame_count() - 1;
    let paces = paces(&search.features, search.fps);
    let step = ((clip.fps / COARSE_FPS).round() as usize).clamp(1, search.periods.clone().count());
    let best = |starts: &dyn Fn(usize) -> bool, wanted: &dyn Fn(&Cycle) -> bool| {
        let starts = (0..end).step_by(step).filter(|&first| starts(first));
        let coarse = cheapest(starts.flat_map(|first| search.cycles_from(first, step)).filter(wanted))?;
        let nearby = coarse.first.saturating_sub(step - 1)..(coarse.first + step).min(end);
        let fine = nearby.flat_map(|first| search.cycles_from(first, 1)).filter(wanted);
        cheapest(fine.filter(|cycle| cycle.last.abs_diff(coarse.last) < step)).map(|cycle| [cycle.first, cycle.last])
    };
    let ends_move = paces[0].around.min(paces[end].around) > 0.1;
    if let Some(period) = (ends_move && is_loop(clip)).then(|| search.exact_period()).flatten() {
        return Some(([0, period], Match::Good));
    }
    let spreads = (0..end)
        .step_by(step)
        .flat_map(|first| search.cycles_from(first, step))
        .map(|cycle| cycle.spread);
    let widest = spreads.fold(0.0, f32::max);
    if widest < IDLE {
        let longest = end.min(*search.periods.end()) as f64;
        let length = wanted_seconds.map_or(longest, |seconds| longest.min(seconds * clip.fps));
        let is_long = |cycle: &Cycle| (0.8..=1.15).contains(&((cycle.last - cycle.first) as f64 / length));
        if let Some(ends) = best(&|_| true, &is_long) {
            return Some((ends, Match::Good));
        }
    }
    let is_lively = |frame: usize| paces[frame].now > 0.15 && paces[frame].around > 0.35;
    if let Some(ends) = best(&is_lively, &|cycle| cycle.repeats && is_lively(cycle.last)) {
        return Some((ends, Match::Good));
    }
    let wide = 0.6 * widest;
    let graded = |grade, wanted: &dyn Fn(&Cycle) -> bool| Some((best(&|_| true, wanted)?, grade));
    graded(Match::Good, &|cycle| cycle.repeats && cycle.spread >= wide)
        .or_else(|| graded(Match::Minor, &|cycle| cycle.repeats))
        .or_else(|| graded(Match::Poor, &|cycle| cycle.spread >= wide))
}

fn cheapest(cycles: impl Iterator<Item = Cycle>) -> Option<Cycle> {
    cycles.min_by(|a, b| a.cost.total_cmp(&b.cost))
}

impl Search<'_> {
    /// The root mean square distance between two frames' features.
    fn distance(&self, a: usize, b: usize) -> f32 {
        let squares = self.features[a]
            .iter()
            .zip(&self.features[b])
            .map(|(a, b)| a.distance_squared(*b));
        (squares.sum::<f32>() / (self.features[a].len() / 2) as f32).sqrt()
    }

    /// How many heels and toes are planted in only one of two frames.
    fn label_changes(&self, a: usize, b: usize) -> usize {
        let [a, b] = [a, b].map(|frame| [self.labels[frame].heel, self.labels[frame].toe]);
        a.as_flattened()
            .iter()
            .zip(b.as_flattened())
            .filter(|(a, b)| a != b)
            .count()
    }

    /// The shortest period of which the whole clip is made.
    fn exact_period(&self) -> Option<usize> {
        let end = self.features.len() - 1;
        let is_same =
            |(a, b): (&Features, &Features)| (0..a.len() / 2).all(|point| a[point].distance(b[point]) < 3.0 * STILL);
        let repeats_after = |period: usize| self.features.iter().zip(&self.features[period..]).all(is_same);
        self.cycles_from(0, 1)
            .map(|cycle| cycle.last)
            .find(|&period| end.is_multiple_of(period) && repeats_after(period))
    }

    /// The cycles in which something moves, to every `step`th frame counted back from the furthest.
    fn cycles_from(&self, first: usize, step: usize) -> impl Iterator<Item = Cycle> {
        let span = (self.features.len() - 1 - first).min(*self.periods.end());
        // Velocities change sharply at a footfall, so a seam is better elsewhere.
        let margin = (FOOTFALL_SECONDS * self.fps).ceil() as usize;
        let footfalls = self.label_changes(first.saturating_sub(margin), first + margin.min(span));
        let mut spread = 0.0_f32;
        (first + (span - 1) % step + 1..=first + span)
            .step_by(step)
            .filter_map(move |last| {
                let distance = self.distance(first, last);
                spread = spread.max(distance);
                let out_of_step = self.label_changes(first, last);
                // The constant lets length decide between seams that are all invisible.
                let seam = distance / spread + 0.04 * out_of_step as f32 + 0.05;
                let cost = seam * (1.0 + 0.25 * (last - first) as f32 / self.fps) * (1.0 + 0.2 * footfalls as f32);
                let repeats = distance
                    < (MAX_SEAM_SHARE * spread)
                        .min(MAX_SEAM)
                        .max((0.7 * spread).min(INVISIBLE));
                let counts = self.periods.contains(&(last - first)) && spread >= STILL;
                counts.then_some(Cycle {
                    first,
                    last,
                    repeats,
                    spread,
                    cost,
                })
            })
    }
}

fn features(clip: &Clip, plan: &BodyPlan) -> Vec<Features> {
    let leg = plan.leg_length;
    let last = clip.frame_count() - 1;
    let points = |frame| -> Vec<Vec3> {
        let world = clip.pose_world(frame);
        plan.landmarks
            .iter()
            .map(|&joint| world[joint].translation / leg)
            .collect()
    };
    let points: Vec<_> = (0..=last).map(points).collect();
    let reach = (clip.fps / COARSE_FPS).round().max(1.0) as usize;
    let describe = |(frame, heading): (usize, f32)| {
        let before = frame.saturating_sub(reach);
        let after = (frame + reach).min(last);
        let scale = VELOCITY_SECONDS * clip.fps as f32 / (after - before) as f32;
        let unturn = glam::Quat::from_rotation_y(-heading);
        let places = points[frame].iter().map(|&it| it - points[frame][0].with_y(0.0));
        let velocities = std::iter::zip(&points[after], &points[before]).map(|(to, from)| (to - from) * scale);
        places.chain(velocities).map(|it| unturn * it).collect()
    };
    headings(clip).into_iter().enumerate().map(describe).collect()
}

/// How fast the limbs move, as a share of the fastest that they keep up in the clip.
struct Pace {
    now: f32,
    around: f32,
}

fn paces(features: &[Features], fps: f32) -> Vec<Pace> {
    let speed = |features: &Features| {
        let velocities = &features[features.len() / 2..];
        velocities
            .iter()
            .map(|velocity| velocity.distance(velocities[0].with_y(0.0)))
            .sum::<f32>()
    };
    let speeds: Vec<f32> = features.iter().map(speed).collect();
    let steady = average(&speeds, 0.7 * fps);
    let greatest = steady.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    speeds
        .iter()
        .zip(&steady)
        .map(|(&now, &around)| Pace {
            now: now / greatest,
            around: around / greatest,
        })
        .collect()
}
