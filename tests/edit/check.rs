use glam::{Quat, Vec3};
use kinegraph_motion::edit::{Checklist, RootMode, RootOptions, root_motion};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, Transform, resample};

use super::fixtures::*;

#[track_caller]
fn assert_fails(clip: &Clip, checklist: &Checklist, words: &[&str]) {
    let failures = failures(clip, checklist);
    assert!(
        failures
            .lines()
            .any(|line| words.iter().all(|word| line.contains(word))),
        "no {words:?} in:\n{failures}"
    );
}

fn shifted(clip: &Clip, by: impl Fn(usize) -> Vec3) -> Clip {
    move_body(clip, |frame| Transform::new(by(frame), Quat::IDENTITY))
}

#[test]
fn a_clean_walk_passes_at_any_rate_and_length() {
    for clip in [walk(2.0), resample(&walk(2.0), 60.0), walk(0.0), walk(0.04)] {
        let checklist = Checklist {
            character: Some(&mannequin()),
            fps: Some(clip.fps),
            ..Checklist::default()
        };
        assert_eq!(failures(&clip, &checklist), "");
    }
}

#[test]
fn sliding_and_sunken_feet_are_named_with_their_frame() {
    let checklist = Checklist::default();
    assert_fails(
        &shifted(&walk(2.0), |frame| Vec3::Z * 0.003 * frame as f32),
        &checklist,
        &["foot slide", "frame"],
    );
    let slip = shifted(&walk(2.0), |frame| Vec3::X * if frame >= 38 { 0.012 } else { 0.0 });
    assert_fails(&slip, &checklist, &["peak foot slide", "frame 38", "_l`"]);
    let dip = shifted(&walk(2.0), |frame| Vec3::Y * if frame == 23 { -0.03 } else { 0.0 });
    assert_fails(&dip, &checklist, &["ground penetration", "frame 23", "_r`"]);
}

#[test]
fn a_jump_a_spike_and_a_stray_first_frame_are_pops() {
    for (frames, words) in [(20..61, "frame 20"), (33..34, "frame 3"), (0..1, "frame 1 ")] {
        let mut clip = walk(2.0);
        let elbow = joint(&clip, "lowerarm_r");
        let joints = clip.joint_count();
        frames.for_each(|frame| clip.locals[frame * joints + elbow].rotation *= Quat::from_rotation_x(0.8));
        assert_fails(&clip, &Checklist::default(), &["pops", words, "`lowerarm_r`"]);
    }
    let teleport = shifted(&walk(2.0), |frame| Vec3::X * if frame >= 12 { 0.12 } else { 0.0 });
    assert_fails(&teleport, &Checklist::default(), &["pops", "frame 12", "`pelvis`"]);
}

#[test]
fn a_fast_swing_that_stops_dead_is_no_pop() {
    let mut clip = walk(1.0);
    let elbow = joint(&clip, "lowerarm_r");
    for (frame, pose) in clip.poses_mut().enumerate() {
        pose[elbow].rotation *= Quat::from_rotation_x(0.7 * (frame as f32 - 10.0).clamp(0.0, 3.0));
    }
    assert_eq!(failures(&clip, &Checklist::default()), "");
}

#[test]
fn a_seam_must_match_in_pose_and_in_velocity() {
    assert_eq!(failures(&walk(2.0), &loop_checklist()), "");
    assert_fails(&walk(1.2), &loop_checklist(), &["loop seam:", "frame 36"]);
    let mut bounce = walk(1.0);
    let head = joint(&bounce, "head");
    for (frame, pose) in bounce.poses_mut().enumerate() {
        pose[head].rotation = Quat::from_rotation_y((frame as f32 / 30.0 * std::f32::consts::PI).sin());
    }
    assert_fails(
        &bounce,
        &loop_checklist(),
        &["loop seam velocity", "frame 30", "`head`"],
    );
}

#[test]
fn another_rest_pose_hierarchy_or_bone_length_is_found() {
    let clip = walk(0.5);
    let character = mannequin();
    let checklist = Checklist {
        character: Some(&character),
        ..Checklist::default()
    };
    let head = joint(&clip, "head");
    let hand = joint(&clip, "hand_l");
    let turned = with_character(&clip, |it| {
        it.skeleton.joints[head].rest.rotation = Quat::from_rotation_y(0.2)
    });
    assert_fails(&turned, &checklist, &["rest pose", "`head`"]);
    let renamed = with_character(&clip, |it| it.skeleton.joints[head].name = "skull".into());
    assert_fails(&renamed, &checklist, &["rest pose", "no joint `head`"]);
    let rehung = with_character(&clip, |it| it.skeleton.joints.last_mut().unwrap().parent = Some(1));
    assert_fails(
        &rehung,
        &checklist,
        &["rest pose", "`center_of_mass` has another parent"],
    );
    let mut stretched = clip.clone();
    stretched.poses_mut().nth(7).unwrap()[hand].translation *= 1.05;
    assert_fails(
        &stretched,
        &Checklist::default(),
        &["bone lengths", "frame 7", "`hand_l`"],
    );
}

