//! Where the palms, soles and seat of a character are.

use glam::Vec3;

use super::{Part, Reach};
use crate::body::{Body, Touch};
use crate::{Character, Clip, NotHumanoid, Transform};

/// A character measured for [`Reach`] and for attached props, from its mesh or, without one, from its joints.
pub struct Parts<'a> {
    pub(crate) body: Body<'a>,
    pub(crate) touch: Touch,
}

impl<'a> Parts<'a> {
    /// The parts of a humanoid.
    pub fn of(character: &'a Character) -> Result<Self, NotHumanoid> {
        Body::new(character).map(|body| Self {
            touch: Touch::new(&body, character),
            body,
        })
    }

    /// The parts of a clip's own character. A bare skeleton's soles are read from the motion.
    pub fn of_clip(clip: &'a Clip) -> Result<Self, NotHumanoid> {
        Body::of_clip(clip).map(|body| Self {
            touch: Touch::new(&body, &clip.character),
            body,
        })
    }

    /// The middle of a palm or a sole, or the seat, which is straight below the hips.
    ///
    /// Its axes are the world's when the character stands in a T-pose with its palms down.
    pub fn frame(&self, part: Part, pose_world: &[Transform]) -> Transform {
        let body = &self.body;
        let hips = self.body.humanoid.hips;
        match part {
            Part::Hand(side) => pose_world[body.humanoid.arms[side as usize].hand] * self.touch.palms[side as usize],
            Part::Foot(side) => {
                let foot = body.foot_pose(pose_world, side as usize);
                Transform::new(body.soles[side as usize].middle_world(&foot), foot.turn)
            }
            Part::Hips => {
                let seat = pose_world[hips].translation - Vec3::Y * self.touch.seat_drop;
                Transform::new(seat, body.turn(pose_world, hips))
            }
        }
    }

    /// The space of a prop that `carrier` carries: a [`Parts::frame`], but between the hip joints for the hips.
    pub fn carrying(&self, carrier: Option<Part>, pose_world: &[Transform]) -> Transform {
        match carrier {
            None => Transform::IDENTITY,
            Some(Part::Hips) => Transform::new(
                self.body.hip_centre(pose_world),
                self.frame(Part::Hips, pose_world).rotation,
            ),
            Some(part) => self.frame(part, pose_world),
        }
    }

    /// Where a reach's point is in one pose.
    pub fn target(&self, reach: &Reach, pose_world: &[Transform]) -> Vec3 {
        self.carrying(reach.carrier, pose_world).transform_point(reach.position)
    }

    /// From the part that a reach places to its point.
    pub(super) fn miss(&self, reach: &Reach, pose_world: &[Transform]) -> Vec3 {
        self.target(reach, pose_world) - self.frame(reach.part, pose_world).translation
    }
}
