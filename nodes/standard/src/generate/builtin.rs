//! Diffuse on the built-in model, or on weights trained like it.

use std::sync::{Arc, Mutex, PoisonError};

use kinegraph_engine::{Context, Params, Result};
use kinegraph_models::{
    Backend, Error, FEATURES, FPS, Model, Request, TEXT_ENCODER, TextEncoding, Weights, encode_text, npy,
};
use kinegraph_motion::Clip;

use super::{Job, NodeMonitor, backend, recipe};

pub(super) fn validate(params: &Params) -> Result<()> {
    weights(params).map(drop)
}

pub(super) fn fingerprint(params: &Params) -> Result<String> {
    identity(&*weights(params)?, backend(params)?)
}

fn weights(params: &Params) -> Result<Arc<Weights>> {
    let name = params.text("model")?;
    if name.eq_ignore_ascii_case("builtin") {
        return Ok(Weights::builtin());
    }
    let folder = params.locate(name);
    if !folder.is_dir() {
        return Err(format!(
            "model `{name}` is neither `builtin` nor a folder (looked for {})",
            folder.display()
        )
        .into());
    }
    Ok(Weights::from_folder(&folder)?)
}

fn identity(weights: &Weights, backend: Backend) -> Result<String> {
    Ok(format!("weights {} on {}", weights.digest(), backend.identity()?))
}

/// The model stays loaded between beats and between evaluations.
fn model(weights: &Weights, backend: Backend) -> Result<Arc<Model>> {
    static LAST_USED: Mutex<Option<(String, Arc<Model>)>> = Mutex::new(None);
    let wanted = identity(weights, backend)?;
    let mut last_used = LAST_USED.lock().unwrap_or_else(PoisonError::into_inner);
    match &*last_used {
        Some((identity, model)) if *identity == wanted => Ok(model.clone()),
        _ => Ok(last_used
            .insert((wanted, Arc::new(Model::load(weights, backend)?)))
            .1
            .clone()),
    }
}

pub(super) fn generate(context: &Context, job: &Job) -> Result<Clip> {
    let prompt = &job.prompt;
    let backend = job.backend;
    let monitor = NodeMonitor(context);
    if prompt.embedding.is_some() {
        context.warn("the prompt's `embedding` is for Kimodo. The built-in model reads its `text`");
    }
    // Remembered apart from the clip, so that a re-roll never loads the text encoder.
    let encode = |words: &str| {
        let key = format!("{TEXT_ENCODER} on {}: {words}", backend.identity()?);
        let bytes = context.remember(key.as_bytes(), || Ok(encode_text(words, backend, &monitor)?.to_bytes()));
        bytes
            .map(|bytes| TextEncoding::from_bytes(&bytes))
            .map_err(|error| Error::Prompt(error.to_string()))
    };
    let recipe = recipe::named(prompt.recipe.as_deref());
    let frames = (prompt.seconds * FPS).round() as usize;
    let noise = job
        .noise
        .as_deref()
        .map(|bytes| read_noise(context, bytes, frames))
        .transpose()?;
    let mut request = Request::new(&prompt.text, frames, job.seed);
    request.steps = job.steps.or(recipe.map(|recipe| recipe.steps)).unwrap_or(request.steps);
    request.guidance = job
        .guidance
        .or(recipe.map(|recipe| recipe.guidance))
        .unwrap_or(request.guidance);
    (request.after, request.before) = (job.after.as_deref(), job.before.as_deref());
    (request.guides, request.heading, request.noise) = (&job.guides, job.heading, noise.as_deref());
    let generated = model(&*weights(context)?, backend)?.generate(&request, &encode, &monitor)?;
    context.note(format!("read as: {}", generated.reading));
    generated.warnings.into_iter().for_each(|warning| context.warn(warning));
    Ok(generated.clip)
}

fn read_noise(params: &Params, bytes: &[u8], frames: usize) -> Result<Vec<f32>> {
    let path = params.path("noise")?.display();
    let fault = |why: String| format!("{path}: {why}. Save a float32 array of shape [{frames}, {FEATURES}]");
    let (shape, noise) = npy::read(bytes).map_err(|why| format!("{path}: {why}"))?;
    if shape != [frames, FEATURES] {
        return Err(fault(format!("its shape is {shape:?}")).into());
    }
    match noise.iter().find(|value| !(-100.0..=100.0).contains(*value)) {
        Some(value) => Err(fault(format!("it holds {value}, which is no standard normal noise")).into()),
        None => Ok(noise),
    }
}
