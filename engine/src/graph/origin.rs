//! What a node is made from, told without evaluating anything. A lock keeps it, so that later edits are noticed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Graph, Link, Node, first_maker};
use crate::digest::Digest;
use crate::{Kind, Setting, read_input};

/// A node's keys that differ from their defaults: a parameter's value, a file's hash, or the hash of all that lies
/// behind an input. It holds no node's name. Locks keep it for good, so how it is worked out must not change.
pub type Origin = BTreeMap<String, String>;

/// Works out origins, each ancestor's only once.
pub(crate) struct Tracer<'a> {
    graph: &'a Graph,
    ancestries: HashMap<usize, String>,
}

impl<'a> Tracer<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            ancestries: HashMap::new(),
        }
    }

    /// As the graph is now, whether or not the node is locked.
    pub fn origin(&mut self, node: &Node) -> Origin {
        let mut pending: Vec<usize> = node.written_links().iter().flatten().map(|link| link.node).collect();
        while let Some(&index) = pending.last() {
            let ancestor = &self.graph.nodes[index];
            let waiting = pending.len();
            pending.extend(
                ancestor
                    .producers()
                    .filter(|producer| !self.ancestries.contains_key(producer)),
            );
            if pending.len() == waiting {
                pending.pop();
                self.trace(index);
            }
        }
        self.describe(node)
    }

    /// The warning for a locked node that would now be made differently.
    pub fn drift(&mut self, node: &Node) -> Option<String> {
        let then = kept_origin(node)?;
        let now = self.origin(node);
        let keys: BTreeSet<&String> = then.keys().chain(now.keys()).collect();
        let edited: Vec<&str> = keys
            .into_iter()
            .filter(|&key| then.get(key) != now.get(key) && !self.is_bridged(node, key))
            .map(|it| &**it)
            .collect();
        (!edited.is_empty()).then(|| {
            let edited = edited.join("`, `");
            format!("it is locked, and stays as approved although its `{edited}` changed; unlock it to make it again")
        })
    }

    /// Whether the input `key` comes from a node that takes `node` in turn. That node is made to fit it, so its changes
    /// leave `node` as good as it was.
    fn is_bridged(&self, node: &Node, key: &str) -> bool {
        let takes_node = |source: &Link| {
            let mut links = first_maker(&self.graph.nodes, source.node)
                .written_links()
                .iter()
                .flatten();
            links.any(|link| first_maker(&self.graph.nodes, link.node).name == node.name)
        };
        let mut inputs = node.node_type().inputs.iter().zip(node.written_links());
        inputs.any(|(port, links)| port.name == key && links.iter().any(takes_node))
    }

    /// A locked ancestor counts as what it was when locked, so locking it, or editing behind it, changes nothing here.
    fn trace(&mut self, index: usize) {
        if !self.ancestries.contains_key(&index) {
            let node = &self.graph.nodes[index];
            let origin = if node.params.is_locked() {
                kept_origin(node).unwrap_or_default()
            } else {
                self.describe(node)
            };
            let lines: String = origin.iter().map(|(key, value)| format!("\n{key}={value}")).collect();
            self.ancestries.insert(
                index,
                short_hash(format!("{}{lines}", node.node_type().name).as_bytes()),
            );
        }
    }

    fn describe(&self, node: &Node) -> Origin {
        let node_type = node.node_type();
        let mut origin = Origin::new();
        if let (Some(value), Some(saver)) = (&node.supplied, &node_type.saver) {
            // As it will be once it is saved.
            origin.extend((saver.serialise)(&value.value).map(|bytes| (saver.param.clone(), short_hash(&bytes))));
        }
        for (param, setting) in node.params.given() {
            if param.default.as_ref() == Some(setting) || node_type.lock_param() == Some(&param.name) {
                continue;
            }
            let value = match (&param.kind, setting) {
                (Kind::InputFile, Setting::Text(path)) => {
                    read(node, path).map_or("missing".into(), |it| short_hash(&it))
                }
                _ => setting.to_string(),
            };
            origin.insert(param.name.clone(), value);
        }
        for (port, links) in node_type
            .inputs
            .iter()
            .zip(node.written_links())
            .filter(|(_, links)| !links.is_empty())
        {
            let links = links
                .iter()
                .map(|link| format!("{}.{}", self.ancestries[&link.node], link.output));
            origin.insert(port.name.clone(), Vec::from_iter(links).join(" "));
        }
        origin
    }
}

fn kept_origin(node: &Node) -> Option<Origin> {
    let lock = node.node_type().lock.as_ref()?;
    (lock.origin)(&read(node, node.params.text(&lock.param).ok()?)?)
}

fn read(node: &Node, path: &str) -> Option<Vec<u8>> {
    read_input(&node.params.locate(path), None).ok()
}

fn short_hash(bytes: &[u8]) -> String {
    Digest::of(bytes).to_string()[..16].into()
}
