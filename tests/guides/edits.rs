//! Guides travel with their clip.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{LoopOptions, RootMode, RootOptions, make_loop, mirror, root_motion, trim};
use kinegraph_motion::guide::{Kind, Path, take_pose};
use kinegraph_motion::{Clip, Transform, resample, stitch, stitch_pieces};

use super::fixtures::*;
use crate::edit::fixtures::{move_body, walk};
use crate::motion::gait::jump;
use crate::motion::judge::{farthest, map};

/// A walk with one guide of each kind, all met.
fn directed() -> Clip {
    let along = solved(&guided(&walk(3.0), [Kind::Path(bend())]), &[]);
    let touch = reach(RIGHT_HAND, hips(&along)[66] + vec3(0.3, 0.2, 0.25), [2.1, 2.3], None);
    solved(
        &guided(&along, [touch, Kind::Pose(take_pose(&jump(), 0.5, 1.0).unwrap())]),
        &[],
    )
}

/// Asserts that the clip has this many guides, and meets them before anything is solved.
#[track_caller]
fn assert_true(clip: &Clip, count: usize) {
    let (_, reports, _) = tried(clip, &[]);
    assert_eq!(reports.len(), count);
    assert!(
        reports
            .iter()
            .all(|it| it.problem.is_none() && it.before <= 1.5 * it.tolerance),
        "{reports:?}"
    );
}

#[test]
fn trim_mirror_and_a_new_rate_keep_guides_true() {
    let clip = directed();
    assert_true(&trim(&clip, 0.5, Some(2.2)).unwrap(), 3);
    assert_true(&trim(&clip, 1.2, Some(2.0)).unwrap(), 1);
    assert_true(&resample(&clip, 60.0), 3);
    let mirrored = mirror(&clip).unwrap();
    assert_true(&mirrored, 3);
    assert!(
        mirrored.guides[0].name.ends_with("mirrored") && mirror(&mirrored).unwrap().guides[..2] == clip.guides[..2]
    );
    let modes = [RootMode::World, RootMode::InPlace].map(|mode| RootOptions {
        mode,
        ..RootOptions::default()
    });
    assert_true(&root_motion(&clip, &modes[0]).unwrap(), 3);
    assert_true(&root_motion(&clip, &modes[1]).unwrap(), 1);
}

#[test]
fn stitch_retimes_guides_and_never_moves_their_beat() {
    let clip = directed();
    let walk = walk(1.0);
    let ends_at = |place: Vec3| {
        move_body(&walk, |_| {
            Transform::new(place - hips(&walk)[30].with_y(0.0), Quat::IDENTITY)
        })
    };
    for (gap, warns) in [(0.1, false), (1.0, true)] {
        let stitched = stitch_pieces(&[&ends_at(Vec3::X * gap), &clip, &walk].map(Into::into), 0.35).unwrap();
        let (joined, warnings) = (stitched.clip, stitched.warnings);
        assert_eq!(
            warnings.iter().any(|warning| warning.contains(&clip.guides[0].name)),
            warns
        );
        assert!(
            hips(&joined)[43..122]
                .iter()
                .zip(&hips(&clip)[12..])
                .all(|(a, b)| a.distance(*b) < 1e-4)
        );
        assert_true(&joined, 3);
        if !warns {
            bodies()
                .iter()
                .for_each(|character| drop(solved(&on(&joined, character), &[])));
        }
    }
}

#[test]
fn a_clip_after_a_climb_stays_at_the_top() {
    let path = Path::new(vec![Vec3::ZERO, vec3(0.0, 0.6, 2.0), vec3(0.0, 0.6, 3.0)], Vec::new());
    let climb = solved(&guided(&walk(3.0), [Kind::Path(path)]), &[]);
    let result = solved(&stitch(&[&climb, &walk(2.0)], 0.35).unwrap(), &[]);
    assert!((underside(&result, map(&result).hips)[150] - 0.6).abs() < 0.005);
}

#[test]
fn every_round_of_a_loop_has_its_guides() {
    let clip = solved(
        &guided(&walk(1.0), [reach(LEFT_FOOT, vec3(0.1, 0.0, 0.38), [0.1, 0.4], None)]),
        &[],
    );
    let looped = make_loop(
        &clip,
        &LoopOptions {
            cycles: 3,
            min_seconds: 1.0,
            ..LoopOptions::default()
        },
    )
    .unwrap()
    .clip;
    let (result, reports, _) = tried(&looped, &[]);
    assert!(
        reports.len() == 3 && reports.iter().all(|it| it.is_met() && it.before < 0.06),
        "{reports:?}"
    );
    assert!(farthest(&looped, &result) < 0.08);
}
