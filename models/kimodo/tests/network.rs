//! The denoiser and the sampler, on each backend.

use glam::Vec2;

use super::super::denoiser::{Denoiser, Pass};
use super::super::features::{FEATURES, Frame};
use super::super::graphs::Products;
use super::super::observed::Observed;
use super::super::sampler::Guided;
use super::super::timeline::{OVERLAP, Segment, Start};
use super::super::{Guidance, Model, Precision, Settings};
use super::representation::{check_joints, check_motion, observe_file};
use super::{Case, backends, compare, flat, load, models};

const FLOAT: [Products; 2] = [Products::Float; 2];

pub(super) fn settings(case: &Case) -> Settings {
    let [text_weight, constraint_weight] = case.rows("cfg_weights")[0];
    Settings {
        steps: case.number("steps") as usize,
        guidance: None,
        text_weight,
        constraint_weight,
    }
}

fn denoise(model: &Model, pass: Pass, noisy: &[Frame], timestep: f32, heading: f32) -> Vec<f32> {
    flat(
        &Denoiser::new(model, vec![pass], noisy.len(), heading)
            .estimate(noisy, timestep as usize, FLOAT)
            .unwrap(),
    )
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn local_root() {
    let case = Case::open("local_root");
    case.check(
        "expected",
        flat(&models("tiny-a")[0].local_roots(&case.rows("root"))),
        5e-5,
    );
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn one_pass() {
    for name in ["denoiser_plain", "denoiser_constrained"] {
        let case = Case::open(name);
        let text = case.values("text");
        let observed = (name == "denoiser_constrained").then(|| case.observed());
        for model in models("tiny-a") {
            let pass = Pass {
                text: Some(&text),
                observed: observed.as_deref(),
            };
            let clean = denoise(
                &model,
                pass,
                &case.rows("x"),
                case.number("timestep"),
                case.number("heading"),
            );
            case.check("expected", clean, 5e-5);
        }
    }
}

/// Only clips of one length share a batch here, so each is run alone.
#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn clips_of_unequal_length() {
    let case = Case::open("denoiser_padded");
    let noisy = case.rows::<FEATURES>("x");
    let expected = case.rows::<FEATURES>("expected");
    for model in models("tiny-a") {
        for (clip, text) in case.rows::<4096>("text").iter().enumerate() {
            let [length, timestep, heading] = ["lengths", "timestep", "heading"].map(|name| case.values(name)[clip]);
            let frames = 24 * clip..24 * clip + length as usize;
            let clean = denoise(
                &model,
                Pass {
                    text: Some(text),
                    observed: None,
                },
                &noisy[frames.clone()],
                timestep,
                heading,
            );
            compare("denoiser_padded", clean, expected[frames].as_flattened(), 5e-5);
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn guidance_of_each_type() {
    let case = Case::open("cfg");
    let text = case.values("text");
    let observed = case.observed();
    let nothing = vec![Observed::NOTHING; 24];
    let regular = [case.number("regular_weight"), 0.0];
    let separated = case.rows("separated_weights")[0];
    for model in models("tiny-a") {
        for (name, guidance, [text_weight, constraint_weight], observed) in [
            ("expected_nocfg", Guidance::None, separated, &observed),
            ("expected_regular", Guidance::Regular, regular, &observed),
            ("expected_separated", Guidance::Separated, separated, &observed),
            (
                "expected_separated_unconstrained",
                Guidance::Separated,
                separated,
                &nothing,
            ),
        ] {
            let settings = Settings {
                guidance: Some(guidance),
                text_weight,
                constraint_weight,
                ..Settings::default()
            };
            let pass = Pass {
                text: Some(&text),
                observed: Some(observed),
            };
            let guided = Guided::new(&model, &settings, pass, 24, case.number("heading"));
            case.check(
                name,
                flat(
                    &guided
                        .estimate(&case.rows("x"), case.number("timestep") as usize, FLOAT)
                        .unwrap(),
                ),
                1e-4,
            );
        }
    }
}

/// The state after each step.
pub(super) fn trace(model: &Model, case: &Case, pass: Pass) -> Vec<Vec<Frame>> {
    let noise = case.rows("noise");
    let settings = settings(case);
    let mut trace = Vec::new();
    let guided = Guided::new(model, &settings, pass, noise.len(), case.number("heading"));
    let stepped = |state: &[Frame]| {
        trace.push(state.to_vec());
        Ok(())
    };
    guided.sample(noise, settings.steps, 1000, stepped).unwrap();
    trace
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn whole_samples() {
    for name in ["ddim_text", "ddim_constrained", "ddim_no_text"] {
        let case = Case::open(name);
        let text = case.values("text");
        let observed = (name != "ddim_text").then(|| case.observed());
        for model in models("tiny-a") {
            let trace = trace(
                &model,
                &case,
                Pass {
                    text: Some(&text),
                    observed: observed.as_deref(),
                },
            );
            if name == "ddim_constrained" {
                case.check("expected_trace", flat(&trace.concat()), 2e-4);
            }
            let last = trace.last().unwrap();
            case.check("expected_features", flat(last), 2e-4);
            check_motion(
                &case,
                &last
                    .iter()
                    .map(|it| model.checkpoint.statistics.restore(it))
                    .collect::<Vec<_>>(),
                2e-4,
            );
        }
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_transition() {
    let case = Case::open("transition");
    assert_eq!(
        (case.values("frames"), case.number("transition_frames")),
        (vec![20.0, 16.0], OVERLAP as f32)
    );
    let observed = observe_file("fixtures/transition_constraints.json", 36);
    let texts = ["text_0", "text_1"].map(|it| case.values(it));
    for model in models("tiny-a") {
        let segments = vec![
            Segment {
                text: Some(&texts[0]),
                observed: &observed[..20],
                noise: case.rows("noise_0"),
            },
            Segment {
                text: Some(&texts[1]),
                observed: &observed[20..],
                noise: case.rows("noise_1"),
            },
        ];
        let start = Start::At {
            origin: Vec2::ZERO,
            heading: case.number("heading"),
        };
        let raw = model
            .sample_timeline(segments, &start, &settings(&case), &mut || Ok(()))
            .unwrap();
        case.check("expected_raw_features", flat(&raw), 2e-4);
        check_joints(&case, &raw, 2e-4);
    }
}

/// Eight bits round each operand by about 1% of its spread, and a wrong scale or zero would be off by far more.
#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn an_int8_pass_is_near_the_reference_without_being_it() {
    let case = Case::open("denoiser_plain");
    let text = case.values("text");
    let noisy = case.rows("x");
    let expected = case.values("expected");
    for backend in backends() {
        let model = load("tiny-a", backend, Precision::Int8);
        let denoiser = Denoiser::new(
            &model,
            vec![Pass {
                text: Some(&text),
                observed: None,
            }],
            24,
            case.number("heading"),
        );
        let estimate = |products| {
            flat(
                &denoiser
                    .estimate(&noisy, case.number("timestep") as usize, products)
                    .unwrap(),
            )
        };
        case.check("expected", estimate(FLOAT), 5e-5);
        for root in [Products::Float, Products::Int8] {
            let squares: f32 = estimate([root, Products::Int8])
                .iter()
                .zip(&expected)
                .map(|(a, b)| (a - b).powi(2))
                .sum();
            let error = (squares / expected.iter().map(|value| value * value).sum::<f32>()).sqrt();
            println!("{backend}: an int8 pass is off by {error}");
            assert!((1e-4..0.05).contains(&error));
        }
    }
}
