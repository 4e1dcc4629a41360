//! The environment variables that Hugging Face's own tools read, and where we keep models.

use std::path::PathBuf;
use std::{env, fs};

pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub(super) fn is_on(name: &str) -> bool {
    env::var(name).is_ok_and(|value| ["1", "true", "yes", "on"].contains(&&*value.trim().to_lowercase()))
}

pub(crate) fn is_offline() -> bool {
    is_on("HF_HUB_OFFLINE")
}

/// Without a slash at the end.
pub(crate) fn endpoint() -> String {
    let chosen = env::var("HF_ENDPOINT").ok().filter(|hub| !hub.trim().is_empty());
    chosen
        .as_deref()
        .unwrap_or("https://huggingface.co")
        .trim()
        .trim_end_matches('/')
        .into()
}

pub(crate) fn models_folder() -> Result<PathBuf, String> {
    let folder = variable("KINEGRAPH_MODELS").or_else(|| Some(dirs::data_local_dir()?.join("kinegraph/models")));
    folder.ok_or_else(|| "there is no home folder to keep it in, and KINEGRAPH_MODELS is not set".into())
}

/// From the environment, or as `hf auth login` saved it.
pub(crate) fn token() -> Option<String> {
    let saved = || fs::read(variable("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?).ok();
    let filled = |text: String| Some(text.trim().to_owned()).filter(|it| !it.is_empty());
    let named = |name| filled(env::var(name).ok()?);
    named("HF_TOKEN")
        .or_else(|| named("HUGGING_FACE_HUB_TOKEN"))
        .or_else(|| filled(kinegraph_text::decode(&saved()?).into_owned()))
}

/// Where Hugging Face's tools keep their downloads.
pub(super) fn shared_cache() -> Option<PathBuf> {
    variable("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

fn home() -> Option<PathBuf> {
    let caches = || variable("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    variable("HF_HOME").or_else(|| Some(caches()?.join("huggingface")))
}
