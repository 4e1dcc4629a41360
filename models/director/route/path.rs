//! Lays a route along a Path.

use std::f32::consts::FRAC_PI_4;
use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::guide::{Curve, Path};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::{ease, gaussian};

use super::super::{FPS, RATE};
use super::{EASING_FRAMES, Root, Route, bearing, level};

/// A turn of one radian takes as long as this many metres, so that the body slows for a corner.
const METRES_A_RADIAN: f32 = 0.3;
const STATIONS_A_METRE: f32 = 25.0;
const MAX_STATIONS: usize = 20_000;
/// How long a beat that starts beside its path, or facing away, takes to join it.
const JOINING_FRAMES: f32 = 20.0;

/// What a route must keep of its first frame. The rest it takes from the path.
#[derive(Clone, Copy)]
pub(in crate::director) struct Held {
    pub position: bool,
    pub heading: bool,
}

impl Route {
    /// `beat` holds the beat's frames, and `travels` says in which frames the action is one that travels.
    pub fn follow(&mut self, path: &Path, beat: &Range<usize>, travels: &[bool], held: Held) {
        let frame_at = |seconds: f64| (beat.start + (seconds * FPS).round() as usize).min(beat.end - 1);
        let first = if path.start > 0.0 {
            frame_at(path.start).max(self.fixed)
        } else {
            self.fixed
        };
        let frames = first + 1..path.end.map_or(beat.end - 1, frame_at) + 1;
        let curve = path.curve();
        if frames.is_empty() || curve.length() < 0.05 {
            let target = curve.point(0.0);
            return self.arrive(self.fixed, frames.end - 1, target, path.headings.last().copied());
        }
        let stations = Stations::new(&curve);
        let progress = match path.times.len() == curve.knots().len() {
            true => timed(
                path,
                &curve,
                &stations,
                (first..frames.end).map(|at| (at as f64 - beat.start as f64) / FPS),
            ),
            false => self.paced(&frames, travels, stations.total(), held.position || first > 0),
        };
        let (distances, tangents): (Vec<f32>, Vec<f32>) = progress.iter().map(|&it| stations.at(it)).unzip();
        let distances = gaussian(&distances, 3.0);
        let tangents = gaussian(&tangents, 4.0);
        // A strafe or a backward walk keeps its angle to the way that it goes.
        let travel: Vec3 = frames
            .clone()
            .filter(|&frame| travels[frame])
            .map(|frame| self.travel(frame))
            .sum();
        let facing = if travel.length() > 0.5 {
            -(bearing(travel) / FRAC_PI_4).round() * FRAC_PI_4
        } else {
            0.0
        };
        let origin = self.places[first];
        let mut own_turn = 0.0;
        let on_path = |(step, frame): (usize, usize)| {
            own_turn += if step == 0 || travels[frame] {
                0.0
            } else {
                self.turn(frame)
            };
            let at = curve.point(distances[step]);
            let at = if path.climbs() {
                at
            } else {
                at.with_y(self.places[frame].at.y)
            };
            Root {
                at,
                heading: tangents[step] + facing + own_turn,
            }
        };
        let mut places: Vec<Root> = (first..frames.end).enumerate().map(on_path).collect();
        let gap = if held.position || first > 0 {
            origin.at - places[0].at
        } else {
            Vec3::ZERO
        };
        let off = origin.heading - places[0].heading;
        let whole_turns = off - wrap_angle(off);
        let angle = if held.heading || first > 0 {
            wrap_angle(off)
        } else {
            0.0
        };
        let joining = JOINING_FRAMES.max(level(gap).length() * RATE).min(frames.len() as f32);
        for (step, place) in places.iter_mut().enumerate() {
            place.at += gap * (1.0 - ease(step as f32 / joining));
            place.heading += whole_turns + angle * (1.0 - ease(step as f32 / joining.min(JOINING_FRAMES)));
        }
        let going = frames.start..frames.clone().find(|&frame| !travels[frame]).unwrap_or(frames.end);
        let drafted = self.length(&going);
        self.places[first] = places[0];
        self.replace(&frames, &places[1..]);
        if path.times.is_empty() {
            self.keep_pace(&going, drafted);
        }
    }

