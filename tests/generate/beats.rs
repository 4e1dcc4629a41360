//! What the built-in model makes.

use std::cell::Cell;
use std::fs;

use kinegraph_formats::{ReadOptions, read_clip};
use kinegraph_models::director::{Request, direct};
use kinegraph_models::{Error, Monitor};
use kinegraph_motion::heading::headings;
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::{Clip, contact, stitch};

use super::{MODEL, beat, encoded, highest, hips, jolts, perform, track};
use crate::support::shared;

#[test]
fn a_beat_starts_at_the_origin_and_does_what_it_is_told() {
    let Some(walk) = beat("walk forward", 90, 0, None) else {
        return;
    };
    let path = hips(&walk);
    assert!(path[0].with_y(0.0).length() < 0.01 && headings(&walk)[0].abs() < 0.25);
    assert!(path[89].z > 2.5 && path[89].x.abs() < 0.7, "{}", path[89]);

    let jump = beat("jump", 90, 0, Some(&walk)).unwrap();
    assert!(highest(&hips(&jump)) > 1.1);
    assert!(
        jump.contacts
            .unwrap()
            .iter()
            .any(|it| it.heel == [false; 2] && it.toe == [false; 2])
    );

    for (side, raised, lowered) in [("left", "hand_l", "hand_r"), ("right", "hand_r", "hand_l")] {
        let wave = beat(&format!("wave with the {side} hand"), 90, 0, None).unwrap();
        assert!(
            highest(&track(&wave, raised)) > 1.5 && highest(&track(&wave, lowered)) < 1.2,
            "{side}"
        );
    }
}

#[test]
fn the_seed_alone_decides_the_performance() {
    let Some(first) = beat("dance", 60, 1, None) else {
        return;
    };
    assert_eq!(first, beat("dance", 60, 1, None).unwrap());
    let hand = track(&first, "hand_l");
    let other = track(&beat("dance", 60, 2, None).unwrap(), "hand_l");
    assert!(hand.iter().zip(other).any(|(a, b)| a.distance(b) > 0.1));
}

#[test]
fn every_length_comes_out_whole_and_a_long_walk_never_stumbles() {
    for frames in [15, 31, 152, 153] {
        let Some(clip) = beat("walk forward", frames, 3, None) else {
            return;
        };
        assert_eq!((clip.frame_count(), clip.contacts.unwrap().len()), (frames, frames));
    }
    let path = hips(&beat("walk forward", 900, 3, None).unwrap());
    assert_eq!(path.len(), 900);
    assert!(path.windows(31).all(|second| second[0].distance(second[30]) > 0.7));
    assert!(jolts(&path).iter().all(|&jolt| jolt < 0.02));
}

