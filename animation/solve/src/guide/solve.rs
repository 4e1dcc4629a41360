//! Making a clip's guides exact.
//!
//! The travel is bent first, and the feet are planted on whatever they stand on. Poses, seats and leans then move the
//! body over those feet, and the arms come last.

use glam::Vec3;

use super::hold::{Hold, holds};
use super::pins::Key;
use super::plan::{Plan, Task};
use super::route::Route;
use super::{
    Kind, Part, Parts, Prop, Report, approach, clear, corrective_step, hands, lean, lower, pins, report, steer,
    support, travel,
};
use crate::contact::{self, Footing, Levels, Planted};
use crate::smooth::envelope;
use crate::solid::Solid;
use crate::{Clip, NotHumanoid, Side, Transform};

/// What [`solve`] works around.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// What the feet may stand on, and what hands and feet stay out of.
    pub props: &'a [&'a Prop],
    /// Leaves the first frame as it is, for a clip that goes on from another.
    pub keep_start: bool,
    /// Leaves the last frame as it is, for a clip that leads into another.
    pub keep_end: bool,
}

/// Bends the clip smoothly until it meets its own guides, with its feet planted. Returns a report for each.
pub fn solve(clip: &mut Clip, options: &Options) -> Result<Vec<Report>, NotHumanoid> {
    let (planted, reports) = plant_guided(clip, options)?;
    *clip = planted.clip;
    Ok(reports)
}

/// As [`solve`], with the warnings about what could not be planted or kept out of a prop.
pub fn plant_guided(given: &Clip, options: &Options) -> Result<(Planted, Vec<Report>), NotHumanoid> {
    let parts = Parts::of_clip(given)?;
    let body = &parts.body;
    let scenery = Scenery::new(options.props);
    let guides = travel::anchored(&parts.body, given);
    let plan = Plan::new(&guides, given)?;
    let mut clip = Clip {
        guides: guides.clone(),
        ..contact::labelled(given, body)
    };
    let ends = [(options.keep_start, 0), (options.keep_end, clip.frame_count() - 1)];
    let ends: Vec<Key> = ends
        .iter()
        .filter(|end| end.0)
        .map(|end| Key::kept(body, &clip, end.1))
        .collect();

    if plan.routes().next().is_some() {
        restore_travel(&parts, &mut clip);
    }
    let mut reports = report::before(&parts, &clip, &plan);
    for index in (0..plan.0.len()).filter(|&index| matches!(plan.0[index], Task::Route(_))) {
        // Steering along one path moves the start of a floating one after it.
        let now = travel::anchored(body, &clip);
        if let Kind::Path(path) = &now[index].kind
            && let Some(route) = Route::new(path, &clip)
        {
            steer::steer(body, &mut clip, &route, options.keep_start || route.frames.start > 0);
        }
    }
    let steered = travel::anchored(body, &clip);
    let plan = Plan::new(&steered, &clip)?;
    approach::approach(&parts, &mut clip, &plan, options.keep_end);
    if let Some(solid) = scenery.standing() {
        support::label_raised(body, &mut clip, solid);
    }
    let is_level = plan.0.is_empty() && scenery.standing().is_none() && !options.keep_start;
    let levels = if is_level {
        None
    } else {
        support::levels(body, &mut clip, &plan, scenery.standing(), options.keep_start)
    };
    let mut planted = contact::plant_on(clip, body, levels.as_ref());

    let mut is_firm = vec![false; given.frame_count()];
    ends.iter()
        .map(|key| key.frame)
        .chain(plan.poses().map(|it| it.frame))
        .for_each(|frame| is_firm[frame] = true);
    let holds = match plan.0.is_empty() && scenery.0.is_empty() && ends.is_empty() && given.style == Default::default()
    {
        true => Vec::new(),
        false => {
            let solver = Solver {
                parts: &parts,
                plan: &plan,
                scenery: &scenery,
                is_firm,
            };
            solver.run(&mut planted, ends, levels.as_ref())
        }
    };
    planted
        .warnings
        .extend(report::intrusions(&parts, &planted.clip, &scenery, &holds));
    planted.clip.guides.clone_from(&steered);
    report::after(&parts, &planted.clip, &plan, &mut reports);
    Ok((planted, reports))
}

/// Gives an in-place clip the travel that its feet show.
pub(super) fn restore_travel(parts: &Parts, labelled: &mut Clip) {
    let travel = contact::treadmill_travel(labelled, &parts.body);
    if travel.iter().any(|&ahead| ahead != Vec3::ZERO) {
        let shift = |frame: usize| Transform {
            translation: travel[frame] - travel[0],
            ..Transform::IDENTITY
        };
        parts.body.displace(labelled, shift);
    }
}

/// For each frame, 0 where it is held, rising smoothly to 1 away from those.
fn freedom_around(count: usize, fps: f32, is_held: impl Fn(usize) -> bool) -> Vec<f32> {
    let held = envelope(
        &(0..count).map(|frame| f32::from(is_held(frame))).collect::<Vec<_>>(),
        0.12 * fps,
    );
    (0..count)
        .map(|frame| {
            if is_held(frame) {
                0.0
            } else {
                (1.0 - held[frame]).max(0.0)
            }
        })
        .collect()
}

