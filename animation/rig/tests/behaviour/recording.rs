//! Recording poses, and reading them back.

use std::fs;

use kinegraph_motion::mannequin::mannequin;
use kinegraph_rig::Handle::*;
use kinegraph_rig::{Error, Limbs, Poser, Recording, State, folder};
use tempfile::tempdir;

use crate::fixtures::*;

#[test]
fn the_initial_pose_and_each_completed_one_are_frames_of_one_take() {
    let folder = tempdir().unwrap();
    let mut poser = poser();
    drag(&mut poser, Hips, [0.0, -0.1, 0.0]);
    poser
        .start_recording(&folder.path().join("new/a.jsonl"), 12, 24.0)
        .unwrap();
    let mut poses = vec![world(&poser)];
    assert_eq!(poser.recorded(), Some((12, 1)));
    for count in 2..5 {
        poser.begin_drag(LeftHand).unwrap();
        for _ in 0..3 {
            poser
                .drag_to(place(&poser, LeftHand) + glam::Vec3::new(-0.04, 0.0, 0.05), None)
                .unwrap();
        }
        assert_eq!(poser.recorded(), Some((12, count - 1)));
        poser.end_drag().unwrap();
        assert_eq!(poser.recorded(), Some((12, count)));
        poses.push(world(&poser));
    }
    poser.begin_drag(Head).unwrap();
    poser.drag_to(glam::Vec3::ONE, None).unwrap();
    let take = poser.stop_recording().unwrap().take;
    assert_eq!(
        (take.start, take.frames, take.fps, take.active, poser.state()),
        (12, 4, 24.0, false, State::Posing)
    );
    let clip = take.play(&mannequin(), Limbs::Ik).unwrap().clip;
    let [hand, follower] = ["hand_l", "ik_hand_l"].map(|name| joint(&mannequin(), name));
    for (frame, pose) in poses.iter().enumerate() {
        let played = clip.pose_world(frame);
        assert!(pose_gap(&played[hand..=hand], &pose[hand..=hand]) < 0.1 * MILLIMETRE);
        assert!(played[follower].translation.distance(played[hand].translation) < 0.1 * MILLIMETRE);
    }
    assert_says(poser.stop_recording(), "nothing is being recorded");
}

#[test]
fn edits_are_refused_while_recording_and_while_baking() {
    let folder = tempdir().unwrap();
    let mut poser = poser();
    let copied = poser.copy().unwrap();
    let attempts = |poser: &mut Poser| {
        [
            poser.copy().map(drop),
            poser.paste(&copied),
            poser.clear(),
            poser.restore(),
            poser.set_base(),
            poser.set_manual(true),
        ]
    };
    poser.start_recording(&folder.path().join("a"), 0, 30.0).unwrap();
    drag(&mut poser, Head, [0.0, -0.1, 0.2]);
    let visible = poser.pose().to_vec();
    for words in ["while recording", "being baked"] {
        for attempt in attempts(&mut poser) {
            assert!(
                matches!(&attempt, Err(Error::Refused(why)) if why.contains(words)),
                "{attempt:?}"
            );
        }
        assert_says(poser.start_recording(&folder.path().join("b"), 0, 30.0), words);
        assert_eq!((poser.pose(), pinned(&poser)), (&visible[..], vec![Head]));
        assert_eq!(poser.end_capture().unwrap().frame_count(), 2);
    }
    assert_says(poser.begin_drag(Head), "being baked");
    poser.finish_recording();
    assert!(attempts(&mut poser).iter().all(Result::is_ok));
}

#[test]
fn a_crash_at_any_byte_loses_no_finished_frame() {
    let folder = tempdir().unwrap();
    let mut poser = poser();
    let path = folder.path().join("a");
    poser.start_recording(&path, -3, 30.0).unwrap();
    drag(&mut poser, Head, [0.0, -0.1, 0.2]);
    let two_frames = fs::read(&path).unwrap().len();
    drag(&mut poser, Hips, [0.0, -0.1, 0.0]);
    let bytes = fs::read(&path).unwrap();
    let head = place(&poser, Head);
    let whole = folder::read(&path, Recording::read).unwrap();
    assert_eq!((whole.start, whole.frame_count(), whole.is_cut_short), (-3, 3, false));
    assert!(at(&whole.clip(&mannequin()).unwrap(), 2, "head").distance(head) < 1e-6);
    for end in (two_frames + 1..two_frames + 200).chain([bytes.len() - 2]) {
        let cut = Recording::read(&bytes[..end]).unwrap();
        assert_eq!((cut.frame_count(), cut.is_cut_short), (2, true), "{end}");
    }
}

#[test]
fn a_recording_never_replaces_a_file_and_refuses_what_it_cannot_play() {
    let folder = tempdir().unwrap();
    let mut poser = poser();
    let [old, new] = ["old", "new"].map(|name| folder.path().join(name));
    fs::write(&old, "mine").unwrap();
    assert_says(poser.start_recording(&old, 0, 30.0), "never replaces a file");
    assert_says(poser.start_recording(&new, 0, 0.0), "`fps` must be");
    assert_eq!(
        (fs::read(&old).unwrap(), poser.state()),
        (b"mine".to_vec(), State::Posing)
    );
    poser.start_recording(&new, 0, 30.0).unwrap();
    poser.record_pose().unwrap();
    let text = fs::read_to_string(&new).unwrap();
    assert_says(
        Recording::read(text.as_bytes()).unwrap().clip(&awkward()),
        "recorded on another character",
    );
    assert_says(
        Recording::read(text.replace("\"format\":1", "\"format\":2").as_bytes()),
        "update Kinegraph",
    );
    assert_says(
        Recording::read(text.replacen("\n[[", "\n[x[", 1).as_bytes()),
        "line 2, column 2",
    );
    assert_says(Recording::read(b"mine"), "this is not a recording");
}
