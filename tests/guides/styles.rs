//! Each field of a style has its effect.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::edit::trim;
use kinegraph_motion::{Clip, Contacts, Style, Transform, stitch};

use super::fixtures::*;
use crate::edit::fixtures::{move_body, walk};
use crate::motion::gait::turn;
use crate::motion::judge::map;

fn styled(clip: &Clip, style: Style) -> Clip {
    Clip {
        style: style.into(),
        ..clip.clone()
    }
}

fn creeping(clip: &Clip, speed: f32) -> Clip {
    move_body(clip, |frame| {
        Transform::new(Vec3::X * speed * frame as f32 / 30.0, Quat::IDENTITY)
    })
}

#[test]
fn grip_plants_creeping_feet_and_lets_skidding_ones_go() {
    let planted = |clip: &Clip, grip| {
        let result = tried(
            &styled(
                clip,
                Style {
                    grip,
                    ..Style::default()
                },
            ),
            &[],
        )
        .0;
        labels(&result).iter().filter(|label| label.heel[0]).count()
    };
    let unlabelled = Clip {
        contacts: Some(vec![Contacts::default(); 16]),
        ..creeping(&stand(0.5), 0.2)
    };
    assert_eq!([0.9, 1.0, 2.0].map(|grip| planted(&unlabelled, grip)), [0, 16, 16]);
    assert_eq!(
        [1.0, 0.4].map(|grip| planted(&creeping(&stand(0.5), 0.25), grip)),
        [16, 0]
    );
}

#[test]
fn a_stiff_body_leans_less() {
    let clip = guided(
        &stand(2.0),
        [reach(RIGHT_HAND, vec3(-0.2, 1.1, 0.85), [1.0, 1.5], None)],
    );
    let [supple, stiff] = [0.5, 2.5].map(|stiffness| {
        let result = solved(
            &styled(
                &clip,
                Style {
                    stiffness,
                    ..Style::default()
                },
            ),
            &[],
        );
        result.pose_world(35)[map(&result).head].translation.z - hips(&result)[35].z
    });
    assert!(supple > stiff + 0.08, "{supple} {stiff}");
}

#[test]
fn a_hand_on_the_floor_is_held_only_where_hands_plant() {
    let down = solved(
        &guided(
            &stand(1.0),
            [reach(RIGHT_HAND, vec3(-0.25, 0.0, 0.45), [0.0, 1.0], None)],
        ),
        &[],
    );
    let mut sliding = Clip {
        guides: Vec::new(),
        ..down.clone()
    };
    for (frame, pose) in sliding.poses_mut().enumerate() {
        turn(
            &down.character,
            pose,
            map(&down).arms[1].upper,
            Quat::from_rotation_x(0.003 * frame as f32),
        );
    }
    let [free, held] = [false, true].map(|hands_plant| {
        let result = solved(
            &styled(
                &sliding,
                Style {
                    hands_plant,
                    ..Style::default()
                },
            ),
            &[],
        );
        drift(&result, map(&result).arms[1].hand, 0..=30)
    });
    assert!(free > 0.03 && held < 0.001, "{free} {held}");
}

#[test]
fn each_beat_keeps_its_style() {
    let firm = Style {
        grip: 2.0,
        ..Style::default()
    };
    let joined = stitch(&[&walk(1.0), &styled(&walk(1.0), firm), &walk(1.0)], 0.35).unwrap();
    let cut = trim(&joined, 0.5, None).unwrap();
    assert_eq!(
        [0.4, 0.6, 1.5, 1.6].map(|seconds| cut.style.at(seconds).grip),
        [1.0, 2.0, 2.0, 1.0]
    );
}
