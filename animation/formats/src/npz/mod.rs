//! Kimodo's NPZ: world positions and rotations of every joint, with the hips first.
//!
//! The layout names no joints and has no rate, so our files add one array of JSON that describes the rig.

mod arrays;
mod read;
mod smpl;
mod soma;
mod write;

pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use write::write;

const POSITIONS: &str = "posed_joints";
const ROTATIONS: &str = "global_rot_mats";
const CONTACTS: &str = "foot_contacts";
/// Kimodo's only rate.
const FPS: f64 = 30.0;

/// One joint of the `skeleton` list in that JSON. The list has parents first.
#[derive(Serialize, Deserialize)]
struct StoredJoint {
    name: String,
    parent: Option<usize>,
    /// Its index in the arrays.
    column: usize,
    translation: [f32; 3],
    rotation: [f32; 4],
}
