//! Moves that take the hands too: a vault, a ledge and a ladder. The prop's near side is at z = 0.

use glam::{Vec3, vec3};

use super::Choreography;
use super::choreography::STANCE;
use super::track::Key;
use crate::Side;

/// Metres from the rungs to the hips, and from the lower foot up to the higher hand.
const LADDER_ROOM: f32 = 0.46;
const LADDER_REACH: f32 = 1.55;
/// Metres from the middle of the sole to the ball of the foot, which is what stands on a rung.
const BALL: f32 = 0.05;
/// Metres that a planted foot may be behind the hips.
const TRAILING: f32 = 0.4;
const RUNG_SECONDS: f32 = 0.6;

impl Choreography {
    /// How far before the prop [`Choreography::vault`] begins.
    pub const VAULT_RUN_UP: f32 = 1.55;

    /// A side vault: one hand on the top, and both legs swung past on the other side.
    pub fn vault(&mut self, height: f32, depth: f32) {
        let push = self.trailing();
        let swing = push.other();
        // The legs go to the side of the one that swings, and the hand on the other side takes the weight.
        let out = swing.sign();
        let from = self.sole(push);
        let plant = vec3(STANCE * push.sign(), 0.0, -0.72);
        self.foot(
            push,
            0.06,
            &[(0.25, from.lerp(plant, 0.45) + Vec3::Y * 0.1, 0.3), (0.48, plant, 0.0)],
        );
        self.pose(0.48, vec3(0.0, 0.9 * self.standing, -1.0), 0.3);
        self.swing_arms(0.48, 0.3, 0.2);
        self.now += 0.48;

        let seconds = 0.62 + 0.35 * depth;
        let top = 0.26 + 0.48 * seconds;
        let lands = 0.26 + seconds;
        let hand = vec3(-0.3 * out, height, (depth / 2.0).min(0.45));
        let tipped = |at: Vec3, lean: f32, roll: f32| Key {
            at,
            turn: vec3(0.5 * lean, -0.35 * roll * out, roll * out),
            amount: 0.5 * lean,
        };
        let clear = (height + 0.3).max(self.standing + 0.08);
        for (seconds, key) in [
            (0.26, tipped(vec3(0.0, 0.98 * self.standing, -0.55), 0.6, 0.2)),
            (top, tipped(vec3(0.14 * out, clear, depth / 2.0), 0.35, 0.95)),
            (
                lands,
                tipped(vec3(0.1 * out, 0.97 * self.standing, depth + 0.58), 0.15, 0.2),
            ),
        ] {
            self.hips.key(self.now + seconds, key);
        }
        self.hand(push, [0.0, top - 0.14], hand, Vec3::Y * 0.1, 0.0);
        self.release(push, top + 0.07, vec3(0.0, 0.25, 0.6));
        self.swing_arms(top, -0.3, 0.9);
        let landing = |side: Side, beyond: f32| vec3(0.1 * out + STANCE * side.sign(), 0.0, depth + beyond);
        let way = [
            (0.24, vec3(0.25 * out, 0.35, -0.6), 0.5),
            (top - 0.16, vec3(0.6 * out, height + 0.12, -0.2), 0.2),
            (top + 0.06, vec3(0.62 * out, height + 0.16, depth + 0.45), 0.0),
            (lands, landing(swing, 0.72), 0.0),
        ];
        // A foot that the run has left far behind cannot wait for the other one to land.
        let lifts = ((self.sole(swing).z + TRAILING + Self::VAULT_RUN_UP) / 1.15).clamp(0.02, 0.48) - 0.48;
        let passing = (lifts < -0.15).then_some((0.0, vec3(STANCE * out, 0.2, -1.15), 0.6));
        self.foot(swing, lifts, &Vec::from_iter(passing.into_iter().chain(way)));
        let way = [
            (top - 0.08, vec3(0.38 * out, height + 0.03, -0.38), 0.6),
            (top + 0.15, vec3(0.42 * out, height + 0.1, depth + 0.2), 0.3),
            (lands + 0.03, vec3(0.1 * out, 0.3, depth + 0.6), 0.4),
            (lands + 0.3, landing(push, 1.22), 0.0),
        ];
        self.foot(push, 0.24, &way);
        self.now += lands;
        self.pose(0.2, vec3(0.1 * out, 0.86 * self.standing, depth + 0.88), 0.4);
        self.swing_arms(0.2, 0.0, 0.3);
        let beside = landing(swing, 1.25);
        self.foot(
            swing,
            0.38,
            &[(0.55, beside + vec3(0.0, 0.06, -0.3), 0.3), (0.75, beside, 0.0)],
        );
        self.now += 0.3;
        self.settle(0.6);
    }

