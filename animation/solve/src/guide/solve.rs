//! Making a clip's guides exact.
//!
//! The travel is bent first, and the feet are planted on whatever they stand on. [`over_feet`] then moves the body
//! above them.

use glam::Vec3;

use super::pins::Key;
use super::plan::Plan;
use super::route::Route;
use super::scenery::Scenery;
use super::{Kind, Part, Parts, Prop, Report, approach, creature, hold, over_feet, report, steer, support, travel};
use crate::body::Body;
use crate::clearance::{self, Surroundings};
use crate::contact::creature::Animal;
use crate::contact::{self, Levels, Planted};
use crate::edit::grip_attached;
use crate::{BodyPlan, Clip, NotHumanoid, Side, Transform};

/// What [`solve`] works around.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// What the feet may stand on, and what hands and feet stay out of.
    pub props: &'a [&'a Prop],
    /// Leaves the first frame as it is, for a clip that goes on from another.
    pub keep_start: bool,
    /// Leaves the last frame as it is, for a clip that leads into another.
    pub keep_end: bool,
    /// Keeps the arms out of the body, and the clip's self-contacts.
    pub clearance: bool,
}

/// Bends the clip smoothly until it meets its own guides, with its feet planted. Returns a report for each.
pub fn solve(clip: &mut Clip, options: &Options) -> Result<Vec<Report>, NotHumanoid> {
    let (planted, reports) = plant_guided(clip, options)?;
    *clip = planted.clip;
    Ok(reports)
}

/// As [`solve`], with the warnings about what could not be planted or kept out of a prop.
pub fn plant_guided(given: &Clip, options: &Options) -> Result<(Planted, Vec<Report>), NotHumanoid> {
    if let Some(animal) = Animal::of(&given.character) {
        return creature::plant_guided(&animal, given, options);
    }
    let parts = Parts::of_clip(given)?;
    let body = &parts.body;
    let stays = |prop: &&Prop| given.marks.handovers.iter().all(|it| it.prop != prop.name);
    let scenery = Scenery::new(&Vec::from_iter(options.props.iter().copied().filter(stays)));
    let guides = travel::anchored(&body.plan, given);
    let plan = Plan::new(&guides, given)?;
    let mut clip = Clip {
        guides: guides.clone(),
        ..contact::labelled(given, body)
    };
    let kept_ends = kept_ends(body, &clip, options);
    if plan.routes().next().is_some() {
        restore_travel(&mut clip)?;
    }
    let mut reports = report::before(&parts, &clip, &plan);

    steer_along_paths(&body.plan, &mut clip, options.keep_start);
    let guides = travel::anchored(&body.plan, &clip);
    let plan = Plan::new(&guides, &clip)?;
    approach::approach(&parts, &mut clip, &plan, options.keep_end);
    let levels = find_ground(body, &mut clip, &plan, &scenery, options.keep_start);
    let mut planted = contact::plant_on(clip, body, levels.as_ref());
    over_feet::solve(&parts, &mut planted, &plan, &scenery, kept_ends, levels.as_ref());
    if let Some(gripping) = grip_attached(&planted.clip, options.props) {
        planted.clip = gripping;
    }
    if options.clearance {
        clear_arms(&parts, &mut planted.clip, &plan, &scenery, options.props);
    }
    planted
        .clip
        .marks
        .supported
        .extend(support::spans(&parts, &planted.clip, &plan, &scenery, levels.as_ref()));

    planted.clip.guides.clone_from(&guides);
    report::after(&parts, &planted.clip, &plan, &mut reports);
    Ok((planted, reports))
}

