//! Keyed values, with straight lines or cubics between them.

use glam::Vec4;

/// Keys in order of time. Before the first and after the last, the value is held.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// Each frame with its value. Numbers that the channel does not have are zero.
    pub keys: Vec<(f32, Vec4)>,
    /// The change a frame at each key. Empty if the keys are joined by straight lines.
    pub slopes: Vec<Vec4>,
}

impl Curve {
    /// `None` without keys. Quaternions take the shorter way round, whatever signs an edit left them with.
    pub(crate) fn at(&self, frame: f32, is_quaternion: bool) -> Option<Vec4> {
        let next = self.keys.partition_point(|key| key.0 <= frame);
        let (start, from) = *self.keys.get(next.saturating_sub(1))?;
        let Some(&(end, to)) = self.keys.get(next).filter(|_| next > 0) else {
            return Some(from);
        };
        let sign = if is_quaternion && from.dot(to) < 0.0 { -1.0 } else { 1.0 };
        let Some(&[leaving, arriving]) = self.slopes.get(next - 1..).and_then(<[_]>::first_chunk) else {
            return Some(between((start, from), (end, sign * to), frame));
        };
        let [_, of_leaving, of_change, of_arriving] = hermite(start, end, frame);
        Some(from + of_leaving * leaving + of_change * (sign * to - from) + of_arriving * sign * arriving)
    }
}

/// The value on the line through two keys.
pub(crate) fn between((start, from): (f32, Vec4), (end, to): (f32, Vec4), frame: f32) -> Vec4 {
    from + (to - from) * ((frame - start) / (end - start))
}

/// What the first key's value and slope, and then the second's, count for at a frame between them.
pub(crate) fn hermite(start: f32, end: f32, frame: f32) -> [f32; 4] {
    let span = end - start;
    let gone = (frame - start) / span;
    let left = 1.0 - gone;
    let arrived = gone * gone * (3.0 - 2.0 * gone);
    [
        1.0 - arrived,
        span * gone * left * left,
        arrived,
        -span * gone * gone * left,
    ]
}

/// The curves of one control. One with no keys stays at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    /// Metres.
    pub location: Curve,
    /// In the control's [`crate::RotationMode`].
    pub rotation: Curve,
    /// On an IK control: 0 while its limb is in FK, and 1 while it is in IK.
    pub ik: Curve,
}
