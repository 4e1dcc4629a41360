//! Groups: nodes that are written once and used many times.
//!
//! A node whose type is a group's name is replaced by the group's nodes. The last takes its name, and the others are
//! called `NAME/INNER`. Nothing after this step knows of groups.

use std::cell::Cell;

use toml_edit::Item;

use super::diagnostic::{Faults, Place};
use super::literal::Literal;
use super::source::{Field, Written, WrittenNode, entries, read_fields, read_node};
use super::{limits, setting};
use crate::Registry;
use crate::suggest::did_you_mean;

const MAX_DEPTH: usize = 8;
/// Of values and of the bytes of text in them, since a few lines could otherwise ask for any number.
const MAX_WORK: usize = 20_000_000;

pub(super) struct Group<'a> {
    name: &'a str,
    /// Each with its default.
    parameters: Vec<Field<'a>>,
    nodes: Vec<WrittenNode<'a>>,
}

impl<'a> Group<'a> {
    pub fn read(name: &'a str, place: &Place<'a>, item: &'a Item, faults: &mut Faults) -> Option<Self> {
        let table = item.as_table_like();
        let inner = table
            .and_then(|table| table.get("nodes")?.as_table_like())
            .filter(|it| !it.is_empty());
        let Some((table, inner)) = table.zip(inner) else {
            faults.add(
                place,
                format!("group `{name}` needs nodes, with headers like `[groups.{name}.nodes.first]`"),
            );
            return None;
        };
        let mut parameters = read_fields(table);
        parameters.retain(|field| field.key != "nodes");
        let nodes = entries(inner)
            .filter_map(|(name, place, item)| read_node(name, place, item, faults))
            .collect();
        Some(Self {
            name,
            parameters,
            nodes,
        })
    }
}

/// One use of a group.
struct Scope<'a, 's> {
    group: &'s Group<'a>,
    /// The node that uses it, as it is written in `outer`.
    user: &'s WrittenNode<'a>,
    outer: Option<&'s Scope<'a, 's>>,
    /// What its inner nodes' names begin with, and what its last node is called.
    path: &'s str,
    result: &'s str,
    depth: usize,
}

impl Scope<'_, '_> {
    fn name_of(&self, inner: &str) -> String {
        match self.group.nodes.last().is_some_and(|last| last.name == inner) {
            true => self.result.into(),
            false => format!("{}/{inner}", self.path),
        }
    }

    /// A link as the whole graph knows it. One that names none of the group's nodes is to a node outside all groups.
    fn link(&self, target: &str) -> String {
        let (first, rest) = target.split_at(target.find(['/', '.']).unwrap_or(target.len()));
        match self.group.nodes.iter().any(|node| node.name == first) {
            true if rest.starts_with('/') => format!("{}/{target}", self.path),
            true => self.name_of(first) + rest,
            false => target.into(),
        }
    }
}

struct Expander<'a, 's> {
    groups: &'s [Group<'a>],
    registry: &'s Registry,
    work: Cell<usize>,
    nodes: Vec<WrittenNode<'a>>,
}

/// A fault, and where it is.
type Refusal<'a> = (Place<'a>, String);

/// The nodes with every use of a group replaced. `None` after a fault.
pub(super) fn expand<'a>(
    nodes: Vec<WrittenNode<'a>>,
    groups: &[Group<'a>],
    registry: &Registry,
    faults: &mut Faults,
) -> Option<Vec<WrittenNode<'a>>> {
    let mut expander = Expander {
        groups,
        registry,
        work: Cell::new(0),
        nodes: Vec::new(),
    };
    for node in nodes {
        if let Err((place, message)) = expander.add(&node, None, &node.name, &node.name) {
            faults.add(&place, message);
            return None;
        }
    }
    Some(expander.nodes)
}

