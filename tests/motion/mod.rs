//! Stitching, retargeting and planting.

pub mod bodies;
mod bone_maps;
mod captures;
mod detection;
pub mod gait;
pub mod judge;
mod planting;
mod retargeting;
pub mod rigs;
pub mod samples;
mod solidity;
mod stitching;
mod threads;
