//! From what the reader understood to the director's steps, and from those to the denoiser's terms.

use kinegraph_motion::Side;

use super::Model;
use super::finish::RAISING_SECONDS;
use super::reading::{Action, Kind, ReadStep, Slot, stance_after};
use crate::director::{Amounts, FPS, Figure, Pace, Step, Timing, Travel};

/// Anticlockwise from above, 45 degrees apart.
const COMPASS: [&str; 8] = [
    "forward",
    "forward_left",
    "left",
    "back_left",
    "back",
    "back_right",
    "right",
    "forward_right",
];
/// These are carried by the feet. The direction of a fall or a hit is the way that the body is thrown.
const FOOTWORK: [&str; 3] = ["step", "dash", "roll"];
/// These, and every strike, can go straight into the next event, after this share of their usual time.
const FLOWING: [&str; 4] = ["dash", "spin", "roll", "slide"];
const FOLLOW_THROUGH_SHARE: f32 = 0.78;
/// One who is hit goes from the recoil into what follows, with no time to recover.
const RECOIL_SECONDS: f32 = 0.5;
/// Shares of a gait's forward speed.
const SIDEWAYS_SHARE: f32 = 0.7;
const CROUCHED_SHARE: f32 = 0.6;
/// How much longer a slow event takes, and a plain one than a fast one.
const PACE_RATIO: f32 = 1.35;
/// Degrees. A turn that the prompt does not measure is still exact.
const USUAL_TURNS: [(&str, f32); 3] = [("turn", 90.0), ("turn_around", 180.0), ("spin", 360.0)];
const MEANWHILE: [Slot; 6] = [
    Slot::Manner,
    Slot::LeftArm,
    Slot::RightArm,
    Slot::Head,
    Slot::LeftHand,
    Slot::RightHand,
];

/// As `model.json` names a slot's value.
fn term((slot, value): (&Slot, &String)) -> String {
    format!("{}={value}", slot.name())
}

impl Action {
    /// How many times as fast as usual it is played.
    pub(super) fn pace(&self) -> f32 {
        match self.get(Slot::Pace) {
            Some("slow") => 1.0 / PACE_RATIO,
            Some(_) => PACE_RATIO,
            None => 1.0,
        }
    }
}

impl Model {
    pub(super) fn kind(&self, action: &Action) -> Kind {
        self.reader.vocabulary.actions[&action.name].kind
    }

    /// Whether its pace comes from playing a sample faster or slower. A gait's is its route, and a gesture's its cycle.
    pub(super) fn is_retimed(&self, action: &Action) -> bool {
        self.kind(action) != Kind::Gait && action.name != "idle"
    }

