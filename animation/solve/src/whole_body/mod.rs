//! The whole-body solver: the least change of pose that meets some goals, within joint limits.
//!
//! A [`Model`] says which joints turn and what each change costs. Interactive posing gives it every limb and a prior
//! learned from motion capture. A guide's lean gives it the trunk alone.

mod goal;
mod model;
mod solver;
mod stance;

pub use goal::{Goal, Target, weighted_sum};
pub use model::{FREE, Kind, Limits, Link, Mix, Model, Segment};
pub use solver::Problem;
pub use stance::{Placed, Stance};