/// Afterwards the arms are outside the body and the props, except where a guide has placed them.
fn clear_arms(parts: &Parts, clip: &mut Clip, plan: &Plan, scenery: &Scenery, props: &[&Prop]) {
    let holds = hold::holds(parts, clip, plan);
    let freedom: [Vec<f32>; 2] = Side::BOTH.map(|side| {
        let is_involved = |hold: &&hold::Hold| hold.side == side || hold.carrier == Some(Part::Hand(side));
        over_feet::freedom_around(clip, |frame| {
            plan.poses().any(|pinned| pinned.frame == frame)
                || holds
                    .iter()
                    .filter(is_involved)
                    .any(|hold| hold.frames.contains(&frame))
        })
    });
    let scenery = scenery.standing();
    let handovers = clip.marks.handovers.clone();
    for (index, taken) in handovers.iter().enumerate().filter(|(_, it)| it.is_taken()) {
        let Some(&prop) = props.iter().find(|prop| prop.name == taken.prop) else {
            continue;
        };
        let until = handovers[index + 1..]
            .iter()
            .find(|it| it.prop == taken.prop)
            .map_or(f64::MAX, |it| it.at);
        let held = Prop {
            attach: taken.to,
            ..prop.clone().placed(Vec3::ONE, taken.offset)
        };
        let is_held =
            |(frame, free): (usize, &f32)| free * f32::from((taken.at..until).contains(&(frame as f64 / clip.fps)));
        let freedom = freedom
            .each_ref()
            .map(|own| own.iter().enumerate().map(is_held).collect());
        clearance::clear(
            parts,
            clip,
            &Surroundings {
                props: &[&held],
                scenery,
                freedom,
            },
        );
    }
    clearance::clear(
        parts,
        clip,
        &Surroundings {
            props,
            scenery,
            freedom,
        },
    );
    let unpinned = over_feet::freedom_around(clip, |frame| plan.poses().any(|pinned| pinned.frame == frame));
    for side in Side::BOTH {
        let own = Vec::from_iter(holds.iter().filter(|it| it.side == side).map(|it| it.frames.clone()));
        clearance::swivel(&parts.body, clip, side as usize, &own, &unpinned);
    }
}

/// The first and last frames as they are, if they must stay so.
fn kept_ends(body: &Body, clip: &Clip, options: &Options) -> Vec<Key> {
    let first = options.keep_start.then_some(0);
    let last = options.keep_end.then_some(clip.frame_count() - 1);
    first
        .into_iter()
        .chain(last)
        .map(|frame| Key::kept(body, clip, frame))
        .collect()
}

/// Afterwards the hips are over every path, and the feet slide.
pub(super) fn steer_along_paths(plan: &BodyPlan, clip: &mut Clip, keep_start: bool) {
    for index in 0..clip.guides.len() {
        // Steering along one path moves the start of a floating one after it.
        if let Kind::Path(path) = &travel::anchored_guide(plan, clip, &clip.guides[index]).kind
            && let Some(route) = Route::new(path, clip)
        {
            steer::steer(plan, clip, &route, keep_start || route.frames.start > 0);
        }
    }
}

/// Decides what each stance stands on, and labels feet that rest on props. `None` if it is all y = 0.
fn find_ground(body: &Body, clip: &mut Clip, plan: &Plan, scenery: &Scenery, keep_start: bool) -> Option<Levels> {
    match scenery.standing() {
        Some(solid) => support::label_raised(body, clip, solid),
        None if plan.0.is_empty() && !keep_start => return None,
        None => {}
    }
    support::levels(body, clip, plan, scenery.standing(), keep_start)
}

/// The clip with the travel that its feet show, if it runs on the spot.
pub fn with_travel(clip: &Clip) -> Result<Clip, NotHumanoid> {
    let mut labelled = match clip.character.creature {
        Some(_) => clip.clone(),
        None => contact::labelled(clip, &Body::of_clip(clip)?),
    };
    restore_travel(&mut labelled)?;
    Ok(labelled)
}

/// Gives an in-place clip the travel that its feet show.
pub(super) fn restore_travel(labelled: &mut Clip) -> Result<(), NotHumanoid> {
    let travel = contact::ground_travel(labelled)?;
    if travel.iter().any(|&ahead| ahead != Vec3::ZERO) {
        let shift = |frame: usize| Transform {
            translation: travel[frame] - travel[0],
            ..Transform::IDENTITY
        };
        labelled.character.body_plan()?.displace(labelled, shift);
    }
    Ok(())
}
