//! Which way a hand lies.

use glam::{Quat, Vec3};

use super::Body;
use crate::Side;
use crate::rotation::basis;

/// A hand's axes at rest.
pub struct Palm {
    /// From the wrist to the knuckles.
    pub along: Vec3,
    /// Across the knuckles, towards the thumb.
    pub thumbward: Vec3,
    /// Out of the palm.
    pub normal: Vec3,
}

impl Palm {
    /// From the knuckles where there are enough, and otherwise as a neutral wrist holds it.
    pub fn new(body: &Body, side: Side) -> Self {
        let arm = &body.humanoid.arms[side as usize];
        let forearm = body.bone(arm.lower, arm.hand).normalize_or_zero();
        let knuckles: Vec<Vec3> = arm.fingers[1..]
            .iter()
            .filter_map(|finger| Some(body.bone(arm.hand, *finger.first()?)))
            .collect();
        let neutral = body.elbow_hinge(side).cross(forearm);
        let (along, thumbward) = match knuckles[..] {
            [first, .., last] => (knuckles.iter().sum::<Vec3>().normalize_or(forearm), first - last),
            _ => (forearm, neutral),
        };
        let thumbward = thumbward.reject_from_normalized(along).normalize_or(neutral);
        Self {
            along,
            thumbward,
            normal: along.cross(thumbward) * side.sign(),
        }
    }

    /// Takes +X along the hand, and +Y towards the thumb.
    pub fn rotation(&self) -> Quat {
        basis(self.along, self.thumbward)
    }
}
