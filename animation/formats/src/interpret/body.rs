//! Measures of one pose of a humanoid that hold in any orientation and unit.

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::{angle_between, basis};
use kinegraph_motion::{Humanoid, Transform};

pub(super) struct Body<'a> {
    humanoid: &'a Humanoid,
    world: &'a [Transform],
}

impl<'a> Body<'a> {
    pub(super) fn new(humanoid: &'a Humanoid, world: &'a [Transform]) -> Self {
        Self { humanoid, world }
    }

    pub(super) fn at(&self, joint: usize) -> Vec3 {
        self.world[joint].translation
    }

    fn hip_joints(&self) -> [Vec3; 2] {
        self.humanoid.legs.each_ref().map(|leg| self.at(leg.upper))
    }

    fn shoulder_joints(&self) -> [Vec3; 2] {
        self.humanoid.arms.each_ref().map(|arm| self.at(arm.upper))
    }

    /// Midway between the hip joints.
    pub(super) fn pelvis(&self) -> Vec3 {
        middle(self.hip_joints())
    }

    /// From the pelvis to midway between the shoulders.
    pub(super) fn trunk(&self) -> Vec3 {
        middle(self.shoulder_joints()) - self.pelvis()
    }

    /// From between the ankles to between the shoulders.
    pub(super) fn up(&self) -> Vec3 {
        let ankles = middle(self.humanoid.legs.each_ref().map(|leg| self.at(leg.foot)));
        (middle(self.shoulder_joints()) - ankles).normalize_or(Vec3::Y)
    }

    pub(super) fn across_hips(&self) -> Vec3 {
        let [left, right] = self.hip_joints();
        left - right
    }

    pub(super) fn across_shoulders(&self) -> Vec3 {
        let [left, right] = self.shoulder_joints();
        left - right
    }

    pub(super) fn left(&self) -> Vec3 {
        (self.across_hips() + self.across_shoulders()).normalize_or(Vec3::X)
    }

    /// Takes +X to the body's left and +Y to its up.
    pub(super) fn orientation(&self) -> Quat {
        basis(self.left(), self.up())
    }

    pub(super) fn leg_length(&self) -> f32 {
        self.humanoid.leg_length(self.world)
    }

    /// From the ankles to the base of the skull along the bones, so much the same in every pose.
    pub(super) fn stature(&self) -> f32 {
        let Humanoid { spine, neck, head, .. } = self.humanoid;
        let mut length = self.leg_length();
        let mut below = self.pelvis();
        for &joint in spine.iter().chain(neck).chain([head]) {
            length += below.distance(self.at(joint));
            below = self.at(joint);
        }
        length
    }

    /// As in a T-pose.
    pub(super) fn holds_arms_out(&self) -> bool {
        let arms = self.humanoid.arms.iter().zip([self.left(), -self.left()]);
        arms.map(|(arm, out)| angle_between(self.at(arm.hand) - self.at(arm.upper), out))
            .all(|angle| angle < 10_f32.to_radians())
    }

    /// Whether this could be a rest pose: straight, alike on both sides, head up, legs down and toes forward.
    pub(super) fn stands(&self) -> bool {
        let to_body = self.orientation().conjugate();
        let at = |joint: usize| to_body * (self.at(joint) - self.pelvis());
        let points = |from: usize, to: usize, direction: Vec3, degrees: f32| {
            (at(to) - at(from)).normalize_or_zero().dot(direction) > degrees.to_radians().cos()
        };
        let Humanoid {
            arms: [left_arm, right_arm],
            legs: legs @ [left_leg, right_leg],
            ..
        } = self.humanoid;
        let legs_hang = legs.iter().all(|leg| {
            points(leg.upper, leg.lower, Vec3::NEG_Y, 35.0)
                && points(leg.lower, leg.foot, Vec3::NEG_Y, 35.0)
                && leg.toes.is_none_or(|toes| points(leg.foot, toes, Vec3::Z, 80.0))
        });
        let arms_out = points(left_arm.upper, left_arm.hand, Vec3::new(0.8, -0.6, 0.0), 70.0);
        let pairs = [
            (left_leg.lower, right_leg.lower),
            (left_leg.foot, right_leg.foot),
            (left_arm.lower, right_arm.lower),
            (left_arm.hand, right_arm.hand),
        ];
        let mirrors = |&(left, right): &(usize, usize)| {
            at(left).distance(at(right) * Vec3::new(-1.0, 1.0, 1.0)) < 0.08 * self.stature()
        };
        let is_straight = angle_between(self.trunk(), self.up()) < 20_f32.to_radians()
            && points(self.humanoid.hips, self.humanoid.head, Vec3::Y, 30.0);
        legs_hang && arms_out && is_straight && pairs.iter().all(mirrors)
    }
}

fn middle([left, right]: [Vec3; 2]) -> Vec3 {
    left.midpoint(right)
}
