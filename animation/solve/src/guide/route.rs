//! A path on a clip's frames: how far along it each frame is, and how far off.

use std::ops::Range;

use glam::Vec3;

use super::{Curve, Path};
use crate::Clip;
use crate::smooth::gaussian;

/// The blur, in seconds, that takes the sway of each step out of the hips' track.
pub(super) const SWAY_SECONDS: f32 = 0.25;

pub(super) struct Route<'a> {
    pub path: &'a Path,
    pub curve: Curve,
    pub frames: Range<usize>,
    /// The frames whose distance along the curve is given, in order: the first, the last, and any timed points.
    pub stops: Vec<(usize, f32)>,
    fps: f32,
}

/// The distance along the ground that a track has covered by each frame, without its sway.
pub(super) fn travelled(track: &[Vec3], fps: f32) -> Vec<f32> {
    let smooth = gaussian(track, SWAY_SECONDS * fps);
    let mut distances = vec![0.0];
    for step in smooth.windows(2) {
        distances.push(distances[distances.len() - 1] + (step[1] - step[0]).with_y(0.0).length());
    }
    distances
}

/// How far `at` is from the first frame of `span` to its last: by distance, or by time if there is hardly any.
pub(super) fn share_of(travelled: &[f32], span: [usize; 2], at: usize) -> f32 {
    let by_time = crate::smooth::ease((at - span[0]) as f32 / (span[1] - span[0]).max(1) as f32);
    let creep = 0.02;
    (travelled[at] - travelled[span[0]] + creep * by_time) / (travelled[span[1]] - travelled[span[0]] + creep)
}

impl<'a> Route<'a> {
    pub fn new(path: &'a Path, clip: &Clip) -> Option<Self> {
        let first = clip.frame_at(path.start)?;
        let curve = path.curve();
        let last = path
            .end
            .and_then(|end| clip.frame_at(end))
            .unwrap_or(clip.frame_count() - 1)
            .max(first);
        let timed = path
            .times
            .iter()
            .zip(curve.knots())
            .filter_map(|(&at, &knot)| Some((clip.frame_at(at)?, knot)));
        let [from, to] = path.stretch.map(|share| share * curve.length());
        let mut stops = vec![(first, from)];
        stops.extend(timed.filter(|stop| first < stop.0 && stop.0 < last));
        stops.push((last, to));
        stops.dedup_by_key(|stop| stop.0);
        Some(Self {
            path,
            curve,
            frames: first..last + 1,
            stops,
            fps: clip.fps as f32,
        })
    }

    /// The distance along the curve in each of its frames, if the hips keep their own starts, stops and changes of pace.
    pub fn paced(&self, hips: &[Vec3]) -> Vec<f32> {
        let first = self.frames.start;
        let travelled = travelled(&hips[self.frames.clone()], self.fps);
        let mut distances = vec![self.stops[0].1];
        for pair in self.stops.windows(2) {
            let span = [pair[0].0 - first, pair[1].0 - first];
            let [from, to] = [pair[0].1, pair[1].1];
            distances.extend((span[0] + 1..=span[1]).map(|at| from + (to - from) * share_of(&travelled, span, at)));
        }
        distances
    }

    /// The distance along the curve that the hips are nearest to in each of its frames.
    pub fn progress(&self, hips: &[Vec3]) -> Vec<f32> {
        let from = self.stops[0].1;
        let to = self.stops[self.stops.len() - 1].1;
        // A curve may cross itself, so only the part that the pace points to is searched.
        let doubt = (0.4 + 0.1 * (to - from)).min(2.0);
        let nearest =
            |(guess, &at): (f32, &Vec3)| self.curve.nearest(at, from.max(guess - doubt), to.min(guess + doubt));
        self.paced(hips)
            .into_iter()
            .zip(&hips[self.frames.clone()])
            .map(nearest)
            .collect()
    }

    /// From the hips to the curve in each of its frames, as seen from above. At a stop it is to that stop's point.
    pub fn misses(&self, hips: &[Vec3]) -> Vec<Vec3> {
        let mut progress = self.progress(hips);
        self.stops
            .iter()
            .for_each(|&(frame, distance)| progress[frame - self.frames.start] = distance);
        let miss = |(distance, &at): (f32, &Vec3)| (self.curve.point(distance) - at).with_y(0.0);
        progress.into_iter().zip(&hips[self.frames.clone()]).map(miss).collect()
    }

    pub fn error(&self, hips: &[Vec3]) -> f32 {
        self.misses(hips).into_iter().map(Vec3::length).fold(0.0, f32::max)
    }

    /// Metres from its first stop to its last.
    pub fn length(&self) -> f32 {
        self.stops[self.stops.len() - 1].1 - self.stops[0].1
    }
}
