//! Meshes moved onto the rest pose, and bound to the skeleton's joints.

use glam::{Affine3A, DAffine3, Mat4, Vec3};
use kinegraph_motion::Mesh;

use super::{Part, Rig, Scene};
use crate::Report;

impl Scene {
    /// Takes the meshes out of the scene. A rigid part becomes a skin with all its weight on one joint.
    pub(crate) fn take_meshes(&mut self, rig: &Rig, report: &mut Report) -> Vec<Mesh> {
        let worlds = self.rest_worlds();
        let mut meshes = Vec::new();
        for Part { node, skin, mut mesh } in std::mem::take(&mut self.parts) {
            let slots = self.slots(node, skin, &mut mesh);
            let joints: Option<Vec<_>> = slots
                .iter()
                .map(|&(node, _)| Some(rig.joint_of_node[node]? as u16))
                .collect();
            let Some(joints) = joints else {
                report.warn(format!(
                    "mesh `{}` is not attached to the skeleton, so it does not move with it",
                    mesh.name
                ));
                continue;
            };
            skin_vertices(&mut mesh, &slots, &worlds);
            mesh.joints
                .as_flattened_mut()
                .iter_mut()
                .for_each(|slot| *slot = joints[usize::from(*slot)]);
            meshes.push(mesh);
        }
        meshes
    }

    /// The meshes as they stand in the file, without skin or blend shapes.
    pub(crate) fn into_static_meshes(mut self) -> Vec<Mesh> {
        let worlds = self.rest_worlds();
        let parts = std::mem::take(&mut self.parts);
        let still = |Part { node, skin, mut mesh }| {
            let slots = self.slots(node, skin, &mut mesh);
            skin_vertices(&mut mesh, &slots, &worlds);
            Mesh {
                joints: Vec::new(),
                weights: Vec::new(),
                morphs: Vec::new(),
                ..mesh
            }
        };
        parts.into_iter().map(still).collect()
    }

    /// The node and the inverse bind matrix of each joint number of a mesh. A rigid part is given one.
    fn slots(&self, node: usize, skin: Option<usize>, mesh: &mut Mesh) -> Vec<(usize, DAffine3)> {
        match skin.map(|skin| &self.skins[skin]) {
            Some(skin) => skin
                .nodes
                .iter()
                .copied()
                .zip(skin.inverse_binds.iter().copied())
                .collect(),
            None => {
                mesh.joints = vec![[0; 4]; mesh.positions.len()];
                mesh.weights = vec![[1.0, 0.0, 0.0, 0.0]; mesh.positions.len()];
                vec![(node, DAffine3::IDENTITY)]
            }
        }
    }
}

fn skin_vertices(mesh: &mut Mesh, slots: &[(usize, DAffine3)], worlds: &[DAffine3]) {
    let matrices: Vec<Affine3A> = slots
        .iter()
        .map(|&(node, bind)| (worlds[node] * bind).as_affine3a())
        .collect();
    let matrix = |vertex: usize| -> Mat4 {
        let influences = mesh.joints[vertex]
            .iter()
            .zip(mesh.weights[vertex])
            .filter(|(_, weight)| *weight > 0.0);
        influences
            .map(|(&slot, weight)| Mat4::from(matrices[usize::from(slot)]) * weight)
            .sum()
    };
    for (vertex, position) in mesh.positions.iter_mut().enumerate() {
        *position = matrix(vertex).transform_point3(*position);
    }
    for (vertex, normal) in mesh.normals.iter_mut().enumerate() {
        let linear = glam::Mat3::from_mat4(matrix(vertex));
        *normal = (linear.inverse().transpose() * *normal).normalize_or(Vec3::Y);
    }
    for (vertex, offset) in mesh.morphs.iter_mut().flat_map(|morph| &mut morph.offsets) {
        *offset = matrix(*vertex as usize).transform_vector3(*offset);
    }
    if !mesh.positions.is_empty() && matrix(0).determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    if mesh.normals.is_empty() {
        mesh.normals = smooth_normals(mesh);
    }
}

fn smooth_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut normals = vec![Vec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        triangle
            .iter()
            .for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
    }
    normals.into_iter().map(|normal| normal.normalize_or(Vec3::Y)).collect()
}

/// The four strongest of a vertex's influences, scaled to sum to one. With none, it follows the first slot.
pub(crate) fn strongest_four(influences: &mut Vec<(u16, f32)>) -> ([u16; 4], [f32; 4]) {
    influences.retain(|(_, weight)| weight.is_normal() && *weight > 0.0);
    influences.sort_by_key(|&(slot, _)| slot);
    influences.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    influences.resize(4, (0, 0.0));
    let total: f32 = influences.iter().map(|(_, weight)| weight).sum();
    match total.is_normal() {
        true => (
            std::array::from_fn(|at| influences[at].0),
            std::array::from_fn(|at| influences[at].1 / total),
        ),
        false => ([0; 4], [1.0, 0.0, 0.0, 0.0]),
    }
}
