//! Labelling and planting feet.

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::contact::{label, measure, plant};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, Contacts, Transform, resample, retarget};

use super::gait::{WALK_SPEED, displaced, jump, posed, turn, unlabelled, walk};
use super::judge::{farthest, knee_accelerations, lowest, map, path, peak, slide};
use super::rigs::{self, A_POSE, CARTOON, T_POSE};

fn shifted(clip: &Clip, by: impl Fn(Vec3, f32) -> Vec3) -> Clip {
    displaced(clip, |hips, seconds| Transform {
        translation: hips.translation + by(hips.translation, seconds),
        ..hips
    })
}

/// Plants the clip and asserts every promise against the labels given.
#[track_caller]
fn planted(input: &Clip, labels: &[Contacts]) -> Clip {
    let result = plant(input).unwrap();
    assert_eq!(result.warnings, [""; 0]);
    let clip = result.clip;
    let skate = slide(&clip, labels, Vec3::ZERO);
    assert!(skate < 0.5, "{skate} cm/s");
    let depth = peak(lowest(&clip, |_| true).into_iter().map(|height| -height));
    assert!(depth < 0.005, "{depth} m below the floor");
    let before = knee_accelerations(input);
    let after = knee_accelerations(&clip);
    assert!(
        (0..2).all(|kind| after[kind] <= 1.5 * before[kind] + 0.5),
        "{before:?} became {after:?}"
    );
    clip
}

#[test]
fn clean_motion_barely_changes() {
    let clean = walk(60.0, 170);
    let labels = clean.contacts.as_ref().unwrap();
    let changes = [clean.clone(), unlabelled(&clean)].map(|input| farthest(&clean, &planted(&input, labels)));
    assert!(changes[0] < 0.005 && changes[1] < 0.015, "{changes:?}");
}

#[test]
fn stretched_travel_is_mended_without_labels_and_keeps_its_heel_roll() {
    for (fps, stretch) in [(30.0, 0.1), (120.0, 0.1), (60.0, -0.1)] {
        let clean = walk(fps, (2.8 * fps) as usize);
        let labels = clean.contacts.as_ref().unwrap();
        let stretched = unlabelled(&shifted(&clean, |at, _| at.with_y(0.0) * stretch));
        assert!(slide(&stretched, labels, Vec3::ZERO) > 10.0);
        let mended = planted(&stretched, labels);
        assert!(farthest(&stretched, &mended) < 0.07);
        let pitches = |clip: &Clip| {
            let leg = &map(clip).legs[0];
            let rises: Vec<f32> = path(clip, leg.toes.unwrap())
                .into_iter()
                .zip(path(clip, leg.foot))
                .map(|(toe, ankle)| toe.y - ankle.y + 0.06)
                .collect();
            [peak(rises.iter().copied()), peak(rises.iter().map(|rise| -rise))]
        };
        assert!(
            (0..2).all(|way| pitches(&mended)[way] > 0.75 * pitches(&clean)[way]),
            "{:?}",
            pitches(&mended)
        );
    }
}

#[test]
fn a_raised_and_sloping_ground_is_put_on_zero() {
    let clean = walk(30.0, 140);
    let tilted = Transform::new(Vec3::Y * 0.3, Quat::from_rotation_x(0.03));
    let level = planted(
        &unlabelled(&displaced(&clean, |hips, _| tilted * hips)),
        clean.contacts.as_ref().unwrap(),
    );
    let heights = path(&level, 0).into_iter().zip(path(&clean, 0));
    assert!(peak(heights.map(|(a, b)| (a.y - b.y).abs())) < 0.02);
}

#[test]
fn labelled_skate_is_removed_on_any_rig() {
    let wobble = |_, seconds: f32| {
        vec3(
            (5.0 * seconds).sin(),
            0.4 * (7.0 * seconds).sin(),
            (3.7 * seconds).cos(),
        ) * 0.035
    };
    let skating = shifted(&walk(30.0, 100), wobble);
    let labels = skating.contacts.as_ref().unwrap();
    assert!(measure(&skating).unwrap().mean_slide > 0.12);
    let rigs = [
        (rigs::UE5, A_POSE),
        (rigs::SPARSE, T_POSE),
        (rigs::RIGIFY_GENERATED, CARTOON),
        (rigs::LOOSE_FEET, A_POSE),
    ];
    for character in rigs
        .map(|(rig, build)| rig.character(build))
        .into_iter()
        .chain([mannequin()])
    {
        let clip = planted(&retarget(&skating, &character).unwrap(), labels);
        assert!(measure(&clip).unwrap().mean_slide < 0.005);
        assert!(
            map(&clip)
                .ik
                .iter()
                .all(|one| path(&clip, one.joint)[50].distance(path(&clip, one.leader)[50]) < 1e-5)
        );
    }
}

