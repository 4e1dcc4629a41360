//! Where the root goes. A free draft of the beat gives the rhythm, amounts and guides bend its route, and the model is then
//! given that route and samples again.

mod bend;
mod gait;
mod path;
mod reaches;

use std::f32::consts::PI;
use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::ease;

pub(super) use self::gait::change_frames;
pub(super) use self::path::Held;
use super::take::{bearing, level, yaw};
use super::{RATE, Root};

/// How long a change of pace takes.
const EASING_FRAMES: f32 = 10.0;
const BRAKING_FRAMES: f32 = 14.0;
/// A gait that is slowed to less than this share, or this many metres a second, stops looking like itself.
const SLOWEST_SHARE: f32 = 0.7;
const SLOWEST_WALK: f32 = 0.7;
const TURNING_FRAMES: usize = 28;
/// Metres. A shorter way has no direction worth turning for.
const SHORT_WAY: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Route {
    /// One a frame.
    pub places: Vec<Root>,
    /// The last frame that cannot be moved.
    pub fixed: usize,
}

impl Route {
    /// Since the frame before, in the root's own axes.
    pub fn travel(&self, frame: usize) -> Vec3 {
        yaw(-self.places[frame].heading) * level(self.places[frame].at - self.places[frame - 1].at)
    }

    fn turn(&self, frame: usize) -> f32 {
        self.places[frame].heading - self.places[frame - 1].heading
    }

    /// The part of `frames` that can be moved.
    fn movable(&self, frames: &Range<usize>) -> Range<usize> {
        frames.start.max(self.fixed + 1)..frames.end.min(self.places.len())
    }

    /// Gives each of `frames` a new travel and turn. The frames after them follow.
    pub fn restep(&mut self, frames: &Range<usize>, mut change: impl FnMut(usize, Vec3, f32) -> (Vec3, f32)) {
        let old = self.clone();
        for frame in self.movable(frames).start..self.places.len() {
            let step = (old.travel(frame), old.turn(frame));
            let (travel, turn) = if frames.contains(&frame) {
                change(frame, step.0, step.1)
            } else {
                step
            };
            let heading = self.places[frame - 1].heading + turn;
            let at = (self.places[frame - 1].at + yaw(heading) * travel).with_y(old.places[frame].at.y);
            self.places[frame] = Root { at, heading };
        }
    }

    /// Puts each of `frames`, which are movable, in a new place. The frames after them follow.
    fn replace(&mut self, frames: &Range<usize>, places: &[Root]) {
        let old = self.places[frames.end - 1];
        let new = places[places.len() - 1];
        let motion = new.transform() * old.transform().inverse();
        self.places[frames.clone()].copy_from_slice(places);
        for place in &mut self.places[frames.end..] {
            *place = Root {
                at: motion.transform_point(place.at),
                heading: place.heading + new.heading - old.heading,
            };
        }
    }

    /// Moves all of it rigidly, so that `frame` is at `goal`.
    pub fn carry(&mut self, frame: usize, goal: Root) {
        let motion = goal.transform() * self.places[frame].transform().inverse();
        let turn = goal.heading - self.places[frame].heading;
        for place in &mut self.places {
            *place = Root::new(motion.transform_point(place.at), place.heading + turn);
        }
    }

    /// Bends the frames before `to`, so that the route gets there going `velocity` metres a frame.
    pub fn merge(&mut self, from: usize, to: usize, velocity: Vec3) {
        let frames = (to - from).min(TURNING_FRAMES);
        let miss = velocity - level(self.places[to].at - self.places[to - 1].at);
        let shape = |away: usize| away as f32 * (1.0 - away as f32 / frames as f32).powi(2);
        for away in 1..frames {
            self.places[to - away].at -= miss * shape(away) / shape(1);
        }
    }

    /// Bends the frames after `from` so that frame `to` is at `target` on the ground and, if given, faces `heading`.
    pub fn arrive(&mut self, from: usize, to: usize, target: Vec3, heading: Option<f32>) {
        let frames = self.movable(&(from + 1..to + 1));
        if frames.is_empty() {
            return;
        }
        let start = self.places[frames.start - 1].at;
        let to = frames.end - 1;
        let wanted = level(target - start);
        let way = |route: &Self| level(route.places[to].at - start);
        // A way that doubles back on itself keeps its shape, and is only shifted.
        if wanted.length() > SHORT_WAY && way(self).length() > SHORT_WAY.max(0.5 * self.length(&frames)) {
            let early = frames.start..frames.start + frames.len().div_ceil(2).min(TURNING_FRAMES);
            for _ in 0..4 {
                let angle = wrap_angle(bearing(wanted) - bearing(way(self)));
                self.restep(&early, |frame, travel, turn| {
                    (travel, turn + angle * bell(frame, &early))
                });
                let ratio = (wanted.length() / way(self).length().max(0.1)).clamp(0.3, 2.0);
                self.restep(&frames, |frame, travel, turn| {
                    (travel * eased(ratio, frame, &frames), turn)
                });
            }
        }
        let weights = normalised(frames.clone().map(|frame| {
            let edges = (frame + 1 - frames.start).min(frames.end - frame) as f32;
            self.travel(frame).length() * ease(edges / EASING_FRAMES) + 0.2 * bell(frame, &frames)
        }));
        let miss = level(target - self.places[to].at);
        let angle = heading.map_or(0.0, |heading| wrap_angle(heading - self.places[to].heading));
        let late = frames.end - frames.len().min(TURNING_FRAMES)..frames.end;
        let mut shift = Vec3::ZERO;
        let mut turned = 0.0;
        let moved = |(frame, weight): (usize, f32)| {
            (shift, turned) = (shift + weight * miss, turned + angle * bell(frame, &late));
            Root {
                at: self.places[frame].at + shift,
                heading: self.places[frame].heading + turned,
            }
        };
        let places: Vec<Root> = frames.clone().zip(weights).map(moved).collect();
        self.replace(&frames, &places);
    }

