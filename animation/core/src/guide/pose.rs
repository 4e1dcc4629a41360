//! A full-body pose at one moment.

use std::sync::Arc;

use glam::Quat;
use serde::{Deserialize, Serialize};

use crate::{Character, Contacts, Transform};

/// A pose of any humanoid, which the guided clip passes through wherever it then stands and however it faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Seconds into the guided clip.
    pub at: f64,
    /// Where the point below the hips must be, and the heading. `None` leaves both to the guided clip.
    pub place: Option<Transform>,
    /// Whose pose it is, without meshes.
    pub character: Arc<Character>,
    /// Above the origin and facing +Z.
    pub locals: Vec<Transform>,
    /// Which parts of its feet are planted.
    pub contacts: Contacts,
    /// What turns each foot of the rest pose flat. One frame is too little to tell it from.
    pub levels: [Quat; 2],
    /// From the ground up to the lowest point of the body, in leg lengths.
    pub clearance: f32,
}

impl Pose {
    /// The character that it was taken from, and its local pose there.
    pub fn source(&self) -> (&Character, &[Transform]) {
        (&self.character, &self.locals)
    }
}
