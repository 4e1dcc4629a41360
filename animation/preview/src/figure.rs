//! The character's triangles in any pose. Skinning runs on the processor, so a rig may have any number of joints.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Appearance, Character, Mesh, Transform};

use crate::bones;

/// A vertex of a lit mesh, in world space.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [f32; 4],
}

impl Vertex {
    pub fn at_rest(mesh: &Mesh, index: usize) -> Self {
        let normal = mesh.normals.get(index).copied().unwrap_or(Vec3::Y);
        let uv = mesh.uvs.get(index).copied().unwrap_or_default();
        Self {
            position: mesh.positions[index],
            normal,
            uv,
            color: mesh.colors.get(index).copied().unwrap_or([1.0; 4]),
        }
    }
}

pub(crate) struct Figure<'a> {
    character: &'a Character,
    /// The character's own meshes, or solids for its bones.
    pub appearance: Cow<'a, Appearance>,
    rest_inverse: Vec<Transform>,
    /// The longest side of the box around the rest pose, in metres.
    pub size: f32,
}

impl<'a> Figure<'a> {
    pub fn new(character: &'a Character) -> Self {
        let appearance = match character.appearance.meshes.iter().all(|mesh| mesh.triangles.is_empty()) {
            true => Cow::Owned(bones::solids(character)),
            false => Cow::Borrowed(&character.appearance),
        };
        let size = span(appearance.meshes.iter().flat_map(|mesh| mesh.positions.iter().copied()));
        let rest_inverse = character
            .skeleton
            .rest_world()
            .into_iter()
            .map(Transform::inverse)
            .collect();
        Self {
            character,
            appearance,
            rest_inverse,
            size,
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.appearance.meshes.iter().map(|mesh| mesh.positions.len()).sum()
    }

    /// Every `stride`th vertex of each mesh in turn.
    pub fn posed(&self, pose_local: &[Transform], stride: usize) -> Vec<Vertex> {
        let pose_world = self.character.skeleton.to_world(pose_local);
        let moves = pose_world
            .iter()
            .zip(&self.rest_inverse)
            .map(|(&world, &unrest)| world * unrest);
        let moves: Vec<_> = moves
            .map(|it| Affine3A::from_rotation_translation(it.rotation, it.translation))
            .collect();
        let mut vertices = Vec::with_capacity(self.vertex_count() / stride);
        for mesh in &self.appearance.meshes {
            vertices.extend(
                (0..mesh.positions.len())
                    .step_by(stride)
                    .map(|index| skinned(mesh, index, &moves)),
            );
        }
        vertices
    }
}

/// The vertices of each mesh of a prop in turn, moved by `place`.
pub(crate) fn prop_vertices(prop: &Prop, place: Transform) -> Vec<Vertex> {
    let meshes = prop.appearance.meshes.iter();
    let vertices = meshes.flat_map(|mesh| (0..mesh.positions.len()).map(|index| Vertex::at_rest(mesh, index)));
    vertices
        .map(|it| Vertex {
            position: place.transform_point(it.position),
            normal: place.rotation * it.normal,
            ..it
        })
        .collect()
}

fn skinned(mesh: &Mesh, index: usize, moves: &[Affine3A]) -> Vertex {
    let rest = Vertex::at_rest(mesh, index);
    let (Some(joints), Some(weights)) = (mesh.joints.get(index), mesh.weights.get(index)) else {
        return rest;
    };
    let mut vertex = Vertex {
        position: Vec3::ZERO,
        normal: Vec3::ZERO,
        ..rest
    };
    for (&joint, &weight) in joints.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
        vertex.position += weight * moves[usize::from(joint)].transform_point3(rest.position);
        vertex.normal += weight * moves[usize::from(joint)].transform_vector3(rest.normal);
    }
    vertex
}

/// The least and greatest corners of the box around `points`.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| {
        (low.min(point), high.max(point))
    })
}

/// The longest side of the box around `points`, or a metre if they have no extent.
pub(crate) fn span(points: impl Iterator<Item = Vec3>) -> f32 {
    let (low, high) = bounds(points);
    Some((high - low).max_element())
        .filter(|&side| side > 1e-6)
        .unwrap_or(1.0)
}
