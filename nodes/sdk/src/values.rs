//! Clips and characters as a node sees them: its own copies, to change freely.

use std::slice::ChunksExactMut;

use crate::{Transform, Vec3};

/// One bone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joint {
    /// The name that its file gave it.
    pub name: String,
    /// Its body part, such as `hips` or `left_hand`, or empty. Changing it has no effect.
    pub part: String,
    /// A lower index than its own.
    pub parent: Option<usize>,
    /// The rest pose, relative to the parent.
    pub rest: Transform,
}

/// Triangles in world space, as they sit on the rest pose. It keeps its material, UVs, colours and blend shapes for as
/// long as it keeps its index and its number of vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name that its file gave it.
    pub name: String,
    /// One a vertex.
    pub positions: Vec<Vec3>,
    /// One a vertex.
    pub normals: Vec<Vec3>,
    /// The joints that move each vertex.
    pub joints: Vec<[u16; 4]>,
    /// The share of each of `joints`.
    pub weights: Vec<[f32; 4]>,
    /// Counter-clockwise vertex indices.
    pub triangles: Vec<[u32; 3]>,
}

/// A skeleton and its meshes. One that is made from an input keeps that input's bone map and materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Character {
    /// Parents first. A pose is a transform for each, in this order.
    pub joints: Vec<Joint>,
    /// Empty for a bare skeleton.
    pub meshes: Vec<Mesh>,
    pub(crate) source: u32,
}

impl Character {
    /// The joint that is this body part or, failing that, has this name.
    pub fn find(&self, part_or_name: &str) -> Option<usize> {
        let by_part = self
            .joints
            .iter()
            .position(|joint| !joint.part.is_empty() && joint.part == part_or_name);
        by_part.or_else(|| self.joints.iter().position(|joint| joint.name == part_or_name))
    }

    /// Forward kinematics.
    pub fn to_world(&self, pose: &[Transform]) -> Vec<Transform> {
        let mut world: Vec<Transform> = Vec::with_capacity(pose.len());
        for (joint, &local) in self.joints.iter().zip(pose) {
            world.push(joint.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }
}

/// Which parts of the feet are planted in one frame: left, then right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contacts {
    /// The sole below the ankle.
    pub heel: [bool; 2],
    /// The sole below the ball of the foot.
    pub toe: [bool; 2],
}

impl From<u8> for Contacts {
    fn from(bits: u8) -> Self {
        Self {
            heel: [1, 2].map(|bit| bits & bit != 0),
            toe: [4, 8].map(|bit| bits & bit != 0),
        }
    }
}

impl From<Contacts> for u8 {
    fn from(Contacts { heel, toe }: Contacts) -> Self {
        heel.into_iter()
            .chain(toe)
            .zip(0..)
            .map(|(planted, bit)| u8::from(planted) << bit)
            .sum()
    }
}

/// A named stretch of a clip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Beat {
    /// Shown on markers.
    pub name: String,
    /// Its first frame.
    pub start: usize,
    /// One past its last frame.
    pub end: usize,
}

/// Evenly sampled poses. A node that changes their number or order keeps `contacts` and `beats` true.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// What it plays on.
    pub character: Character,
    /// Frames a second.
    pub fps: f64,
    /// Each joint of frame 0 relative to its parent, then frame 1, and so on.
    pub transforms: Vec<Transform>,
    /// One a frame, or none.
    pub contacts: Vec<Contacts>,
    /// In order of time.
    pub beats: Vec<Beat>,
    pub(crate) source: u32,
}

impl Clip {
    /// A clip with no labels, beats or guides.
    pub fn new(character: Character, fps: f64, transforms: Vec<Transform>) -> Self {
        Self {
            character,
            fps,
            transforms,
            contacts: Vec::new(),
            beats: Vec::new(),
            source: 0,
        }
    }

    /// The number of poses.
    pub fn frame_count(&self) -> usize {
        self.transforms
            .len()
            .checked_div(self.character.joints.len())
            .unwrap_or(0)
    }

    /// One frame.
    pub fn pose(&self, frame: usize) -> &[Transform] {
        let joints = self.character.joints.len();
        &self.transforms[frame * joints..][..joints]
    }

    /// Every frame in order, for editing.
    pub fn poses_mut(&mut self) -> ChunksExactMut<'_, Transform> {
        self.transforms.chunks_exact_mut(self.character.joints.len())
    }

    /// A clip that is made from an input keeps that input's guides and style, unless its length changes. Call this if
    /// the motion is moved or retimed so that they no longer hold.
    pub fn forget_guides(&mut self) {
        self.source = 0;
    }
}
