//! Joining clips.

use glam::{Quat, Vec3};
use kinegraph_motion::heading::headings;
use kinegraph_motion::{Beat, Clip, StitchError, Transform, retarget, stitch};

use super::gait::{displaced, jump, posed, walk};
use super::judge::{farthest, map, path, peak};
use super::rigs::{self, A_POSE, T_POSE};

fn part(clip: &Clip, frames: std::ops::Range<usize>) -> Clip {
    Clip::new(
        clip.character.clone(),
        clip.fps,
        frames.flat_map(|frame| clip.pose(frame).to_vec()).collect(),
    )
}

/// The largest change in any joint's velocity, in metres a second, over these frames.
fn jolt(clip: &Clip, frames: std::ops::Range<usize>) -> f32 {
    peak(map(clip).links().into_iter().map(|(joint, _)| {
        let path = path(clip, joint);
        peak(
            frames
                .clone()
                .map(|at| (path[at + 1] - path[at]).distance(path[at] - path[at - 1]) * clip.fps as f32),
        )
    }))
}

#[test]
fn one_motion_cut_in_two_is_joined_unchanged() {
    let whole = walk(30.0, 60);
    for cut in 15..45 {
        let joined = stitch(&[&part(&whole, 0..cut), &part(&whole, cut..60)], 0.35).unwrap();
        assert!(farthest(&whole, &joined) < 0.01, "{cut}: {}", farthest(&whole, &joined));
    }
}

#[test]
fn clips_of_other_rigs_rates_and_places_join_smoothly() {
    let turned = displaced(&walk(60.0, 100), |hips, _| {
        Transform::new(Vec3::X * 7.0, Quat::from_rotation_y(3.0)) * hips
    });
    let first = retarget(&turned, &rigs::UE5.character(A_POSE)).unwrap();
    let joined = stitch(&[&first, &jump(), &walk(120.0, 121)], 0.35).unwrap();
    let spans: Vec<(usize, usize)> = joined.beats.iter().map(|beat| (beat.start, beat.end)).collect();
    assert_eq!(spans, [(0, 100), (100, 219), (219, 280)]);
    assert_eq!(
        (
            joined.contacts.as_ref().unwrap().len(),
            &joined.locals[..first.locals.len()]
        ),
        (280, &first.locals[..])
    );
    let natural = jolt(&first, 1..99);
    assert!(jolt(&joined, 98..110) < 1.5 * natural && jolt(&joined, 217..230) < 1.5 * natural);
    assert!(jolt(&stitch(&[&first, &jump()], 0.0).unwrap(), 98..102) > 10.0 * natural);
    assert!(headings(&joined).iter().all(|heading| (heading - 3.0).abs() < 0.2));
    assert!(path(&joined, 0).iter().all(|root| root.length() < 1e-6));
}

#[test]
fn root_motion_carries_on_from_clip_to_clip() {
    let character = rigs::UE4.character(T_POSE);
    let glide = posed(&character, 30.0, 30, |pose, seconds| pose[0].translation.z += seconds);
    let joined = stitch(&[&glide, &glide], 0.35).unwrap();
    assert!(
        path(&joined, 0)
            .iter()
            .enumerate()
            .all(|(frame, root)| (root.z - frame as f32 / 30.0).abs() < 1e-3)
    );
}

#[test]
fn markers_are_kept_and_single_frames_join() {
    let pose = Clip {
        beats: vec![Beat::new("hold", 0..1)],
        ..walk(30.0, 1)
    };
    let joined = stitch(&[&pose, &pose, &walk(30.0, 2)], 0.35).unwrap();
    assert_eq!(
        joined.beats.iter().map(|beat| &beat.name[..]).collect::<Vec<_>>(),
        ["hold", "hold", "clip 3"]
    );
    assert!(jolt(&joined, 1..3) < 5.0);
    assert_eq!(stitch(&[], 0.35), Err(StitchError::Empty));
}
