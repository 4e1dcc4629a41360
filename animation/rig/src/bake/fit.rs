//! Fitting smooth curves, with few keys that all of a control's channels share.
//!
//! Every frame starts with a key. Keys are then taken out, the cheapest first, and their neighbours' values and slopes
//! fitted again by least squares. A step stands only if the whole rig still follows the motion.

use std::ops::Range;

use glam::{Mat2, Vec2, Vec4};
use kinegraph_motion::Transform;

use super::channel::{Channel, LOCATION};
use crate::fields::rounded;
use crate::take::hermite;
use crate::{Curve, Error, Result, RotationMode, Track};

/// Metres that a planted foot may be off, whatever the tolerance. Editors round too.
pub(super) const PLANTED: f32 = 0.0009;
/// The shares of the tolerance that one control may use in each round, so that the first to be tried do not take it all.
const SHARES: [f32; 4] = [0.06, 0.2, 0.5, 1.5];
/// A turn of a curve is an extreme if the curve then goes back by this share of its range, and by this many tolerances.
const EXTREME_SHARE: f32 = 0.3;
const EXTREME_TOLERANCES: f32 = 8.0;
const SWEEPS: usize = 8;
/// How firmly a key holds to its own frame's slope, where the frames around leave that open.
const STIFFNESS: f32 = 1e-3;

/// Says whether a rig still follows its motion.
pub(super) trait Judge {
    /// Whether it does in a frame with these `channels`, of which only those of `control` have changed.
    fn holds(&mut self, control: usize, frame: usize, channels: &[Transform]) -> bool;

    /// Whether a curve then carries something that is planted.
    fn is_firm(&self, channel: &Channel, frame: usize) -> bool;
}

/// A key on every frame.
pub(super) struct Samples<'a> {
    /// By frame, each control's location and rotation.
    pub values: &'a [Vec<[Vec4; 2]>],
    pub modes: &'a [RotationMode],
    /// Metres by which a joint may move.
    pub allowance: f32,
}

#[derive(Clone, Copy)]
struct Key {
    frame: usize,
    /// Of the location and the rotation.
    values: [Vec4; 2],
    slopes: [Vec4; 2],
}

/// One control.
struct Fit {
    channels: Vec<Channel>,
    keys: Vec<Key>,
    /// Frames whose keys stay, in order.
    fixed: Vec<usize>,
}

struct Fitter<'a, Limits> {
    values: &'a [Vec<[Vec4; 2]>],
    modes: &'a [RotationMode],
    allowance: f32,
    judge: Limits,
    /// By frame, what the present keys give each control.
    sampled: Vec<Vec<Transform>>,
}

pub(super) fn transform(mode: RotationMode, [location, rotation]: [Vec4; 2]) -> Transform {
    Transform::new(location.truncate(), mode.rotation(rotation))
}

