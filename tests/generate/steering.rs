//! Guides steer the sampler itself: these look at its output before the solver has made them exact.

use glam::Vec3;
use kinegraph_models::director::Request;
use kinegraph_motion::guide::{Guide, Kind, Options, Part, Path, Reach, solve, take_pose};
use kinegraph_motion::heading::{ground_frame, headings};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::{Clip, Side, contact};

use super::{beat, hips, jolts, perform, track};

fn steered(text: &str, frames: usize, seed: u64, kind: Kind) -> Option<Clip> {
    let guides = [Guide::new(kind)];
    let mut request = Request::new(text, frames, seed);
    request.guides = &guides;
    Some(perform(&request)?.clip)
}

#[test]
fn a_path_is_walked_facing_along_it_on_feet_that_hold() {
    let corner = [[0.0, 0.0], [0.0, 2.0], [2.0, 3.0], [4.0, 3.0]];
    for (text, frames, points) in [
        ("walk", 150, &corner[..]),
        ("run", 60, &corner),
        ("sneak", 120, &corner[..2]),
    ] {
        let path = Path::new(points.iter().map(|&[x, z]| Vec3::new(x, 0.0, z)).collect(), Vec::new());
        let curve = path.curve();
        let end = path.points[points.len() - 1];
        let mut slides = Vec::new();
        for seed in 0..4 {
            let Some(mut clip) = steered(text, frames, seed, Kind::Path(path.clone())) else {
                return;
            };
            for (at, heading) in hips(&clip).into_iter().zip(headings(&clip)) {
                let along = curve.nearest(at, 0.0, curve.length());
                let tangent = curve.tangent(along);
                assert!(at.with_y(0.0).distance(curve.point(along)) < 0.1, "{text}: {at}");
                assert!(wrap_angle(heading - tangent.x.atan2(tangent.z)).abs() < 0.7, "{text}");
            }
            assert!(hips(&clip)[frames - 1].with_y(0.0).distance(end) < 0.1, "{text}");
            slides.push(contact::measure(&clip).unwrap().mean_slide);

            clip.guides = vec![Guide::new(Kind::Path(path.clone()))];
            assert!(
                solve(&mut clip, &Options::default()).unwrap()[0].after < 0.04,
                "{text}, seed {seed}"
            );
            let slide = contact::measure(&clip).unwrap().mean_slide;
            assert!(slide < 0.005, "{text}, seed {seed}: {slide}");
        }
        assert!(slides.iter().sum::<f32>() / 4.0 < 0.4, "{text}: {slides:?}");
    }
}

#[test]
fn a_pinned_pose_draws_the_motion_to_it() {
    let Some(source) = beat("wave with the left hand", 90, 3, None) else {
        return;
    };
    let pinned = steered("stand still", 90, 0, Kind::Pose(take_pose(&source, 2.0, 1.5).unwrap())).unwrap();
    let hand = |clip: &Clip, frame: usize| {
        ground_frame(&clip.character, &clip.pose_world(frame))
            .inverse()
            .transform_point(track(clip, "hand_l")[frame])
    };
    let miss = |clip: &Clip| hand(clip, 45).distance(hand(&source, 60));
    assert!(
        miss(&pinned) < 0.6 * miss(&beat("stand still", 90, 0, None).unwrap()),
        "{}",
        miss(&pinned)
    );
}

#[test]
fn a_far_reach_is_walked_to_and_touched() {
    let table = Vec3::new(1.0, 0.85, 2.5);
    let reach = Reach::new(Part::Hand(Side::Right), table, 3.5, 5.0);
    let Some(clip) = steered("put a hand on the table", 150, 0, Kind::Reach(reach)) else {
        return;
    };
    assert!(
        track(&clip, "hand_r")[110..]
            .iter()
            .all(|hand| hand.distance(table) < 0.25)
    );
    assert!(jolts(&hips(&clip)).iter().all(|&jolt| jolt < 0.02));
}

#[test]
fn a_seat_is_walked_to_turned_at_and_sat_on() {
    let seat = Vec3::new(0.0, 0.45, 2.5);
    let reach = Reach::new(Part::Hips, seat, 5.0, 6.0);
    let Some(clip) = steered("walk to the chair and sit down", 180, 0, Kind::Reach(reach)) else {
        return;
    };
    assert!(hips(&clip)[60].y > 0.85 && hips(&clip)[170].distance(seat + 0.1 * Vec3::Y) < 0.12);
    assert!(wrap_angle(headings(&clip)[170]).abs() > 2.6);
}

#[test]
fn both_feet_on_a_step_leave_the_body_standing_tall() {
    let sole = |side, x, start| {
        Guide::new(Kind::Reach(Reach::new(
            Part::Foot(side),
            Vec3::new(x, 0.3, 0.8),
            start,
            3.0,
        )))
    };
    let guides = [sole(Side::Right, -0.1, 1.0), sole(Side::Left, 0.1, 1.8)];
    let mut request = Request::new("step up onto the box", 90, 0);
    request.guides = &guides;
    let Some(mut clip) = perform(&request).map(|generated| generated.clip) else {
        return;
    };
    clip.guides.extend(guides.clone());
    assert!(
        solve(&mut clip, &Options::default())
            .unwrap()
            .iter()
            .all(|report| report.is_met())
    );
    assert!(hips(&clip)[89].y > 1.15, "{}", hips(&clip)[89]);
}
