//! Our half of `sampling.py`: times the sampler on one backend whenever a line arrives on standard input.

use std::cell::Cell;
use std::time::Instant;

use kinegraph_models::director::{Request, direct};
use kinegraph_models::{Backend, Model, Monitor, Weights, encode_text, inference_threads};

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As the peer's. One with a direction would report its progress once more, after the take is decoded and reviewed.
const PROMPT: &str = "walk";
const FRAMES: usize = 120;

/// Notes when the last step ends. What follows is decoding and retargeting, which the peer does not do.
struct LastStep(Cell<Instant>);

impl Monitor for LastStep {
    fn sampled(&self, _done: u64, _total: u64) {
        self.0.set(Instant::now());
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let backend = if std::env::args().any(|it| it == "ort") {
        Backend::OnnxRuntime
    } else {
        Backend::Rten
    };
    let text = encode_text(PROMPT, backend, &())?;
    let model = Model::load(&Weights::builtin(), backend)?;
    println!("{}", inference_threads());
    for (seed, _) in (0..).zip(std::io::stdin().lines()) {
        let started = Instant::now();
        let last_step = LastStep(Cell::new(started));
        let request = Request::new(PROMPT, FRAMES, seed);
        direct(&model.with_encoder(&|_| Ok(text.clone())), &request, &last_step)?;
        println!("{}", (last_step.0.get() - started).as_secs_f64());
    }
    Ok(())
}
