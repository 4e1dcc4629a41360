//! Rotations as the numbers that are keyed, without flips.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, Quat, Vec3, Vec4};

/// A quaternion `x, y, z, w`, or degrees about X, Y and Z that are applied in some order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RotationMode(Option<[usize; 3]>);

impl RotationMode {
    /// Four numbers.
    pub const QUATERNION: Self = Self(None);
    /// Every Euler order. `XYZ` turns about X first, then about the unturned Y and Z, as in Blender and Maya.
    pub const EULERS: [Self; 6] = [
        Self(Some([0, 1, 2])),
        Self(Some([0, 2, 1])),
        Self(Some([1, 0, 2])),
        Self(Some([1, 2, 0])),
        Self(Some([2, 0, 1])),
        Self(Some([2, 1, 0])),
    ];

    /// The mode of this [`RotationMode::name`], in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::EULERS
            .into_iter()
            .chain([Self::QUATERNION])
            .find(|mode| mode.name().eq_ignore_ascii_case(name.trim()))
    }

    /// `quaternion`, or an order such as `XYZ`.
    pub fn name(self) -> String {
        self.0.map_or("quaternion".into(), |order| {
            order.iter().map(|&axis| ['X', 'Y', 'Z'][axis]).collect()
        })
    }

    /// How many numbers a key has.
    pub fn width(self) -> usize {
        if self.0.is_some() { 3 } else { 4 }
    }

    /// The value of no rotation.
    pub fn rest(self) -> Vec4 {
        if self.0.is_some() { Vec4::ZERO } else { Vec4::W }
    }

    /// The rotation that a value stands for.
    pub fn rotation(self, value: Vec4) -> Quat {
        let Some(order) = self.0 else {
            return Quat::from_vec4(value.normalize_or(Vec4::W));
        };
        let [first, second, third] =
            order.map(|axis| Quat::from_axis_angle(Vec3::AXES[axis], value[axis].to_radians()));
        third * second * first
    }

    /// Of all the values that stand for `rotation`, the one nearest to `previous`.
    pub fn value(self, rotation: Quat, previous: Vec4) -> Vec4 {
        let Some(order @ [i, j, k]) = self.0 else {
            let value = Vec4::from(rotation.normalize());
            return if value.dot(previous) < 0.0 { -value } else { value };
        };
        let previous = DVec3::from_array(order.map(|axis| f64::from(previous[axis]).to_radians()));
        let rotation = rotation.as_dquat().normalize();
        let handedness = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
        let turned = rotation * DVec3::AXES[i];
        let clearance = turned[i].hypot(turned[j]);
        let second = (-handedness * turned[k]).atan2(clearance);
        // In gimbal lock the first and the third angle do the same, so the third is held.
        let third = if clearance < 1e-5 {
            previous.z
        } else {
            (handedness * turned[j]).atan2(turned[i])
        };
        let about = |axis: usize, angle: f64| DQuat::from_axis_angle(DVec3::AXES[axis], angle);
        let rest = about(j, -second) * about(k, -third) * rotation;
        let first = 2.0 * rest.xyz()[i].atan2(rest.w);
        let candidates = [
            DVec3::new(first, second, third),
            DVec3::new(first + PI, PI - second, third + PI),
        ]
        .map(|angles| angles - ((angles - previous) / TAU).round() * TAU);
        let nearest = candidates[usize::from(candidates[1].distance(previous) < candidates[0].distance(previous))];
        let mut value = Vec4::ZERO;
        (0..3).for_each(|place| value[order[place]] = nearest[place].to_degrees() as f32);
        value
    }

    /// The cosine of the middle angle: 1 far from gimbal lock, and 0 in it.
    pub(crate) fn clearance(self, rotation: Quat) -> f32 {
        self.0.map_or(1.0, |[i, _, k]| {
            (1.0 - (rotation * Vec3::AXES[i])[k].powi(2)).max(0.0).sqrt()
        })
    }

    /// Enough decimals for about a micrometre at arm's length.
    pub(crate) fn decimals(self) -> i32 {
        if self.0.is_some() { 4 } else { 6 }
    }
}
