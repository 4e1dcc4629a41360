//! Keeps a run off the ground between its steps. The denoiser lets a slow or a burdened one sink to a shuffle.

use super::super::body::{FEET, SOLE};
use super::Clock;
use super::posed::Posed;

/// Metres below the soles, at the top of each flight.
const CLEARANCE: f32 = 0.06;
/// From there to the middle of a stance, which the rise must leave alone.
const HALF_FLIGHT_FRAMES: f32 = 2.9;
/// Metres between the soles' heights, which a real step passes on both sides of its flight.
const STEP_HEIGHT: f32 = 0.04;
const STEP_FRAMES: usize = 5;
/// A sole that is lifted by more metres is no longer planted.
const LIFTED: f32 = 0.012;
const STARTING_FRAMES: f32 = 12.0;

pub(super) fn take_flight(poses: &mut [Posed], clock: &Clock) {
    let sole = |pose: &Posed, foot: usize| {
        let [heel, ball] = SOLE.map(|point| (pose.position(foot) + pose.rotations[foot] * point).y);
        heel.min(ball)
    };
    let soles = Vec::from_iter(poses.iter().map(|pose| FEET.map(|foot| sole(pose, foot))));
    let gap = |frame: usize| soles[frame.min(soles.len() - 1)][0] - soles[frame.min(soles.len() - 1)][1];
    let mut rises = vec![0.0_f32; poses.len()];
    // The top of a flight is where one foot, on its way down, passes the other on its way up.
    for frame in (1..poses.len()).filter(|&frame| gap(frame - 1) * gap(frame) < 0.0) {
        let [before, after] = [frame.saturating_sub(STEP_FRAMES), frame + STEP_FRAMES - 1].map(gap);
        if before * after > 0.0 || before.abs().min(after.abs()) < STEP_HEIGHT {
            continue;
        }
        let along = gap(frame - 1) / (gap(frame - 1) - gap(frame));
        let height = soles[frame - 1][0] + along * (soles[frame][0] - soles[frame - 1][0]);
        let lack = (CLEARANCE - height.max(0.0)) * clock.held_share(frame, STARTING_FRAMES);
        for (at, rise) in rises.iter_mut().enumerate() {
            let away = (at as f32 - (frame - 1) as f32 - along) / HALF_FLIGHT_FRAMES;
            *rise = rise.max(lack * (1.0 - away * away).max(0.0));
        }
    }
    for (pose, rise) in poses.iter_mut().zip(rises) {
        pose.hips.y += rise;
        if rise > LIFTED {
            pose.contacts = [0.0; 4];
        }
    }
}
