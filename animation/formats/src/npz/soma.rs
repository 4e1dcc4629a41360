//! The names and parents of NVIDIA's SOMA skeletons, which a Kimodo file does not store. Bone lengths come from the
//! file's own positions.

use kinegraph_motion::{Joint, Skeleton, Transform};

/// `None` unless `joints` is 30 or 77. Every joint is still at the origin.
pub(super) fn skeleton(joints: usize) -> Option<Skeleton> {
    let has_fingers = joints == 77;
    let mut skeleton = Skeleton::default();
    let mut chain = |parent: &str, prefix: &str, names: &[&str]| {
        let mut parent = skeleton.find(parent);
        for name in names {
            skeleton.joints.push(Joint {
                name: format!("{prefix}{name}"),
                parent,
                rest: Transform::IDENTITY,
            });
            parent = Some(skeleton.joints.len() - 1);
        }
    };
    let tip = usize::from(has_fingers);
    chain(
        "",
        "",
        &["Hips", "Spine1", "Spine2", "Chest", "Neck1", "Neck2", "Head", "HeadEnd"][..7 + tip],
    );
    for name in ["Jaw", "LeftEye", "RightEye"] {
        chain("Head", "", &[name]);
    }
    for side in ["Left", "Right"] {
        chain("Chest", side, &["Shoulder", "Arm", "ForeArm", "Hand"]);
        for finger in ["Thumb", "Index", "Middle", "Ring", "Pinky"] {
            let segments: &[&str] = match (has_fingers, finger) {
                (true, "Thumb") => &["1", "2", "3", "End"],
                (true, _) => &["1", "2", "3", "4", "End"],
                (false, "Thumb" | "Middle") => &["End"],
                (false, _) => &[],
            };
            chain(&format!("{side}Hand"), &format!("{side}Hand{finger}"), segments);
        }
    }
    for side in ["Left", "Right"] {
        chain("Hips", side, &["Leg", "Shin", "Foot", "ToeBase", "ToeEnd"][..4 + tip]);
    }
    (skeleton.joints.len() == joints).then_some(skeleton)
}
