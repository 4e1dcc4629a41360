//! Paths and Follow.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::{RootMode, RootOptions, root_motion};
use kinegraph_motion::guide::{Fit, Guide, Kind, Options, Path, follow, solve};
use kinegraph_motion::heading::headings;
use kinegraph_motion::{Clip, Transform};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fixtures::*;
use crate::edit::fixtures::{move_body, walk, walk_with};
use crate::motion::judge::{farthest, map, slide};

fn followed(clip: &Clip, path: Path, fit: Fit) -> Clip {
    follow(clip, &[Guide::new(Kind::Path(path))], fit).unwrap().0.clip
}

#[test]
fn a_walk_follows_any_curve_to_its_end_on_any_body() {
    let walk = walk(3.0);
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let length = hips(&walk)[90].z;
    for character in bodies().iter().cycle().take(9) {
        let mut points = vec![vec3(random.random_range(-3.0..3.0), 0.0, 1.0)];
        let mut heading = random.random_range(-3.0..3.0);
        for _ in 0..3 {
            heading += random.random_range(-0.9..0.9);
            let step = Quat::from_rotation_y(heading) * Vec3::Z * length * random.random_range(0.25..0.36);
            points.push(points[points.len() - 1] + step);
        }
        let path = Path::new(points.clone(), Vec::new());
        let result = solved(&on(&followed(&walk, path.clone(), Fit::Stretch), character), &[]);
        let track = hips(&result);
        assert!(
            stray(&track, &path) < 0.04 && (track[90] - points[3]).with_y(0.0).length() < 0.04,
            "{points:?}"
        );
        assert!(slide(&result, labels(&walk), Vec3::ZERO) < 0.5, "{points:?}");
        assert!((Quat::from_rotation_y(headings(&result)[90]) * Vec3::Z).dot(path.curve().tangent(99.0)) > 0.9);
    }
}

#[test]
fn an_in_place_walk_gets_its_travel_from_its_feet() {
    let still = root_motion(
        &walk(3.0),
        &RootOptions {
            mode: RootMode::InPlace,
            ..RootOptions::default()
        },
    )
    .unwrap();
    let result = followed(&still, bend(), Fit::Stretch);
    assert!(stray(&hips(&result), &bend()) < 0.04 && slide(&result, labels(&still), Vec3::ZERO) < 0.5);
}

#[test]
fn trimming_to_fit_keeps_the_pace() {
    let walk = walk(3.0);
    let speed = hips(&walk)[90].z / 3.0;
    for length in [1.5, 9.0] {
        let result = followed(
            &walk,
            Path::new(vec![Vec3::ZERO, Vec3::X * length], Vec::new()),
            Fit::Trim,
        );
        let reached = hips(&result)[result.frame_count() - 1].x;
        assert!((reached - length.min(3.0 * speed)).abs() < 0.05, "{reached}");
        assert!((reached / result.last_seconds() as f32 / speed - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_climbing_path_carries_the_feet_up() {
    let path = Path::new(vec![Vec3::ZERO, vec3(0.0, 0.9, 3.0)], Vec::new());
    let result = solved(&guided(&walk(3.0), [Kind::Path(path)]), &[]);
    let foot = map(&result).legs[0].foot;
    let soles = underside(&result, foot);
    for frame in (0..90).filter(|&frame| labels(&result)[frame].heel[0]) {
        let ground = 0.3 * (result.pose_world(frame)[foot].translation.z + 0.07).min(3.0);
        assert!(
            (soles[frame] - ground).abs() < 0.02,
            "{frame}: {} for {ground}",
            soles[frame]
        );
    }
}

#[test]
fn timed_points_are_passed_on_time() {
    let path = Path::timed(
        vec![Vec3::ZERO, Vec3::Z * 0.8, vec3(0.5, 0.0, 3.0)],
        vec![0.0, 1.0, 3.0],
    );
    assert!(
        hips(&solved(&guided(&walk(3.0), [Kind::Path(path)]), &[]))[30]
            .with_y(0.0)
            .distance(Vec3::Z * 0.8)
            < 0.04
    );
}

#[test]
fn a_floating_path_keeps_its_length_wherever_the_clip_is() {
    let path = Path {
        floating: true,
        ..Path::new(vec![Vec3::ZERO, Vec3::Z * 3.0], Vec::new())
    };
    let away = move_body(&walk(3.0), |_| Transform::new(Vec3::X * 5.0, Quat::IDENTITY));
    let track = hips(&solved(&on(&guided(&away, [Kind::Path(path)]), &bodies()[1]), &[]));
    assert!(track[0].x > 4.0 && (track[90].z - track[0].z - 3.0).abs() < 0.05);
}

#[test]
fn kept_ends_do_not_move_and_a_second_solve_changes_little() {
    let walk = walk(3.0);
    let end = hips(&walk)[90].with_y(0.0);
    let mut clip = guided(
        &walk,
        [Kind::Path(Path::new(
            vec![Vec3::ZERO, end / 2.0 + Vec3::X * 0.4, end],
            Vec::new(),
        ))],
    );
    assert!(
        solve(
            &mut clip,
            &Options {
                clearance: false,
                keep_start: true,
                keep_end: true,
                props: &[]
            }
        )
        .unwrap()[0]
            .is_met()
    );
    for frame in [0, 90] {
        let [before, after] = [&walk, &clip].map(|it| Clip::new(it.character.clone(), 30.0, it.pose(frame).to_vec()));
        assert!(farthest(&before, &after) < 0.001, "{frame}");
    }
    let once = solved(&guided(&walk, [Kind::Path(bend())]), &[]);
    assert!(farthest(&once, &solved(&once, &[])) < 0.02);
}

#[test]
fn planting_feet_that_skate_does_not_pull_the_hips_off_their_path() {
    let pauses = walk_with(3.0, |time| time.min(1.04) + (time - 2.6).max(0.0));
    let skating = move_body(&pauses, |frame| {
        Transform::new(Vec3::Z * 0.01 * frame as f32, Quat::IDENTITY)
    });
    let path = Path::new(vec![Vec3::ZERO, hips(&skating)[90].with_y(0.0)], Vec::new());
    let (result, reports, _) = tried(&guided(&skating, [Kind::Path(path)]), &[]);
    assert!(
        reports[0].is_met() && (hips(&result)[75].z - hips(&skating)[75].z).abs() < 0.04,
        "{reports:?}"
    );
}

#[test]
fn a_path_that_the_steps_cannot_cover_is_reported() {
    let (_, reports, _) = tried(&guided(&stand(2.0), [Kind::Path(bend())]), &[]);
    assert!(reports[0].problem.as_ref().unwrap().contains("the feet slide"));
}
