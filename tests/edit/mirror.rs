use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{RootOptions, Tweak, mirror, root_motion, tweak};
use kinegraph_motion::{Clip, Joint, Transform};

use super::fixtures::*;

fn reflected(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

fn turned(clip: &Clip, joint: &str, degrees: Vec3) -> Clip {
    tweak(
        clip,
        &Tweak {
            joint,
            degrees,
            start_seconds: None,
            end_seconds: None,
            ease_seconds: 0.0,
        },
    )
    .unwrap()
}

/// A walk that veers left, with a bent finger and a turned head, and with its travel on the root.
fn lopsided() -> Clip {
    let veering = move_body(&walk(1.5), |frame| {
        Transform::new(Vec3::X, Quat::from_rotation_y(0.02 * frame as f32))
    });
    let posed = turned(
        &turned(&veering, "index_01_l", vec3(0.0, 10.0, -70.0)),
        "head",
        vec3(5.0, 30.0, 10.0),
    );
    root_motion(&posed, &RootOptions::default()).unwrap()
}

#[track_caller]
fn assert_reflects(clip: &Clip, tolerance: f32) {
    let mirrored = mirror(clip).unwrap();
    for Joint { name, .. } in clip
        .character
        .skeleton
        .joints
        .iter()
        .filter(|joint| joint.name != "ik_hand_gun")
    {
        let swap = |from, to| name.strip_suffix(from).map(|stem| format!("{stem}{to}"));
        let partner = swap("_l", "_r").or(swap("_r", "_l")).unwrap_or(name.clone());
        for frame in 0..clip.frame_count() {
            let miss = at(&mirrored, frame, &partner).distance(reflected(at(clip, frame, name)));
            assert!(miss < tolerance, "{name} is {miss} m out in frame {frame}");
        }
    }
    assert!(greatest_gap(clip, &mirror(&mirrored).unwrap(), |_| true) < 1e-4);
}

#[test]
fn joints_contacts_and_the_root_path_are_reflected() {
    let clip = lopsided();
    let mirrored = mirror(&lopsided()).unwrap();
    assert_reflects(&clip, 1e-4);
    assert_ik_follows(&mirrored);
    assert!(at(&mirrored, last(&clip), "root").x < -1.5);
    assert_eq!(mirrored.contacts.unwrap()[8].heel, [false, true]);
    assert_eq!(clip.contacts.unwrap()[8].heel, [true, false]);
    assert_eq!(mirrored.beats, clip.beats);
}

#[test]
fn the_axes_of_the_bones_do_not_matter() {
    assert_reflects(&with_scrambled_axes(&lopsided()), 1e-4);
}

#[test]
fn an_asymmetric_rest_pose_gives_the_same_mirror_image() {
    let bends = [
        ("upperarm_l", vec3(0.0, 0.2, -0.9)),
        ("lowerarm_l", vec3(-0.7, 0.0, 0.0)),
        ("hand_r", vec3(0.2, 0.9, 0.0)),
        ("index_02_r", vec3(0.0, 0.0, 0.6)),
        ("spine_03", vec3(0.0, 0.0, 0.1)),
    ];
    let clip = with_character(&lopsided(), |character| {
        for (name, bend) in bends {
            let joint = character.skeleton.find(name).unwrap();
            character.skeleton.joints[joint].rest.rotation *= Quat::from_scaled_axis(bend);
        }
    });
    assert_reflects(&with_scrambled_axes(&clip), 2e-3);
}

#[test]
fn unmapped_pairs_swap_and_a_lone_joint_keeps_its_motion() {
    let extras = [
        ("EarLeft", "head", vec3(0.08, 0.1, 0.0)),
        ("EarRight", "head", vec3(-0.05, 0.14, 0.0)),
        ("b17", "pelvis", vec3(0.1, 0.0, -0.1)),
        ("b4", "pelvis", vec3(-0.1, 0.0, -0.1)),
        ("tail", "pelvis", vec3(0.0, 0.0, -0.1)),
        ("holster", "pelvis", vec3(0.2, -0.1, 0.0)),
    ];
    let still = walk(0.0);
    let mut clip = with_character(&still, |character| {
        for (name, parent, offset) in extras {
            let parent = character.skeleton.find(parent);
            let rest = Transform::new(offset, Quat::IDENTITY);
            character.skeleton.joints.push(Joint {
                name: name.into(),
                parent,
                rest,
            });
        }
    });
    let turns = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
    clip.locals.extend(
        extras
            .iter()
            .zip(turns)
            .map(|(extra, turn)| Transform::new(extra.2, Quat::from_rotation_y(turn))),
    );
    let mirrored = mirror(&clip).unwrap();
    for (local, expected) in mirrored.locals[still.joint_count()..]
        .iter()
        .zip([-0.2, -0.1, -0.4, -0.3, -0.5, 0.6])
    {
        assert!(
            local.rotation.abs_diff_eq(Quat::from_rotation_y(expected), 1e-4),
            "{local:?} against {expected}"
        );
    }
}

#[test]
fn limbs_of_unequal_length_keep_their_own() {
    let mut clip = lopsided();
    let hand = joint(&clip, "hand_l");
    clip.poses_mut().for_each(|pose| pose[hand].translation *= 1.2);
    let clip = with_character(&clip, |character| {
        character.skeleton.joints[hand].rest.translation *= 1.2
    });
    let mirrored = mirror(&clip).unwrap();
    assert!((at(&mirrored, 9, "hand_l").distance(at(&mirrored, 9, "lowerarm_l")) - 0.312).abs() < 1e-4);
    assert!(greatest_gap(&clip, &mirror(&mirrored).unwrap(), |_| true) < 1e-4);
}

#[test]
fn a_rig_that_is_no_humanoid_is_refused() {
    let error = mirror(&with_character(&walk(0.0), |character| character.humanoid = None)).unwrap_err();
    assert!(error.to_string().contains("not a humanoid"));
}
