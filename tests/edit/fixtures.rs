//! A walk with exactly planted feet, and other rigs to play it on.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{Checklist, check};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::smooth::ease;
use kinegraph_motion::{Beat, Character, Clip, Contacts, Joint, Side, Skeleton, Transform, ik};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const FPS: f64 = 30.0;
pub const STRIDE_METRES: f32 = 1.0;
const STANCE: f32 = 0.6;

pub fn joint(clip: &Clip, name: &str) -> usize {
    clip.character
        .skeleton
        .find(name)
        .unwrap_or_else(|| panic!("no joint {name}"))
}

pub fn world(clip: &Clip, frame: usize, name: &str) -> Transform {
    clip.character.skeleton.joint_world(clip.pose(frame), joint(clip, name))
}

pub fn at(clip: &Clip, frame: usize, name: &str) -> Vec3 {
    world(clip, frame, name).translation
}

pub fn last(clip: &Clip) -> usize {
    clip.frame_count() - 1
}

/// The mannequin walking along +Z at one stride a second. It swings its left arm further than its right.
pub fn walk(seconds: f32) -> Clip {
    walk_with(seconds, |time| time)
}

/// A walk that has made `strides(seconds)` strides at each time.
pub fn walk_with(seconds: f32, strides: impl Fn(f32) -> f32) -> Clip {
    let phases: Vec<f32> = (0..=(seconds * FPS as f32).round() as usize)
        .map(|at| strides(at as f32 / FPS as f32))
        .collect();
    let label = |&phase: &f32| {
        let planted = [phase, phase + 0.5].map(|phase| phase.rem_euclid(1.0) < STANCE + 1e-3);
        Contacts {
            heel: planted,
            toe: planted,
        }
    };
    let mut clip = Clip::new(
        mannequin(),
        FPS,
        phases.iter().flat_map(|&phase| walk_pose(phase)).collect(),
    );
    clip.contacts = Some(phases.iter().map(label).collect());
    clip.beats.push(Beat::new("walk", 0..phases.len()));
    clip
}

fn walk_pose(phase: f32) -> Vec<Transform> {
    let character = mannequin();
    let skeleton = &character.skeleton;
    let humanoid = character.humanoid.as_ref().unwrap();
    let rest = skeleton.rest_world();
    let mut pose = skeleton.rest_local();
    let (sway, swing) = (TAU * phase).sin_cos();
    let hips = vec3(
        0.03 * sway,
        0.9 - 0.015 * (2.0 * TAU * phase).cos(),
        STRIDE_METRES * phase,
    );
    pose[humanoid.hips] = Transform::new(hips, Quat::from_rotation_y(-0.12 * swing));
    let turn = |pose: &mut [Transform], joint: usize, to: Quat| {
        let parent = skeleton.joint_world(pose, skeleton.joints[joint].parent.unwrap());
        pose[joint].rotation = (parent.rotation.conjugate() * to).normalize();
    };
    for (side, lead, reach) in [(Side::Left, 0.0, 0.5), (Side::Right, 0.5, -0.25)] {
        let arm = &humanoid.arms[side as usize];
        let leg = &humanoid.legs[side as usize];
        let hanging = Quat::from_rotation_x(reach * swing) * Quat::from_rotation_z(-1.35 * side.sign());
        turn(&mut pose, arm.upper, hanging * rest[arm.upper].rotation);
        turn(
            &mut pose,
            arm.lower,
            hanging * Quat::from_rotation_y(-0.4 * side.sign()) * rest[arm.lower].rotation,
        );

        let flight = ease(((phase + lead).rem_euclid(1.0) - STANCE) / (1.0 - STANCE));
        let along = (phase + lead).floor() - lead + STANCE / 2.0 + flight;
        let ankle = rest[leg.foot].translation + vec3(0.0, 0.08 * (PI * flight).sin(), STRIDE_METRES * along);
        let before = skeleton.to_world(&pose);
        let bend = ik::two_bone(leg.joints().map(|joint| before[joint].translation), ankle, Vec3::X);
        turn(&mut pose, leg.upper, bend.upper * before[leg.upper].rotation);
        turn(&mut pose, leg.lower, bend.lower * before[leg.lower].rotation);
        turn(&mut pose, leg.foot, rest[leg.foot].rotation);
    }
    let mut pose_world = skeleton.to_world(&pose);
    humanoid
        .ik
        .iter()
        .for_each(|follower| pose_world[follower.joint] = pose_world[follower.leader]);
    let with_ik = skeleton.to_local(&pose_world);
    humanoid
        .ik
        .iter()
        .for_each(|follower| pose[follower.joint] = with_ik[follower.joint]);
    pose
}

/// The clip with `change(frame, joint, transform)` applied to every world transform.
pub fn edit_world(clip: &Clip, change: impl Fn(usize, usize, Transform) -> Transform) -> Clip {
    let mut edited = clip.clone();
    for (frame, pose) in edited.poses_mut().enumerate() {
        let world: Vec<_> = (0..)
            .zip(clip.pose_world(frame))
            .map(|(joint, it)| change(frame, joint, it))
            .collect();
        pose.copy_from_slice(&clip.character.skeleton.to_local(&world));
    }
    edited
}

/// The body and its IK bones moved by `by(frame)`, with the root left behind.
pub fn move_body(clip: &Clip, by: impl Fn(usize) -> Transform) -> Clip {
    let still = ["root", "ik_foot_root", "ik_hand_root", "interaction", "center_of_mass"].map(|name| joint(clip, name));
    edit_world(
        clip,
        |frame, joint, it| if still.contains(&joint) { it } else { by(frame) * it },
    )
}

