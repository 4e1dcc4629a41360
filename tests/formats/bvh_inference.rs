//! Units, up axis and rest pose, which BVH does not declare.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_formats::{Format, ReadOptions};
use kinegraph_motion::{Character, Clip, Transform};

use super::fixtures::{assert_near, assert_same_motion, clip_of, position, read, stride, try_read, turn, write};

/// A file whose zero pose is `rest`, and whose every length is multiplied by `scale`.
fn bvh(clip: &Clip, rest: &[Transform], scale: f32) -> Vec<u8> {
    let mut character = Character::clone(&clip.character);
    for (joint, rest) in character.skeleton.joints.iter_mut().zip(rest) {
        joint.rest = Transform::new(rest.translation * scale, rest.rotation);
    }
    let locals = clip
        .locals
        .iter()
        .map(|it| Transform::new(it.translation * scale, it.rotation))
        .collect();
    write(&Clip::new(Arc::new(character), clip.fps, locals), Format::Bvh)
}

fn turned(mut pose: Vec<Transform>, joints: usize, by: Quat) -> Vec<Transform> {
    pose.iter_mut()
        .step_by(joints)
        .for_each(|root| *root = Transform::new(Vec3::ZERO, by) * *root);
    pose
}

/// Asserts that the rest pose is the mannequin's T-pose, near enough.
#[track_caller]
fn assert_stands(character: &Character, tolerance: f32) {
    let expected = stride().character;
    let world = character.skeleton.rest_world();
    let wanted = expected.skeleton.rest_world();
    for name in ["pelvis", "head", "hand_l", "hand_r", "calf_l", "foot_r", "ball_l"] {
        let [found, wanted] = [
            world[character.skeleton.find(name).unwrap()],
            wanted[expected.skeleton.find(name).unwrap()],
        ];
        assert!(
            found.translation.distance(wanted.translation) < tolerance,
            "{name}: {found:?} is not {wanted:?}"
        );
    }
}

#[test]
fn units_are_inferred_from_the_size_of_the_body() {
    let clip = stride();
    for (name, meters) in [
        ("m", 1.0),
        ("dm", 0.1),
        ("cm", 0.01),
        ("mm", 0.001),
        ("in", 0.0254),
        ("cmu", 0.0254 / 0.45),
    ] {
        let contents = read(
            "walk.bvh",
            bvh(&clip, &clip.character.skeleton.rest_local(), 0.01 / meters),
        );
        assert_eq!(contents.report.units.value, name);
        assert!(position(&contents.clip.unwrap(), 9, "head").distance(position(&clip, 9, "head")) < 1e-3);
    }
}

#[test]
fn z_up_is_inferred_whichever_way_the_zero_pose_stands() {
    let clip = stride();
    let z_up = Quat::from_rotation_x(FRAC_PI_2);
    let joints = clip.joint_count();
    let rest = clip.character.skeleton.rest_local();
    let lying = Clip {
        locals: turned(clip.locals.clone(), joints, z_up),
        ..clip.clone()
    };
    for rest in [rest.clone(), turned(rest, joints, z_up)] {
        let contents = read("walk.bvh", bvh(&lying, &rest, 1.0));
        assert_eq!(contents.report.up.value, "+Z");
        assert_stands(&contents.character, 1e-3);
        assert_same_motion(&contents.clip.unwrap(), &clip);
    }
}

#[test]
fn a_body_that_lies_on_the_floor_is_not_taken_for_z_up() {
    let mut clip = stride();
    let rest = stride().character.skeleton.rest_local();
    let pose = rest.iter().enumerate().map(|(joint, &local)| match joint {
        0 => Transform::new(Vec3::new(0.0, 0.16, 0.0), Quat::from_rotation_x(FRAC_PI_2)) * local,
        _ => local,
    });
    clip.locals = pose.collect::<Vec<_>>().repeat(4);
    assert_eq!(read("lie.bvh", bvh(&clip, &rest, 1.0)).report.up.value, "+Y");
}

#[test]
fn units_and_up_can_be_given() {
    let options = ReadOptions {
        meters_per_unit: Some(0.02),
        up: Some("z".parse().unwrap()),
        ..ReadOptions::default()
    };
    let clip = try_read("walk.bvh", write(&stride(), Format::Bvh), &options)
        .unwrap()
        .clip
        .unwrap();
    let Vec3 { x, y, z } = position(&stride(), 5, "head");
    assert_near(position(&clip, 5, "head"), 2.0 * Vec3::new(x, z, -y));
}

#[test]
fn a_rig_that_faces_backwards_rests_facing_forwards_and_its_clip_keeps_its_heading() {
    let clip = stride();
    let rest = turned(
        clip.character.skeleton.rest_local(),
        clip.joint_count(),
        Quat::from_rotation_y(PI),
    );
    let contents = read("walk.bvh", bvh(&clip, &rest, 1.0));
    assert_eq!(contents.report.facing.value, "-Z");
    assert_stands(&contents.character, 1e-3);
    assert_same_motion(&contents.clip.unwrap(), &clip);
}

/// Every joint has its parent's axes, so that the limbs fold along one line.
fn collapsed(clip: &Clip) -> Vec<Transform> {
    clip.character
        .skeleton
        .rest_local()
        .iter()
        .map(|it| Transform::new(it.translation, Quat::IDENTITY))
        .collect()
}

#[test]
fn a_calibration_frame_becomes_the_rest_pose_and_leaves_the_clip() {
    let clip = stride();
    let calibrated = Clip {
        locals: [clip.character.skeleton.rest_local(), clip.locals.clone()].concat(),
        ..stride()
    };
    let contents = read("walk.bvh", bvh(&calibrated, &collapsed(&clip), 1.0));
    assert!(contents.report.calibration_frame);
    assert_stands(&contents.character, 0.01);
    assert_same_motion(&contents.clip.unwrap(), &clip);
}

#[test]
fn a_clip_that_starts_from_its_t_pose_smoothly_keeps_its_first_frame() {
    let clip = stride();
    let rest = clip.character.skeleton.rest_local();
    let last = clip.pose(0);
    let locals = (0..10)
        .flat_map(|it| rest.iter().zip(last).map(move |(a, &b)| a.lerp(b, it as f32 / 9.0)))
        .collect();
    assert_eq!(
        clip_of(
            "start.bvh",
            write(&Clip::new(clip.character.clone(), 30.0, locals), Format::Bvh)
        )
        .frame_count(),
        10
    );
}

#[test]
fn a_collapsed_zero_pose_is_rebuilt_from_the_motion_and_exported_standing() {
    let clip = stride();
    let contents = read("walk.bvh", bvh(&clip, &collapsed(&clip), 1.0));
    assert_eq!(contents.report.rest_pose.value, "rebuilt T-pose");
    assert_stands(&contents.character, 0.08);
    let again = read("again.bvh", write(&contents.clip.unwrap(), Format::Bvh));
    assert_eq!(again.report.rest_pose.value, "zero pose");
    assert_same_motion(&again.clip.unwrap(), &clip);
}

#[test]
fn splayed_legs_are_brought_upright() {
    let clip = stride();
    let skeleton = &clip.character.skeleton;
    let mut rest = clip.character.skeleton.rest_local();
    for (thigh, radians) in [("thigh_l", 0.35), ("thigh_r", -0.35)] {
        turn(
            skeleton,
            &mut rest,
            skeleton.find(thigh).unwrap(),
            Quat::from_rotation_z(radians),
        );
    }
    assert_stands(&read("walk.bvh", bvh(&clip, &rest, 1.0)).character, 0.04);
}
