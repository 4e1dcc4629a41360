//! Bodies are solid, and all of their skin comes along.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use kinegraph_formats::Format;
use kinegraph_motion::edit::Checklist;
use kinegraph_motion::guide::{Options, Part, Parts, Prop, plant_guided};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::smooth::ease;
use kinegraph_motion::{Character, Clip, Joint, Side, Transform, ik, retarget, retarget_with_self_contacts};

use super::gait::turn;
use super::judge::{map, path, peak};
use super::solidity::self_penetration;
use crate::edit::fixtures::{at, failures, greatest_gap, joint, last, walk, walk_with, with_character};
use crate::formats::fixtures::{clip_of, read, skin, write};

/// The mannequin standing, and taking its wrists to a point, mirrored for the right one, in the first of two seconds.
pub fn reaching(target: Vec3) -> Clip {
    let mut clip = walk_with(2.0, |_| 0.04);
    let character = clip.character.clone();
    for (frame, pose) in clip.poses_mut().enumerate() {
        for (side, arm) in Side::BOTH.into_iter().zip(&character.humanoid.as_ref().unwrap().arms) {
            let joints = arm
                .joints()
                .map(|joint| character.skeleton.joint_world(pose, joint).translation);
            let share = ease(frame as f32 / 30.0);
            let goal = joints[2].lerp(target * vec3(side.sign(), 1.0, 1.0), share) + Vec3::Z * 0.2 * (PI * share).sin();
            let turns = ik::two_bone(joints, goal, Vec3::NEG_X);
            turn(&character, pose, arm.upper, turns.upper);
            turn(&character, pose, arm.lower, turns.lower * turns.upper.conjugate());
        }
    }
    clip
}

fn cleared(clip: &Clip, props: &[&Prop]) -> Clip {
    let options = Options {
        props,
        clearance: true,
        ..Options::default()
    };
    plant_guided(clip, &options).unwrap().0.clip
}

/// The mannequin with every vertex and joint of the rest pose moved.
fn reshaped(moved: impl Fn(Vec3) -> Vec3) -> Arc<Character> {
    let mut character = Character::clone(&mannequin());
    let world = character.skeleton.rest_world();
    let world: Vec<_> = world
        .iter()
        .map(|it| Transform::new(moved(it.translation), it.rotation))
        .collect();
    let locals = character.skeleton.to_local(&world);
    character
        .skeleton
        .joints
        .iter_mut()
        .zip(locals)
        .for_each(|(joint, rest)| joint.rest = rest);
    let points = character
        .appearance
        .meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.positions);
    points.for_each(|point| *point = moved(*point));
    Arc::new(character)
}

fn burly() -> Arc<Character> {
    reshaped(|it| vec3(it.x + 0.4 * it.x.clamp(-0.15, 0.15), it.y, it.z * 1.5))
}

#[test]
fn arms_come_out_of_the_belly_the_chest_and_the_face_without_a_pop() {
    for target in [
        vec3(0.05, 1.05, 0.14),
        vec3(-0.03, 1.3, 0.16),
        vec3(0.07, 1.5, 0.13),
        vec3(0.13, 0.85, 0.06),
    ] {
        let inside = retarget(&reaching(target), &burly()).unwrap();
        let outside = cleared(&inside, &[]);
        let [before, after] = [&inside, &outside].map(|clip| self_penetration(clip, (0..61).step_by(6)));
        assert!(before > 0.015 && after < 0.01, "{target}: {before} m, then {after} m");
        assert!(
            failures(&inside, &Checklist::default()).contains("limbs inside the body"),
            "{target}"
        );
        assert_eq!(failures(&outside, &Checklist::default()), "", "{target}");
        let jolt = |clip: &Clip| {
            peak(
                path(clip, joint(clip, "hand_l"))
                    .windows(3)
                    .map(|at| (at[2] - at[1]).distance(at[1] - at[0])),
            )
        };
        assert!(jolt(&outside) < jolt(&inside) + 0.015, "{target}: {}", jolt(&outside));
    }
}

#[test]
fn arms_that_are_clear_are_left_alone() {
    let clip = reaching(vec3(0.3, 1.3, 0.4));
    let planted = plant_guided(&clip, &Options::default()).unwrap().0.clip;
    assert!(greatest_gap(&cleared(&clip, &[]), &planted, |_| true) < 0.01);
}

