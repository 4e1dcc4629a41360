//! Euler curves without jumps, for the formats that cannot store quaternions.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3, Quat};

/// Turns successive rotations into angles about X, Y and Z that compose as `Rz Ry Rx`.
#[derive(Clone, Copy, Default)]
pub(crate) struct EulerTrack {
    previous: DVec3,
    /// What `previous` was made from. Many joints never move.
    rotation: Quat,
}

impl EulerTrack {
    /// Of all the angles in degrees that give `rotation`, those nearest the last. Spins go on past 180°.
    pub(crate) fn next_degrees(&mut self, rotation: Quat) -> DVec3 {
        if std::mem::replace(&mut self.rotation, rotation) == rotation {
            return self.previous * (180.0 / PI);
        }
        let m = DMat3::from_quat(rotation.as_dquat().normalize());
        let cosine = m.x_axis.truncate().length();
        let y = (-m.x_axis.z).atan2(cosine);
        let (x, z) = if cosine < 1e-5 {
            // In gimbal lock only the sum of X and Z matters, so Z stays where it was.
            let about_x = DMat3::from_rotation_y(-y) * DMat3::from_rotation_z(-self.previous.z) * m;
            (about_x.y_axis.z.atan2(about_x.y_axis.y), self.previous.z)
        } else {
            (m.y_axis.z.atan2(m.z_axis.z), m.x_axis.y.atan2(m.x_axis.x))
        };
        // Nothing else can then be nearer.
        if DVec3::new(x, y, z).distance_squared(self.previous) < 1.0 {
            self.previous = DVec3::new(x, y, z);
            return self.previous * (180.0 / PI);
        }

        let unwrap = |angles: DVec3| angles + ((self.previous - angles) / TAU).round() * TAU;
        let [plain, flipped] = [DVec3::new(x, y, z), DVec3::new(x + PI, PI - y, z + PI)].map(unwrap);
        let flip = flipped.distance_squared(self.previous) < plain.distance_squared(self.previous);
        self.previous = if flip { flipped } else { plain };
        self.previous * (180.0 / PI)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn spins_about_any_axis_are_exact_and_pass_through_gimbal_lock_without_a_jump() {
        for axis in Vec3::AXES {
            let mut track = EulerTrack::default();
            for step in 0..100 {
                let degrees = track.next_degrees(Quat::from_axis_angle(axis, (step as f32 * 10.0).to_radians()));
                assert!(
                    degrees.as_vec3().abs_diff_eq(axis * step as f32 * 10.0, 0.01),
                    "{axis} {step} {degrees}"
                );
            }
        }
    }
}
