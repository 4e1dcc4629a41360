//! The nodes as they are written: the file's tables, with assignments laid over them.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use toml_edit::{Item, Table, TableLike, TomlError};

use super::FORMAT;
use super::diagnostic::{Faults, Place};
use super::groups::{Group, expand};
use super::literal::Literal;
use crate::Registry;
use crate::suggest::did_you_mean;

/// A value as it was given.
#[derive(Clone, Debug)]
pub(super) enum Written<'a> {
    Toml(Literal),
    /// The right side of an assignment, whose meaning depends on the key's declaration.
    Bare(&'a str),
}

#[derive(Clone, Debug)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub key_place: Place<'a>,
    /// `None` where an assignment removed it.
    pub value: Option<Written<'a>>,
    pub place: Place<'a>,
}

#[derive(Debug)]
pub(super) struct WrittenNode<'a> {
    pub name: Cow<'a, str>,
    pub place: Place<'a>,
    pub fields: Vec<Field<'a>>,
}

impl<'a> WrittenNode<'a> {
    pub fn get(&self, key: &str) -> Option<(&Written<'a>, &Place<'a>)> {
        let field = self.fields.iter().find(|field| field.key == key)?;
        Some((field.value.as_ref()?, &field.place))
    }

    /// Where `key` is given, or else where the node is.
    pub fn place_of(&self, key: &str) -> &Place<'a> {
        self.get(key).map_or(&self.place, |(_, place)| place)
    }
}

pub(super) struct Source<'a> {
    pub nodes: Vec<WrittenNode<'a>>,
    groups: Vec<Group<'a>>,
    indices: HashMap<Cow<'a, str>, usize, RandomState>,
}

impl<'a> Source<'a> {
    /// `None` if the file is of a format that this version cannot judge.
    pub fn read(root: &'a Table, faults: &mut Faults) -> Option<Self> {
        check_format(root, faults)?;
        let mut nodes = Vec::new();
        let mut groups = Vec::new();
        for (key, place, item) in entries(root) {
            match (key, item.as_table_like()) {
                ("format", _) => {}
                ("nodes", Some(table)) => {
                    nodes.extend(entries(table).filter_map(|(name, place, item)| read_node(name, place, item, faults)));
                }
                ("groups", Some(table)) => {
                    groups.extend(
                        entries(table).filter_map(|(name, place, item)| Group::read(name, &place, item, faults)),
                    );
                }
                _ => faults.add_with_help(&place, format!("unexpected `{key}`"), || {
                    did_you_mean(
                        key,
                        ["format", "nodes", "groups"].into_iter().filter(|&known| known != key),
                    )
                    .or_else(|| Some("each node is a table with a header like `[nodes.walk]`".into()))
                }),
            }
        }
        let mut source = Self {
            nodes,
            groups,
            indices: HashMap::default(),
        };
        source.index(faults);
        Some(source)
    }

    fn index(&mut self, faults: &mut Faults) {
        self.indices = HashMap::with_capacity_and_hasher(self.nodes.len(), RandomState::default());
        for (index, node) in self.nodes.iter().enumerate() {
            if self.indices.insert(node.name.clone(), index).is_some() {
                faults.add(
                    &node.place,
                    format!("a group's node is called `{}` too; rename one", node.name),
                );
            }
        }
    }

    /// Lays the assignments over the nodes, and replaces each use of a group by its nodes, which can be assigned to too.
    pub fn assign_and_expand(
        &mut self,
        assignments: impl Iterator<Item = &'a str>,
        registry: &Registry,
        faults: &mut Faults,
    ) -> Option<()> {
        let is_outer = |it: &&str| split_assignment(it).is_some_and(|(name, ..)| self.indices.contains_key(name));
        let (outer, inner): (Vec<_>, Vec<_>) = assignments.partition(|it| self.groups.is_empty() || is_outer(it));
        outer.into_iter().for_each(|assignment| self.assign(assignment, faults));
        if !self.groups.is_empty() {
            self.nodes = expand(std::mem::take(&mut self.nodes), &self.groups, registry, faults)?;
            self.index(faults);
        }
        inner.into_iter().for_each(|assignment| self.assign(assignment, faults));
        Some(())
    }

