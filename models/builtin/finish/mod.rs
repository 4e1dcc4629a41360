//! Holds a sample to what its step states. The denoiser gives the performance, but only comes near a pose, a hand's shape
//! or an aim, and least near in a combination that it never saw. Each pass measures one of them and takes out the miss.

mod aim;
mod ankles;
mod arms;
mod bearing;
mod cycle;
mod extension;
mod flight;
mod flips;
mod gaze;
mod posed;
mod tiptoe;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::Side;
use kinegraph_motion::guide::Part;
use kinegraph_motion::smooth::ease;
use serde::Deserialize;

pub(super) use self::aim::to_sample;
use self::arms::Gesture;
use self::cycle::Cycle;
pub(super) use self::extension::THRUSTS;
use self::gaze::Look;
use self::posed::Posed;
use super::features::Frame;
use super::reading::Slot;
use super::{Action, FPS};
use crate::director::Conditions;

/// By then an arm has nearly risen to a gesture, and its first cycle begins.
pub(super) const RAISING_SECONDS: f32 = 0.4;
const LEAD_OUT_FRAMES: f32 = 14.0;
const CLOSING_FRAMES: f32 = 7.0;

/// The curls of the thumb, the index and the other fingers.
type Curls = [f32; 3];

/// The keys that the training data were posed with. `models/train/keyed.py` writes them.
#[derive(Deserialize)]
pub(super) struct Keyed {
    /// By term.
    arms: BTreeMap<String, Gesture>,
    /// What each arm does in work that repeats, by action.
    chores: BTreeMap<String, [Option<Gesture>; 2]>,
    looks: BTreeMap<String, Look>,
    head_cycles: BTreeMap<String, Cycle>,
    shapes: BTreeMap<String, Curls>,
    /// What each hand does unasked, by action.
    grips: BTreeMap<String, [Option<Curls>; 2]>,
    /// Rotation vectors.
    aims: BTreeMap<String, Vec3>,
}

/// Where a window's frames lie in their step.
struct Clock {
    /// The frames that are not a neighbour's.
    new: Range<usize>,
    elapsed: usize,
    has_lead_in: bool,
    has_lead_out: bool,
    /// How many times as fast as usual a gesture repeats.
    pace: f32,
}

impl Clock {
    /// Frames since the step began.
    fn since(&self, frame: usize) -> f32 {
        (self.elapsed + frame) as f32 - self.new.start as f32
    }

    /// Seconds into a gesture's cycles.
    fn cycling(&self, frame: usize) -> f32 {
        self.pace * (self.since(frame) / FPS as f32 - RAISING_SECONDS).max(0.0)
    }

    /// The new frame in which something is greatest.
    fn strongest(&self, strength: impl Fn(usize) -> f32) -> usize {
        let frames = self.new.clone();
        frames.max_by(|&a, &b| strength(a).total_cmp(&strength(b))).unwrap_or(0)
    }

    /// How much of a correction a frame takes. It grows over `frames`, and gives way to the next clip.
    fn share(&self, frame: usize, frames: f32) -> f32 {
        let left = self.new.end as f32 - 1.0 - frame as f32;
        let leaving = if self.has_lead_out { left / LEAD_OUT_FRAMES } else { 1.0 };
        let arriving = if frames > 0.0 { self.since(frame) / frames } else { 1.0 };
        ease(arriving) * ease(leaving)
    }

    /// The same, for a correction that a shot may open with.
    fn held_share(&self, frame: usize, frames: f32) -> f32 {
        self.share(frame, if self.has_lead_in { frames } else { 0.0 })
    }
}

impl Keyed {
    pub fn is_sound(&self) -> bool {
        let mut gestures = self.arms.values().chain(self.chores.values().flatten().flatten());
        gestures.all(Gesture::is_sound) && self.head_cycles.values().all(|it| it.is_sound(gaze::CYCLED))
    }

    /// How long one repetition of the action's gesture takes.
    pub fn cycle_seconds(&self, action: &Action) -> Option<f32> {
        let arms = Side::BOTH.into_iter().filter_map(|side| self.gesture(action, side));
        let head = action.get(Slot::Head).and_then(|name| self.head_cycles.get(name));
        let seconds = arms.map(|it| &it.cycle).chain(head).find_map(Cycle::seconds)?;
        Some(seconds / gesture_pace(action))
    }

    /// Whether the action is itself a cycle of the arms, as knocking is.
    pub fn is_chore(&self, action: &Action) -> bool {
        self.chores.contains_key(&action.name)
    }

    fn gesture(&self, action: &Action, side: Side) -> Option<&Gesture> {
        let slot = Slot::ARMS[side as usize];
        match action.get(slot) {
            Some(name) => self.arms.get(&format!("{}={name}", slot.name())),
            None => self.chores.get(&action.name)?[side as usize].as_ref(),
        }
    }