    pub(super) fn step(&self, read: ReadStep) -> Step<Action> {
        let action = &read.action;
        let measured = &self.manifest.actions[&action.name];
        let is_gait = self.kind(action) == Kind::Gait;
        let pace = action
            .get(Slot::Pace)
            .map(|pace| if pace == "slow" { Pace::Slow } else { Pace::Fast });
        let timing = match self.kind(action) {
            Kind::Gait => Timing::Gait,
            Kind::Ongoing => Timing::Ongoing,
            Kind::Event | Kind::Pose => Timing::Event {
                seconds: measured.frames as f32 / FPS as f32 / action.pace(),
            },
        };
        let direction = action
            .get(Slot::Direction)
            .filter(|_| is_gait || FOOTWORK.contains(&&*action.name));
        let travel = direction.map(|way| match COMPASS.iter().position(|&it| it == way) {
            Some(point) => Travel::Towards(point as f32 * std::f32::consts::FRAC_PI_4),
            None => Travel::InPlace,
        });
        let mut usual_speed = measured.speed;
        if is_gait && direction.is_some_and(|way| !way.starts_with("forward")) {
            usual_speed *= SIDEWAYS_SHARE;
        }
        if is_gait && action.get(Slot::Stance).is_some() {
            usual_speed *= CROUCHED_SHARE;
        }
        let figure = read
            .route
            .as_ref()
            .map(|(route, side)| match (&**route, side.unwrap_or(Side::Right)) {
                ("turn", side) => Figure::Corner(side),
                ("circle", side) => Figure::Circle(side),
                ("zigzag", _) => Figure::Zigzag,
                _ => Figure::BackAndForth,
            });
        let sign = if action.get(Slot::Side) == Some("left") {
            1.0
        } else {
            -1.0
        };
        let usual_turn = USUAL_TURNS.iter().find(|(name, _)| *name == action.name);
        let turn = read.turn.or(usual_turn.map(|(_, degrees)| sign * degrees));
        let mut amounts = Amounts {
            distance: read.distance,
            speed: read.speed,
            pace: pace.filter(|_| is_gait),
            turn: turn.map(|degrees| degrees.abs().to_radians()),
            turn_sign: turn.map(f32::signum),
            seconds: read.seconds,
            count: read.count,
        };
        let cycle = self.manifest.keyed.cycle_seconds(action);
        let counts_cycles = timing == Timing::Ongoing || self.manifest.keyed.is_chore(action);
        if let Some(cycle) = cycle.filter(|_| counts_cycles && read.seconds.is_none()) {
            let cycle = cycle / if self.is_retimed(action) { action.pace() } else { 1.0 };
            amounts.seconds = amounts.count.take().map(|count| RAISING_SECONDS + count as f32 * cycle);
        }
        // The director describes the rest.
        let mut described = action.clone();
        described.slots.retain(|slot, _| match slot {
            Slot::Direction => travel.is_none(),
            Slot::Pace => amounts.pace.is_none(),
            _ => true,
        });
        let flows = measured.strikes || FLOWING.contains(&&*action.name);
        let follow_through = match timing {
            Timing::Event { .. } if action.name == "flinch" => Some(RECOIL_SECONDS),
            Timing::Event { seconds } if flows => Some(FOLLOW_THROUGH_SHARE * seconds),
            _ => None,
        };
        Step {
            follow_through,
            travel,
            figure,
            amounts,
            ..Step::new(read.action, described.to_string(), timing, usual_speed)
        }
    }

    /// A walk, which keeps what the arms and the head do in `meanwhile` if that is all that it does.
    pub(super) fn walk(&self, meanwhile: Option<&Action>) -> Option<Action> {
        let mut walk = Action::plain("walk");
        if let Some(gesture) = meanwhile {
            walk.slots = gesture.slots.clone();
            let combines = gesture.name == "idle" && walk.slots.keys().all(|slot| MEANWHILE.contains(slot));
            return combines.then_some(walk);
        }
        Some(walk)
    }

    /// What the body does once `last` is done. `None` for a pose, which it keeps.
    pub(super) fn aftermath(&self, last: &Action) -> Option<Action> {
        if self.kind(last) == Kind::Pose {
            return None;
        }
        let stance = stance_after(last, &self.reader.vocabulary).or(last.get(Slot::Stance));
        let is_fighting = self.manifest.actions[&last.name].strikes && stance.is_none();
        let mut rest = Action::plain(if is_fighting { "guard" } else { "idle" });
        // A counted gesture is over. What the arms hold is not put down.
        let is_kept = |slot: &Slot| last.name != "idle" && MEANWHILE.contains(slot);
        let kept = last.slots.iter().filter(|(slot, _)| is_kept(slot));
        rest.slots.extend(kept.map(|(&slot, value)| (slot, value.clone())));
        rest.slots.extend(stance.map(|stance| (Slot::Stance, stance.into())));
        Some(rest)
    }

    /// The action in a window that begins `elapsed` frames into it. An event is not done twice.
    pub(super) fn continued(&self, action: &Action, elapsed: usize) -> Action {
        let is_over = elapsed > 0 && self.kind(action) == Kind::Event;
        self.aftermath(action)
            .filter(|_| is_over)
            .unwrap_or_else(|| action.clone())
    }

    /// One for each term that the action has. `models/train/terms.py` does the same.
    pub(super) fn terms(&self, action: &Action) -> Vec<f32> {
        let name = &action.name;
        let unasked = self.reader.vocabulary.actions[name].directions.first();
        let slots = action
            .slots
            .iter()
            .filter(|&(&slot, value)| slot != Slot::Direction || Some(value) != unasked);
        let named = slots.map(term);
        let own = Vec::from_iter(
            named
                .flat_map(|term| [format!("{name} {term}"), term])
                .chain([format!("action={name}")]),
        );
        Vec::from_iter(self.manifest.terms.iter().map(|term| f32::from(own.contains(term))))
    }
}
