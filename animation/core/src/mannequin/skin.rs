//! Binds surfaces to the skeleton and gathers them into one mesh for each material.

use glam::{FloatExt, Vec3, vec3};

use super::bones::joint;
use super::loft::Surface;
use crate::{Appearance, Material, Mesh, Skeleton, Transform};

/// The mannequin's materials.
#[derive(Clone, Copy)]
pub(super) enum Finish {
    Shell,
    Joint,
    Accent,
}

const FINISHES: [(&str, [f32; 4], f32); 3] = [
    ("Shell", [0.74, 0.70, 0.64, 1.0], 0.45),
    ("Joints", [0.045, 0.055, 0.075, 1.0], 0.55),
    ("Accent", [0.85, 0.23, 0.04, 1.0], 0.3),
];

/// Joints by the place along a part's Y, in millimetres, where each has all the weight.
pub(super) type Chain<'a> = &'a [(f32, &'a str)];

pub(super) struct Skin<'a> {
    skeleton: &'a Skeleton,
    rest_world: Vec<Transform>,
    meshes: [Mesh; 3],
}

impl<'a> Skin<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let mesh = |index: usize| Mesh {
            name: FINISHES[index].0.to_owned(),
            material: Some(index),
            ..Mesh::default()
        };
        Self {
            skeleton,
            rest_world: skeleton.rest_world(),
            meshes: std::array::from_fn(mesh),
        }
    }

    /// A joint's rest transform in world space.
    pub fn frame(&self, name: &str) -> Transform {
        self.rest_world[joint(self.skeleton, name)]
    }

    /// Adds a part of the trunk, given in world space. Its shoulders follow the collarbones.
    pub fn add_central(&mut self, finish: Finish, surface: Surface, chain: Chain) {
        let links = self.links(chain, "");
        let collars = ["clavicle_l", "clavicle_r"].map(|name| joint(self.skeleton, name));
        let bind = |point: &Vec3| {
            let ramp = |from, to, value| f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
            let shrug = ramp(0.08, 0.18, point.x.abs()) * ramp(1.32, 1.43, point.y) * ramp(1.6, 1.55, point.y);
            let [lower, upper] = blend(&links, point.y).map(|(joint, share)| (joint, share * (1.0 - shrug)));
            [lower, upper, (collars[usize::from(point.x < 0.0)], shrug)]
        };
        let shares = surface.points.iter().map(bind).collect();
        self.append(finish, surface, shares);
    }

    /// Adds a left-hand part, given in `frame`, and its reflection. `chain` names joints without their side.
    pub fn add_pair(&mut self, finish: Finish, frame: Transform, surface: Surface, chain: Chain) {
        let [left_shares, right_shares] = ["_l", "_r"].map(|suffix| {
            let links = self.links(chain, suffix);
            surface.points.iter().map(|point| blend(&links, point.y)).collect()
        });
        let left = surface.map(|point| frame.transform_point(point));
        let mut right = left.clone().map(|point| point * vec3(-1.0, 1.0, 1.0));
        right.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.append(finish, left, left_shares);
        self.append(finish, right, right_shares);
    }

    pub fn finish(self) -> Appearance {
        let material = |(name, base_color, roughness): (&str, _, _)| Material {
            name: name.to_owned(),
            base_color,
            roughness,
            ..Material::default()
        };
        Appearance {
            meshes: self.meshes.into(),
            materials: FINISHES.map(material).into(),
            ..Appearance::default()
        }
    }

    fn links(&self, chain: Chain, suffix: &str) -> Vec<(f32, usize)> {
        chain
            .iter()
            .map(|(mm, name)| (mm / 1000.0, joint(self.skeleton, &format!("{name}{suffix}"))))
            .collect()
    }

    fn append<const N: usize>(&mut self, finish: Finish, surface: Surface, shares: Vec<[(usize, f32); N]>) {
        let mesh = &mut self.meshes[finish as usize];
        let first = mesh.positions.len() as u32;
        mesh.normals.extend(surface.normals());
        mesh.positions.extend(surface.points);
        mesh.triangles.extend(
            surface
                .triangles
                .iter()
                .map(|triangle| triangle.map(|index| index + first)),
        );
        for vertex in shares {
            let mut joints = [0; 4];
            let mut weights = [0.0; 4];
            for (slot, (joint, share)) in vertex.into_iter().filter(|(_, share)| *share > 0.0).enumerate() {
                joints[slot] = joint as u16;
                weights[slot] = share;
            }
            mesh.joints.push(joints);
            mesh.weights.push(weights);
        }
    }
}

/// The two joints of a chain on either side of `y`, with their shares.
fn blend(links: &[(f32, usize)], y: f32) -> [(usize, f32); 2] {
    let next = links.partition_point(|(at, _)| *at <= y);
    let (from, lower) = links[next.saturating_sub(1)];
    let (to, upper) = links[next.min(links.len() - 1)];
    let share = if lower == upper {
        0.0
    } else {
        f32::inverse_lerp(from, to, y)
    };
    [(lower, 1.0 - share), (upper, share)]
}
