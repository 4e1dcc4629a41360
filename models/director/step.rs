//! One action of a beat, as a model read it.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};
use kinegraph_motion::Side;
use kinegraph_motion::rotation::wrap_angle;

/// No one runs faster, in metres a second.
pub(super) const MAX_SPEED: f32 = 12.0;
/// An action can be hurried to this many times its usual speed, and always to this many metres a second.
const MAX_HURRY: f32 = 2.5;
/// Metres a second. An event that usually moves faster leaves the place where it began.
const TRAVELLING_SPEED: f32 = 0.3;
/// Metres a second. An event that usually moves faster suits a running start.
const RUNNING_START_SPEED: f32 = 1.0;
/// The shares of its usual speed that a slow gait stays between, and those of a fast one.
const SLOW_SHARES: RangeInclusive<f32> = 0.4..=0.75;
const FAST_SHARES: RangeInclusive<f32> = 1.25..=MAX_HURRY;
/// The least share that any gait keeps when it is sent some way.
const LEAST_SHARE: f32 = 0.6;

/// What a model made of a prompt.
pub struct Reading<Action> {
    /// In order of time. At least one.
    pub steps: Vec<Step<Action>>,
    /// Such as the words that did nothing.
    pub warnings: Vec<String>,
}

/// One thing that the body does. The director times it and lays out its way; only the model looks at `action`.
#[derive(Clone, Debug)]
pub struct Step<Action> {
    /// What the model is conditioned on.
    pub action: Action,
    /// For the beat's note, such as `walk, sad, with hands on hips`. The director adds the fields below.
    pub description: String,
    /// How it uses time.
    pub timing: Timing,
    /// The seconds to its follow-through, for an event that can go straight into another without coming to rest.
    pub follow_through: Option<f32>,
    /// Metres a second along the ground, as the action usually goes in its direction, with no [`Amounts::pace`].
    pub usual_speed: f32,
    /// `None` leaves it to the model.
    pub travel: Option<Travel>,
    /// The figure that a gait traces on the floor.
    pub figure: Option<Figure>,
    /// What the prompt states in numbers.
    pub amounts: Amounts,
}

/// How an action uses time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// It travels for as long as it is given.
    Gait,
    /// It goes on in one place for as long as it is given.
    Ongoing,
    /// It is over, or has reached the pose that it then keeps.
    Event {
        /// How long that usually takes.
        seconds: f32,
    },
    /// The model cannot say, so the director goes by a draft.
    Unknown,
}

/// Which way the body goes, apart from the way that it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Travel {
    /// Nowhere.
    InPlace,
    /// Radians from the facing, towards the left.
    Towards(f32),
}

/// A shape on the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// One corner: a quarter turn, unless [`Amounts::turn`] gives the angle.
    Corner(Side),
    /// Whole laps, which end where they began.
    Circle(Side),
    /// There and back. A distance is that of one way.
    BackAndForth,
    /// To either side of a straight line.
    Zigzag,
}

/// A speed in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Clearly under the action's usual speed.
    Slow,
    /// Clearly over it.
    Fast,
}

/// What a prompt states about one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Amounts {
    /// Metres.
    pub distance: Option<f32>,
    /// Metres a second.
    pub speed: Option<f32>,
    /// Holds a gait that has no `speed` at an even one. Any other action's pace is the model's business.
    pub pace: Option<Pace>,
    /// Radians, never negative.
    pub turn: Option<f32>,
    /// 1 to the left and -1 to the right. `None` leaves the side of a turn to the model.
    pub turn_sign: Option<f32>,
    /// How long the step lasts.
    pub seconds: Option<f32>,
    /// How often an event is done, with the other amounts holding for each time, or how many laps a figure has.
    pub count: Option<usize>,
}

impl Amounts {
    /// Whether it states a distance, a speed or a turn.
    pub fn steer(&self) -> bool {
        self.distance.or(self.speed).or(self.turn).is_some()
    }
}

impl<Action> Step<Action> {
    /// A step that leaves its way to the model.
    pub fn new(action: Action, description: String, timing: Timing, usual_speed: f32) -> Self {
        Self {
            action,
            description,
            timing,
            follow_through: None,
            usual_speed,
            travel: None,
            figure: None,
            amounts: Amounts::default(),
        }
    }

    pub(super) fn without_action(self) -> Step<()> {
        let Self {
            description,
            timing,
            usual_speed,
            travel,
            figure,
            amounts,
            ..
        } = self;
        Step {
            action: (),
            description,
            timing,
            follow_through: self.follow_through,
            usual_speed,
            travel,
            figure,
            amounts,
        }
    }

    /// Whether it takes the body somewhere.
    pub(super) fn travels(&self) -> bool {
        match self.timing {
            _ if self.travel == Some(Travel::InPlace) => false,
            Timing::Gait | Timing::Unknown => true,
            Timing::Ongoing => self.is_sent(),
            Timing::Event { .. } => self.is_sent() || self.usual_speed > TRAVELLING_SPEED,
        }
    }

