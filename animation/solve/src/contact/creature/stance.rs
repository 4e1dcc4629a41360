//! When each of a creature's feet stands, and on what ground.

use std::ops::Range;

use glam::Vec3;

use super::animal::{Animal, Region};
use crate::Clip;
use crate::smooth::{average, ease, gaussian, quantile, runs};

/// Leg lengths above the ground, within which a paw may be standing.
const LOW: f32 = 0.04;
/// It stands if it is slower than these leg lengths a second, and this share of the body's speed.
const CREEP: f32 = 0.35;
const SLIP: f32 = 0.7;
/// Leg lengths above which a winged body is flying.
pub(super) const FLYING: f32 = 0.25;
/// No jump stays in the air for twice these seconds.
pub(super) const AIR_SECONDS: f32 = 0.6;
/// Leg lengths a second, below which the ground does not run.
const SLOWEST_TREADMILL: f32 = 0.1;
/// A foot that drifts these leg lengths in a stance longer than a stride's takes a step.
const MAX_DRIFT: f32 = 0.14;
const STRIDE_STANCE_SECONDS: f32 = 0.8;
const STEP_SECONDS: f32 = 0.2;
/// No foot lifts and lands again any sooner.
const SHORTEST_SWING_SECONDS: f32 = 0.09;

/// Where the parts are in each frame.
pub(super) struct Tracks {
    /// By leg.
    pub feet: Vec<Vec<Vec3>>,
    /// The height of each paw's skin.
    pub soles: Vec<Vec<f32>>,
    pub hips: Vec<Vec3>,
    /// The height of the trunk's skin.
    pub trunk: Vec<f32>,
    pub fps: f32,
    leg_length: f32,
}

/// Up to `radius` frames on each side.
pub(super) fn around(frame: usize, radius: f32, count: usize) -> Range<usize> {
    frame.saturating_sub(radius as usize)..count.min(frame + radius as usize + 1)
}

fn median(vectors: &[Vec3]) -> Vec3 {
    let of_axis = |axis: usize| quantile(vectors.iter().map(|it| it[axis]), 0.5).unwrap_or_default();
    Vec3::new(of_axis(0), 0.0, of_axis(2))
}

impl Tracks {
    pub fn new(animal: &Animal, clip: &Clip) -> Self {
        let legs = 0..animal.plan.legs.len();
        let frames = clip.map_poses(|frame, _| {
            let world = clip.pose_world(frame);
            let lows = animal.hide.lows(&world);
            let paw = |leg: usize| (world[animal.foot(leg)].translation, animal.sole(&lows, &world, leg));
            (Vec::from_iter(legs.clone().map(paw)), animal.low(&lows, Region::Trunk))
        });
        let (feet, soles) = legs.map(|leg| frames.iter().map(|it| it.0[leg]).unzip()).unzip();
        Self {
            feet,
            soles,
            hips: animal.plan.hips_track(clip),
            trunk: frames.iter().map(|it| it.1).collect(),
            fps: clip.fps as f32,
            leg_length: animal.plan.leg_length,
        }
    }

    pub fn len(&self) -> usize {
        self.hips.len()
    }

    /// The height of the lowest paw, or of the trunk if the body lies on it.
    pub fn support(&self, frame: usize) -> f32 {
        let soles = self.soles.iter().map(|sole| sole[frame]);
        soles.fold(self.trunk[frame].max(0.0), f32::min)
    }

    /// The height that several paws agree on. One that dips through the floor is no sign of where that is.
    fn footing(&self, frame: usize) -> f32 {
        let mut soles = Vec::from_iter(self.soles.iter().map(|sole| sole[frame]));
        soles.sort_by(f32::total_cmp);
        let agreed = soles
            .get(soles.len().saturating_sub(1) / 3)
            .copied()
            .unwrap_or(f32::MAX);
        self.support(frame).max(agreed.min(0.0))
    }

    /// The height of the ground that the clip was made on. What flies or swims keeps its height.
    pub fn floor(&self, animal: &Animal) -> Vec<f32> {
        let supports = Vec::from_iter((0..self.len()).map(|frame| self.footing(frame)));
        let usual = |frame: usize| {
            let window = &supports[around(frame, AIR_SECONDS * self.fps, self.len())];
            let height = quantile(window.iter().copied(), 0.15).unwrap_or_default();
            match self.feet.is_empty() || animal.has_wings {
                true => height * (1.0 - ease(2.0 * height / (FLYING * self.leg_length) - 1.0)),
                false => height,
            }
        };
        average(&Vec::from_iter((0..self.len()).map(usual)), 0.3 * self.fps)
    }

