//! Which joint of a skeleton is which part of a human body.

mod bodies;
mod detect;
mod digits;
mod fallbacks;
mod helpers;
mod limbs;
pub(crate) mod map_parse;
pub(crate) mod map_write;
pub(crate) mod names;
mod parts;
mod skin;
pub(crate) mod tree;

pub use bodies::{Performer, detect_skinned, performers};
pub use detect::detect;
pub use map_parse::{MapError, parse_map};
pub use map_write::{joint_labels, write_map};
pub(crate) use names::is_held_name;
use serde::{Deserialize, Serialize};
pub use skin::skin_centres;

use crate::Transform;

/// The character's own left or right. `side as usize` indexes every pair in this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    /// On +X at rest.
    Left,
    /// On -X at rest.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The opposite side.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }

    /// `left` or `right`.
    pub fn name(self) -> &'static str {
        parts::SIDE_NAMES[self as usize]
    }

    /// The sign of X on this side at rest.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

/// Joint indices by body part. Unmapped joints may lie between mapped ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Humanoid {
    /// The bone above the hips that game engines read root motion from.
    pub root: Option<usize>,
    /// The joint that carries both the legs and the spine.
    pub hips: usize,
    /// From just above the hips up to the chest.
    pub spine: Vec<usize>,
    /// From just above the chest to just below the head. May be empty.
    pub neck: Vec<usize>,
    /// The skull.
    pub head: usize,
    /// Left, then right.
    pub arms: [Arm; 2],
    /// Left, then right.
    pub legs: [Leg; 2],
    /// Joints that take a share of the roll of the limb segment they hang from.
    pub twists: Vec<usize>,
    /// Joints that copy another's world transform, as Unreal's `ik_foot_l` does.
    pub ik: Vec<Follower>,
    /// Joints outside the body's hierarchy that keep their rest offset from a body joint.
    pub attached: Vec<Follower>,
}

/// A joint that moves with one that is not its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follower {
    /// The joint that is driven.
    pub joint: usize,
    /// The body joint that it follows.
    pub leader: usize,
}

/// The joints of one arm.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    /// The collarbone.
    pub collar: Option<usize>,
    /// At the shoulder.
    pub upper: usize,
    /// At the elbow.
    pub lower: usize,
    /// At the wrist.
    pub hand: usize,
    /// Thumb to little finger, each up to three joints from the knuckle outwards.
    pub fingers: [Vec<usize>; 5],
    /// The palm bone that carries each finger. The thumb's is the first of its `fingers`, so is `None` here.
    pub metacarpals: [Option<usize>; 5],
}

/// The joints of one leg.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    /// At the hip.
    pub upper: usize,
    /// At the knee.
    pub lower: usize,
    /// At the ankle.
    pub foot: usize,
    /// At the ball of the foot.
    pub toes: Option<usize>,
}

impl Humanoid {
    /// The joint that carries the arms and the neck.
    pub fn chest(&self) -> usize {
        self.spine.last().copied().unwrap_or(self.hips)
    }

    /// Thigh plus shin in metres, the mean of both sides, in any world pose.
    pub fn leg_length(&self, pose_world: &[Transform]) -> f32 {
        let bone = |from: usize, to: usize| pose_world[from].translation.distance(pose_world[to].translation);
        self.legs
            .iter()
            .map(|leg| bone(leg.upper, leg.lower) + bone(leg.lower, leg.foot))
            .sum::<f32>()
            / 2.0
    }
}
