//! Keeps time in a repeating gesture. The denoiser averages over such a gesture's phases, and so barely moves.

use serde::Deserialize;

/// Some numbers at even phases of a cycle. With one phase they are held.
#[derive(Deserialize)]
pub(super) struct Cycle {
    seconds: f32,
    phases: Vec<Vec<f32>>,
}

impl Cycle {
    pub fn is_sound(&self, width: usize) -> bool {
        (0.05..60.0).contains(&self.seconds)
            && !self.phases.is_empty()
            && self.phases.iter().all(|phase| phase.len() == width)
    }

    pub fn seconds(&self) -> Option<f32> {
        (self.phases.len() > 1).then_some(self.seconds)
    }

    pub fn value(&self, column: usize, seconds: f32) -> f32 {
        let count = self.phases.len();
        let phase = (seconds / self.seconds).rem_euclid(1.0) * count as f32;
        let [before, from, to, after] =
            [count - 1, 0, 1, 2].map(|step| self.phases[(phase as usize + step) % count][column]);
        // Catmull-Rom.
        let t = phase.fract();
        let cubic = 3.0 * (from - to) + after - before;
        from + 0.5 * t * (to - before + t * (2.0 * before - 5.0 * from + 4.0 * to - after + t * cubic))
    }
}
