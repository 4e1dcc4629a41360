//! End-to-end tests of the `kinegraph` program, in one binary so that they link once.

mod batch;
mod damage;
mod edit;
mod faults;
mod formats;
mod generate;
mod guides;
mod install;
mod kimodo;
mod locks;
mod motion;
mod outputs;
mod plugins;
mod preview;
mod rig;
mod runner;
pub mod support;
mod viewer;