#[test]
fn hands_that_meet_on_the_source_meet_on_broader_shoulders() {
    let gap = |clip: &Clip| {
        let parts = Parts::of_clip(clip).unwrap();
        let [left, right] =
            Side::BOTH.map(|side| parts.frame(Part::Hand(side), &clip.pose_world(last(clip))).translation);
        left.distance(right)
    };
    let tries = (0..16_u8).map(|step| reaching(vec3(0.01 * f32::from(step), 1.25, 0.35)));
    let source = tries
        .min_by(|a, b| (gap(a) - 0.03).abs().total_cmp(&(gap(b) - 0.03).abs()))
        .unwrap();
    let moved = retarget_with_self_contacts(&source, &burly()).unwrap();
    assert!(gap(&moved) > gap(&source) + 0.04, "{}", gap(&moved));
    let [wanted, found] = [gap(&source), gap(&cleared(&moved, &[]))];
    assert!(
        (found - wanted).abs() < 0.02,
        "{found} is not {wanted}: {:?}",
        moved.marks.self_contacts
    );
}

/// The mannequin and a copy of its whole skeleton and skin, moved aside. The copy never moves.
fn with_second_skeleton(clip: &Clip, aside: Vec3) -> Clip {
    let count = clip.joint_count();
    let mut doubled = with_character(clip, |character| {
        for joint in character.skeleton.joints.clone() {
            let shift = if joint.parent.is_none() { aside } else { Vec3::ZERO };
            character.skeleton.joints.push(Joint {
                name: format!("{}_2", joint.name),
                parent: joint.parent.map(|parent| parent + count),
                rest: Transform::new(joint.rest.translation + shift, joint.rest.rotation),
            });
        }
        for mut mesh in character.appearance.meshes.clone() {
            mesh.name += "_2";
            mesh.joints
                .as_flattened_mut()
                .iter_mut()
                .for_each(|joint| *joint += count as u16);
            mesh.positions.iter_mut().for_each(|point| *point += aside);
            character.appearance.meshes.push(mesh);
        }
    });
    let rest = doubled.character.skeleton.rest_local();
    doubled.locals = clip
        .poses()
        .flat_map(|pose| pose.iter().chain(&rest[count..]))
        .copied()
        .collect();
    doubled
}

#[test]
fn a_coat_on_its_own_copy_of_the_skeleton_goes_with_the_body() {
    let file = write(&with_second_skeleton(&walk(1.0), Vec3::ZERO), Format::Gltf);
    let left_behind = clip_of("coat.glb", &file);
    assert!(failures(&left_behind, &Checklist::default()).contains("skin left behind"));
    for source in [walk(1.0), left_behind.clone()] {
        let moved = retarget(&source, &left_behind.character).unwrap();
        let vertices = skin(&moved, 20);
        let (body, coat) = vertices.split_at(vertices.len() / 2);
        let apart = peak(body.iter().zip(coat).map(|(a, b)| a.distance(*b)));
        assert!(apart < 0.005, "{apart}");
        assert!(!failures(&moved, &Checklist::default()).contains("skin left behind"));
    }
}

#[test]
fn of_two_bodies_the_one_that_moves_is_read() {
    let contents = read(
        "two.glb",
        write(&with_second_skeleton(&walk(2.0), Vec3::X * 2.0), Format::Gltf),
    );
    assert_eq!(contents.report.bodies.len(), 2);
    let clip = contents.clip.unwrap();
    let hips = path(&clip, map(&clip).hips);
    assert!((hips[60].distance(hips[0]) - 2.0).abs() < 0.01);
}

#[test]
fn a_rigid_helmet_is_not_taken_for_a_held_thing() {
    let clip = with_character(&walk(0.5), |character| {
        let head = character.humanoid.as_ref().unwrap().head;
        let mut helmet = character.appearance.meshes[0].clone();
        helmet.name = "helmet".into();
        helmet.joints.fill([head as u16, 0, 0, 0]);
        helmet.weights.fill([1.0, 0.0, 0.0, 0.0]);
        character.appearance.meshes[0].weights[0] = [0.5, 0.5, 0.0, 0.0];
        character.appearance.meshes.push(helmet);
    });
    let character = &clip.character;
    let found = kinegraph_motion::humanoid::detect_skinned(&character.skeleton, &character.appearance.meshes).unwrap();
    assert_eq!(found.head, map(&clip).head);
}

#[test]
fn a_clip_for_the_very_same_skeleton_keeps_its_rotations() {
    let mut clip = walk(1.0);
    let character = clip.character.clone();
    let head = map(&clip).head;
    clip.poses_mut()
        .for_each(|pose| turn(&character, pose, head, Quat::from_rotation_x(0.45)));
    let posed = clip.pose(7).to_vec();
    let saved_posed = with_character(&clip, |character| {
        character.appearance = Default::default();
        character
            .skeleton
            .joints
            .iter_mut()
            .zip(posed)
            .for_each(|(joint, rest)| joint.rest = rest);
    });
    let moved = retarget(&clip_of("walk.glb", write(&saved_posed, Format::Gltf)), &character).unwrap();
    assert!(greatest_gap(&moved, &clip, |joint| joint == head) < 1e-3);
    assert!(at(&moved, 20, "hand_l").distance(at(&clip, 20, "hand_l")) < 1e-3);
}
