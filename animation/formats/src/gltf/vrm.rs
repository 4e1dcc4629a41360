//! The humanoid maps of VRM 0 and VRM 1.

use std::collections::BTreeMap;

use kinegraph_motion::humanoid::{Arm, Leg};
use kinegraph_motion::{Humanoid, Skeleton};
use serde_json::Value;

use super::json::{index, items, text};
use crate::Report;
use crate::scene::{Kind, Rig, Scene};

/// The node of each of VRM's bone names.
type Bones = BTreeMap<String, usize>;

/// Empty unless the file is a VRM.
pub(super) fn bones(json: &Value, report: &mut Report) -> Bones {
    let listed = |extension: &str| &json["extensions"][extension]["humanoid"]["humanBones"];
    let entry = |name: &str, bone: &Value| {
        Some((
            name.to_owned(),
            index(&bone["node"]).filter(|&node| node < items(&json["nodes"]).len())?,
        ))
    };
    warn_of_faces(&json["extensions"]["VRMC_vrm_animation"], report);
    if let Some(bones) = listed("VRMC_vrm")
        .as_object()
        .or(listed("VRMC_vrm_animation").as_object())
    {
        report.format = "VRM 1".into();
        return bones.iter().filter_map(|(name, bone)| entry(name, bone)).collect();
    }
    if listed("VRM").is_array() {
        report.format = "VRM 0".into();
    }
    items(listed("VRM"))
        .iter()
        .filter_map(|bone| entry(text(&bone["bone"]), bone))
        .collect()
}

fn warn_of_faces(animation: &Value, report: &mut Report) {
    let kinds = ["preset", "custom"]
        .into_iter()
        .filter_map(|kind| animation["expressions"][kind].as_object());
    let names: Vec<&str> = kinds.flat_map(|it| it.keys()).map(String::as_str).take(20).collect();
    if !names.is_empty() {
        report.warn(format!(
            "it also animates expressions ({}), which were left out",
            names.join(", ")
        ));
    }
    if animation["lookAt"].is_object() {
        report.warn("it also animates the gaze (lookAt), which was left out");
    }
}

/// Mapped nodes are joints even where no skin uses them.
pub(super) fn mark_bones(bones: &Bones, scene: &mut Scene) {
    bones.values().for_each(|&node| scene.nodes[node].kind = Kind::Bone);
}

pub(super) fn humanoid(bones: &Bones, rig: &Rig, report: &mut Report) -> Option<Humanoid> {
    let humanoid = map_joints(|name| rig.joint_of_node[*bones.get(name)?], &rig.skeleton);
    match &humanoid {
        Some(_) => report
            .notes
            .push("its bones were mapped by its own VRM humanoid".into()),
        None if bones.is_empty() => {}
        None => report.warn("its VRM humanoid lacks a required bone, so its bones were mapped by name and shape"),
    }
    humanoid
}

/// `joint` finds one by VRM's name for it.
pub(super) fn map_joints(joint: impl Fn(&str) -> Option<usize> + Copy, skeleton: &Skeleton) -> Option<Humanoid> {
    let arm = |side: &str| {
        let joint = |name: &str| joint(&format!("{side}{name}"));
        // The thumb starts at Metacarpal in VRM 1, and at Proximal in VRM 0.
        let finger = |finger: &str| {
            let segments = ["Metacarpal", "Proximal", "Intermediate", "Distal"];
            segments
                .iter()
                .filter_map(|segment| joint(&format!("{finger}{segment}")))
                .take(3)
                .collect()
        };
        Some(Arm {
            collar: joint("Shoulder"),
            upper: joint("UpperArm")?,
            lower: joint("LowerArm")?,
            hand: joint("Hand")?,
            fingers: ["Thumb", "Index", "Middle", "Ring", "Little"].map(finger),
            ..Arm::default()
        })
    };
    let leg = |side: &str| {
        let joint = |name: &str| joint(&format!("{side}{name}"));
        Some(Leg {
            upper: joint("UpperLeg")?,
            lower: joint("LowerLeg")?,
            foot: joint("Foot")?,
            toes: joint("Toes"),
        })
    };
    let mut humanoid = Humanoid {
        hips: joint("hips")?,
        spine: ["spine", "chest", "upperChest"].into_iter().filter_map(joint).collect(),
        neck: joint("neck").into_iter().collect(),
        head: joint("head")?,
        arms: [arm("left")?, arm("right")?],
        legs: [leg("left")?, leg("right")?],
        ..Humanoid::default()
    };
    humanoid.complete(skeleton);
    Some(humanoid)
}
