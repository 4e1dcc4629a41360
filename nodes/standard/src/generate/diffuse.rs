//! The Diffuse node.

use std::collections::BTreeSet;
use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Param, Params, Port, Result};
use kinegraph_models::director::{FPS, NoiseFile, Provider, Recipe, Request, Settings, ending};
use kinegraph_models::{PROVIDERS, provider_of};
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Beat, Clip};

use super::prompt::{PROMPT, Prompt};
use crate::files::library::{LIBRARY, Library};
use crate::locks::anchors::has_a_place;
use crate::values::{CLIP, GUIDE, PROP};
use crate::{guides, stored};

pub(super) fn node_type() -> NodeType {
    let mut node_type = NodeType::typed("Diffuse", "Generates a beat from a prompt, at 30 frames a second.", run)
        .input(Port::required("prompt", &PROMPT, "What to do, and for how long."))
        .input(Port::optional(
            "after",
            &CLIP,
            "Goes on from this clip's last pose, momentum and planted foot.",
        ))
        .input(Port::optional(
            "before",
            &CLIP,
            "Arrives in this clip's first pose, at its speed.",
        ))
        .input(Port::list(
            "guides",
            &GUIDE,
            "Paths, poses and reaches, which steer the model and are then made exact.",
        ))
        .input(Port::list(
            "props",
            &PROP,
            "What the prompt may name and use, and what the character goes round.",
        ))
        .input(Port::optional(
            "library",
            &LIBRARY,
            "Your own clips. They answer each action that their captions name.",
        ))
        .validate("model", |params| provider_of(params)?.validate(params))
        .fingerprint(|params| provider_of(params)?.fingerprint(params))
        .prepare(prepare)
        .traces("before")
        .output("clip", &CLIP, "The beat, with its marker, contact labels and guides.");
    let mut declared = BTreeSet::new();
    for &owner in PROVIDERS {
        for param in owner.params().into_iter().filter(|it| declared.insert(it.name.clone())) {
            let name = param.name.clone();
            node_type = node_type
                .param(param.clone())
                .validate(&name, move |params| refuse_elsewhere(&param, owner, params));
        }
    }
    node_type
}

/// A parameter at its default asks for nothing, so any model allows that.
fn refuse_elsewhere(param: &Param, owner: &dyn Provider, params: &Params) -> Result<()> {
    let name = &param.name;
    match provider_of(params) {
        Ok(chosen)
            if params.setting(name) != param.default.as_ref() && chosen.params().iter().all(|it| it.name != *name) =>
        {
            let owner = owner.name();
            let chosen = chosen.name();
            Err(format!("`{name}` is for {owner}, and {chosen} cannot use it. Remove it, or change `model`").into())
        }
        _ => Ok(()),
    }
}

fn prepare(contexts: &[Context]) {
    let prompt = |context: &Context| context.optional_input::<Prompt>("prompt").ok().flatten();
    let prompts: Vec<Option<Arc<Prompt>>> = contexts.iter().map(prompt).collect();
    for provider in PROVIDERS {
        let is_its = |context: &Context| provider_of(context).is_ok_and(|it| it.name() == provider.name());
        let pending: Vec<_> = contexts
            .iter()
            .zip(&prompts)
            .filter(|(context, _)| !context.is_locked() && is_its(context))
            .filter_map(|(context, prompt)| Some((context, request(prompt.as_ref()?))))
            .collect();
        provider.prepare(&pending);
    }
}

fn request(prompt: &Prompt) -> Request<'_> {
    Request {
        embedding: prompt.embedding.as_deref(),
        recipe: prompt.recipe.as_deref().and_then(Recipe::named),
        ..Request::new(&prompt.text, (prompt.seconds * FPS).round() as usize, 0)
    }
}

/// Whether `before` is a locked beat that was generated where another ended, and so has a place in the shot.
fn leads_into_lock(context: &Context) -> Result<bool> {
    let lock = context.provenance().first().and_then(|it| it.lock.as_ref());
    Ok(lock
        .map(|path| context.read(path))
        .transpose()?
        .is_some_and(|it| has_a_place(&it)))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let prompt = context.input::<Prompt>("prompt")?;
    let after = context.optional_input::<Clip>("after")?;
    let before = context.optional_input::<Clip>("before")?;
    let guides = guides::linked(context, "guides")?;
    let props = context.inputs::<Prop>("props")?;
    let props: Vec<&Prop> = props.iter().map(AsRef::as_ref).collect();
    let library = context.optional_input::<Library>("library")?;
    let clips = library.as_ref().map_or(&[][..], |it| &it.clips);
    let captions: Vec<&str> = clips.iter().map(|it| it.0.as_str()).collect();
    let load = |index: usize| {
        stored::read_clip(&clips[index].1).map_err(|why| kinegraph_models::Error::Unsuitable(why.to_string()))
    };
    let performer = library.as_ref().and_then(|it| it.performer.as_ref());
    let performer = performer
        .map(|it| stored::read_character(it))
        .transpose()?
        .map(Arc::new);
    let noise = match &settings.noise {
        Some(path) => Some(NoiseFile::read(path.display().to_string(), &context.read(path)?)?),
        None => None,
    };
    if after.is_some() && settings.heading.is_some() {
        context.warn("`heading` has no effect: the beat keeps the heading of `after`");
    }
    let heading = settings.heading.filter(|_| after.is_none());
    let request = Request {
        seed: settings.seed,
        noise: noise.as_ref(),
        steps: settings.steps,
        guidance: settings.guidance,
        after: after.as_deref(),
        before: before.as_deref(),
        before_is_placed: leads_into_lock(context)?,
        guides: &guides,
        props: &props,
        library: library.as_ref().map(|_| kinegraph_models::library::Library {
            captions: &captions,
            load: &load,
            performer: performer.as_ref(),
        }),
        heading: heading.map(|degrees| (degrees % 360.0).to_radians() as f32),
        ..request(&prompt)
    };
    let generated = provider_of(context)?.generate(context, &request)?;
    context.note(format!("read as: {}", generated.reading));
    context.note(ending(&generated.clip));
    generated.warnings.into_iter().for_each(|warning| context.warn(warning));
    guides::report(context, &generated.reports);
    let mut clip = generated.clip;
    clip.beats = vec![Beat::new(&prompt.name, 0..clip.frame_count())];
    context.output("clip", clip)
}
