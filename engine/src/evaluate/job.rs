//! What settling one node takes, and what it gives.

use std::sync::Arc;

use super::{Report, Status};
use crate::cache::Record;
use crate::digest::Digest;
use crate::graph::Node;
use crate::value::Hashed;

/// One output of a settled node. A cached one is only a hash until some node needs to run on it.
#[derive(Clone)]
pub(super) struct Output {
    pub digest: Digest,
    pub value: Option<Arc<Hashed>>,
}

impl From<Arc<Hashed>> for Output {
    fn from(value: Arc<Hashed>) -> Self {
        Self {
            digest: value.digest,
            value: Some(value),
        }
    }
}

pub(super) struct Job {
    pub node: usize,
    /// By port. `None` if one of the port's producers has no result.
    pub inputs: Vec<Option<Vec<Output>>>,
    /// The failed node, if any, that an input is missing for.
    pub blamed: Option<usize>,
    pub keep_values: bool,
    /// Its last success.
    pub last: Option<Record>,
    /// Its cached value was lost.
    pub must_run: bool,
    /// Its type's `prepare` hook has been called.
    pub prepared: bool,
}

pub(super) enum Outcome {
    Settled(Box<Settled>),
    /// It must run, but the cache no longer has the values of these producers.
    Lost(Vec<usize>),
    /// It must run, after its type's `prepare` hook.
    Held,
}

pub(super) struct Settled {
    pub report: Report,
    pub outputs: Option<Vec<Output>>,
    /// For the graph's history, unless that has it already.
    pub record: Option<Record>,
    /// It could fare differently with no edit to the graph.
    pub is_volatile: bool,
}

impl From<Settled> for Outcome {
    fn from(settled: Settled) -> Self {
        Self::Settled(Box::new(settled))
    }
}

pub(super) fn without_result(node: &Node, status: Status, why: String) -> Settled {
    let report = Report {
        node: node.name.clone(),
        status,
        why,
        differs: None,
        seconds: 0.0,
        warnings: Vec::new(),
        notes: Vec::new(),
        files: Vec::new(),
        reads: Vec::new(),
    };
    Settled {
        report,
        outputs: None,
        record: None,
        is_volatile: true,
    }
}
