//! The cases that need no network.

use std::fs;

use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::{Clip, Transform};

use super::super::constraints::keys;
use super::super::features::{self, FEATURES, Frame};
use super::super::observed::{Observed, observe};
use super::super::sampler::{signal_shares, timesteps};
use super::super::smooth_root::smooth_root;
use super::super::soma::{JOINTS, Posture};
use super::{Case, checkpoint, compare, flat, shared};

pub(super) fn matrices(rotations: impl IntoIterator<Item = Quat>) -> Vec<f32> {
    rotations
        .into_iter()
        .flat_map(|rotation| Mat3::from_quat(rotation).transpose().to_cols_array())
        .collect()
}

pub(super) fn positions(joints: impl IntoIterator<Item = Transform>) -> Vec<f32> {
    joints
        .into_iter()
        .flat_map(|joint| joint.translation.to_array())
        .collect()
}

pub(super) fn world(clip: &Clip) -> Vec<Transform> {
    (0..clip.frame_count())
        .flat_map(|frame| clip.pose_world(frame))
        .collect()
}

/// Checks the hips and the 30 joints of raw frames.
pub(super) fn check_joints(case: &Case, raw: &[Frame], allowed: f32) {
    let postures = raw.iter().map(features::decode);
    case.check(
        "expected_root_positions",
        postures.clone().flat_map(|it| it.hips().to_array()),
        allowed,
    );
    case.check(
        "expected_posed_joints",
        positions(postures.flat_map(|it| it.0)),
        allowed,
    );
}

