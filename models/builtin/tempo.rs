//! An action's pace is its timing, so it is sampled as it was learnt, and then played to fit.

use std::ops::RangeInclusive;

use kinegraph_motion::smooth::gaussian;

use super::body::{FEET, HANDS, HEAD};
use super::reading::{Kind, Slot};
use super::{Action, LIMITS, Model, sample};
use crate::director::{Conditions, Sampling, Take};
use crate::{Monitor, Result};

/// An event that flows into another is sampled for this many times its frames, and its settling is left out.
const ROOM: f32 = 1.6;
/// It has followed through when the body last moves at this share of its peak speed.
const SPENT: f32 = 0.45;
/// How much slower or faster it may then be played, to end there.
const FITTING: RangeInclusive<f32> = 0.9..=1.35;
/// Any faster, and the next event cannot take up its momentum.
const MAX_SPEED: f32 = 1.45;

pub(super) fn sample(
    model: &Model,
    action: &Action,
    given: &Conditions,
    sampling: &Sampling,
    monitor: &dyn Monitor,
) -> Result<Take> {
    let is_free = given.root.is_empty() && given.poses.is_empty() && given.lead_out.is_none();
    if !is_free || !model.is_retimed(action) || action.get(Slot::Pace).is_none() && !given.flows {
        return sample::sample(model, action, given, sampling, monitor);
    }
    let mut speed = action.pace();
    if model.kind(action) == Kind::Ongoing {
        // It cannot hold its last pose once the sample runs out, as an event does.
        speed = speed.min(LIMITS.longest_window as f32 / given.frames as f32);
    }
    let frames = given.frames as f32 * speed;
    let usual = Conditions {
        frames: ((if given.flows { ROOM * frames } else { frames }).ceil() as usize).min(LIMITS.longest_window),
        elapsed: (given.elapsed as f32 * speed).round() as usize,
        ..given.clone()
    };
    // The denoiser hurries it too, which is more than a combo can take.
    let mut unhurried = action.clone();
    unhurried.slots.retain(|&slot, _| slot != Slot::Pace || !given.flows);
    let take = sample::sample(model, &unhurried, &usual, sampling, monitor)?;
    let lead = take.roots.len() - usual.frames;
    if given.flows {
        speed *= (follow_through(&take, lead) as f32 / frames).clamp(*FITTING.start(), *FITTING.end());
        speed = speed.min(MAX_SPEED);
    }
    let last = take.roots.len() - 1;
    let from = lead.saturating_sub(1);
    let time = |frame: usize| (frame.min(from) as f32 + frame.saturating_sub(from) as f32 * speed).min(last as f32);
    Ok(take.played_at(&Vec::from_iter((0..lead + given.frames).map(time))))
}

/// In frames from `first`.
fn follow_through(take: &Take, first: usize) -> usize {
    let poses = Vec::from_iter((first..take.roots.len()).map(|frame| take.clip.pose_world(frame)));
    let ends = [HANDS[0], HANDS[1], FEET[0], FEET[1], HEAD];
    let speeds = poses.windows(2).map(|it| {
        ends.iter()
            .map(|&end| it[0][end].translation.distance(it[1][end].translation))
            .sum()
    });
    let speeds: Vec<f32> = gaussian(&Vec::from_iter(speeds), 1.5);
    let peak = speeds.iter().copied().fold(0.0, f32::max);
    speeds
        .iter()
        .rposition(|&speed| speed > SPENT * peak)
        .map_or(poses.len(), |frame| frame + 2)
}
