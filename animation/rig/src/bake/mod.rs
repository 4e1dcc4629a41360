//! Solving a clip backwards onto a control rig.

mod beats;
mod channel;
mod dense;
mod fit;
mod keyed;
mod reduce;
mod smooth;

use std::path::Path;

pub use beats::unique_beats;
use dense::Dense;
use glam::Vec4;
pub use keyed::{KeyedControl, smooth_keys};
use kinegraph_motion::Clip;
use kinegraph_motion::contact::{Footprint, footprints};
use kinegraph_motion::humanoid::joint_labels;

use crate::control::Bound;
use crate::fields::rounded;
use crate::folder::{self, Entry};
use crate::signature::to_seven;
use crate::{Error, Result, Rig, Take};

/// A millimetre.
pub const DEFAULT_TOLERANCE: f32 = 0.001;
/// What smooth curves usually get. Planted feet still keep to a millimetre.
pub const SMOOTH_TOLERANCE: f32 = 0.005;

/// How to bake.
#[derive(Clone, Copy)]
pub struct BakeOptions<'a> {
    /// By default, [`Rig::for_clip`].
    pub rig: Option<&'a Rig>,
    /// Metres by which dropping keys may move a joint.
    pub tolerance: f32,
    /// Whether keys have slopes, and are shared by a control's channels. Otherwise straight lines join them.
    pub is_smooth: bool,
    /// By default, that of the clip's only beat, or `shot`.
    pub name: Option<&'a str>,
    /// The frame of the shot at which the clip begins.
    pub start: i64,
    /// Asked often during the bake.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl Default for BakeOptions<'_> {
    fn default() -> Self {
        Self {
            rig: None,
            tolerance: DEFAULT_TOLERANCE,
            is_smooth: false,
            name: None,
            start: 0,
            is_cancelled: &|| false,
        }
    }
}

/// What [`bake`] gives.
#[derive(Clone, Debug)]
pub struct Baked {
    /// Inactive, and not yet in any folder.
    pub take: Take,
    /// What the rig could not follow.
    pub warnings: Vec<String>,
}

/// Keys the FK controls, IK controls and poles so that either set plays the clip.
pub fn bake(clip: &Clip, options: &BakeOptions) -> Result<Baked> {
    if !(0.0..=1.0).contains(&options.tolerance) {
        return Err(Error::Invalid(format!(
            "the tolerance is {} m, and must be from 0 to 1",
            options.tolerance
        )));
    }
    let rig = options.rig.cloned().map_or_else(|| Rig::for_clip(clip), Ok)?;
    // The keys must be solved for the very rig that the file will hold.
    let bound = rig.bind(&clip.character)?.explicit().bind(&clip.character)?;
    let dense = Dense::solve(&bound, clip, options)?;
    let warnings = dense.judge(&bound, options.tolerance)?;
    let reduce = if options.is_smooth {
        smooth::reduce
    } else {
        reduce::reduce
    };
    let mut tracks = reduce(&bound, clip, &dense, options)?;
    // Planted feet want IK, and swinging arms want FK.
    for limb in &bound.limbs {
        tracks[limb.goal].ik.keys = vec![(0.0, Vec4::X * f32::from(limb.is_leg || !limb.has_fk))];
    }
    let source = source_hash(clip, options);
    let only_beat = clip
        .beats
        .first()
        .filter(|_| clip.beats.len() == 1)
        .map(|beat| beat.name.as_str());
    let take = Take {
        id: source[..16].into(),
        name: options.name.or(only_beat).unwrap_or("shot").into(),
        active: false,
        source,
        fps: clip.fps,
        start: options.start,
        frames: clip.frame_count(),
        beats: clip.beats.clone(),
        contacts: clip.contacts.clone(),
        footprints: footprints(clip).into_iter().map(to_millimetres).collect(),
        joints: controlled_joints(&bound),
        rig: bound.rig,
        tracks,
    };
    Ok(Baked { take, warnings })
}

/// Bakes into a new file in `folder`. If the folder has a take of this source already, gives only that.
pub fn bake_into(folder: &Path, clip: &Clip, options: &BakeOptions) -> Result<(Entry, Option<Baked>)> {
    if let Some(entry) = folder::find(folder, &source_hash(clip, options))? {
        return Ok((entry, None));
    }
    folder::check_writable(folder)?;
    let baked = bake(clip, options)?;
    let (entry, is_new) = folder::store(folder, &baked.take)?;
    Ok((entry, is_new.then_some(baked)))
}

fn to_millimetres(footprint: Footprint) -> Footprint {
    Footprint {
        height: rounded(footprint.height, 3),
        slide: rounded(footprint.slide, 3),
        ..footprint
    }
}

fn controlled_joints(bound: &Bound) -> Vec<(String, glam::Vec3)> {
    let is_controlled = |joint: &usize| bound.controls.iter().any(|control| control.joint == Some(*joint));
    let entry = |joint: usize| {
        (
            bound.labels[joint].clone(),
            bound.rest[joint].translation.map(|it| rounded(it, 4)),
        )
    };
    (0..bound.rest.len()).filter(is_controlled).map(entry).collect()
}

/// Takes on users' disks hold this hash, so what goes into it cannot change. Names and meshes are left out.
fn source_hash(clip: &Clip, options: &BakeOptions) -> String {
    let skeleton = &clip.character.skeleton;
    let mut hasher = blake3::Hasher::new();
    let rig = options.rig.map(Rig::write).unwrap_or_default();
    for text in [rig].into_iter().chain(joint_labels(skeleton)) {
        hasher
            .update(&(text.len() as u64).to_le_bytes())
            .update(text.as_bytes());
    }
    hasher
        .update(&clip.fps.to_le_bytes())
        .update(&options.tolerance.to_le_bytes());
    for &transform in skeleton.rest_local().iter().chain(&clip.locals) {
        hasher.update(to_seven(transform).map(f32::to_le_bytes).as_flattened());
    }
    if options.is_smooth {
        hasher.update(b"smooth");
    }
    hasher.finalize().to_hex().to_string()
}