    fn is_low(&self, floor: &[f32], leg: usize, frame: usize) -> bool {
        self.soles[leg][frame] - floor[frame] < LOW * self.leg_length
    }

    /// How far an in-place clip would have travelled by each frame. All zero for a clip that travels.
    pub fn treadmill(&self, floor: &[f32]) -> Vec<Vec3> {
        let still = vec![Vec3::ZERO; self.len()];
        let steps_in = |frame: usize| {
            let is_down =
                |&leg: &usize| frame > 0 && self.is_low(floor, leg, frame) && self.is_low(floor, leg, frame - 1);
            let step = |leg: usize| self.feet[leg][frame - 1] - self.feet[leg][frame];
            Vec::from_iter((0..self.feet.len()).filter(is_down).map(step))
        };
        let steps = Vec::from_iter((0..self.len()).map(steps_in));
        let usual = median(&steps.concat());
        let nearby = |frame: usize| {
            let step = median(&steps[around(frame, 0.5 * self.fps, self.len())].concat());
            let runs = step.length() * self.fps > SLOWEST_TREADMILL * self.leg_length;
            step * f32::from(runs)
        };
        let mut ground = Vec::from_iter((0..self.len()).map(nearby));
        let unevenness = quantile(ground.iter().map(|it| it.distance(usual)), 0.8).unwrap_or_default();
        ground = match unevenness < 0.35 * usual.length() {
            true => vec![usual; self.len()],
            false => average(&ground, 0.2 * self.fps),
        };
        let advance = |sum: &mut Vec3, step: Vec3| Some(std::mem::replace(sum, *sum + step));
        let travel: Vec<Vec3> = ground.into_iter().scan(Vec3::ZERO, advance).collect();
        let length = |track: &[Vec3]| {
            track
                .windows(2)
                .map(|it| (it[1] - it[0]).with_y(0.0).length())
                .sum::<f32>()
        };
        // Feet that only shuffle to a new place, or are dragged by a lunge, go as far as the ground seems to.
        let shuffle = self
            .feet
            .iter()
            .map(|foot| (foot[foot.len() - 1] - foot[0]).with_y(0.0).length());
        let lunge = length(&gaussian(&self.hips, 0.1 * self.fps));
        let is_treadmill = length(&travel) > shuffle.fold(0.15 * self.leg_length, f32::max).max(lunge) * 1.5;
        if is_treadmill { travel } else { still }
    }

    /// The stretches in which one foot stands. The tracks are over still ground.
    pub fn stances(&self, floor: &[f32], leg: usize) -> Vec<Range<usize>> {
        let count = self.len();
        let foot = &self.feet[leg];
        let body = gaussian(&self.hips, 0.15 * self.fps);
        let speed = |track: &[Vec3], frame: usize| (track[frame] - track[frame - 1]).with_y(0.0).length() * self.fps;
        let is_low = |frame: usize| frame < count && self.is_low(floor, leg, frame);
        let holds = |frame: usize| {
            frame > 0
                && is_low(frame)
                && is_low(frame - 1)
                && speed(foot, frame) < CREEP * self.leg_length + SLIP * speed(&body, frame)
        };
        // A galloping foot is down for a single frame.
        let touches = |frame: usize| is_low(frame) && !is_low(frame + 1) && (frame == 0 || !is_low(frame - 1));
        let mut joined: Vec<Range<usize>> = Vec::new();
        for run in runs(count, |frame| holds(frame) || holds(frame + 1) || touches(frame)) {
            match joined.last_mut() {
                Some(last) if ((run.start - last.end) as f32) < SHORTEST_SWING_SECONDS * self.fps => last.end = run.end,
                _ => joined.push(run),
            }
        }
        joined
            .into_iter()
            .flat_map(|stance| self.with_steps(foot, stance))
            .collect()
    }

    fn with_steps(&self, foot: &[Vec3], mut stance: Range<usize>) -> Vec<Range<usize>> {
        let step = (STEP_SECONDS * self.fps).ceil() as usize;
        let mut parts = Vec::new();
        while stance.len() as f32 > STRIDE_STANCE_SECONDS * self.fps {
            let has_strayed =
                |&frame: &usize| (foot[frame] - foot[stance.start]).with_y(0.0).length() > MAX_DRIFT * self.leg_length;
            let Some(strayed) = stance.clone().find(has_strayed).filter(|it| it + step < stance.end) else {
                break;
            };
            let lift = strayed.saturating_sub(step / 2).max(stance.start + 2);
            parts.push(stance.start..lift);
            stance.start = (lift + step).min(stance.end - 1);
        }
        parts.push(stance);
        parts
    }
}
