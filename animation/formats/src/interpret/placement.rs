//! Moving a rest pose, with the meshes bound to it, until it stands at the origin and faces +Z.

use glam::{DAffine3, DVec3, Quat, Vec3};
use kinegraph_motion::rotation::{angle_between, basis};
use kinegraph_motion::{Humanoid, Skeleton, Transform};

use super::body::Body;
use crate::Axis;
use crate::raw::Raw;

/// Scales a local pose about the origin, then moves it.
pub(super) fn move_pose(skeleton: &Skeleton, pose_local: &mut [Transform], by: Transform, scale: f32) {
    for (joint, local) in skeleton.joints.iter().zip(pose_local) {
        local.translation *= scale;
        if joint.parent.is_none() {
            *local = by * *local;
        }
    }
}

/// Does the same to the rest pose and the meshes.
pub(super) fn move_rest(raw: &mut Raw, by: Transform, scale: f32) {
    let mut rest = raw.skeleton.rest_local();
    move_pose(&raw.skeleton, &mut rest, by, scale);
    super::set_rest(&mut raw.skeleton, &rest);
    for mesh in &mut raw.appearance.meshes {
        mesh.positions
            .iter_mut()
            .for_each(|position| *position = by.transform_point(*position * scale));
        mesh.normals
            .iter_mut()
            .for_each(|normal| *normal = by.rotation * *normal);
        let offsets = mesh.morphs.iter_mut().flat_map(|morph| &mut morph.offsets);
        offsets.for_each(|(_, offset)| *offset = by.rotation * (*offset * scale));
    }
    if let Some(original) = &mut raw.appearance.original {
        let scale = DVec3::splat(scale.into());
        let rotation = by.rotation.as_dquat().normalize();
        let by = DAffine3::from_scale_rotation_translation(scale, rotation, by.translation.as_dvec3());
        original.placement = by * original.placement;
    }
}

/// Leaves alone whatever is nearly right, so that a well-made character keeps its exact transforms.
pub(super) fn stand_at_origin(raw: &mut Raw, humanoid: &Humanoid) {
    let turn = turn_to_face_front(&Body::new(humanoid, &raw.skeleton.rest_world()));
    if !turn.is_near_identity() {
        move_rest(raw, Transform::new(Vec3::ZERO, turn), 1.0);
    }
    let world = raw.skeleton.rest_world();
    let body = Body::new(humanoid, &world);
    let aside = body.at(humanoid.hips).with_y(0.0);
    let sole = sole_height(raw, humanoid, &world);
    let mut shift = Vec3::ZERO;
    if aside.length() > 0.15 * body.stature() {
        shift -= aside;
    }
    if sole.abs() > 0.03 * body.stature() {
        shift.y -= sole;
    }
    let is_bound = !raw.appearance.meshes.is_empty() || raw.appearance.original.is_some();
    match raw.skeleton.joints[humanoid.hips].parent {
        // A root bone on the origin stays there.
        Some(parent) if !is_bound && world[parent].translation.length() < 1e-4 => {
            raw.skeleton.joints[humanoid.hips].rest.translation += world[parent].rotation.conjugate() * shift;
        }
        _ => move_rest(raw, Transform::new(shift, Quat::IDENTITY), 1.0),
    }
}

fn turn_to_face_front(body: &Body) -> Quat {
    let snap = |direction: Vec3, degrees: f32| {
        let axis = Axis::nearest(direction).vector();
        if angle_between(axis, direction) < degrees.to_radians() {
            axis
        } else {
            direction
        }
    };
    let up = snap(body.up(), 20.0);
    basis(snap(body.left().reject_from(up), 8.0), up).conjugate()
}

/// The lowest point of the feet's skin, or for a bare skeleton a little below their lowest joint.
fn sole_height(raw: &Raw, humanoid: &Humanoid, world: &[Transform]) -> f32 {
    let mut in_foot = vec![false; world.len()];
    for (index, joint) in raw.skeleton.joints.iter().enumerate() {
        let is_ankle = humanoid.legs.iter().any(|leg| leg.foot == index);
        in_foot[index] = is_ankle || joint.parent.is_some_and(|parent| in_foot[parent]);
    }
    let vertices = raw
        .appearance
        .meshes
        .iter()
        .flat_map(|it| it.positions.iter().zip(&it.joints).zip(&it.weights));
    let skin = vertices.filter(|((_, joints), weights)| {
        joints
            .iter()
            .zip(*weights)
            .any(|(&joint, &weight)| weight > 0.3 && in_foot[usize::from(joint)])
    });
    skin.map(|((position, _), _)| position.y)
        .reduce(f32::min)
        .unwrap_or_else(|| {
            let leg = humanoid.leg_length(world);
            let joints = world.iter().zip(&in_foot).filter(|(_, in_foot)| **in_foot);
            let below_ankle = world[humanoid.legs[0].foot].translation.y - 0.06 * leg;
            joints
                .map(|(joint, _)| joint.translation.y - 0.01 * leg)
                .fold(below_ankle, f32::min)
        })
}
