//! Filters over evenly sampled tracks. None of them lags.

use std::ops::{Add, Mul, Range, Sub};

use glam::{DVec3, Vec3};

/// A value that a track can hold: `f32` or a vector.
pub trait Sample: Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self> {}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Sample for T {}

/// Rises from 0 to 1 as `fraction` does, level at both ends and constant beyond them.
pub fn ease(fraction: f32) -> f32 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}

/// A Gaussian blur that keeps the first and last values and leaves a steady slope unchanged.
pub fn gaussian<T: Sample>(track: &[T], sigma_frames: f32) -> Vec<T> {
    let last = track.len().saturating_sub(1);
    let radius = ((3.0 * sigma_frames).ceil() as usize).min(last);
    let weights: Vec<f32> = (1..=radius)
        .map(|step| (-0.5 * (step as f32 / sigma_frames).powi(2)).exp())
        .collect();
    let scale = 1.0 / (1.0 + 2.0 * weights.iter().sum::<f32>());
    let blurred = |frame: usize| {
        let centre = track[frame];
        let sum = (1..)
            .zip(&weights)
            .fold(T::default(), |sum, (step, &weight): (usize, _)| {
                let before = if step <= frame {
                    track[frame - step]
                } else {
                    track[0] * 2.0 - track[step - frame]
                };
                let ahead = frame + step;
                let after = if ahead <= last {
                    track[ahead]
                } else {
                    track[last] * 2.0 - track[2 * last - ahead]
                };
                sum + ((before - centre) + (after - centre)) * weight
            });
        centre + sum * scale
    };
    (0..track.len()).map(blurred).collect()
}

/// The value that `fraction` of the values lie below.
pub fn quantile(values: impl IntoIterator<Item = f32>, fraction: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f32 * fraction).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The standard deviation of the white noise on each axis of a track. Zero if it shows none.
///
/// It is read from the median fourth difference, which impacts leave alone. Fast motion has a large one too, but only
/// noise makes it change sign from frame to frame.
pub fn noise(track: &[Vec3]) -> f32 {
    /// The median length of the fourth difference of noise of deviation 1.
    const GAIN: f32 = 12.87;
    let fourths: Vec<Vec3> = (track.windows(5))
        .map(|at| (at[0] + at[4]) - 4.0 * (at[1] + at[3]) + 6.0 * at[2])
        .collect();
    let turns = fourths
        .windows(2)
        .map(|at| at[0].normalize_or_zero().dot(at[1].normalize_or_zero()));
    // The median cosine is about -0.85 for noise.
    let share = ease((-quantile(turns, 0.5).unwrap_or_default() - 0.35) / 0.3);
    share * quantile(fourths.iter().map(|it| it.length()), 0.5).unwrap_or_default() / GAIN
}

/// A bell-weighted mean of the frames within `radius_frames`. Unlike [`gaussian`], it also smooths the ends.
pub fn average<T: Sample>(track: &[T], radius_frames: f32) -> Vec<T> {
    let radius = (radius_frames.ceil() as usize).min(track.len());
    let weights: Vec<f32> = (0..=radius)
        .map(|step| ease(1.0 - step as f32 / (radius + 1) as f32))
        .collect();
    let mut sums = vec![T::default(); track.len()];
    let mut totals = vec![0.0; track.len()];
    for (frames, others) in neighbours(track.len(), radius) {
        let weight = weights[frames.start.abs_diff(others.start)];
        sums[frames.clone()]
            .iter_mut()
            .zip(&track[others])
            .for_each(|(sum, &value)| *sum = *sum + value * weight);
        totals[frames].iter_mut().for_each(|total| *total += weight);
    }
    sums.into_iter()
        .zip(totals)
        .map(|(sum, total): (T, f32)| sum * (1.0 / total))
        .collect()
}

/// Pairs each of `0..count` with every index within `radius` of it, in rising order, as pairs of equally long ranges.
///
/// A loop over such a pair becomes vector instructions, where a sum over one frame's neighbours cannot.
fn neighbours(count: usize, radius: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    const BLOCK: usize = 512;
    let pairs = (0..count)
        .step_by(BLOCK)
        .flat_map(move |start| (0..=2 * radius).map(move |shift| (start, shift)));
    pairs.filter_map(move |(start, shift)| {
        let end = (start + BLOCK).min(count).min((count + radius).saturating_sub(shift));
        let start = start.max(radius.saturating_sub(shift));
        (start < end).then(|| (start..end, start + shift - radius..end + shift - radius))
    })
}