    /// `frames` are a window whose frames from `first` on are new. An action with a side is on the right, and
    /// `is_mirrored` says that `given` is not.
    pub fn finish(&self, action: &Action, frames: &mut [Frame], first: usize, given: &Conditions, is_mirrored: bool) {
        // A pinned pose says all of this itself.
        if !given.poses.is_empty() {
            return;
        }
        let clock = Clock {
            new: first..first + given.frames,
            elapsed: given.elapsed,
            has_lead_in: first > 0,
            has_lead_out: given.lead_out.is_some(),
            pace: gesture_pace(action),
        };
        let is_armed = self.gesture(action, Side::Right).is_some_and(|it| it.is_aimed);
        let head = action.get(Slot::Head).unwrap_or_default();
        if let Some(cycle) = self.head_cycles.get(head) {
            gaze::add_cycle(frames, cycle, &clock);
        } else if is_sidling(action) && !is_armed {
            gaze::face_ahead(frames, &clock);
        }
        let mut poses = Vec::from_iter(frames.iter().map(Posed::read));
        flips::unflip(&mut poses, &clock);
        ankles::hang_feet(&mut poses, &clock);
        match (&*action.name, action.get(Slot::Stance)) {
            (_, Some("crouched")) | ("cower", None) => bearing::crouch(&mut poses, &clock),
            ("tiptoe", _) => tiptoe::lift_heels(&mut poses, &clock),
            ("stagger" | "dizzy", _) => bearing::reel(&mut poses, &clock),
            ("guard", _) => bearing::stand_ready(&mut poses, &clock),
            ("step", _) if action.get(Slot::Manner).is_none() => bearing::stand_tall(&mut poses, &clock),
            _ => {}
        }
        if matches!(&*action.name, "jog" | "run" | "sprint") {
            flight::take_flight(&mut poses, &clock);
        }
        if given.effectors.is_empty() {
            extension::extend(&mut poses, &action.name, &clock);
        }
        let aim = action.get(Slot::Aim);
        if let Some(aim) = aim.filter(|_| !is_armed && given.effectors.is_empty()) {
            aim::aim(&mut poses, &action.name, aim, &clock);
        }
        if let Some(look) = self.looks.get(head) {
            look.hold(&mut poses, &clock);
        }
        let turn = aim.and_then(|aim| self.aims.get(aim)).filter(|_| is_armed);
        for side in Side::BOTH {
            let part = Part::Hand(if is_mirrored { side.other() } else { side });
            if given.effectors.iter().any(|key| key.part == part) {
                continue;
            }
            if let Some(gesture) = self.gesture(action, side) {
                let may_be_rising = matches!(&*action.name, "idle" | "knock");
                gesture.hold(
                    &mut poses,
                    side,
                    turn.copied().unwrap_or_default(),
                    may_be_rising,
                    &clock,
                );
            }
            if let Some(curls) = self.curls(action, side) {
                for (frame, pose) in poses.iter_mut().enumerate() {
                    pose.curl(side, curls, clock.held_share(frame, CLOSING_FRAMES));
                }
            }
        }
        for (pose, frame) in poses.iter().zip(frames) {
            pose.write(frame);
        }
    }

    fn curls(&self, action: &Action, side: Side) -> Option<Curls> {
        match action.get(Slot::HANDS[side as usize]) {
            Some(shape) => self.shapes.get(shape).copied(),
            None if action.get(Slot::ARMS[side as usize]).is_some() => None,
            None => self.grips.get(&action.name)?[side as usize],
        }
    }
}

/// Whether it goes one way on its feet, and faces another.
fn is_sidling(action: &Action) -> bool {
    const THROWN: [&str; 5] = ["roll", "dodge", "flinch", "fall", "die"];
    let way = action.get(Slot::Direction).unwrap_or_default();
    (way.contains("left") || way.contains("right")) && !THROWN.contains(&&*action.name)
}

/// A pace is that of the gesture only where the body does nothing else.
fn gesture_pace(action: &Action) -> f32 {
    if action.name == "idle" { action.pace() } else { 1.0 }
}

/// A blur that has no phase at its ends, where [`kinegraph_motion::smooth::gaussian`] keeps a track's own values.
fn trend(track: &[f32], sigma_frames: f32) -> Vec<f32> {
    let around = |centre: usize| {
        let weight = |at: usize| (-0.5 * (at.abs_diff(centre) as f32 / sigma_frames).powi(2)).exp();
        let reach = (3.0 * sigma_frames) as usize;
        let near = centre.saturating_sub(reach)..track.len().min(centre + reach + 1);
        near.clone().map(|at| weight(at) * track[at]).sum::<f32>() / near.map(weight).sum::<f32>()
    };
    (0..track.len()).map(around).collect()
}
