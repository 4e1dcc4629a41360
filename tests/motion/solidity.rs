//! How deep the arms are in the body, from the skinned triangles alone.

use std::f32::consts::PI;

use glam::{Vec3, Vec4};
use kinegraph_motion::Clip;

use super::judge::{map, peak};
use crate::formats::fixtures::skin;

/// The deepest that a sample of the forearms' and hands' vertices gets into the trunk, the head or a thigh.
pub fn self_penetration(clip: &Clip, frames: impl Iterator<Item = usize>) -> f32 {
    let humanoid = map(clip);
    let skeleton = &clip.character.skeleton;
    let meshes = &clip.character.appearance.meshes;
    let owners = meshes.iter().flat_map(|mesh| mesh.joints.iter().zip(&mesh.weights));
    let owners: Vec<usize> = owners
        .map(|(joints, weights)| joints[Vec4::from(*weights).max_position()].into())
        .collect();
    let is_arm = |joint: usize| {
        let mut upwards = skeleton.ancestors(joint).chain([joint]);
        upwards.any(|it| humanoid.arms.iter().any(|arm| arm.lower == it))
    };
    let arms: Vec<usize> = (0..owners.len()).filter(|&vertex| is_arm(owners[vertex])).collect();
    let [left, right] = humanoid.legs.each_ref().map(|leg| leg.upper);
    let solid = [&[humanoid.hips, humanoid.head, left, right], &humanoid.spine[..]].concat();
    let mut first = 0;
    let mut triangles = Vec::new();
    for mesh in meshes {
        triangles.extend(
            mesh.triangles
                .iter()
                .map(|corners| corners.map(|corner| first + corner as usize)),
        );
        first += mesh.positions.len();
    }
    triangles.retain(|corners| corners.iter().all(|&corner| solid.contains(&owners[corner])));
    peak(frames.map(|frame| {
        let vertices = skin(clip, frame);
        let surface: Vec<[Vec3; 3]> = triangles.iter().map(|corners| corners.map(|it| vertices[it])).collect();
        peak(
            arms.iter()
                .step_by(arms.len().div_ceil(120).max(1))
                .map(|&vertex| depth(&surface, vertices[vertex])),
        )
    }))
}

fn depth(surface: &[[Vec3; 3]], point: Vec3) -> f32 {
    let around = || surface.iter().map(|corners| corners.map(|corner| corner - point));
    let solid_angle = |[a, b, c]: [Vec3; 3]| {
        let [x, y, z] = [a, b, c].map(Vec3::length);
        2.0 * a
            .dot(b.cross(c))
            .atan2(x * y * z + a.dot(b) * z + b.dot(c) * x + c.dot(a) * y)
    };
    let is_inside = around().map(solid_angle).sum::<f32>() > 0.7 * 4.0 * PI;
    if is_inside {
        around().map(from_origin).fold(f32::MAX, f32::min)
    } else {
        0.0
    }
}

fn from_origin([a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        from.lerp(
            to,
            (-from.dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0),
        )
        .length()
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}
