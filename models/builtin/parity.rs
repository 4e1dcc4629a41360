//! Compares both backends, and the feature arithmetic, with what PyTorch and NumPy gave.
//!
//! `python -m train.parity` writes the fixture.

use glam::Vec3;
use serde::Deserialize;

use super::features::{self, FEATURES, Frame};
use super::sampler::{Given, Sampler};
use super::*;
use crate::{Error, encode_text};

#[derive(Deserialize)]
struct Fixture {
    prompt: String,
    states: Vec<f32>,
    /// Of a run to the left.
    terms: Vec<f32>,
    /// For each frame, whether its trajectory, its pose and each reaching joint are given.
    given: Vec<[bool; 7]>,
    reaches: Vec<f32>,
    /// A sample with nothing given, which also supplies the given values of the next.
    free: Vec<f32>,
    constrained: Vec<f32>,
    /// The joints of `free` in its last frame.
    last_positions: Vec<f32>,
    /// `free`, decoded and encoded again.
    encoded: Vec<f32>,
}

fn fixture() -> Fixture {
    serde_json::from_str(include_str!("../fixtures/pytorch.json")).unwrap()
}

pub(super) fn skip_without(tool: &str, cause: Error) {
    assert!(
        std::env::var_os("KINEGRAPH_REQUIRE_TOOLS").is_none(),
        "{tool} is required: {cause}"
    );
    eprintln!("skipped, for want of {tool}: {cause}");
}

/// Python's sine differs in the last bit, so the stand-in for noise is made of whole numbers.
fn noise(frames: usize) -> Vec<Frame> {
    let value = |index: usize| (index.pow(3) % 10007 * 7919 % 10007) as f32 / 10007.0 * 3.5 - 1.75;
    (0..frames)
        .map(|frame| std::array::from_fn(|feature| value(frame * FEATURES + feature)))
        .collect()
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    let worst = actual
        .iter()
        .zip(expected)
        .map(|(a, b)| (a - b).abs())
        .max_by(f32::total_cmp)
        .unwrap();
    assert!(worst < tolerance, "differs by {worst}");
}

fn assert_matches_pytorch(backend: Backend) {
    let fixture = fixture();
    let model = Model::load(&Weights::builtin(), backend).unwrap();
    let encode = |_: &str| Ok(TextEncoding(fixture.states.clone()));
    let terms = model.terms(&model.reader.read(&fixture.prompt, &encode).unwrap().0[0].action);
    assert_eq!(terms, fixture.terms);

    let sampler = Sampler::new(&model, &terms, LIMITS.steps, LIMITS.guidance).unwrap();
    let sample = |given: &[Given]| sampler.sample(noise(given.len()), given, || Ok(())).unwrap();
    assert_close(
        sample(&vec![Given::NOTHING; fixture.given.len()]).as_flattened(),
        &fixture.free,
        1e-3,
    );
    let known = fixture.free.as_chunks().0.iter().rev().zip(&fixture.given);
    let given =
        known
            .zip(fixture.reaches.chunks(15))
            .map(|((&features, &[trajectory, pose, ref masks @ ..]), places)| {
                let reaches = std::array::from_fn(|part| masks[part].then(|| Vec3::from_slice(&places[3 * part..])));
                Given {
                    features,
                    trajectory,
                    pose,
                    reaches,
                }
            });
    let given: Vec<_> = given.collect();
    assert_close(sample(&given).as_flattened(), &fixture.constrained, 1e-3);

    match encode_text(&fixture.prompt, backend, &()) {
        Ok(encoding) => assert_close(&encoding.0, &fixture.states, 1e-3),
        Err(cause @ Error::TextEncoder(_)) => skip_without("the text encoder", cause),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn rten_matches_pytorch() {
    assert_matches_pytorch(Backend::Rten);
}

#[test]
fn onnx_runtime_matches_pytorch() {
    match Backend::OnnxRuntime.identity() {
        Ok(_) => assert_matches_pytorch(Backend::OnnxRuntime),
        Err(cause) => skip_without("ONNX Runtime", cause),
    }
}

#[test]
fn features_mean_what_they_did_in_training() {
    let fixture = fixture();
    let frames = fixture.free.as_chunks().0;
    let clip = features::decode(frames, Root::default()).clip;
    let last_pose = clip.pose_world(clip.frame_count() - 1);
    let positions: Vec<f32> = last_pose[..body::DRIVEN_JOINTS]
        .iter()
        .flat_map(|it| it.translation.to_array())
        .collect();
    assert_close(&positions, &fixture.last_positions, 1e-3);
    // Encoding also makes each elbow a hinge, which a sample's only nearly is.
    let arms = body::HANDS.map(|hand| features::axes_of(hand - 2).start..features::axes_of(hand).end);
    let encoded = features::encode(&clip, &features::roots(&clip));
    for (ours, theirs) in encoded.iter().zip(fixture.encoded.chunks(FEATURES)) {
        for index in 0..FEATURES {
            let tolerance = if arms.iter().any(|arm| arm.contains(&index)) {
                0.2
            } else {
                2e-3
            };
            assert_close(&ours[index..=index], &theirs[index..=index], tolerance);
        }
    }
}
