//! Dropping keys, judged at the joints with the whole rig running in FK and in IK.
//!
//! Each curve is first simplified alone. Keys are then added wherever errors pile up beyond the tolerance, and
//! finally removed until no single one can go.

use std::ops::Range;

use glam::Vec4;
use kinegraph_motion::{Clip, Transform};

use super::BakeOptions;
use super::channel::{Channel, FIRST_SHARE, LOCATION, channels};
use super::dense::{Dense, gap};
use crate::control::{Bound, Section, Solved};
use crate::take::between;
use crate::{Error, Result, Track};

/// Spans of more frames than this are halved and doubled, since a key at a time would take quadratic time.
const LONG_SPAN: usize = 1024;

struct Reducer<'a> {
    bound: &'a Bound,
    dense: &'a Dense,
    allowance: f32,
    channels: Vec<Channel>,
    /// What each channel moves, and last the whole rig.
    sections: Vec<Section>,
    /// For each channel, the frames in which something that it moves has changed since its keys were last tried.
    is_stale: Vec<Vec<bool>>,
    /// By frame, what the present keys give each control.
    sampled: Vec<Vec<Transform>>,
    solved: Solved,
    in_fk: Vec<Transform>,
}

pub(super) fn reduce(bound: &Bound, clip: &Clip, dense: &Dense, options: &BakeOptions) -> Result<Vec<Track>> {
    let sampled = vec![vec![Transform::IDENTITY; bound.controls.len()]; clip.frame_count()];
    let allowance = dense.allowance(options.tolerance);
    let channels = channels(bound, clip);
    let everything = vec![true; bound.rest.len()];
    let whole = channels.len();
    let moved = channels.iter().map(|channel| &channel.influence).chain([&everything]);
    let sections = moved.map(|joints| bound.section(joints)).collect();
    let is_stale = vec![vec![true; clip.frame_count()]; channels.len()];
    let solved = bound.at_rest();
    let mut reducer = Reducer {
        bound,
        dense,
        allowance,
        channels,
        sections,
        is_stale,
        sampled,
        solved,
        in_fk: Vec::new(),
    };
    let go_on = || {
        if (options.is_cancelled)() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    };
    for channel in 0..reducer.channels.len() {
        go_on()?;
        reducer.simplify(channel);
    }
    let mut suspects: Vec<(usize, usize)> = (0..clip.frame_count()).rev().map(|frame| (frame, whole)).collect();
    while let Some((frame, section)) = suspects.pop() {
        go_on()?;
        if let Some((channel, changed)) = reducer.mend(frame, section) {
            suspects.push((frame, section));
            suspects.extend(changed.map(|frame| (frame, channel)));
        }
    }
    let mut is_shrinking = true;
    while std::mem::take(&mut is_shrinking) {
        for channel in (0..reducer.channels.len()).rev() {
            go_on()?;
            is_shrinking |= reducer.prune(channel);
        }
    }
    let mut tracks = vec![Track::default(); bound.controls.len()];
    for Channel {
        control, kind, keys, ..
    } in reducer.channels
    {
        let curve = if kind == LOCATION {
            &mut tracks[control].location
        } else {
            &mut tracks[control].rotation
        };
        curve.keys = keys
            .into_iter()
            .map(|frame| (frame as f32, dense.values[frame][control][kind]))
            .collect();
    }
    Ok(tracks)
}