/// A smooth track that is nowhere below `needs`, and no wider than twice `radius_frames` around each peak.
pub fn envelope(needs: &[f32], radius_frames: f32) -> Vec<f32> {
    if needs.iter().all(|&need| need == 0.0) {
        return vec![0.0; needs.len()];
    }
    let mut highest = vec![f32::MIN; needs.len()];
    for (frames, others) in neighbours(needs.len(), (radius_frames.ceil() as usize).min(needs.len())) {
        highest[frames]
            .iter_mut()
            .zip(&needs[others])
            .for_each(|(high, &need)| *high = high.max(need));
    }
    average(&highest, radius_frames)
}

/// The known values with straight lines between them, held level before the first and after the last.
pub fn bridged<T: Sample>(known: &[Option<T>]) -> Vec<T> {
    let mut track = Vec::with_capacity(known.len());
    for (frame, value) in known
        .iter()
        .enumerate()
        .filter_map(|(frame, value)| Some((frame, (*value)?)))
    {
        let start = track.last().copied().unwrap_or(value);
        let span = frame + 1 - track.len();
        track.extend((1..=span).map(|step| start + (value - start) * (step as f32 / span as f32)));
    }
    track.resize(known.len(), track.last().copied().unwrap_or_default());
    track
}

/// The unbroken stretches of `0..count` for which `holds` is true.
pub fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for frame in (0..count).filter(|&frame| holds(frame)) {
        match runs.last_mut().filter(|run| run.end == frame) {
            Some(run) => run.end += 1,
            None => runs.push(frame..frame + 1),
        }
    }
    runs
}

/// The pinned values, each stretch of them going on at its own slope and dying out along a cubic.
///
/// `fade_frames` says how long a value takes to die out. It never takes longer than the gap to the next pin.
pub fn eased_out(pins: &[Option<Vec3>], fade_frames: impl Fn(Vec3) -> f32) -> Vec<Vec3> {
    let mut track: Vec<Vec3> = pins.iter().map(|pin| pin.unwrap_or_default()).collect();
    let pin = |frame: usize| pins.get(frame).copied().flatten();
    for gap in runs(pins.len(), |frame| pins[frame].is_none()) {
        let widest = if gap.start > 0 && gap.end < pins.len() {
            gap.len() as f32 + 1.0
        } else {
            f32::MAX
        };
        for (edge, inner) in [
            (gap.start.wrapping_sub(1), gap.start.wrapping_sub(2)),
            (gap.end, gap.end + 1),
        ] {
            let Some(value) = pin(edge) else { continue };
            // A rotation vector that flips at half a turn has no slope to speak of.
            let slope = pin(inner)
                .map(|inner| value - inner)
                .filter(|slope| slope.length() < 1.0)
                .unwrap_or_default();
            let fade = fade_frames(value).min(widest);
            gap.clone()
                .for_each(|frame| track[frame] += dying(value, slope, frame.abs_diff(edge) as f32, fade));
        }
    }
    track
}

/// What is left of a value and its slope `frames` later, if nothing is after `fade_frames`.
pub fn dying(value: Vec3, slope: Vec3, frames: f32, fade_frames: f32) -> Vec3 {
    // The slope goes sooner, or it would overshoot.
    let slope_left = (1.0 - frames / (0.6 * fade_frames)).max(0.0).powi(2);
    value * (1.0 - ease(frames / fade_frames)) + slope * (frames * slope_left)
}

