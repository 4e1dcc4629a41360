//! Moving a clip from one rig to another.

use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_motion::heading::headings;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::rotation::{angle_between, log};
use kinegraph_motion::{Beat, Character, Clip, Transform, retarget, travel_scale};

use super::gait::{displaced, posed, turn, walk};
use super::judge::{limb_error, lowest, map, path, peak};
use super::rigs::{self, A_POSE, CARTOON, T_POSE};

/// A joint's world rotation away from rest.
fn turn_of(clip: &Clip, frame: usize, joint: usize) -> Quat {
    clip.pose_world(frame)[joint].rotation * clip.character.skeleton.rest_world()[joint].rotation.conjugate()
}

fn named(clip: &Clip, name: &str) -> usize {
    clip.character.skeleton.find(name).unwrap()
}

#[test]
fn limbs_point_the_same_way_on_every_rig_and_back() {
    let source = walk(30.0, 31);
    for (rig, build) in rigs::ALL.iter().flat_map(|rig| [(rig, A_POSE), (rig, CARTOON)]) {
        let there = retarget(&source, &rig.character(build)).unwrap();
        let back = retarget(&there, &source.character).unwrap();
        assert!(
            limb_error(&source, &there) < 0.1 && limb_error(&source, &back) < 0.1,
            "{}",
            rig.name
        );
        for (joint, parent) in map(&there).links().into_iter().filter(|_| rig.name != rigs::BIPED.name) {
            let [posed, rest] = [there.pose_world(20), there.character.skeleton.rest_world()];
            let length = |pose: &[Transform]| pose[joint].translation.distance(pose[parent].translation);
            assert!(
                (length(&posed) - length(&rest)).abs() < 1e-4,
                "{} joint {joint}",
                rig.name
            );
        }
    }
}

#[test]
fn heading_contacts_and_beats_are_kept_and_travel_scales_with_the_legs() {
    let mut source = displaced(&walk(30.0, 31), |hips, _| {
        Transform::new(Vec3::X, Quat::from_rotation_y(2.0)) * hips
    });
    source.beats = vec![Beat::new("walk", 0..31)];
    let result = retarget(&source, &rigs::UE5.character(CARTOON)).unwrap();
    let travel = |clip: &Clip| path(clip, map(clip).hips)[30] - path(clip, map(clip).hips)[0];
    let scale = travel_scale(&source.character, &result.character).unwrap();
    assert!((scale - 0.45).abs() < 0.01 && travel(&result).distance(travel(&source) * scale) < 1e-3);
    assert!((headings(&result)[7] - headings(&source)[7]).abs() < 1e-4);
    assert_eq!((&result.contacts, &result.beats), (&source.contacts, &source.beats));
}

#[test]
fn a_clip_on_its_own_character_is_unchanged() {
    let source = walk(30.0, 5);
    assert_eq!(
        retarget(&source, &Arc::new((*source.character).clone())).unwrap(),
        source
    );
}

#[test]
fn a_t_pose_raises_a_posed_arms_with_palms_down_and_leaves_shoulders_and_feet() {
    let source = posed(&rigs::MIXAMO_RIG.character(T_POSE), 30.0, 1, |_, _| {});
    let result = retarget(&source, &rigs::UE5.character(A_POSE)).unwrap();
    let at = |name: &str| result.pose_world(0)[named(&result, name)].translation;
    assert!(angle_between(at("index_01_r") - at("pinky_01_r"), Vec3::Z) < 0.01);
    for name in ["clavicle_l", "spine_03", "head", "foot_r", "ball_l"] {
        assert!(log(turn_of(&result, 0, named(&result, name))).length() < 1e-3, "{name}");
    }
}

#[test]
fn a_bend_is_spread_over_more_spine_joints() {
    let character = rigs::SPARSE.character(T_POSE);
    let chest = character.humanoid.as_ref().unwrap().chest();
    let source = posed(&character, 30.0, 1, |pose, _| {
        turn(&character, pose, chest, Quat::from_rotation_x(0.8))
    });
    let result = retarget(&source, &rigs::UE5.character(T_POSE)).unwrap();
    let bends: Vec<f32> = map(&result)
        .spine
        .iter()
        .map(|&joint| log(turn_of(&result, 0, joint)).x)
        .collect();
    assert!(
        bends.windows(2).all(|pair| (0.05..0.35).contains(&(pair[1] - pair[0]))) && (bends[4] - 0.8).abs() < 1e-3,
        "{bends:?}"
    );
}

