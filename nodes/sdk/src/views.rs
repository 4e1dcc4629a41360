//! Between the wrapper's values and the C views of them.
#![allow(unsafe_code, reason = "it reads the host's views")]

use crate::abi::{self, Arena, items, text};
use crate::{Beat, Character, Clip, Joint, Mesh, Result};

/// # Safety
/// The view is as the header describes it.
pub(crate) unsafe fn read_character(view: &abi::Character) -> Character {
    unsafe {
        let joints = items(view.joints, view.joint_count).iter().map(|joint| Joint {
            name: text(joint.name).into(),
            part: text(joint.part).into(),
            parent: joint.parent.try_into().ok(),
            rest: joint.rest,
        });
        let meshes = items(view.meshes, view.mesh_count).iter().map(|mesh| Mesh {
            name: text(mesh.name).into(),
            positions: items(mesh.positions, mesh.vertex_count).into(),
            normals: items(mesh.normals, mesh.vertex_count).into(),
            joints: items(mesh.joints, mesh.vertex_count).into(),
            weights: items(mesh.weights, mesh.vertex_count).into(),
            triangles: items(mesh.triangles, mesh.triangle_count).into(),
        });
        Character {
            joints: joints.collect(),
            meshes: meshes.collect(),
            source: view.source,
        }
    }
}

/// # Safety
/// The view is as the header describes it.
pub(crate) unsafe fn read_clip(view: &abi::Clip) -> Clip {
    unsafe {
        let beat = |beat: &abi::Beat| Beat {
            name: text(beat.name).into(),
            start: beat.start,
            end: beat.end,
        };
        Clip {
            character: read_character(&*view.character),
            fps: view.fps,
            transforms: items(view.transforms, view.transform_count).into(),
            contacts: items(view.contacts, view.contact_count)
                .iter()
                .map(|&bits| bits.into())
                .collect(),
            beats: items(view.beats, view.beat_count).iter().map(beat).collect(),
            source: view.source,
        }
    }
}

/// The view points into `character` and `arena`.
pub(crate) fn show_character(character: &Character, arena: &mut Arena) -> Result<*const abi::Character> {
    let joints = Vec::from_iter(character.joints.iter().map(|joint| abi::Joint {
        name: arena.text(&joint.name),
        part: std::ptr::null(),
        parent: joint.parent.map_or(-1, |parent| parent.try_into().unwrap_or(i32::MAX)),
        rest: joint.rest,
    }));
    let meshes = character
        .meshes
        .iter()
        .map(|mesh| show_mesh(mesh, arena))
        .collect::<Result<Vec<_>>>()?;
    let view = abi::Character {
        size: abi::size::<abi::Character>(),
        source: character.source,
        joint_count: joints.len(),
        joints: arena.items(joints),
        mesh_count: meshes.len(),
        meshes: arena.items(meshes),
    };
    Ok(arena.items([view]))
}

fn show_mesh(mesh: &Mesh, arena: &mut Arena) -> Result<abi::Mesh> {
    let vertex_count = mesh.positions.len();
    if [mesh.normals.len(), mesh.joints.len(), mesh.weights.len()] != [vertex_count; 3] {
        return Err(format!(
            "mesh `{}` needs a normal, joints and weights for each position",
            mesh.name
        )
        .into());
    }
    Ok(abi::Mesh {
        name: arena.text(&mesh.name),
        vertex_count,
        positions: mesh.positions.as_ptr(),
        normals: mesh.normals.as_ptr(),
        joints: mesh.joints.as_ptr(),
        weights: mesh.weights.as_ptr(),
        triangle_count: mesh.triangles.len(),
        triangles: mesh.triangles.as_ptr(),
    })
}

/// The view points into `clip` and `arena`.
pub(crate) fn show_clip(clip: &Clip, arena: &mut Arena) -> Result<*const abi::Clip> {
    let beats = clip.beats.iter().map(|beat| abi::Beat {
        name: arena.text(&beat.name),
        start: beat.start,
        end: beat.end,
    });
    let beats = Vec::from_iter(beats);
    let view = abi::Clip {
        size: abi::size::<abi::Clip>(),
        source: clip.source,
        character: show_character(&clip.character, arena)?,
        fps: clip.fps,
        frame_count: clip.frame_count(),
        transform_count: clip.transforms.len(),
        transforms: clip.transforms.as_ptr(),
        contact_count: clip.contacts.len(),
        contacts: arena.items(clip.contacts.iter().map(|&contacts| u8::from(contacts))),
        beat_count: beats.len(),
        beats: arena.items(beats),
    };
    Ok(arena.items([view]))
}
