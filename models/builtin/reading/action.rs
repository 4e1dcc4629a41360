//! What reading a prompt gives.

use std::collections::BTreeMap;
use std::fmt;

use kinegraph_motion::Side;

/// What combines with an action. `models/train/vocabulary.py` has each one's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::builtin) enum Slot {
    Side,
    Direction,
    Stance,
    Pace,
    Manner,
    Aim,
    LeftArm,
    RightArm,
    Head,
    LeftHand,
    RightHand,
}

impl Slot {
    pub const ARMS: [Self; 2] = [Self::LeftArm, Self::RightArm];
    pub const HANDS: [Self; 2] = [Self::LeftHand, Self::RightHand];

    pub fn name(self) -> &'static str {
        match self {
            Self::Side => "side",
            Self::Direction => "direction",
            Self::Stance => "stance",
            Self::Pace => "pace",
            Self::Manner => "manner",
            Self::Aim => "aim",
            Self::LeftArm => "left_arm",
            Self::RightArm => "right_arm",
            Self::Head => "head",
            Self::LeftHand => "left_hand",
            Self::RightHand => "right_hand",
        }
    }
}

/// An action, and how it is done.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub(in crate::builtin) name: String,
    pub(in crate::builtin) slots: BTreeMap<Slot, String>,
}

impl Action {
    pub(in crate::builtin) fn plain(name: &str) -> Self {
        Self {
            name: name.into(),
            slots: BTreeMap::new(),
        }
    }

    pub(in crate::builtin) fn get(&self, slot: Slot) -> Option<&str> {
        self.slots.get(&slot).map(String::as_str)
    }

    /// With left and right swapped throughout.
    pub(in crate::builtin) fn mirrored(&self) -> Self {
        let other_slot = |slot: Slot| match slot {
            Slot::LeftArm => Slot::RightArm,
            Slot::RightArm => Slot::LeftArm,
            Slot::LeftHand => Slot::RightHand,
            Slot::RightHand => Slot::LeftHand,
            other => other,
        };
        let other_value = |value: &str| match value.strip_suffix("left") {
            Some(stem) => format!("{stem}right"),
            None => value.replace("right", "left"),
        };
        let slots = self.slots.iter();
        Self {
            name: self.name.clone(),
            slots: slots
                .map(|(&slot, value)| (other_slot(slot), other_value(value)))
                .collect(),
        }
    }

    /// The name, and in brackets each slot and then each of `more`.
    fn describe(&self, more: impl Iterator<Item = String>) -> String {
        let is_paired = |[left, right]: [Slot; 2]| self.get(left) == self.get(right);
        let part = |(&slot, value): (&Slot, &String)| match slot {
            Slot::Side => Some(format!("{value} side")),
            Slot::Direction | Slot::Stance | Slot::Pace | Slot::Manner => Some(value.clone()),
            Slot::LeftArm if is_paired(Slot::ARMS) => Some(format!("arms {value}")),
            Slot::LeftHand if is_paired(Slot::HANDS) => Some(format!("hands {value}")),
            Slot::RightArm if is_paired(Slot::ARMS) => None,
            Slot::RightHand if is_paired(Slot::HANDS) => None,
            _ => Some(format!("{} {value}", slot.name())),
        };
        let text = match &Vec::from_iter(self.slots.iter().filter_map(part).chain(more))[..] {
            [] => self.name.clone(),
            parts => format!("{} ({})", self.name, parts.join(", ")),
        };
        text.replace('_', " ")
    }
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.describe(std::iter::empty()))
    }
}

/// An action with the amounts that the prompt states for it.
#[derive(Clone)]
pub(in crate::builtin) struct ReadStep {
    pub action: Action,
    /// `turn`, `circle`, `back_and_forth` or `zigzag`, and the side of the first two.
    pub route: Option<(String, Option<Side>)>,
    pub count: Option<usize>,
    pub seconds: Option<f32>,
    /// Metres.
    pub distance: Option<f32>,
    /// Metres a second.
    pub speed: Option<f32>,
    /// Degrees towards the left.
    pub turn: Option<f32>,
}

impl ReadStep {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            route: None,
            count: None,
            seconds: None,
            distance: None,
            speed: None,
            turn: None,
        }
    }
}

impl fmt::Display for ReadStep {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let measured =
            |value: Option<f32>, unit: &str| value.map(|it| format!("{}{unit}", (it.abs() * 100.0).round() / 100.0));
        let parts = [
            self.route.as_ref().map(|(route, side)| match side {
                Some(side) => format!("{route} {}", side_name(*side)),
                None => route.clone(),
            }),
            self.count.map(|count| {
                if count == 1 {
                    "once".into()
                } else {
                    format!("{count} times")
                }
            }),
            measured(self.distance, " m"),
            measured(self.speed, " m/s"),
            measured(self.turn, if self.turn > Some(0.0) { "° left" } else { "° right" }),
            measured(self.seconds, " s"),
        ];
        formatter.write_str(&self.action.describe(parts.into_iter().flatten()))
    }
}

pub(super) fn side_name(side: Side) -> &'static str {
    ["left", "right"][side as usize]
}

pub(super) fn side_named(name: &str) -> Option<Side> {
    Side::BOTH.into_iter().find(|&side| side_name(side) == name)
}