/// Each control's curves.
pub(super) fn fit(
    samples: &Samples,
    channels: Vec<Channel>,
    judge: impl Judge,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<Track>> {
    let &Samples {
        values,
        modes,
        allowance,
    } = samples;
    let of_frame = |values: &Vec<[Vec4; 2]>| {
        modes
            .iter()
            .zip(values)
            .map(|(&mode, &it)| transform(mode, it))
            .collect()
    };
    let mut fitter = Fitter {
        values,
        modes,
        allowance,
        judge,
        sampled: values.iter().map(of_frame).collect(),
    };
    let mut by_control: Vec<Vec<Channel>> = modes.iter().map(|_| Vec::new()).collect();
    channels.into_iter().for_each(|it| by_control[it.control].push(it));
    by_control.retain(|it| !it.is_empty());
    let mut fits = Vec::from_iter(by_control.into_iter().map(|it| fitter.start(it)));
    for share in SHARES {
        for fit in &mut fits {
            while fitter.thin(fit, share) {
                if is_cancelled() {
                    return Err(Error::Cancelled);
                }
            }
        }
    }
    let mut tracks = vec![Track::default(); modes.len()];
    for Fit { channels, keys, .. } in fits {
        for Channel { control, kind, .. } in channels {
            let is_still = keys
                .iter()
                .all(|it| it.values[kind] == keys[0].values[kind] && it.slopes[kind] == Vec4::ZERO);
            let keys = if is_still { &keys[..1] } else { &keys[..] };
            let track = &mut tracks[control];
            *(if kind == LOCATION {
                &mut track.location
            } else {
                &mut track.rotation
            }) = Curve {
                keys: keys.iter().map(|it| (it.frame as f32, it.values[kind])).collect(),
                slopes: keys.iter().map(|it| it.slopes[kind]).collect(),
            };
        }
    }
    Ok(tracks)
}

/// The frames at which a track turns back by more than `swing`.
fn extremes(track: &[f32], swing: f32) -> Vec<usize> {
    let mut found = Vec::new();
    for sign in [1.0, -1.0] {
        let (mut trough, mut peak) = (sign * track[0], None);
        for (frame, value) in track.iter().map(|it| sign * it).enumerate() {
            match peak {
                Some((at, top)) if value < top - swing => {
                    found.push(at);
                    (trough, peak) = (value, None);
                }
                Some((_, top)) if value <= top => {}
                _ if value > trough + swing => peak = Some((frame, value)),
                _ => trough = trough.min(value),
            }
        }
    }
    found
}

fn value_at(keys: &[Key], kind: usize, frame: usize) -> Vec4 {
    let next = keys.partition_point(|key| key.frame <= frame).clamp(1, keys.len() - 1);
    let [from, to] = [keys[next - 1], keys[next]];
    let [_, b, c, d] = hermite(from.frame as f32, to.frame as f32, frame as f32);
    from.values[kind] + b * from.slopes[kind] + c * (to.values[kind] - from.values[kind]) + d * to.slopes[kind]
}

impl<Limits: Judge> Fitter<'_, Limits> {
    fn exact(&self, channel: &Channel, frame: usize) -> Vec4 {
        self.values[frame][channel.control][channel.kind]
    }

    /// The metres that a joint moves for each unit of a curve.
    fn lever(&self, channel: &Channel) -> f32 {
        match (channel.kind, self.modes[channel.control].width()) {
            (LOCATION, _) => channel.lever,
            (_, 3) => channel.lever.to_radians(),
            _ => 2.0 * channel.lever,
        }
    }

    /// To the decimals that matter, so that the file stays readable.
    fn tidy(&self, channel: &Channel, value: Vec4) -> Vec4 {
        let is_degrees = channel.kind != LOCATION && self.modes[channel.control].width() == 3;
        value.map(|it| rounded(it, if is_degrees { 3 } else { 6 }))
    }

    fn key(&self, channels: &[Channel], frame: usize) -> Key {
        let [before, after] = [frame.saturating_sub(1), (frame + 1).min(self.sampled.len() - 1)];
        let mut key = Key {
            frame,
            values: [Vec4::ZERO; 2],
            slopes: [Vec4::ZERO; 2],
        };
        for channel in channels {
            let slope = (self.exact(channel, after) - self.exact(channel, before)) / (after - before).max(1) as f32;
            key.values[channel.kind] = self.exact(channel, frame);
            key.slopes[channel.kind] = self.tidy(channel, slope);
        }
        key
    }

    fn start(&self, channels: Vec<Channel>) -> Fit {
        let frames = 0..self.sampled.len();
        let components = channels
            .iter()
            .flat_map(|channel| (0..4).map(move |axis| (channel, axis)));
        let in_metres = |(channel, axis): (&Channel, usize)| {
            let track = Vec::from_iter(
                frames
                    .clone()
                    .map(|frame| self.exact(channel, frame)[axis] * self.lever(channel)),
            );
            let (low, high) = track
                .iter()
                .fold((f32::MAX, f32::MIN), |(low, high), &it| (low.min(it), high.max(it)));
            (high - low, track)
        };
        let (range, widest) = components
            .map(in_metres)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default();
        let mut fixed = extremes(
            &widest,
            (EXTREME_SHARE * range).max(EXTREME_TOLERANCES * self.allowance),
        );
        fixed.extend(&channels[0].fixed);
        fixed.sort_unstable();
        let keyed = if range > 0.0 { frames.end } else { 1 };
        Fit {
            keys: (0..keyed).map(|frame| self.key(&channels, frame)).collect(),
            channels,
            fixed,
        }
    }

    /// One pass over a control's keys. It skips those next to a change, so that a long still stretch halves each time.
    fn thin(&mut self, fit: &mut Fit, share: f32) -> bool {
        let count = fit.keys.len();
        let mut waiting = std::mem::take(&mut fit.keys);
        waiting.reverse();
        let mut kept = Vec::from_iter(waiting.pop());
        while waiting.len() > 1 {
            let is_free = |key: &Key| fit.fixed.binary_search(&key.frame).is_err();
            let next = |ahead: usize| waiting[waiting.len() - 1 - ahead];
            let merged = (waiting.len() > 2 && is_free(&next(1))).then(|| next(0).frame.midpoint(next(1).frame + 1));
            // Take the key out, or failing that, put one in place of it and the next.
            let tries = [Some((1, None)), merged.map(|frame| (2, Some(frame)))];
            let before = kept.len().saturating_sub(2);
            let attempt = |(taken, frame): (usize, Option<usize>)| {
                let after = waiting[..waiting.len() - taken].iter().rev().take(2).copied();
                let middle = frame.map(|frame| self.key(&fit.channels, frame));
                let keys = Vec::from_iter(kept[before..].iter().copied().chain(middle).chain(after.clone()));
                Some((taken + after.len(), self.refitted(fit, keys, share)?))
            };
            match tries
                .into_iter()
                .flatten()
                .filter(|_| is_free(&next(0)))
                .find_map(attempt)
            {
                Some((used, keys)) => {
                    waiting.truncate(waiting.len() - used);
                    kept.splice(before.., keys);
                    waiting.extend(kept.pop());
                }
                None => kept.extend(waiting.pop()),
            }
        }
        kept.extend(waiting);
        fit.keys = kept;
        fit.keys.len() < count
    }

    /// These neighbouring keys, fitted to the frames among them, if the rig then holds. The outer two stay as they are,
    /// but for the slope at either end of the clip.
    fn refitted(&mut self, fit: &Fit, mut keys: Vec<Key>, share: f32) -> Option<Vec<Key>> {
        let last = keys.len() - 1;
        let frames = keys[0].frame..keys[last].frame + 1;
        for channel in &fit.channels {
            for at in (0..SWEEPS).flat_map(|_| 0..=last) {
                let is_end = keys[at].frame == 0 || keys[at].frame == self.sampled.len() - 1;
                if is_end || (0 < at && at < last) {
                    self.relax(channel, &mut keys, at, is_end);
                }
            }
            let kind = channel.kind;
            let inner = keys
                .iter_mut()
                .filter(|it| frames.start < it.frame && it.frame + 1 < frames.end);
            inner.for_each(|it| it.values[kind] = self.tidy(channel, it.values[kind]));
            keys.iter_mut()
                .for_each(|it| it.slopes[kind] = self.tidy(channel, it.slopes[kind]));
            let limit = share.min(channel.leeway) * self.allowance / self.lever(channel);
            let is_near = |frame: usize| value_at(&keys, kind, frame).distance(self.exact(channel, frame)) <= limit;
            // A player takes the shorter way between quaternions, so they must be well under half a turn apart.
            let is_wide =
                |pair: &[Key]| pair[0].values[kind].w != 0.0 && pair[0].values[kind].dot(pair[1].values[kind]) < 0.5;
            if !frames.clone().all(is_near) || keys.windows(2).any(is_wide) {
                return None;
            }
        }
        self.adopt(fit, &keys, frames).then_some(keys)
    }

    /// Gives one key the value and slope that fit best, with the others held.
    fn relax(&self, channel: &Channel, keys: &mut [Key], at: usize, keeps_value: bool) {
        let kind = channel.kind;
        let own = keys[at];
        let mut normal = Mat2::from_diagonal(Vec2::new(0.0, STIFFNESS));
        let mut misses = [Vec4::ZERO; 2];
        let [first, last] = [at.saturating_sub(1), (at + 1).min(keys.len() - 1)].map(|it| keys[it].frame);
        for frame in first..=last {
            let basis = if frame < own.frame {
                let [.., value, slope] = hermite(first as f32, own.frame as f32, frame as f32);
                Vec2::new(value, slope)
            } else {
                let [value, slope, ..] = hermite(own.frame as f32, last.max(own.frame + 1) as f32, frame as f32);
                Vec2::new(value, slope)
            };
            let is_firm = self.judge.is_firm(channel, frame);
            let weighted = basis * if is_firm { 10.0 } else { 1.0 };
            let miss = self.exact(channel, frame) - value_at(keys, kind, frame);
            normal += Mat2::from_cols(basis * weighted.x, basis * weighted.y);
            misses = [misses[0] + weighted.x * miss, misses[1] + weighted.y * miss];
        }
        if keeps_value {
            keys[at].slopes[kind] += misses[1] / normal.y_axis.y;
        } else {
            let inverse = normal.inverse();
            keys[at].values[kind] += inverse.x_axis.x * misses[0] + inverse.y_axis.x * misses[1];
            keys[at].slopes[kind] += inverse.x_axis.y * misses[0] + inverse.y_axis.y * misses[1];
        }
    }

    /// Plays these keys from now on, unless that puts a joint out in one of their frames.
    fn adopt(&mut self, fit: &Fit, keys: &[Key], frames: Range<usize>) -> bool {
        let control = fit.channels[0].control;
        let before = Vec::from_iter(frames.clone().map(|frame| self.sampled[frame][control]));
        let holds = frames.clone().all(|frame| {
            let mut values = self.values[frame][control];
            fit.channels
                .iter()
                .for_each(|it| values[it.kind] = value_at(keys, it.kind, frame));
            let new = transform(self.modes[control], values);
            std::mem::replace(&mut self.sampled[frame][control], new) == new
                || self.judge.holds(control, frame, &self.sampled[frame])
        });
        if !holds {
            frames
                .zip(before)
                .for_each(|(frame, old)| self.sampled[frame][control] = old);
        }
        holds
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extremes_are_the_large_turns() {
        let mut found = extremes(&[0.0, 5.0, 4.5, 6.0, 1.0, -3.0, 2.0, 1.5, 3.0], 2.0);
        found.sort_unstable();
        assert_eq!(found, [3, 5]);
    }
}