    /// Presses up onto a top that is too high to step on, puts a foot beside the hands, and stands.
    pub fn mantle(&mut self, height: f32) {
        let lead = self.trailing();
        let grip = |side: Side| vec3(0.17 * side.sign(), height, 0.1);
        let floor = self.sole(lead).y;
        let stoop = ((floor + 1.05 - height) * 1.8).clamp(0.1, 1.0);
        for side in Side::BOTH {
            self.hand(side, [0.0, 0.55], grip(side), vec3(0.0, 0.1, -0.12), 0.0);
        }
        let dip = (height - floor - 1.55).clamp(0.0, 0.3) / 0.3;
        self.pose(0.55, vec3(0.0, floor + 0.98 * self.standing, -0.4 + 0.12 * dip), stoop);
        self.pose(
            0.8,
            vec3(0.0, floor + (0.86 + 0.11 * dip) * self.standing, -0.42 + 0.14 * dip),
            stoop + 0.1,
        );
        self.now += 0.8;

        let pressed = vec3(0.0, (height + 0.12).max(floor + self.standing), -0.3);
        let seconds = 0.3 + 0.9 * (pressed.y - floor - self.standing);
        self.pose(seconds, pressed, 0.95);
        for side in Side::BOTH {
            let hanging = vec3(STANCE * side.sign(), pressed.y - 0.93 * self.standing, -0.42);
            self.foot(
                side,
                0.1,
                &[(seconds, hanging.with_y(hanging.y.max(floor + 0.02)), 0.5)],
            );
        }
        self.now += seconds;

        let first = vec3(0.5 * lead.sign(), height, 0.14);
        self.foot(
            lead,
            0.0,
            &[
                (0.3, vec3(first.x * 1.2, height + 0.03, -0.42), 0.4),
                (0.48, first + vec3(0.03, 0.07, -0.12), 0.1),
                (0.62, first, 0.0),
            ],
        );
        self.pose(0.55, vec3(0.05 * lead.sign(), height + 0.36, -0.26), 1.4);
        self.now += 0.62;
        for side in Side::BOTH {
            self.release(side, if side == lead { -0.55 } else { -0.1 }, vec3(0.0, 0.2, 0.45));
        }
        let second = vec3(0.1 * lead.sign(), height, 0.32);
        self.foot(
            lead.other(),
            -0.4,
            &[
                (0.0, vec3(0.0, height - 0.3, -0.5), 0.6),
                (0.32, vec3(0.0, height + 0.06, -0.3), 0.6),
                (0.6, second, 0.0),
            ],
        );
        self.pose(0.5, vec3(0.25 * lead.sign(), height + 0.6, 0.05), 0.9);
        self.now += 0.6;
        self.settle(0.6);
    }

    /// Climbs with opposite hands and feet, until the hands are on the top rung. It needs [`Choreography::ladder_steps`].
    pub fn climb_ladder(&mut self, rungs: &[Vec3]) {
        let above = Self::rungs_to_hands(rungs);
        let grip = |rung: usize, side: Side| rungs[rung.min(rungs.len() - 1)].with_x(0.18 * side.sign());
        let out = vec3(0.0, 0.03, -0.12);
        let mut side = self.trailing();
        self.hand(side.other(), [0.0, 0.5], grip(above - 1, side.other()), out, -0.6);
        self.hand(side, [0.15, 0.7], grip(above, side), out, -0.6);
        self.pose(
            0.7,
            vec3(0.0, self.sole(side).y + 0.97 * self.standing, rungs[0].z - LADDER_ROOM),
            0.1,
        );
        self.swing_arms(0.4, -0.3, 0.7);
        self.now += 0.6;
        for (rung, top) in rungs.iter().enumerate().take(Self::ladder_steps(rungs)) {
            let [from, to] = [self.sole(side), top.with_x(STANCE * side.sign()) - BALL * Vec3::Z];
            let way = [
                (0.25, from.lerp(to, 0.3).with_z(from.z.min(to.z - 0.22)), 0.3),
                (0.45, to + vec3(0.0, 0.05, -0.17), 0.05),
                (RUNG_SECONDS, to, 0.0),
            ];
            self.foot(side, 0.08, &way);
            let lower = self.sole(side.other());
            let hips = vec3(
                0.3 * lower.x,
                lower.y + 0.88 * self.standing,
                top.z - LADDER_ROOM + 0.04,
            );
            // The body rises on the upper foot first, and the other then follows.
            self.pose(0.5 * RUNG_SECONDS, hips - Vec3::Y * 0.05, 0.2);
            self.pose(RUNG_SECONDS, hips, 0.2);
            if rung > 0 {
                self.hand(side, [0.12, RUNG_SECONDS - 0.05], grip(rung + above, side), out, -0.6);
            }
            self.now += RUNG_SECONDS;
            side = side.other();
        }
        // The lower foot joins the other, since a leg at full stretch is no way to wait.
        let [from, to] = [self.sole(side), self.sole(side.other()).with_x(STANCE * side.sign())];
        let way = [
            (0.25, from.lerp(to, 0.5) - Vec3::Z * 0.2, 0.3),
            (0.45, to + vec3(0.0, 0.05, -0.15), 0.05),
            (RUNG_SECONDS, to, 0.0),
        ];
        self.foot(side, 0.05, &way);
        let hips = vec3(0.0, to.y + 0.78 * self.standing, to.z + BALL - LADDER_ROOM);
        self.pose(RUNG_SECONDS, hips, 0.15);
        self.now += RUNG_SECONDS;
        self.wait(0.1);
    }

    /// How many rungs the feet can climb while the hands still have one.
    pub fn ladder_steps(rungs: &[Vec3]) -> usize {
        rungs.len().saturating_sub(Self::rungs_to_hands(rungs))
    }

    fn rungs_to_hands(rungs: &[Vec3]) -> usize {
        let spacing = (rungs[rungs.len() - 1].y - rungs[0].y) / (rungs.len() - 1) as f32;
        ((LADDER_REACH / spacing) as usize).max(3) - 1
    }
}
