//! The way out for every format.

use kinegraph_motion::{Clip, Mesh, Transform};
use rayon::prelude::*;

use crate::error::{Result, ensure, error};
use crate::{Animation, Delivery, Format};

/// The program that our files name as their maker. Others put their own name there when they save one again.
pub(crate) const MAKER: &str = "Kinegraph";

/// How to write a clip.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    /// Whether to include the character's meshes, where the format has room for them.
    pub mesh: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { mesh: true }
    }
}

/// A finished file.
#[derive(Clone, Debug)]
pub struct Written {
    /// The same for the same clip and options.
    pub bytes: Vec<u8>,
    /// What the format could not keep.
    pub warnings: Vec<String>,
}

/// Writes a clip and its character at the clip's frame rate.
pub fn write_clip(clip: &Clip, format: Format, options: &WriteOptions) -> Result<Written> {
    let delivery = Delivery {
        animations: vec![clip.into()],
        props: Vec::new(),
        options: *options,
    };
    write(&delivery, format)
}

/// Writes animations, with their character once.
pub fn write(delivery: &Delivery, format: Format) -> Result<Written> {
    ensure!(!delivery.animations.is_empty(), "there is no animation to write");
    let is_scene = matches!(format, Format::Gltf | Format::Fbx);
    ensure!(
        is_scene || delivery.animations.len() == 1,
        "this format holds one animation; write a .glb or an .fbx, or use an Export for each clip"
    );
    for Animation { name, clip } in &delivery.animations {
        ensure!(
            clip.character.skeleton == delivery.character().skeleton,
            "`{name}` is on another skeleton than `{}`; Retarget them to the same character",
            delivery.animations[0].name
        );
        if let Some(index) = clip.locals.iter().position(|local| !local.is_finite()) {
            let frame = index / clip.joint_count();
            let joint = &clip.character.skeleton.joints[index % clip.joint_count()];
            return Err(error!("joint `{}` at frame {frame} is not a number", joint.name));
        }
    }
    let mut warnings = Vec::new();
    if !is_scene && !delivery.props.is_empty() {
        warnings.push("this format holds no meshes, so the props were left out".into());
    }
    let bytes = format.writer()?(delivery, &mut warnings)?;
    Ok(Written { bytes, warnings })
}

/// Shows each joint's state that joint's transform in every frame, in order.
pub(crate) fn scan_joints<S: Send>(clip: &Clip, states: &mut [S], visit: impl Fn(&mut S, Transform) + Sync) {
    // Neighbours are read together, since a long clip comes from memory in whole cache lines.
    const GROUP: usize = 8;
    states.par_chunks_mut(GROUP).enumerate().for_each(|(group, states)| {
        for pose in clip.poses() {
            states
                .iter_mut()
                .zip(&pose[group * GROUP..])
                .for_each(|(state, &local)| visit(state, local));
        }
    });
}

/// For each joint, whether it ever leaves its rest position on its parent by more than rounding would explain.
pub(crate) fn translating(clip: &Clip) -> Vec<bool> {
    let rest: Vec<_> = clip
        .character
        .skeleton
        .joints
        .iter()
        .map(|joint| joint.rest.translation)
        .collect();
    let mut strays = vec![false; rest.len()];
    for pose in clip.poses() {
        for ((strays, local), &rest) in strays.iter_mut().zip(pose).zip(&rest) {
            *strays |= local.translation.distance_squared(rest) > 1e-10;
        }
    }
    strays
}

/// Room for a whole file of a kind that counts its bytes in 32 bits.
pub(crate) fn file_buffer(bytes: usize, kind: &str) -> Result<Vec<u8>> {
    let remedy = "lower `fps`, or split the take";
    ensure!(u32::try_from(bytes).is_ok(), "{kind} file cannot exceed 4 GB; {remedy}");
    let mut buffer = Vec::new();
    buffer
        .try_reserve_exact(bytes)
        .map_err(|_| error!("there is not enough memory for {bytes} bytes; {remedy}"))?;
    Ok(buffer)
}

/// Engines look for root motion on the top joint and the hips, so these are keyed even when they stay still.
pub(crate) fn carries_travel(clip: &Clip, joint: usize) -> bool {
    let character = &clip.character;
    character.skeleton.joints[joint].parent.is_none() || character.hips() == Some(joint)
}

/// The meshes that have anything to draw, with the parts that a reader split by material together again.
pub(crate) fn whole_meshes(meshes: &[Mesh]) -> Vec<Vec<&Mesh>> {
    let parts: Vec<_> = meshes.iter().filter(|mesh| !mesh.triangles.is_empty()).collect();
    parts
        .chunk_by(|a, b| a.name == b.name && a.morphs.len() == b.morphs.len())
        .map(<[_]>::to_vec)
        .collect()
}
