//! The built-in model, or weights trained like it, in a graph.

use std::sync::{Arc, Mutex, PoisonError};

use kinegraph_engine::{Context, Params, Result};

use super::{FEATURES, Model, Weights};
use crate::director::{Generated, NodeMonitor, Provider, Request, Settings, direct};
use crate::{Backend, Error, TEXT_ENCODER, TextEncoding, encode_text};

const NAME: &str = "builtin";

pub(crate) struct BuiltinProvider;

impl Provider for BuiltinProvider {
    fn name(&self) -> &'static str {
        "the built-in model"
    }

    fn recognises(&self, params: &Params) -> bool {
        params.get().is_ok_and(|Settings { model, .. }| {
            let has = |file: &str| params.locate(&model).join(file).exists();
            model.eq_ignore_ascii_case(NAME) || has("model.json") || has("denoiser.onnx")
        })
    }

    fn validate(&self, params: &Params) -> Result<()> {
        weights(params).map(drop)
    }

    fn fingerprint(&self, params: &Params) -> Result<String> {
        identity(&*weights(params)?, backend(params)?)
    }

    fn generate(&self, context: &Context, request: &Request) -> Result<Generated> {
        if request.embedding.is_some() {
            context.warn("the prompt's `embedding` is for Kimodo. The built-in model reads its `text`");
        }
        request
            .noise
            .map(|it| it.check(request.frames, FEATURES, 0))
            .transpose()?;
        let backend = backend(context)?;
        let monitor = NodeMonitor(context);
        // Remembered apart from the clip, so that a re-roll never loads the text encoder.
        let encode = |words: &str| {
            let key = format!("{TEXT_ENCODER} on {}: {words}", backend.identity()?);
            let bytes = context.remember(key.as_bytes(), || Ok(encode_text(words, backend, &monitor)?.to_bytes()));
            bytes
                .map(|bytes| TextEncoding::from_bytes(&bytes))
                .map_err(|error| Error::Prompt(error.to_string()))
        };
        let request = Request {
            steps: request.steps.or(request.recipe.map(|recipe| recipe.steps)),
            guidance: request.guidance.or(request.recipe.map(|recipe| recipe.guidance)),
            ..*request
        };
        let model = loaded(&*weights(context)?, backend)?;
        Ok(direct(&model.with_encoder(&encode), &request, &monitor)?)
    }
}

/// Opening ONNX Runtime takes longer than it saves on networks this small.
fn backend(params: &Params) -> Result<Backend> {
    Ok(params.get::<Settings>()?.backend.unwrap_or(Backend::Rten))
}

fn weights(params: &Params) -> Result<Arc<Weights>> {
    let name = params.get::<Settings>()?.model;
    if name.eq_ignore_ascii_case(NAME) {
        return Ok(Weights::builtin());
    }
    Ok(Weights::from_folder(&params.locate(name))?)
}

fn identity(weights: &Weights, backend: Backend) -> Result<String> {
    Ok(format!("weights {} on {}", weights.digest(), backend.identity()?))
}

/// The model stays loaded between beats and between evaluations.
fn loaded(weights: &Weights, backend: Backend) -> Result<Arc<Model>> {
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
