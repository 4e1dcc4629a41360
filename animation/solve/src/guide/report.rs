//! How well a clip meets its guides.

use super::clear::{depth, filled};
use super::hold::Hold;
use super::plan::{Plan, Task};
use super::route::{Route, travelled};
use super::scenery::Scenery;
use super::{Part, Parts, pins};
use crate::{BodyPlan, Clip, Side};

/// The error that each kind of guide is allowed, in metres.
const PATH_TOLERANCE: f32 = 0.04;
const POSE_TOLERANCE: f32 = 0.01;
const REACH_TOLERANCE: f32 = 0.001;
/// How many times its own travel a clip can be stretched before its strides are leaps.
const MAX_STRETCH: f32 = 1.8;
/// How many times a clip can be squeezed before it marks time.
const MAX_SQUEEZE: f32 = 5.0;
/// A hand or a foot deeper in a prop than these metres is worth a warning.
const INTRUSION: f32 = 0.015;

/// What became of one guide.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The guide's name.
    pub name: String,
    /// Its worst error before solving, in metres.
    pub before: f32,
    /// Its worst error now.
    pub after: f32,
    /// The error that it is allowed.
    pub tolerance: f32,
    /// Why it cannot be met, where the error does not say.
    pub problem: Option<String>,
}

impl Report {
    /// Whether the clip does what the guide asks.
    pub fn is_met(&self) -> bool {
        self.problem.is_none() && self.after <= self.tolerance
    }
}

/// A task's error, and the error that it is allowed.
fn measure(parts: &Parts, clip: &Clip, task: &Task) -> (f32, f32) {
    match task {
        Task::Route(route) => (route.error(&parts.body.plan.hips_track(clip)), PATH_TOLERANCE),
        Task::Pose(pinned) => (pins::error(&parts.body, clip, pinned), POSE_TOLERANCE),
        Task::Reach(reach, frames) => {
            let misses = frames
                .clone()
                .map(|frame| parts.miss(reach, &clip.pose_world(frame)).length());
            (misses.fold(0.0, f32::max), REACH_TOLERANCE)
        }
        Task::Late => (0.0, 0.0),
    }
}

/// The report on a path that has yet to be followed.
pub(super) fn of_route(plan: &BodyPlan, clip: &Clip, name: &str, route: &Route) -> Report {
    let hips = plan.hips_track(clip);
    let own = travelled(&hips[route.frames.clone()], clip.fps as f32)
        .pop()
        .unwrap_or_default();
    let length = route.length();
    let is_unlike = length > MAX_STRETCH * own + 0.3 || own > MAX_SQUEEZE * length + 1.0;
    let before = route.error(&hips);
    Report {
        name: name.into(),
        before,
        after: before,
        tolerance: PATH_TOLERANCE,
        problem: is_unlike
            .then(|| format!("it is {length:.1} m long, but the clip's steps cover {own:.1} m, so the feet slide")),
    }
}

/// The reports on a clip that has yet to be solved.
pub(super) fn before(parts: &Parts, clip: &Clip, plan: &Plan) -> Vec<Report> {
    let problem = |task: &Task| match task {
        Task::Late => Some(format!(
            "it begins after the clip's last frame, at {:.2} s",
            clip.last_seconds()
        )),
        _ => None,
    };
    let report = |(task, guide): (&Task, &super::Guide)| {
        if let Task::Route(route) = task {
            return of_route(&parts.body.plan, clip, &guide.name, route);
        }
        let (before, tolerance) = measure(parts, clip, task);
        Report {
            name: guide.name.clone(),
            before,
            after: before,
            tolerance,
            problem: problem(task),
        }
    };
    plan.0.iter().zip(&clip.guides).map(report).collect()
}

pub(super) fn after(parts: &Parts, clip: &Clip, plan: &Plan, reports: &mut [Report]) {
    plan.0
        .iter()
        .zip(reports)
        .for_each(|(task, report)| report.after = measure(parts, clip, task).0);
}

/// A warning for each hand or foot that is still inside a standing prop, other than where a reach holds it.
pub(super) fn intrusions(parts: &Parts, clip: &Clip, scenery: &Scenery, holds: &[Hold]) -> Vec<String> {
    let body = &parts.body;
    let Some(solid) = scenery.standing() else {
        return Vec::new();
    };
    let mut worst = [(INTRUSION, None); 4];
    for frame in 0..clip.frame_count() {
        let world = clip.pose_world(frame);
        let is_held = |side: Side| {
            holds
                .iter()
                .any(|hold| hold.side == side && hold.frames.contains(&frame))
        };
        for (part, worst) in Part::ALL.into_iter().zip(&mut worst) {
            let points = match part {
                Part::Hand(side) if !is_held(side) => body.shape.hand_points(&world, side as usize),
                Part::Foot(side) => body.soles[side as usize].points_world(&body.foot_pose(&world, side as usize)),
                _ => continue,
            };
            let depth = depth(solid, &filled(points));
            if depth > worst.0 {
                *worst = (depth, Some(frame));
            }
        }
    }
    let warning = |(part, (depth, frame)): (Part, (f32, Option<usize>))| {
        Some(format!(
            "{} stays {:.1} cm inside a prop at frame {}",
            part.name(),
            depth * 100.0,
            frame?
        ))
    };
    Part::ALL.into_iter().zip(worst).filter_map(warning).collect()
}
