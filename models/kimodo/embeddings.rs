//! Prompts' embeddings: from the cache where it has them, and otherwise from one pass of the encoder for them all.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kinegraph_engine::Result;

use super::{EncoderSource, Options, TextEncoder, embedding_file_name};
use crate::{Backend, Monitor, hub, npy};

/// Where an embedding is saved, relative to its graph. The name follows from the text, so an edited prompt never gets
/// the old one's embedding.
pub fn saved_path(sanitised: &str) -> PathBuf {
    PathBuf::from("embeddings").join(embedding_file_name(sanitised))
}

/// Gives what the cache has under a key. If it has nothing, it keeps and gives the second argument, or its error.
pub type Remember<'a> = Box<dyn Fn(&[u8], Result<Vec<u8>>) -> Result<Vec<u8>> + 'a>;

/// The embedding that one Diffuse node needs, as the bytes of an `.npy` file.
pub struct Wanted<'a> {
    pub(super) source: EncoderSource,
    backend: Backend,
    /// Sanitised.
    text: String,
    /// What decides the exact numbers, besides the text.
    identity: String,
    remember: Remember<'a>,
}

impl<'a> Wanted<'a> {
    /// For a sanitised text.
    pub fn new(options: &Options, text: String, remember: Remember<'a>) -> Result<Self> {
        let source = options.encoder.clone();
        let backend = options.backend;
        let identity = format!(
            "{} on {}",
            source.digest().unwrap_or_else(|| source.name()),
            backend.identity()?
        );
        Ok(Self {
            source,
            backend,
            text,
            identity,
            remember,
        })
    }

    /// The second finds it again once Llama's 16 GB have been deleted, or are on a disk that is not there.
    fn keys(&self) -> [String; 2] {
        [&self.identity, &self.source.name()].map(|encoder| format!("LLM2Vec {encoder}: {}", self.text))
    }

    /// Its bytes, if the cache has them.
    pub fn cached(&self) -> Option<Vec<u8>> {
        let [exact, by_name] = self.keys();
        let peek = |key: String| (self.remember)(key.as_bytes(), Err("it is not cached".into())).ok();
        peek(exact).or_else(|| peek(by_name).filter(|_| self.source.open().is_err()))
    }

    fn keep(&self, embedding: &[f32]) -> Result<Vec<u8>> {
        let [exact, by_name] = self.keys();
        let bytes = npy::write(&[1, embedding.len()], embedding);
        (self.remember)(by_name.as_bytes(), Ok(bytes.clone()))?;
        (self.remember)(exact.as_bytes(), Ok(bytes))
    }

    /// Downloads the encoder if need be.
    fn open(&self, monitor: &dyn Monitor) -> Result<TextEncoder> {
        hub::obtain(&self.source.repositories(), monitor)?;
        Ok(self.source.open()?)
    }
}

/// Puts them in the cache, with one pass for each encoder and backend. A prompt that is refused does not stop the
/// others, and the first such fault is given at the end.
pub fn encode(wanted: &[Wanted], monitor: &dyn Monitor) -> Result<()> {
    let mut groups: BTreeMap<&str, BTreeMap<&str, &Wanted>> = BTreeMap::new();
    for one in wanted.iter().filter(|one| one.cached().is_none()) {
        groups.entry(&one.identity).or_default().insert(&one.text, one);
    }
    let mut refusal = None;
    for group in groups.values() {
        let Some(first) = group.values().next() else { continue };
        let encoder = first.open(monitor)?;
        let mut accepted = Vec::new();
        let mut prompts = Vec::new();
        for one in group.values() {
            match encoder.tokenise(&one.text) {
                Ok(tokens) => {
                    accepted.push(one);
                    prompts.push(tokens);
                }
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        if !prompts.is_empty() {
            for (one, embedding) in accepted.iter().zip(encoder.encode(&prompts, first.backend, monitor)?) {
                one.keep(&embedding)?;
            }
        }
    }
    refusal.map_or(Ok(()), |error| Err(error.into()))
}
