//! Captures are dirty: jitter, drift and dropouts.

use glam::{Quat, Vec3};
use kinegraph_motion::contact::{label, plant};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, Contacts, Transform, retarget};

use super::gait::turn;
use super::judge::{lowest, map, path, peak, slide};
use crate::edit::fixtures::{is_body, jittered, move_body, walk, walk_with, with_character};

fn unlabelled(clip: Clip) -> Clip {
    Clip { contacts: None, ..clip }
}

fn share_in_contact(labels: &[Contacts]) -> f32 {
    labels.iter().filter(|it| **it != Contacts::default()).count() as f32 / labels.len() as f32
}

#[test]
fn contacts_are_found_through_jitter() {
    let clean = walk(4.0);
    for (seed, degrees) in [(1, 0.5), (2, 1.0), (3, 2.0)] {
        let noisy = unlabelled(jittered(&clean, degrees, seed));
        let labels = label(&noisy).unwrap();
        assert!(
            share_in_contact(&labels) > 0.8,
            "{degrees}: {}",
            share_in_contact(&labels)
        );
        let planted = plant(&noisy).unwrap().clip;
        let skate = slide(&planted, &label(&planted).unwrap(), Vec3::ZERO);
        assert!(skate < 1.0, "{degrees}: {skate} cm/s");
    }
}

#[test]
fn a_walk_that_drifts_up_and_back_comes_down() {
    let rise = |frame: usize| 0.12 * (std::f32::consts::PI * frame as f32 / 240.0).sin().powi(2);
    let drifting = unlabelled(move_body(&walk(8.0), |frame| {
        Transform::new(Vec3::Y * rise(frame), Quat::IDENTITY)
    }));
    let planted = plant(&drifting).unwrap().clip;
    assert!(share_in_contact(&label(&planted).unwrap()) > 0.95);
    assert!(peak(lowest(&planted, |_| true)) < 0.01);
}

#[test]
fn a_hand_that_rolls_past_half_a_turn_makes_no_twist_bone_jump() {
    let mut clip = with_character(&walk_with(1.5, |_| 0.04), |character| {
        character.skeleton.joints[3].rest.translation *= 1.2
    });
    let character = clip.character.clone();
    let arm = &character.humanoid.as_ref().unwrap().arms[0];
    let axis = (path(&clip, arm.hand)[0] - path(&clip, arm.lower)[0]).normalize();
    for (frame, pose) in clip.poses_mut().enumerate() {
        pose[3].translation *= 1.2;
        turn(
            &character,
            pose,
            arm.hand,
            Quat::from_axis_angle(axis, (6.0 * frame as f32).to_radians()),
        );
    }
    let moved = retarget(&clip, &mannequin()).unwrap();
    assert!(!map(&moved).twists.is_empty());
    for joint in (0..moved.joint_count()).filter(|&joint| is_body(&moved, joint)) {
        let steps = (1..46).map(|frame| {
            moved.pose(frame)[joint]
                .rotation
                .angle_between(moved.pose(frame - 1)[joint].rotation)
        });
        assert!(
            peak(steps).to_degrees() < 7.0,
            "{}",
            moved.character.skeleton.joints[joint].name
        );
    }
}
