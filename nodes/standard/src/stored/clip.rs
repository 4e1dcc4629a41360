//! A clip as it is stored.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_engine::{Error, Result};
use kinegraph_motion::guide::Guide;
use kinegraph_motion::{Approved, Beat, Character, Clip, Contacts, Marks, Styles, Transform};
use serde::{Deserialize, Serialize};

use super::soundness::{check_character, check_clip};

/// A translation and a quaternion of 32-bit floats.
const TRANSFORM_BYTES: usize = 28;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredClip {
    character: Arc<Character>,
    fps: f64,
    #[serde(with = "serde_bytes")]
    poses: Vec<u8>,
    contacts: Option<Vec<Contacts>>,
    #[serde(default)]
    beats: Vec<Beat>,
    #[serde(default)]
    guides: Vec<Guide>,
    #[serde(default)]
    style: Styles,
    #[serde(default, skip_serializing_if = "is_default")]
    marks: Marks,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    approved: Vec<StoredApproved>,
    /// Only in a lock.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shots: Vec<StoredShot>,
}

#[derive(Serialize, Deserialize)]
struct StoredApproved {
    start: usize,
    frames: Range<usize>,
    shot: StoredClip,
}

/// See [`super::ApprovedShot`].
#[derive(Serialize, Deserialize)]
pub(super) struct StoredShot {
    pub stitch: String,
    pub source: String,
    pub frames: Range<usize>,
    pub shot: StoredClip,
}

fn is_default(marks: &Marks) -> bool {
    *marks == Marks::default()
}

impl StoredClip {
    /// The clip of which `frames` are a part.
    pub fn around(self, frames: &Range<usize>) -> Result<Arc<Clip>> {
        let clip = Clip::try_from(self)?;
        if frames.is_empty() || frames.end > clip.frame_count() {
            return Err("a locked beat lies outside the shot that it was approved in".into());
        }
        Ok(Arc::new(clip))
    }
}

impl From<&Clip> for StoredClip {
    fn from(clip: &Clip) -> Self {
        // Naming every field makes a new one a compile error here, and not a silent loss.
        let Clip {
            character,
            fps,
            locals,
            contacts,
            beats,
            guides,
            style,
            marks,
            approved,
        } = clip.clone();
        let stored = |Approved { start, frames, shot }| StoredApproved {
            start,
            frames,
            shot: Self::from(&*shot),
        };
        let numbers = locals
            .iter()
            .flat_map(|it| it.translation.to_array().into_iter().chain(it.rotation.to_array()));
        Self {
            character,
            fps,
            poses: numbers.flat_map(f32::to_le_bytes).collect(),
            contacts,
            beats,
            guides,
            style,
            marks,
            approved: approved.into_iter().map(stored).collect(),
            shots: Vec::new(),
        }
    }
}

impl TryFrom<StoredClip> for Clip {
    type Error = Error;

    fn try_from(stored: StoredClip) -> Result<Self> {
        let StoredClip {
            character,
            fps,
            poses,
            contacts,
            beats,
            guides,
            style,
            marks,
            approved,
            shots: _,
        } = stored;
        let restored = |StoredApproved { start, frames, shot }| {
            let shot = shot.around(&frames)?;
            Ok(Approved { start, frames, shot })
        };
        check_character(&character)?;
        if poses.is_empty()
            || !poses
                .len()
                .is_multiple_of(TRANSFORM_BYTES * character.skeleton.joints.len())
        {
            return Err("it does not hold a whole, positive number of poses".into());
        }
        let joints = character.skeleton.joints.len();
        kinegraph_formats::check_frames(poses.len() / TRANSFORM_BYTES / joints, joints)?;
        let transform = |bytes: &[u8; TRANSFORM_BYTES]| {
            let numbers: [f32; 7] = std::array::from_fn(|index| f32::from_le_bytes(bytes.as_chunks().0[index]));
            Transform::new(Vec3::from_slice(&numbers), Quat::from_slice(&numbers[3..]))
        };
        let locals = poses.as_chunks().0.iter().map(transform).collect();
        let clip = Self {
            character,
            fps,
            locals,
            contacts,
            beats,
            guides,
            style,
            marks,
            approved: approved.into_iter().map(restored).collect::<Result<_>>()?,
        };
        check_clip(&clip).map(|()| clip)
    }
}
