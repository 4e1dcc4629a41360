//! Baking onto the generated rig, and playing the take.

use glam::{Quat, Vec3, Vec4};
use kinegraph_motion::rotation::angle_between;
use kinegraph_motion::{Beat, Clip, Contacts, retarget};
use kinegraph_rig::{BakeOptions, Error, Limbs, Rig, RotationMode, Take, bake, unique_beats};

use crate::fixtures::*;

#[test]
fn a_take_plays_its_clip_within_the_tolerance_in_fk_and_in_ik() {
    for clip in [dance(), retarget(&dance(), &awkward()).unwrap()] {
        let mut counts = Vec::new();
        for tolerance in [0.0, MILLIMETRE, 0.01] {
            let baked = bake(
                &clip,
                &BakeOptions {
                    tolerance,
                    ..BakeOptions::default()
                },
            )
            .unwrap();
            let take = Take::read(baked.take.write().as_bytes()).unwrap();
            assert!(take == baked.take && baked.warnings.is_empty(), "{:?}", baked.warnings);
            for limbs in [Limbs::AsKeyed, Limbs::Fk, Limbs::Ik] {
                let gap = gap(&clip, &played(&take, &clip, limbs));
                assert!(gap <= tolerance.max(5e-5), "{limbs:?} at {tolerance}: {gap}");
            }
            counts.push(take.key_count());
        }
        assert!(counts[0] > counts[1] && counts[1] > counts[2], "{counts:?}");
    }
}

#[test]
fn a_long_take_of_a_repeated_move_and_a_slow_drift_stays_within_the_tolerance_on_few_keys() {
    let character = dance().character;
    let pose = |frame: usize| {
        let wave = 0.7 * (frame as f32 * 0.03).sin();
        let drift = frame as f32 * 1e-4;
        turned(&character, &[("upperarm_l", Vec3::Z * wave), ("head", Vec3::X * drift)])
    };
    let clip = Clip::new(character.clone(), 120.0, (0..3000).flat_map(pose).collect());
    let take = baked(&clip, None);
    assert!(
        [Limbs::Fk, Limbs::Ik]
            .iter()
            .all(|&limbs| gap(&clip, &played(&take, &clip, limbs)) <= MILLIMETRE)
    );
    let keys = |name: &str| take.tracks[control(&take, name)].rotation.keys.len();
    let counts = ["head", "left_thigh_fk", "left_upper_arm_fk"].map(keys);
    assert!(counts[..2] == [2, 1] && counts[2] < 750, "{counts:?}");
}

#[test]
fn a_clip_far_from_the_origin_is_as_exact() {
    let mut clip = dance();
    clip.poses_mut()
        .for_each(|pose| pose[0].translation += Vec3::new(150.0, 0.0, -200.0));
    assert!(gap(&clip, &played(&baked(&clip, None), &clip, Limbs::Ik)) <= MILLIMETRE);
}

#[test]
fn no_key_of_a_limb_can_go_and_still_curves_have_one() {
    let clip = dance();
    let take = baked(&dance(), None);
    for name in ["left_upper_arm_fk", "left_thigh_fk"] {
        let index = control(&take, name);
        for key in 0..take.tracks[index].rotation.keys.len() {
            let mut fewer = take.clone();
            fewer.tracks[index].rotation.keys.remove(key);
            let gap = gap(&clip, &played(&fewer, &clip, Limbs::Fk));
            assert!(gap > 0.7 * MILLIMETRE, "{name} does not need its key {key}: {gap}");
        }
    }
    let keys = |name: &str| take.tracks[control(&take, name)].rotation.keys.len();
    assert_eq!([keys("head"), keys("root"), keys("right_forearm_fk")], [1, 1, 1]);
}

