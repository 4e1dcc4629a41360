//! Checking and copying what a plugin gives, and restoring from its source what the views do not show.
#![allow(
    unsafe_code,
    reason = "it reads a plugin's views, which the header says are valid while it does"
)]

use std::iter;
use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_engine::{Context, Result};
use kinegraph_motion::contact::follow_edit;
use kinegraph_motion::humanoid::detect;
use kinegraph_motion::{Appearance, Beat, Character, Clip, Contacts, Joint, Mesh, Skeleton, Transform};
use kinegraph_sdk as sdk;
use kinegraph_sdk::abi::{self, text};

use super::foreign::{array, sized};
use super::show::Shown;
use crate::stored::check_character;

/// The frame rate, labels and beats are checked as every node's are, when the clip is stored.
pub(super) unsafe fn clip(view: *const abi::Clip, shown: &Shown, context: &Context) -> Result<Clip> {
    let view = unsafe { sized(view, "the clip") }?;
    let character = unsafe { character(view.character, shown) }?;
    let joints = &character.skeleton.joints;
    let frames = view.frame_count;
    let transforms = view.transform_count;
    if frames == 0 || frames.checked_mul(joints.len()) != Some(transforms) {
        let joints = joints.len();
        return Err(
            format!("it has the wrong length: {transforms} transforms for {frames} frames of {joints} joints").into(),
        );
    }
    if ![0, frames].contains(&view.contact_count) {
        return Err(format!(
            "it has the wrong length: {frames} frames, but {} contact labels",
            view.contact_count
        )
        .into());
    }
    let locals = unsafe { array(view.transforms, transforms, "its transforms") }?
        .iter()
        .enumerate()
        .map(|(index, it)| {
            let frame = index / joints.len();
            let joint = &joints[index % joints.len()].name;
            transform(it).map_err(|fault| format!("joint `{joint}` {fault} in frame {frame}"))
        });
    let mut clip = Clip::new(character.clone(), view.fps, locals.collect::<Result<_, _>>()?);
    let contacts = unsafe { array(view.contacts, view.contact_count, "its contact labels") }?;
    let label = |&bits: &u8| {
        let sdk::Contacts { heel, toe } = bits.into();
        Contacts { heel, toe }
    };
    clip.contacts = (!contacts.is_empty()).then(|| contacts.iter().map(label).collect());
    let beat = |it: &abi::Beat| Beat::new(unsafe { text(it.name) }, it.start..it.end);
    clip.beats = unsafe { array(view.beats, view.beat_count, "its beats") }?
        .iter()
        .map(beat)
        .collect();
    let source = source(&shown.clips, view.source)?;
    if let Some(source) = source {
        if (source.last_seconds() - clip.last_seconds()).abs() < 0.5 / source.fps {
            clip.guides = source.guides.clone();
            clip.style = source.style.clone();
            clip.marks = source.marks.clone();
        } else if !source.guides.is_empty() {
            context.warn("the clip's length changed, so its guides were dropped; give them to Contact again");
        }
    }
    // `forget_guides` clears `source`, but the labels still came from an input.
    keep_labels_true(source.or(shown.clips.first()).map(Arc::as_ref), &mut clip);
    Ok(clip)
}

/// A plugin that moves a foot need not know about labels, yet a stale one would make Contact undo its work.
fn keep_labels_true(input: Option<&Clip>, clip: &mut Clip) {
    // A node that only labels is believed.
    if input.is_some_and(|input| input.locals == clip.locals) {
        return;
    }
    // A label where the input has none shows that frames were reordered, so the two cannot be compared frame by frame.
    follow_edit(input.filter(|input| !adds_labels(input, clip)), clip);
}

fn adds_labels(input: &Clip, clip: &Clip) -> bool {
    let flags = |label: &Contacts| [label.heel, label.toe].into_iter().flatten();
    let before = input.contacts.iter().flatten().flat_map(flags);
    let after = clip.contacts.iter().flatten().flat_map(flags);
    after
        .zip(before.chain(iter::repeat(false)))
        .any(|(now, then)| now && !then)
}

