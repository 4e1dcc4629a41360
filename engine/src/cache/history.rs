//! Each node's last success in one graph file. It explains reruns, and lets an unchanged run read one file instead of
//! one a node. Records stay encoded, since most are only ever compared.

use std::sync::Arc;

use bytes::Bytes;

use super::disk::Shelf;
use super::{Cache, Entry, Recipe};
use crate::digest::Digest;
use crate::{Result, encoding, lock};

/// A node's last success.
#[derive(Clone)]
pub(crate) struct Record {
    recipe: Bytes,
    entry: Bytes,
}

impl Record {
    /// `recipe` is from [`Recipe::encode`].
    pub fn new(recipe: Vec<u8>, entry: &Entry) -> Result<Self> {
        let mut encoded = Vec::with_capacity(48);
        encoding::append_compact(&mut encoded, entry)?;
        Ok(Self {
            recipe: recipe.into(),
            entry: encoded.into(),
        })
    }

    /// What the run gave, if it was of this encoded recipe.
    pub fn entry_of(&self, recipe: &[u8]) -> Option<Entry> {
        (self.recipe == recipe).then(|| self.entry())?
    }

    pub fn entry(&self) -> Option<Entry> {
        encoding::read_compact(&self.entry).ok()
    }

    pub fn key(&self) -> Digest {
        Digest::of(&self.recipe)
    }

    /// `None` if another build made it.
    pub fn recipe(&self, build: u64) -> Option<Recipe<'static>> {
        encoding::read_compact(&self.recipe)
            .ok()
            .filter(|&then: &u64| then == build)?;
        encoding::read_compact(&self.recipe).ok()
    }
}

/// For each node its name, recipe and entry, each after its length.
#[derive(Default)]
pub(crate) struct History(Bytes);

impl History {
    fn of<'a>(records: impl Iterator<Item = (&'a str, &'a Record)>) -> Self {
        let mut bytes = Vec::new();
        for part in records.flat_map(|(name, record)| [name.as_bytes(), &record.recipe, &record.entry]) {
            bytes.extend((part.len() as u32).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        Self(bytes.into())
    }

    /// With each node's name.
    pub fn records(&self) -> impl Iterator<Item = (&[u8], Record)> {
        let mut rest = &self.0[..];
        let mut part = move || {
            let (length, after) = rest.split_first_chunk()?;
            let part;
            (part, rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            Some(part)
        };
        std::iter::from_fn(move || {
            Some((
                part()?,
                Record {
                    recipe: self.0.slice_ref(part()?),
                    entry: self.0.slice_ref(part()?),
                },
            ))
        })
    }
}

impl From<Vec<u8>> for History {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl Cache {
    pub(crate) fn history(&self, graph: Digest) -> Arc<History> {
        if !self.keeps_history {
            return Arc::default();
        }
        let remembered = lock(&self.memory).get(Shelf::Histories, graph);
        let read =
            || Some(self.remember_history(graph, self.disk.as_ref()?.read_record(Shelf::Histories, graph)?.into()));
        remembered.or_else(read).unwrap_or_default()
    }

    pub(crate) fn store_history<'a>(&self, graph: Digest, records: impl Iterator<Item = (&'a str, &'a Record)>) {
        if self.keeps_history {
            let history = self.remember_history(graph, History::of(records));
            if let Some(disk) = &self.disk {
                self.note_fault(disk.write_record(Shelf::Histories, graph, history.0.to_vec()));
            }
        }
    }

    fn remember_history(&self, graph: Digest, history: History) -> Arc<History> {
        let history = Arc::new(history);
        lock(&self.memory).insert(Shelf::Histories, graph, history.clone(), history.0.len());
        history
    }
}
