//! Moves in one place: peeking over cover, stooping, and lying down from a seat.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3, vec3};

use super::Choreography;
use super::track::Key;
use crate::Side;

/// Metres from the hips up to the eyes, when leaning a little.
const EYES: f32 = 0.66;

impl Choreography {
    /// Rises from a crouch until the eyes are above a height, looks, and sinks again.
    pub fn peek(&mut self, height: f32) {
        let crouched = self.hips.last().1.at;
        let raised =
            crouched.with_y((height + 0.12 - EYES).clamp(crouched.y + 0.08, self.standing.max(crouched.y + 0.08)));
        self.pose(0.15, crouched, 0.6);
        self.swing_arms(0.15, -0.1, 0.2);
        self.pose(0.85, raised, 0.35);
        self.pose(1.7, raised + Vec3::X * 0.03, 0.33);
        self.pose(2.2, crouched, 0.7);
        self.now += 2.3;
    }

    /// Bends the knees and the back to put a palm on a low point ahead from one time to another, and stands again.
    pub fn stoop(&mut self, side: Side, point: Vec3, [start, end]: [f32; 2]) {
        let between = self.sole(Side::Left).midpoint(self.sole(Side::Right));
        let height = point.y - between.y;
        let lean = (1.45 - 0.7 * height).min(1.35);
        // The shoulders are then most of an arm above the point.
        let hips = between + vec3(0.0, (height + 0.4).clamp(0.45, 0.85), -0.17);
        self.pose(start, hips, lean);
        self.pose(end, hips + Vec3::Y * 0.005, lean);
        self.swing_arms(start, 0.5, 0.35);
        self.hand(side, [0.15, start], point, Vec3::Y * 0.1, 0.0);
        self.release(side, end, vec3(0.1 * side.sign(), 0.25, 0.0));
        self.now += end;
        self.settle(0.9);
    }

    /// From sitting on an edge at z = 0 and facing away from it, swings the legs up and lies back along it. The head goes
    /// to the left of one who faces the edge if `way` is 1, and to the right if it is -1.
    pub fn lie_back(&mut self, height: f32, inwards: f32, way: f32) {
        let seated = self.hips.last().1;
        let yaw = -way * FRAC_PI_2;
        let yaw = seated.turn.y + crate::rotation::wrap_angle(yaw - seated.turn.y);
        let hips = |share: f32, pitch: f32, curl: f32| Key {
            at: seated.at.lerp(vec3(seated.at.x, height + 0.11, inwards), share),
            turn: vec3(pitch, seated.turn.y + (yaw - seated.turn.y) * share, 0.0),
            amount: curl,
        };
        for (seconds, key) in [
            (0.7, hips(0.45, -0.5, 0.35)),
            (1.4, hips(1.0, -0.9, 0.5)),
            (2.4, hips(1.0, -FRAC_PI_2 + 0.03, 0.0)),
        ] {
            self.hips.key(self.now + seconds, key);
        }
        self.swing_arms(0.8, 0.5, 0.3);
        self.swing_arms(2.4, 0.2, 0.12);
        for side in Side::BOTH {
            let foot = |key: Key, ahead: f32, up: f32, pitch: f32| Key {
                at: key.at.with_y(height + up)
                    + Quat::from_rotation_y(key.turn.y) * vec3(0.11 * side.sign(), 0.0, ahead),
                turn: vec3(pitch, key.turn.y, 0.0),
                amount: 0.0,
            };
            let track = &mut self.feet[side as usize];
            track.hold(self.now + 0.2);
            track.key(self.now + 0.8, foot(hips(0.45, 0.0, 0.0), 0.68, 0.08, -0.3));
            track.key(self.now + 1.4, foot(hips(1.0, 0.0, 0.0), 0.7, 0.03, -0.4));
            track.key(self.now + 2.4, foot(hips(1.0, 0.0, 0.0), 0.92, 0.05, -1.0));
        }
        self.now += 2.5;
    }
}
