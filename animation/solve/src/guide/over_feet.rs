//! The passes that move a body over its planted feet: feet, pelvis, pinned poses, lean, legs and then arms.
//!
//! The early passes change only the pelvis and where the feet should be. The legs catch up in [`Passes::pose_body`].

use std::ops::Range;

use glam::Vec3;

use super::hold::{Hold, holds};
use super::lean::Foothold;
use super::pins::Key;
use super::plan::Plan;
use super::scenery::Scenery;
use super::{Part, Parts, Reach, clear, corrective_step, hands, lean, lower, pins, report, steer};
use crate::contact::{self, Footing, Levels, Planted};
use crate::smooth::envelope;
use crate::{Clip, Side, Styles};

/// Posing the legs may lower the pelvis, and put a hand out of reach again. It gets this many further tries.
const MAX_RETRIES: usize = 2;

/// Meets the poses and reaches of a planted clip, keeps it out of the props, and warns of what could not be done.
pub(super) fn solve(
    parts: &Parts,
    planted: &mut Planted,
    plan: &Plan,
    scenery: &Scenery,
    kept_ends: Vec<Key>,
    levels: Option<&Levels>,
) {
    let clip = &mut planted.clip;
    if plan.0.is_empty() && scenery.0.is_empty() && kept_ends.is_empty() && clip.style == Styles::default() {
        return;
    }
    let body = &parts.body;
    let passes = Passes::new(parts, clip, plan, scenery, &kept_ends);
    let planted_hips = body.plan.hips_track(clip);
    let mut footing = Footing::new(body, clip);

    let footholds = passes.place_feet(clip, &mut footing);
    passes.place_pelvis(clip, &vec![false; clip.frame_count()]);
    passes.clear_trunk(clip);
    passes.meet_poses(clip, &mut footing, kept_ends, levels);
    let holds = holds(parts, clip, plan);
    corrective_step::step_within_reach(parts, clip, plan, &holds, &mut footing, &passes.is_firm);
    if let Some(solid) = scenery.standing() {
        clear::clear_swings(body, &mut footing, solid, clip.fps as f32);
    }
    let has_leant = lean::lean(parts, clip, plan, &holds, &footholds, &passes.is_firm);
    if has_leant || footing.has_changed() || body.plan.hips_track(clip) != planted_hips {
        planted
            .warnings
            .extend(passes.pose_body(clip, &mut footing, &holds, &footholds));
    }
    passes.pose_arms(clip, &holds);
    planted
        .warnings
        .extend(report::intrusions(parts, clip, scenery, &holds));
}

/// What every pass reads, and none changes.
struct Passes<'a> {
    parts: &'a Parts<'a>,
    plan: &'a Plan<'a>,
    scenery: &'a Scenery,
    seats: Vec<(&'a Reach, Range<usize>)>,
    /// The frames that have a whole pose to keep.
    is_firm: Vec<bool>,
}

impl<'a> Passes<'a> {
    fn new(parts: &'a Parts, clip: &Clip, plan: &'a Plan, scenery: &'a Scenery, kept_ends: &[Key]) -> Self {
        let mut is_firm = vec![false; clip.frame_count()];
        kept_ends.iter().for_each(|key| is_firm[key.frame] = true);
        plan.poses().for_each(|pinned| is_firm[pinned.frame] = true);
        Self {
            parts,
            plan,
            scenery,
            seats: lower::seats(parts, clip, plan),
            is_firm,
        }
    }

    /// Afterwards no stance is inside a prop, each sole with a reach is on its point, and the feet suit the seats.
    fn place_feet(&self, clip: &Clip, footing: &mut Footing) -> Vec<Foothold> {
        if let Some(solid) = self.scenery.standing() {
            clear::settle_stances(&self.parts.body, footing, solid);
        }
        let footholds = lower::place_feet(self.parts, clip, self.plan, footing);
        lower::follow_seats(self.parts, clip, &self.seats, footing);
        footholds
    }

    /// Afterwards the pelvis is on its paths and seats. Off a seat, it is left alone where `is_firm`.
    fn place_pelvis(&self, clip: &mut Clip, is_firm: &[bool]) {
        for route in self.plan.routes() {
            let hips = self.parts.body.plan.hips_track(clip);
            self.shift_pelvis(clip, &steer::trims(route, &hips, is_firm, clip.fps as f32));
        }
        self.shift_pelvis(clip, &lower::seat_shifts(self.parts, clip, &self.seats, is_firm));
    }

