//! Whether a sample shows its step. The denoiser now and then gives a faint version of an action, or leaves a slot out.

mod places;

use std::collections::BTreeMap;

use serde::Deserialize;

use self::places::{HANGING_ARM, Places, fallen_way, longest_glide};
use super::body::{FEET, HANDS, HIPS};
use super::finish::THRUSTS;
use super::reading::{Kind, Slot};
use super::{Action, FPS, Model};
use crate::director::{Shortfall, Step, Take, Timing};

/// An event that has less than this share of its time, or anything else that has fewer frames, is only begun.
const WHOLE_SHARE: f32 = 0.8;
const MIN_FRAMES: usize = 45;
/// What is left of a measure where a slot may rightly lessen it.
const LESSENED: f32 = 0.6;
/// The share of a step for which its stance must be held.
const STANCE_SHARE: f32 = 0.65;
/// The head of one who falls ends at least these metres from the feet, the way that was asked.
const FALLING_WAY: f32 = 0.35;
/// One leg of a limp bends so many times as far as the other.
const LIMPING: f32 = 1.4;
/// Metres ahead of the hips, for the feet of one who sits.
const SEATED_FEET: f32 = 0.23;
/// Metres, for the shortest step.
const STEP: f32 = 0.35;
/// Metres from hanging, for a hand that does nothing.
const AT_EASE: f32 = 0.4;
/// Metres from the shoulder, for a thrust that has gone out.
const THRUST: f32 = 0.48;
/// Only these may glide for more than so many frames.
const GLIDE_FRAMES: f32 = 8.0;
const GLIDING_ACTIONS: [&str; 4] = ["slide", "moonwalk", "fall", "die"];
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
        let is_aimed = action.get(Slot::Aim).or(action.get(Slot::Stance)).is_some();
        let slope = if is_aimed { 1.0 } else { 0.4 };
        let thrust = THRUSTS.contains(&&*action.name);
        let thrust = thrust.then(|| (places.thrust(slope) / THRUST, "the arm does not go out"));
        let walks = !GLIDING_ACTIONS.contains(&&*action.name);
        let walks = walks.then(|| (GLIDE_FRAMES / longest_glide(take, &places) as f32, "it glides"));
        let is_at_ease = action.name == "idle" && action.slots.is_empty();
        let rests = places.0.last().filter(|_| is_at_ease).map(|it| {
            let raised = HANDS.map(|hand| (it[hand] - it[hand - 2]).distance(HANGING_ARM));
            (AT_EASE / raised[0].max(raised[1]), "an arm stays up")
        });
        let sits = places.0.last().filter(|_| action.name == "sit").map(|it| {
            let ahead = it[FEET[0]].midpoint(it[FEET[1]]).z - it[HIPS].z;
            (ahead / SEATED_FEET, "it ends in a squat")
        });
        let travel = take.roots[0].at.distance(take.roots[take.roots.len() - 1].at);
        let is_step = action.name == "step" && !step.amounts.steer();
        let steps = is_step.then_some((travel / STEP, "it stays where it is"));
        let shares = shown.chain(
            [stance, way, risen, limps, thrust, walks, rests, sits, steps]
                .into_iter()
                .flatten(),
        );
        let (share, lack) = shares.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (share < 1.0).then_some(Shortfall { share, lack })
    }
}
