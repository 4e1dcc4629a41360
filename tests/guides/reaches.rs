//! Palms, soles and seats on points.

use std::sync::Arc;

use glam::{Vec3, vec3};
use kinegraph_motion::guide::{Kind, Part, Parts, Prop, Reach};
use kinegraph_motion::{Character, Clip, Side, resample};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fixtures::*;
use crate::edit::fixtures::{walk, walk_with};
use crate::motion::judge::{self, farthest, map, peak, slide};

pub fn table() -> Prop {
    block(vec3(-0.6, 0.72, 0.4), vec3(0.6, 0.76, 1.1))
}

#[test]
fn a_palm_lies_still_on_a_table_on_any_body() {
    let table = table();
    let clip = guided(
        &stand(3.5),
        [reach(RIGHT_HAND, vec3(-0.2, 0.8, 0.7), [1.2, 2.2], Some(&table))],
    );
    for character in bodies() {
        let result = solved(&on(&clip, &character), &[&table]);
        let hand = map(&result).arms[1].hand;
        assert!(drift(&result, hand, 36..=66) < 0.001 && slide(&result, labels(&clip), Vec3::ZERO) < 0.1);
        assert!(judge::path(&result, hand)[50].distance(vec3(-0.2, 0.76, 0.7)) < 0.1);
        assert!(jolt(&result) < 60.0, "{}", jolt(&result));
    }
    let result = solved(&clip, &[&table]);
    let skin = underside(&result, map(&result).arms[1].hand)[50];
    assert!((skin - 0.76).abs() < 0.005, "{skin}");
}

#[test]
fn any_point_within_a_lean_or_a_crouch_is_met() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for (character, side) in bodies().iter().cycle().zip(Side::BOTH.into_iter().cycle()).take(18) {
        let point = vec3(
            random.random_range(-0.5..0.5),
            random.random_range(0.15..1.4),
            random.random_range(0.3..0.7),
        );
        let clip = guided(
            &on(&stand(2.0), character),
            [reach(Part::Hand(side), point, [1.0, 1.3], None)],
        );
        let result = solved(&clip, &[]);
        assert!(judge::path(&result, map(&result).arms[side as usize].hand)[35].distance(point) < 0.1);
    }
}

#[test]
fn a_small_body_takes_a_step_to_what_a_large_one_leans_to() {
    let point = vec3(-0.2, 0.8, 0.95);
    let leant = solved(&guided(&stand(4.0), [reach(RIGHT_HAND, point, [1.5, 2.5], None)]), &[]);
    assert!(drift(&leant, map(&leant).legs[0].foot, 0..=120) < 0.001);
    let small = Arc::new(Character::clone(&leant.character).scaled(0.55));
    let result = solved(&on(&leant, &small), &[]);
    let foot = judge::path(&result, map(&result).legs[0].foot);
    assert!(foot[60].z > foot[0].z + 0.1 && foot[120].distance(foot[0]) < 0.001);
    assert!(jolt(&result) < 40.0, "{}", jolt(&result));
}

#[test]
fn a_body_that_sits_too_low_does_not_sink_through_its_seat() {
    let stool = block(vec3(-0.2, 0.0, -0.3), vec3(0.2, 0.62, -0.15));
    let low = solved(
        &guided(
            &stand(4.0),
            [reach(Part::Hips, vec3(0.0, 0.5, -0.15), [1.2, 4.0], None)],
        ),
        &[],
    );
    let seat = reach(Part::Hips, vec3(0.0, 0.62, -0.2), [2.8, 4.0], Some(&stool));
    let track = hips(&solved(
        &guided(
            &Clip {
                guides: Vec::new(),
                ..low
            },
            [seat],
        ),
        &[],
    ));
    assert!(track[45..].iter().all(|at| at.y > track[120].y - 0.02));
}

#[test]
fn a_point_out_of_reach_is_reported_and_does_not_wreck_the_clip() {
    let plain = solved(&stand(2.0), &[]);
    for part in Part::ALL {
        let (result, reports, _) = tried(
            &guided(&plain, [reach(part, vec3(0.0, 3.0, 4.0), [0.5, 1.0], None)]),
            &[],
        );
        assert!(!reports[0].is_met() && reports[0].after > 3.0);
        assert!(
            hips(&result)
                .iter()
                .zip(hips(&plain))
                .all(|(a, b)| a.distance(b) < 0.01)
        );
    }
}