    /// Afterwards the trunk is outside the props, except on its way onto a seat or off it.
    fn clear_trunk(&self, clip: &mut Clip) {
        let Some(solid) = self.scenery.standing() else { return };
        let margin = clip.fps as usize;
        let is_seating = |frame: usize| {
            self.seats
                .iter()
                .any(|(_, it)| it.start < frame + margin && frame < it.end + margin)
        };
        let is_firm: Vec<bool> = (0..clip.frame_count())
            .map(|it| self.is_firm[it] || is_seating(it))
            .collect();
        self.shift_pelvis(clip, &clear::trunk_detours(&self.parts.body, clip, solid, &is_firm));
    }

    fn shift_pelvis(&self, clip: &mut Clip, shifts: &[Vec3]) {
        let body = &self.parts.body;
        if shifts.iter().any(|shift| shift.length() > 1e-5) {
            body.edit(clip, |frame, pose, _| {
                pose[body.humanoid.hips].translation += shifts[frame]
            });
        }
    }

    /// Afterwards each firm frame has its pose, and its feet are pinned.
    fn meet_poses(&self, clip: &mut Clip, footing: &mut Footing, mut keys: Vec<Key>, levels: Option<&Levels>) {
        let body = &self.parts.body;
        for pinned in self.plan.poses() {
            let level = levels.map_or(0.0, |[left, right]| left[pinned.frame].min(right[pinned.frame]));
            keys.push(Key::placed(body, clip, self.plan, pinned, level));
        }
        pins::pass_through(body, clip, footing, &keys);
    }

    /// Afterwards the feet are on their goals, no knee pops, each hold is within an arm's reach, and the arms are above
    /// the floor. Returns a warning if a planted foot is dragged.
    fn pose_body(&self, clip: &mut Clip, footing: &mut Footing, holds: &[Hold], feet: &[Foothold]) -> Option<String> {
        let is_seated = |frame: usize| self.seats.iter().any(|(_, frames)| frames.contains(&frame));
        let freedom = freedom_around(clip, |frame| self.is_firm[frame] || is_seated(frame));
        let lean = |clip: &mut Clip| lean::lean(self.parts, clip, self.plan, holds, feet, &self.is_firm);
        let pose_legs = |clip: &mut Clip, footing: &Footing| {
            self.place_pelvis(clip, &self.is_firm);
            footing.pose_legs(clip, &freedom)
        };
        pose_legs(clip, footing);
        footing.calm_knees(clip, &freedom);
        lean(clip);
        let mut warning = pose_legs(clip, footing);
        for _ in 0..MAX_RETRIES {
            if !lean(clip) {
                break;
            }
            warning = pose_legs(clip, footing);
        }
        let freedom = freedom_around(clip, |frame| self.is_firm[frame]);
        contact::lift_arms(&self.parts.body, clip, &freedom);
        warning
    }

    /// Afterwards each hand is on its holds, and outside the props between them.
    fn pose_arms(&self, clip: &mut Clip, holds: &[Hold]) {
        // A hand that holds what the other carries follows it.
        let right_leads = holds.iter().any(|hold| hold.carrier == Some(Part::Hand(Side::Right)));
        let order = if right_leads {
            [Side::Right, Side::Left]
        } else {
            Side::BOTH
        };
        for side in order {
            let own: Vec<&Hold> = holds.iter().filter(|hold| hold.side == side).collect();
            hands::place(self.parts, clip, side, &own, &self.is_firm);
            for (solid, carrier) in &self.scenery.0 {
                if !matches!(carrier, Some(Part::Hand(_))) {
                    hands::clear(self.parts, clip, side, (solid, *carrier), &own, &self.is_firm);
                }
            }
        }
    }
}

/// For each frame, 0 where it is held, rising smoothly to 1 away from those.
pub(super) fn freedom_around(clip: &Clip, is_held: impl Fn(usize) -> bool) -> Vec<f32> {
    let held: Vec<f32> = (0..clip.frame_count()).map(|frame| f32::from(is_held(frame))).collect();
    let nearness = envelope(&held, 0.12 * clip.fps as f32);
    let freedom = |(near, held): (f32, &f32)| (1.0 - near.max(*held)).max(0.0);
    nearness.into_iter().zip(&held).map(freedom).collect()
}
