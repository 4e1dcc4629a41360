//! Levenberg-Marquardt on the goals' errors plus the prior's cost of leaving the starting pose, within joint limits.

use faer::linalg::solvers::{Llt, Solve};
use faer::{Col, Mat};
use glam::DVec3;

use super::goal::Goal;
use super::model::Model;
use super::stance::{Placed, Stance};

/// The most that an angle changes in one iteration, in radians.
const LONGEST_STEP: f64 = 0.6;
/// Undamped, a step towards a goal that is more metres away than this overshoots wildly, and is still taken if it
/// closes a pin.
const FAR: f64 = 0.5;
/// The first damping for each metre beyond that.
const DAMPING_A_METRE: f64 = 500.0;

/// One solve.
pub struct Problem<'a> {
    /// The joints that may turn.
    pub model: &'a Model,
    /// The pose that it starts from.
    pub stance: &'a Stance,
    /// What pulls on the body.
    pub goals: &'a [Goal],
    /// The variables that the prior pulls towards.
    pub centre: &'a [f64],
    /// The stiffness of the goals' springs.
    pub firmness: f64,
}

impl Problem<'_> {
    /// Improves `variables`. Iterations are counted, never timed, so that a solve gives the same pose on every run.
    pub fn improve(&self, variables: &mut Vec<f64>, iterations: usize, settled: f64) {
        let mut placed = self.stance.place(self.model, variables);
        let mut damping = DAMPING_A_METRE * (self.shortfall(&placed) - FAR).clamp(0.0, 1.0);
        for _ in 0..iterations {
            let weights: Vec<f64> = self.goals.iter().map(|it| it.weight(&placed, self.firmness)).collect();
            let Some(step) = self.step(variables, &placed, &weights, damping) else {
                return;
            };
            let longest = step.iter().fold(0.0, |most: f64, change| most.max(change.abs()));
            let cost = self.cost(variables, &placed, &weights);
            let whole = (LONGEST_STEP / longest).min(1.0);
            let better = [1.0, 0.4, 0.1].into_iter().find_map(|fraction| {
                let trial: Vec<f64> = variables
                    .iter()
                    .zip(&step)
                    .map(|(now, it)| now + whole * fraction * it)
                    .collect();
                let there = self.stance.place(self.model, &trial);
                (self.cost(&trial, &there, &weights) <= cost).then_some((fraction, trial, there))
            });
            damping = match better.as_ref().map(|better| better.0) {
                Some(1.0) => damping / 3.0,
                Some(0.4) => 2.0 * damping + 1.0,
                _ => 8.0 * damping + 8.0,
            };
            if let Some((_, trial, there)) = better {
                *variables = trial;
                placed = there;
            }
            if longest < settled {
                break;
            }
        }
    }

    /// How far the farthest goal that can slip is.
    fn shortfall(&self, placed: &Placed) -> f64 {
        let slipping = self
            .goals
            .iter()
            .filter(|it| it.force.is_finite() && it.stiffness.is_infinite());
        slipping.map(|goal| goal.error(placed).length()).fold(0.0, f64::max)
    }

    /// The prior's force on each variable, and the cost of leaving its centre.
    fn prior(&self, variables: &[f64]) -> (Col<f64>, f64) {
        let back = Col::from_fn(variables.len(), |index| self.centre[index] - variables[index]);
        let force = &self.model.stiffness * &back;
        let cost = back.iter().zip(force.iter()).map(|(way, force)| way * force).sum();
        (force, cost)
    }

    fn cost(&self, variables: &[f64], placed: &Placed, weights: &[f64]) -> f64 {
        let goals = self.goals.iter().zip(weights);
        let errors = goals.map(|(goal, weight)| weight * goal.error(placed).length_squared());
        self.prior(variables).1 + errors.sum::<f64>()
    }

    /// `None` if the goals are so extreme that rounding leaves the equations with no solution.
    fn step(&self, variables: &[f64], placed: &Placed, weights: &[f64], damping: f64) -> Option<Vec<f64>> {
        let mut normal: Mat<f64> = faer::Scale(1.0 + damping) * &self.model.stiffness;
        let mut pull = self.prior(variables).0;
        let mut columns: Vec<(usize, DVec3)> = Vec::new();
        for (goal, &weight) in self.goals.iter().zip(weights) {
            let error = goal.error(placed);
            columns.clear();
            goal.jacobian(self.model, placed, &mut columns);
            for (count, &(index, column)) in columns.iter().enumerate() {
                let column = weight * column;
                pull[index] += column.dot(error);
                let lower_triangle = normal.col_as_slice_mut(index);
                for &(other, later) in &columns[count..] {
                    lower_triangle[other] += column.dot(later);
                }
            }
        }
        let factor = normal.llt(faer::Side::Lower).ok()?;
        let step = factor.solve(&pull).iter().copied().collect();
        Some(self.within_limits(variables, step, &factor))
    }

    /// Holds each angle that the step would take past its limit on that limit, and lets the others make up for it.
    fn within_limits(&self, variables: &[f64], mut step: Vec<f64>, factor: &Llt<f64>) -> Vec<f64> {
        let mut held: Vec<(usize, Vec<f64>)> = Vec::new();
        let excess = |step: &[f64], index: usize| {
            let wanted = variables[index] + step[index];
            let [least, most] = self.stance.limits[index];
            wanted - wanted.clamp(least, most)
        };
        loop {
            let free = (0..step.len()).filter(|&index| held.iter().all(|(other, _)| *other != index));
            let worst = free
                .map(|index| (index, excess(&step, index)))
                .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            let Some((index, over)) = worst.filter(|worst| worst.1.abs() > 1e-9) else {
                return step;
            };
            let unit = Col::from_fn(step.len(), |row| f64::from(row == index));
            let mut response: Vec<f64> = factor.solve(&unit).iter().copied().collect();
            for (other, earlier) in &held {
                let share = response[*other] / earlier[*other];
                response
                    .iter_mut()
                    .zip(earlier)
                    .for_each(|(cell, earlier)| *cell -= share * earlier);
            }
            let share = over / response[index];
            step.iter_mut()
                .zip(&response)
                .for_each(|(change, response)| *change -= share * response);
            held.push((index, response));
        }
    }
}