    /// Where `frames` would be walked too slowly to take steps, goes the same way sooner and waits at its end. `drafted`
    /// is how far they went before they were bent.
    fn keep_pace(&mut self, frames: &Range<usize>, drafted: f32) {
        let frames = self.movable(frames);
        let count = frames.len() as f32;
        let length = self.length(&frames);
        let least = (SLOWEST_SHARE * drafted).min(SLOWEST_WALK * count / RATE);
        if length >= least || length < 0.05 {
            return;
        }
        let ratio = (least / length).min(count / (2.0 * BRAKING_FRAMES)).max(1.0);
        let stop = count / ratio + BRAKING_FRAMES / 2.0;
        let going = |frame: usize| ease((stop - (frame - frames.start) as f32) / BRAKING_FRAMES);
        let pace = |frame: usize| {
            if frames.start > 1 {
                eased(ratio, frame, &frames)
            } else {
                ratio
            }
        };
        let mut time = (frames.start - 1) as f32;
        let sooner = |share: f32| {
            time += share * count;
            let before = (time as usize).min(frames.end - 2);
            let from = self.places[before];
            let to = self.places[before + 1];
            let along = (time - before as f32).min(1.0);
            Root {
                at: from.at.lerp(to.at, along),
                heading: from.heading + along * (to.heading - from.heading),
            }
        };
        let shares = normalised(frames.clone().map(|frame| pace(frame) * going(frame)));
        let places: Vec<Root> = shares.into_iter().map(sooner).collect();
        self.replace(&frames, &places);
    }

    pub fn length(&self, frames: &Range<usize>) -> f32 {
        frames.clone().map(|frame| self.travel(frame).length()).sum()
    }

    /// Eases the ground to `height` over `frames`, and leaves it there.
    pub fn climb(&mut self, frames: &Range<usize>, height: f32) {
        let frames = self.movable(frames);
        for (frame, place) in self.places.iter_mut().enumerate().skip(frames.start) {
            place.at.y += (height - place.at.y) * ease((frame + 1 - frames.start) as f32 / frames.len().max(1) as f32);
        }
    }
}

/// A frame's share of something that is spread smoothly over `frames`. The shares add up to 1.
fn bell(frame: usize, frames: &Range<usize>) -> f32 {
    let so_far = |frame: usize| 0.5 - 0.5 * (PI * (frame - frames.start) as f32 / frames.len() as f32).cos();
    if frames.contains(&frame) {
        so_far(frame + 1) - so_far(frame)
    } else {
        0.0
    }
}

/// From 1 at the start of `frames` to `ratio` a moment later.
fn eased(ratio: f32, frame: usize, frames: &Range<usize>) -> f32 {
    1.0 + (ratio - 1.0) * ease((frame + 1 - frames.start) as f32 / EASING_FRAMES)
}

fn normalised(weights: impl Iterator<Item = f32>) -> Vec<f32> {
    let weights: Vec<f32> = weights.collect();
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.iter().map(|weight| weight / total).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn any_route_arrives_anywhere_smoothly_and_keeps_its_fixed_frames() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..200 {
            let mut draft = Route {
                places: vec![Root::new(Vec3::X, random.random_range(-3.0..3.0)); 100],
                fixed: 0,
            };
            let travel = Vec3::Z * random.random_range(-0.5..2.0) / RATE;
            let turn = random.random_range(-1.0..1.0) / RATE;
            draft.restep(&(0..100), |_, _, _| (travel, turn));
            draft.fixed = 7;
            let target = Vec3::new(random.random_range(-3.0..3.0), 0.0, random.random_range(-3.0..3.0));
            let mut route = draft.clone();
            let heading = random.random_range(-3.0..3.0);
            route.arrive(0, 90, target, Some(heading));
            assert!(route.places[90].at.distance(target) < 1e-3);
            assert!(wrap_angle(route.places[90].heading - heading).abs() < 1e-3);
            assert_eq!(route.places[7].at, draft.places[7].at);
            let jolt = |near: &[Root]| (near[0].at - 2.0 * near[1].at + near[2].at).length();
            assert!(route.places[..=90].windows(3).all(|near| jolt(near) < 0.04));
        }
    }
}
