//! Bringing the body to what it must touch, by changing the steps that lead there.

use std::ops::Range;

use glam::{Quat, Vec3};

use super::plan::{Plan, middle};
use super::route::{share_of, travelled};
use super::{Part, Parts, Reach};
use crate::heading::ground_frame;
use crate::{Clip, Transform};

/// The share by which strides may be lengthened, shortened or turned aside.
const STRIDE_CHANGE: f32 = 0.45;
/// The share of an arm's length at which a hand is placed without leaning much.
const EASY_REACH: f32 = 1.05;
/// With more leg lengths than this still to go, a point is out of reach, and the walk is left alone.
const HOPELESS: f32 = 0.8;

/// Shifts the body along the ground, gaining or losing the distance only while it travels.
pub(super) fn approach(parts: &Parts, clip: &mut Clip, plan: &Plan, keep_end: bool) {
    if plan.0.is_empty() {
        return;
    }
    let body = &parts.body;
    let count = clip.frame_count();
    let travelled = travelled(&body.plan.hips_track(clip), clip.fps as f32);
    let mut anchors: Vec<(Range<usize>, Anchor)> = plan
        .reaches()
        .filter(|(reach, _)| reach.carrier.is_none())
        .map(|(it, frames)| (frames, Anchor::Reach(it)))
        .collect();
    for pinned in plan.poses() {
        let own = ground_frame(&clip.character, &clip.pose_world(pinned.frame)).translation;
        let shift = pinned
            .guide
            .place
            .map(|place| Anchor::Shift((place.translation - own).with_y(0.0)));
        anchors.extend(shift.map(|shift| (pinned.frame..pinned.frame + 1, shift)));
    }
    anchors.retain(|(frames, _)| !plan.is_on_route(middle(frames)));
    anchors.extend(plan.routes().map(|route| (route.frames.clone(), Anchor::Stay)));
    anchors.extend(keep_end.then_some((count - 1..count, Anchor::Stay)));
    // Of two that begin together, the seat or a foot says more than a hand about where the body is.
    let is_hand = |anchor: &Anchor| {
        matches!(
            anchor,
            Anchor::Reach(Reach {
                part: Part::Hand(_),
                ..
            })
        )
    };
    anchors.sort_by_key(|(frames, anchor)| (frames.start, is_hand(anchor)));

    let mut shifts = vec![Vec3::ZERO];
    for (frames, anchor) in anchors {
        let since = shifts.len() - 1;
        let held = shifts[shifts.len() - 1];
        let arrival = frames.start.max(since);
        let wanted = match anchor {
            Anchor::Reach(reach) => wanted_shift(parts, reach, &clip.pose_world(middle(&frames)), held),
            Anchor::Shift(shift) => shift,
            Anchor::Stay => Vec3::ZERO,
        };
        let most = STRIDE_CHANGE * (travelled[arrival] - travelled[since]);
        let change = match anchor {
            Anchor::Reach(_) if wanted.distance(held) > most + HOPELESS * body.leg_length => Vec3::ZERO,
            Anchor::Reach(_) => (wanted - held).clamp_length_max(most),
            _ => wanted - held,
        };
        shifts.extend((since + 1..=arrival).map(|frame| held + change * share_of(&travelled, [since, arrival], frame)));
        shifts.resize(shifts.len().max(frames.end), shifts[arrival]);
    }
    shifts.resize(count, shifts[shifts.len() - 1]);
    if shifts.iter().any(|shift| shift.length() > 0.005) {
        let shifts = crate::smooth::gaussian(&shifts, 0.06 * clip.fps as f32);
        body.plan
            .displace(clip, |frame| Transform::new(shifts[frame], Quat::IDENTITY));
    }
}

#[derive(Clone, Copy)]
enum Anchor<'a> {
    Reach(&'a Reach),
    Shift(Vec3),
    /// The body is already where it must be.
    Stay,
}

/// The shift that suits a reach, for a body that has been shifted by `held` so far.
fn wanted_shift(parts: &Parts, reach: &Reach, world: &[Transform], held: Vec3) -> Vec3 {
    let miss = parts.miss(reach, world).with_y(0.0);
    let Part::Hand(side) = reach.part else { return miss };
    let [shoulder, elbow, wrist] = parts.body.humanoid.arms[side as usize]
        .joints()
        .map(|at| world[at].translation);
    // A hand that the clip already holds out there needs the body no nearer.
    let own = (parts.frame(reach.part, world).translation - shoulder)
        .with_y(0.0)
        .length();
    let length = EASY_REACH * (shoulder.distance(elbow) + elbow.distance(wrist));
    let out = reach.position - shoulder - held;
    let easy = (length * length - out.y * out.y)
        .max(0.0)
        .sqrt()
        .max(0.6 * length)
        .max(own);
    held + out.with_y(0.0) - out.with_y(0.0).clamp_length_max(easy)
}