/// The track through the pinned values that bends least, and fades to zero about `fade_frames` away from them.
///
/// It minimises the sum of the squares of each value, of `fade_frames` times its slope, and of `fade_frames` squared
/// times its curvature.
pub fn through_pins(pins: &[Option<Vec3>], fade_frames: f32) -> Vec<Vec3> {
    let count = pins.len();
    let fade = f64::from(fade_frames);
    let of_slope = fade.powi(2);
    let of_curvature = fade.powi(4);
    // The symmetric matrix at columns `row` to `row + 2`, from the slopes and curvatures that fit within the track.
    let band = |row: usize| {
        let fits = |back: usize, length: usize| f64::from(u8::from(row >= back && row - back + length <= count));
        let slopes = [fits(0, 2), fits(1, 2)];
        let curves = [fits(0, 3), fits(1, 3), fits(2, 3)];
        [
            1.0 + of_slope * (slopes[0] + slopes[1]) + of_curvature * (curves[0] + 4.0 * curves[1] + curves[2]),
            -of_slope * slopes[0] - 2.0 * of_curvature * (curves[0] + curves[1]),
            of_curvature * curves[0],
        ]
    };
    let mut rows = vec![[0.0; 3]; count + 2];
    let mut sums = vec![DVec3::ZERO; count + 2];
    let is_free = |row: usize| pins.get(row).is_some_and(Option::is_none);
    let free: Vec<usize> = (0..count).filter(|&row| is_free(row)).collect();
    for &row in &free {
        let own = band(row);
        rows[row][0] = own[0];
        for step in 1..=2 {
            match pins.get(row + step) {
                Some(Some(pin)) => sums[row] -= own[step] * pin.as_dvec3(),
                _ => rows[row][step] = own[step],
            }
            if let Some(pin) = row.checked_sub(step).and_then(|before| pins[before]) {
                sums[row] -= band(row - step)[step] * pin.as_dvec3();
            }
        }
    }
    for &row in &free {
        let [pivot, near, far] = rows[row];
        let sum = sums[row];
        let factors = [near / pivot, far / pivot];
        rows[row + 1][0] -= factors[0] * near;
        rows[row + 1][1] -= factors[0] * far;
        rows[row + 2][0] -= factors[1] * far;
        sums[row + 1] -= factors[0] * sum;
        sums[row + 2] -= factors[1] * sum;
    }
    let mut track: Vec<Vec3> = pins.iter().map(|pin| pin.unwrap_or_default()).collect();
    for &row in free.iter().rev() {
        let [pivot, near, far] = rows[row];
        sums[row] = (sums[row] - near * sums[row + 1] - far * sums[row + 2]) * (1.0 / pivot);
        track[row] = sums[row].as_vec3();
    }
    track
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blur_keeps_a_slope_and_flattens_a_spike() {
        let slope: Vec<f32> = (0..20).map(|frame| frame as f32).collect();
        assert!(
            gaussian(&slope, 30.0)
                .iter()
                .zip(&slope)
                .all(|(a, b)| (a - b).abs() < 1e-4)
        );
        assert!(gaussian(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0], 1.0)[3] < 0.45);
    }

    #[test]
    fn short_tracks_and_no_width_pass_through() {
        assert_eq!(gaussian::<f32>(&[], 2.0), []);
        assert_eq!(gaussian(&[3.0], 2.0), [3.0]);
        assert_eq!(gaussian(&[1.0, 5.0, 2.0], 0.0), [1.0, 5.0, 2.0]);
    }

    #[test]
    fn an_envelope_covers_a_spike_and_leaves_the_rest() {
        let needs: Vec<f32> = (0..40).map(|frame| f32::from(frame == 20)).collect();
        let cover = envelope(&needs, 4.0);
        assert!(cover[20] > 0.9999 && cover[10] == 0.0);
        assert!(cover.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.25));
    }

    #[test]
    fn an_average_is_the_weighted_mean_across_blocks_and_at_the_ends() {
        let track: Vec<f32> = (0..1100).map(|frame| (frame as f32 * 0.7).sin()).collect();
        for (frame, mean) in average(&track, 9.0).into_iter().enumerate() {
            let weight = |other: usize| ease(1.0 - other.abs_diff(frame) as f32 / 10.0);
            let sum: f32 = track
                .iter()
                .enumerate()
                .map(|(other, value)| value * weight(other))
                .sum();
            assert!(
                (mean - sum / (0..1100).map(weight).sum::<f32>()).abs() < 1e-5,
                "{frame}"
            );
        }
    }

    #[test]
    fn no_change_to_a_free_frame_lessens_what_a_pinned_track_minimises() {
        let pins: Vec<_> = (0..20)
            .map(|at| [3, 4, 6, 13].contains(&at).then(|| Vec3::X * (at % 5) as f32))
            .collect();
        let track: Vec<f32> = through_pins(&pins, 2.0).iter().map(|value| value.x).collect();
        let cost = |frame: usize, change: f32| {
            let mut track = track.clone();
            track[frame] += change;
            let slopes = track.windows(2).map(|at| 2.0 * (at[1] - at[0]));
            let curvatures = track.windows(3).map(|at| 4.0 * (at[2] - 2.0 * at[1] + at[0]));
            track
                .iter()
                .copied()
                .chain(slopes)
                .chain(curvatures)
                .map(|term| term * term)
                .sum::<f32>()
        };
        for frame in (0..20).filter(|&frame| pins[frame].is_none()) {
            assert!((cost(frame, 0.5) - cost(frame, -0.5)).abs() < 1e-3, "{frame}");
        }
    }

    #[test]
    fn gaps_are_bridged_and_ends_held() {
        assert_eq!(
            bridged(&[None, Some(1.0), None, Some(3.0), None]),
            [1.0, 1.0, 2.0, 3.0, 3.0]
        );
        assert_eq!(bridged::<f32>(&[None]), [0.0]);
    }

    #[test]
    fn a_pinned_track_leaves_its_pins_smoothly_and_dies_away() {
        let pins: Vec<Option<Vec3>> = (0..80).map(|frame| (frame < 5).then_some(Vec3::X)).collect();
        let track = through_pins(&pins, 5.0);
        assert!(track[4] == Vec3::X && track[5].x > 0.95 && track[79].length() < 1e-3);
        assert_eq!(through_pins(&[None], 5.0), [Vec3::ZERO]);
    }
}
