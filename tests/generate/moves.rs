//! Whether a whole-body move is all there: its flight, its reach, its way in and its way out.

use glam::Vec3;
use kinegraph_motion::edit::{Checklist, check};
use kinegraph_motion::guide::{Options, plant_guided};
use kinegraph_motion::{Clip, contact};

use super::{beat, highest, track};
use crate::edit::fixtures::at;
use crate::motion::judge::peak;

/// How often something becomes true.
fn times(flags: impl Iterator<Item = bool>) -> usize {
    Vec::from_iter(flags).windows(2).filter(|it| !it[0] && it[1]).count()
}

fn apart(clip: &Clip, frame: usize, from: &str, to: &str) -> Vec3 {
    at(clip, frame, to) - at(clip, frame, from)
}

#[test]
fn a_jog_leaves_the_ground_however_it_is_burdened() {
    for (seed, text) in (0..).zip(["jog", "crouched jog", "jog like an old man", "jog with arms folded"]) {
        let Some(clip) = beat(text, 90, seed, None) else { return };
        let planted = contact::plant(&clip).unwrap().clip;
        let soles = contact::Soles::of(&planted.character).unwrap();
        let is_up = |frame: usize| {
            let pose_world = planted.pose_world(frame);
            let lowest = |side| soles.heel(side, &pose_world).y.min(soles.toe(side, &pose_world).y);
            kinegraph_motion::Side::BOTH.into_iter().all(|side| lowest(side) > 0.02)
        };
        let flights = times((0..90).map(is_up));
        assert!(flights >= 5, "{text}: {flights}");
    }
}

#[test]
fn a_sneak_takes_steps_in_any_manner() {
    for (seed, manner) in (0..).zip(["sadly", "like an old man", "cautiously", "shyly"]) {
        let Some(clip) = beat(&format!("sneak {manner}"), 120, seed, None) else {
            return;
        };
        let leads = |from, to| times((0..120).map(|frame| apart(&clip, frame, from, to).z > 0.1));
        assert!(leads("foot_l", "foot_r") + leads("foot_r", "foot_l") >= 3, "{manner}");
    }
}

#[test]
fn three_punches_are_three_straight_arms() {
    for seed in 0..6 {
        let Some(clip) = beat("punch three times", 120, seed, None) else {
            return;
        };
        let blows = |side: &str| {
            let arm = |frame| apart(&clip, frame, &format!("upperarm_{side}"), &format!("hand_{side}"));
            times((0..120).map(|frame| arm(frame).with_y(0.0).length() > 0.44))
        };
        assert_eq!([blows("l"), blows("r")], [0, 3], "seed {seed}");
    }
}

#[test]
fn a_low_kick_goes_out_at_about_the_height_of_a_knee() {
    for (seed, text) in (0..).zip(["kick low", "a low side kick", "kick low"]) {
        let Some(clip) = beat(text, 60, seed, None) else { return };
        let top = highest(&track(&clip, "foot_r"));
        let is_up = |&frame: &usize| at(&clip, frame, "foot_r").y > 0.3;
        let out = |frame| apart(&clip, frame, "thigh_r", "foot_r").with_y(0.0).length();
        let reach = peak((0..60).filter(is_up).map(out));
        assert!(top < 0.75 && reach > 0.55, "{text}: {top} m up, {reach} m out");
    }
}

#[test]
fn a_pace_changes_the_rhythm_of_a_gesture() {
    let claps = |text: &str| {
        let clip = beat(text, 150, 0, None)?;
        let gaps = Vec::from_iter((30..150).map(|frame| apart(&clip, frame, "hand_l", "hand_r").length()));
        let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
        Some(times(gaps.iter().map(|&gap| gap < mean)))
    };
    let Some(plain) = claps("clap") else { return };
    let [slow, fast] = ["clap slowly", "clap quickly"].map(|text| claps(text).unwrap());
    assert!(slow + 1 < plain && plain + 1 < fast, "{slow}, {plain}, {fast}");
}

#[test]
fn a_walker_bends_the_knees_to_get_down_to_the_floor() {
    let Some(walk) = beat("walk", 60, 0, None) else { return };
    for (seed, text) in (0..).zip(["do push-ups", "crawl", "meditate"]) {
        let clip = beat(text, 120, seed, Some(&walk)).unwrap();
        let down = (0..120).find(|&frame| at(&clip, frame, "pelvis").y < 0.55).unwrap();
        let feet = apart(&clip, down, "pelvis", "foot_l").midpoint(apart(&clip, down, "pelvis", "foot_r"));
        assert!(feet.with_y(0.0).length() < 0.35, "{text}: {feet}");
    }
}

#[test]
fn one_who_falls_forward_lies_ahead_and_gets_back_up() {
    for seed in 0..3 {
        let Some(fall) = beat("fall forward", 75, seed, None) else {
            return;
        };
        let head = at(&fall, 74, "head");
        assert!(head.y < 0.4 && head.z > 1.0, "seed {seed}: {head}");
        let rise = beat("get up", 120, seed, Some(&fall)).unwrap();
        assert!(at(&rise, 119, "pelvis").y > 0.85, "seed {seed}");
    }
}

#[test]
fn hard_moves_out_of_a_walk_pass_check() {
    let Some(walk) = beat("walk", 60, 0, None) else { return };
    let moves = [
        "roll to the left",
        "low sweep kick",
        "dash",
        "dodge",
        "backflip",
        "dance ballet",
    ];
    for (seed, text) in (10..).zip(moves) {
        let clip = beat(text, 90, seed, Some(&walk)).unwrap();
        let options = Options {
            clearance: true,
            ..Options::default()
        };
        let planted = plant_guided(&clip, &options).unwrap().0.clip;
        let findings = check(&planted, &Checklist::default()).unwrap();
        assert!(findings.iter().all(|it| it.passed), "{text}: {findings:#?}");
    }
}

#[test]
fn a_count_of_knocks_is_of_raps() {
    let Some(clip) = beat("knock on the door four times", 120, 0, None) else {
        return;
    };
    let ahead = Vec::from_iter((0..120).map(|frame| apart(&clip, frame, "upperarm_r", "hand_r").z));
    let raps = times((15..119).map(|frame| ahead[frame] > 0.25 && ahead[frame] - ahead[frame + 1] > 0.004));
    assert!((3..=5).contains(&raps), "{raps}: {ahead:.2?}");
}

#[test]
fn a_hit_goes_straight_into_the_fall() {
    for seed in 0..3 {
        let Some(clip) = beat("take a hit, then fall over", 90, seed, None) else {
            return;
        };
        assert!(at(&clip, 50, "pelvis").y < 0.5, "seed {seed}");
    }
}
