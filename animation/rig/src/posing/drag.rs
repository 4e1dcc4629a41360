//! One drag: what pulls on the body, and how hard.
//!
//! Pins never yield. The dragged handle pulls with a limited force, so a goal out of reach gives a stretch and not a
//! contortion. The body's habits are weaker than both.

use glam::{DVec3, Quat, Vec3};
use kinegraph_motion::whole_body::{Goal, Kind, Model, Problem, Stance, Target};
use kinegraph_motion::{Humanoid, Transform};

use super::Handle;
use super::habits::Habits;

const DRAG_FORCE: f64 = 12_000.0;
/// Soft springs let the solver find a natural pose in few iterations, and firm ones then close the gaps.
const SOFT: f64 = 1e5;
const FIRM: [f64; 2] = [3e6, 1e8];
/// A step that changes no angle by more radians than this ends a search.
const SETTLED: f64 = 2e-3;
/// A jump of the handle is followed in steps of this many metres, as a hand on a mouse would give.
const STRIDE: f64 = 0.15;
const MAX_STRIDES: f64 = 10.0;
/// Metres. A step that would leave a pin farther from its place than this is not taken.
const PIN_TOLERANCE: f64 = 3e-4;
/// The metres of error that a last correction may remove.
const MAX_LAST_ERROR: f64 = 0.01;
/// The radians that it may spend on that.
const MAX_LAST_TURN: f64 = 0.1;

/// Where a handle is held, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pin {
    pub position: Vec3,
    pub rotation: Option<Quat>,
}

impl Pin {
    /// The same kind of pin, where its joint is now.
    pub fn at(self, joint_world: Transform) -> Self {
        Self {
            position: joint_world.translation,
            rotation: self.rotation.map(|_| joint_world.rotation),
        }
    }

    /// A position goal, and a rotation goal if it has one.
    fn goals(self, model: &Model, stance: &Stance, link: usize, force: f64) -> Vec<Goal> {
        let turn = self
            .rotation
            .map(|it| Target::Turn(link, it.as_dquat().normalize() * model.links[link].to_turn));
        let targets = [Target::Position(link, stance.position_from_world(self.position))]
            .into_iter()
            .chain(turn);
        targets.map(|target| Goal::firm(target, force)).collect()
    }
}

pub(super) struct Drag {
    pub handle: Handle,
    pub stance: Stance,
    /// The present solution.
    pub variables: Vec<f64>,
    /// The solution under soft springs, from which the next step starts.
    relaxed: Vec<f64>,
    link: usize,
    /// Where the handle was at first, and where it was last asked to be.
    path: [DVec3; 2],
    pins: Vec<Goal>,
    /// The links whose pins hold their rotation.
    turned: Vec<usize>,
    habits: Habits,
}

impl Drag {
    /// `pins` must not include the dragged handle's own.
    pub fn new(model: &Model, humanoid: &Humanoid, stance: Stance, handle: Handle, pins: &[(Handle, Pin)]) -> Self {
        let link_of = |handle: Handle| model.link(handle.joint(humanoid));
        let start = stance.place(model, &stance.start);
        let link = link_of(handle);
        let led = [link]
            .into_iter()
            .chain(pins.iter().map(|pin| link_of(pin.0)))
            .collect();
        Self {
            handle,
            variables: stance.start.clone(),
            relaxed: stance.start.clone(),
            link,
            path: [start.positions[link]; 2],
            pins: pins
                .iter()
                .flat_map(|&(it, pin)| pin.goals(model, &stance, link_of(it), f64::INFINITY))
                .collect(),
            turned: pins
                .iter()
                .filter(|pin| pin.1.rotation.is_some())
                .map(|pin| link_of(pin.0))
                .collect(),
            habits: Habits::new(model, humanoid, start, led),
            stance,
        }
    }

    /// Solves for the handle at `goal`.
    pub fn pull(&mut self, model: &Model, goal: Pin) {
        let from = self.path[1];
        let to = self.stance.position_from_world(goal.position);
        let strides = (from.distance(to) / STRIDE).ceil().clamp(1.0, MAX_STRIDES);
        let turned = [&self.turned[..], goal.rotation.map(|_| self.link).as_slice()].concat();
        let mut dragged = goal.goals(model, &self.stance, self.link, DRAG_FORCE);
        let mut goals = Vec::new();
        let stance = &self.stance;
        let mut centre = Vec::new();
        for stride in 1..=strides as usize {
            let position = from.lerp(to, stride as f64 / strides);
            dragged[0].target = Target::Position(self.link, position);
            unlock_limbs(
                model,
                stance,
                &mut self.relaxed,
                position.distance(self.path[0]).min(from.distance(to)),
            );
            centre = self.habits.squatted(model, &stance.start, position);
            goals = [&self.pins[..], &dragged, &self.habits.goals(position, &turned)].concat();
            Problem {
                model,
                stance,
                goals: &goals,
                centre: &centre,
                firmness: SOFT,
            }
            .improve(&mut self.relaxed, 10, SETTLED);
        }
        self.path[1] = to;
        let mut variables = self.relaxed.clone();
        for firmness in FIRM {
            Problem {
                model,
                stance,
                goals: &goals,
                centre: &centre,
                firmness,
            }
            .improve(&mut variables, 5, SETTLED);
        }
        let all = [&self.pins[..], &dragged].concat();
        let is_slight = |closed: &Vec<f64>| {
            closed
                .iter()
                .zip(&variables)
                .all(|(new, old)| (new - old).abs() <= MAX_LAST_TURN)
        };
        let is_near = self.worst_error(model, &dragged, &variables) <= MAX_LAST_ERROR * model.size;
        let arrived = is_near
            .then(|| self.close(model, &all, &variables))
            .flatten()
            .filter(is_slight);
        if let Some(variables) = arrived.or_else(|| self.close(model, &self.pins, &variables)) {
            self.variables = variables;
        }
    }

    /// The nearest variables that meet these goals, if it finds any.
    fn close(&self, model: &Model, goals: &[Goal], centre: &[f64]) -> Option<Vec<f64>> {
        let mut variables = centre.to_vec();
        if self.worst_error(model, goals, centre) > PIN_TOLERANCE {
            Problem {
                model,
                stance: &self.stance,
                goals,
                centre,
                firmness: 1e9,
            }
            .improve(&mut variables, 8, 1e-4);
        }
        let is_finite = variables.iter().all(|variable| variable.is_finite());
        (is_finite && self.worst_error(model, goals, &variables) <= PIN_TOLERANCE).then_some(variables)
    }

    /// In metres.
    fn worst_error(&self, model: &Model, goals: &[Goal], variables: &[f64]) -> f64 {
        let placed = self.stance.place(model, variables);
        goals
            .iter()
            .map(|goal| goal.error(&placed).length() * model.size)
            .fold(0.0, f64::max)
    }
}

/// A straight limb cannot tell the solver that bending would shorten it, so each search starts slightly bent.
fn unlock_limbs(model: &Model, stance: &Stance, variables: &mut [f64], travel: f64) {
    for link in model
        .links
        .iter()
        .filter(|link| matches!(link.kind, Kind::Hinge { .. }))
    {
        let least = (stance.start[link.first].min(0.0) + 4.0 * travel).min(0.25);
        variables[link.first] = variables[link.first].max(least);
    }
}
