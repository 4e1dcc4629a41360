//! Giving a character the solver's pose, and telling which of its controls that moved.

use glam::Vec4;
use kinegraph_motion::whole_body::Model;
use kinegraph_motion::{Humanoid, Skeleton, Transform};

use super::drag::Drag;
use crate::control::Bound;

/// Less than this, in metres or quaternion units, is not a change.
const UNMOVED: f32 = 1e-5;

/// One control's channels in the visible pose, as in a take.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ControlPose {
    /// The control's.
    pub name: String,
    /// `None` if it does not move.
    pub location: Option<[f32; 3]>,
    /// Three or four numbers, by its rotation mode. `None` for a pole.
    pub rotation: Option<Vec<f32>>,
    /// Whether the last action changed it.
    pub moved: bool,
}

/// The starting pose with the solver's rotations. Only the hips change position, except on a rig that hangs part of
/// the body from outside it: such a joint has to move to stay attached.
pub(super) fn posed(
    skeleton: &Skeleton,
    humanoid: &Humanoid,
    bound: &Bound,
    (model, drag): (&Model, &Drag),
    start_local: &[Transform],
) -> Vec<Transform> {
    let start = skeleton.to_world(start_local);
    let carriers = &bound.anatomy.carriers;
    let placed = drag.stance.place(model, &drag.variables);
    let mut solved: Vec<Option<Transform>> = vec![None; start.len()];
    for (index, link) in model.links.iter().enumerate() {
        solved[link.joint] = Some(drag.stance.world(model, &placed, index));
    }
    let mut wanted = start.clone();
    for &joint in &bound.anatomy.order {
        let carried = |carrier: usize| wanted[carrier] * (start[carrier].inverse() * start[joint]);
        wanted[joint] = solved[joint]
            .or_else(|| carriers[joint].map(carried))
            .unwrap_or(start[joint]);
    }
    let mut pose_local = start_local.to_vec();
    let mut world = Vec::<Transform>::with_capacity(start.len());
    for (index, (joint, local)) in skeleton.joints.iter().zip(&mut pose_local).enumerate() {
        let parent = joint.parent.map_or(Transform::IDENTITY, |parent| world[parent]);
        let is_stray = carriers[index] != joint.parent && humanoid.ik.iter().all(|follower| follower.joint != index);
        if is_stray || solved[index].is_some() {
            let new = parent.inverse() * wanted[index];
            let (shift, turn) = changes(*local, Transform::new(new.translation, new.rotation.normalize()));
            local.translation = shift
                .filter(|_| is_stray || index == humanoid.hips)
                .unwrap_or(local.translation);
            local.rotation = turn.unwrap_or(local.rotation);
        }
        world.push(parent * *local);
    }
    pose_local
}

/// The parts of `new` that differ from `old`. A rotation comes with the sign that is nearer to the old one.
pub(super) fn changes(old: Transform, new: Transform) -> (Option<glam::Vec3>, Option<glam::Quat>) {
    let rotation = if new.rotation.dot(old.rotation) < 0.0 {
        -new.rotation
    } else {
        new.rotation
    };
    (
        Some(new.translation).filter(|new| !new.abs_diff_eq(old.translation, UNMOVED)),
        Some(rotation).filter(|new| !new.abs_diff_eq(old.rotation, UNMOVED)),
    )
}

/// Every control in the second of two world poses.
pub(super) fn controls(bound: &Bound, poses_world: [Vec<Transform>; 2]) -> Vec<ControlPose> {
    let mut values = bound.rest_values();
    let mut solved = bound.at_rest();
    let [before, after]: [Vec<[Vec4; 2]>; 2] = poses_world.map(|pose_world| {
        bound.backward(&pose_world, &mut values, &mut solved);
        values.clone()
    });
    let one = |(index, control): (usize, &crate::Control)| ControlPose {
        name: control.name.clone(),
        location: control.moves.then(|| after[index][0].truncate().to_array()),
        rotation: control
            .turns()
            .then(|| after[index][1].to_array()[..control.rotation_mode.width()].to_vec()),
        moved: changes(
            bound.channels(index, before[index]),
            bound.channels(index, after[index]),
        ) != (None, None),
    };
    bound.rig.controls.iter().enumerate().map(one).collect()
}