#[test]
fn planted_feet_stay_planted_at_another_frame_rate() {
    let clip = plant(&retarget(&walk(30.0, 100), &mannequin()).unwrap()).unwrap().clip;
    for fps in [24.0, 60.0, 120.0] {
        let other = resample(&clip, fps);
        assert_eq!(other.frame_count(), (3.3 * fps).round() as usize + 1);
        assert_eq!(other.pose(other.frame_count() - 1), clip.pose(99));
        let skate = slide(&other, other.contacts.as_ref().unwrap(), Vec3::ZERO);
        assert!(skate < 0.2, "{skate} cm/s at {fps}");
    }
}

#[test]
fn a_jump_keeps_its_flight() {
    let labels = label(&jump()).unwrap();
    assert!(
        labels[10].heel[0] && labels[50].toe[1] && labels[22..39].iter().all(|frame| *frame == Contacts::default())
    );
    assert!(farthest(&jump(), &planted(&jump(), &labels)) < 0.005);
}

#[test]
fn an_in_place_loop_stays_in_place_and_closed() {
    let in_place = shifted(&walk(30.0, 31), |_, seconds| {
        vec3(
            0.0,
            0.01 * (std::f32::consts::TAU * seconds).sin(),
            -WALK_SPEED * seconds,
        )
    });
    for input in [unlabelled(&in_place), in_place.clone()] {
        let clip = plant(&input).unwrap().clip;
        assert!(farthest(&input, &clip) < 0.04);
        assert!(slide(&clip, in_place.contacts.as_ref().unwrap(), Vec3::NEG_Z * WALK_SPEED) < 1.0);
        assert!(
            clip.pose_world(0)
                .iter()
                .zip(clip.pose_world(30))
                .all(|(a, b)| a.translation.distance(b.translation) < 1e-3)
        );
        assert!((measure(&clip).unwrap().treadmill_speed - WALK_SPEED).abs() < 0.05);
    }
}

#[test]
fn a_crawl_is_lifted_out_of_the_floor() {
    let character = mannequin();
    let map = character.humanoid.clone().unwrap();
    let crawl = posed(&character, 30.0, 30, |pose, seconds| {
        turn(&character, pose, map.hips, Quat::from_rotation_x(1.57));
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            turn(
                &character,
                pose,
                map.arms[side].upper,
                Quat::from_rotation_z(-1.4 * sign),
            );
            turn(&character, pose, map.legs[side].upper, Quat::from_rotation_x(-1.5));
            turn(&character, pose, map.legs[side].lower, Quat::from_rotation_x(1.9));
        }
        pose[map.hips].translation -=
            character.skeleton.joints[0].rest.rotation.conjugate() * Vec3::Y * (0.5 + 0.06 * seconds);
    });
    assert!(measure(&crawl).unwrap().penetration.value > 0.1);
    let heights = lowest(&plant(&crawl).unwrap().clip, |_| true);
    assert!(
        heights.iter().all(|height| (-0.005..0.02).contains(height)),
        "{heights:?}"
    );
}

#[test]
fn labels_that_cannot_be_honoured_give_a_warning() {
    let always = Contacts {
        heel: [true; 2],
        toe: [true; 2],
    };
    let clip = Clip {
        contacts: Some(vec![always; 80]),
        ..walk(30.0, 80)
    };
    assert!(plant(&clip).unwrap().warnings[0].contains("travels too far"));
}

#[test]
fn the_shortest_clips_are_planted() {
    for (fps, frames) in [(30.0, 1), (30.0, 2), (1.0, 3), (1000.0, 4)] {
        let clip = unlabelled(&walk(fps, frames));
        assert!(farthest(&clip, &plant(&clip).unwrap().clip) < 0.3);
    }
}
