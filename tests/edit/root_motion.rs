use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use kinegraph_motion::edit::{Checklist, RootMode, RootOptions, is_loop, root_motion};
use kinegraph_motion::rotation::{twist_angle, wrap_angle};
use kinegraph_motion::smooth::ease;
use kinegraph_motion::{Clip, Transform};

use super::fixtures::*;

fn rooted(clip: &Clip, mode: RootMode) -> Clip {
    root_motion(
        clip,
        &RootOptions {
            mode,
            ..RootOptions::default()
        },
    )
    .unwrap()
}

fn root_heading(clip: &Clip, frame: usize) -> f32 {
    twist_angle(world(clip, frame, "root").rotation, Vec3::Y)
}

/// A walk on a heading of one radian, whose body makes `turn(progress)` about its hips in its middle second.
fn tumbling(turn: impl Fn(f32) -> Quat) -> Clip {
    let clip = walk(3.1);
    move_body(&clip, |frame| {
        let hips = at(&clip, frame, "pelvis");
        let turn = turn(ease(frame as f32 / 30.0 - 1.0));
        Transform::new(Vec3::X, Quat::from_rotation_y(1.0)) * Transform::new(hips - turn * hips, turn)
    })
}

#[test]
fn root_and_pelvis_reproduce_rolls_flips_and_cartwheels_on_a_steady_heading() {
    for axis in [Vec3::X, Vec3::NEG_X, Vec3::Z] {
        let clip = tumbling(|progress| Quat::from_axis_angle(axis, TAU * progress));
        let travelling = rooted(&clip, RootMode::World);
        let in_place = rooted(&clip, RootMode::InPlace);
        assert!(greatest_gap(&clip, &travelling, |joint| is_body(&clip, joint)) < 1e-4);
        let recomposed = edit_world(&in_place, |frame, _, it| world(&travelling, frame, "root") * it);
        assert!(greatest_gap(&travelling, &recomposed, |_| true) < 1e-4);
        for frame in 0..clip.frame_count() {
            assert!(
                (root_heading(&travelling, frame) - 1.0).abs() < 0.12,
                "{axis}, frame {frame}"
            );
            assert_eq!(at(&travelling, frame, "root").y, 0.0);
            assert_eq!(world(&in_place, frame, "root"), Transform::IDENTITY);
        }
        assert_ik_follows(&travelling);
        assert_ik_follows(&in_place);
    }
}

#[test]
fn the_heading_goes_smoothly_through_a_backward_turn() {
    let clip = rooted(
        &tumbling(|progress| Quat::from_rotation_y(PI * progress)),
        RootMode::World,
    );
    let steps = (0..last(&clip)).map(|frame| wrap_angle(root_heading(&clip, frame + 1) - root_heading(&clip, frame)));
    let steps: Vec<f32> = steps.collect();
    assert!(steps.iter().all(|step| (-0.005..0.12).contains(step)), "{steps:?}");
    assert!((steps.iter().sum::<f32>() - PI).abs() < 0.1);
}

#[test]
fn the_sway_of_the_hips_stays_out_of_the_root_and_in_the_body() {
    let clip = walk(3.5);
    let travelling = rooted(&clip, RootMode::World);
    let in_place = rooted(&clip, RootMode::InPlace);
    for frame in 0..clip.frame_count() {
        assert!(at(&travelling, frame, "root").x.abs() < 0.006 && root_heading(&travelling, frame).abs() < 0.025);
    }
    assert!(at(&in_place, 37, "pelvis").x > 0.02 && at(&in_place, 52, "pelvis").x < -0.02);
    assert!((at(&travelling, last(&clip), "root").z - 3.5 * STRIDE_METRES).abs() < 1e-3);
    assert_eq!((&in_place.contacts, &in_place.beats), (&clip.contacts, &clip.beats));
}

#[test]
fn travel_may_be_on_the_hips_the_root_or_an_object_above_the_root() {
    let on_hips = walk(1.3);
    let carried = |by: &'static [usize]| {
        let travel = |frame: usize| Transform::new(Vec3::Z * frame as f32 / 30.0, Quat::from_rotation_y(0.3));
        edit_world(
            &on_hips,
            |frame, joint, it| if by.contains(&joint) { travel(frame) } else { it },
        )
    };
    let on_object = with_character(&carried(&[0]), |character| {
        character.humanoid.as_mut().unwrap().root = None
    });
    for mode in [RootMode::World, RootMode::InPlace] {
        let expected = rooted(&on_hips, mode);
        assert!(
            greatest_gap(&expected, &rooted(&carried(&[0]), mode), |it| it == 0
                || is_body(&on_hips, it))
                < 1e-4
        );
        let from_object = rooted(&on_object, mode);
        assert!(greatest_gap(&expected, &from_object, |it| is_body(&on_hips, it)) < 1e-4);
        assert!(at(&from_object, 30, "root_1").distance(at(&expected, 30, "root")) < 1e-4);
    }
}

