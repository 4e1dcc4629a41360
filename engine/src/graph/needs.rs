//! Which nodes a request needs.

use std::mem;

use super::Graph;
use crate::Result;
use crate::suggest::did_you_mean;

impl Graph {
    /// The nodes that evaluating `targets` would settle, in the order of the file. No targets means the whole graph.
    pub fn needed(&self, targets: &[String]) -> Result<Vec<&str>> {
        let needed = self.upstream(self.targets(targets)?);
        Ok(self
            .names()
            .zip(needed)
            .filter_map(|(name, needed)| needed.then_some(name))
            .collect())
    }

    pub(crate) fn targets(&self, names: &[String]) -> Result<Vec<usize>> {
        if names.is_empty() {
            return Ok(self.whole());
        }
        names.iter().map(|name| self.index(name)).collect()
    }

    pub(super) fn unknown(&self, name: &str) -> crate::Error {
        let hint = did_you_mean(name, self.names())
            .map(|hint| format!("; {hint}"))
            .unwrap_or_default();
        format!("{} has no node named `{name}`{hint}", self.path.display()).into()
    }

    /// Every node but those that only feed locked ones.
    fn whole(&self) -> Vec<usize> {
        let mut feeders = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            // One that also takes the locked node, as a bridge to it does, is a result in its own right.
            let only_feeds = |&feeder: &usize| self.nodes[feeder].producers().all(|producer| producer != index);
            feeders.extend(node.dormant.iter().flatten().map(|link| link.node).filter(only_feeds));
        }
        if feeders.is_empty() {
            return (0..self.nodes.len()).collect();
        }
        let behind_a_lock = self.upstream(feeders);
        let is_wanted = |&index: &usize| !behind_a_lock[index] || self.nodes[index].params.is_locked();
        let mut needed = self
            .upstream((0..self.nodes.len()).filter(is_wanted).collect())
            .into_iter();
        (0..self.nodes.len()).filter(|_| needed.next() == Some(true)).collect()
    }

    /// For each node, whether it is one of `unvisited` or something that they depend on.
    pub(crate) fn upstream(&self, mut unvisited: Vec<usize>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        while let Some(node) = unvisited.pop() {
            if !mem::replace(&mut reached[node], true) {
                unvisited.extend(self.nodes[node].producers());
            }
        }
        reached
    }

    /// A node that takes this locked one and also lies behind it, so that unlocking would close a cycle.
    pub fn bridge_to(&self, locked: &str) -> Result<Option<&str>> {
        let index = self.index(locked)?;
        let behind = self.upstream(
            self.nodes[index]
                .dormant
                .iter()
                .flatten()
                .map(|link| link.node)
                .collect(),
        );
        Ok(self
            .consumers(index)
            .find(|&consumer| behind[consumer])
            .map(|bridge| &*self.nodes[bridge].name))
    }
}
