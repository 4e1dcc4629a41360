//! Rigid transforms and joint hierarchies.

use std::ops::Mul;

use bytemuck::Zeroable;
use glam::{Quat, Vec3, Vec3A, Vec4};
use serde::{Deserialize, Serialize};

use crate::fk;

/// A rotation followed by a translation. Importers fold units and scale into translations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Zeroable)]
pub struct Transform {
    /// Metres.
    pub translation: Vec3,
    /// Unit length.
    pub rotation: Quat,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// Rotates by `rotation`, then moves by `translation`.
    pub const fn new(translation: Vec3, rotation: Quat) -> Self {
        Self { translation, rotation }
    }

    /// The transform that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(
            Self::new(Vec3::ZERO, rotation).transform_point(-self.translation),
            rotation,
        )
    }

    /// Where `point` lands.
    #[inline]
    pub fn transform_point(self, point: Vec3) -> Vec3 {
        // Half the steps of `Quat * Vec3`, which allows for any length. Every pose is made of this.
        let axis = Vec3A::from_vec4(self.rotation.into());
        let point = Vec3A::from(point);
        let twice = axis.cross(point + point);
        (Vec3A::from(self.translation) + (point + twice * self.rotation.w + axis.cross(twice))).into()
    }

    /// Whether it holds no infinity and no NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        // Only those survive a product with zero.
        (Vec4::from(self.rotation) * 0.0 + self.translation.extend(0.0) * 0.0) == Vec4::ZERO
    }

    /// The transform `fraction` of the way to `other`, by the shorter arc.
    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        Self::new(
            self.translation.lerp(other.translation, fraction),
            self.rotation.slerp(other.rotation, fraction),
        )
    }
}

impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.transform_point(child.translation), self.rotation * child.rotation)
    }
}

/// One bone of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// The name that its file gave it.
    pub name: String,
    /// Always a lower index than the joint's own.
    pub parent: Option<usize>,
    /// The rest pose, relative to the parent.
    pub rest: Transform,
}

/// A joint hierarchy, parents first. It may have several roots.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skeleton {
    /// Every joint. A pose is a slice of transforms in this order.
    pub joints: Vec<Joint>,
}

impl Skeleton {
    /// The index of the joint with exactly this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// The rest pose, each joint relative to its parent.
    pub fn rest_local(&self) -> Vec<Transform> {
        self.joints.iter().map(|joint| joint.rest).collect()
    }

    /// The rest pose in world space.
    pub fn rest_world(&self) -> Vec<Transform> {
        self.to_world(&self.rest_local())
    }

    /// Forward kinematics.
    pub fn to_world(&self, pose_local: &[Transform]) -> Vec<Transform> {
        let parents = self.joints.iter().map(|joint| joint.parent);
        fk::to_world(parents.take(pose_local.len()).enumerate(), pose_local)
    }

    /// The parent of `joint`, then its parent, and so on up to a root.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.joints[joint].parent, |&ancestor| self.joints[ancestor].parent)
    }

    /// Forward kinematics of one joint.
    pub fn joint_world(&self, pose_local: &[Transform], joint: usize) -> Transform {
        self.ancestors(joint)
            .fold(pose_local[joint], |below, ancestor| pose_local[ancestor] * below)
    }

    /// The inverse of [`Skeleton::to_world`].
    pub fn to_local(&self, pose_world: &[Transform]) -> Vec<Transform> {
        let relative = |(joint, &world): (&Joint, &Transform)| {
            joint
                .parent
                .map_or(world, |parent| pose_world[parent].inverse() * world)
        };
        self.joints.iter().zip(pose_world).map(relative).collect()
    }
}