/// The same motion on a copy of the character that `change` has altered.
pub fn with_character(clip: &Clip, change: impl FnOnce(&mut Character)) -> Clip {
    let mut character = Character::clone(&clip.character);
    change(&mut character);
    Clip {
        character: Arc::new(character),
        ..clip.clone()
    }
}

/// The same motion on a rig whose every joint has unrelated axes.
pub fn with_scrambled_axes(clip: &Clip) -> Clip {
    let scramble = |joint: usize, it: Transform| {
        let axis = vec3(1.3, 2.9, 4.1) * (joint + 1) as f32;
        it * Transform::new(Vec3::ZERO, Quat::from_scaled_axis(axis.map(f32::sin) * 2.0))
    };
    with_character(
        &edit_world(clip, |_, joint, it| scramble(joint, it)),
        |Character { skeleton, .. }| {
            let rest: Vec<_> = (0..)
                .zip(skeleton.rest_world())
                .map(|(joint, it)| scramble(joint, it))
                .collect();
            let rest = skeleton.to_local(&rest);
            skeleton
                .joints
                .iter_mut()
                .zip(rest)
                .for_each(|(joint, rest)| joint.rest = rest);
        },
    )
}

/// The same motion on the pelvis and what hangs from it, with no root or IK bones.
pub fn without_root(clip: &Clip) -> Clip {
    let kept = 1..joint(clip, "ik_foot_root");
    let mut bare = with_character(clip, |character| {
        let unroot = |joint: &Joint| Joint {
            parent: joint.parent.unwrap().checked_sub(1),
            ..joint.clone()
        };
        character.skeleton = Skeleton {
            joints: character.skeleton.joints[kept.clone()].iter().map(unroot).collect(),
        };
        let humanoid = character.humanoid.as_mut().unwrap();
        (humanoid.root, humanoid.ik) = (None, Vec::new());
        *humanoid = humanoid.reindexed(|joint| joint - 1);
        let skin = character
            .appearance
            .meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.joints)
            .flatten();
        skin.for_each(|joint| *joint = joint.saturating_sub(1));
    });
    bare.locals = clip.poses().flat_map(|pose| &pose[kept.clone()]).copied().collect();
    bare
}

/// The greatest distance between joints of the same name, or between points 10 cm out from them.
pub fn greatest_gap(a: &Clip, b: &Clip, counts: impl Fn(usize) -> bool) -> f32 {
    let twins: Vec<_> = (0..a.joint_count()).filter(|&it| counts(it)).collect();
    let twins: Vec<_> = twins.iter().map(|&it| (it, same_joint(a, it, b))).collect();
    let gap = |frame: usize| {
        let a = a.pose_world(frame);
        let b = b.pose_world(frame);
        let probes = twins
            .iter()
            .flat_map(|&twins| [Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.1].map(|it| (twins, it)));
        probes
            .map(|((i, j), it)| a[i].transform_point(it).distance(b[j].transform_point(it)))
            .fold(0.0, f32::max)
    };
    assert_eq!(a.frame_count(), b.frame_count());
    (0..a.frame_count()).map(gap).fold(0.0, f32::max)
}

/// A root that was added moves every joint up by one.
fn same_joint(a: &Clip, joint: usize, b: &Clip) -> usize {
    let twin = joint + b.joint_count() - a.joint_count();
    assert_eq!(
        a.character.skeleton.joints[joint].name,
        b.character.skeleton.joints[twin].name
    );
    twin
}

/// Whether a joint is the hips or hangs from them.
pub fn is_body(clip: &Clip, joint: usize) -> bool {
    let hips = clip.character.humanoid.as_ref().unwrap().hips;
    joint == hips || clip.character.skeleton.ancestors(joint).any(|above| above == hips)
}

#[track_caller]
pub fn assert_ik_follows(clip: &Clip) {
    for frame in 0..clip.frame_count() {
        for (bone, leader) in [
            ("ik_foot_l", "foot_l"),
            ("ik_hand_l", "hand_l"),
            ("ik_hand_gun", "hand_r"),
        ] {
            let [bone, leader] = [bone, leader].map(|name| world(clip, frame, name).transform_point(Vec3::splat(0.1)));
            assert!(bone.distance(leader) < 1e-4, "frame {frame}: {bone} against {leader}");
        }
    }
}

/// The items that fail, one a line.
pub fn failures(clip: &Clip, checklist: &Checklist) -> String {
    check(clip, checklist)
        .unwrap()
        .iter()
        .filter(|it| !it.passed)
        .map(|it| format!("{it}\n"))
        .collect()
}

/// The default limits, with those of a loop.
pub fn loop_checklist() -> Checklist<'static> {
    Checklist {
        max_seam: Some(0.05),
        ..Checklist::default()
    }
}

/// The clip with normal noise of this deviation on each axis of every body joint's rotation.
pub fn jittered(clip: &Clip, degrees: f32, seed: u64) -> Clip {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut normal = || (0..12).map(|_| random.random::<f32>()).sum::<f32>() - 6.0;
    let joints: Vec<usize> = (0..clip.joint_count()).filter(|&joint| is_body(clip, joint)).collect();
    let mut noisy = clip.clone();
    for pose in noisy.poses_mut() {
        for &joint in &joints {
            pose[joint].rotation *= Quat::from_scaled_axis(vec3(normal(), normal(), normal()) * degrees.to_radians());
        }
    }
    noisy
}
