//! A small checkpoint of random weights, and a project that sees none of this machine's models or tokens.

use std::fs;
use std::path::Path;
use std::process::Command;

use kinegraph_formats::{ReadOptions, read_clip};
use kinegraph_models::npy;
use kinegraph_motion::Clip;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, json};

use crate::support::{Project, Run};

pub const TEXT_WIDTH: usize = 64;
const WIDTH: usize = 16;
pub const CONFIG: &str = "num_base_steps: 1000
cfg_type: separated
denoiser:
  ckpt_path: ${checkpoint_dir}/model.safetensors
  motion_mask_mode: concat
  motion_rep:
    _target_: kimodo.motion_rep.KimodoMotionRep
    fps: 30
    skeleton: {_target_: kimodo.skeleton.SOMASkeleton30}
  llm_shape: [1, 64]
  num_text_tokens_override: null
  latent_dim: 16
  ff_size: 16
  num_layers: 1
  num_heads: 2
  activation: gelu
  norm_first: false
  use_text_mask: false
  input_first_heading_angle: true
";

/// Paths and contents.
pub type Files = Vec<(String, Vec<u8>)>;

/// It stands about in a shaky T-pose.
pub fn checkpoint(seed: u64) -> Files {
    let mut files = vec![
        ("config.yaml".into(), CONFIG.into()),
        ("model.safetensors".into(), weights(seed)),
    ];
    let body = [
        [0.0, 0.98, 0.0].repeat(30),
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0].repeat(30),
        vec![0.0; 90],
        vec![1.0; 4],
    ];
    let means = [vec![0.0, 0.98, 0.0, 1.0, 0.0], vec![0.0, 0.0, 0.0, 0.98], body.concat()];
    for (part, mean) in ["global_root", "local_root", "body"].into_iter().zip(means) {
        for (name, values) in [("std", vec![0.02; mean.len()]), ("mean", mean)] {
            files.push((
                format!("stats/motion/{part}/{name}.npy"),
                npy::write(&[values.len()], &values),
            ));
        }
    }
    files
}

fn weights(seed: u64) -> Vec<u8> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut header = Map::new();
    let mut data = Vec::new();
    for (stage, inputs, outputs) in [("root_model", 738, 5), ("body_model", 737, 364)] {
        let square = vec![WIDTH, WIDTH];
        let layer = |name: &str| format!("seqTransEncoder.layers.0.{name}");
        for (name, shape) in [
            ("embed_text.".into(), vec![WIDTH, TEXT_WIDTH]),
            ("embed_timestep.time_embed.0.".into(), square.clone()),
            ("embed_timestep.time_embed.2.".into(), square.clone()),
            ("linear_first_heading_angle.".into(), vec![WIDTH, 2]),
            ("input_linear.".into(), vec![WIDTH, inputs]),
            ("output_linear.".into(), vec![outputs, WIDTH]),
            (layer("self_attn.in_proj_"), vec![3 * WIDTH, WIDTH]),
            (layer("self_attn.out_proj."), square.clone()),
            (layer("linear1."), square.clone()),
            (layer("linear2."), square),
            (layer("norm1."), vec![WIDTH]),
            (layer("norm2."), vec![WIDTH]),
        ] {
            for (kind, shape) in [("weight", &shape[..]), ("bias", &shape[..1])] {
                let start = data.len();
                let limit = (*shape.get(1).unwrap_or(&1) as f32).sqrt().recip();
                data.extend((0..shape.iter().product()).flat_map(|_| random.random_range(-limit..limit).to_le_bytes()));
                let entry = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
                header.insert(format!("{stage}.{name}{kind}"), entry);
            }
        }
    }
    let header = serde_json::to_vec(&header).unwrap();
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}

/// Everything below a folder.
pub fn files(folder: &Path) -> Files {
    let entry = |entry: std::io::Result<fs::DirEntry>| {
        let (name, path) = entry
            .map(|it| (it.file_name().into_string().unwrap(), it.path()))
            .unwrap();
        match path.is_dir() {
            true => files(&path)
                .into_iter()
                .map(|(below, content)| (format!("{name}/{below}"), content))
                .collect(),
            false => vec![(name, fs::read(path).unwrap())],
        }
    };
    fs::read_dir(folder).unwrap().flat_map(entry).collect()
}

pub fn install(project: &Project, folder: &str, files: Files) {
    files
        .into_iter()
        .for_each(|(path, content)| project.write(&format!("{folder}/{path}"), content));
}

/// It has the checkpoint `tiny`, the embedding `text.npy`, and `graph.toml`, which writes `beat.npz` from them.
pub fn project() -> Project {
    let project = Project::new();
    install(&project, "tiny", checkpoint(1));
    project.write("text.npy", npy::write(&[1, TEXT_WIDTH], &[0.5; TEXT_WIDTH]));
    project.write("graph.toml", GRAPH);
    project
}

pub const GRAPH: &str = r#"format = 1
[nodes]
prompt = { type = "Prompt", text = "walk", seconds = 1, embedding = "text.npy" }
beat = { type = "Diffuse", prompt = "prompt", model = "tiny", steps = 3 }
out = { type = "Export", clip = "beat", path = "beat.npz" }
"#;

/// Offline, unless the test names a hub of its own.
pub fn command(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(arguments);
    command
        .env("KINEGRAPH_MODELS", project.path("downloads"))
        .env("HF_HOME", project.path("hf"));
    for name in ["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_CACHE"] {
        command.env_remove(name);
    }
    command
        .env_remove("KINEGRAPH_LLM2VEC")
        .env_remove("KINEGRAPH_ACCEPT_DOWNLOADS")
        .env("HF_HUB_OFFLINE", "1");
    command
}

pub fn run_command(project: &Project, assignments: &[&str]) -> Command {
    let mut command = command(project, &["run", "graph.toml", "--json"]);
    command.args(assignments.iter().flat_map(|assignment| ["--set", assignment]));
    command
}

pub fn finish(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

/// Runs `graph.toml` with these assignments.
pub fn run(project: &Project, assignments: &[&str]) -> Run {
    finish(&mut run_command(project, assignments))
}

pub fn open(path: &Path) -> Clip {
    let siblings = &mut |name: &str| fs::read(path.with_file_name(name));
    read_clip(
        &path.to_string_lossy(),
        &fs::read(path).unwrap(),
        &ReadOptions::default(),
        siblings,
    )
    .unwrap()
    .0
}