/// One that did not change stays the same value, so that it is neither hashed nor stored again.
pub(super) unsafe fn character(view: *const abi::Character, shown: &Shown) -> Result<Arc<Character>> {
    let view = unsafe { sized(view, "the character") }?;
    let source = source(&shown.characters, view.source)?.cloned().unwrap_or_default();
    let joints = unsafe { array(view.joints, view.joint_count, "its joints") }?
        .iter()
        .map(|joint| {
            let name = unsafe { text(joint.name) }.into_owned();
            let rest = transform(&joint.rest).map_err(|fault| format!("the rest pose of joint `{name}` {fault}"))?;
            Ok(Joint {
                name,
                parent: joint.parent.try_into().ok(),
                rest,
            })
        });
    let skeleton = Skeleton {
        joints: joints.collect::<Result<_>>()?,
    };
    let views = unsafe { array(view.meshes, view.mesh_count, "its meshes") }?
        .iter()
        .enumerate();
    let meshes = views.map(|(index, view)| unsafe { mesh(view, source.appearance.meshes.get(index)) });
    let meshes: Vec<Mesh> = meshes.collect::<Result<_>>()?;
    if view.source != 0 && skeleton == source.skeleton && meshes == source.appearance.meshes {
        return Ok(source);
    }
    // The file that the source came from no longer describes it.
    let materials = source.appearance.materials.clone();
    let textures = source.appearance.textures.clone();
    let appearance = Appearance {
        meshes,
        materials,
        textures,
        original: None,
        joint_scales: Vec::new(),
    };
    let mut character = Character {
        creature: None,
        skeleton,
        humanoid: None,
        appearance,
    };
    check_character(&character)?;
    match (&source.creature, renumbered(&source, &character.skeleton)) {
        (Some(creature), Some(moved)) => character.creature = Some(creature.reindexed(|joint| moved[joint])),
        (_, moved) => {
            let carried = source
                .humanoid
                .as_ref()
                .zip(moved)
                .map(|(it, moved)| it.reindexed(|joint| moved[joint]));
            character.humanoid = carried.or_else(|| detect(&character.skeleton).ok());
        }
    }
    check_character(&character)?;
    Ok(character.into())
}

fn source<T>(shown: &[T], number: u32) -> Result<Option<&T>> {
    let Some(index) = number.checked_sub(1) else {
        return Ok(None);
    };
    Ok(Some(
        shown
            .get(index as usize)
            .ok_or("its `source` is neither 0 nor that of an input")?,
    ))
}

/// Where each of the source's joints is now, if all of its bone map is still there by name.
fn renumbered(source: &Character, skeleton: &Skeleton) -> Option<Vec<usize>> {
    let moved = |joint: usize| {
        let name = &source.skeleton.joints[joint].name;
        skeleton
            .joints
            .get(joint)
            .filter(|same| same.name == *name)
            .map(|_| joint)
            .or_else(|| skeleton.find(name))
    };
    let is_whole = source.roles().iter().all(|&(_, joint)| moved(joint).is_some());
    is_whole.then(|| {
        (0..source.skeleton.joints.len())
            .map(|joint| moved(joint).unwrap_or(0))
            .collect()
    })
}

fn transform(given: &sdk::Transform) -> Result<Transform, &'static str> {
    let sdk::Quat { x, y, z, w } = given.rotation;
    let translation = point(&given.translation);
    let rotation = Quat::from_xyzw(x, y, z, w);
    match rotation.length() {
        length if !(length.is_finite() && translation.length().is_finite()) => Err("is not finite (NaN or infinity)"),
        ..1e-6 => Err("has a rotation of length zero"),
        // What passes through must keep its bits.
        _ => Ok(Transform::new(
            translation,
            if rotation.is_normalized() {
                rotation
            } else {
                rotation.normalize()
            },
        )),
    }
}

fn point(&sdk::Vec3 { x, y, z }: &sdk::Vec3) -> Vec3 {
    Vec3::new(x, y, z)
}

unsafe fn mesh(view: &abi::Mesh, source: Option<&Mesh>) -> Result<Mesh> {
    let vertices = view.vertex_count;
    let rest = source
        .filter(|source| source.positions.len() == vertices)
        .cloned()
        .unwrap_or_default();
    unsafe {
        Ok(Mesh {
            name: text(view.name).into(),
            positions: array(view.positions, vertices, "a mesh's positions")?
                .iter()
                .map(point)
                .collect(),
            normals: array(view.normals, vertices, "a mesh's normals")?
                .iter()
                .map(point)
                .collect(),
            joints: array(view.joints, vertices, "a mesh's joints")?.into(),
            weights: array(view.weights, vertices, "a mesh's weights")?.into(),
            triangles: array(view.triangles, view.triangle_count, "a mesh's triangles")?.into(),
            ..rest
        })
    }
}
