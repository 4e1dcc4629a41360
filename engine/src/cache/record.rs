//! What the cache records about a run of a node.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::{Result, Setting, encoding};

/// All that decides a node's result and is known before it runs. It holds no node's name and no graph's location.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recipe<'a> {
    /// See [`crate::Registry::of_build`]. It comes first, since another build may lay out the rest in another way.
    pub build: u64,
    pub node_type: Cow<'a, str>,
    pub settings: Vec<(Cow<'a, str>, Cow<'a, Setting>)>,
    /// The content of each link, by port. Content rather than ancestry is what gives early cutoff.
    pub inputs: Vec<(Cow<'a, str>, Vec<Digest>)>,
    /// The content of each file that a parameter names; `None` if it cannot be read.
    pub files: Vec<(Cow<'a, Path>, Option<Digest>)>,
    pub fingerprint: String,
}

impl Recipe<'_> {
    /// The node's key is the hash of these bytes.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(192);
        encoding::append_compact(&mut bytes, self)?;
        Ok(bytes)
    }
}

/// What a run gave. It stands in for another run while the files in it are unchanged.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub outputs: Vec<Digest>,
    /// The bytes that were really consumed, which may differ from the key's if a file changed meanwhile.
    pub reads: Vec<(PathBuf, Option<Digest>)>,
    pub writes: Vec<(PathBuf, Digest)>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    pub known_as: Vec<String>,
}
