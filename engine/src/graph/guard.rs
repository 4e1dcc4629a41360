//! The last word before a write: the claims of the graph, and those that only show while it runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::claims::{Table, subject};
use super::paths::{Location, Locator};
use super::{Graph, Node};
use crate::atomic::must_keep;
use crate::{Kind, Params, Result};

/// Lasts for one evaluation.
#[derive(Default)]
pub(crate) struct Guard {
    found: Table,
    locator: Locator,
    /// The nodes whose side files are in `found`.
    surveyed: HashSet<String>,
    is_survey_complete: bool,
}

impl Guard {
    /// Protects the files that a node turned out to read.
    pub fn read<'a>(&mut self, node: &Node, paths: impl Iterator<Item = &'a Path>) {
        for path in paths.filter(|path| !declares(node, Kind::InputFile, path)) {
            self.found
                .read(&node.name, self.locator.locate(&node.params.locate(path)));
        }
        if node.node_type().side_files.is_some() {
            self.surveyed.insert(node.name.clone());
        }
    }

    /// Claims a file that a cached node wrote earlier.
    pub fn keep(&mut self, graph: &Graph, node: &Node, path: &Path) -> Result<()> {
        if declares(node, Kind::OutputFile, path) {
            return Ok(());
        }
        let path = node.params.locate(path);
        let Some(location) = self.locator.locate(&path) else {
            return Ok(());
        };
        graph.claims.table.check(Some(&node.name), &path, &location)?;
        Ok(self.found.write(&node.name, &path, &location)?)
    }

    /// Claims a file that is about to be written. `writer` is `None` for the host.
    pub fn write(&mut self, graph: &Graph, writer: Option<&str>, path: &Path) -> Result<()> {
        // Afresh, since links may have changed since the graph was compiled.
        let admitted = graph
            .claims
            .bounds
            .admit_file(writer.unwrap_or_default(), path, Location::of(path));
        let location = admitted.map_err(|why| format!("{} {why}", subject(writer)))?;
        if location.metadata.is_some() {
            self.survey(graph);
        }
        graph.claims.table.check(writer, path, &location)?;
        Ok(match writer {
            Some(node) => self.found.write(node, path, &location),
            None => self.found.check(None, path, &location),
        }?)
    }

    /// Whether a file is in bounds, is neither a link nor read-only, and is read and written by no node.
    pub fn is_free(&mut self, graph: &Graph, node: &str, path: &Path) -> bool {
        let Ok(location) = graph.claims.bounds.admit_file(node, path, Location::of(path)) else {
            return false;
        };
        self.survey(graph);
        let is_plain = path
            .symlink_metadata()
            .is_ok_and(|it| it.is_file() && !it.permissions().readonly());
        is_plain && !graph.claims.table.holds(&location) && !self.found.holds(&location)
    }

    /// Nodes that have yet to run, or never will, have inputs too. Test: `side_files_are_safe_whoever_runs_first`.
    fn survey(&mut self, graph: &Graph) {
        if std::mem::replace(&mut self.is_survey_complete, true) {
            return;
        }
        for node in graph.nodes.iter().filter(|node| !self.surveyed.contains(&node.name)) {
            for path in node
                .node_type()
                .side_files
                .into_iter()
                .flat_map(|list| list(&node.params))
            {
                let location = self.locator.locate(&node.params.locate(path));
                self.found.read(&node.name, location.filter(|it| it.metadata.is_some()));
            }
        }
    }
}

fn declares(node: &Node, kind: Kind, path: &Path) -> bool {
    node.params
        .files(kind)
        .any(|(_, declared)| declared.as_os_str() == path)
}

impl Graph {
    /// Refuses if the graph may not write its output files as things now stand. Compiling checks the same, but does
    /// not open input files to learn which others they refer to.
    pub fn check_outputs(&self) -> Result<()> {
        let mut guard = Guard::default();
        self.output_files()
            .try_for_each(|(node, path)| guard.write(self, Some(node), &path))
    }

    /// Each folder that a node adds files to by itself, with the node's name.
    pub fn output_folders(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.nodes
            .iter()
            .filter_map(|node| Some((&*node.name, node.output_folder()?.1)))
    }

    /// Whether there is a file at `path` that `node` cannot tell for its own output, and so would keep when it writes.
    pub fn would_keep(&self, node: &str, path: &Path) -> bool {
        let is_own = |params: &Params| !must_keep(path, &params.node_type().is_own_output);
        !self.params(node).is_some_and(is_own)
    }

    /// Refuses a file that a host would write on the graph's behalf, if it is out of bounds or one of the inputs.
    pub fn check_write(&self, path: &Path) -> Result<()> {
        Guard::default().write(self, None, path)
    }

    /// Refuses to run a node whose output folder is out of bounds.
    pub(crate) fn check_output_folder(&self, node: &Node) -> Result<()> {
        let Some((_, folder)) = node.output_folder() else {
            return Ok(());
        };
        let admitted = self.claims.bounds.admit(&node.name, &folder, Location::of(&folder));
        Ok(admitted.map(drop).map_err(|why| format!("`{}` {why}", node.name))?)
    }
}

impl Node {
    /// The parameter that names a folder for the node to add files to, and that folder.
    pub(super) fn output_folder(&self) -> Option<(&str, PathBuf)> {
        let param = self.node_type().output_folder.as_deref()?;
        Some((param, self.params.locate(self.params.text(param).ok()?)))
    }
}
