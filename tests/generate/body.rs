//! What the arms, the head and the feet do while the body does something else.

use kinegraph_motion::{Clip, contact};

use super::beat;
use crate::edit::fixtures::{at, joint};
use crate::motion::judge::peak;

/// The most degrees that a joint turns on its parent in one frame.
fn fastest(clip: &Clip, name: &str) -> f32 {
    let turn = |frame: usize| clip.pose(frame)[joint(clip, name)].rotation;
    peak((1..clip.frame_count()).map(|frame| turn(frame).angle_between(turn(frame - 1)).to_degrees()))
}

#[test]
fn a_gesture_is_held_through_any_gait() {
    for (seed, gait) in (0..).zip(["walk", "jog", "walk backwards", "sneak"]) {
        let Some(clip) = beat(&format!("{gait} with the left hand on the head"), 90, seed, None) else {
            return;
        };
        let gap = peak((30..90).map(|frame| at(&clip, frame, "hand_l").distance(at(&clip, frame, "head"))));
        assert!(
            gap < 0.3 && at(&clip, 60, "hand_r").y < at(&clip, 60, "neck_01").y,
            "{gait}: {gap}"
        );
    }
}

#[test]
fn a_beckoning_hand_does_not_flip() {
    let Some(clip) = beat("beckon", 120, 0, None) else {
        return;
    };
    assert!(fastest(&clip, "hand_r") < 30.0, "{}", fastest(&clip, "hand_r"));
}

#[test]
fn feet_turn_over_with_the_body() {
    for (seed, text) in (0..).zip(["backflip", "handstand", "cartwheel"]) {
        let Some(clip) = beat(text, 90, seed, None) else { return };
        let foot = joint(&clip, "foot_l");
        let rest = clip.character.skeleton.joints[foot].rest.rotation;
        let farthest = peak(
            clip.poses()
                .map(|pose| pose[foot].rotation.angle_between(rest).to_degrees()),
        );
        assert!(farthest < 95.0, "{text}: {farthest}");
    }
}

#[test]
fn planting_a_straight_leg_does_not_spin_its_thigh() {
    for (seed, text) in (0..).zip(["sprint", "skip", "hop", "sprint"]) {
        let Some(clip) = beat(text, 90, seed, None) else { return };
        let planted = contact::plant(&clip).unwrap().clip;
        for thigh in ["thigh_l", "thigh_r"] {
            assert!(fastest(&planted, thigh) < fastest(&clip, thigh) + 12.0, "{text}");
        }
    }
}
