//! Runs of NVIDIA's implementation, repeated from their embedding, noise and heading.

use std::fs;

use kinegraph_models::{Backend, npy};
use safetensors::SafeTensors;

use super::fixtures::{open, project, run};
use crate::support::{shared, skip_without_tool};

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn an_exported_beat_is_the_references_motion() {
    let fixtures = shared("kimodo/fixtures");
    let mut backends = vec!["rten", "ort"];
    if Backend::best() == Backend::Rten {
        skip_without_tool("ONNX Runtime");
        backends.pop();
    }
    for (case, model, expected) in [
        ("ddim_text", "tiny-a", "expected_root_positions"),
        ("end_to_end", "tiny-b", "expected77_posed_joints"),
    ] {
        let project = project();
        let bytes = fs::read(fixtures.join(format!("{case}.safetensors"))).unwrap();
        let tensors = SafeTensors::deserialize(&bytes).unwrap();
        let floats = |name: &str| -> Vec<f32> {
            tensors
                .tensor(name)
                .unwrap()
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&it| f32::from_le_bytes(it))
                .collect()
        };
        let noise = floats("noise");
        let text = floats("text");
        let expected = floats(expected);
        let frames = noise.len() / 369;
        project.write("noise.npy", npy::write(&[frames, 369], &noise));
        project.write("text.npy", npy::write(&[text.len()], &text));
        let mut settings = vec![
            format!("prompt.seconds={}", frames as f64 / 30.0),
            format!("beat.model={}", fixtures.join(model).display()),
            format!("beat.steps={}", tensors.tensor("steps").unwrap().data()[0]),
            format!("beat.guidance={}", floats("cfg_weights")[0]),
            format!("beat.heading={}", floats("heading")[0].to_degrees()),
            "beat.noise=noise.npy".into(),
        ];
        if case == "end_to_end" {
            settings.push(format!("beat.text_encoder={}", fixtures.join("tiny-text").display()));
            settings.extend(
                [
                    "prompt.embedding=",
                    "prompt.text=a person JUMPS, then waves  with their left hand",
                ]
                .map(String::from),
            );
        }
        for backend in &backends {
            let backend = format!("beat.backend={backend}");
            run(
                &project,
                &settings
                    .iter()
                    .chain([&backend])
                    .map(String::as_str)
                    .collect::<Vec<_>>(),
            )
            .ok();
            let clip = open(&project.path("beat.npz"));
            assert_eq!((clip.joint_count(), clip.frame_count()), (77, frames));
            let joints =
                (0..frames).flat_map(|frame| clip.pose_world(frame).into_iter().take(expected.len() / 3 / frames));
            let actual = joints.flat_map(|joint| joint.translation.to_array());
            let worst = actual.zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < 2e-4, "{case} with {backend}: {worst}");
        }
    }
}
