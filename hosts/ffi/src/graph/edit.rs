//! Edits. They may leave the graph invalid, since an editor gets from one valid graph to the next in several.

use kinegraph_engine::Registry;
use kinegraph_motion::guide::Prop;
use kinegraph_motion::{Character, Clip};
use kinegraph_shot::document;
use kinegraph_standard::values::{CHARACTER, CLIP, PROP};
use serde_json::{Map, Value};

use super::{Graph, State, nodes};
use crate::edge::{Failure, Handle, Items, Result, Status, Text, guard};

/// The body of a call that edits.
fn edit(graph: &Handle<Graph>, change: impl FnOnce(&mut State, &Registry) -> Result<()>) -> Status {
    guard(|| graph.get()?.change(change))
}

fn set(graph: &Graph, node: &str, key: &str, value: toml_edit::Value) -> Result<()> {
    if graph.try_set(node, key, &value) {
        Ok(())
    } else {
        graph.change(|state, _| Ok(state.file.set(node, key, value)?))
    }
}

fn as_toml(key: &str, value: &Value) -> Result<toml_edit::Value> {
    document::as_toml(value).ok_or_else(|| Failure::argument(format!("`{key}` cannot hold {value}")))
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_set_text(graph: Handle<Graph>, text: Text) -> Status {
    edit(&graph, |state, _| {
        state.file.set_text(text.get("text")?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_add_node(graph: Handle<Graph>, name: Text, node_type: Text, fields: Text) -> Status {
    edit(&graph, |state, _| {
        let (name, fields) = (name.get("name")?, fields.json::<Map<String, Value>>("fields")?);
        let given = fields.iter().filter(|(_, value)| !value.is_null());
        let given: Vec<_> = given
            .map(|(key, value)| Ok((key.as_str(), as_toml(key, value)?)))
            .collect::<Result<_>>()?;
        state.file.add_node(name, node_type.get("type")?, given)?;
        // Only renaming checks a name.
        Ok(state.file.rename_node(name, name)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_remove_node(graph: Handle<Graph>, node: Text) -> Status {
    edit(&graph, |state, registry| {
        Ok(document::remove(&mut state.file, registry, node.get("node")?)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_rename_node(graph: Handle<Graph>, node: Text, name: Text) -> Status {
    edit(&graph, |state, registry| {
        let old = node.get("node")?;
        let new = name.get("name")?;
        document::rename(&mut state.file, registry, old, new)?;
        let moved = state.supplied.remove(old);
        state.supplied.extend(moved.map(|reading| (new.to_owned(), reading)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_set(graph: Handle<Graph>, node: Text, key: Text, value: Text) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let node = node.get("node")?;
        let key = key.get("key")?;
        match value.json("value")? {
            Value::Null => graph.change(|state, _| Ok(state.file.unset(node, key)?)),
            value => set(&graph, node, key, as_toml(key, &value)?),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_set_points(
    graph: Handle<Graph>,
    node: Text,
    key: Text,
    xyz: Items<f32>,
    count: usize,
) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let points = xyz.rows::<3>("xyz", count)?;
        if !points.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(Failure::argument("every coordinate of a point must be finite"));
        }
        // Through text, so that 0.1 is not written as 0.10000000149011612.
        let short = |number: &f32| number.to_string().parse().unwrap_or(f64::from(*number));
        let points = points
            .iter()
            .map(|point| toml_edit::Value::from_iter(point.iter().map(short)));
        set(&graph, node.get("node")?, key.get("key")?, points.collect())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_supply(graph: Handle<Graph>, node: Text, value: Handle<()>) -> Status {
    edit(&graph, |state, registry| {
        state.supply(registry, node.get("node")?, &value)
    })
}

impl State {
    /// A null handle takes the node's value back.
    pub(super) fn supply(&mut self, registry: &Registry, name: &str, value: &Handle<()>) -> Result<()> {
        let Self { file, supplied, .. } = self;
        let written = document::nodes(file, registry)?;
        let node = written
            .get(name)
            .ok_or_else(|| format!("there is no node named `{name}`"))?;
        if value.is_null() {
            file.withdraw(name);
            supplied.remove(name);
            return Ok(());
        }
        match &*node.node_type {
            "Character" => file.supply(name, &CHARACTER, value.cast::<Character>().get()?),
            "Import" => file.supply(name, &CLIP, value.cast::<Clip>().get()?),
            "Prop" => {
                let mut prop = Prop::clone(&*value.cast::<Prop>().get()?);
                // A prompt calls one with no name by its node's.
                if prop.name.is_empty() {
                    prop.name = node.get("name").unwrap_or_else(|| name.to_owned());
                }
                file.supply(name, &PROP, prop.into())
            }
            _ => Err(format!("`{name}` cannot be supplied: only a Character, an Import or a Prop node can").into()),
        }?;
        supplied.insert(name.into(), nodes::reading(node));
        Ok(())
    }
}
