//! What the arms, the head and the feet do while the body does something else.

use glam::Vec3;
use kinegraph_motion::{Clip, contact};

use super::{beat, highest, track};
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
fn a_chore_keeps_its_rhythm_and_a_count_is_of_its_strokes() {
    let Some(clip) = beat("hammer a nail four times", 150, 0, None) else {
        return;
    };
    let heights = Vec::from_iter((0..150).map(|frame| at(&clip, frame, "hand_r").y - at(&clip, frame, "neck_01").y));
    let falls = Vec::from_iter((3..150).map(|frame| heights[frame - 3] - heights[frame] > 0.08));
    let strokes = falls[..88].windows(2).filter(|pair| !pair[0] && pair[1]).count();
    assert_eq!(strokes, 4, "{heights:.2?}");
}

#[test]
fn looking_around_goes_to_both_sides() {
    for (seed, gait) in (0..).zip(["walk", "sneak", "stand"]) {
        let Some(clip) = beat(&format!("{gait} looking around"), 150, seed, None) else {
            return;
        };
        let rest = clip.character.skeleton.rest_world()[joint(&clip, "head")].rotation;
        let aside = |frame: usize| (clip.pose_world(frame)[joint(&clip, "head")].rotation * rest.inverse() * Vec3::Z).x;
        assert!(
            peak((0..150).map(aside)) > 0.5 && peak((0..150).map(|it| -aside(it))) > 0.5,
            "{gait}"
        );
    }
}

#[test]
fn a_crouch_is_kept_through_a_strike() {
    for (seed, strike) in (0..).zip(["stab", "slash", "hook"]) {
        let Some(clip) = beat(&format!("{strike} from a crouch"), 60, seed, None) else {
            return;
        };
        assert!(highest(&track(&clip, "pelvis")) < 0.85, "{strike}");
    }
}

#[test]
fn a_combo_does_not_come_to_rest_between_its_strikes() {
    for (seed, text) in (0..).zip(["dash, then slash", "punch, then kick", "slash, then stab"]) {
        let Some(clip) = beat(text, 75, seed, None) else { return };
        let ends = ["hand_l", "hand_r", "foot_l", "foot_r"].map(|name| track(&clip, name));
        let path = |track: &[Vec3]| track.windows(2).map(|it| it[0].distance(it[1])).sum::<f32>();
        let moved = |frame: usize| peak(ends.iter().map(|it| path(&it[frame..=frame + 6])));
        let least = (12..48).map(moved).fold(f32::MAX, f32::min);
        assert!(least > 0.08, "{text}: {least} m in a fifth of a second");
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
