//! Finding cycles, without recursion so that any length of chain is safe.

use std::collections::{HashMap, HashSet};

use petgraph::Direction;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

/// One cycle from each tangle of nodes. Each node in it takes an input from the next, and the last from the first.
pub(super) fn cycles(dag: &DiGraph<(), ()>) -> Vec<Vec<usize>> {
    if toposort(dag, None).is_ok() {
        return Vec::new();
    }
    kosaraju_scc(dag)
        .into_iter()
        .filter_map(|tangle| walk(dag, tangle.into_iter().collect()))
        .collect()
}

fn walk(dag: &DiGraph<(), ()>, tangle: HashSet<NodeIndex>) -> Option<Vec<usize>> {
    let mut node = *tangle.iter().min()?;
    let mut path = Vec::new();
    let mut steps = HashMap::new();
    while !steps.contains_key(&node) {
        steps.insert(node, path.len());
        path.push(node.index());
        node = dag
            .neighbors_directed(node, Direction::Incoming)
            .find(|producer| tangle.contains(producer))?;
    }
    Some(path.split_off(steps[&node]))
}
