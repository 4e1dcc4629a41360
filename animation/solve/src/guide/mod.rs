//! Bending a clip until it meets its guides, and keeping them true as it is edited.

mod approach;
mod clear;
mod corrective_step;
mod creature;
mod follow;
mod handover;
mod hands;
mod hold;
mod lean;
mod lower;
mod over_feet;
mod parts;
mod pins;
mod plan;
mod pose;
mod report;
mod route;
mod scenery;
mod solve;
mod steer;
mod support;
mod travel;

pub use follow::{Fit, follow};
pub use kinegraph_core::guide::*;
pub use parts::Parts;
pub use pose::{fit_pose, take_pose};
pub use report::Report;
pub use solve::{Options, plant_guided, solve, with_travel};
pub(crate) use travel::{cut, hold_places, join_paths_late, mirrored, on_paths};
