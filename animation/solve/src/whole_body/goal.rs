//! The springs that pull on a body.

use glam::{DQuat, DVec3};

use super::model::Model;
use super::stance::{Placed, log};

/// Metres that one radian of error counts as.
const LEVER: f64 = 0.2;

/// What a [`Goal`] asks for.
#[derive(Clone)]
pub enum Target {
    /// A link at a position.
    Position(usize, DVec3),
    /// A link no farther from a position than a distance.
    Within(usize, DVec3, f64),
    /// A link with a turn.
    Turn(usize, DQuat),
    /// One of a link's own directions along a direction in the world.
    Direction(usize, DVec3, DVec3),
    /// A weighted sum of all the links' positions at a point, on the ground plane only.
    Balance(Vec<f64>, DVec3),
}

/// A spring that slips once it pulls with its greatest force. Forces are in the prior's cost for each metre.
#[derive(Clone)]
pub struct Goal {
    /// Where it pulls to.
    pub target: Target,
    /// Infinite for a spring that is as firm as the solver makes it.
    pub stiffness: f64,
    /// Infinite for one that never slips.
    pub force: f64,
    /// The distance at which a slipped goal's force has halved.
    pub fade: f64,
}

impl Goal {
    /// A demand, which pulls with up to this force.
    pub fn firm(target: Target, force: f64) -> Self {
        Self {
            target,
            stiffness: f64::INFINITY,
            force,
            fade: f64::INFINITY,
        }
    }

    /// A preference, with this stiffness for each radian.
    pub fn habit(target: Target, stiffness: f64) -> Self {
        Self {
            stiffness: stiffness / LEVER.powi(2),
            ..Self::firm(target, f64::INFINITY)
        }
    }

    /// From where the body is to where the goal wants it.
    pub fn error(&self, placed: &Placed) -> DVec3 {
        match &self.target {
            Target::Position(link, position) => position - placed.positions[*link],
            Target::Within(link, position, distance) => {
                let gap = position - placed.positions[*link];
                gap - gap.clamp_length_max(*distance)
            }
            Target::Turn(link, turn) => LEVER * log(turn * placed.turns[*link].conjugate()),
            Target::Direction(link, own, world) => LEVER * (world - placed.turns[*link] * own),
            Target::Balance(shares, point) => (point - weighted_sum(shares, placed)).with_y(0.0),
        }
    }

    pub(super) fn weight(&self, placed: &Placed, firmness: f64) -> f64 {
        let distance = self.error(placed).length().max(1e-12);
        firmness
            .min(self.stiffness)
            .min(self.force / (distance * (1.0 + distance / self.fade)))
    }

    /// Fills the empty `columns` with each variable that matters, in order, with how fast it reduces the error.
    pub(super) fn jacobian(&self, model: &Model, placed: &Placed, columns: &mut Vec<(usize, DVec3)>) {
        let movers = |link: usize| {
            model.links[link]
                .movers
                .iter()
                .map(|&(index, pivot)| (index, placed.axes[index], pivot))
        };
        match self.target {
            Target::Position(link, _) | Target::Within(link, ..) => {
                let arm = |pivot: usize| placed.positions[link] - placed.positions[pivot];
                columns.extend((0..3).map(|index| (index, placed.axes[index])));
                columns.extend(movers(link).map(|(index, axis, pivot)| (index, axis.cross(arm(pivot)))));
                if matches!(self.target, Target::Within(..)) {
                    let way = self.error(placed).normalize_or_zero();
                    columns
                        .iter_mut()
                        .for_each(|(_, column)| *column = way * way.dot(*column));
                }
            }
            Target::Turn(link, _) => columns.extend(movers(link).map(|(index, axis, _)| (index, LEVER * axis))),
            Target::Direction(link, own, _) => {
                let arm = LEVER * (placed.turns[link] * own);
                columns.extend(movers(link).map(|(index, axis, _)| (index, axis.cross(arm))));
            }
            // The shares sum to zero, so travel changes nothing.
            Target::Balance(ref shares, _) => {
                let mut below: Vec<(f64, DVec3)> = shares.iter().map(|&share| (share, DVec3::ZERO)).collect();
                for (index, link) in model.links.iter().enumerate().rev() {
                    let (share, moment) = below[index];
                    let Some(parent) = link.parent else { continue };
                    below[parent].0 += share;
                    below[parent].1 += moment + share * (placed.positions[index] - placed.positions[parent]);
                }
                for (link, (_, moment)) in below.into_iter().enumerate() {
                    let own = movers(link).filter(|&(_, _, pivot)| pivot == link);
                    columns.extend(own.map(|(index, axis, _)| (index, axis.cross(moment).with_y(0.0))));
                }
            }
        }
    }
}

/// The sum of the links' positions, each times its share.
pub fn weighted_sum(shares: &[f64], placed: &Placed) -> DVec3 {
    shares
        .iter()
        .zip(&placed.positions)
        .map(|(share, position)| share * position)
        .sum()
}
