//! What the solver does with a drag.

use glam::{Quat, Vec3};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::rotation::log;
use kinegraph_motion::{Anatomy, Transform};
use kinegraph_rig::Handle::{self, *};
use kinegraph_rig::Poser;

use crate::fixtures::*;

/// Degrees of flexion in each elbow and knee, negative when bent backwards.
fn flexions(poser: &Poser) -> Vec<f32> {
    let character = poser.character();
    let world = world(poser);
    let humanoid = character.humanoid.as_ref().unwrap();
    let anatomy = Anatomy::new(character).unwrap();
    let limbs = humanoid
        .arms
        .iter()
        .map(|arm| arm.joints())
        .chain(humanoid.legs.iter().map(|leg| leg.joints()));
    let flexion = |(joints, hinge): ([usize; 3], Vec3)| {
        let hinge = world[joints[0]].rotation * character.skeleton.rest_world()[joints[0]].rotation.inverse() * hinge;
        let [root, middle, end] = joints.map(|joint| world[joint].translation);
        (middle - root)
            .cross(end - middle)
            .dot(hinge)
            .atan2((middle - root).dot(end - middle))
            .to_degrees()
    };
    limbs
        .zip(anatomy.elbow_hinges.into_iter().chain(anatomy.knee_hinges))
        .map(flexion)
        .collect()
}

#[track_caller]
fn assert_sound(poser: &Poser) {
    let humanoid = poser.character().humanoid.as_ref().unwrap();
    let rest = poser.character().skeleton.rest_world();
    assert!(
        flexions(poser).iter().all(|degrees| (-0.1..156.0).contains(degrees)),
        "{:?}",
        flexions(poser)
    );
    let now = world(poser);
    for (start, end) in humanoid.segments() {
        let length = |pose: &[Transform]| pose[start].translation.distance(pose[end].translation);
        assert!((length(&now) - length(&rest)).abs() < 0.2 * MILLIMETRE);
    }
}

#[test]
fn every_handle_reaches_its_goal_and_stays_on() {
    for character in [mannequin(), awkward()] {
        for handle in Handle::ALL {
            let mut poser = Poser::new(character.clone(), None, "").unwrap();
            let inwards = -0.2 * place(&poser, handle).x;
            let shortfall = drag(
                &mut poser,
                handle,
                [inwards, if handle as usize > 6 { 0.1 } else { -0.1 }, 0.15],
            );
            assert!(
                shortfall < MILLIMETRE && pinned(&poser) == [handle],
                "{handle:?}: {shortfall}"
            );
            assert_sound(&poser);
        }
    }
}

#[test]
fn pins_hold_and_no_joint_bends_backwards_whatever_is_dragged() {
    for (seed, character) in (0..12).zip([mannequin(), awkward()].into_iter().cycle()) {
        let mut poser = Poser::new(character, None, "").unwrap();
        let mut random = random(seed);
        let mut pins: Vec<(Handle, Vec3)> = Vec::new();
        for round in 0..10 {
            let handle = Handle::ALL[(random().x.abs() * 11.0) as usize];
            drag(
                &mut poser,
                handle,
                (random() * if round % 4 == 3 { 3.0 } else { 0.4 }).into(),
            );
            pins.retain(|pin| pin.0 != handle);
            for &(pinned, position) in &pins {
                assert!(
                    place(&poser, pinned).distance(position) < MILLIMETRE,
                    "{seed} {round} {pinned:?}"
                );
            }
            pins.push((handle, place(&poser, handle)));
            assert_sound(&poser);
        }
    }
}

#[test]
fn a_goal_that_was_reached_once_is_reached_again_from_elsewhere() {
    let mut random = random(2);
    let mut worst = 0.0_f32;
    for round in 0..60 {
        let mut poser = poser();
        let handle = [LeftHand, RightElbow, Head, Hips, Chest, RightKnee][round % 6];
        pin(&mut poser, &[LeftFoot, RightFoot]);
        let other = [RightHand, LeftHand, Hips][round / 6 % 3];
        drag(&mut poser, other, (0.25 * random() - Vec3::Y * 0.25).into());
        drag(&mut poser, handle, (0.15 * random()).into());
        let goal = place(&poser, handle);
        poser.restore().unwrap();
        pin(&mut poser, &[LeftFoot, RightFoot]);
        worst = worst.max(drag_to(&mut poser, handle, goal));
    }
    assert!(worst < MILLIMETRE, "{worst}");
}

#[test]
fn the_whole_body_follows_a_far_reach_and_standing_feet_stay() {
    let mut poser = poser();
    let before = [Chest, LeftFoot, RightFoot].map(|handle| place(&poser, handle));
    assert!(drag_to(&mut poser, LeftHand, Vec3::new(0.2, 0.9, 0.75)) < MILLIMETRE);
    assert!(place(&poser, Chest).z > before[0].z + 0.1);
    assert!(
        place(&poser, LeftFoot)
            .distance(before[1])
            .max(place(&poser, RightFoot).distance(before[2]))
            < MILLIMETRE
    );
}

#[test]
fn reaching_the_floor_is_a_balanced_squat_and_lifting_a_foot_shifts_the_weight() {
    let mut poser = poser();
    assert!(drag_to(&mut poser, RightHand, Vec3::new(-0.1, 0.15, 0.45)) < MILLIMETRE);
    let [hips, head] = [Hips, Head].map(|handle| place(&poser, handle));
    assert!(
        flexions(&poser)[2..].iter().all(|&knee| knee > 90.0),
        "{:?}",
        flexions(&poser)
    );
    assert!(hips.z < 0.0 && head.z > 0.0 && head.y > hips.y + 0.3, "{hips} {head}");
    poser.restore().unwrap();
    drag(&mut poser, RightFoot, [0.0, 0.4, 0.2]);
    assert!(place(&poser, Hips).x > 0.04);
}

