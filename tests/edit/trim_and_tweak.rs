use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{EditError, Tweak, trim, tweak};
use kinegraph_motion::rotation::log;
use kinegraph_motion::{Beat, Clip, Transform};

use super::fixtures::*;

fn between(joint: &str, degrees: Vec3, start: f64, end: f64) -> Tweak<'_> {
    Tweak {
        joint,
        degrees,
        start_seconds: Some(start),
        end_seconds: Some(end),
        ease_seconds: 0.25,
    }
}

fn throughout(joint: &str, degrees: Vec3) -> Tweak<'_> {
    Tweak {
        start_seconds: None,
        end_seconds: None,
        ..between(joint, degrees, 0.0, 0.0)
    }
}

/// The world turn that an edit gave a joint.
fn change(before: &Clip, after: &Clip, frame: usize, joint: &str) -> Quat {
    world(after, frame, joint).rotation * world(before, frame, joint).rotation.conjugate()
}

#[test]
fn trim_keeps_both_end_frames_with_their_contacts_and_markers() {
    let mut clip = walk(3.0);
    let beat = |name: &str, start, end| Beat::new(name, start..end);
    clip.beats = vec![
        beat("a", 0, 10),
        beat("b", 10, 30),
        beat("c", 30, 60),
        beat("d", 60, 91),
    ];
    let cut = trim(&clip, 0.5, Some(2.0)).unwrap();
    assert_eq!(
        (cut.frame_count(), cut.pose(0), cut.pose(45)),
        (46, clip.pose(15), clip.pose(60))
    );
    assert_eq!(cut.contacts.unwrap(), clip.contacts.as_ref().unwrap()[15..=60]);
    assert_eq!(cut.beats, [beat("b", 0, 15), beat("c", 15, 46)]);
    assert_eq!(trim(&clip, 0.0, Some(99.0)).unwrap(), clip);
    assert_eq!(trim(&clip, 3.0, None).unwrap().frame_count(), 1);
    assert!(matches!(trim(&clip, 3.1, None), Err(EditError::OutsideClip { .. })));
}

#[test]
fn a_tweak_eases_within_its_range_and_touches_nothing_outside() {
    let clip = walk(2.0);
    let nodded = tweak(&clip, &between("head", Vec3::X * 40.0, 0.5, 1.5)).unwrap();
    let degrees: Vec<f32> = (0..=60)
        .map(|at| change(&clip, &nodded, at, "head").xyz().length().asin().to_degrees() * 2.0)
        .collect();
    assert!(
        (0..=15)
            .chain(45..=60)
            .all(|frame| nodded.pose(frame) == clip.pose(frame))
    );
    assert!(
        (degrees[30] - 40.0).abs() < 0.01 && degrees[16] < 2.5 && degrees[44] < 2.5,
        "{degrees:?}"
    );
    assert!(degrees[15..=30].is_sorted_by(|a, b| a - b < 0.01));
    assert!(greatest_gap(&clip, &nodded, |it| it != joint(&clip, "head")) < 1e-5);
}

#[test]
fn angles_are_about_x_then_y_then_z_of_the_character_whatever_its_bones_or_heading() {
    let facing = Quat::from_rotation_y(2.0);
    let clip = with_scrambled_axes(&move_body(&walk_with(0.0, |_| 0.25), |_| {
        Transform::new(Vec3::ZERO, facing)
    }));
    let turn = Quat::from_rotation_z(0.3) * Quat::from_rotation_y(0.2) * Quat::from_rotation_x(0.5);
    for name in ["upperarm_l", "pelvis"] {
        let turned = tweak(&clip, &throughout(name, vec3(0.5, 0.2, 0.3).map(f32::to_degrees))).unwrap();
        let miss = log(change(&clip, &turned, 0, name) * (facing * turn * facing.conjugate()).conjugate());
        assert!(miss.length() < 1e-4, "{name}: {miss}");
    }
}

#[test]
fn ik_bones_follow_a_tweak() {
    for name in ["upperarm_r", "spine_03", "thigh_l", "pelvis", "root"] {
        let turned = tweak(&walk(0.5), &throughout(name, vec3(20.0, 10.0, -30.0))).unwrap();
        assert!(greatest_gap(&walk(0.5), &turned, |_| true) > 0.1);
        assert_ik_follows(&turned);
    }
}

#[test]
fn a_lifted_foot_loses_its_contact_label() {
    let kicked = tweak(
        &walk_with(2.0, |_| 0.05),
        &between("left_thigh", Vec3::X * -60.0, 0.5, 1.5),
    )
    .unwrap();
    let labels = kicked.contacts.unwrap();
    assert_eq!(
        [labels[10].toe, labels[30].toe, labels[30].heel],
        [[true, true], [false, true], [false, true]]
    );
}

#[test]
fn joints_are_found_by_part_or_in_any_case_and_a_wrong_name_gets_a_suggestion() {
    let result = |name| tweak(&walk(0.1), &throughout(name, Vec3::Y * 30.0));
    assert_eq!(result("Left Forearm"), result("lowerarm_l"));
    assert_eq!(result("LOWERARM_L"), result("lowerarm_l"));
    assert!(result("lowerarm_l").is_ok());
    assert!(result("haed").unwrap_err().to_string().contains("did you mean `head`"));
    assert!(matches!(
        tweak(&walk(1.0), &between("head", Vec3::X, 2.0, 3.0)),
        Err(EditError::OutsideClip { .. })
    ));
}
