//! Writing VRM Animation: the motion on a bare T-pose of the character's own proportions, whose joints have no rest
//! rotation, so that any VRM can play it.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_motion::guide::{Part, Parts};
use kinegraph_motion::rotation::arc;
use kinegraph_motion::{Appearance, Character, Clip, Joint, Side, Skeleton, Transform, retarget};
use serde_json::{Map, json};

use super::json::remove;
use super::vrm;
use super::write::write_with;
use crate::error::{Result, error};
use crate::{Animation, Delivery, WriteOptions};

const EXTENSION: &str = "VRMC_vrm_animation";
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
/// The cosine of the angle within which an arm is in a T-pose already, and is taken as it is.
const LEVEL: f32 = 0.985;

pub(crate) fn write(delivery: &Delivery, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let Animation { name, clip } = &delivery.animations[0];
    let refusal = |why| error!("a VRMA holds only humanoid motion, and {why}");
    let character = Arc::new(t_pose(clip, &Parts::of_clip(clip).map_err(refusal)?)?);
    let mut clip = retarget(clip, &character).map_err(refusal)?;
    for pose in clip.poses_mut() {
        // The format lets only the hips move.
        for (local, joint) in pose.iter_mut().zip(&character.skeleton.joints).skip(1) {
            local.translation = joint.rest.translation;
        }
    }
    let bare = Delivery {
        animations: vec![Animation {
            name: name.clone(),
            clip: &clip,
        }],
        props: Vec::new(),
        options: WriteOptions::default(),
    };
    write_with(&bare, warnings, |json| {
        let joints = character.skeleton.joints.iter().enumerate();
        let bones: Map<_, _> = joints
            .map(|(node, joint)| (joint.name.clone(), json!({"node": node})))
            .collect();
        remove(json, "skins");
        json["extensionsUsed"] = json!([EXTENSION]);
        json["extensions"] = json!({EXTENSION: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}});
    })
}

/// The T-pose as it is built, with the joint of the character that each of its own stands for.
struct Builder {
    rest: Vec<Transform>,
    joints: Vec<Joint>,
    sources: Vec<usize>,
}

impl Builder {
    /// `turn` takes the bone that leads to `source` from the character's rest pose to the T-pose.
    fn add(&mut self, name: String, source: usize, parent: Option<usize>, turn: Quat) -> usize {
        let from = parent.map_or(Vec3::ZERO, |parent| self.rest[self.sources[parent]].translation);
        let rest = Transform::new(turn * (self.rest[source].translation - from), Quat::IDENTITY);
        self.joints.push(Joint { name, parent, rest });
        self.sources.push(source);
        self.joints.len() - 1
    }

    /// Returns the last joint.
    fn chain(
        &mut self,
        prefix: &str,
        links: impl IntoIterator<Item = (&'static str, Option<usize>)>,
        from: usize,
        turn: Quat,
    ) -> usize {
        let present = links.into_iter().filter_map(|(name, source)| Some((name, source?)));
        present.fold(from, |parent, (name, source)| {
            self.add(format!("{prefix}{name}"), source, Some(parent), turn)
        })
    }
}

fn t_pose(clip: &Clip, parts: &Parts) -> Result<Character> {
    let own = clip.character.humanoid.as_ref().filter(|it| !it.spine.is_empty());
    let own = own.ok_or_else(|| error!("a VRMA needs a spine joint, and the rig has none; Retarget the clip first"))?;
    let rest = clip.character.skeleton.rest_world();
    let mut builder = Builder {
        rest: rest.clone(),
        joints: Vec::new(),
        sources: Vec::new(),
    };
    let hips = builder.add("hips".into(), own.hips, None, Quat::IDENTITY);
    let count = own.spine.len();
    let spine = [
        ("spine", Some(own.spine[0])),
        ("chest", (count > 1).then(|| own.spine[count / 2])),
        ("upperChest", (count > 2).then(|| own.spine[count - 1])),
    ];
    let chest = builder.chain("", spine, hips, Quat::IDENTITY);
    builder.chain(
        "",
        [("neck", own.neck.first().copied()), ("head", Some(own.head))],
        chest,
        Quat::IDENTITY,
    );
    for (side, out) in Side::BOTH.into_iter().zip([Vec3::X, Vec3::NEG_X]) {
        let prefix = side.name();
        let leg = &own.legs[side as usize];
        let links = [
            ("UpperLeg", Some(leg.upper)),
            ("LowerLeg", Some(leg.lower)),
            ("Foot", Some(leg.foot)),
            ("Toes", leg.toes),
        ];
        builder.chain(prefix, links, hips, Quat::IDENTITY);

        let arm = &own.arms[side as usize];
        let [shoulder, elbow, wrist] = arm.joints().map(|joint| rest[joint].translation);
        let bones = [elbow - shoulder, wrist - elbow].map(Vec3::normalize_or_zero);
        let [upper, lower, hand] = match bones.iter().all(|bone| bone.dot(out) > LEVEL) {
            true => [Quat::IDENTITY; 3],
            false => [
                arc(bones[0], out),
                arc(bones[1], out),
                parts.frame(Part::Hand(side), &rest).rotation.conjugate(),
            ],
        };
        let shoulder = builder.chain(
            prefix,
            [("Shoulder", arm.collar), ("UpperArm", Some(arm.upper))],
            chest,
            Quat::IDENTITY,
        );
        let elbow = builder.chain(prefix, [("LowerArm", Some(arm.lower))], shoulder, upper);
        let wrist = builder.chain(prefix, [("Hand", Some(arm.hand))], elbow, lower);
        for (finger, joints) in FINGERS.into_iter().zip(&arm.fingers) {
            let names = if finger == "Thumb" {
                ["Metacarpal", "Proximal", "Distal"]
            } else {
                ["Proximal", "Intermediate", "Distal"]
            };
            let links = names.into_iter().zip(joints.iter().copied().map(Some));
            builder.chain(&format!("{prefix}{finger}"), links, wrist, hand);
        }
    }
    let skeleton = Skeleton { joints: builder.joints };
    Ok(Character {
        creature: None,
        humanoid: vrm::map_joints(|name| skeleton.find(name), &skeleton),
        skeleton,
        appearance: Appearance::default(),
    })
}