#[test]
fn unpinned_feet_give_way_so_that_a_handle_arrives() {
    for (handle, by) in [
        (Head, [0.0, 0.0, 0.4]),
        (Hips, [0.0, 0.4, 0.0]),
        (Chest, [0.0, 0.0, 0.25]),
        (LeftHand, [0.0, 0.0, 2.0]),
    ] {
        assert!(drag(&mut poser(), handle, by) < MILLIMETRE, "{handle:?}");
    }
}

#[test]
fn goals_out_of_reach_that_are_microns_apart_give_one_pose() {
    let hands = [0.0, 2e-6, 5e-6].map(|aside| {
        let mut poser = poser();
        pin(&mut poser, &[LeftFoot, RightFoot]);
        drag_to(&mut poser, LeftHand, Vec3::new(0.3 + aside, 5.0, 1.0));
        place(&poser, LeftHand)
    });
    assert!(
        hands.iter().all(|hand| hand.distance(hands[0]) < MILLIMETRE),
        "{hands:?}"
    );
}

#[test]
fn a_goal_out_of_reach_gives_a_stretch_towards_it_and_a_pin_where_the_hand_arrived() {
    let mut poser = poser();
    pin(&mut poser, &[LeftFoot, RightFoot]);
    let goal = Vec3::new(0.3, 5.0, 1.0);
    let foot = place(&poser, LeftFoot);
    let shortfall = drag_to(&mut poser, LeftHand, goal);
    let hand = place(&poser, LeftHand);
    assert!(
        (shortfall - hand.distance(goal)).abs() < 1e-5 && hand.y > 1.9 && flexions(&poser)[0] < 15.0,
        "{hand}"
    );
    assert!(place(&poser, LeftFoot).distance(foot) < MILLIMETRE);
    assert_sound(&poser);
    drag(&mut poser, RightHand, [0.2, -0.2, 0.1]);
    assert!(place(&poser, LeftHand).distance(hand) < MILLIMETRE);
}

#[test]
fn nothing_moves_before_it_is_dragged_and_small_steps_never_pop() {
    for start in [mannequin().skeleton.rest_local(), dance().pose(35).to_vec()] {
        for (handle, direction) in [
            (LeftHand, Vec3::new(-0.6, -0.5, 0.6)),
            (Hips, Vec3::NEG_Y),
            (Head, Vec3::Z),
        ] {
            let mut poser = poser();
            poser.show(&start).unwrap();
            let origin = place(&poser, handle);
            let first = world(&poser);
            poser.begin_drag(handle).unwrap();
            poser.drag_to(origin, None).unwrap();
            assert_eq!(poser.moved(), [], "{handle:?}");
            let mut last = first.clone();
            for step in (1..40).chain((0..40).rev()) {
                poser.drag_to(origin + direction * 0.01 * step as f32, None).unwrap();
                for ((old, new), joint) in last.iter().zip(world(&poser)).zip(&poser.character().skeleton.joints) {
                    let jump = old.translation.distance(new.translation);
                    // A knee must travel 6.5 cm for the last centimetre of a straightening leg.
                    let most = if joint.name.contains("calf") || joint.name.contains("thigh_twist") {
                        0.07
                    } else {
                        0.04
                    };
                    assert!(jump < most, "{handle:?} {step} {}: {jump}", joint.name);
                }
                last = world(&poser);
            }
            assert!(
                pose_gap(&first, &last) < 0.01,
                "{handle:?}: {}",
                pose_gap(&first, &last)
            );
        }
    }
}

#[test]
fn a_handle_can_be_turned_and_keeps_its_rotation() {
    let mut poser = poser();
    let start = poser.handle(RightHand).1;
    let rotation = Quat::from_rotation_y(0.9) * Quat::from_rotation_x(0.7) * start.rotation;
    poser.begin_drag(RightHand).unwrap();
    poser
        .drag_to(start.translation + Vec3::new(0.3, -0.2, 0.3), Some(rotation))
        .unwrap();
    poser.end_drag().unwrap();
    drag(&mut poser, Hips, [0.0, -0.2, 0.0]);
    assert!(log(poser.handle(RightHand).1.rotation * rotation.inverse()).length() < 0.01);
}

#[test]
fn a_drag_is_the_same_on_every_run_and_wherever_the_character_stands() {
    let away = Transform::new(Vec3::new(30.0, 2.0, -8.0), Quat::from_rotation_y(2.5));
    let posed = |placement: Transform| {
        let mut poser = poser();
        let mut pose = mannequin().skeleton.rest_local();
        pose[0] = placement * pose[0];
        poser.show(&pose).unwrap();
        drag_to(
            &mut poser,
            LeftHand,
            placement.transform_point(Vec3::new(0.2, 0.6, 0.5)),
        );
        world(&poser)
            .into_iter()
            .map(|joint| placement.inverse() * joint)
            .collect::<Vec<_>>()
    };
    assert_eq!(posed(away), posed(away));
    assert!(pose_gap(&posed(away), &posed(Transform::IDENTITY)) < MILLIMETRE);
}

#[test]
fn bad_goals_and_poses_are_refused() {
    let mut poser = poser();
    assert_says(poser.drag_to(Vec3::ZERO, None), "no handle is being dragged");
    assert_says(poser.show(&[Transform::IDENTITY]), "the pose has 1 joints");
    poser.begin_drag(Head).unwrap();
    assert_says(poser.drag_to(Vec3::NAN, None), "finite position");
    assert_says(poser.drag_to(Vec3::Y, Some(Quat::from_array([0.0; 4]))), "not zero");
    assert_eq!(poser.moved(), []);
}