#[test]
fn each_root_motion_mode_passes_only_its_own_check() {
    let wanting = |mode| Checklist {
        root_motion: Some(mode),
        ..Checklist::default()
    };
    let modes = [RootMode::World, RootMode::InPlace];
    for (mode, other) in modes.into_iter().zip(modes.into_iter().rev()) {
        let clip = root_motion(
            &walk(2.3),
            &RootOptions {
                mode,
                ..RootOptions::default()
            },
        )
        .unwrap();
        assert_eq!(failures(&clip, &wanting(mode)), "");
        assert_fails(&clip, &wanting(other), &["root motion"]);
        assert_fails(&walk(0.5), &wanting(mode), &["root motion", "frame 15", "`pelvis`"]);
    }
    assert_fails(&without_root(&walk(0.5)), &wanting(RootMode::World), &["no root bone"]);
}

#[test]
fn a_wrong_frame_rate_fails() {
    assert_fails(
        &walk(0.5),
        &Checklist {
            fps: Some(29.97),
            ..Checklist::default()
        },
        &["frame rate", "30 fps"],
    );
}

#[test]
fn in_place_the_ground_may_change_speed_but_a_planted_foot_may_not_leave_it() {
    let in_place = |clip: &Clip| {
        root_motion(
            clip,
            &RootOptions {
                mode: RootMode::InPlace,
                ..RootOptions::default()
            },
        )
        .unwrap()
    };
    let slowing = walk_with(3.0, |time| 1.2 * time - 0.2 * time * time);
    assert_eq!(failures(&in_place(&slowing), &Checklist::default()), "");
    let slip = shifted(&slowing, |frame| Vec3::Y * if frame >= 38 { 0.012 } else { 0.0 });
    assert_fails(
        &in_place(&slip),
        &Checklist::default(),
        &["peak foot slide", "frame 38"],
    );
    let travelling = Checklist {
        root_motion: Some(RootMode::World),
        ..Checklist::default()
    };
    assert_fails(&in_place(&slowing), &travelling, &["root motion", "is in place"]);
}

#[test]
fn feet_that_slide_or_hover_fail_whatever_their_labels_say() {
    let gliding = shifted(&walk_with(2.0, |_| 0.04), |frame| Vec3::Z * 0.02 * frame as f32);
    let hovering = shifted(&walk(3.0), |_| Vec3::Y * 0.07);
    for (clip, item) in [(gliding, "foot slide"), (hovering, "hovering")] {
        for contacts in [None, Some(vec![Default::default(); clip.frame_count()])] {
            assert_fails(
                &Clip {
                    contacts,
                    ..clip.clone()
                },
                &Checklist::default(),
                &[item],
            );
        }
    }
}

#[test]
fn jitter_fails_on_all_joints_or_on_one() {
    let noisy = jittered(&walk(3.0), 1.0, 5);
    assert_fails(&noisy, &Checklist::default(), &["jitter"]);
    let mut one = walk(3.0);
    let arm = joint(&one, "lowerarm_l");
    let noisier = jittered(&one, 2.0, 6);
    one.poses_mut()
        .zip(noisier.poses())
        .for_each(|(pose, noisy)| pose[arm] = noisy[arm]);
    assert_fails(&one, &Checklist::default(), &["jitter", "lowerarm_l"]);
}

#[test]
fn a_pop_in_a_finger_and_joints_past_their_range_are_named() {
    let bent = |name: &str, by: Quat, from: usize| {
        let mut clip = walk_with(1.0, |_| 0.04);
        let character = clip.character.clone();
        let joint = joint(&clip, name);
        clip.poses_mut()
            .skip(from)
            .for_each(|pose| crate::motion::gait::turn(&character, pose, joint, by));
        clip
    };
    let checklist = Checklist::default();
    assert_fails(
        &bent("index_01_l", Quat::from_rotation_z(1.2), 9),
        &checklist,
        &["pops", "index_01_l", "frame 9"],
    );
    assert_fails(
        &bent("calf_r", Quat::from_rotation_x(-1.6), 0),
        &checklist,
        &["joint's range", "calf_r"],
    );
    assert_fails(
        &bent("head", Quat::from_rotation_y(2.6), 0),
        &checklist,
        &["joint's range", "head"],
    );
}

#[test]
fn limits_scale_with_the_character() {
    let giant = with_character(&walk(0.0), |character| {
        character
            .skeleton
            .joints
            .iter_mut()
            .for_each(|joint| joint.rest.translation *= 3.0);
    });
    let [adult, giant] = [&mannequin(), &giant.character].map(|it| Checklist::scaled_to(it).max_penetration);
    assert!((giant / adult - 3.0).abs() < 0.1);
}
