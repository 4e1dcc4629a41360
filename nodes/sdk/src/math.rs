//! Just enough vector maths. Fields are public, so any maths crate converts in a line.

use std::ops::{Add, AddAssign, Mul, Sub};

/// A point or a direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    /// From its components.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    pub fn cross(self, other: Self) -> Self {
        let Self { x, y, z } = self;
        Self::new(
            y * other.z - z * other.y,
            z * other.x - x * other.z,
            x * other.y - y * other.x,
        )
    }

    /// Its length.
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Its direction, or zero if it has none.
    pub fn normalize_or_zero(self) -> Self {
        Some(self.length().recip())
            .filter(|scale| scale.is_finite())
            .map_or(Self::default(), |scale| self * scale)
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, scale: f32) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

/// A rotation, as a quaternion of unit length. `a * b` rotates by `b` and then by `a`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Quat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl Default for Quat {
    fn default() -> Self {
        Self::from_parts(Vec3::default(), 1.0)
    }
}

impl Quat {
    /// About `axis`, which may have any length. No axis gives no rotation.
    pub fn from_axis_angle(axis: Vec3, radians: f32) -> Self {
        let axis = axis.normalize_or_zero();
        let (sine, cosine) = (radians / 2.0).sin_cos();
        if axis == Vec3::default() {
            Self::default()
        } else {
            Self::from_parts(axis * sine, cosine)
        }
    }

    /// The rotation that undoes this one.
    pub fn inverse(self) -> Self {
        Self::from_parts(self.vector() * -1.0, self.w)
    }

    fn from_parts(Vec3 { x, y, z }: Vec3, w: f32) -> Self {
        Self { x, y, z, w }
    }

    fn vector(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl Mul for Quat {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        let a = self.vector();
        let b = first.vector();
        Self::from_parts(b * self.w + a * first.w + a.cross(b), self.w * first.w - a.dot(b))
    }
}

impl Mul<Vec3> for Quat {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        let twice = self.vector().cross(point) * 2.0;
        point + twice * self.w + self.vector().cross(twice)
    }
}

/// A rotation followed by a translation. `parent * child` puts a child's transform in its parent's space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// Metres.
    pub translation: Vec3,
    /// The host normalises it.
    pub rotation: Quat,
}

impl Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self {
            translation: self * child.translation,
            rotation: self.rotation * child.rotation,
        }
    }
}

impl Mul<Vec3> for Transform {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.translation + self.rotation * point
    }
}
