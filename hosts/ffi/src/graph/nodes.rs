//! Reading nodes back as they are written, whether or not the graph is valid.

use std::path::PathBuf;

use kinegraph_engine::{GraphFile, Kind, Registry, expand_home};
use kinegraph_shot::document::{self, Node};
use serde_json::{Map, Value, json};

use super::Graph;
use crate::edge::{Handle, OutText, Status, guard};

/// A node's `type` and `path`.
pub type Reading = (String, Option<String>);

pub fn reading(node: &Node) -> Reading {
    (node.node_type.clone(), node.get("path"))
}

/// The key and the path of each file that a node reads.
pub fn files<'a>(node: &'a Node, registry: &'a Registry) -> impl Iterator<Item = (&'a str, PathBuf)> {
    let params = registry.get(&node.node_type).into_iter().flat_map(|it| &it.params);
    params
        .filter(|param| param.kind == Kind::InputFile)
        .filter_map(|param| {
            let path = node.get::<String>(&param.name)?.replace('\\', "/");
            Some((&*param.name, expand_home(path)))
        })
}

/// Every file that a parameter names as an input.
pub fn input_files(file: &GraphFile, registry: &Registry) -> Vec<PathBuf> {
    let nodes = document::nodes(file, registry).unwrap_or_default();
    nodes
        .values()
        .flat_map(|node| files(node, registry))
        .map(|(_, path)| file.path().with_file_name(path))
        .collect()
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_nodes(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let state = graph.state();
        let nodes = document::nodes(&state.file, &graph.engine.registry())?;
        let describe = |(name, node): (String, Node)| {
            let described = json!({
                "type": node.node_type,
                "params": node.params,
                "links": Value::from_iter(node.links),
                "supplied": state.supplied.contains_key(&name),
                "gives": node.gives,
            });
            (name, described)
        };
        out.json(&Map::from_iter(nodes.into_iter().map(describe)))
    })
}
