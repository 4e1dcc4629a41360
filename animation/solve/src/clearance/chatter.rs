//! Stilling an arm that is wedged, as between a thigh and the trunk. Each frame finds another way out, so it shakes.

use super::arm::Frame;
use super::bend::Bend;
use super::escape_wholly;
use crate::smooth::{average, envelope};

/// Radians a second squared. A turn that changes so fast, on average over some seconds, chatters.
const CHATTER: f32 = 22.0;
const LASTING_SECONDS: f32 = 0.7;
/// How many times as slowly it then gives way.
const SLOWING: f32 = 5.0;

/// In a `cycle` the first frame follows the last.
pub(super) fn still(frames: &[&Frame], bends: &mut [Bend], depth: f32, fps: f32, cycle: bool) {
    let rounds = if cycle { bends.repeat(3) } else { bends.to_vec() };
    let changes = rounds
        .windows(3)
        .map(|it| ((it[2] - it[1]) - (it[1] - it[0])).size() * fps * fps);
    // One jolt, however hard, is no chatter.
    let changes = Vec::from_iter(
        [0.0]
            .into_iter()
            .chain(changes)
            .chain([0.0])
            .map(|it| it.min(2.0 * CHATTER)),
    );
    let radius = LASTING_SECONDS * fps;
    let chatters = Vec::from_iter(average(&changes, radius).into_iter().map(|it| f32::from(it > CHATTER)));
    if !chatters.contains(&1.0) {
        return;
    }
    let first = if cycle { bends.len() } else { 0 };
    let calm = average(&rounds, radius).into_iter().zip(envelope(&chatters, radius));
    for (bend, (calm, share)) in bends.iter_mut().zip(calm.skip(first)) {
        *bend = bend.lerp(calm, share.min(1.0));
    }
    escape_wholly(frames, bends, depth, SLOWING * fps, cycle);
    // Slow escapes overlap, and may take each other's frames back in.
    escape_wholly(frames, bends, depth, fps, cycle);
}