#[test]
fn a_missing_root_is_added_and_the_skin_and_the_map_follow() {
    let bare = without_root(&walk(1.3));
    let clip = rooted(&bare, RootMode::World);
    let skeleton = &clip.character.skeleton;
    let humanoid = clip.character.humanoid.as_ref().unwrap();
    assert_eq!(skeleton.joints.iter().filter(|joint| joint.parent.is_none()).count(), 1);
    assert_eq!(
        (humanoid.root, humanoid.head),
        (skeleton.find("root"), joint(&clip, "head"))
    );
    assert!(greatest_gap(&bare, &clip, |_| true) < 1e-4);
    let skinned_to = |clip: &Clip| -> Vec<String> {
        let vertices = clip.character.appearance.meshes.iter().flat_map(|mesh| &mesh.joints);
        vertices
            .map(|joints| clip.character.skeleton.joints[usize::from(joints[0])].name.clone())
            .collect()
    };
    assert_eq!(skinned_to(&clip), skinned_to(&bare));
    let checklist = Checklist {
        character: Some(&bare.character),
        root_motion: Some(RootMode::World),
        ..Checklist::default()
    };
    assert_eq!(failures(&clip, &checklist), "");
}

#[test]
fn a_root_with_other_axes_keeps_them() {
    let clip = with_scrambled_axes(&walk(1.3));
    assert!(greatest_gap(&clip, &rooted(&clip, RootMode::World), |joint| is_body(&clip, joint)) < 1e-4);
    assert_eq!(
        rooted(&clip, RootMode::InPlace).pose(20)[0],
        clip.character.skeleton.joints[0].rest
    );
}

#[test]
fn vertical_travel_is_taken_only_on_request() {
    let climb = move_body(&walk(2.2), |frame| {
        Transform::new(Vec3::Y * frame as f32 / 60.0, Quat::IDENTITY)
    });
    assert!(at(&rooted(&climb, RootMode::InPlace), 60, "pelvis").y > 1.8);
    let vertical = |mode| {
        root_motion(
            &climb,
            &RootOptions {
                mode,
                vertical: true,
                ..RootOptions::default()
            },
        )
        .unwrap()
    };
    assert!((at(&vertical(RootMode::World), 60, "root").y - 1.0).abs() < 0.01);
    assert!((at(&vertical(RootMode::InPlace), 60, "pelvis").y - 0.885).abs() < 0.01);
    assert!(greatest_gap(&climb, &vertical(RootMode::World), |joint| is_body(&climb, joint)) < 1e-4);
}

#[test]
fn a_loop_stays_closed_on_the_root_and_on_the_pelvis() {
    let cycle = walk_with(1.0, |time| time + 0.2);
    assert!(is_loop(&cycle));
    let travelling = rooted(&cycle, RootMode::World);
    let in_place = rooted(&cycle, RootMode::InPlace);
    let step = |frame: usize| at(&travelling, frame + 1, "root") - at(&travelling, frame, "root");
    assert!(step(0).distance(step(29)) < 3e-4);
    let joints = &in_place.character.skeleton.joints;
    assert!(
        joints
            .iter()
            .all(|it| at(&in_place, 0, &it.name).distance(at(&in_place, 30, &it.name)) < 1e-4)
    );
}

#[test]
fn one_frame_and_no_smoothing_are_fine() {
    let options = RootOptions {
        smoothing_seconds: 0.0,
        vertical: true,
        ..RootOptions::default()
    };
    for (clip, options) in [(walk(0.0), RootOptions::default()), (walk(0.5), options)] {
        assert!(
            greatest_gap(&clip, &root_motion(&clip, &options).unwrap(), |joint| is_body(
                &clip, joint
            )) < 1e-4
        );
    }
}

#[test]
fn a_body_that_only_shifts_its_weight_keeps_a_still_root_and_still_feet() {
    let swaying = walk_with(3.0, |time| 0.05 + 0.045 * (2.0 * time).sin());
    let travelling = rooted(&swaying, RootMode::World);
    let in_place = rooted(&swaying, RootMode::InPlace);
    for frame in 0..swaying.frame_count() {
        assert_eq!(travelling.pose(frame)[0], travelling.pose(0)[0]);
        assert!(at(&in_place, frame, "foot_l").distance(at(&in_place, 0, "foot_l")) < 1e-4);
    }
}
