//! The files that one evaluation reads and writes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use crate::cache::Entry;
use crate::digest::Digest;
use crate::graph::{Guard, Node};
use crate::{Graph, MAX_INPUT_BYTES, Result, lock};

pub(super) struct Files {
    /// Content is hashed afresh in every evaluation, since timestamps miss quick edits and restored backups.
    inputs: Mutex<HashMap<PathBuf, Option<Digest>>>,
    /// `None` if no node can write.
    guard: Option<Mutex<Guard>>,
}

impl Files {
    pub fn new(graph: &Graph) -> Self {
        Self {
            inputs: Mutex::default(),
            guard: graph.has_effects().then(Mutex::default),
        }
    }

    pub fn input_digest(&self, node: &Node, path: &Path) -> Option<Digest> {
        if let Some(&known) = lock(&self.inputs).get(path) {
            return known;
        }
        let digest = digest_of(&node.params.locate(path));
        *lock(&self.inputs).entry(path.into()).or_insert(digest)
    }

    /// Why `entry` no longer holds, if it does not.
    pub fn staleness(&self, node: &Node, entry: &Entry) -> Option<String> {
        let read = entry
            .reads
            .iter()
            .find_map(|(path, then)| file_change(path, *then, self.input_digest(node, path)));
        read.or_else(|| {
            entry
                .writes
                .iter()
                .find_map(|(path, written)| match digest_of(&node.params.locate(path)) {
                    None => Some(format!("its output {} is missing", path.display())),
                    Some(found) => (found != *written).then(|| format!("its output {} was altered", path.display())),
                })
        })
    }

    /// Notes what a cached node read and wrote. Refuses if it wrote a file that another node reads or writes.
    pub fn claim(&self, graph: &Graph, node: &Node, entry: &Entry) -> Result<()> {
        let Some(mut guard) = self.note_reads(node, entry) else {
            return Ok(());
        };
        entry
            .writes
            .iter()
            .try_for_each(|(path, _)| guard.keep(graph, node, path))
    }

    /// Like [`Files::claim`], for files that are about to be written. It also refuses any that is out of bounds.
    pub fn claim_for_writing(&self, graph: &Graph, node: &Node, entry: &Entry) -> Result<()> {
        let Some(mut guard) = self.note_reads(node, entry) else {
            return Ok(());
        };
        entry
            .writes
            .iter()
            .try_for_each(|(path, _)| guard.write(graph, Some(&node.name), &node.params.locate(path)))
    }

    /// Whether `node` may remove a file.
    pub fn is_free(&self, graph: &Graph, node: &Node, path: &Path) -> bool {
        self.guard
            .as_ref()
            .is_some_and(|guard| lock(guard).is_free(graph, &node.name, path))
    }

    fn note_reads(&self, node: &Node, entry: &Entry) -> Option<MutexGuard<'_, Guard>> {
        let mut guard = lock(
            self.guard
                .as_ref()
                .filter(|_| !entry.reads.is_empty() || !entry.writes.is_empty())?,
        );
        guard.read(
            node,
            entry
                .reads
                .iter()
                .filter(|(_, digest)| digest.is_some())
                .map(|(path, _)| &**path),
        );
        Some(guard)
    }
}

pub(super) fn file_change(path: &Path, then: Option<Digest>, now: Option<Digest>) -> Option<String> {
    let change = match (then, now) {
        _ if then == now => return None,
        (None, _) => "appeared",
        (_, None) => "is gone",
        _ => "changed",
    };
    Some(format!("file {} {change}", path.display()))
}

fn digest_of(path: &Path) -> Option<Digest> {
    // Opening a pipe would block, and a file past the limit is refused anyway.
    let file = fs::metadata(path)
        .ok()
        .filter(|it| it.is_file() && it.len() <= MAX_INPUT_BYTES)?;
    Some(
        blake3::Hasher::new()
            .update_reader(File::open(path).ok()?.take(file.len()))
            .ok()?
            .finalize()
            .into(),
    )
}
