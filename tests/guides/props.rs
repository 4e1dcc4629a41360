//! Standing on props, and staying out of them.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::contact::plant;
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Clip, Transform};

use super::fixtures::*;
use crate::edit::fixtures::{move_body, walk};
use crate::motion::judge::{self, farthest, map, slide};

/// The height of the sole in each frame in which either foot stands flat, with the place of its ankle.
fn stances(clip: &Clip) -> Vec<(f32, Vec3)> {
    let of_side = |side: usize| {
        let foot = map(clip).legs[side].foot;
        let soles = underside(clip, foot);
        let ankles = judge::path(clip, foot);
        let stands = move |&frame: &usize| labels(clip)[frame].heel[side] && labels(clip)[frame].toe[side];
        (0..clip.frame_count())
            .filter(stands)
            .map(move |frame| (soles[frame], ankles[frame]))
    };
    (0..2).flat_map(of_side).collect()
}

/// Whether any joint of the hands or the feet is ever inside a box.
fn enters(clip: &Clip, low: Vec3, high: Vec3) -> bool {
    let hands = map(clip)
        .arms
        .iter()
        .flat_map(|arm| arm.fingers.concat().into_iter().chain([arm.hand]));
    let mut joints = hands.chain(map(clip).legs.iter().flat_map(|leg| [leg.foot, leg.toes.unwrap()]));
    joints.any(|joint| {
        judge::path(clip, joint)
            .iter()
            .any(|at| at.cmpgt(low).all() && at.cmplt(high).all())
    })
}

#[test]
fn a_level_walk_goes_over_a_box_however_its_faces_are_wound() {
    let low = vec3(-1.0, 0.0, 1.2);
    let high = vec3(1.0, 0.25, 2.9);
    let walk = walk(4.0);
    let mut inside_out = block(low, high);
    let mut open = block(low, high);
    inside_out.appearance.meshes[0]
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.swap(0, 1));
    open.appearance.meshes[0].triangles.drain(4..6);
    for prop in [block(low, high), inside_out, open] {
        let result = solved(&walk, &[&prop]);
        let heights: Vec<f32> = stances(&result).into_iter().map(|stance| stance.0).collect();
        assert!(
            heights
                .iter()
                .all(|height| height.abs().min((height - 0.25).abs()) < 0.002),
            "{heights:?}"
        );
        assert!(heights.iter().filter(|&&height| height > 0.2).count() > 30 && !enters(&result, low, high));
        assert!(
            slide(&result, labels(&walk), Vec3::ZERO) < 0.5 && farthest(&result, &solved(&result, &[&prop])) < 0.05
        );
    }
}

#[test]
fn stairs_are_climbed_and_a_ramp_tilts_the_feet() {
    let step = |at: u8| {
        block(
            vec3(-1.0, 0.0, 0.6 + 0.55 * f32::from(at)),
            vec3(1.0, 0.17 * f32::from(at + 1), 6.0),
        )
    };
    let stairs: Vec<Prop> = (0..5).map(step).collect();
    let result = solved(&walk(4.0), &stairs.iter().collect::<Vec<_>>());
    assert!(
        stances(&result)
            .iter()
            .all(|(height, _)| (height / 0.17 - (height / 0.17).round()).abs() < 0.02)
    );
    assert!((hips(&result)[120].y - hips(&walk(4.0))[120].y - 0.85).abs() < 0.06);

    let tilt = Quat::from_rotation_x(-0.2);
    let ramp =
        block(vec3(-1.0, -0.2, -1.0), vec3(1.0, 0.0, 6.0)).placed(Vec3::ONE, Transform::new(Vec3::Y * 0.2, tilt));
    let result = solved(&walk(3.0), &[&ramp]);
    let ankle_height = stances(&walk(1.0))[0].1.y;
    for (_, ankle) in stances(&result) {
        assert!(
            ((tilt.conjugate() * (ankle - Vec3::Y * 0.2)).y - ankle_height).abs() < 0.004,
            "{ankle}"
        );
    }
}

#[test]
fn a_clip_that_is_all_on_a_platform_stays_on_it() {
    let raised = move_body(&walk(2.0), |_| Transform::new(Vec3::Y * 1.53, Quat::IDENTITY));
    let result = solved(
        &Clip {
            contacts: None,
            ..raised
        },
        &[&block(vec3(-2.0, 0.0, -2.0), vec3(2.0, 1.5, 5.0))],
    );
    assert!(stances(&result).iter().all(|(height, _)| (height - 1.5).abs() < 0.002));
}

#[test]
fn hands_and_feet_go_round_what_is_in_their_way() {
    let counter = (vec3(0.17, 0.6, 1.0), vec3(1.0, 0.95, 2.0));
    let kerb = (vec3(-1.0, 0.0, 1.75), vec3(1.0, 0.15, 1.8));
    let wall = (vec3(0.12, 0.0, 0.5), vec3(1.0, 0.55, 2.5));
    for (low, high) in [counter, kerb, wall] {
        assert!(enters(&walk(3.0), low - 0.03, high), "{low}");
        assert!(!enters(&solved(&walk(3.0), &[&block(low, high)]), low, high), "{low}");
    }
}

#[test]
fn a_prop_out_of_the_way_changes_nothing() {
    let overhead = block(vec3(-1.0, 2.2, 0.0), vec3(1.0, 2.3, 3.0));
    assert_eq!(
        solved(&walk(2.0), &[&overhead]).locals,
        plant(&walk(2.0)).unwrap().clip.locals
    );
}
