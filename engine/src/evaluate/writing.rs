//! Putting a node's files in place, without destroying any that is not its own unchanged output.

use std::fs;
use std::path::PathBuf;

use super::job::Job;
use super::step::Stepper;
use crate::atomic::write_together;
use crate::cache::{Entry, Record};
use crate::digest::Digest;
use crate::graph::Node;
use crate::node::NewFile;
use crate::{Result, read_input};

/// What became of the files that were there. It is told once, so it stays out of the cache.
#[derive(Default)]
pub(super) struct Remarks {
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

impl Stepper<'_> {
    /// `entry` describes the run that gave `writes`.
    pub fn write_files(
        &self,
        node: &Node,
        job: &Job,
        entry: &Entry,
        writes: &[NewFile],
        obsolete: &[PathBuf],
    ) -> Result<Remarks> {
        self.files.claim_for_writing(self.graph, node, entry)?;
        let last = job
            .last
            .as_ref()
            .filter(|last| last.recipe(node.params.build).is_some());
        let last = last.and_then(Record::entry).unwrap_or_default();
        let is_own = |bytes: &[u8]| (node.node_type().is_own_output)(bytes) || has_written(&last, bytes);
        let files = writes
            .iter()
            .map(|(path, bytes)| (node.params.locate(path), &bytes[..]));
        let mut remarks = Remarks::default();
        for kept in write_together(files, Some(&is_own))? {
            remarks.warnings.push(format!(
                "{} was edited, or was not written by Kinegraph, so it was kept as {}",
                kept.from.display(),
                kept.to.display()
            ));
        }
        for path in obsolete.iter().map(|path| node.params.locate(path)) {
            let is_in_use = self.request.is_in_use.is_some_and(|is_in_use| is_in_use(&path));
            if is_in_use || !self.files.is_free(self.graph, node, &path) {
                continue;
            }
            // On a disk that ignores case, the old name may now lead to one of the new files.
            let Some(bytes) = read_input(&path, None).ok().filter(|bytes| !has_written(entry, bytes)) else {
                continue;
            };
            let shown = path.display();
            match is_own(&bytes).then(|| fs::remove_file(&path)) {
                Some(Ok(())) => remarks
                    .notes
                    .push(format!("removed {shown}, which is no longer part of the result")),
                Some(Err(error)) => remarks
                    .warnings
                    .push(format!("{shown} is out of date, but cannot be removed: {error}")),
                None => remarks
                    .warnings
                    .push(format!("{shown} is not part of the result; it was left, because it was edited or was not written by Kinegraph")),
            }
        }
        Ok(remarks)
    }
}

fn has_written(entry: &Entry, bytes: &[u8]) -> bool {
    let digest = Digest::of(bytes);
    entry.writes.iter().any(|(_, written)| *written == digest)
}
