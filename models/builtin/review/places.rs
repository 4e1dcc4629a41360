//! What can be measured of a take, from where its joints are.

use glam::Vec3;
use kinegraph_motion::smooth::runs;

use super::super::FPS;
use super::super::body::{FEET, HANDS, HEAD, HIPS, NECK};
use super::Measure;
use crate::director::Take;

/// Metres, on the model's skeleton.
const STANDING_HIPS: f32 = 0.94;
const ANKLE_HEIGHT: f32 = 0.08;
const THIGH: f32 = 0.43;
pub(super) const HANGING_ARM: Vec3 = Vec3::new(0.0, -0.54, 0.0);
/// With both feet under these metres, and slower about the hips than these metres a second, a body that travels glides.
const GLIDE: (f32, f32) = (0.2, 0.8);

/// By frame, each joint in the root's space.
pub(super) struct Places(pub Vec<Vec<Vec3>>);

impl Places {
    pub fn new(take: &Take) -> Self {
        let of_frame = |frame: usize| {
            let into = take.roots[frame].transform().inverse();
            let world = take.clip.pose_world(frame);
            world[..=FEET[1]]
                .iter()
                .map(|it| into.transform_point(it.translation))
                .collect()
        };
        Self((0..take.roots.len()).map(of_frame).collect())
    }

    fn peak(&self, of_pose: impl Fn(&[Vec3]) -> f32) -> f32 {
        self.0.iter().map(|it| of_pose(it)).fold(f32::MIN, f32::max)
    }

    /// About the hips.
    fn speeds(&self, joint: usize) -> impl Iterator<Item = f32> {
        let own = move |pose: &[Vec3]| pose[joint] - pose[HIPS];
        self.0
            .windows(2)
            .map(move |it| own(&it[1]).distance(own(&it[0])) * FPS as f32)
    }

    fn peak_speed(&self, joint: usize) -> f32 {
        self.speeds(joint).fold(0.0, f32::max)
    }

    /// `sides` are the limbs that may show it.
    pub fn measure(&self, measure: Measure, sides: &[usize]) -> f32 {
        let most = |of_side: &dyn Fn(usize) -> f32| sides.iter().map(|&it| of_side(it)).fold(f32::MIN, f32::max);
        let knee = |foot: usize| self.peak(|it| it[foot - 1].y - it[HIPS].y) + THIGH;
        match measure {
            Measure::HandSpeed => most(&|side| self.peak_speed(HANDS[side])),
            Measure::FootSpeed => most(&|side| self.peak_speed(FEET[side])),
            Measure::Energy => {
                let ends = [HANDS[0], HANDS[1], FEET[0], FEET[1], HEAD];
                ends.iter().flat_map(|&it| self.speeds(it)).sum::<f32>() / (ends.len() * self.0.len()) as f32
            }
            Measure::HandTravel => {
                most(&|side| self.peak(|it| (it[HANDS[side]] - it[HANDS[side] - 2]).distance(HANGING_ARM)))
            }
            Measure::FootLift => most(&|side| self.peak(|it| it[FEET[side]].y)) - ANKLE_HEIGHT,
            Measure::KneeLift => knee(FEET[0]).min(knee(FEET[1])),
            Measure::Flight => self.peak(|it| it[FEET[0]].y.min(it[FEET[1]].y)) - ANKLE_HEIGHT,
            Measure::Sink => self.peak(|it| STANDING_HIPS - it[HIPS].y),
            Measure::Lean => self.peak(|it| (it[NECK] - it[HIPS]).angle_between(Vec3::Y)),
        }
    }

    /// The length of the straightest arm that is no steeper than `slope`.
    pub fn thrust(&self, slope: f32) -> f32 {
        let arms = self.0.iter().flat_map(|it| HANDS.map(|hand| it[hand] - it[hand - 2]));
        let out = arms.filter(|arm| slope * arm.with_y(0.0).length() > arm.y.abs());
        out.map(Vec3::length).fold(0.0, f32::max)
    }

    /// How many times as far one knee bends as the other, in the last two thirds.
    pub fn unevenness(&self) -> f32 {
        let [left, right] = FEET.map(|foot| {
            let lengths = self.0[self.0.len() / 3..]
                .iter()
                .map(|it| it[foot].distance(it[foot - 2]));
            lengths.clone().fold(0.0, f32::max) - lengths.fold(f32::MAX, f32::min)
        });
        left.max(right) / left.min(right).max(1e-3)
    }

    /// The share of its last two thirds that the body spends in a stance.
    pub fn share_in(&self, stance: &str) -> f32 {
        let holds = |pose: &&Vec<Vec3>| {
            let knee = pose[FEET[0] - 1].y.min(pose[FEET[1] - 1].y);
            let feet = pose[FEET[0]].midpoint(pose[FEET[1]]) - pose[HIPS];
            match stance {
                "kneeling" => knee < 0.13,
                "seated" => pose[HIPS].y < 0.7 && knee > 0.25 && feet.z > 0.18,
                _ => pose[HIPS].y < 0.8,
            }
        };
        let settled = &self.0[self.0.len() / 3..];
        settled.iter().filter(holds).count() as f32 / settled.len() as f32
    }
}

/// The most frames in a row in which the whole body is carried along the floor, with its legs still.
pub(super) fn longest_glide(take: &Take, places: &Places) -> usize {
    let (height, speed) = GLIDE;
    let stills = FEET.map(|foot| Vec::from_iter(places.speeds(foot).map(|it| it < speed)));
    let glides = |frame: usize| {
        let is_carried = take.roots[frame].at.distance(take.roots[frame + 1].at) * FPS as f32 > 2.0 * speed;
        is_carried && (0..2).all(|side| stills[side][frame] && places.0[frame][FEET[side]].y < height)
    };
    let runs = runs(take.roots.len() - 1, glides);
    runs.iter().map(ExactSizeIterator::len).max().unwrap_or(0)
}

/// How far the head ends from the feet the way of a fall, less how far it ends across that.
pub(super) fn fallen_way(take: &Take, direction: &str) -> f32 {
    let last = take.clip.pose_world(take.roots.len() - 1);
    let feet = last[FEET[0]].translation.midpoint(last[FEET[1]].translation);
    let moved = take.roots[0].transform().rotation.conjugate() * (last[HEAD].translation - feet);
    match direction {
        "forward" => moved.z - moved.x.abs(),
        "back" => -moved.z - moved.x.abs(),
        "left" => moved.x - moved.z.abs(),
        _ => -moved.x - moved.z.abs(),
    }
}
