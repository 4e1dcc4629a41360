//! Editing a graph file without disturbing its comments or order.

use std::ops::Range;

use toml_edit::{Document, DocumentMut, Item, Key, Table, TableLike, Value};

use super::GraphFile;
use super::source::{can_name_a_node, split_assignment};
use crate::{Registry, Result};

impl GraphFile {
    /// Writes assignments, as [`GraphFile::compile`] takes them, into the text. They must leave the graph valid.
    pub fn assign(&mut self, registry: &Registry, assignments: &[String]) -> Result<()> {
        let graph = self.compile(registry, assignments)?;
        for (name, key, value) in assignments.iter().filter_map(|assignment| split_assignment(assignment)) {
            let as_typed = || value.trim().parse().unwrap_or_else(|_| Value::from(value));
            let written = if self.is_in_group(name) {
                Some(as_typed())
            } else {
                graph.written(name, key)
            };
            match written.filter(|_| !value.is_empty()) {
                Some(value) => self.set(name, key, value)?,
                None => self.unset(name, key)?,
            }
        }
        Ok(())
    }

    /// Whether a node is a use of a group, or one of the nodes that come of it.
    pub fn is_in_group(&self, node: &str) -> bool {
        let find = || {
            let document = Document::parse(Some(self.text()).filter(|text| text.contains("groups"))?).ok()?;
            let nodes = document.get("nodes")?;
            let user = nodes.get(node).or_else(|| nodes.get(node.split_once('/')?.0))?;
            document.get("groups")?.get(user.get("type")?.as_str()?).map(drop)
        };
        find().is_some()
    }

    /// Appends a node with these inputs and parameters.
    pub fn add_node<'a>(
        &mut self,
        name: &str,
        node_type: &str,
        fields: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<()> {
        self.edit(|nodes| {
            if nodes.contains_key(name) {
                return Err(format!("there is already a node named `{name}`").into());
            }
            nodes.insert(
                name,
                Item::Table(Table::from_iter([("type", node_type.into())].into_iter().chain(fields))),
            );
            Ok(())
        })
    }

    /// Removes a node. Links to it stay, for [`GraphFile::compile`] to point out.
    pub fn remove_node(&mut self, name: &str) -> Result<()> {
        self.supplied.remove(name);
        self.edit(|nodes| nodes.remove(name).map(drop).ok_or_else(|| no_node(name)))
    }

    /// Sets a parameter or an input, keeping any comment beside it.
    pub fn set(&mut self, node: &str, key: &str, value: impl Into<Value>) -> Result<()> {
        self.set_all([(node, key, value.into())])
    }

    /// Like [`GraphFile::set`] for each node, key and value, but in one pass over the text.
    pub fn set_all<'a>(&mut self, fields: impl IntoIterator<Item = (&'a str, &'a str, Value)>) -> Result<()> {
        self.edit(|nodes| {
            for (node, key, value) in fields {
                set_field(node_in(nodes, node)?, key, value);
            }
            Ok(())
        })
    }

    /// Removes a parameter or an input, keeping any comments above it.
    pub fn unset(&mut self, node: &str, key: &str) -> Result<()> {
        if let Some(lines) = own_lines(self.text(), node, key) {
            self.replace_text([&self.text()[..lines.start], &self.text()[lines.end..]].concat());
            return Ok(());
        }
        self.edit(|nodes| {
            node_in(nodes, node)?.remove(key);
            Ok(())
        })
    }

    /// Renames a node where it stands. Links to it stay, for the caller to set.
    pub fn rename_node(&mut self, old: &str, new: &str) -> Result<()> {
        if !can_name_a_node(new) {
            return Err(
                format!("{new:?} cannot name a node: it is empty, or holds a dot or a control character").into(),
            );
        }
        self.edit(|nodes| {
            node_in(nodes, old)?;
            if old != new && nodes.contains_key(new) {
                return Err(format!("there is already a node named `{new}`").into());
            }
            // A table only appends, so every node is taken out and put back in turn.
            let keys: Vec<Key> = nodes.iter().filter_map(|(name, _)| nodes.key(name).cloned()).collect();
            let items: Vec<Item> = nodes.iter_mut().map(|(_, item)| std::mem::take(item)).collect();
            nodes.clear();
            for (mut key, item) in keys.into_iter().zip(items) {
                if key.get() == old {
                    key = Key::new(new).with_leaf_decor(key.leaf_decor().clone());
                }
                nodes.entry_format(&key).or_insert(item);
            }
            Ok(())
        })?;
        if let Some(supplied) = self.supplied.remove(old) {
            self.supplied.insert(new.into(), supplied);
        }
        Ok(())
    }

    /// A last line without a line feed stays so, or it would be a second difference.
    fn replace_text(&mut self, mut text: String) {
        if self.text().ends_with(|last| last != '\n') && text.ends_with('\n') {
            text.pop();
        }
        self.text.content = text;
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut dyn TableLike) -> Result<()>) -> Result<()> {
        let mut document: DocumentMut = self.text().parse()?;
        let mut empty = Table::new();
        empty.set_implicit(true);
        let nodes = document.entry("nodes").or_insert(Item::Table(empty));
        change(nodes.as_table_like_mut().ok_or("`nodes` is not a table")?)?;
        self.replace_text(document.to_string());
        Ok(())
    }
}

/// The lines that hold this key and nothing else.
fn own_lines(text: &str, node: &str, key: &str) -> Option<Range<usize>> {
    let document = Document::parse(text).ok()?;
    let (key, item) = document.get("nodes")?.get(node)?.as_table()?.get_key_value(key)?;
    let first = key.span()?.start;
    let last = item.as_value()?.span()?.end;
    let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..].find('\n').map_or(text.len(), |length| last + length + 1);
    text[start..first].trim().is_empty().then_some(start..end)
}

fn no_node(name: &str) -> crate::Error {
    format!("there is no node named `{name}`").into()
}

pub(super) fn node_in<'a>(nodes: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike> {
    nodes
        .get_mut(name)
        .and_then(Item::as_table_like_mut)
        .ok_or_else(|| no_node(name))
}

pub(super) fn set_field(node: &mut dyn TableLike, key: &str, mut value: Value) {
    if let Some(old) = node.get_mut(key).and_then(Item::as_value_mut) {
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        node.insert(key, Item::Value(value));
    }
}
