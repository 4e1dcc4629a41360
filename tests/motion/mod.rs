//! Stitching, retargeting and planting.

mod bone_maps;
mod detection;
pub mod gait;
pub mod judge;
mod planting;
mod retargeting;
pub mod rigs;
pub mod samples;
mod stitching;
mod threads;
