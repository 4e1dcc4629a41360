//! Amounts and several actions in one prompt, and prompts that the model does not know.

use kinegraph_models::director::Request;
use kinegraph_motion::heading::headings;

use super::{attempt, beat, highest, hips, perform, track};

#[test]
fn stated_distances_hold_within_3_percent() {
    let Some(walk) = beat("walk forward", 45, 0, None) else {
        return;
    };
    let cases = [
        ("dash forward 3 meters", 45, 3.0),
        ("dash forward 3 meters", 90, 3.0),
        ("walk 5 m", 90, 5.0),
        ("walk backwards six feet", 90, 1.83),
        ("jump forward 2 metres", 60, 2.0),
        ("run 5 meters then turn around", 150, 5.0),
        ("walk 2 m, then wave", 150, 2.0),
    ];
    for (seed, (text, frames, metres)) in (0..).zip(cases) {
        for after in [None, Some(&walk)] {
            let path = hips(&beat(text, frames, seed, after).unwrap());
            let travelled = (path[frames - 1] - path[0]).with_y(0.0).length();
            assert!((travelled / metres - 1.0).abs() < 0.03, "{text}: {travelled}");
        }
    }
}

#[test]
fn stated_speeds_hold_within_3_percent_through_the_steady_part() {
    let Some(wave) = beat("wave", 45, 0, None) else { return };
    let cases = [
        ("walk forward at 1.5 m/s", 1.5),
        ("run at 4 m/s", 4.0),
        ("walk at 1 m/s, then sit down", 1.0),
    ];
    for (seed, (text, speed)) in (0..).zip(cases) {
        for after in [None, Some(&wave)] {
            let path = hips(&beat(text, 240, seed, after).unwrap());
            for second in path[30..170].windows(31) {
                let found = (second[30] - second[0]).with_y(0.0).length();
                assert!((found / speed - 1.0).abs() < 0.03, "{text}: {found}");
            }
        }
    }
}

#[test]
fn stated_turns_hold_within_3_percent() {
    let cases = [
        ("spin 360 degrees to the left", 360.0),
        ("turn right 90 degrees", -90.0),
        ("turn left 135°", 135.0),
    ];
    for (seed, (text, degrees)) in (0..).zip(cases) {
        let Some(clip) = beat(text, 75, seed, None) else { return };
        let turned = (headings(&clip)[74] - headings(&clip)[0]).to_degrees();
        assert!((turned / degrees - 1.0).abs() < 0.03, "{text}: {turned}");
    }
}

#[test]
fn actions_in_one_prompt_come_in_turn_or_at_once() {
    let Some(in_turn) = beat("walk forward, then sit down", 150, 0, None) else {
        return;
    };
    let path = hips(&in_turn);
    assert!(path[45].z > 1.0 && path[45].y > 0.85 && path[149].y < 0.7);

    let at_once = beat("walk forward while waving the left hand", 90, 0, None).unwrap();
    assert!(hips(&at_once)[89].z > 2.5 && highest(&track(&at_once, "hand_l")[..45]) > 1.5);
}

#[test]
fn a_gesture_keeps_the_stance_that_it_starts_in() {
    let Some(crouch) = beat("crouch down", 75, 0, None) else {
        return;
    };
    assert!(
        highest(&hips(
            &beat("look over the right shoulder", 60, 0, Some(&crouch)).unwrap()
        )) < 0.7
    );
}

#[test]
fn a_wave_swings_as_often_as_it_is_asked_to() {
    for (count, word) in [(2, "twice"), (4, "four times")] {
        let Some(clip) = beat(&format!("wave {word}"), 150, 0, None) else {
            return;
        };
        let hand = track(&clip, "middle_01_r");
        let swings = (4..146).filter(|&at| {
            let is_innermost = hand[at - 4..=at + 4].iter().all(|other| other.x <= hand[at].x);
            is_innermost && hand[at].y > 1.5 && hand[at].x - hand[at + 4].x > 0.05 && hand[at].x - hand[at - 4].x > 0.05
        });
        assert_eq!(swings.count(), count);
    }
}

#[test]
fn what_cannot_be_done_is_said() {
    let warnings = |text| Some(perform(&Request::new(text, 60, 0))?.warnings.join("\n"));
    for (prompt, unknown) in [
        ("ride a horse", "ride a horse"),
        ("walk, then play the guitar", "play the guitar"),
    ] {
        let Some(result) = attempt(&Request::new(prompt, 60, 0)) else {
            return;
        };
        let refusal = result.err().unwrap().to_string();
        assert!(refusal.contains(&format!("does not know \"{unknown}\"")), "{refusal}");
        assert!(refusal.contains("The nearest things"), "{refusal}");
    }
    let refusal = attempt(&Request::new("run 100 meters", 60, 0)).unwrap().err().unwrap();
    assert!(refusal.to_string().contains("must be at least"), "{refusal}");
    assert!(warnings("jump 2 meters high").unwrap().contains("2 meters"));
    assert_eq!(warnings("a tired knight sits down on a bench").unwrap(), "");
}

#[test]
fn one_action_in_two_clauses_stays_one() {
    for text in [
        "crouch down and keep still",
        "walk back and forth",
        "crawl on hands and knees",
        "wave to a friend",
    ] {
        let Some(generated) = perform(&Request::new(text, 60, 0)) else {
            return;
        };
        assert!(!generated.reading.contains(", then "), "{text}: {}", generated.reading);
    }
}
