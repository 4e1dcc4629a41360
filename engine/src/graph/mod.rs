//! Graph files, and the validated graphs that they compile to.

mod adjust;
mod bounds;
mod claims;
mod compile;
mod cycles;
mod diagnostic;
mod editing;
mod file;
mod groups;
mod guard;
mod limits;
mod links;
mod literal;
mod needs;
mod origin;
mod paths;
mod saving;
mod setting;
mod source;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use toml_edit::Value;

pub use diagnostic::{Diagnostic, Invalid};
pub use file::GraphFile;
pub(crate) use guard::Guard;
pub use origin::Origin;
pub(crate) use origin::Tracer;
pub use paths::{expand_home, real_path, seen_from};

use crate::value::Hashed;
use crate::{Kind, NodeType, Params, Result};

/// The version of the graph file format.
const FORMAT: i64 = 1;

/// One output of one node.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub node: usize,
    pub output: usize,
}

pub(crate) struct Node {
    pub name: String,
    pub params: Params,
    /// The links of each declared input. A locked node has none.
    pub inputs: Vec<Vec<Link>>,
    /// What `inputs` would be if the node were not locked; empty if it is not.
    pub dormant: Vec<Vec<Link>>,
    /// A value from the host, which stands in for running the node.
    pub supplied: Option<Arc<Hashed>>,
}

impl Node {
    pub fn node_type(&self) -> &NodeType {
        &self.params.node_type
    }

    /// The links that the file gives, followed or not.
    pub fn written_links(&self) -> &[Vec<Link>] {
        if self.dormant.is_empty() {
            &self.inputs
        } else {
            &self.dormant
        }
    }

    /// The node behind each link. One that is linked twice comes twice.
    pub fn producers(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().flatten().map(|link| link.node)
    }
}

/// A graph that is known to be well typed and free of cycles.
pub struct Graph {
    /// In the order of the file.
    pub(crate) nodes: Vec<Node>,
    /// An edge for each link, from producer to consumer. Indices are those of `nodes`.
    dag: DiGraph<(), ()>,
    pub(crate) path: PathBuf,
    claims: claims::Claims,
    /// By name. A run of the whole graph never needs it.
    indices: OnceLock<HashMap<String, usize>>,
}

impl Graph {
    /// The nodes' names, in the order of the file.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.nodes.iter().map(|node| node.name.as_str())
    }

    /// Each file that a parameter names as an input, with its node's name.
    pub fn input_files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.files(Kind::InputFile)
    }

    /// Each file that a parameter names as an output, with its node's name. A node may write others beside it.
    pub fn output_files(&self) -> impl Iterator<Item = (&str, PathBuf)> {
        self.files(Kind::OutputFile)
    }

    fn files(&self, kind: Kind) -> impl Iterator<Item = (&str, PathBuf)> {
        self.nodes.iter().flat_map(move |node| {
            node.params
                .files(kind.clone())
                .map(|(_, path)| (node.name.as_str(), node.params.locate(path)))
        })
    }

    /// A node's parameters, and through them its type.
    pub fn params(&self, node: &str) -> Option<&Params> {
        Some(&self.nodes[self.find(node)?].params)
    }

    /// The nodes that one input names, in order. A locked node's count too.
    pub fn links(&self, node: &str, port: &str) -> Vec<&str> {
        let node = self.find(node).map(|index| &self.nodes[index]);
        let ports = node
            .into_iter()
            .flat_map(|node| node.node_type().inputs.iter().zip(node.written_links()));
        ports
            .filter(|(it, _)| it.name == port)
            .flat_map(|(_, links)| links)
            .map(|it| &*self.nodes[it.node].name)
            .collect()
    }

    /// The node that first made what `node` gives, before any that only edited it.
    pub fn first_maker<'a>(&'a self, node: &'a str) -> &'a str {
        self.find(node)
            .map_or(node, |index| &first_maker(&self.nodes, index).name)
    }

    /// What a node is made from, for its lock to keep.
    pub fn origin(&self, node: &str) -> Result<Origin> {
        Ok(Tracer::new(self).origin(&self.nodes[self.index(node)?]))
    }

    fn index(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| self.unknown(name))
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.indices
            .get_or_init(|| self.names().map(String::from).zip(0..).collect())
            .get(name)
            .copied()
    }

    pub(crate) fn has_effects(&self) -> bool {
        self.claims.has_effects
    }

    /// How a graph file would give this key of this node.
    fn written(&self, name: &str, key: &str) -> Option<Value> {
        let node = &self.nodes[self.find(name)?];
        let node_type = node.node_type();
        if key == "type" {
            return Some((&node_type.name).into());
        }
        let Some((port, links)) = node_type
            .inputs
            .iter()
            .zip(node.written_links())
            .find(|(port, _)| port.name == key)
        else {
            return node
                .params
                .given()
                .find(|(param, _)| param.name == key)
                .map(|(_, setting)| setting.into());
        };
        let mut targets = links.iter().map(|link| match (&self.nodes[link.node], link.output) {
            (producer, 0) => producer.name.clone(),
            (producer, output) => format!("{}.{}", producer.name, producer.node_type().outputs[output].name),
        });
        if port.arity.is_list() {
            Some(targets.collect())
        } else {
            targets.next().map(Value::from)
        }
    }

    pub(crate) fn is_source(&self, node: usize) -> bool {
        self.dag.first_edge(NodeIndex::new(node), Direction::Incoming).is_none()
    }

    /// The node at the end of each link from `node`.
    pub(crate) fn consumers(&self, node: usize) -> impl Iterator<Item = usize> {
        self.dag
            .neighbors_directed(NodeIndex::new(node), Direction::Outgoing)
            .map(NodeIndex::index)
    }
}

/// The node behind all those that only edit what it gave. A cycle is cut short.
fn first_maker(nodes: &[Node], index: usize) -> &Node {
    let edited = |node: &&Node| {
        let link = node.inputs.first()?.first().filter(|_| node.node_type().edits())?;
        Some(&nodes[link.node])
    };
    let chain = std::iter::successors(Some(&nodes[index]), edited);
    chain.take(nodes.len()).last().unwrap_or(&nodes[index])
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
