//! Keeping a graph evaluated through edits.

use std::sync::Arc;

use toml_edit::Value;

use super::state::State;
use super::{Evaluation, Request};
use crate::{Cache, Graph, Result};

/// A graph that stays evaluated, so that an edit costs only the nodes downstream of it.
///
/// Nodes that rest on something outside the graph (files, a fingerprint, an effect) are still checked every time, and
/// failed ones are tried again. So the result is always that of [`crate::evaluate`].
pub struct Session {
    graph: Graph,
    cache: Arc<Cache>,
    state: Option<State>,
    edited: Vec<usize>,
}

impl Session {
    /// Nothing is evaluated yet.
    pub fn new(graph: Graph, cache: Arc<Cache>) -> Self {
        Self {
            graph,
            cache,
            state: None,
            edited: Vec::new(),
        }
    }

    /// The graph, with its edits.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Sets a parameter. It declines, and changes nothing, if the value is at fault, names a file or a link, or is for
    /// a node with an effect. Make those edits in the [`crate::GraphFile`], and compile that for a new session.
    #[must_use]
    pub fn try_set(&mut self, node: &str, key: &str, value: &Value) -> bool {
        self.graph
            .adjust(node, key, value)
            .map(|index| self.edited.push(index))
            .is_some()
    }

    /// Like [`crate::evaluate`], but the observer hears only of the nodes that are looked at. Asking for other targets
    /// than last time looks at them all. Nodes also run on the calling thread, which needs a stack of 8 MiB.
    pub fn evaluate(&mut self, request: &Request) -> Result<Evaluation> {
        if self.state.as_ref().is_some_and(|state| !state.serves(request)) {
            self.put_away();
        }
        // A state that an error or a panic interrupts is not kept.
        let mut state = self
            .state
            .take()
            .map_or_else(|| State::new(&self.graph, &self.cache, request), Ok)?;
        state.update(&self.graph, &self.cache, request, std::mem::take(&mut self.edited))?;
        Ok(self.state.insert(state).evaluation.clone())
    }

    /// The history is as large as the graph, so it is not written after each edit.
    fn put_away(&mut self) {
        if let Some(state) = self.state.take() {
            state.store_history(&self.graph, &self.cache);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.put_away();
    }
}