    /// The way that it is expected to go, in the root's axes.
    pub(super) fn direction(&self) -> Vec3 {
        match self.travel {
            Some(Travel::InPlace) => Vec3::ZERO,
            Some(Travel::Towards(angle)) => Quat::from_rotation_y(angle) * Vec3::Z,
            None => Vec3::Z,
        }
    }

    /// The same, in metres a second.
    pub(super) fn velocity(&self) -> Vec3 {
        self.direction() * self.amounts.speed.unwrap_or(self.at_pace(self.usual_speed))
    }

    fn is_sent(&self) -> bool {
        self.travel.is_some() || self.figure.is_some() || self.amounts.distance.or(self.amounts.speed).is_some()
    }

    /// Whether the prompt says anything about its way.
    pub(super) fn is_directed(&self) -> bool {
        self.is_sent() || self.amounts.steer() || self.pace().is_some()
    }

    /// Metres a second. A gait that is sent some way and drafted slower than this is dithering.
    pub(super) fn least_speed(&self) -> f32 {
        let is_sent = self.timing == Timing::Gait && matches!(self.travel, Some(Travel::Towards(_)));
        f32::from(is_sent) * LEAST_SHARE * self.usual_speed
    }

    /// The pace that the director holds.
    pub(super) fn pace(&self) -> Option<Pace> {
        let is_held = self.timing == Timing::Gait && self.amounts.speed.is_none();
        self.amounts.pace.filter(|_| is_held)
    }

    /// The nearest to `speed` that is still at its pace, in metres a second.
    pub(super) fn at_pace(&self, speed: f32) -> f32 {
        let shares = match self.pace() {
            Some(Pace::Slow) => SLOW_SHARES,
            Some(Pace::Fast) => FAST_SHARES,
            None => return speed,
        };
        speed.clamp(shares.start() * self.usual_speed, shares.end() * self.usual_speed)
    }

    /// Whether the director lays out its whole way, where an event's is only bent.
    pub(super) fn is_gait(&self) -> bool {
        match self.timing {
            Timing::Gait => true,
            Timing::Ongoing => self.travels(),
            _ => self.figure.is_some() || self.amounts.distance.and(self.amounts.speed).is_some(),
        }
    }

    /// Whether it can begin at the speed of the step before.
    pub(super) fn takes_momentum(&self) -> bool {
        self.travels() && (self.is_gait() || self.usual_speed > RUNNING_START_SPEED)
    }

    /// How many times its distance is covered.
    pub(super) fn legs(&self) -> usize {
        match self.figure {
            Some(Figure::BackAndForth) => 2 * self.amounts.count.unwrap_or(1).max(1),
            _ => 1,
        }
    }

    /// Metres a second. Any faster, it would no longer be this action.
    pub(super) fn top_speed(&self) -> f32 {
        match self.timing {
            Timing::Unknown => MAX_SPEED,
            _ => self
                .at_pace((MAX_HURRY * self.usual_speed).max(MAX_HURRY))
                .min(MAX_SPEED),
        }
    }

    /// The description, with all that the director was told.
    pub(super) fn summary(&self) -> String {
        let side = |side| if side == Side::Left { "left" } else { "right" };
        let mut parts = vec![self.description.clone()];
        let mut add = |part: Option<String>| parts.extend(part);
        add(self.travel.map(|travel| match travel {
            Travel::InPlace => "in place".into(),
            Travel::Towards(angle) => format!("going {}", compass(angle)),
        }));
        add(self.figure.map(|figure| match figure {
            Figure::Corner(way) => format!("turning {}", side(way)),
            Figure::Circle(way) => format!("circling {}", side(way)),
            Figure::BackAndForth => "back and forth".into(),
            Figure::Zigzag => "in a zigzag".into(),
        }));
        let amounts = &self.amounts;
        add(amounts
            .pace
            .map(|pace| if pace == Pace::Slow { "slow" } else { "fast" }.into()));
        add(amounts.distance.map(|metres| format!("{} m", rounded(metres))));
        add(amounts.speed.map(|speed| format!("at {} m/s", rounded(speed))));
        add(amounts.turn.map(|turn| {
            let way = amounts
                .turn_sign
                .map_or("", |sign| if sign > 0.0 { " left" } else { " right" });
            format!("{:.0}°{way}", turn.to_degrees())
        }));
        add(amounts.count.map(|count| format!("{count} times")));
        add(amounts.seconds.map(|seconds| format!("for {} s", rounded(seconds))));
        parts.join(", ")
    }
}

/// To two decimals, for messages.
pub(super) fn rounded(value: f32) -> f32 {
    // Adding zero turns -0 into 0.
    (value * 100.0).round() / 100.0 + 0.0
}

fn compass(angle: f32) -> String {
    let degrees = wrap_angle(angle).to_degrees().round() as i32;
    let side = if degrees > 0 { "left" } else { "right" };
    match degrees.abs() {
        0 => "forward".into(),
        45 => format!("forward and {side}"),
        90 => side.into(),
        135 => format!("back and {side}"),
        180 => "back".into(),
        other => format!("{other}° to the {side}"),
    }
}
