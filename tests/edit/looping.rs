use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{
    Checklist, EditError, LoopOptions, Looped, RootMode, RootOptions, Tweak, make_loop, root_motion, tweak,
};
use kinegraph_motion::heading::headings;
use kinegraph_motion::{Clip, Transform, resample};

use super::fixtures::*;

fn looped(clip: &Clip) -> Looped {
    make_loop(clip, &LoopOptions::default()).unwrap()
}

fn travel(clip: &Clip) -> Vec3 {
    at(clip, last(clip), "pelvis") - at(clip, 0, "pelvis")
}

/// A walk that never repeats exactly: its pace varies, it veers and its back bends.
fn uneven_walk() -> Clip {
    let clip = walk_with(3.4, |time| 0.93 * time + 0.02 * (2.0 * time).sin());
    let bend = Tweak {
        joint: "spine_02",
        degrees: vec3(25.0, 0.0, 9.0),
        start_seconds: Some(0.0),
        end_seconds: None,
        ease_seconds: 4.0,
    };
    move_body(&tweak(&clip, &bend).unwrap(), |frame| {
        Transform::new(Vec3::ZERO, Quat::from_rotation_y(3e-4 * frame as f32))
    })
}

#[test]
fn one_stride_is_found_and_closed_with_its_feet_planted() {
    let source = uneven_walk();
    assert!(failures(&source, &loop_checklist()).contains("loop seam"));
    let Looped { clip, warnings, .. } = looped(&source);
    assert!(
        (31..=34).contains(&last(&clip)) && warnings.is_empty(),
        "{} frames, {warnings:?}",
        last(&clip)
    );
    assert!((travel(&clip).length() - STRIDE_METRES).abs() < 0.03);
    assert_eq!(failures(&clip, &loop_checklist()), "");
    let labels = clip.contacts.as_ref().unwrap();
    let angles = headings(&clip);
    assert_eq!(labels[0], labels[last(&clip)]);
    assert!(
        (angles[0] - angles[last(&clip)]).abs() < 1e-4,
        "a straight walk must not go round in circles"
    );
    assert_eq!((clip.beats.len(), clip.beats[0].end), (1, clip.frame_count()));
    assert!(
        at(&clip, 0, "pelvis")
            .with_y(0.0)
            .distance(at(&source, 0, "pelvis").with_y(0.0))
            < 1e-4
    );
    assert_ik_follows(&clip);
}

#[test]
fn repeated_cycles_play_the_shared_frame_once_and_do_not_slide_at_the_seam() {
    let once = looped(&uneven_walk()).clip;
    let thrice = make_loop(
        &uneven_walk(),
        &LoopOptions {
            cycles: 3,
            ..LoopOptions::default()
        },
    )
    .unwrap()
    .clip;
    assert_eq!(last(&thrice), 3 * last(&once));
    assert!(travel(&thrice).distance(3.0 * travel(&once)) < 1e-4);
    let checklist = Checklist {
        max_slide: 0.002,
        max_peak_slide: 0.02,
        max_pop: 6.0,
        ..loop_checklist()
    };
    assert_eq!(failures(&thrice, &checklist), "");
    assert_eq!((thrice.beats.len(), thrice.beats[0].end), (1, thrice.frame_count()));
}

#[test]
fn a_motionless_head_and_tail_are_no_cycle() {
    let Looped {
        clip, source_frames, ..
    } = looped(&walk_with(14.0, |time| (time - 2.0).clamp(0.0, 2.0)));
    assert!(source_frames[0] >= 60 && source_frames[1] <= 120, "{source_frames:?}");
    assert!((travel(&clip).z - STRIDE_METRES).abs() < 0.01);
}

#[test]
fn a_single_gesture_loops_from_rest_to_rest_and_stays_where_it_is() {
    let standing = walk_with(6.0, |_| 2.05);
    let raise = Tweak {
        joint: "upperarm_r",
        degrees: vec3(0.0, 0.0, -120.0),
        start_seconds: Some(1.0),
        end_seconds: Some(2.5),
        ease_seconds: 0.75,
    };
    let Looped {
        clip,
        source_frames: [first, end],
        ..
    } = looped(&tweak(&standing, &raise).unwrap());
    assert!(
        (20..=36).contains(&first) && (69..=85).contains(&end),
        "{first} to {end}"
    );
    assert!(travel(&clip).length() < 1e-5 && at(&clip, 0, "foot_l").distance(at(&standing, 0, "foot_l")) < 1e-3);
    assert_eq!(failures(&clip, &loop_checklist()), "");
}

#[test]
fn a_walk_round_a_circle_keeps_its_turn() {
    let straight = root_motion(
        &walk(3.0),
        &RootOptions {
            mode: RootMode::InPlace,
            ..RootOptions::default()
        },
    )
    .unwrap();
    let circling = move_body(&straight, |frame| {
        let turn = Quat::from_rotation_y(frame as f32 / 30.0 * PI / 6.0);
        Transform::new(turn * Vec3::NEG_X * 6.0 / PI, turn)
    });
    let clip = looped(&circling).clip;
    let angles = headings(&clip);
    assert!((angles[last(&clip)] - angles[0] - PI / 6.0).abs() < 0.03, "{angles:?}");
    assert_eq!(failures(&clip, &loop_checklist()), "");
}

#[test]
fn travel_stays_on_the_joint_that_had_it() {
    for (mode, metres) in [(RootMode::World, STRIDE_METRES), (RootMode::InPlace, 0.0)] {
        let clip = looped(
            &root_motion(
                &uneven_walk(),
                &RootOptions {
                    mode,
                    ..RootOptions::default()
                },
            )
            .unwrap(),
        )
        .clip;
        assert!(
            (at(&clip, last(&clip), "root").distance(at(&clip, 0, "root")) - metres).abs() < 0.03,
            "{mode:?}"
        );
        assert_eq!(
            failures(
                &clip,
                &Checklist {
                    root_motion: Some(mode),
                    ..loop_checklist()
                }
            ),
            ""
        );
        assert_ik_follows(&clip);
    }
}

#[test]
fn a_clip_that_already_loops_is_left_as_it_is() {
    for fps in [30.0, 120.0] {
        let cycle = resample(&walk(1.0), fps);
        assert!(greatest_gap(&cycle, &looped(&cycle).clip, |_| true) < 2e-3, "{fps}");
    }
}

#[test]
fn a_clip_that_never_repeats_is_closed_with_a_warning() {
    let Looped { clip, warnings, .. } = looped(&walk(0.6));
    assert!(warnings[0].contains("never repeats"));
    assert!(!failures(&clip, &loop_checklist()).contains("loop seam"));
}

#[test]
fn a_still_or_short_clip_has_no_cycle() {
    for clip in [walk_with(2.0, |_| 0.0), walk(0.2), walk(0.0)] {
        assert!(matches!(
            make_loop(&clip, &LoopOptions::default()),
            Err(EditError::NoCycle(_))
        ));
    }
}

#[test]
fn an_idle_that_ends_by_walking_off_loops_on_its_sway_with_a_warning() {
    let sway = |time: f32| 0.05 + 0.01 * (PI * time.min(4.0)).sin();
    let Looped {
        source_frames,
        warnings,
        ..
    } = looped(&walk_with(4.6, |time| sway(time) + (time - 4.0).max(0.0)));
    assert!(
        source_frames[1] <= 120 && source_frames[1] - source_frames[0] == 60,
        "{source_frames:?}"
    );
    assert!(warnings[0].contains("largest movement"));
}
