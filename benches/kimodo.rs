//! Our half of `kimodo.py`. Its first argument names the job, and it prints seconds.
//!
//! - `sample FOLDER BACKEND PRECISION`: for each line `STEPS GUIDANCE NAME` on standard input, generates 150 frames
//!   from the folder's `text.npy` and `noise.npy`, and saves the joints' positions there as `NAME.npy`.
//! - `encode FOLDER BACKEND`: encodes three prompts in one pass.

use std::cell::RefCell;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use kinegraph_models::director::{NoiseFile, Request, direct};
use kinegraph_models::kimodo::{Checkpoint, EncoderSource, Guidance, Kimodo, Model, Precision, Runner, Settings};
use kinegraph_models::{Backend, Device, Monitor, inference_threads, npy};

const FRAMES: usize = 150;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// When each step ended.
#[derive(Default)]
struct Steps(RefCell<Vec<Instant>>);

impl Monitor for Steps {
    fn sampled(&self, _done: u64, _total: u64) {
        self.0.borrow_mut().push(Instant::now());
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let backend = if arguments.iter().any(|it| it == "ort") {
        Backend::OnnxRuntime
    } else {
        Backend::Rten
    };
    let precision = if arguments.iter().any(|it| it == "int8") {
        Precision::Int8
    } else {
        Precision::Float32
    };
    match &arguments[..] {
        [job, folder, ..] if job == "sample" => sample(
            folder.as_ref(),
            Runner {
                backend,
                device: Device::Cpu,
                precision,
            },
        ),
        [job, folder, ..] if job == "encode" => encode(folder.as_ref(), backend),
        _ => {
            println!("{}", inference_threads());
            Ok(())
        }
    }
}

/// Prints the time to load. Then, for each generation, its whole time and that of its last step.
fn sample(folder: &Path, runner: Runner) -> Result<()> {
    let started = Instant::now();
    let model = Model::load(Checkpoint::open(folder)?, runner, &())?;
    println!("{}", started.elapsed().as_secs_f64());
    let read = |name: &str| Result::Ok(npy::read(&fs::read(folder.join(name))?)?.1);
    let text = read("text.npy")?;
    let noise = NoiseFile::read("noise.npy".into(), &fs::read(folder.join("noise.npy"))?)?;
    let request = Request {
        noise: Some(&noise),
        ..Request::new("", FRAMES, 0)
    };
    let mut kimodo = Kimodo {
        model: &model,
        text: Some(&text),
        settings: Settings::default(),
    };
    for line in io::stdin().lines() {
        let line = line?;
        let [steps, guidance, name] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(line.into());
        };
        kimodo.settings.steps = steps.parse()?;
        kimodo.settings.guidance = Guidance::named(guidance);
        let started = Instant::now();
        let steps = Steps::default();
        let clip = direct(&kimodo, &request, &steps)?.clip;
        let whole = started.elapsed();
        let ends = steps.0.into_inner();
        let joints = (0..clip.frame_count()).flat_map(|frame| clip.pose_world(frame));
        let positions: Vec<f32> = joints.flat_map(|joint| joint.translation.to_array()).collect();
        let shape = [clip.frame_count(), clip.joint_count(), 3];
        fs::write(folder.join(format!("{name}.npy")), npy::write(&shape, &positions))?;
        println!(
            "{} {}",
            whole.as_secs_f64(),
            (ends[ends.len() - 1] - ends[ends.len() - 2]).as_secs_f64()
        );
    }
    Ok(())
}

fn encode(folder: &Path, backend: Backend) -> Result<()> {
    let encoder = EncoderSource::Folder(folder.into()).open()?;
    let prompts = [
        "A person walks forward.",
        "A person jumps, then waves.",
        "A tired person sits down on a chair.",
    ];
    let prompts = prompts
        .iter()
        .map(|prompt| Ok(encoder.tokenise(prompt)?))
        .collect::<Result<Vec<_>>>()?;
    let started = Instant::now();
    encoder.encode(&prompts, backend, &())?;
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}
