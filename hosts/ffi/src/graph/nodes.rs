//! Reading nodes back as they are written, whether or not the graph is valid.

use std::path::PathBuf;

use kinegraph_engine::{GraphFile, Kind, NodeType, Registry, expand_home};
use serde_json::{Map, Value, json};
use toml_edit::{Document, Item};

use super::Graph;
use crate::edge::{Failure, Handle, OutText, Result, Status, guard};

/// A node's `type` and `path`.
pub type Reading = [Value; 2];

pub fn reading(node: &Value) -> Reading {
    ["type", "path"].map(|key| node[key].clone())
}

/// Each node's keys, in the order of the file.
pub fn written(file: &GraphFile) -> Result<Map<String, Value>> {
    let document = Document::parse(file.text())
        .map_err(|error| Failure::new(Status::InvalidGraph, format!("{}: {error}", file.path().display())))?;
    let nodes = document
        .get("nodes")
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|nodes| nodes.iter());
    let tables = nodes.filter_map(|(name, node)| {
        let fields = node
            .as_table_like()?
            .iter()
            .filter_map(|(key, item)| Some((key, as_json(item.as_value()?))));
        Some((name.to_owned(), Value::from_iter(fields)))
    });
    Ok(tables.collect())
}

fn as_json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => json!(text.value()),
        Toml::Integer(integer) => json!(integer.value()),
        Toml::Float(number) => json!(number.value()),
        Toml::Boolean(flag) => json!(flag.value()),
        Toml::Array(items) => items.iter().map(as_json).collect(),
        Toml::Datetime(_) | Toml::InlineTable(_) => json!(value.to_string().trim()),
    }
}

fn declaration<'a>(node: &Value, registry: &'a Registry) -> Option<&'a NodeType> {
    registry.get(node["type"].as_str()?).map(AsRef::as_ref)
}

fn fields(node: &Value) -> impl Iterator<Item = (&String, &Value)> {
    node.as_object().into_iter().flatten().filter(|(key, _)| *key != "type")
}

/// The node that a link names.
pub fn source(link: &str) -> &str {
    link.split('.').next().unwrap_or(link)
}

/// Each input of a node, with its links. Where the type is unknown, as when a plugin is missing, an input is a key
/// that names only nodes.
pub fn links<'a>(node: &'a Value, nodes: &Map<String, Value>, registry: &Registry) -> Vec<(&'a str, Vec<&'a str>)> {
    let input = |(key, value): (&'a String, &'a Value)| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let links: Vec<&str> = items.iter().map(Value::as_str).collect::<Option<_>>()?;
        let is_input = match declaration(node, registry) {
            Some(declared) => declared.inputs.iter().any(|port| port.name == *key),
            None => !links.is_empty() && links.iter().all(|link| nodes.contains_key(source(link))),
        };
        is_input.then_some((key.as_str(), links))
    };
    fields(node).filter_map(input).collect()
}

/// The key and the path of each file that a node reads.
pub fn files<'a>(node: &'a Value, registry: &'a Registry) -> impl Iterator<Item = (&'a str, PathBuf)> {
    let params = declaration(node, registry)
        .into_iter()
        .flat_map(|declared| &declared.params);
    let files = params.filter(|param| param.kind == Kind::InputFile);
    files.filter_map(|param| {
        Some((
            &*param.name,
            expand_home(node[&param.name].as_str()?.replace('\\', "/")),
        ))
    })
}

/// Every file that a parameter names as an input.
pub fn input_files(file: &GraphFile, registry: &Registry) -> Vec<PathBuf> {
    let nodes = written(file).unwrap_or_default();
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
        let registry = graph.engine.registry();
        let nodes = written(&state.file)?;
        let describe = |(name, node): (&String, &Value)| {
            let links = links(node, &nodes, &registry);
            let params = fields(node).filter(|(key, _)| links.iter().all(|(port, _)| port != key));
            let gives =
                declaration(node, &registry).map(|it| it.outputs.first().map_or("", |port| port.value_type.name));
            let described = json!({
                "type": node["type"].as_str().unwrap_or_default(),
                "params": Value::from_iter(params.map(|(key, value)| (key, value.clone()))),
                "links": Value::from_iter(links.iter().cloned()),
                "supplied": state.supplied.contains_key(name),
                "gives": gives,
            });
            (name.clone(), described)
        };
        out.json(&Map::from_iter(nodes.iter().map(describe)))
    })
}