impl<'a> Expander<'a, '_> {
    fn add(
        &mut self,
        node: &WrittenNode<'a>,
        outer: Option<&Scope<'a, '_>>,
        path: &str,
        name: &str,
    ) -> Result<(), Refusal<'a>> {
        let type_name = node
            .get("type")
            .and_then(|(written, _)| setting::text(written))
            .unwrap_or_default();
        let node_type = self.registry.get(&type_name);
        let Some(group) = self.groups.iter().find(|group| group.name == type_name) else {
            let is_link = |key: &str| node_type.is_some_and(|it| it.inputs.iter().any(|port| port.name == key));
            let fields = node
                .fields
                .iter()
                .map(|field| self.field(field, outer, is_link(field.key)));
            let fields = fields.collect::<Result<_, _>>()?;
            self.nodes.push(WrittenNode {
                name: name.to_owned().into(),
                place: node.place.clone(),
                fields,
            });
            return limits::check_nodes(self.nodes.len()).map_err(|why| (node.place.clone(), why));
        };
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        if node_type.is_some() || depth == MAX_DEPTH {
            let why = match node_type {
                Some(_) => "has the name of a node type; rename it".into(),
                None => format!("uses itself, or lies more than {MAX_DEPTH} groups deep"),
            };
            return Err((node.place_of("type").clone(), format!("group `{type_name}` {why}")));
        }
        let is_unknown = |field: &&Field| field.key != "type" && group.parameters.iter().all(|it| it.key != field.key);
        if let Some(field) = node.fields.iter().find(is_unknown) {
            return Err((field.key_place.clone(), no_parameter(group, field.key)));
        }
        let scope = Scope {
            group,
            user: node,
            outer,
            path,
            result: name,
            depth,
        };
        for inner in &group.nodes {
            self.add(
                inner,
                Some(&scope),
                &format!("{path}/{}", inner.name),
                &scope.name_of(&inner.name),
            )?;
        }
        Ok(())
    }

    /// The field with its parameters filled in. It is shown where its value was written.
    fn field(&self, field: &Field<'a>, scope: Option<&Scope<'a, '_>>, is_link: bool) -> Result<Field<'a>, Refusal<'a>> {
        let (Some(scope), Some(Written::Toml(literal))) = (scope, &field.value) else {
            return Ok(field.clone());
        };
        if let Some(name) = literal.as_text().and_then(whole_parameter) {
            let given = self.argument(scope, name, &field.place, is_link)?;
            let is_blank = |value: &Written| setting::text(value).is_some_and(|text| text.is_empty());
            return Ok(Field {
                value: given.value.filter(|it| !is_blank(it)),
                place: given.place,
                ..field.clone()
            });
        }
        let value = Some(Written::Toml(self.literal(literal, scope, &field.place, is_link)?));
        Ok(Field { value, ..field.clone() })
    }

    fn argument(
        &self,
        scope: &Scope<'a, '_>,
        name: &str,
        place: &Place<'a>,
        is_link: bool,
    ) -> Result<Field<'a>, Refusal<'a>> {
        self.spend(8, place)?;
        let is_it = |field: &&Field| field.key == name && field.value.is_some();
        match (
            scope.user.fields.iter().find(is_it),
            scope.group.parameters.iter().find(is_it),
        ) {
            (Some(given), Some(_)) => self.field(given, scope.outer, is_link),
            (None, Some(default)) => Ok(default.clone()),
            (_, None) => Err((place.clone(), no_parameter(scope.group, name))),
        }
    }

    fn literal(
        &self,
        literal: &Literal,
        scope: &Scope<'a, '_>,
        place: &Place<'a>,
        is_link: bool,
    ) -> Result<Literal, Refusal<'a>> {
        self.spend(8, place)?;
        let argument = |name: &str, is_link: bool| {
            let given = self.argument(scope, name, place, is_link)?.value;
            let text = |given: &Written| Literal::Text(setting::text(given).unwrap_or_default().into());
            let literal = given.map_or(Literal::Text(String::new()), |it| {
                setting::value(&it).map_or(text(&it), |it| it.into_owned())
            });
            self.spend(size(&literal), place).map(|()| literal)
        };
        Ok(match literal {
            Literal::Text(text) if let Some(name) = whole_parameter(text) => argument(name, is_link)?,
            Literal::Text(text) => {
                self.spend(text.len(), place)?;
                let mut filled = String::new();
                let mut rest = &**text;
                while let Some((before, (name, after))) = rest
                    .split_once("${")
                    .and_then(|(before, it)| Some((before, it.split_once('}')?)))
                {
                    let value = argument(name, false)?;
                    filled += before;
                    filled += &value.as_text().map_or_else(|| value.describe(), Into::into);
                    rest = after;
                }
                filled += rest;
                Literal::Text(if is_link { scope.link(&filled) } else { filled })
            }
            Literal::List(items) => {
                let item = |(item, span): &(Literal, std::ops::Range<usize>)| {
                    Ok((self.literal(item, scope, place, is_link)?, span.clone()))
                };
                Literal::List(items.iter().map(item).collect::<Result<_, _>>()?)
            }
            other => other.clone(),
        })
    }

    fn spend(&self, work: usize, place: &Place<'a>) -> Result<(), Refusal<'a>> {
        self.work.set(self.work.get() + work);
        match self.work.get() > MAX_WORK {
            true => Err((
                place.clone(),
                "the groups unfold into more than a graph may hold; split it into several".into(),
            )),
            false => Ok(()),
        }
    }
}

fn size(literal: &Literal) -> usize {
    match literal {
        Literal::Text(text) => text.len(),
        Literal::List(items) => items.iter().map(|(item, _)| 8 + size(item)).sum(),
        _ => 1,
    }
}

/// The `name` of a text that is only `$name`.
fn whole_parameter(text: &str) -> Option<&str> {
    let is_word =
        |name: &&str| name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    text.strip_prefix('$').filter(is_word)
}

fn no_parameter(group: &Group, name: &str) -> String {
    let help = did_you_mean(name, group.parameters.iter().map(|field| field.key));
    let help = help.unwrap_or_else(|| format!("give it a default under `[groups.{}]`", group.name));
    format!("group `{}` has no parameter `{name}`; {help}", group.name)
}