/// The props as one solid for each carrier.
pub(super) struct Scenery(pub Vec<(Solid, Option<Part>)>);

impl Scenery {
    fn new(props: &[&Prop]) -> Self {
        let carried_by = |carrier: Option<Part>| {
            let meshes = props
                .iter()
                .filter(|prop| prop.attach == carrier)
                .flat_map(|prop| &prop.appearance.meshes);
            Some((Solid::new(meshes)?, carrier))
        };
        Self(
            [None]
                .into_iter()
                .chain(Part::ALL.map(Some))
                .filter_map(carried_by)
                .collect(),
        )
    }

    /// What no one carries.
    pub fn standing(&self) -> Option<&Solid> {
        self.0.iter().find(|solid| solid.1.is_none()).map(|solid| &solid.0)
    }
}

/// The work on a clip whose feet are planted.
struct Solver<'a> {
    parts: &'a Parts<'a>,
    plan: &'a Plan<'a>,
    scenery: &'a Scenery,
    /// The frames that have a whole pose to keep.
    is_firm: Vec<bool>,
}

impl Solver<'_> {
    fn run(&self, planted: &mut Planted, ends: Vec<Key>, levels: Option<&Levels>) -> Vec<Hold> {
        let Self {
            parts,
            plan,
            scenery,
            is_firm,
        } = self;
        let Planted { clip, warnings } = planted;
        let body = &parts.body;
        let count = clip.frame_count();
        let fps = clip.fps as f32;
        let mut footing = Footing::new(body, clip);
        let seats = lower::seats(parts, clip, plan);
        let feet = footing.goals.clone();
        scenery
            .standing()
            .into_iter()
            .for_each(|solid| clear::settle_stances(body, &mut footing, solid));
        let footholds = lower::place_feet(parts, clip, plan, &mut footing);
        lower::follow_seats(parts, clip, &seats, &mut footing);
        let place_pelvis = |clip: &mut Clip, is_firm: &[bool]| {
            let mut is_moved = false;
            for route in plan.routes() {
                is_moved |= self.shift_pelvis(clip, &steer::trims(route, &body.hips_track(clip), is_firm, fps));
            }
            is_moved | self.shift_pelvis(clip, &lower::seat_shifts(parts, clip, &seats, is_firm))
        };
        let mut is_moved = place_pelvis(clip, &vec![false; count]);

        let level = |frame: usize| levels.map_or(0.0, |levels| levels[0][frame].min(levels[1][frame]));
        let mut keys = ends;
        keys.extend(
            plan.poses()
                .map(|pinned| Key::placed(body, clip, plan, pinned, level(pinned.frame))),
        );
        pins::pass_through(body, clip, &mut footing, &keys);
        let holds = holds(parts, clip, plan);
        corrective_step::step_within_reach(parts, clip, plan, &holds, &mut footing, is_firm);
        scenery
            .standing()
            .into_iter()
            .for_each(|solid| clear::clear_swings(body, &mut footing, solid, fps));
        let stays = |side: usize| {
            feet[side]
                .iter()
                .zip(&footing.goals[side])
                .all(|(old, new)| old.ankle == new.ankle)
        };
        is_moved |= !(keys.is_empty() && stays(0) && stays(1));

        let freedom = freedom_around(count, fps, |at| {
            is_firm[at] || seats.iter().any(|seat| seat.1.contains(&at))
        });
        let mut is_bent = false;
        // Posing the legs may lower the pelvis, which may put a hand out of reach again.
        let mut missed = None;
        for round in 0..4 {
            if !(lean::lean(parts, clip, plan, &holds, &footholds, is_firm) | is_moved) {
                break;
            }
            place_pelvis(clip, is_firm);
            missed = footing.pose_legs(clip, &freedom);
            (is_bent, is_moved) = (true, round == 0);
            if is_moved {
                footing.calm_knees(clip, &freedom);
            }
        }
        warnings.extend(missed);
        if is_bent {
            contact::lift_arms(body, clip, &freedom_around(count, fps, |frame| is_firm[frame]));
        }
        self.pose_arms(clip, &holds);
        holds
    }

    /// Returns whether it moved at all.
    fn shift_pelvis(&self, clip: &mut Clip, shifts: &[Vec3]) -> bool {
        let body = &self.parts.body;
        let moves = shifts.iter().any(|shift| shift.length() > 1e-5);
        if moves {
            body.edit(clip, |frame, pose, _| {
                pose[body.humanoid.hips].translation += shifts[frame]
            });
        }
        moves
    }

    fn pose_arms(&self, clip: &mut Clip, holds: &[Hold]) {
        // A hand that holds what the other carries follows it.
        let follows = holds.iter().any(|hold| hold.carrier == Some(Part::Hand(Side::Right)));
        for side in if follows { [Side::Right, Side::Left] } else { Side::BOTH } {
            let own: Vec<&Hold> = holds.iter().filter(|hold| hold.side == side).collect();
            hands::place(self.parts, clip, side, &own, &self.is_firm);
            for (solid, carrier) in self
                .scenery
                .0
                .iter()
                .filter(|solid| !matches!(solid.1, Some(Part::Hand(_))))
            {
                hands::clear(self.parts, clip, side, (solid, *carrier), &own, &self.is_firm);
            }
        }
    }
}
