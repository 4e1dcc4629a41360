//! What the pose that a beat goes on from means for its first step.

use kinegraph_motion::Clip;

use super::Model;
use super::body::{CHEST, FEET, HANDS, HEAD, HIPS};
use super::reading::{Action, Kind, ReadStep, Slot};
use crate::director::{FPS, Step, Timing};

/// Metres from the lowest joint. With the hips below the first the body is on the floor, and above the second it stands.
const FLOOR_HIPS: f32 = 0.22;
const STANDING_HIPS: f32 = 0.6;
const KNEELING_KNEE: f32 = 0.08;
/// Metres. With the feet this far from under the hips, something else carries the weight.
const SEATED_FEET: f32 = 0.28;
/// The sine of the trunk's angle from the floor, below which it lies.
const LYING_TRUNK: f32 = 0.5;
/// These need no getting up first.
const FLOOR_ACTIONS: [&str; 12] = [
    "get_up",
    "kip_up",
    "roll_over",
    "crawl",
    "crawl_prone",
    "push_up",
    "lie_down",
    "fall",
    "die",
    "swim",
    "sit_on_floor",
    "meditate",
];

/// Metres a second. From above the first, a body brakes before an action that usually stays under the second.
const TRAVELLING_SPEED: f32 = 0.9;
const STANDING_SPEED: f32 = 0.45;
const BRAKING_SECONDS: f32 = 0.55;
/// These interrupt a stride, or are its end.
const SUDDEN_ACTIONS: [&str; 8] = ["stop", "flinch", "fall", "die", "duck", "dodge", "land", "airborne"];

/// Actions that no blend reaches from standing at ease, the action that leads to each, and its seconds.
const WAYS_IN: [(&[&str], &str, f32); 4] = [
    (&["push_up", "crawl", "crawl_prone"], "crouch", 0.7),
    (&["meditate"], "sit_on_floor", 1.3),
    (&["land", "airborne"], "take_off", 0.75),
    (&["punch", "stab", "hook", "uppercut"], "guard", 0.5),
];
/// These go on, but not with the feet on the floor and the arms down.
const OTHER_BEARINGS: [&str; 6] = ["airborne", "hang", "climb_ladder", "handstand", "guard", "boxing"];
/// Metres over the hips. A hand that is higher is ready to strike.
const READY_HAND: f32 = 0.2;
const FLIGHT_FRAMES: usize = 4;

enum Posture {
    Standing,
    Lying,
    /// Sitting there, which no stance names.
    OnTheFloor,
    Low(&'static str),
}

/// In the last frame of a clip on the model's skeleton.
fn posture(clip: &Clip) -> Posture {
    let pose_world = clip.pose_world(clip.frame_count() - 1);
    let at = |joint: usize| pose_world[joint].translation;
    let lowest = pose_world
        .iter()
        .map(|joint| joint.translation.y)
        .fold(f32::MAX, f32::min);
    let hips = at(HIPS).y - lowest;
    let is_level = (at(CHEST) - at(HIPS)).normalize_or_zero().y < LYING_TRUNK;
    let feet = (at(FEET[0]).midpoint(at(FEET[1])) - at(HIPS)).with_y(0.0);
    if hips > STANDING_HIPS {
        Posture::Standing
    } else if is_level && hips.min(at(HEAD).y - lowest) < FLOOR_HIPS {
        Posture::Lying
    } else if hips < FLOOR_HIPS {
        Posture::OnTheFloor
    } else if FEET.iter().any(|&foot| at(foot - 1).y - lowest < KNEELING_KNEE) {
        Posture::Low("kneeling")
    } else if feet.length() > SEATED_FEET {
        Posture::Low("seated")
    } else {
        Posture::Low("crouched")
    }
}

fn final_speed(clip: &Clip) -> f32 {
    let hips = |from_end: usize| {
        clip.pose_world(clip.frame_count() - from_end)[HIPS]
            .translation
            .with_y(0.0)
    };
    hips(1).distance(hips(2)) * FPS as f32
}

fn is_ready_for(way: &str, clip: &Clip) -> bool {
    let pose_world = clip.pose_world(clip.frame_count() - 1);
    let is_raised = |hand: usize| pose_world[hand].translation.y > pose_world[HIPS].translation.y + READY_HAND;
    // A runner is off the ground for a few frames, too.
    let mut lately = clip.contacts.iter().flatten().rev().take(FLIGHT_FRAMES);
    let is_airborne = lately.all(|it| !it.heel.contains(&true) && !it.toe.contains(&true));
    is_airborne || way == "guard" && HANDS.into_iter().any(is_raised)
}

impl Model {
    fn brief(&self, action: &str, seconds: f32) -> Step<Action> {
        Step {
            timing: Timing::Event { seconds },
            ..self.step(ReadStep::new(Action::plain(action)))
        }
    }

