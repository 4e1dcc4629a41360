//! Solids that stand for the bones of a character with no mesh.

use glam::{Vec3, vec3};
use kinegraph_motion::rotation::basis;
use kinegraph_motion::{Appearance, Character, Humanoid, Material, Mesh, Transform};

use crate::figure::span;
use crate::marks::SIDE_COLORS;

const TRUNK: usize = 2;
const TRUNK_COLOR: Vec3 = vec3(0.72, 0.69, 0.64);

/// Three meshes: the left limbs, the right limbs and the rest.
pub(crate) fn solids(character: &Character) -> Appearance {
    let skeleton = &character.skeleton;
    let rest_world = skeleton.rest_world();
    let size = span(rest_world.iter().map(|joint| joint.translation));
    let mut meshes: Vec<Mesh> = (0..3)
        .map(|index| Mesh {
            material: Some(index),
            ..Mesh::default()
        })
        .collect();
    for (joint, world) in rest_world.iter().enumerate() {
        let Some(part) = part_of(character, joint) else {
            continue;
        };
        let mut knob = 0.008 * size;
        if let Some(parent) = skeleton.joints[joint]
            .parent
            .filter(|&parent| part_of(character, parent).is_some())
        {
            let from = rest_world[parent].translation;
            let girth = (0.16 * from.distance(world.translation)).min(0.026 * size);
            add_spindle(
                &mut meshes[part],
                [(from, parent), (world.translation, joint)],
                0.2,
                girth,
            );
            knob = (0.6 * girth).max(0.002 * size);
        }
        let ends = [-knob, knob].map(|offset| (world.translation + Vec3::Y * offset, joint));
        add_spindle(&mut meshes[part], ends, 0.5, knob);
    }
    if let Some(humanoid) = &character.humanoid {
        add_head(&mut meshes[TRUNK], humanoid, &rest_world, size);
    }
    let material = |color: Vec3| Material {
        base_color: color.extend(1.0).to_array(),
        ..Material::default()
    };
    let colors = [SIDE_COLORS[0], SIDE_COLORS[1], TRUNK_COLOR];
    Appearance {
        meshes,
        materials: colors.map(material).into(),
        ..Appearance::default()
    }
}

/// Which mesh draws a joint. None draws a humanoid's root, controls and twist bones.
fn part_of(character: &Character, joint: usize) -> Option<usize> {
    let Some(humanoid) = &character.humanoid else {
        return Some(TRUNK);
    };
    let below = |top: usize| joint == top || character.skeleton.ancestors(joint).any(|above| above == top);
    let is_leaf = character
        .skeleton
        .joints
        .iter()
        .all(|other| other.parent != Some(joint));
    if is_leaf && humanoid.twists.contains(&joint) {
        return None;
    }
    let side = (0..2).find(|&side| below(humanoid.arms[side].upper) || below(humanoid.legs[side].upper));
    side.or((below(humanoid.hips) || below(humanoid.chest())).then_some(TRUNK))
}

/// A skull with a nose, so that the head's facing shows.
fn add_head(mesh: &mut Mesh, humanoid: &Humanoid, rest_world: &[Transform], size: f32) {
    let at = |y: f32, z: f32| {
        (
            rest_world[humanoid.head].translation + vec3(0.0, y, z) * size,
            humanoid.head,
        )
    };
    add_spindle(mesh, [at(-0.025, 0.015), at(0.11, 0.0)], 0.6, 0.05 * size);
    add_spindle(mesh, [at(0.05, 0.0), at(0.04, 0.085)], 0.5, 0.016 * size);
}

/// Two flat-shaded pyramids, base to base, `waist` of the way between two points that each follow a joint.
fn add_spindle(mesh: &mut Mesh, [from, to]: [(Vec3, usize); 2], waist: f32, girth: f32) {
    const SIDES: usize = 6;
    let turn = basis(to.0 - from.0, Vec3::Z);
    let corner = |index: usize| {
        let (sine, cosine) = (index as f32 * std::f32::consts::TAU / SIDES as f32).sin_cos();
        (
            from.0.lerp(to.0, waist) + turn * vec3(0.0, cosine, sine) * girth,
            from.1,
        )
    };
    for face in (0..SIDES).flat_map(|at| [[from, corner(at + 1), corner(at)], [to, corner(at), corner(at + 1)]]) {
        let first = mesh.positions.len() as u32;
        let normal = (face[1].0 - face[0].0)
            .cross(face[2].0 - face[0].0)
            .normalize_or(Vec3::Y);
        mesh.triangles.push([first, first + 1, first + 2]);
        for (position, joint) in face {
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.joints.push([joint as u16, 0, 0, 0]);
            mesh.weights.push([1.0, 0.0, 0.0, 0.0]);
        }
    }
}
