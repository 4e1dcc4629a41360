//! Moves of the feet alone: stairs, a box, an obstacle and a drop.

use glam::vec3;

use super::Choreography;
use super::choreography::STANCE;
use crate::Side;

const GRAVITY: f32 = 9.81;
/// A step on the level takes these seconds, and so many more for each metre that it rises.
const STEP_SECONDS: [f32; 2] = [0.5, 0.35];
/// Both feet are down for this share of it.
const BOTH_DOWN: f32 = 0.18;

impl Choreography {
    /// The foot that is farther back.
    pub(super) fn trailing(&self) -> Side {
        Side::BOTH[usize::from(self.sole(Side::Right).z <= self.sole(Side::Left).z)]
    }

    /// One step to a height and a distance along the way. The foot goes at least as high as `over`.
    pub(super) fn step(&mut self, side: Side, [z, y]: [f32; 2], over: f32) {
        let from = self.sole(side);
        let other = self.sole(side.other());
        let to = vec3(STANCE * side.sign(), y, z);
        let rise = to.y - from.y;
        let hurdle = (over - from.y.max(to.y)).max(0.0);
        let seconds = STEP_SECONDS[0] + STEP_SECONDS[1] * (rise.abs() + 3.0 * hurdle);
        let at = |share: f32| seconds * (BOTH_DOWN + (1.0 - BOTH_DOWN) * share);
        let via = |along: f32, height: f32| from.lerp(to, along).with_y(height);
        let [early, late] = match rise {
            _ if hurdle > 0.0 => [
                (at(0.35), via(0.15, over + 0.06), 0.5),
                (at(0.7), via(0.88, over + 0.08), 0.0),
            ],
            0.04.. => [
                (at(0.33), via(0.1, from.y + 0.6 * rise + 0.03), 0.45),
                (at(0.68), via(0.62, to.y + 0.06), 0.1),
            ],
            ..-0.04 => [
                (at(0.33), via(0.38, from.y + 0.04), 0.35),
                (at(0.7), via(0.93, to.y - 0.45 * rise), 0.3),
            ],
            _ => [
                (at(0.3), via(0.2, from.y + 0.04), 0.4),
                (at(0.72), via(0.85, to.y + 0.03), -0.1),
            ],
        };
        self.foot(side, at(0.0), &[early, late, (seconds, to, 0.0)]);

        // The weight goes over the standing foot, which lifts or lowers the body.
        let step = to.y - other.y;
        let lean = 0.08 + 0.5 * step.max(rise).clamp(0.0, 0.5) + 0.3 * hurdle;
        let level = other.y
            + if step < 0.0 {
                0.3 * step
            } else {
                -0.25 * (other.y - from.y).max(0.0)
            };
        let middle = vec3(
            0.45 * other.x,
            level + self.standing,
            other.z + 0.1 * (to.z - other.z) - 0.04,
        );
        self.pose(at(0.5), middle, lean + 0.04);
        let landing = other.y.min(to.y) + self.standing - 0.02 + 0.2 * (-step).max(0.0);
        self.pose(
            seconds,
            vec3(0.1 * to.x, landing, other.z + 0.45 * (to.z - other.z) - 0.04),
            lean,
        );
        self.now += seconds;
    }

    /// Stands upright over both feet.
    pub(super) fn settle(&mut self, seconds: f32) {
        let between = self.sole(Side::Left).midpoint(self.sole(Side::Right));
        self.pose(seconds, between + vec3(0.0, self.standing, -0.04), 0.0);
        self.swing_arms(seconds, 0.0, 0.0);
        self.now += seconds;
    }

    /// Steps on each place in turn, a distance and a height, and brings the feet together on the last.
    pub fn tread(&mut self, places: &[[f32; 2]]) {
        let mut side = self.trailing();
        for &place in places.iter().chain(places.last()) {
            self.step(side, place, 0.0);
            side = side.other();
        }
        self.settle(0.3);
    }

    /// Steps over something that begins at z = 0.
    pub fn step_over(&mut self, height: f32, depth: f32) {
        let side = self.trailing();
        self.swing_arms(0.4, 0.0, 0.25);
        self.step(side, [depth + 0.2, 0.0], height);
        self.step(side.other(), [depth + 0.5, 0.0], height);
        self.step(side, [depth + 0.52, 0.0], 0.0);
        self.settle(0.3);
    }

    /// Jumps from an edge at z = 0 down to `floor`.
    pub fn jump_down(&mut self, floor: f32) {
        let start = self.sole(Side::Left).midpoint(self.sole(Side::Right));
        let drop = start.y - floor;
        let crouch = vec3(start.x, start.y + 0.68 * self.standing, start.z - 0.06);
        self.pose(0.45, crouch, 0.75);
        self.swing_arms(0.45, 0.8, 0.1);
        self.now += 0.65;

        let leaving = vec3(start.x, start.y + 0.92 * self.standing, start.z + 0.2);
        let landing = vec3(start.x, floor + 0.95 * self.standing, 0.62 + 0.2 * drop);
        let rising = 0.9;
        let flight = (rising + (rising * rising + 2.0 * GRAVITY * (leaving.y - landing.y)).sqrt()) / GRAVITY;
        let hips = |share: f32| {
            let seconds = share * flight;
            leaving
                .lerp(landing, share)
                .with_y(leaving.y + rising * seconds - GRAVITY * seconds * seconds / 2.0)
        };
        for share in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0] {
            self.pose(share * flight, hips(share), 0.45 - 0.2 * share);
        }
        self.swing_arms(0.4 * flight, -0.5, 0.7);
        for side in Side::BOTH {
            let under = |share: f32, below: f32, ahead: f32| {
                hips(share) + vec3(1.3 * STANCE * side.sign(), -below * self.standing, ahead)
            };
            let tucked = under(0.3, 0.8, -0.12);
            let way = [
                (0.3 * flight, tucked.with_y(tucked.y.max(start.y + 0.06)), 0.5),
                (0.65 * flight, under(0.65, 0.88, 0.08), 0.3),
                (flight, under(1.0, 0.0, 0.12).with_y(floor), 0.0),
            ];
            self.foot(side, 0.0, &way);
        }
        self.now += flight;
        let give = (0.15 + 0.17 * drop).min(0.45);
        self.pose(0.2, landing + vec3(0.0, -give, -0.02), 0.35 + 1.2 * give);
        self.swing_arms(0.25, -0.2, 0.3);
        self.now += 0.25;
        self.settle(0.4 + give);
    }
}