    fn way_in(&self, action: &Action) -> Option<Step<Action>> {
        let (_, way, seconds) = WAYS_IN.iter().find(|it| it.0.contains(&&*action.name))?;
        // One that has a stance is there already.
        action.get(Slot::Stance).is_none().then(|| self.brief(way, *seconds))
    }

    /// Adds the steps that lead from standing or a gait into an action that needs one.
    pub(super) fn add_ways_in(&self, steps: &mut Vec<Step<Action>>) {
        for at in (1..steps.len()).rev() {
            let before = &steps[at - 1].action;
            let stands = matches!(self.kind(before), Kind::Gait | Kind::Ongoing)
                && before.get(Slot::Stance).is_none()
                && !FLOOR_ACTIONS.contains(&&*before.name)
                && !OTHER_BEARINGS.contains(&&*before.name);
            let way = self.way_in(&steps[at].action).filter(|_| stands);
            steps.splice(at..at, way);
        }
        // A fighter who steps into a guard has the hands up already.
        for at in 1..steps.len() {
            let is_plain = steps[at - 1].action.slots.keys().all(|&slot| slot == Slot::Direction);
            if steps[at].action.name == "guard" && steps[at - 1].action.name == "step" && is_plain {
                let slots = &mut steps[at - 1].action.slots;
                slots.extend(Slot::ARMS.map(|arm| (arm, "guard".into())));
            }
        }
    }

    pub(super) fn follow_on(&self, steps: &mut Vec<Step<Action>>, lead_in: &Clip) {
        let Some(first) = steps.first().map(|step| step.action.clone()) else {
            return;
        };
        match posture(lead_in) {
            Posture::Lying if first.name == "stand_up" => {
                // Getting off the floor takes both arms, so their gesture waits until the body stands.
                let [mut rising, mut standing] = ["get_up", "idle"].map(Action::plain);
                standing.slots = first.slots.clone();
                rising.slots = first.slots;
                rising.slots.retain(|slot, _| !Slot::ARMS.contains(slot));
                if rising.slots.len() < standing.slots.len() {
                    steps.insert(1, self.step(ReadStep::new(standing)));
                }
                steps[0] = self.step(ReadStep::new(rising));
            }
            Posture::Lying if first == Action::plain("roll") => {
                steps[0] = self.step(ReadStep::new(Action::plain("roll_over")));
            }
            Posture::Lying if !FLOOR_ACTIONS.contains(&&*first.name) => {
                steps.insert(0, self.step(ReadStep::new(Action::plain("get_up"))));
            }
            Posture::Low(stance) => {
                let stays = |step: &&mut Step<Action>| {
                    let facts = &self.reader.vocabulary.actions[&step.action.name];
                    // What can be done seated needs no legs. A plain idle may mean "stand still".
                    facts.kind != Kind::Gait
                        && facts.stances.iter().any(|it| it == "seated")
                        && step.action != Action::plain("idle")
                        && step.action.get(Slot::Stance).is_none()
                };
                for step in steps.iter_mut().take_while(stays) {
                    step.action.slots.insert(Slot::Stance, stance.into());
                    step.description += &format!(", {stance}");
                }
            }
            Posture::Standing
                if let Some(way) = self
                    .way_in(&first)
                    .filter(|way| !is_ready_for(&way.action.name, lead_in)) =>
            {
                steps.insert(0, way);
            }
            Posture::Standing
                if final_speed(lead_in) > TRAVELLING_SPEED
                    && matches!(steps[0].timing, Timing::Event { .. })
                    && steps[0].usual_speed < STANDING_SPEED
                    && steps[0].travel.is_none()
                    && !steps[0].amounts.steer()
                    && !SUDDEN_ACTIONS.contains(&&*first.name) =>
            {
                steps.insert(0, self.brief("stop", BRAKING_SECONDS));
            }
            _ => {}
        }
    }
}
