//! The editing kernels and their nodes.

mod check;
pub mod fixtures;
mod looping;
mod mirror;
mod mocap;
pub mod nodes;
mod root_motion;
mod samples;
mod trim_and_tweak;
