//! Taking an arm out the same way for the whole of a stay in the body.
//!
//! The nearest way out differs from frame to frame, and a hand that is deep in a thigh would come out in front of it and
//! then behind. One direction, by an amount that rises and falls smoothly, cannot jump.

use std::ops::Range;

use super::arm::Frame;
use super::bend::Bend;
use crate::smooth::ease;

/// The shares of a way that are tried, in order.
const SHARES: [f32; 8] = [0.03, 0.08, 0.15, 0.24, 0.35, 0.5, 0.72, 1.0];
/// The radians that a frame counts as if no share clears it.
const STUCK: f32 = 4.0;
/// A longer stay is taken in parts of these seconds.
const PART_SECONDS: f32 = 0.6;
/// The way of the part before is kept unless another costs under this share of it.
const LOYALTY: f32 = 0.5;
/// An arm takes this long to give way, and so much longer for each radian.
const EASE_SECONDS: [f32; 2] = [0.12, 0.25];

#[derive(Clone, Copy)]
enum Way {
    Along(Bend),
    /// Back to the rest pose, in which even a shield is clear.
    ToRest,
}

impl Way {
    fn whole(self, frame: &Frame, bend: Bend) -> Bend {
        match self {
            Self::Along(turn) => turn,
            Self::ToRest => frame.refuge() - bend,
        }
    }
}

/// Bends the arm out wherever it is deeper than `depth` metres. Returns whether it was anywhere.
///
/// In a `cycle` the first frame follows the last.
pub(super) fn escape(frames: &[&Frame], bends: &mut [Bend], depth: f32, fps: f32, cycle: bool) -> bool {
    let length = (PART_SECONDS * fps).ceil() as usize;
    let mut last: Option<(usize, Way)> = None;
    let mut from = 0;
    while let Some(start) = (from..frames.len()).find(|&at| !frames[at].is_within(bends[at], depth)) {
        from = (start + length).min(frames.len());
        let part = Part::new(frames, bends, start..from, depth);
        let usual = last.filter(|(end, _)| start < end + length).map(|(_, way)| way);
        let way = part.cheapest(usual);
        let needs: Vec<(usize, f32)> = part
            .deep
            .iter()
            .filter_map(|&at| Some((at, part.needed(at, way, STUCK)?.0)))
            .collect();
        spread(frames, bends, way, &needs, fps, cycle);
        last = Some((from, way));
    }
    last.is_some()
}

/// Some frames of a stay.
struct Part<'a> {
    frames: &'a [&'a Frame<'a>],
    bends: &'a [Bend],
    /// The deepest first, since they rule a way out soonest.
    deep: Vec<usize>,
    depth: f32,
}

impl<'a> Part<'a> {
    fn new(frames: &'a [&'a Frame<'a>], bends: &'a [Bend], range: Range<usize>, depth: f32) -> Self {
        let mut depths: Vec<(f32, usize)> = range.map(|at| (frames[at].depth(bends[at]), at)).collect();
        depths.retain(|it| it.0 > depth);
        depths.sort_by(|a, b| b.0.total_cmp(&a.0));
        let deep = depths.into_iter().map(|it| it.1).collect();
        Self {
            frames,
            bends,
            deep,
            depth,
        }
    }

    /// The least share of a way that clears a frame, and its radians, if they are under `most`.
    fn needed(&self, at: usize, way: Way, most: f32) -> Option<(f32, f32)> {
        let whole = way.whole(self.frames[at], self.bends[at]);
        let tries = SHARES.into_iter().map(|share| (share, share * whole.size()));
        let clears =
            |(share, _): &(f32, f32)| self.frames[at].is_within(self.bends[at] + whole * *share, self.depth / 2.0);
        tries.take_while(|it| it.1 < most).find(clears)
    }

    /// The way whose largest turn is least.
    fn cheapest(&self, usual: Option<Way>) -> Way {
        let cost = |way: Way, most: f32| {
            let larger = |largest: f32, &at: &usize| Some(largest.max(self.needed(at, way, most)?.1));
            self.deep.iter().try_fold(0.0, larger)
        };
        let kept = usual.and_then(|way| Some((LOYALTY * cost(way, STUCK)?, way)));
        let mut best = kept.unwrap_or((STUCK, Way::ToRest));
        for way in Bend::ways().map(Way::Along).chain([Way::ToRest]) {
            best = cost(way, best.0).map_or(best, |cost| (cost, way));
        }
        best.1
    }
}

/// Gives each frame of `needs` its share of the way, and the frames around it enough to ease there and back.
fn spread(frames: &[&Frame], bends: &mut [Bend], way: Way, needs: &[(usize, f32)], fps: f32, cycle: bool) {
    let fade = |&(at, share): &(usize, f32)| {
        (EASE_SECONDS[0] + EASE_SECONDS[1] * share * way.whole(frames[at], bends[at]).size()) * fps
    };
    let fades: Vec<f32> = needs.iter().map(fade).collect();
    let spans = || needs.iter().zip(&fades);
    let first = spans()
        .map(|(need, &fade)| need.0.saturating_sub(fade as usize))
        .min()
        .unwrap_or(0);
    let end = spans()
        .map(|(need, &fade)| need.0 + 1 + fade as usize)
        .max()
        .unwrap_or(0);
    let count = bends.len();
    let apart = |one: usize, other: usize| {
        one.abs_diff(other)
            .min(if cycle { count - one.abs_diff(other) } else { count })
    };
    for at in if cycle { 0..count } else { first..end.min(count) } {
        let shares = spans().map(|(&(own, share), fade)| share * (1.0 - ease(apart(at, own) as f32 / fade)));
        bends[at] = bends[at] + way.whole(frames[at], bends[at]) * shares.fold(0.0, f32::max);
    }
}
