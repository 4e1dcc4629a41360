//! What an evaluation tells its host.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rpds::VectorSync;
use serde::Serialize;

use crate::value::Shared;
use crate::{NodeType, Params, Progress};

/// Why a node whose last result holds is cached.
pub(super) const UNCHANGED: &str = "nothing changed";

/// How a node fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It ran and succeeded.
    Ran,
    /// An earlier result still holds.
    Cached,
    /// It returned an error or panicked.
    Failed,
    /// It lacked an input, was cancelled, or was not allowed to run.
    Skipped,
}

/// What became of one node.
#[derive(Clone, Debug)]
pub struct Report {
    /// The node's name.
    pub node: String,
    /// How it fared.
    pub status: Status,
    /// What changed to make it run, or why it failed or was skipped.
    pub why: String,
    /// What changed, if its outputs are not those of its last success in this graph file. See
    /// [`crate::Request::unseen`].
    pub differs: Option<String>,
    /// The time that it took.
    pub seconds: f64,
    /// From [`crate::Context::warn`].
    pub warnings: Vec<String>,
    /// From [`crate::Context::note`].
    pub notes: Vec<String>,
    /// The files that it wrote or found right.
    pub files: Vec<PathBuf>,
    /// The files that it read or looked for, including those that no parameter names.
    pub reads: Vec<PathBuf>,
}

/// Something that happened during an evaluation.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The node of this name will be settled. These all come first.
    Pending(&'a str, &'a Params),
    /// The node of this name began to run.
    Started(&'a str),
    /// The node of this name reported progress.
    Progress(&'a str, Progress<'a>),
    /// A node was settled. A cached node whose value proves to be lost runs after all, and finishes a second time.
    Finished(&'a Report),
}

#[derive(Clone)]
pub(super) struct Finished {
    pub report: Report,
    /// Its outputs, if the host wants them and it succeeded.
    pub values: Option<(Arc<NodeType>, Vec<Shared>)>,
    /// The node that left it without a result, which may be itself.
    pub cause: Option<usize>,
}

/// The outcome of [`crate::evaluate`].
#[derive(Clone)]
pub struct Evaluation {
    /// For each node, if it was needed. A [`crate::Session`]'s evaluations share what is the same in them.
    nodes: VectorSync<Option<Finished>>,
    without_result: usize,
    indices: Arc<OnceLock<HashMap<String, usize>>>,
}

impl Evaluation {
    /// One for each node that was needed, in the order of the graph file.
    pub fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        (0..self.nodes.len()).filter_map(|node| Some(&self.nodes[node].as_ref()?.report))
    }

    /// Whether every node ran or was cached.
    pub fn succeeded(&self) -> bool {
        self.without_result == 0
    }

    /// A target's output, named as in a link, if [`crate::Request::keep_values`] was set and the node succeeded.
    pub fn value<T: Any + Send + Sync>(&self, link: &str) -> Option<Arc<T>> {
        let (node, output) = link
            .split_once('.')
            .map_or((link, None), |(node, output)| (node, Some(output)));
        let (node_type, values) = self.find(node)?.values.as_ref()?;
        let index = node_type
            .outputs
            .iter()
            .position(|port| output.is_none_or(|output| port.name == output))?;
        values.get(index)?.clone().downcast().ok()
    }

    /// For a node without a result: the report of the one at the root of that, which may be its own.
    pub fn cause(&self, node: &str) -> Option<&Report> {
        Some(&self.nodes[self.find(node)?.cause?].as_ref()?.report)
    }

    fn find(&self, node: &str) -> Option<&Finished> {
        let name = |(index, node): (usize, &Option<Finished>)| Some((node.as_ref()?.report.node.clone(), index));
        let indices = self
            .indices
            .get_or_init(|| self.nodes.iter().enumerate().filter_map(name).collect());
        self.nodes[*indices.get(node)?].as_ref()
    }

    pub(super) fn empty(nodes: usize) -> Self {
        Self {
            nodes: (0..nodes).map(|_| None).collect(),
            without_result: 0,
            indices: Arc::default(),
        }
    }

    pub(super) fn record(&mut self, node: usize, finished: Finished) {
        self.without_result += usize::from(finished.cause.is_some());
        self.without_result -= usize::from(self.nodes[node].as_ref().is_some_and(|old| old.cause.is_some()));
        self.nodes.set_mut(node, Some(finished));
    }

    /// Reports an earlier success as one that still holds.
    pub(super) fn repeat(&mut self, node: usize) {
        if let Some(Some(Finished { report, .. })) = self.nodes.get_mut(node) {
            report.status = Status::Cached;
            report.seconds = 0.0;
            report.differs = None;
            UNCHANGED.clone_into(&mut report.why);
        }
    }
}