#[test]
fn twist_bones_share_a_roll_and_never_bend() {
    let character = rigs::MIXAMO_RIG.character(T_POSE);
    let arm = character.humanoid.as_ref().unwrap().arms[0].clone();
    let cases = [
        (
            rigs::UE5,
            arm.hand,
            vec![
                ("lowerarm_l", 0.0),
                ("lowerarm_twist_02_l", 0.33),
                ("lowerarm_twist_01_l", 0.67),
            ],
        ),
        (
            rigs::UE5,
            arm.lower,
            vec![("lowerarm_l", 0.0), ("lowerarm_twist_01_l", 0.67), ("hand_l", 1.0)],
        ),
        (
            rigs::UE5,
            arm.upper,
            vec![
                ("upperarm_twist_01_l", 0.33),
                ("upperarm_twist_02_l", 0.67),
                ("upperarm_l", 1.0),
            ],
        ),
        (
            rigs::RIGIFY,
            arm.hand,
            vec![("DEF-forearm.L", 0.0), ("DEF-forearm.L.001", 0.5), ("DEF-hand.L", 1.0)],
        ),
        (
            rigs::RIGIFY,
            arm.upper,
            vec![("DEF-upper_arm.L", 0.5), ("DEF-upper_arm.L.001", 1.0)],
        ),
    ];
    for (rig, rolled, shares) in cases {
        let source = posed(&character, 30.0, 1, |pose, _| {
            turn(&character, pose, rolled, Quat::from_rotation_x(1.2))
        });
        let result = retarget(&source, &rig.character(T_POSE)).unwrap();
        for (name, share) in shares {
            assert!(
                log(turn_of(&result, 0, named(&result, name))).distance(Vec3::X * 1.2 * share) < 0.01,
                "{name}"
            );
        }
    }
}

#[test]
fn fingers_are_carried_or_relaxed() {
    let character = rigs::SOMA.character(T_POSE);
    let index = character.humanoid.as_ref().unwrap().arms[0].fingers[1][0];
    let pointing_down = posed(&character, 30.0, 1, |pose, _| {
        turn(&character, pose, index, Quat::from_rotation_z(-1.0))
    });
    let fingerless = posed(&rigs::SPARSE.character(T_POSE), 30.0, 1, |_, _| {});
    let droop = |source: &Clip, finger: &str, side: &str| {
        let result = retarget(source, &rigs::UE5.character(A_POSE)).unwrap();
        let at = |bone: usize| result.pose_world(0)[named(&result, &format!("{finger}_0{bone}_{side}"))].translation;
        -(at(3) - at(2)).normalize().y.asin()
    };
    assert!(
        (droop(&pointing_down, "index", "l") - 1.0).abs() < 0.01 && droop(&pointing_down, "ring", "l").abs() < 0.01
    );
    assert!(
        ["l", "r"]
            .iter()
            .all(|side| (0.5..1.0).contains(&droop(&fingerless, "middle", side)))
    );
}

#[test]
fn ik_bones_follow_and_other_bones_rest() {
    let result = retarget(&walk(30.0, 20), &rigs::UE5.character(A_POSE)).unwrap();
    let world = result.pose_world(19);
    for (follower, leader) in [
        ("ik_foot_l", "foot_l"),
        ("ik_hand_l", "hand_l"),
        ("ik_hand_gun", "hand_r"),
    ] {
        let gap = world[named(&result, follower)].inverse() * world[named(&result, leader)];
        assert!(
            gap.translation.length() < 1e-5 && log(gap.rotation).length() < 1e-5,
            "{follower}"
        );
    }
    for joint in map(&result)
        .unmapped(&result.character.skeleton)
        .into_iter()
        .chain(map(&result).root)
    {
        assert_eq!(result.pose(19)[joint], result.character.skeleton.joints[joint].rest);
    }
}

#[test]
fn travel_on_a_root_bone_stays_on_the_root_bone() {
    let character = rigs::HUMANIK.character(T_POSE);
    let source = posed(&character, 30.0, 31, |pose, seconds| pose[0].translation.x += seconds);
    let [rooted, rootless] = [rigs::UE4, rigs::SOMA].map(|rig| retarget(&source, &rig.character(T_POSE)).unwrap());
    for end in [
        path(&rooted, 0)[30],
        path(&rooted, map(&rooted).hips)[30],
        path(&rootless, 0)[30],
    ] {
        assert!((end.x - 1.0).abs() < 1e-4);
    }
}

#[test]
fn walking_sitting_and_lying_stay_on_the_floor() {
    let character = rigs::MIXAMO_RIG.character(CARTOON);
    let legs = character.humanoid.as_ref().unwrap().legs.clone();
    let on_floor = |turned: &[usize], height: f32| {
        posed(&character, 30.0, 1, |pose, _| {
            turned
                .iter()
                .for_each(|&joint| turn(&character, pose, joint, Quat::from_rotation_x(-1.57)));
            pose[0].translation.y = height;
        })
    };
    for source in [
        walk(30.0, 31),
        on_floor(&[0], 0.06),
        on_floor(&[legs[0].upper, legs[1].upper], 0.09),
    ] {
        let result = retarget(&source, &mannequin()).unwrap();
        let gap = peak(lowest(&result, |_| true).into_iter().map(f32::abs));
        assert!(gap < 0.02, "{gap}");
    }
}

#[test]
fn a_rig_that_is_no_humanoid_is_named_in_the_error() {
    let clip = walk(30.0, 2);
    let prop = Arc::new(Character {
        humanoid: None,
        ..(*rigs::UE4.character(T_POSE)).clone()
    });
    assert!(
        retarget(&clip, &prop)
            .unwrap_err()
            .to_string()
            .starts_with("the character is not a humanoid")
    );
    let error = retarget(&posed(&prop, 30.0, 1, |_, _| {}), &clip.character).unwrap_err();
    assert!(error.to_string().starts_with("the clip's rig is not a humanoid"));
}
