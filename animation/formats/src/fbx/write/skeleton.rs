//! Bones and the bind pose.

use glam::{DAffine3, DMat4, DVec3};
use kinegraph_motion::{Joint, Skeleton, Transform};

use super::tree::{Record, record};
use super::{CENTIMETERS, Graph, SCENE, properties};
use crate::euler::EulerTrack;
use crate::scene::affine;

/// A node of the file, and where it is in the bind pose.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub id: i64,
    pub world_centimeters: DAffine3,
}

pub(super) fn matrix_values(matrix: DAffine3) -> Vec<f64> {
    DMat4::from(matrix).to_cols_array().into()
}

/// Rest orientation goes in the pre-rotation, so zeroing a bone's rotation channels gives the rest pose.
pub(super) fn add_model(graph: &mut Graph, name: &str, subclass: &'static str, rest: Transform, parent: i64) -> i64 {
    let triple = |name: &str, kind: &str, label: &str, flags: &str, DVec3 { x, y, z }| {
        record!("P", name, kind, label, flags, x, y, z)
    };
    let channel = |name: &str, value: DVec3| triple(name, name, "", "A", value);
    let properties = properties([
        triple(
            "PreRotation",
            "Vector3D",
            "Vector",
            "",
            EulerTrack::default().next_degrees(rest.rotation),
        ),
        record!("P", "RotationActive", "bool", "", "", 1),
        record!("P", "InheritType", "enum", "", "", 1),
        record!("P", "DefaultAttributeIndex", "int", "Integer", "", 0),
        channel("Lcl Translation", rest.translation.as_dvec3() * CENTIMETERS),
        channel("Lcl Rotation", DVec3::ZERO),
        channel("Lcl Scaling", DVec3::ONE),
    ]);
    let children = [record!("Version", 232), properties, record!("Culling", "CullingOff")];
    let id = graph.add(["Model", "Model", subclass], name, children);
    graph.link(id, parent);
    id
}

/// One model for each joint. A skeleton with several roots gets one empty above them, as engines need a single tree.
pub(super) fn add_bones(graph: &mut Graph, skeleton: &Skeleton, translating: &[bool]) -> Vec<Model> {
    let top = match skeleton.joints.iter().filter(|joint| joint.parent.is_none()).count() {
        1 => SCENE,
        _ => add_model(graph, "Armature", "Null", Transform::IDENTITY, SCENE),
    };
    let mut bones: Vec<Model> = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let rest = unconnected_rest(joint, translating[index]);
        let parent = joint.parent.map_or(
            Model {
                id: top,
                world_centimeters: DAffine3::IDENTITY,
            },
            |it| bones[it],
        );
        let id = add_model(graph, &joint.name, "LimbNode", rest, parent.id);
        let details = [
            properties([record!("P", "Size", "double", "Number", "", 33.0)]),
            record!("TypeFlags", "Skeleton"),
        ];
        let attribute = graph.add(["NodeAttribute", "NodeAttribute", "LimbNode"], &joint.name, details);
        graph.link(attribute, id);
        let mut local = affine(rest);
        local.translation *= CENTIMETERS;
        bones.push(Model {
            id,
            world_centimeters: parent.world_centimeters * local,
        });
    }
    bones
}

/// Blender connects a bone that lies exactly on its parent's Y axis, and then ignores its translation keys. That
/// would pin hips that stand straight above a root bone, so such a bone rests 20 µm to one side.
fn unconnected_rest(joint: &Joint, translates: bool) -> Transform {
    let mut rest = joint.rest;
    if joint.parent.is_some() && rest.translation.with_y(0.0).length() < 1e-5 && translates {
        rest.translation.x = 2e-5;
    }
    rest
}

pub(super) fn add_bind_pose(graph: &mut Graph, models: &[Model]) {
    let entry = |model: &Model| -> Record {
        record!("PoseNode").with([
            record!("Node", model.id),
            record!("Matrix", matrix_values(model.world_centimeters)),
        ])
    };
    let head = [
        record!("Type", "BindPose"),
        record!("Version", 100),
        record!("NbPoseNodes", models.len() as i32),
    ];
    graph.add(
        ["Pose", "Pose", "BindPose"],
        "BindPose",
        head.into_iter().chain(models.iter().map(entry)),
    );
}
