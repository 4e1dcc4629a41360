//! What Diffuse does when its model is Kimodo.

use std::sync::{Arc, Mutex, PoisonError};

use kinegraph_engine::{Context, Params, Result};
use kinegraph_models::kimodo::{Checkpoint, FEATURES, FPS, Model, Request, Runner, Source, sanitise};
use kinegraph_models::{Device, Error, Monitor, hub, npy};
use kinegraph_motion::Clip;

use super::embeddings::{Wanted, encode};
use super::{options, recognises, saved};
use crate::generate::{Job, NodeMonitor, Prompt};

/// Where a node's embedding comes from.
enum Text<'a> {
    None,
    /// What to call the file, and its bytes.
    File(String, Vec<u8>),
    Encoded(Wanted<'a>),
}

impl<'a> Text<'a> {
    fn of(context: &'a Context, prompt: &Prompt) -> Result<Self> {
        if let Some(bytes) = &prompt.embedding {
            return Ok(Self::File("the prompt's `embedding`".into(), bytes.clone()));
        }
        let text = sanitise(&prompt.text);
        if text.is_empty() || ignores_text(context) {
            return Ok(Self::None);
        }
        // Its absence is not tracked: saving the very embedding that was used is no reason to run again.
        let file = saved::path(&text);
        if context.locate(&file).is_file() {
            return Ok(Self::File(file.display().to_string(), context.read(&file)?));
        }
        Ok(Self::Encoded(Wanted::new(
            context,
            text,
            Box::new(|key, value| context.remember(key, || value)),
        )?))
    }

    /// Downloads what this and `source` need under one consent, and checks the checkpoint.
    fn obtain(&self, source: &Source, monitor: &dyn Monitor) -> Result<Checkpoint> {
        let encoder = match self {
            Self::Encoded(wanted) if wanted.cached().is_none() => wanted.source.repositories(),
            _ => Vec::new(),
        };
        hub::obtain(&[source.repositories(), encoder].concat(), monitor)?;
        Ok(source.open()?)
    }

    fn embedding(self, monitor: &dyn Monitor) -> Result<Option<Vec<f32>>> {
        let (name, bytes) = match self {
            Self::None => return Ok(None),
            Self::File(name, bytes) => (name, bytes),
            Self::Encoded(wanted) => {
                encode(std::slice::from_ref(&wanted), monitor)?;
                (
                    "the cached embedding".into(),
                    wanted.cached().ok_or("the cache lost the embedding. Run again")?,
                )
            }
        };
        let (shape, values) = npy::read(&bytes).map_err(|why| format!("{name}: {why}"))?;
        if shape.last() != Some(&values.len()) {
            return Err(format!("{name} has the shape {shape:?}, and must be one row, such as [1, 4096]").into());
        }
        Ok(Some(values))
    }
}

pub(super) fn ignores_text(params: &Params) -> bool {
    params.number("guidance").is_ok_and(|weight| weight == 0.0) && params.text("guidance_type").ok() != Some("nocfg")
}

/// Encodes the prompts of all pending nodes in one pass. A node meets any fault again, and reports it.
pub(crate) fn prepare(contexts: &[Context]) {
    let pending = || {
        contexts
            .iter()
            .filter(|context| !context.is_locked() && recognises(context))
    };
    let Some(first) = pending().next() else { return };
    let wanted = |context| {
        let text = Text::of(context, &*context.optional_input::<Prompt>("prompt").ok()??).ok()?;
        match text {
            Text::Encoded(ref wanted) if wanted.cached().is_some() => None,
            Text::Encoded(_)
                if text
                    .obtain(&options::source(context).ok()?, &NodeMonitor(context))
                    .is_err() =>
            {
                None
            }
            Text::Encoded(wanted) => Some(wanted),
            Text::None | Text::File(..) => None,
        }
    };
    encode(&pending().filter_map(wanted).collect::<Vec<_>>(), &NodeMonitor(first)).ok();
}

pub(crate) fn generate(context: &Context, job: &Job) -> Result<Clip> {
    let source = options::source(context)?;
    let text = Text::of(context, &job.prompt)?;
    let monitor = NodeMonitor(context);
    let noise = job
        .noise
        .as_deref()
        .map(|bytes| read_noise(context, bytes))
        .transpose()?;
    let mut request = Request::default();
    request.frames = (job.prompt.seconds * FPS).round() as usize;
    request.seed = job.seed;
    request.noise = noise.as_deref().map(|noise| noise.as_chunks().0);
    request.heading = job.heading;
    request.after = job.after.as_deref();
    request.before = job.before.as_deref();
    request.guides = &job.guides;
    request.settings = options::settings(context, job);

    let checkpoint = text.obtain(&source, &monitor)?;
    request.check(&checkpoint)?;
    let embedding = text.embedding(&monitor)?;
    request.text = embedding.as_deref();
    request.check(&checkpoint)?;
    let run = |runner: Runner| {
        let clip = model(source.open()?, runner, &monitor)?.generate(&request, &monitor)?;
        context.note(format!("Kimodo ran on {runner}"));
        Ok(clip)
    };
    let runner = options::runner(context)?;
    Ok(match run(runner) {
        Err(Error::Inference(why)) if runner.device != Device::Cpu && options::chosen_device(context)?.is_none() => {
            context.warn(format!("{} failed, so the CPU took over: {why}", runner.device));
            run(Runner {
                device: Device::Cpu,
                ..runner
            })?
        }
        other => other?,
    })
}

fn read_noise(context: &Context, bytes: &[u8]) -> Result<Vec<f32>> {
    let name = context.path("noise")?.display();
    match npy::read(bytes).map_err(|why| format!("{name}: {why}"))? {
        (shape, values) if matches!(shape[..], [_, FEATURES] | [1, _, FEATURES]) => Ok(values),
        (shape, _) => Err(format!("{name} has the shape {shape:?}, and Kimodo's noise is [frames, {FEATURES}]").into()),
    }
}

/// The model stays loaded between beats and between evaluations.
fn model(checkpoint: Checkpoint, runner: Runner, monitor: &dyn Monitor) -> Result<Arc<Model>, Error> {
    type Loaded = ((String, Runner), Arc<Model>);
    static LAST_USED: Mutex<Option<Loaded>> = Mutex::new(None);
    let wanted = (checkpoint.digest()?, runner);
    let mut last_used = LAST_USED.lock().unwrap_or_else(PoisonError::into_inner);
    // Another is dropped before this one is loaded, so that they never share the memory.
    let loaded = last_used.take().filter(|(identity, _)| *identity == wanted);
    let loaded = match loaded {
        Some(loaded) => loaded,
        None => (wanted, Arc::new(Model::load(checkpoint, runner, monitor)?)),
    };
    Ok(last_used.insert(loaded).1.clone())
}