#[test]
fn a_beat_continues_the_pose_momentum_and_planted_foot_of_another() {
    for (frames, next) in [(60, "wave"), (67, "jump"), (74, "run"), (81, "sit down")] {
        let Some(walk) = beat("walk forward", frames, 4, None) else {
            return;
        };
        let next = beat(next, 90, 5, Some(&walk)).unwrap();
        for joint in ["pelvis", "head", "hand_l", "hand_r", "foot_l", "foot_r"] {
            let joined = [track(&walk, joint), track(&next, joint)].concat();
            let seam = jolts(&joined[frames - 2..frames + 2]);
            // A foot at the bottom of a brisk swing turns as hard as this with no seam at all.
            let limit = jolts(&joined[..frames]).into_iter().fold(0.035, f32::max);
            assert!(
                seam.iter().all(|&jolt| jolt < limit),
                "{joint} after {frames} frames: {seam:?}"
            );
        }
        let last = walk.contacts.unwrap()[frames - 1];
        let first = next.contacts.unwrap()[0];
        let is_down = |side: usize| [last, first].iter().all(|it| it.heel[side] || it.toe[side]);
        assert!(is_down(0) || is_down(1), "after {frames} frames");
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_beat_continues_mocap_on_another_rig_and_frame_rate() {
    for name in ["cmu_02_01_walk", "cmu_09_01_run", "accad_male1_walk"] {
        let path = shared(&format!("samples/bvh/{name}.bvh"));
        let bytes = fs::read(&path).unwrap();
        let (mocap, _) = read_clip("mocap.bvh", &bytes, &ReadOptions::default(), &mut |path| fs::read(path)).unwrap();
        let Some(next) = beat("walk forward", 60, 6, Some(&mocap)) else {
            return;
        };
        let before = hips(&mocap);
        let after = hips(&next);
        let last_step = before[before.len() - 1] - before[before.len() - 1 - (mocap.fps / 30.0).round() as usize];
        let first_step = after[0] - before[before.len() - 1];
        assert!(
            (first_step - last_step).with_y(0.0).length() < 0.25 * last_step.length() + 0.005,
            "{name}"
        );
        assert!(
            wrap_angle(headings(&next)[0] - headings(&mocap).last().unwrap()).abs() < 0.1,
            "{name}"
        );
    }
}

#[test]
fn a_single_pose_can_be_continued() {
    let Some(crouch) = beat("crouch", 90, 0, None) else {
        return;
    };
    let pose = Clip::new(crouch.character.clone(), 24.0, crouch.pose(89).to_vec());
    let heights = hips(&beat("stand up", 90, 0, Some(&pose)).unwrap());
    assert!(heights[0].distance(hips(&pose)[0]) < 0.02 && heights[89].y > 0.85);
}

#[test]
fn cancelling_stops_at_the_next_step() {
    struct Impatient(Cell<u64>);
    impl Monitor for Impatient {
        fn sampled(&self, done: u64, _total: u64) {
            self.0.set(done);
        }
        fn is_cancelled(&self) -> bool {
            self.0.get() >= 2
        }
    }
    let Some(text) = encoded("walk") else { return };
    let monitor = Impatient(Cell::new(0));
    assert!(matches!(
        direct(
            &MODEL.with_encoder(&|_| Ok(text.clone())),
            &Request::new("walk", 900, 0),
            &monitor
        ),
        Err(Error::Cancelled)
    ));
    assert_eq!(monitor.0.get(), 2);
}

#[test]
fn contact_mends_a_generated_shot() {
    for prompts in [
        ["walk forward", "jump", "wave"],
        ["run", "crouch down", "stand up"],
        ["kick", "turn left", "dance"],
    ] {
        let mut beats: Vec<Clip> = Vec::new();
        for (seed, text) in (0..).zip(prompts) {
            let Some(next) = beat(text, 90, seed, beats.last()) else {
                return;
            };
            beats.push(next);
        }
        let shot = stitch(&beats.iter().collect::<Vec<_>>(), 0.35).unwrap();
        let planted = contact::plant(&shot).unwrap().clip;
        let raw = contact::measure(&shot).unwrap();
        let mended = contact::measure(&planted).unwrap();
        assert!(
            mended.mean_slide < 0.005 && mended.penetration.value < 0.002,
            "{prompts:?}: {mended:?}"
        );
        assert!(
            mended.knee_acceleration.value <= 1.5 * raw.knee_acceleration.value,
            "{prompts:?}: {raw:?} {mended:?}"
        );
    }
}

#[test]
fn getting_off_the_floor_keeps_its_manner_and_stands_or_says_that_it_does_not() {
    let Some(fallen) = beat("fall forward", 75, 0, None) else {
        return;
    };
    assert!(track(&fallen, "head")[74].z > 0.5 && hips(&fallen)[74].y < 0.4);
    for seed in 0..3 {
        let request = Request {
            after: Some(&fallen),
            ..Request::new("get up wearily", 90, seed)
        };
        let risen = perform(&request).unwrap();
        assert!(risen.reading.contains("get up (tired)"), "{}", risen.reading);
        assert!(hips(&risen.clip)[89].y > 0.7 || risen.warnings.concat().contains("its feet"));
    }
}