    /// How far along the stations the frame before `frames` is, and then each of them: the draft's own starts and
    /// stops, stretched to fit.
    fn paced(&self, frames: &Range<usize>, travels: &[bool], total: f32, has_momentum: bool) -> Vec<f32> {
        let goes = frames.clone().any(|frame| travels[frame]);
        // An action that travels by stops and turns of its own is evened out, since the path brings its own turns.
        let mean = self.length(frames) / frames.len() as f32;
        let pace = |frame: usize| match (goes, travels[frame]) {
            (false, _) => 1.0,
            (true, true) => self.travel(frame).length() + 20.0 * mean * self.turn(frame).abs() + 1e-4,
            (true, false) => self.travel(frame).z.max(0.0),
        };
        let paces = gaussian(&frames.clone().map(pace).collect::<Vec<_>>(), 4.0);
        let momentum = if has_momentum {
            self.travel((frames.start - 1).max(1)).length()
        } else {
            0.0
        };
        let taken_up = |step: usize| {
            if has_momentum {
                ease((step + 1) as f32 / EASING_FRAMES)
            } else {
                1.0
            }
        };
        let sum = |term: &dyn Fn(usize) -> f32| (0..paces.len()).map(term).sum::<f32>();
        let coasted = sum(&|step| momentum * (1.0 - taken_up(step)));
        let kept = (total / coasted.max(1e-6)).min(1.0);
        let ratio = (total - kept * coasted) / sum(&|step| paces[step].max(0.0) * taken_up(step)).max(1e-6);
        let mut so_far = 0.0;
        let advance = |step: usize| {
            so_far += kept * momentum * (1.0 - taken_up(step)) + ratio * paces[step].max(0.0) * taken_up(step);
            so_far
        };
        [0.0].into_iter().chain((0..paces.len()).map(advance)).collect()
    }
}

fn timed(path: &Path, curve: &Curve, stations: &Stations, times: impl Iterator<Item = f64>) -> Vec<f32> {
    let knots: Vec<f32> = path.times.iter().map(|&seconds| seconds as f32).collect();
    let distance = |seconds: f64| interpolate(&knots, curve.knots(), seconds as f32);
    times
        .map(|seconds| interpolate(&stations.distances, &stations.efforts, distance(seconds)))
        .collect()
}

/// Points along a curve, with the effort of getting to each: the distance, and more for the turns.
struct Stations {
    efforts: Vec<f32>,
    distances: Vec<f32>,
    /// Counting whole turns.
    bearings: Vec<f32>,
}

impl Stations {
    fn new(curve: &Curve) -> Self {
        let count = ((curve.length() * STATIONS_A_METRE) as usize).clamp(2, MAX_STATIONS);
        let step = curve.length() / count as f32;
        let distances: Vec<f32> = (0..=count).map(|station| station as f32 * step).collect();
        let mut efforts = vec![0.0];
        let mut bearings = vec![bearing(curve.tangent(0.0))];
        for pair in distances.windows(2) {
            let last = bearings[bearings.len() - 1];
            let way = level(curve.point(pair[1]) - curve.point(pair[0]));
            let turn = if way.length() > 0.3 * step {
                wrap_angle(bearing(way) - last)
            } else {
                0.0
            };
            efforts.push(efforts[efforts.len() - 1] + step.hypot(METRES_A_RADIAN * turn));
            bearings.push(last + turn);
        }
        Self {
            efforts,
            distances,
            bearings,
        }
    }

    fn total(&self) -> f32 {
        self.efforts[self.efforts.len() - 1]
    }

    /// The distance and the bearing.
    fn at(&self, effort: f32) -> (f32, f32) {
        (
            interpolate(&self.efforts, &self.distances, effort),
            interpolate(&self.efforts, &self.bearings, effort),
        )
    }
}

/// The value at `key`, among rising `keys`, constant beyond their ends.
fn interpolate(keys: &[f32], values: &[f32], key: f32) -> f32 {
    let after = keys.partition_point(|&passed| passed <= key).clamp(1, keys.len() - 1);
    let share = ((key - keys[after - 1]) / (keys[after] - keys[after - 1]).max(1e-9)).clamp(0.0, 1.0);
    values[after - 1] + share * (values[after] - values[after - 1])
}