#[test]
fn curves_never_flip_in_any_rotation_mode() {
    let clip = dance();
    for mode in RotationMode::EULERS.into_iter().chain([RotationMode::QUATERNION]) {
        let mut rig = Rig::for_clip(&clip).unwrap();
        rig.controls.iter_mut().for_each(|control| control.rotation_mode = mode);
        let take = baked(&clip, Some(&rig));
        assert!(gap(&clip, &played(&take, &clip, Limbs::Ik)) <= MILLIMETRE, "{mode:?}");
        for name in ["hips", "right_upper_arm_fk"] {
            let keys = &take.tracks[control(&take, name)].rotation.keys;
            for pair in keys.windows(2) {
                let step = pair[0].1.distance(pair[1].1) / (pair[1].0 - pair[0].0);
                assert!(
                    step < if mode.width() == 3 { 13.0 } else { 0.12 },
                    "{mode:?} {name} {pair:?}"
                );
            }
        }
    }
    let take = baked(&clip, None);
    assert!(take.tracks[control(&take, "hips")].rotation.keys.last().unwrap().1.y > 700.0);
}

#[test]
fn every_mode_gives_back_its_rotation_even_in_gimbal_lock() {
    let mut random = random(1);
    for mode in RotationMode::EULERS {
        for round in 0..300 {
            let mut degrees = 180.0 * random();
            degrees[round % 3] = [90.0, -90.0, degrees.x][round / 100];
            let rotation = mode.rotation(degrees.extend(0.0));
            let again = mode.rotation(mode.value(rotation, (500.0 * random()).extend(0.0)));
            assert!(
                again.abs_diff_eq(rotation, 2e-5) || again.abs_diff_eq(-rotation, 2e-5),
                "{mode:?} {degrees}"
            );
        }
    }
    let x_then_z = RotationMode::named("xyz")
        .unwrap()
        .rotation(Vec4::new(90.0, 0.0, 90.0, 0.0));
    assert!((x_then_z * Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn poles_stay_in_front_of_straight_and_locked_knees_and_in_the_plane_of_bent_ones() {
    let clip = dance();
    let rig = Rig::generate(&dance().character).unwrap();
    let index = rig
        .controls
        .iter()
        .position(|control| control.name == "left_knee_pole")
        .unwrap();
    let placed = rig.place(&clip).unwrap();
    let thigh = joint(&clip.character, "thigh_l");
    for (frame, controls) in placed.chunks(rig.controls.len()).enumerate() {
        let [hip, knee, ankle] = ["thigh_l", "calf_l", "foot_l"].map(|name| at(&clip, frame, name));
        let [pole, bend] = [controls[index].translation, knee].map(|point| (point - hip).reject_from(ankle - hip));
        let turn: Quat =
            clip.pose_world(frame)[thigh].rotation * clip.character.skeleton.rest_world()[thigh].rotation.inverse();
        // The dance leans its knee up to 6° out of the thigh's plane.
        assert!(
            (turn * Vec3::X).dot(pole.normalize()).abs() < 0.1 && pole.dot(turn * Vec3::Z) > 0.3,
            "{frame}"
        );
        assert!(bend.length() < 0.06 || angle_between(pole, bend) < 1e-3, "{frame}");
    }
}

#[test]
fn edits_to_each_kind_of_control_move_what_they_should() {
    let clip = dance();
    let take = baked(&dance(), None);
    let edited = |name: &str, location: Vec3, degrees: Vec3| {
        let (mut take, index) = (take.clone(), control(&take, name));
        take.tracks[index]
            .location
            .keys
            .iter_mut()
            .for_each(|key| key.1 += location.extend(0.0));
        take.tracks[index]
            .rotation
            .keys
            .iter_mut()
            .for_each(|key| key.1 += degrees.extend(0.0));
        take.play(&clip.character, Limbs::AsKeyed).unwrap()
    };
    let shift = |edited: &Clip, name: &str| at(edited, 0, name) - at(&clip, 0, name);
    let near = |a: Vec3, b: Vec3| a.distance(b) < 2.0 * MILLIMETRE;

    let lifted = edited("right_foot_ik", Vec3::Y * 0.2, Vec3::ZERO);
    assert!(near(shift(&lifted.clip, "ball_r"), Vec3::Y * 0.2) && shift(&lifted.clip, "calf_r").z > 0.2);
    assert!(
        lifted.notes.len() == 1 && lifted.notes[0].contains("The IK keys are played"),
        "{:?}",
        lifted.notes
    );
    let crouched = edited("hips", Vec3::Y * -0.2, Vec3::ZERO).clip;
    assert!(near(shift(&crouched, "foot_r"), Vec3::ZERO) && near(shift(&crouched, "hand_l"), Vec3::Y * -0.2));
    let pointed = edited("left_knee_pole", Vec3::X * 0.4, Vec3::ZERO).clip;
    assert!(shift(&pointed, "calf_l").x > 0.04 && near(shift(&pointed, "foot_l"), Vec3::ZERO));
    assert!(shift(&edited("left_collar", Vec3::ZERO, Vec3::Z * 20.0).clip, "hand_l").y > 0.2);
    let moved = edited("root", Vec3::X, Vec3::ZERO).clip;
    assert!(
        ["root", "foot_l", "head"]
            .iter()
            .all(|name| near(shift(&moved, name), Vec3::X))
    );
    let unheard = edited("left_hand_ik", Vec3::Y * 0.2, Vec3::ZERO);
    assert!(gap(&clip, &unheard.clip) <= MILLIMETRE && unheard.notes[0].contains("The FK keys are played"));
}

#[test]
fn contacts_and_beats_survive_and_a_planted_foot_is_keyed_at_both_ends() {
    let mut clip = dance();
    clip.locals = clip.pose(0).repeat(30);
    clip.contacts = Some(
        (0..30)
            .map(|it| Contacts {
                heel: [(7..19).contains(&it), false],
                toe: [false, true],
            })
            .collect(),
    );
    clip.beats = vec![Beat::new("a \"b\"\n", 0..30)];
    let take = Take::read(baked(&clip, None).write().as_bytes()).unwrap();
    let frames: Vec<f32> = take.tracks[control(&take, "left_foot_ik")]
        .location
        .keys
        .iter()
        .map(|key| key.0)
        .collect();
    let again = played(&take, &clip, Limbs::AsKeyed);
    assert_eq!(
        (frames, again.contacts, again.beats),
        (vec![7.0, 18.0], clip.contacts, clip.beats)
    );
}

#[test]
fn one_frame_bakes_and_a_bake_can_be_cancelled() {
    let clip = Clip::new(dance().character, 24.0, dance().pose(9).to_vec());
    assert!(gap(&clip, &played(&baked(&clip, None), &clip, Limbs::Ik)) <= MILLIMETRE);
    let cancelled = bake(
        &clip,
        &BakeOptions {
            is_cancelled: &|| true,
            ..BakeOptions::default()
        },
    );
    assert_eq!(cancelled.err(), Some(Error::Cancelled));
    assert_says(
        bake(
            &clip,
            &BakeOptions {
                tolerance: f32::NAN,
                ..BakeOptions::default()
            },
        ),
        "tolerance",
    );
}

#[test]
fn a_repeated_beat_is_baked_once_and_a_namesake_is_not_a_repeat() {
    let mut clip = dance();
    let joints = dance().joint_count();
    clip.locals.extend_from_within(..30 * joints);
    clip.poses_mut().skip(60).for_each(|pose| pose[0].translation.x += 3.0);
    clip.beats = [0, 30, 60].map(|start| Beat::new("dance", start..start + 30)).to_vec();
    let beats = unique_beats(&clip, None);
    assert_eq!(
        beats
            .iter()
            .map(|(start, beat)| (*start, beat.frame_count()))
            .collect::<Vec<_>>(),
        [(0, 30), (30, 30)]
    );
    assert!(unique_beats(&clip, Some("walk")).is_empty());
}
