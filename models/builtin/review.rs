//! Whether a sample shows its step. The denoiser now and then gives a faint version of an action, or leaves a slot out.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Deserialize;

use super::body::{FEET, HANDS, HEAD, HIPS, NECK};
use super::reading::{Kind, Slot};
use super::{Action, FPS, Model};
use crate::director::{Shortfall, Step, Take, Timing};

/// Metres, on the model's skeleton.
const STANDING_HIPS: f32 = 0.94;
const ANKLE_HEIGHT: f32 = 0.08;
const THIGH: f32 = 0.43;
const HANGING_ARM: Vec3 = Vec3::new(0.0, -0.54, 0.0);
/// An event that has less than this share of its time, or anything else that has fewer frames, is only begun.
const WHOLE_SHARE: f32 = 0.8;
const MIN_FRAMES: usize = 45;
/// What is left of a measure where a slot may rightly lessen it.
const LESSENED: f32 = 0.6;
/// The share of a step for which its stance must be held.
const STANCE_SHARE: f32 = 0.65;
/// The head of one who falls goes at least these metres the way that was asked.
const FALLING_WAY: f32 = 0.35;
/// One leg of a limp bends so many times as far as the other.
const LIMPING: f32 = 1.4;
/// These end with the hips at least so many metres up.
const RISING: ([&str; 2], f32) = (["get_up", "stand_up"], 0.75);

/// What marks an action out. `models/train/signature.py` finds the least of each in the recorded motion.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    HandSpeed,
    FootSpeed,
    Energy,
    HandTravel,
    FootLift,
    KneeLift,
    Flight,
    Sink,
    Lean,
}

pub(super) type Signature = BTreeMap<Measure, f32>;

/// By frame, each joint in the root's space.
struct Places(Vec<Vec<Vec3>>);

impl Measure {
    fn lack(self) -> &'static str {
        match self {
            Self::HandSpeed => "the hands are too slow",
            Self::FootSpeed => "the feet are too slow",
            Self::Energy => "the body barely moves",
            Self::HandTravel => "the arms stay down",
            Self::FootLift | Self::KneeLift => "the feet stay low",
            Self::Flight => "it stays on the ground",
            Self::Sink => "the hips stay high",
            Self::Lean => "the trunk stays upright",
        }
    }

    /// The share of it that this step should still show.
    fn expected(self, step: &Step<Action>) -> f32 {
        let action = &step.action;
        let has = |slots: &[Slot]| slots.iter().any(|&slot| action.get(slot).is_some());
        let is_speed = matches!(self, Self::HandSpeed | Self::FootSpeed | Self::Energy);
        let is_steered = step.amounts.distance.or(step.amounts.speed).is_some();
        let is_void = match self {
            _ if is_speed && (step.timing == Timing::Gait || is_steered) => true,
            Self::HandSpeed | Self::HandTravel => has(&[Slot::Direction]) || has(&Slot::ARMS) && !has(&[Slot::Side]),
            Self::Lean | Self::Sink => has(&[Slot::Direction]) && step.timing != Timing::Gait,
            // Which way a body falls decides whether its knees end above its hips.
            Self::KneeLift if has(&[Slot::Direction]) && step.timing != Timing::Gait => true,
            Self::FootLift | Self::KneeLift | Self::Flight => has(&[Slot::Stance]) || is_steered,
            _ => has(&[Slot::Stance]),
        };
        let is_turned = action.get(Slot::Direction).is_some_and(|way| way != "forward");
        let lessenings = [
            action.get(Slot::Pace) == Some("slow") && (is_speed || step.timing == Timing::Gait),
            action.get(Slot::Aim) == Some("low"),
            has(&[Slot::Manner, Slot::Stance])
                || is_turned
                || matches!(self, Self::Energy | Self::Lean) && has(&Slot::ARMS),
        ];
        f32::from(!is_void)
            * lessenings
                .map(|it| if it { LESSENED } else { 1.0 })
                .iter()
                .product::<f32>()
    }
}

impl Places {
    fn new(take: &Take) -> Self {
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
    fn measure(&self, measure: Measure, sides: &[usize]) -> f32 {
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

    /// How many times as far one knee bends as the other, in the last two thirds.
    fn unevenness(&self) -> f32 {
        let [left, right] = FEET.map(|foot| {
            let lengths = self.0[self.0.len() / 3..]
                .iter()
                .map(|it| it[foot].distance(it[foot - 2]));
            lengths.clone().fold(0.0, f32::max) - lengths.fold(f32::MAX, f32::min)
        });
        left.max(right) / left.min(right).max(1e-3)
    }

    /// The share of its last two thirds that the body spends in a stance.
    fn share_in(&self, stance: &str) -> f32 {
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

/// How far the head has gone the way of a fall, less how far it has gone across that.
fn fallen_way(take: &Take, direction: &str) -> f32 {
    let head = |frame: usize| take.clip.pose_world(frame)[HEAD].translation;
    let moved = take.roots[0].transform().rotation.conjugate() * (head(take.roots.len() - 1) - head(0));
    match direction {
        "forward" => moved.z - moved.x.abs(),
        "back" => -moved.z - moved.x.abs(),
        "left" => moved.x - moved.z.abs(),
        _ => -moved.x - moved.z.abs(),
    }
}

impl Model {
    /// What `take` shows least of.
    pub(super) fn review(&self, step: &Step<Action>, take: &Take) -> Option<Shortfall> {
        let action = &step.action;
        let needed = match step.timing {
            Timing::Event { seconds } => (WHOLE_SHARE * seconds * FPS as f32) as usize,
            _ => MIN_FRAMES,
        };
        if take.roots.len() < needed.max(2) {
            return None;
        }
        let places = Places::new(take);
        let limb = |measure: Measure| -> &[usize] {
            let is_of_feet = matches!(measure, Measure::FootSpeed | Measure::FootLift);
            let is_blow = self.manifest.actions[&action.name].strikes && is_of_feet == action.name.contains("kick");
            match action.get(Slot::Side).filter(|_| is_blow) {
                Some("left") => &[0],
                Some(_) => &[1],
                None => &[0, 1],
            }
        };
        let signature = self.manifest.actions[&action.name].signature.iter();
        let shown = signature
            .filter(|it| it.0.expected(step) > 0.0)
            .map(|(&measure, least)| {
                (
                    places.measure(measure, limb(measure)) / (least * measure.expected(step)),
                    measure.lack(),
                )
            });
        let stance = action
            .get(Slot::Stance)
            .map(|it| (places.share_in(it) / STANCE_SHARE, "it does not keep its stance"));
        let way = action.get(Slot::Direction).filter(|_| self.kind(action) == Kind::Pose);
        let way = way.map(|it| (fallen_way(take, it) / FALLING_WAY, "it falls another way"));
        let risen = places.0.last().filter(|_| RISING.0.contains(&&*action.name));
        let risen = risen.map(|it| (it[HIPS].y / RISING.1, "it does not get to its feet"));
        let limps = (action.name == "limp").then(|| (places.unevenness() / LIMPING, "both legs step alike"));
        let shares = shown.chain(stance).chain(way).chain(risen).chain(limps);
        let (share, lack) = shares.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (share < 1.0).then_some(Shortfall { share, lack })
    }
}