/// As [`check_joints`], with their rotations and contacts.
pub(super) fn check_motion(case: &Case, raw: &[Frame], allowed: f32) {
    check_joints(case, raw, allowed);
    let rotations = raw
        .iter()
        .flat_map(|frame| features::decode(frame).local_rotations().collect::<Vec<_>>());
    case.check("expected_local_rot_mats", matrices(rotations), allowed);
    let contacts = features::decode_clip(raw).contacts.unwrap();
    let flags = contacts
        .iter()
        .flat_map(|it| [it.heel[0], it.toe[0], it.heel[1], it.toe[1]]);
    case.check("expected_foot_contacts", flags.map(f32::from), 0.0);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn smooth_roots() {
    let case = Case::open("smooth_root");
    for frames in [5, 16, 33, 64, 150, 300] {
        let hips: Vec<Vec3> = case
            .rows(&format!("root_{frames}"))
            .into_iter()
            .map(Vec3::from)
            .collect();
        let smooth = smooth_root(&hips.iter().map(|hips| hips.xz()).collect::<Vec<_>>());
        case.check(
            &format!("expected_{frames}"),
            smooth.iter().zip(hips).flat_map(|(it, hips)| [it.x, hips.y, it.y]),
            1e-3,
        );
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn encoding() {
    let case = Case::open("encode");
    let rotation = |rows: &[f32; 9]| Quat::from_mat3(&Mat3::from_cols_array(rows).transpose()).normalize();
    let rotations: Vec<Quat> = case.rows("local_rot_mats").iter().map(rotation).collect();
    let frames = case.rows("root_positions").into_iter().zip(rotations.chunks(JOINTS));
    let postures: Vec<_> = frames
        .map(|(hips, rotations)| Posture::new(hips.into(), rotations))
        .collect();
    case.check("expected_raw_features", flat(&features::encode(&postures)), 1e-3);
    let statistics = checkpoint("tiny-a").statistics;
    let normalised = case
        .rows("expected_raw_features")
        .into_iter()
        .flat_map(|raw| statistics.normalise(&raw));
    case.check("expected_features", normalised, 1e-4);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn decoding() {
    let case = Case::open("decode");
    let statistics = checkpoint("tiny-a").statistics;
    let raw: Vec<Frame> = case
        .rows("features")
        .iter()
        .map(|frame| statistics.restore(frame))
        .collect();
    check_motion(&case, &raw, 2e-5);
    let turns = |joints: Vec<Transform>| matrices(joints.into_iter().map(|joint| joint.rotation));
    case.check(
        "expected_global_rot_mats",
        turns(raw.iter().flat_map(|it| features::decode(it).0).collect()),
        2e-5,
    );
    case.check(
        "expected_smooth_root_pos",
        raw.iter().flat_map(|frame| frame[..3].to_vec()),
        2e-5,
    );
    case.check(
        "expected_global_root_heading",
        raw.iter().flat_map(|frame| frame[3..5].to_vec()),
        2e-5,
    );
    let clip = features::decode_clip(&raw);
    case.check("expected77_posed_joints", positions(world(&clip)), 2e-5);
    case.check("expected77_global_rot_mats", turns(world(&clip)), 2e-5);
    case.check("expected77_local_rot_mats", turns(clip.locals.clone()), 2e-5);
    let flags = clip
        .contacts
        .iter()
        .flatten()
        .flat_map(|it| [0, 1].map(|side| [it.heel[side], it.toe[side], it.toe[side]]));
    case.check("expected77_foot_contacts", flags.flatten().map(f32::from), 0.0);
}

/// The sampler only ever moves features. For the turn, the layout of the columns is what is checked.
#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn moving_and_turning() {
    let case = Case::open("transform");
    let mut moved = case.rows::<FEATURES>("raw_features");
    let mut turned = case.rows::<FEATURES>("raw_features");
    moved
        .iter_mut()
        .for_each(|frame| features::translate(frame, Vec2::from_slice(&case.values("translation"))));
    case.check("expected_translated", flat(&moved), 5e-5);
    let turn = Quat::from_rotation_y(case.number("angle"));
    for frame in &mut turned {
        for column in std::iter::once(0).chain((features::POSITIONS..FEATURES - 4).step_by(3)) {
            (turn * Vec3::from_slice(&frame[column..])).write_to_slice(&mut frame[column..]);
        }
        let heading = &mut frame[features::HEADING..];
        Vec2::from_angle(case.number("angle"))
            .rotate(Vec2::from_slice(heading))
            .write_to_slice(heading);
    }
    case.check("expected_rotated", flat(&turned), 5e-5);
    let after = case
        .rows::<FEATURES>("expected_rotated")
        .into_iter()
        .flat_map(|frame| features::decode(&frame).0);
    let before = case
        .rows::<FEATURES>("raw_features")
        .into_iter()
        .flat_map(|frame| features::decode(&frame).0);
    let expected = positions(before.map(|joint| Transform::new(Vec3::ZERO, turn) * joint));
    compare("turned poses", positions(after), &expected, 5e-5);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn schedules() {
    let case = Case::open("schedule");
    let shares = signal_shares(1000);
    case.check(
        "expected_alpha_bar_base",
        shares.iter().map(|&share| share as f32),
        2e-6,
    );
    for steps in [1, 2, 3, 7, 10, 25, 50, 100, 250, 1000] {
        let timesteps = timesteps(steps, 1000);
        case.check(
            &format!("expected_timesteps_{steps}"),
            timesteps.iter().map(|&step| step as f32),
            0.0,
        );
        case.check(
            &format!("expected_alpha_bar_{steps}"),
            timesteps.iter().map(|&step| shares[step] as f32),
            2e-6,
        );
    }
}

pub(super) fn observe_file(relative: &str, frames: usize) -> Vec<Observed> {
    observe(&keys(&fs::read_to_string(shared(relative)).unwrap()).unwrap(), frames)
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn constraints_of_every_type() {
    let case = Case::open("constraints_all");
    let observed = observe_file("fixtures/constraints_all.json", 24);
    let mask: Vec<f32> = observed.iter().flat_map(|row| row.mask).collect();
    case.check("expected_mask", mask.clone(), 0.0);
    case.check(
        "expected_raw_observed",
        observed.iter().flat_map(|row| row.values),
        2e-5,
    );
    let statistics = checkpoint("tiny-a").statistics;
    let masked = |values: Vec<f32>| {
        values
            .iter()
            .zip(&mask)
            .map(|(value, mask)| value * mask)
            .collect::<Vec<_>>()
    };
    let normalised = masked(
        observed
            .iter()
            .flat_map(|row| statistics.normalise(&row.values))
            .collect(),
    );
    compare(
        "normalised constraints",
        normalised,
        &masked(case.values("expected_observed")),
        1e-3,
    );
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn constraints_of_the_examples() {
    let case = Case::open("constraints_examples");
    for example in [
        "03_full_body_keyframes",
        "04_ee_constraint",
        "05_root_path",
        "07_mixed_constraints",
    ] {
        let observed = observe_file(&format!("examples/{example}/constraints.json"), 300);
        let all = (0..observed.len()).flat_map(|frame| (0..FEATURES).map(move |column| [frame, column]));
        let masked: Vec<_> = all
            .filter(|&[frame, column]| observed[frame].mask[column] == 1.0)
            .collect();
        case.check(
            &format!("expected_index_{}", &example[..2]),
            masked.iter().flatten().map(|&at| at as f32),
            0.0,
        );
        let values = masked.iter().map(|&[frame, column]| observed[frame].values[column]);
        case.check(&format!("expected_value_{}", &example[..2]), values, 2e-5);
    }
}