#[test]
fn a_standing_foot_steps_onto_a_box_and_back() {
    let step = block(vec3(-0.5, 0.0, 0.5), vec3(0.5, 0.3, 1.0));
    let clip = guided(
        &stand(4.0),
        [reach(LEFT_FOOT, vec3(0.1, 0.25, 0.62), [1.5, 2.5], Some(&step))],
    );
    let results = bodies().map(|character| solved(&on(&clip, &character), &[&step]));
    for result in &results {
        assert!(drift(result, map(result).legs[0].foot, 45..=75) < 0.001);
        assert!(drift(result, map(result).legs[1].foot, 0..=120) < 0.001);
    }
    let sole = underside(&results[0], map(&results[0]).legs[0].foot);
    assert!(sole[0].abs() < 0.002 && (sole[60] - 0.3).abs() < 0.002 && sole[120].abs() < 0.002);
}

#[test]
fn a_walk_changes_its_strides_to_end_on_a_seat() {
    let arrives = walk_with(4.0, |time| time.min(2.04));
    let point = hips(&arrives)[120].with_y(0.62) + vec3(0.3, 0.0, 0.35);
    let clip = guided(&arrives, [reach(Part::Hips, point, [3.0, 4.0], None)]);
    for character in bodies() {
        let result = solved(&on(&clip, &character), &[]);
        let track = hips(&result);
        let off = hips(&result)[100] - point;
        assert!(drift(&result, map(&result).hips, 90..=120) < 0.001 && off.with_y(0.0).length() < 0.001);
        assert!(
            (0.05..0.25).contains(&off.y) && track[0].with_y(0.0).length() < 0.06,
            "{off} {}",
            track[0]
        );
        assert!(slide(&result, labels(&clip), Vec3::ZERO) < 0.5);
    }
}

#[test]
fn a_hand_rides_on_a_holster_and_on_what_the_other_hand_carries() {
    let holster = Prop {
        attach: Some(Part::Hips),
        ..block(vec3(-0.24, -0.15, -0.04), vec3(-0.2, 0.05, 0.04))
    };
    let rifle = Prop {
        attach: Some(RIGHT_HAND),
        ..block(vec3(-0.02, -0.05, 0.0), vec3(0.02, -0.01, 0.25))
    };
    let guides = [
        reach(RIGHT_HAND, vec3(-0.3, 0.0, 0.0), [0.6, 1.2], Some(&holster)),
        reach(RIGHT_HAND, vec3(-0.05, 1.15, 0.3), [2.2, 3.0], None),
        reach(Part::Hand(Side::Left), vec3(0.0, -0.1, 0.15), [2.4, 3.0], Some(&rifle)),
    ];
    let result = solved(&guided(&walk(2.0), [guides[0].clone()]), &[&holster]);
    let from_hips = |frame| {
        let world = result.pose_world(frame);
        (world[map(&result).hips].inverse() * world[map(&result).arms[1].hand]).translation
    };
    assert!(peak((18..=36).map(|frame| from_hips(frame).distance(from_hips(18)))) < 0.001);
    solved(&guided(&stand(3.0), guides), &[&holster, &rifle]);
}

#[test]
fn a_reach_holds_between_frames_and_at_another_rate() {
    let point = vec3(-0.2, 1.1, 0.5);
    let result = resample(
        &solved(
            &guided(&stand(2.0), [reach(RIGHT_HAND, point, [0.81, 1.29], None)]),
            &[],
        ),
        100.0,
    );
    let parts = Parts::of(&result.character).unwrap();
    assert!(
        peak((81..=129).map(|at| {
            parts
                .frame(RIGHT_HAND, &result.pose_world(at))
                .translation
                .distance(point)
        })) < 0.001
    );
    assert!(farthest(&result, &solved(&result, &[])) < 0.01);
}

#[test]
fn points_snap_to_the_surface_and_a_seat_faces_away_from_its_back() {
    let mut chair = block(vec3(-0.2, 0.3, -0.2), vec3(0.2, 0.45, 0.2));
    chair
        .appearance
        .meshes
        .extend(block(vec3(0.2, 0.3, -0.2), vec3(0.25, 0.9, 0.2)).appearance.meshes);
    let snapped = |part, point| match reach(part, point, [0.0, 1.0], Some(&chair)) {
        Kind::Reach(Reach {
            position,
            normal,
            facing,
            ..
        }) => (position, normal.unwrap(), facing),
        _ => unreachable!(),
    };
    let (seat, up, facing) = snapped(Part::Hips, vec3(0.0, 0.33, 0.0));
    assert!(seat.abs_diff_eq(Vec3::Y * 0.45, 1e-5) && up == Vec3::Y && facing.unwrap().x < -0.95);
    let (side, out, _) = snapped(RIGHT_HAND, vec3(0.24, 0.7, 0.0));
    assert!(side.abs_diff_eq(vec3(0.25, 0.7, 0.0), 1e-5) && out == Vec3::X);
}
