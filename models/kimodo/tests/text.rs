//! From a prompt to its embedding, and on to motion.

use super::super::denoiser::Pass;
use super::super::{EncoderSource, Precision, TextEncoder, embedding_file_name, features, sanitise};
use super::network::trace;
use super::representation::{positions, world};
use super::{Case, backends, flat, json, load, shared};

fn encoder() -> TextEncoder {
    EncoderSource::Folder(shared("fixtures/tiny-text")).open().unwrap()
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn sanitising() {
    for case in json("sanitize.json").as_array().unwrap() {
        assert_eq!(sanitise(case["input"].as_str().unwrap()), case["expected"]);
    }
}

/// Saved embeddings are found by these names, so they must never change.
#[test]
fn names_of_saved_embeddings() {
    assert_eq!(
        embedding_file_name("A person walks."),
        "a-person-walks-8b48270e88186101.npy"
    );
    assert_eq!(embedding_file_name("../歩く."), "c9cd2ca2f2f25f5a.npy");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn embeddings() {
    let case = Case::open("text_encoder");
    let encoder = encoder();
    let mut prompts = Vec::new();
    for (index, expected) in json("text_encoder.json").as_array().unwrap().iter().enumerate() {
        let text = sanitise(expected["prompt"].as_str().unwrap());
        let tokens = encoder.tokenise(&text).unwrap();
        let pooled: Vec<u8> = (0..tokens.0.len())
            .map(|token| (token >= encoder.header_tokens).into())
            .collect();
        assert_eq!(expected["sanitized"], text);
        assert_eq!(expected["token_ids"], serde_json::json!(tokens.0));
        assert_eq!(expected["pool_mask"], serde_json::json!(pooled));
        case.check(
            &format!("token_ids_{index}"),
            tokens.0.iter().map(|&token| token as f32),
            0.0,
        );
        prompts.push(tokens);
    }
    for backend in backends() {
        let embeddings = encoder.encode(&prompts, backend, &()).unwrap();
        for (index, states) in encoder.states(&prompts, backend, &()).unwrap().into_iter().enumerate() {
            case.check(&format!("expected_hidden_{index}"), states, 5e-5);
            case.check(&format!("expected_{index}"), embeddings[index].clone(), 5e-5);
        }
        assert_eq!(encoder.encode(&prompts[2..3], backend, &()).unwrap()[0], embeddings[2]);
    }
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn end_to_end() {
    let case = Case::open("end_to_end");
    let encoder = encoder();
    let text = sanitise(json("text_encoder.json")[1]["prompt"].as_str().unwrap());
    for backend in backends() {
        let embedding = encoder
            .encode(&[encoder.tokenise(&text).unwrap()], backend, &())
            .unwrap()
            .remove(0);
        case.check("text", embedding.clone(), 5e-5);
        let model = load("tiny-b", backend, Precision::Float32);
        let sampled = trace(
            &model,
            &case,
            Pass {
                text: Some(&embedding),
                observed: None,
            },
        )
        .pop()
        .unwrap();
        case.check("expected_features", flat(&sampled), 2e-4);
        let raw: Vec<_> = sampled
            .iter()
            .map(|frame| model.checkpoint.statistics.restore(frame))
            .collect();
        let clip = features::decode_clip(&raw);
        case.check(
            "expected_root_positions",
            positions(clip.poses().map(|pose| pose[0])),
            2e-4,
        );
        case.check("expected77_posed_joints", positions(world(&clip)), 2e-4);
    }
}
