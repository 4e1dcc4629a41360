//! Keeps time in a repeating gesture, such as a wave or a nod.
//!
//! The denoiser finds such a gesture's pose, but averages over its phases and so barely moves. The cycle that it was
//! trained on is added about that pose, which also makes a count exact.

use kinegraph_motion::smooth::{ease, gaussian};
use serde::Deserialize;

use super::FPS;
use super::features::{FEATURES, Frame};

/// By then an arm has nearly risen to a gesture, and its first cycle begins.
pub(super) const RAISING_SECONDS: f32 = 0.4;
const FADE_FRAMES: f32 = 9.0;
/// A blur of this share of a cycle takes out what the sample has of it.
const BLUR_SHARE: f32 = 0.4;

/// `models/train/rhythms.py` makes these.
#[derive(Deserialize)]
pub(super) struct Rhythm {
    pub seconds: f32,
    features: Vec<usize>,
    /// For each phase, one for each of `features`.
    offsets: Vec<Vec<f32>>,
}

impl Rhythm {
    pub fn is_sound(&self) -> bool {
        (0.05..60.0).contains(&self.seconds)
            && self.features.iter().all(|&feature| feature < FEATURES)
            && !self.offsets.is_empty()
            && self.offsets.iter().all(|phase| phase.len() == self.features.len())
    }

    /// `frames` begin `elapsed` frames into the gesture. With `leads_out`, it dies away before their end.
    pub fn add_to(&self, frames: &mut [Frame], elapsed: usize, leads_out: bool) {
        let rate = FPS as f32;
        let rising = (RAISING_SECONDS * rate) as usize;
        let skipped = rising.saturating_sub(elapsed).min(frames.len());
        let frames = &mut frames[skipped..];
        let count = frames.len();
        if count < 2 {
            return;
        }
        for (column, &feature) in self.features.iter().enumerate() {
            let track = Vec::from_iter(frames.iter().map(|frame| frame[feature]));
            let mean = track.iter().sum::<f32>() / count as f32;
            // The blur keeps a track's ends, so it is padded with the mean, which has no phase.
            let sigma = BLUR_SHARE * self.seconds * rate;
            let padding = vec![mean; (3.0 * sigma) as usize];
            let centre = gaussian(&[&padding[..], &track, &padding].concat(), sigma);
            for (at, frame) in frames.iter_mut().enumerate() {
                let since = (elapsed + skipped + at - rising) as f32;
                let left = if leads_out { (count - 1 - at) as f32 } else { f32::MAX };
                let wanted = centre[padding.len() + at] + self.offset(column, since / rate);
                frame[feature] += ease(since.min(left) / FADE_FRAMES) * (wanted - frame[feature]);
            }
        }
    }

    fn offset(&self, column: usize, seconds: f32) -> f32 {
        let phases = self.offsets.len();
        let phase = (seconds / self.seconds).rem_euclid(1.0) * phases as f32;
        let [before, from, to, after] =
            [phases - 1, 0, 1, 2].map(|step| self.offsets[(phase as usize + step) % phases][column]);
        // Catmull-Rom.
        let t = phase.fract();
        let cubic = 3.0 * (from - to) + after - before;
        from + 0.5 * t * (to - before + t * (2.0 * before - 5.0 * from + 4.0 * to - after + t * cubic))
    }
}