impl Reducer<'_> {
    fn exact(&self, channel: &Channel, frame: usize) -> Vec4 {
        self.dense.values[frame][channel.control][channel.kind]
    }

    /// The value at a frame between two keys, either of which may be missing.
    fn interpolated(&self, channel: &Channel, [before, after]: [Option<usize>; 2], frame: usize) -> Vec4 {
        let key = |frame: usize| (frame as f32, self.exact(channel, frame));
        match (before, after) {
            (Some(before), Some(after)) => between(key(before), key(after), frame as f32),
            _ => self.exact(channel, before.or(after).unwrap_or(frame)),
        }
    }

    fn value(&self, channel: &Channel, frame: usize) -> Vec4 {
        let next = channel.keys.partition_point(|&key| key <= frame);
        let around = [next.wrapping_sub(1), next].map(|place| channel.keys.get(place).copied());
        self.interpolated(channel, around, frame)
    }

    /// Roughly how many metres a joint moves if this curve alone has this value.
    fn deviation(&self, channel: &Channel, frame: usize, value: Vec4) -> f32 {
        let exact = self.exact(channel, frame);
        channel.lever
            * match (
                channel.kind,
                self.bound.rig.controls[channel.control].rotation_mode.width(),
            ) {
                (LOCATION, _) => value.distance(exact),
                (_, 3) => value.distance(exact).to_radians(),
                _ if value == exact => 0.0,
                _ => 2.0 * value.normalize_or_zero().distance(exact.normalize()).max(f32::EPSILON),
            }
    }

    fn set(&mut self, channel: usize, frame: usize, value: Vec4) {
        let Channel { control, kind, .. } = self.channels[channel];
        let sampled = &mut self.sampled[frame][control];
        match kind {
            LOCATION => sampled.translation = value.truncate(),
            _ => sampled.rotation = self.bound.rig.controls[control].rotation_mode.rotation(value),
        }
    }

    fn resample(&mut self, channel: usize, frames: Range<usize>) {
        frames.for_each(|frame| self.set(channel, frame, self.value(&self.channels[channel], frame)));
    }

    /// The joint of a section that is farthest beyond the allowance: in FK, in IK, or from the one to the other.
    fn worst(&mut self, frame: usize, section: usize) -> Option<usize> {
        let section = &self.sections[section];
        self.bound
            .both_ways(section, &self.sampled[frame], &mut self.solved, &mut self.in_fk);
        let (wanted_fk, wanted_ik) = self.dense.joints[frame].split_at(self.bound.rest.len());
        let error = |(&joint, &fk): (&usize, &Transform)| {
            let ik = self.solved.joints[joint];
            let apart =
                (fk.translation - wanted_fk[joint].translation).distance(ik.translation - wanted_ik[joint].translation);
            (
                gap(fk, wanted_fk[joint]).max(gap(ik, wanted_ik[joint])).max(apart),
                joint,
            )
        };
        let beyond = section
            .joints
            .iter()
            .zip(&self.in_fk)
            .map(error)
            .filter(|error| error.0 > self.allowance);
        beyond.max_by(|a, b| a.0.total_cmp(&b.0)).map(|worst| worst.1)
    }

    /// Splits the curve at its worst frame until every frame is near enough.
    fn simplify(&mut self, index: usize) {
        let channel = &self.channels[index];
        let last = self.sampled.len() - 1;
        let mut keys = [&[0], &channel.fixed[..], &[last]].concat();
        keys.dedup();
        let mut spans: Vec<(usize, usize)> = keys.windows(2).map(|pair| (pair[0], pair[1])).collect();
        while let Some((start, end)) = spans.pop() {
            let error = |at| self.deviation(channel, at, self.interpolated(channel, [Some(start), Some(end)], at));
            let worst_in = |frames: Range<usize>| frames.map(|at| (error(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
            let worst = worst_in(start + 1..end);
            // A player takes the shorter way between quaternions, so they must be well under half a turn apart.
            let is_quaternion = self.exact(channel, start).w != 0.0 || self.exact(channel, end).w != 0.0;
            let is_wide = is_quaternion && self.exact(channel, start).dot(self.exact(channel, end)) < 0.5;
            if let Some((_, frame)) = worst.filter(|worst| is_wide || worst.0 > FIRST_SHARE * self.allowance) {
                let middle = start + (end - start) / 4..end - (end - start) / 4;
                let is_lopsided = end - start > LONG_SPAN && !middle.contains(&frame);
                let frame = if is_lopsided {
                    worst_in(middle).map_or(frame, |worst| worst.1)
                } else {
                    frame
                };
                keys.push(frame);
                spans.extend([(start, frame), (frame, end)]);
            }
        }
        keys.sort_unstable();
        self.channels[index].keys = keys;
        self.resample(index, 0..last + 1);
    }

    /// If a section is wrong in this frame, keys the curve that is most to blame. Gives it, and the frames that changed.
    fn mend(&mut self, frame: usize, section: usize) -> Option<(usize, Range<usize>)> {
        let joint = self.worst(frame, section)?;
        let blame = |(index, channel): (usize, &Channel)| {
            let place = channel.influence[joint].then(|| channel.keys.binary_search(&frame).err())??;
            Some((self.deviation(channel, frame, self.value(channel, frame)), index, place))
        };
        let culprit = self
            .channels
            .iter()
            .enumerate()
            .filter_map(blame)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let (_, index, place) = culprit.filter(|culprit| culprit.0 > 0.0)?;
        let keys = &mut self.channels[index].keys;
        let changed = keys[place - 1] + 1..keys[place];
        keys.insert(place, frame);
        self.resample(index, changed.clone());
        Some((index, changed))
    }

    /// Removes each key that the curve can do without, and says whether there was one.
    fn prune(&mut self, index: usize) -> bool {
        let was_stale = std::mem::replace(&mut self.is_stale[index], vec![false; self.sampled.len()]);
        let shares_joints = |other: &Channel| self.sections[index].joints.iter().any(|&joint| other.influence[joint]);
        let related: Vec<usize> = (0..self.channels.len())
            .filter(|&other| other == index || shares_joints(&self.channels[other]))
            .collect();
        let count = self.channels[index].keys.len();
        let mut kept = Vec::new();
        let mut follows_removal = false;
        while let Some(key) = self.channels[index].keys.pop() {
            let channel = &self.channels[index];
            let after = kept.last().copied();
            let around = [channel.keys.last().copied(), after];
            let frames = around[0].map_or(0, |before| before + 1)..after.unwrap_or(self.sampled.len());
            let is_due = if follows_removal {
                frames.len() <= LONG_SPAN
            } else {
                was_stale[frames.clone()].contains(&true)
            };
            let may_go = is_due && around != [None; 2] && channel.fixed.binary_search(&key).is_err();
            // The key's own frame is the likeliest to fail.
            let mut tried = [key].into_iter().chain(frames.clone());
            follows_removal = may_go && tried.all(|frame| self.holds_without(index, key, around, frame));
            if follows_removal {
                related
                    .iter()
                    .for_each(|&other| self.is_stale[other][frames.clone()].fill(true));
                frames.for_each(|at| self.set(index, at, self.interpolated(&self.channels[index], around, at)));
            } else {
                kept.push(key);
            }
        }
        kept.reverse();
        self.channels[index].keys = kept;
        self.channels[index].keys.len() < count
    }

    fn holds_without(&mut self, index: usize, key: usize, around: [Option<usize>; 2], frame: usize) -> bool {
        let channel = &self.channels[index];
        let value = self.interpolated(&self.channels[index], around, frame);
        let with_key = if frame < key {
            [around[0], Some(key)]
        } else {
            [Some(key), around[1]]
        };
        if value == self.interpolated(channel, with_key, frame) {
            return true;
        }
        if self.deviation(channel, frame, value) > channel.leeway * self.allowance {
            return false;
        }
        let control = channel.control;
        let before = self.sampled[frame][control];
        self.set(index, frame, value);
        let holds = self.worst(frame, index).is_none();
        self.sampled[frame][control] = before;
        holds
    }
}
