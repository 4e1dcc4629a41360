//! Frame rates from rounded frame times and from key times.

use crate::error::{Result, ensure};
use crate::limits;

const WHOLE_RATES: [f64; 13] = [
    30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0, 100.0, 90.0, 240.0, 20.0, 15.0, 12.0,
];
const NTSC_RATES: [f64; 4] = [30.0 / 1.001, 24.0 / 1.001, 60.0 / 1.001, 120.0 / 1.001];
pub(crate) const RANGE: std::ops::RangeInclusive<f64> = 0.01..=10_000.0;

/// The rate meant by a frame time that may be wrong by less than `slack` seconds.
pub(crate) fn from_frame_time(seconds: f64, slack: f64) -> f64 {
    let miss = |fps: f64| (1.0 / fps - seconds).abs();
    let nearest = |rates: &[f64]| {
        let near = rates
            .iter()
            .copied()
            .filter(|&fps| miss(fps) < slack.min(0.05 * seconds));
        near.min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
    };
    nearest(&WHOLE_RATES)
        .or_else(|| nearest(&[(1.0 / seconds).round()]))
        .or_else(|| nearest(&NTSC_RATES))
        .unwrap_or(1.0 / seconds)
}

/// How far a key may be from its frame. Key times are often single precision, or rounded.
fn key_slack(seconds: f64) -> f64 {
    1e-4 + seconds.abs() * 2e-7
}

/// Whether every key falls on a frame, counting from the first.
pub(crate) fn fits_keys(fps: f64, times: &[f64]) -> bool {
    times.iter().all(|&time| {
        let frame = (time - times[0]) * fps;
        (frame - frame.round()).abs() < key_slack(time) * fps
    })
}

/// A rate that puts a frame on each of these rising key times, or failing that one that follows them closely.
pub(crate) fn from_keys(times: &[f64]) -> f64 {
    let [first, .., last] = *times else {
        return WHOLE_RATES[0];
    };
    let fits = |fps: f64| fits_keys(fps, times);
    let steps = (times.len() - 1) as f64;
    let mean_rate = from_frame_time((last - first) / steps, key_slack(last) / steps);
    if (20.0..=1000.0).contains(&mean_rate) && fits(mean_rate) {
        return mean_rate;
    }
    let dense = if mean_rate > 60.0 { 120.0 } else { 60.0 };
    WHOLE_RATES
        .into_iter()
        .chain(NTSC_RATES)
        .find(|&fps| fps >= 23.0 && fits(fps))
        .unwrap_or(dense)
}

/// The time of each frame from `start` to `end`. The last is `end` itself, so that the final pose is kept.
pub(crate) fn frame_times(start: f64, end: f64, fps: f64) -> Result<Vec<f64>> {
    ensure!(start.is_finite() && end.is_finite(), "its key times are not numbers");
    let last = ((end - start) * fps - 0.01).ceil().max(0.0) as usize;
    limits::check_frames(last.saturating_add(1), 1)?;
    Ok((0..=last)
        .map(|frame| {
            if frame == last {
                end.max(start)
            } else {
                start + frame as f64 / fps
            }
        })
        .collect())
}