    /// Applies `node.key=value`.
    fn assign(&mut self, assignment: &'a str, faults: &mut Faults) {
        let place = Place::Assignment(assignment);
        let Some((name, key, value)) = split_assignment(assignment) else {
            return faults.add(&place, "an assignment must look like `node.param=value`".into());
        };
        let Some(index) = self.find(name, &place, faults) else {
            return;
        };
        let fields = &mut self.nodes[index].fields;
        let was_given = fields.extract_if(.., |field| field.key == key).count() > 0;
        let value = (!value.is_empty()).then_some(Written::Bare(value));
        // Removing a key that was never there leaves a field behind, so that a misspelling is still reported.
        if value.is_some() || !was_given {
            fields.push(Field {
                key,
                key_place: place.clone(),
                value,
                place,
            });
        }
    }

    pub fn find(&self, name: &str, place: &Place, faults: &mut Faults) -> Option<usize> {
        let index = self.indices.get(name).copied();
        if index.is_none() {
            let names = self.nodes.iter().map(|node| &*node.name);
            faults.add_with_help(place, format!("there is no node named `{name}`"), || {
                did_you_mean(name, names)
            });
        }
        index
    }
}

pub(super) fn can_name_a_node(name: &str) -> bool {
    !name.is_empty() && !name.contains(|it: char| it == '.' || it.is_control())
}

pub(super) fn split_assignment(assignment: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = assignment.split_once('.')?;
    let (key, value) = rest.split_once('=')?;
    Some((name, key.trim(), value))
}

pub(super) fn report_syntax(error: &TomlError, text: &str, faults: &mut Faults) {
    let span = error.span().unwrap_or_default();
    let line = text
        .lines()
        .nth(super::text::line_at(text.as_bytes(), span.start) - 1)
        .unwrap_or_default();
    let help = if line.contains(['“', '”', '‘', '’']) {
        Some("use straight quotes, \" or ', around text")
    } else if line.contains(|it: char| it.is_whitespace() && !it.is_ascii()) {
        Some("this line has an unusual space, as pasted text often does; type its spaces again")
    } else if line.contains('\\') {
        Some("write paths with `/`, or put them in single quotes")
    } else {
        None
    };
    faults.add_with_help(
        &Place::File(span),
        format!("this is not valid TOML: {}", error.message()),
        || help.map(Into::into),
    );
}

fn check_format(root: &Table, faults: &mut Faults) -> Option<()> {
    let Some(item) = root.get("format") else {
        faults.add(
            &Place::File(0..0),
            format!("a graph file must begin with `format = {FORMAT}`"),
        );
        return Some(());
    };
    let place = item.span().into();
    match item.as_integer() {
        Some(FORMAT) => {}
        Some(format) if format > FORMAT => {
            faults.add(
                &place,
                format!("format {format} needs a newer Kinegraph; this one reads format {FORMAT}"),
            );
            return None;
        }
        _ => faults.add(&place, format!("`format` must be the number {FORMAT}")),
    }
    Some(())
}

pub(super) fn read_node<'a>(
    name: &'a str,
    place: Place<'a>,
    item: &'a Item,
    faults: &mut Faults,
) -> Option<WrittenNode<'a>> {
    let Some(table) = item.as_table_like() else {
        faults.add(
            &place,
            format!("node `{name}` must be a table, with the header `[nodes.{name}]`"),
        );
        return None;
    };
    // TOML reads `[nodes.a.b]` as a table within a table.
    let is_dotted = !table.is_empty() && table.iter().all(|(_, item)| item.is_table());
    if is_dotted || !can_name_a_node(name) {
        faults.add(
            &place,
            "a node's name cannot be empty, or hold dots or control characters".into(),
        );
        return None;
    }
    Some(WrittenNode {
        name: name.into(),
        place,
        fields: read_fields(table),
    })
}

pub(super) fn read_fields<'a>(table: &'a dyn TableLike) -> Vec<Field<'a>> {
    let field = |(key, key_place, item): (&'a str, Place<'a>, &'a Item)| {
        let place = item.span().map_or_else(|| key_place.clone(), Place::File);
        Field {
            key,
            key_place,
            value: Some(Written::Toml(item.into())),
            place,
        }
    };
    entries(table).map(field).collect()
}

pub(super) fn entries(table: &dyn TableLike) -> impl Iterator<Item = (&str, Place<'_>, &Item)> {
    table
        .iter()
        .map(|(key, item)| (key, table.key(key).and_then(|key| key.span()).into(), item))
}
