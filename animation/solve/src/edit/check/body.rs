//! Whether a body could do this: its joints' ranges, its solidity, and all of its skin coming along.

use glam::Vec3;

use super::{Finding, worst};
use crate::body::Body;
use crate::clearance::self_penetration;
use crate::contact::Worst;
use crate::humanoid::skin_centres;
use crate::retarget::is_still;
use crate::rotation::{angle_between, twist_angle};
use crate::{Clip, Side, Transform};

/// Degrees, with room for a contortionist and for a rig whose rest pose is bent.
const MAX_HYPEREXTENSION: f32 = 25.0;
const MAX_KNEE_SPLAY: f32 = 50.0;
const MAX_WRIST_BEND: f32 = 120.0;
const MAX_ANKLE_BEND: f32 = 110.0;
const MAX_NECK_BEND: f32 = 105.0;
const MAX_NECK_TWIST: f32 = 110.0;
const MAX_SPINE_BEND: f32 = 135.0;
const MAX_SPINE_TWIST: f32 = 105.0;
/// Leg lengths by which a piece of skin may part from the bone that it lies on.
const MAX_PARTING: f32 = 0.1;

pub(super) fn limbs_inside(clip: &Clip, body: &Body, limit: f32) -> Finding {
    let remedy = "Put a Contact node after the last edit. If there is one, the arm has no room: Tweak it, re-roll the beat, or raise `max_self_penetration`";
    Finding::limited(
        "limbs inside the body",
        clip,
        self_penetration(clip, body),
        (limit, "m"),
        remedy,
    )
}

pub(super) fn joint_limits(clip: &Clip, body: &Body) -> Finding {
    let hinges = Side::BOTH.map(|side| [body.elbow_hinge(side), body.knee_hinge(side)]);
    let in_frame = |frame: usize, pose: &[Transform]| {
        let excesses = excesses(body, &hinges, &body.skeleton.to_world(pose));
        worst(excesses.into_iter().map(|(joint, value)| Worst { value, frame, joint }))
    };
    let found = worst(clip.map_poses(in_frame).into_iter());
    let remedy = "No body bends so. Check the bone map with `kinegraph inspect`, or Tweak the joint back";
    Finding::limited("past a joint's range", clip, found, (0.0, "degrees"), remedy)
}

/// Each joint with the degrees by which it is past one of its limits.
fn excesses(body: &Body, hinges: &[[Vec3; 2]; 2], world: &[Transform]) -> Vec<(usize, f32)> {
    let humanoid = body.humanoid;
    let bend = |above: usize, joint: usize, axis: Vec3| {
        let turn = body.turn(world, above).conjugate() * body.turn(world, joint);
        let swing = angle_between(turn * axis, axis).to_degrees();
        (swing, twist_angle(turn, axis).abs().to_degrees())
    };
    let mut excesses = Vec::new();
    for ((arm, leg), hinges) in humanoid.arms.iter().zip(&humanoid.legs).zip(hinges) {
        let limbs = [(arm.joints(), MAX_WRIST_BEND), (leg.joints(), MAX_ANKLE_BEND)];
        for ((joints @ [upper, lower, end], max_end_bend), rest_hinge) in limbs.into_iter().zip(hinges) {
            let [top, middle, bottom] = joints.map(|joint| world[joint].translation);
            let bones = [middle - top, bottom - middle].map(Vec3::normalize_or_zero);
            // Where twist bones are links of the upper bone, the last has the whole of its roll.
            let hinge = body.turn(world, body.carriers.of[lower].unwrap_or(upper)) * *rest_hinge;
            let flexion = bones[0]
                .cross(bones[1])
                .dot(hinge)
                .atan2(bones[0].dot(bones[1]))
                .to_degrees();
            let splay = bones[1].dot(hinge).abs().min(1.0).asin().to_degrees();
            // A limb that is folded flat reads as either way round.
            excesses.push((
                lower,
                (-flexion - MAX_HYPEREXTENSION).min(flexion + 150.0).min(45.0 - splay),
            ));
            excesses.extend((lower == leg.lower).then_some((lower, splay - MAX_KNEE_SPLAY)));
            excesses.push((
                end,
                bend(lower, end, body.bone(lower, end).normalize_or(Vec3::Y)).0 - max_end_bend,
            ));
        }
    }
    let chest = humanoid.chest();
    let (swing, twist) = bend(chest, humanoid.head, Vec3::Y);
    excesses.push((humanoid.head, (swing - MAX_NECK_BEND).max(twist - MAX_NECK_TWIST)));
    let (swing, twist) = bend(humanoid.hips, chest, Vec3::Y);
    excesses.push((chest, (swing - MAX_SPINE_BEND).max(twist - MAX_SPINE_TWIST)));
    excesses
}

/// A skinned bone that nothing animates must still keep its place on the part of the body that it lies on.
pub(super) fn skin_left_behind(clip: &Clip, body: &Body) -> Finding {
    let meshes = &clip.character.appearance.meshes;
    let centres = skin_centres(clip.joint_count(), meshes);
    let humanoid = body.humanoid;
    let mut followers = [
        humanoid.strays(body.skeleton, meshes),
        humanoid.attached.clone(),
        humanoid.ik.clone(),
    ]
    .concat();
    followers.retain(|it| is_still(clip, it.joint));
    let partings = followers
        .iter()
        .filter_map(|it| Some((it, centres[it.joint]?)))
        .flat_map(|(it, centre)| {
            let carried = move |frame: usize, joint: usize| {
                (body.skeleton.joint_world(clip.pose(frame), joint) * body.rest[joint].inverse())
                    .transform_point(centre)
            };
            (0..clip.frame_count()).map(move |frame| Worst {
                value: carried(frame, it.joint).distance(carried(frame, it.leader)),
                frame,
                joint: it.joint,
            })
        });
    let limit = (MAX_PARTING * body.leg_length, "m");
    Finding::limited(
        "skin left behind",
        clip,
        worst(partings),
        limit,
        "Retarget the clip to its character",
    )
}
