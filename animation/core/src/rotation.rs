//! Rotation helpers that stay exact near zero and defined at half a turn.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Quat, Vec3};

/// Axis times angle in radians, by the shorter arc. The inverse of `Quat::from_scaled_axis`.
pub fn log(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = rotation.xyz().length();
    if sine < 1e-8 {
        2.0 * rotation.xyz()
    } else {
        rotation.xyz() * (2.0 * sine.atan2(rotation.w) / sine)
    }
}

/// A track of rotations as the running sum of its steps, which filters can treat as a path.
pub fn unrolled(rotations: impl IntoIterator<Item = Quat>) -> Vec<Vec3> {
    let mut last: Option<(Quat, Vec3)> = None;
    let advance = |rotation: Quat| {
        let sum = last.map_or(Vec3::ZERO, |(before, sum)| sum + log(rotation * before.conjugate()));
        last = Some((rotation, sum));
        sum
    };
    rotations.into_iter().map(advance).collect()
}

/// The part of `rotation` that turns about the unit `axis`, in radians from -π to π.
pub fn twist_angle(rotation: Quat, axis: Vec3) -> f32 {
    wrap_angle(2.0 * rotation.xyz().dot(axis).atan2(rotation.w))
}

/// The same angle from -π to π.
pub fn wrap_angle(radians: f32) -> f32 {
    if radians.abs() <= PI {
        radians
    } else {
        (radians + PI).rem_euclid(TAU) - PI
    }
}

/// The angle between two vectors of any length, in radians. Zero if either is zero.
pub fn angle_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b))
}

/// The least rotation that turns the direction of `from` into that of `to`. Identity if either is zero.
///
/// `Quat::from_rotation_arc` ignores angles under a milliradian, which is a millimetre at the end of a leg.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else {
        return Quat::IDENTITY;
    };
    let normal = from.cross(to);
    if from.dot(to) > 0.0 {
        return Quat::from_vec4(normal.extend(1.0 + from.dot(to))).normalize();
    }
    let axis = if normal.length() > 1e-7 {
        normal.normalize()
    } else {
        from.any_orthonormal_vector()
    };
    Quat::from_axis_angle(axis, angle_between(from, to))
}

/// The rotation that takes +X to `along` and +Y as near to `across` as it can. Neither needs unit length.
pub fn basis(along: Vec3, across: Vec3) -> Quat {
    let x = along.normalize_or(Vec3::X);
    let z = x.cross(across.normalize_or_zero());
    let z = if z.length() > 1e-4 {
        z.normalize()
    } else {
        x.any_orthonormal_vector()
    };
    Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_takes_the_shorter_arc_and_keeps_tiny_angles() {
        assert!(log(Quat::from_rotation_y(1.5 * PI)).abs_diff_eq(Vec3::Y * -0.5 * PI, 1e-5));
        assert!(log(Quat::from_rotation_x(1e-6)).abs_diff_eq(Vec3::X * 1e-6, 1e-10));
    }

    #[test]
    fn arc_handles_tiny_opposite_and_zero_vectors() {
        for to in [Vec3::new(1.0, 1e-4, 0.0), Vec3::NEG_X, Vec3::Z] {
            assert!((arc(Vec3::X, to) * Vec3::X).abs_diff_eq(to.normalize(), 1e-6));
        }
        assert_eq!(arc(Vec3::ZERO, Vec3::X), Quat::IDENTITY);
    }

    #[test]
    fn basis_of_parallel_vectors_still_points_along_the_first() {
        assert!((basis(Vec3::Y, Vec3::Y) * Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));
    }

    #[test]
    fn twist_ignores_swing() {
        let rotation = Quat::from_rotation_x(1.0) * Quat::from_rotation_y(-0.7);
        assert!((twist_angle(rotation, Vec3::Y) + 0.7).abs() < 1e-5);
    }
}
