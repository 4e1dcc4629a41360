//! Each node's last success in one graph file. It explains reruns, and lets an unchanged run read one file instead of
//! one a node. Records stay encoded, since most are only ever compared.

use std::fmt;

use bytes::Bytes;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Entry, Recipe};
use crate::digest::Digest;
use crate::{Result, encoding};

/// A node's last success.
#[derive(Clone)]
pub(crate) struct Record {
    recipe: Bytes,
    entry: Bytes,
}

impl Record {
    /// `recipe` is from [`Recipe::encode`].
    pub fn new(recipe: Vec<u8>, entry: &Entry) -> Result<Self> {
        let mut encoded = Vec::new();
        encoding::append(&mut encoded, entry)?;
        Ok(Self { recipe: recipe.into(), entry: encoded.into() })
    }

    /// What the run gave, if it was of this encoded recipe.
    pub fn entry_of(&self, recipe: &[u8]) -> Option<Entry> {
        (self.recipe == recipe).then(|| self.entry())?
    }

    pub fn entry(&self) -> Option<Entry> {
        encoding::take(&mut &self.entry[..]).ok()
    }

    pub fn key(&self) -> Digest {
        Digest::of(&self.recipe)
    }

    pub fn recipe(&self) -> Option<Recipe<'static>> {
        encoding::take(&mut &self.recipe[..]).ok()
    }
}

/// For each node its name, recipe and entry, each after its length.
#[derive(Default)]
pub(crate) struct History(Bytes);

impl History {
    pub fn of<'a>(records: impl Iterator<Item = (&'a str, &'a Record)>) -> Self {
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
            Some((part()?, Record { recipe: self.0.slice_ref(part()?), entry: self.0.slice_ref(part()?) }))
        })
    }
}

// A derived form would go byte by byte.
impl Serialize for History {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for History {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_byte_buf(Self::default())
    }
}

impl Visitor<'_> for History {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("bytes")
    }

    fn visit_byte_buf<E: Error>(self, bytes: Vec<u8>) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }
}
