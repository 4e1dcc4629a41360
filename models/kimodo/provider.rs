//! Kimodo in a graph: its parameters, its embedding and its device.

use std::sync::{Arc, Mutex, PoisonError};

use kinegraph_engine::{Context, Param, Parameters, Params, Result};

use super::embeddings::{Wanted, encode, saved_path};
use super::options::Own;
use super::{Checkpoint, Kimodo, Model, Options, Precision, Runner, Source, sanitise};
use crate::director::{Generated, NodeMonitor, Provider, Request, Settings, direct};
use crate::{Device, Error, Monitor, hub, npy};

pub(crate) struct KimodoProvider;

impl Provider for KimodoProvider {
    fn name(&self) -> &'static str {
        "Kimodo"
    }

    fn recognises(&self, params: &Params) -> bool {
        params
            .get()
            .is_ok_and(|Settings { model, .. }| Source::named(&model, &params.locate("")).is_some())
    }

    fn params(&self) -> Vec<Param> {
        Own::declare()
    }

    fn validate(&self, params: &Params) -> Result<()> {
        let options = Options::of(params)?;
        options.source.check()?;
        if let Source::Folder(_) = options.source {
            options.source.open()?;
        }
        if options.settings.steps < 2 {
            return Err("Kimodo needs at least 2 `steps`. It is meant for 50 to 200".into());
        }
        if options.precision == Precision::Int8 && options.device.is_some_and(|device| device != Device::Cpu) {
            return Err("`precision = \"int8\"` runs only on the CPU. Remove it or `device`".into());
        }
        Ok(())
    }

    fn fingerprint(&self, params: &Params) -> Result<String> {
        let options = Options::of(params)?;
        let encoder = options
            .encoder
            .digest()
            .map(|digest| format!(" with text encoder {digest}"));
        let model = options.source.identity()?;
        Ok(format!(
            "{model}{} on {}",
            encoder.unwrap_or_default(),
            options.runner()?
        ))
    }

    /// Encodes all their prompts in one pass. A node meets any fault again, and reports it.
    fn prepare(&self, pending: &[(&Context, Request)]) {
        let Some((first, _)) = pending.first() else { return };
        let mut all = Vec::new();
        for (context, request) in pending {
            if let Ok(options) = Options::of(context)
                && let Ok(text) = Text::of(context, request, &options)
                && matches!(&text, Text::Encoded(wanted) if wanted.cached().is_none())
                && text.obtain(&options.source, &NodeMonitor(context)).is_ok()
                && let Text::Encoded(wanted) = text
            {
                all.push(wanted);
            }
        }
        encode(&all, &NodeMonitor(first)).ok();
    }

    fn generate(&self, context: &Context, request: &Request) -> Result<Generated> {
        let options = Options::of(context)?;
        let monitor = NodeMonitor(context);
        let text = Text::of(context, request, &options)?;
        let checkpoint = text.obtain(&options.source, &monitor)?;
        checkpoint.check(request, None)?;
        let embedding = text.embedding(&monitor)?;
        checkpoint.check(request, embedding.as_deref())?;
        let run = |runner: Runner| {
            let model = loaded(options.source.open()?, runner, &monitor)?;
            let kimodo = Kimodo {
                model: &model,
                text: embedding.as_deref(),
                settings: options.settings,
            };
            let generated = direct(&kimodo, request, &monitor)?;
            context.note(format!("Kimodo ran on {runner}"));
            Ok(generated)
        };
        let runner = options.runner()?;
        Ok(match run(runner) {
            Err(Error::Inference(why)) if runner.device != Device::Cpu && options.device.is_none() => {
                context.warn(format!("{} failed, so the CPU took over: {why}", runner.device));
                run(Runner {
                    device: Device::Cpu,
                    ..runner
                })?
            }
            other => other?,
        })
    }
}

/// Where a node's embedding comes from.
enum Text<'a> {
    None,
    /// What to call the file, and its bytes.
    File(String, Vec<u8>),
    Encoded(Wanted<'a>),
}

impl<'a> Text<'a> {
    fn of(context: &'a Context, request: &Request, options: &Options) -> Result<Self> {
        if let Some(bytes) = request.embedding {
            return Ok(Self::File("the prompt's `embedding`".into(), bytes.into()));
        }
        let text = sanitise(request.prompt);
        if text.is_empty() || options.ignores_text() {
            return Ok(Self::None);
        }
        // Its absence is not tracked: saving the very embedding that was used is no reason to run again.
        let file = saved_path(&text);
        if context.locate(&file).is_file() {
            return Ok(Self::File(file.display().to_string(), context.read(&file)?));
        }
        Ok(Self::Encoded(Wanted::new(
            options,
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

/// The model stays loaded between beats and between evaluations.
fn loaded(checkpoint: Checkpoint, runner: Runner, monitor: &dyn Monitor) -> Result<Arc<Model>, Error> {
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
