//! Bones and the bind pose.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat4, DVec3};
use kinegraph_motion::{Character, Joint, Transform};

use super::tree::{Record, record};
use super::{CENTIMETERS, Graph, SCENE, properties};
use crate::euler::EulerTrack;
use crate::scene::affine;

/// A node of the file, and where it is in the bind pose.
#[derive(Clone, Copy)]
pub(super) struct Model {
    pub id: i64,
    pub world_centimeters: DAffine3,
    /// In its parent's space.
    pub units_per_metre: f64,
}

pub(super) fn matrix_values(matrix: DAffine3) -> Vec<f64> {
    DMat4::from(matrix).to_cols_array().into()
}

/// Rest orientation goes in the pre-rotation, so zeroing a bone's rotation channels gives the rest pose.
pub(super) fn add_model(
    graph: &mut Graph,
    name: &str,
    subclass: &'static str,
    local: DAffine3,
    parent: i64,
    attributes: impl IntoIterator<Item = Record>,
) -> i64 {
    let (scale, rotation, translation) = local.to_scale_rotation_translation();
    // Rounding must not leave a scale where there is none.
    let scale = DVec3::splat(if (scale.x - 1.0).abs() < 1e-5 { 1.0 } else { scale.x });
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
            EulerTrack::default().next_degrees(rotation.as_quat()),
        ),
        record!("P", "RotationActive", "bool", "", "", 1),
        record!("P", "InheritType", "enum", "", "", 1),
        record!("P", "DefaultAttributeIndex", "int", "Integer", "", 0),
        channel("Lcl Translation", translation),
        channel("Lcl Rotation", DVec3::ZERO),
        channel("Lcl Scaling", scale),
    ])
    .with(attributes);
    let children = [record!("Version", 232), properties, record!("Culling", "CullingOff")];
    let id = graph.add(["Model", "Model", subclass], name, children);
    graph.link(id, parent);
    id
}

/// One model for each joint. A skeleton with several roots gets one empty above them, as engines need a single tree.
///
/// So does one that came with a scale, which the empty then has. An engine plays a take on the skeleton that it already
/// has, so a take without its root's scale of 100 would shrink the skin. Blender's bones cannot hold one themselves.
pub(super) fn add_bones(
    graph: &mut Graph,
    character: &Character,
    translating: &[bool],
    attributes: &BTreeSet<String>,
) -> Vec<Model> {
    let skeleton = &character.skeleton;
    let scale = skeleton_scale(character);
    let above = DAffine3::from_scale(DVec3::splat(scale));
    let top = match skeleton.joints.iter().filter(|joint| joint.parent.is_none()).count() {
        1 if scale == 1.0 => SCENE,
        _ => add_model(graph, "Armature", "Null", above, SCENE, []),
    };
    let units_per_metre = CENTIMETERS / scale;
    let mut bones: Vec<Model> = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let (parent, parent_world) = joint
            .parent
            .map_or((top, above), |it| (bones[it].id, bones[it].world_centimeters));
        let mut local = affine(unconnected_rest(joint, translating[index]));
        local.translation *= units_per_metre;
        let own = attributes.iter().filter(|_| index == 0);
        let own = own.map(|name| record!("P", &**name, "Number", "", "A+U", 0.0));
        let id = add_model(graph, &joint.name, "LimbNode", local, parent, own);
        let details = [
            properties([record!("P", "Size", "double", "Number", "", 33.0)]),
            record!("TypeFlags", "Skeleton"),
        ];
        let attribute = graph.add(["NodeAttribute", "NodeAttribute", "LimbNode"], &joint.name, details);
        graph.link(attribute, id);

        bones.push(Model {
            id,
            world_centimeters: parent_world * local,
            units_per_metre,
        });
    }
    bones
}

/// The scale that the character's own FBX gave its hips.
fn skeleton_scale(character: &Character) -> f64 {
    let hips = &character.skeleton.joints[character.hips().unwrap_or(0)].name;
    let own = character.appearance.joint_scales.iter().find(|(name, _)| name == hips);
    own.map_or(1.0, |(_, scale)| *scale)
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
