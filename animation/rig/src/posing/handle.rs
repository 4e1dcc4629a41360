//! The parts of a body that can be dragged.

use kinegraph_motion::Humanoid;

/// A joint that can be dragged, and then stays pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Handle {
    Hips,
    Chest,
    Head,
    LeftElbow,
    RightElbow,
    LeftHand,
    RightHand,
    LeftKnee,
    RightKnee,
    LeftFoot,
    RightFoot,
}

impl Handle {
    /// In the order of their numbers.
    pub const ALL: [Self; 11] = [
        Self::Hips,
        Self::Chest,
        Self::Head,
        Self::LeftElbow,
        Self::RightElbow,
        Self::LeftHand,
        Self::RightHand,
        Self::LeftKnee,
        Self::RightKnee,
        Self::LeftFoot,
        Self::RightFoot,
    ];

    /// Such as `left_hand`.
    pub fn name(self) -> &'static str {
        [
            "hips",
            "chest",
            "head",
            "left_elbow",
            "right_elbow",
            "left_hand",
            "right_hand",
            "left_knee",
            "right_knee",
            "left_foot",
            "right_foot",
        ][self as usize]
    }

    /// The handle of this [`Handle::name`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|handle| handle.name() == name)
    }

    /// The joint that it sits on.
    pub fn joint(self, humanoid: &Humanoid) -> usize {
        let side = (self as usize + 1) % 2;
        match self {
            Self::Hips => humanoid.hips,
            Self::Chest => humanoid.chest(),
            Self::Head => humanoid.head,
            Self::LeftElbow | Self::RightElbow => humanoid.arms[side].lower,
            Self::LeftHand | Self::RightHand => humanoid.arms[side].hand,
            Self::LeftKnee | Self::RightKnee => humanoid.legs[side].lower,
            Self::LeftFoot | Self::RightFoot => humanoid.legs[side].foot,
        }
    }
}
