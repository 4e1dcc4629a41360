//! Pose pins.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::guide::{Kind, take_pose};
use kinegraph_motion::heading::ground_frame;
use kinegraph_motion::{Clip, Transform};

use super::fixtures::*;
use crate::edit::fixtures::{move_body, walk};
use crate::motion::gait::jump;
use crate::motion::judge::{map, peak};

/// The farthest that a joint is from its place in another frame, both seen from their own hips.
pub fn pose_gap(a: &Clip, frame_a: usize, b: &Clip, frame_b: usize) -> f32 {
    let [a, b] = [(a, frame_a), (b, frame_b)].map(|(clip, frame)| {
        let world = clip.pose_world(frame);
        let root = Transform::new(
            world[map(clip).hips].translation,
            ground_frame(&clip.character, &world).rotation,
        );
        map(clip)
            .links()
            .iter()
            .map(|link| (root.inverse() * world[link.0]).translation)
            .collect::<Vec<_>>()
    });
    peak(a.iter().zip(b).map(|(a, b)| a.distance(b)))
}

#[test]
fn a_walk_passes_through_a_crouch_and_a_leap_of_another_rig_with_no_pop() {
    let source = move_body(&on(&jump(), &bodies()[0]), |_| {
        Transform::new(Vec3::X * 3.0, Quat::from_rotation_y(2.0))
    });
    let pins = [(0.5, 1.0), (1.0, 2.5)].map(|(from, at)| Kind::Pose(take_pose(&source, from, at).unwrap()));
    for character in bodies() {
        let plain = on(&walk(4.0), &character);
        let result = solved(&guided(&plain, pins.clone()), &[]);
        let source = on(&source, &character);
        assert!(pose_gap(&result, 30, &source, 15) < 0.01 && pose_gap(&result, 75, &source, 30) < 0.01);
        assert!(
            jolt(&result) < 1.5 * jolt(&plain),
            "{} from {}",
            jolt(&result),
            jolt(&plain)
        );
        assert!((hips(&result)[75] - hips(&plain)[75]).with_y(0.0).length() < 0.02);
        assert!(hips(&result)[75].y > hips(&plain)[75].y + 0.3);
    }
}

#[test]
fn a_standing_body_steps_into_a_stance_and_does_not_slide_there() {
    let pin = Kind::Pose(take_pose(&walk(1.0), 0.55, 1.5).unwrap());
    let result = solved(&guided(&stand(3.0), [pin]), &[]);
    let lifted = underside(&result, map(&result).legs[0].foot);
    assert!(peak(lifted.iter().copied()) > 0.03 && lifted.iter().all(|&height| height > -0.006));
    assert!(jolt(&result) < 40.0, "{}", jolt(&result));
}

#[test]
fn a_placed_pose_is_met_at_its_place() {
    let mut pose = take_pose(&walk(1.0), 0.0, 2.0).unwrap();
    let place = hips(&walk(3.0))[60].with_y(0.0) + vec3(0.3, 0.0, 0.2);
    pose.place = Some(Transform::new(place, Quat::from_rotation_y(0.3)));
    assert!(
        hips(&solved(&guided(&walk(3.0), [Kind::Pose(pose)]), &[]))[60]
            .with_y(0.0)
            .distance(place)
            < 0.01
    );
}

#[test]
fn pins_on_the_first_and_last_frames_are_met_and_a_later_one_is_reported() {
    let pin = |at| Kind::Pose(take_pose(&jump(), 0.5, at).unwrap());
    let (_, reports, _) = tried(&guided(&walk(2.0), [pin(0.0), pin(2.03), pin(2.5)]), &[]);
    assert_eq!(
        reports.iter().map(|report| report.is_met()).collect::<Vec<_>>(),
        [true, true, false]
    );
    let single = Clip::new(bodies()[0].clone(), 30.0, walk(1.0).pose(0).to_vec());
    solved(&guided(&single, [pin(0.0)]), &[]);
}
