//! The stretch of a clip that an edit acts on.

use super::EditError;
use crate::Clip;
use crate::smooth::ease;

/// From when to when an edit acts, easing in and out.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// When it begins to ease in. `None` applies it fully from the first frame.
    pub start: Option<f64>,
    /// When it has eased out. `None` applies it fully to the last frame.
    pub end: Option<f64>,
    /// How long each ease takes, if the range has room.
    pub ease_seconds: f64,
}

impl Span {
    /// All of a clip.
    pub const WHOLE: Self = Self {
        start: None,
        end: None,
        ease_seconds: 0.0,
    };

    /// From 0 to 1 for each frame. It fails if that is 0 in all.
    pub(super) fn weights(&self, clip: &Clip) -> Result<Vec<f32>, EditError> {
        let start = self.start.unwrap_or(f64::NEG_INFINITY);
        let end = self.end.unwrap_or(f64::INFINITY);
        let ramp = self.ease_seconds.min((end - start) / 2.0);
        let weight = |frame: usize| {
            let seconds = frame as f64 / clip.fps;
            let inside = (seconds - start).min(end - seconds);
            if ramp > 0.0 {
                ease((inside / ramp) as f32)
            } else {
                f32::from(inside > -1e-9)
            }
        };
        let weights: Vec<f32> = (0..clip.frame_count()).map(weight).collect();
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(EditError::OutsideClip {
                start: self.start.unwrap_or(0.0),
                last: clip.last_seconds(),
            });
        }
        Ok(weights)
    }

    /// Its first and last seconds in a clip.
    pub(super) fn within(&self, clip: &Clip) -> [f64; 2] {
        let last = clip.last_seconds();
        [self.start.unwrap_or(0.0), self.end.unwrap_or(last).min(last)]
    }

    /// Drops the self-contacts that an edit of these arms in this span undoes.
    pub(super) fn release_hands(&self, clip: &mut Clip, is_moved: [bool; 2]) {
        let [start, end] = self.within(clip);
        clip.marks.self_contacts.retain(|it| {
            let is_involved = is_moved[it.hand as usize] || it.region == crate::Region::Hand && is_moved != [false; 2];
            !(is_involved && it.start <= end && start <= it.end)
        });
    }
}
