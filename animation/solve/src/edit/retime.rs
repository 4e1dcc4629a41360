//! Changing a clip's speed, length or timing.

use super::EditError;
use crate::Clip;
use crate::resample::{Curve, at_times};

/// Which time of the source each time of the result shows. It rises smoothly through its keys, and straight beyond them.
#[derive(Clone, Debug)]
pub struct Timing {
    /// The result's time, the source's, and the speed there.
    keys: Vec<[f64; 3]>,
}

impl Timing {
    /// At one speed.
    pub fn steady(speed: f64) -> Self {
        Self {
            keys: vec![[0.0, 0.0, speed]],
        }
    }

    /// Through pairs of a source time and a result time, both rising. The result starts at the source's start unless a
    /// key says otherwise, and after the last key the source plays at its own speed.
    pub fn through(pairs: &[[f64; 2]], source_seconds: f64) -> Result<Self, EditError> {
        let mut points: Vec<[f64; 2]> = pairs.iter().map(|&[source, result]| [result, source]).collect();
        if points.first().is_none_or(|first| first[0] > 0.0) {
            points.insert(0, [0.0; 2]);
        }
        let [result, source] = points[points.len() - 1];
        if source < source_seconds - 1e-3 {
            points.push([result + source_seconds - source, source_seconds]);
        }
        if let Some(at) = points.windows(2).find(|at| at[1][0] <= at[0][0] || at[1][1] < at[0][1]) {
            let [from, to] = [at[0], at[1]].map(|[result, source]| format!("[{source}, {result}]"));
            return Err(EditError::Unsuitable(format!(
                "`keys` must rise in both times, but {to} comes after {from}"
            )));
        }
        let speeds: Vec<f64> = points
            .windows(2)
            .map(|at| (at[1][1] - at[0][1]) / (at[1][0] - at[0][0]))
            .collect();
        let key = |(at, &[result, source]): (usize, &[f64; 2])| {
            let before = speeds.get(at.wrapping_sub(1)).or(speeds.get(at)).unwrap_or(&1.0);
            let after = speeds.get(at).unwrap_or(before);
            // The harmonic mean never lets time run backwards.
            [result, source, 2.0 * before * after / (before + after).max(1e-12)]
        };
        Ok(Self {
            keys: points.iter().enumerate().map(key).collect(),
        })
    }

    pub(super) fn source_time(&self, result: f64) -> f64 {
        let at = self.keys.partition_point(|key| key[0] <= result).saturating_sub(1);
        let [start, from, speed] = self.keys[at];
        let Some(&[end, to, next_speed]) = self.keys.get(at + 1) else {
            return from + speed * (result - start);
        };
        let span = end - start;
        let share = (result - start) / span;
        let bulge = (1.0 - share) * (speed * span - (to - from)) - share * (next_speed * span - (to - from));
        from + share * (to - from + (1.0 - share) * bulge)
    }

    /// How long the result lasts.
    pub fn result_seconds(&self, source_seconds: f64) -> f64 {
        let [result, source, speed] = self.keys[self.keys.len() - 1];
        if source <= source_seconds + 1e-3 {
            return result + (source_seconds - source).max(0.0) / speed.max(1e-9);
        }
        let halve = |[early, late]: [f64; 2], _| {
            let middle = early.midpoint(late);
            if self.source_time(middle) < source_seconds {
                [middle, late]
            } else {
                [early, middle]
            }
        };
        (0..50).fold([0.0, result], halve)[1]
    }
}

/// The clip at its own frame rate with another timing, and all its labels moved along. It ends on its last pose.
pub fn retime(clip: &Clip, timing: &Timing) -> Clip {
    let seconds = timing.result_seconds(clip.last_seconds());
    let last = ((seconds * clip.fps).round() as usize).max(usize::from(seconds > 0.0));
    let time = |frame: usize| timing.source_time(seconds * frame as f64 / last.max(1) as f64);
    played_at(clip, &(0..=last).map(time).collect::<Vec<_>>())
}

/// The poses at these rising times, as a clip of the same rate.
pub fn played_at(clip: &Clip, times: &[f64]) -> Clip {
    let last = times.len() - 1;
    let new_time = |seconds: f64| {
        let next = times.partition_point(|&time| time < seconds - 1e-9);
        let frame = match next {
            0 => 0.0,
            // A guide that is too late stays so.
            _ if next > last => last as f64 + (seconds - times[last]) * clip.fps,
            _ => next as f64 - (times[next] - seconds) / (times[next] - times[next - 1]),
        };
        frame / clip.fps
    };
    let first = times[0];
    let frame_of = |frame: usize| (new_time(frame as f64 / clip.fps) * clip.fps).round() as usize;
    Clip {
        guides: clip.guides.iter().map(|guide| guide.retimed(new_time)).collect(),
        style: clip.style.retimed(new_time),
        marks: clip
            .marks
            .between(first, times[last])
            .retimed(|time| new_time(time + first)),
        ..at_times(clip, times, clip.fps, Curve::Cubic, frame_of)
    }
}
