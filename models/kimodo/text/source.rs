//! Where the text encoder's three parts come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::TextEncoder;
use crate::hub::settings::variable;
use crate::hub::{Repository, Revision, parse_id};
use crate::kimodo::releases::installed;
use crate::runtime::tensors::{Tensors, read_json};
use crate::{Error, Result};

const BASE: &str = "meta-llama/Meta-Llama-3-8B-Instruct";
const BASE_REVISION: &str = "8afb486c1db24fe5011ec46dfbe5b5dccdb575c2";
const ADAPTERS: [(&str, &str); 2] = [
    (
        "McGill-NLP/LLM2Vec-Meta-Llama-3-8B-Instruct-mntp",
        "31474e395ada192e8ed1586db6be79fb3b70c9c0",
    ),
    (
        "McGill-NLP/LLM2Vec-Meta-Llama-3-8B-Instruct-mntp-supervised",
        "baa8ebf04a1c2500e61288e7dad65e8ae42601a7",
    ),
];
const PARTS: [&str; 3] = ["base", "mntp", "supervised"];
const INDEX: &str = "model.safetensors.index.json";
pub(super) const ADAPTER_FILES: [&str; 2] = ["adapter_config.json", "adapter_model.safetensors"];
pub(super) const TOKENIZER: &str = "tokenizer.json";

/// Llama 3 and the two adapters of LLM2Vec.
#[derive(Clone, Debug)]
pub enum EncoderSource {
    /// It holds the folders `base`, `mntp` and `supervised`.
    Folder(PathBuf),
    /// In that order.
    Hub(Vec<Repository>),
}

impl EncoderSource {
    /// `name` is a folder, relative to `base`, or the hub id of a copy of Llama. Without it `KINEGRAPH_LLM2VEC` is,
    /// and without that the originals are used.
    pub fn named(name: Option<&str>, base: &Path) -> Self {
        let (name, base) = match name {
            Some(name) => (PathBuf::from(name), base),
            None => (variable("KINEGRAPH_LLM2VEC").unwrap_or(BASE.into()), Path::new("")),
        };
        let is_llama = |name: &&str| name.to_lowercase().contains("llama") && !base.join(name).is_dir();
        let Some((id, revision)) = name.to_str().filter(is_llama).and_then(parse_id) else {
            return Self::Folder(base.join(name));
        };
        let is_usual = id == BASE && revision == Revision::Main;
        let llama = Repository {
            id: id.into(),
            revision: if is_usual {
                Revision::Known(BASE_REVISION)
            } else {
                revision
            },
            bytes: 16_060_000_000,
            licence: "Meta Llama 3 Community License, with its use policy",
            files: |folder| {
                ["config.json", INDEX]
                    .map(String::from)
                    .into_iter()
                    .chain(shards(folder).into_iter().flatten())
                    .collect()
            },
            inspect,
        };
        let adapter = |(id, revision): (&str, &'static str), bytes, files| Repository {
            id: id.into(),
            revision: Revision::Known(revision),
            bytes,
            licence: "MIT",
            files,
            inspect,
        };
        Self::Hub(vec![
            llama,
            adapter(ADAPTERS[0], 177_000_000, |_| {
                [TOKENIZER, ADAPTER_FILES[0], ADAPTER_FILES[1]].map(String::from).into()
            }),
            adapter(ADAPTERS[1], 168_000_000, |_| ADAPTER_FILES.map(String::from).into()),
        ])
    }

    /// Tells it from other sources, without looking at any file.
    pub fn name(&self) -> String {
        match self {
            Self::Folder(folder) => std::path::absolute(folder)
                .unwrap_or(folder.clone())
                .display()
                .to_string(),
            Self::Hub(repositories) => repositories[0].identity(),
        }
    }

    /// A short hash of a folder's files, for cache keys. `None` for a hub's, and for a folder that cannot be used.
    pub fn digest(&self) -> Option<String> {
        let Self::Folder(folder) = self else { return None };
        let [base, first, second] = PARTS.map(|part| folder.join(part));
        let mut hasher = blake3::Hasher::new();
        let settings = [
            base.join("config.json"),
            first.join(ADAPTER_FILES[0]),
            second.join(ADAPTER_FILES[0]),
        ];
        for path in settings.iter().chain([&first.join(TOKENIZER)]) {
            hasher.update(&crate::runtime::tensors::read_small(path).ok()?);
        }
        let adapters = [first, second].map(|folder| folder.join(ADAPTER_FILES[1]));
        for path in shards(&base).ok()?.iter().map(|shard| base.join(shard)).chain(adapters) {
            Tensors::open(&path).ok()?.identify(&mut hasher).ok()?;
        }
        Some(hasher.finalize().to_hex()[..24].into())
    }

    /// What [`crate::hub::obtain`] must have seen to before [`EncoderSource::open`].
    pub fn repositories(&self) -> Vec<Repository> {
        match self {
            Self::Folder(_) => Vec::new(),
            Self::Hub(repositories) => repositories.clone(),
        }
    }

    /// Checks its files.
    pub fn open(&self) -> Result<TextEncoder> {
        let folders = match self {
            Self::Folder(folder) if !PARTS.iter().all(|part| folder.join(part).is_dir()) => {
                return Err(Error::TextEncoder(format!(
                    "the text encoder is not in {}: that must hold the folders `base`, `mntp` and `supervised`. \
                     Correct `text_encoder` or KINEGRAPH_LLM2VEC, or give the Prompt an `embedding`",
                    folder.display()
                )));
            }
            Self::Folder(folder) => PARTS.map(|part| folder.join(part)).into(),
            Self::Hub(repositories) => repositories.iter().map(installed).collect::<Result<Vec<_>>>()?,
        };
        TextEncoder::open(&folders[0], &folders[1..])
    }
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

/// The names of the files that hold Llama's weights.
pub(super) fn shards(folder: &Path) -> Result<BTreeSet<String>> {
    let whole = "model.safetensors";
    if folder.join(whole).is_file() {
        Ok([whole.into()].into())
    } else {
        indexed_shards(&folder.join(INDEX))
    }
}

fn indexed_shards(index: &Path) -> Result<BTreeSet<String>> {
    let shards: BTreeSet<String> = read_json::<Index>(index)?.weight_map.into_values().collect();
    // They come from a server, and become paths.
    let is_plain = |name: &str| name.ends_with(".safetensors") && parse_id(&format!("in/{name}")).is_some();
    match shards.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(Error::checkpoint(
            index,
            format!("`{name}` is not a safetensors file beside it"),
        )),
        None => Ok(shards),
    }
}

fn inspect(name: &str, path: &Path) -> Result<()> {
    match name {
        INDEX => indexed_shards(path).map(drop),
        "config.json" => super::layer::Sizes::read(path).map(drop),
        _ if name.ends_with(".json") => read_json::<serde::de::IgnoredAny>(path).map(drop),
        _ => Tensors::open(path).map(drop),
    }
}
