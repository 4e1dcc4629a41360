//! Keys joined by curves that never overshoot.

use glam::{EulerRot, Quat, Vec3};

/// Where one part is at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Key {
    pub at: Vec3,
    /// Radians forwards, to the left, and over to the right.
    pub turn: Vec3,
    /// For a hand, how much it is placed. For the hips, the radians by which the chest bends forwards.
    pub amount: f32,
}

impl Key {
    pub fn new(at: Vec3) -> Self {
        Self { at, ..Self::default() }
    }

    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.turn.y, self.turn.x, self.turn.z)
    }

    fn numbers(&self) -> [f32; 7] {
        [
            self.at.x,
            self.at.y,
            self.at.z,
            self.turn.x,
            self.turn.y,
            self.turn.z,
            self.amount,
        ]
    }
}

/// In order of time. At least one.
#[derive(Clone)]
pub(super) struct Track(pub Vec<(f32, Key)>);

impl Track {
    pub fn last(&self) -> (f32, Key) {
        self.0[self.0.len() - 1]
    }

    /// A key that is no later than the last is left out.
    pub fn key(&mut self, seconds: f32, key: Key) {
        if seconds > self.last().0 + 1e-3 {
            self.0.push((seconds, key));
        }
    }

    /// Keeps the last key until then.
    pub fn hold(&mut self, seconds: f32) {
        self.key(seconds, self.last().1);
    }

    /// From when to when it does not change, and how it is then.
    pub fn holds(&self) -> impl Iterator<Item = (f32, f32, Key)> {
        let still = self.0.chunk_by(|a, b| a.1 == b.1).filter(|keys| keys.len() > 1);
        still.map(|keys| (keys[0].0, keys[keys.len() - 1].0, keys[0].1))
    }

    pub fn at(&self, seconds: f32) -> Key {
        let keys = &self.0;
        let next = keys.partition_point(|key| key.0 <= seconds);
        if next == 0 || next == keys.len() {
            return keys[next.saturating_sub(1)].1;
        }
        let span = keys[next].0 - keys[next - 1].0;
        let along = (seconds - keys[next - 1].0) / span;
        let [x, y, z, pitch, yaw, roll, amount] = std::array::from_fn(|part| {
            let value = |key: usize| keys[key].1.numbers()[part];
            let slope = |from: usize| (value(from + 1) - value(from)) / (keys[from + 1].0 - keys[from].0);
            // The harmonic mean is zero at a turning point, and keeps the curve between its keys.
            let tangent = |key: usize| match (key > 0 && key + 1 < keys.len()).then(|| (slope(key - 1), slope(key))) {
                Some((before, after)) if before * after > 0.0 => 2.0 * before * after / (before + after),
                _ => 0.0,
            };
            let [from, to] = [value(next - 1), value(next)];
            let rest = 1.0 - along;
            from + (to - from) * along * along * (3.0 - 2.0 * along)
                + span * along * rest * (tangent(next - 1) * rest - tangent(next) * along)
        });
        Key {
            at: Vec3::new(x, y, z),
            turn: Vec3::new(pitch, yaw, roll),
            amount,
        }
    }
}
