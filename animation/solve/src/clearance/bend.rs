//! How far an arm is turned from its performance.

use std::ops::{Add, Mul, Sub};

use glam::{IVec3, Vec3};

/// Radians.
pub(super) const MAX_SHOULDER_TURN: f32 = 1.3;

/// Turns of the three joints. The shoulder's is in the chest's space and the wrist's in the forearm's, so that they change
/// slowly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bend {
    pub shoulder: Vec3,
    pub elbow: f32,
    pub wrist: Vec3,
}

impl Bend {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    pub fn size(self) -> f32 {
        self.shoulder.length().max(self.elbow.abs()).max(self.wrist.length())
    }

    /// The largest turns of the shoulder about each of 18 axes, and of the wrist about each of 6.
    pub fn ways() -> impl Iterator<Item = Self> {
        let grid = (0..27).map(|at| IVec3::new(at % 3, at / 3 % 3, at / 9) - 1);
        let axes = move |steps: i32| {
            let axes = grid.clone().filter(move |axis| axis.length_squared() == steps);
            axes.map(|axis| MAX_SHOULDER_TURN * axis.as_vec3().normalize())
        };
        let shoulder = axes(1).chain(axes(2)).map(|shoulder| Self {
            shoulder,
            ..Self::default()
        });
        // A wrist cannot go as far.
        shoulder.chain(axes(1).map(|axis| Self {
            wrist: 0.6 * axis,
            ..Self::default()
        }))
    }

    pub fn unless_tiny(self) -> Self {
        if self.size() < 1e-3 { Self::default() } else { self }
    }

    /// As near to `other` as a turn of `radians` gets.
    pub fn towards(self, other: Self, radians: f32) -> Self {
        let gap = other - self;
        if gap.size() <= radians {
            other
        } else {
            self + gap * (radians / gap.size())
        }
    }
}

impl Add for Bend {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            shoulder: self.shoulder + other.shoulder,
            elbow: self.elbow + other.elbow,
            wrist: self.wrist + other.wrist,
        }
    }
}

impl Mul<f32> for Bend {
    type Output = Self;

    fn mul(self, share: f32) -> Self {
        Self {
            shoulder: self.shoulder * share,
            elbow: self.elbow * share,
            wrist: self.wrist * share,
        }
    }
}

impl Sub for Bend {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}
