//! Whether a clip fits the rig that it is meant for.

use glam::Vec3;

use super::{Finding, worst};
use crate::contact::Worst;
use crate::edit::RootMode;
use crate::edit::facing::net_turn;
use crate::edit::pose::gap;
use crate::rotation::twist_angle;
use crate::{BodyPlan, Character, Clip, Skeleton};

/// A turn counts as the distance that it moves a point this far from the joint.
const LEVER_METRES: f32 = 0.1;
/// Leg lengths that the hips may be from over the root.
const MAX_SWAY: f32 = 1.0;
/// Leg lengths that they may move from the root between the first frame and the last.
const MAX_DRIFT: f32 = 0.3;
/// Degrees that the body may turn on the root between them.
const MAX_TWIST: f32 = 10.5;

/// Engines that keep a rig's own bone lengths would play a stretched limb differently.
pub(super) fn bone_lengths(clip: &Clip, plan: &BodyPlan, limit: f32) -> Finding {
    let skeleton = &clip.character.skeleton;
    let segments = &plan.segments;
    let rest = skeleton.rest_world();
    let stretches = (0..clip.frame_count()).map(|frame| {
        let world = clip.pose_world(frame);
        worst(segments.iter().map(|&(from, joint)| {
            let value = (gap(world[from], world[joint]).0 - gap(rest[from], rest[joint]).0).abs();
            Worst { value, frame, joint }
        }))
    });
    let remedy = "The limb is stretched from its rest length; Retarget the clip to its character";
    Finding::limited("bone lengths", clip, worst(stretches), (limit, "m"), remedy)
}

/// The clip's skeleton must be the character's, but for a root that was added above it.
pub(super) fn rest_pose(clip: &Clip, character: &Character, limit: f32) -> Finding {
    let own = &clip.character.skeleton;
    let wanted = &character.skeleton;
    let remedy = "Retarget the clip to this character";
    let root = clip.character.root();
    let added = usize::from(root == Some(0) && wanted.find(&own.joints[0].name).is_none());
    let parent =
        |skeleton: &Skeleton, joint: usize| skeleton.joints[joint].parent.map(|it| skeleton.joints[it].name.clone());
    let own_rest = own.rest_world();
    let wanted_rest = wanted.rest_world();
    let mut errors = Vec::new();
    for (index, name) in wanted.joints.iter().map(|joint| &joint.name).enumerate() {
        // Names may repeat, so the same place in the order is tried first.
        let in_order = Some(index + added).filter(|&at| own.joints.get(at).is_some_and(|joint| joint.name == *name));
        let Some(joint) = in_order.or_else(|| own.find(name)) else {
            return Finding::new("rest pose", false, format!("the clip has no joint `{name}`"), remedy);
        };
        let hangs_from_added = added == 1 && own.joints[joint].parent == Some(0);
        if parent(own, joint).filter(|_| !hangs_from_added) != parent(wanted, index) {
            return Finding::new(
                "rest pose",
                false,
                format!("joint `{name}` has another parent in the clip"),
                remedy,
            );
        }
        let (metres, radians) = gap(own_rest[joint], wanted_rest[index]);
        errors.push(Worst {
            value: metres.max(LEVER_METRES * radians),
            frame: 0,
            joint,
        });
    }
    match own.joints[added..]
        .iter()
        .find(|joint| wanted.find(&joint.name).is_none())
    {
        Some(extra) => Finding::new(
            "rest pose",
            false,
            format!("the character has no joint `{}`", extra.name),
            remedy,
        ),
        None => Finding::limited("rest pose", clip, worst(errors.into_iter()), (limit, "m"), remedy),
    }
}

/// In either mode the root stays upright, with the hips over it. In place, it also stays still.
pub(super) fn root_motion(clip: &Clip, plan: &BodyPlan, mode: RootMode) -> Vec<Finding> {
    let skeleton = &clip.character.skeleton;
    let remedy = match mode {
        RootMode::World => "Add a RootMotion node with mode = \"world\"",
        RootMode::InPlace => "Add a RootMotion node with mode = \"in-place\"",
    };
    if mode == RootMode::World && plan.root.is_none() {
        let detail = format!(
            "there is no root bone above joint `{}`",
            skeleton.joints[plan.hips].name
        );
        return vec![Finding::new("root motion", false, detail, remedy)];
    }
    let place = |frame: usize, joint: usize| skeleton.joint_world(clip.pose(frame), joint);
    let lead = |frame: usize| {
        let root = plan.root.map_or(place(0, plan.hips), |root| place(frame, root));
        (place(frame, plan.hips).translation - root.translation).with_y(0.0)
    };
    let leg = plan.leg_length;
    let last = clip.frame_count() - 1;
    let joint = plan.hips;
    let furthest = worst((0..=last).map(|frame| Worst {
        value: lead(frame).length(),
        frame,
        joint,
    }));
    let drift = Worst {
        value: lead(last).distance(lead(0)),
        frame: last,
        joint,
    };
    let mut findings = vec![
        Finding::limited(
            "root motion, hips from root",
            clip,
            furthest,
            (MAX_SWAY * leg, "m"),
            remedy,
        ),
        Finding::limited(
            "root motion, travel left on the hips",
            clip,
            drift,
            (MAX_DRIFT * leg, "m"),
            remedy,
        ),
    ];
    let root_turn = |joint: usize| {
        let turns = (0..=last).map(|frame| place(frame, joint).rotation).collect::<Vec<_>>();
        turns
            .windows(2)
            .map(|at| twist_angle(at[1] * at[0].conjugate(), Vec3::Y))
            .sum::<f32>()
    };
    let value = (net_turn(clip) - plan.root.map_or(0.0, root_turn)).abs().to_degrees();
    let left_over = Worst {
        value,
        frame: last,
        joint,
    };
    findings.push(Finding::limited(
        "root motion, turn left on the hips",
        clip,
        left_over,
        (MAX_TWIST, "degrees"),
        remedy,
    ));
    if let Some(joint) = plan.root {
        let start = place(0, joint);
        let up = skeleton.rest_world()[joint].rotation.conjugate() * Vec3::Y;
        let stray = |frame: usize| {
            let root = place(frame, joint);
            let (metres, radians) = gap(place(frame, joint), start);
            let tilt = LEVER_METRES * (root.rotation * up).distance(Vec3::Y);
            Worst {
                value: if mode == RootMode::World {
                    tilt
                } else {
                    metres.max(LEVER_METRES * radians)
                },
                frame,
                joint,
            }
        };
        let item = if mode == RootMode::World {
            "root motion, tilt of the root"
        } else {
            "root motion, root moves"
        };
        findings.push(Finding::limited(
            item,
            clip,
            worst((0..=last).map(stray)),
            (0.002, "m"),
            remedy,
        ));
    }
    findings
}
