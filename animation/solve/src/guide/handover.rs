//! Where a prop is while it is picked up, carried and put down.

use glam::Vec3;

use super::{Part, Parts};
use crate::smooth::ease;
use crate::{Handover, Transform};

/// A prop settles in a hand, or on its new place, in this long.
const SETTLING_SECONDS: f64 = 0.2;

impl Parts<'_> {
    /// What takes the meshes of the prop of this name to where they are at one time, with the body in that time's pose.
    pub fn placement(
        &self,
        name: &str,
        attach: Option<Part>,
        handovers: &[Handover],
        seconds: f64,
        pose_world: &[Transform],
    ) -> Transform {
        let mut place = self.carrying(attach, pose_world);
        for handover in handovers.iter().filter(|it| it.prop == name) {
            // Another body's palm is turned a little otherwise, and the hand makes up for that while it has the prop.
            let begins = handover.at - if handover.is_taken() { 0.0 } else { SETTLING_SECONDS };
            let share = if handover.at > 0.0 {
                ease(((seconds - begins) / SETTLING_SECONDS) as f32)
            } else {
                1.0
            };
            let pivot = Transform::new(handover.grip, glam::Quat::IDENTITY);
            let new = self.carrying(handover.to, pose_world) * handover.offset;
            place = (place * pivot).lerp(new * pivot, share)
                * Transform::new(Vec3::ZERO - handover.grip, glam::Quat::IDENTITY);
        }
        place
    }
}
