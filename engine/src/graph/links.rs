//! Resolving the links that a node's input names.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::diagnostic::{Faults, Place};
use super::literal::Literal;
use super::source::{Source, Written, WrittenNode};
use super::{Link, setting};
use crate::suggest::did_you_mean;
use crate::{NodeType, Port};

pub(super) struct Linker<'a> {
    pub source: &'a Source<'a>,
    /// `None` for a node whose type is unknown.
    pub types: &'a [Option<&'a Arc<NodeType>>],
}

impl Linker<'_> {
    /// The links of one input. A link of the wrong type is reported but kept, so that a cycle through it is too.
    pub fn resolve(&self, node: &WrittenNode, port: &Port, faults: &mut Faults) -> Vec<Link> {
        let key = &port.name;
        let carries = port.value_type.name;
        let is_list = port.arity.is_list();
        let mut targets = Vec::new();
        if let Some((written, place)) = node.get(key) {
            let Some(named) = named_in(written, place, is_list) else {
                let expected = if is_list {
                    "a list of nodes' names in quotes"
                } else {
                    "a node's name in quotes"
                };
                faults.add(
                    place,
                    format!("`{key}` must be {expected}, not {}", setting::describe(written)),
                );
                return Vec::new();
            };
            targets = named;
        }
        let rival = port.unless.as_ref().map(|other| (other, node.get(other)));
        if let Some((other, Some((_, place)))) = rival.filter(|_| !targets.is_empty()) {
            faults.add(place, format!("give `{key}` or `{other}`, not both"));
        }
        if targets.is_empty() && (port.arity.is_required() || matches!(rival, Some((_, None)))) {
            let help = || Some(format!("set `{key}` to the name of a node that gives a {carries}"));
            faults.add_with_help(
                node.place_of(key),
                format!("node `{}` needs the input `{key}`", node.name),
                help,
            );
        }
        let mut links = Vec::with_capacity(targets.len());
        links.extend(
            targets
                .iter()
                .filter_map(|(target, place)| self.link(target, port, place, faults)),
        );
        links
    }

    fn link(&self, target: &str, port: &Port, place: &Place, faults: &mut Faults) -> Option<Link> {
        let (name, wanted) = target
            .split_once('.')
            .map_or((target, None), |(name, output)| (name, Some(output)));
        let node = self.source.find(name, place, faults)?;
        let outputs = &self.types[node]?.outputs;
        let Some(output) = outputs
            .iter()
            .position(|output| wanted.is_none_or(|wanted| output.name == wanted))
        else {
            let names = || outputs.iter().map(|output| output.name.as_str());
            match wanted.filter(|_| !outputs.is_empty()) {
                Some(wanted) => faults.add_with_help(place, format!("node `{name}` has no output `{wanted}`"), || {
                    did_you_mean(wanted, names())
                        .or_else(|| Some(format!("it has: {}", Vec::from_iter(names()).join(", "))))
                }),
                None => faults.add(place, format!("node `{name}` gives nothing that another node can take")),
            }
            return None;
        };
        let given = outputs[output].value_type.name;
        let taken = port.value_type.name;
        if given != taken {
            faults.add(
                place,
                format!(
                    "wrong type: `{}` takes a {taken}, but `{target}` gives a {given}",
                    port.name
                ),
            );
        }
        Some(Link { node, output })
    }
}

fn named_in<'a>(written: &'a Written, place: &Place<'a>, is_list: bool) -> Option<Vec<(Cow<'a, str>, Place<'a>)>> {
    if is_list && let Some(Literal::List(items)) = setting::value(written).as_deref() {
        let place_of = |span: &Range<usize>| {
            if span.is_empty() {
                place.clone()
            } else {
                Place::File(span.clone())
            }
        };
        return items
            .iter()
            .map(|(item, span)| Some((item.as_text()?.to_owned().into(), place_of(span))))
            .collect();
    }
    let text = setting::text(written)?;
    if is_list && matches!(written, Written::Bare(_)) {
        // A shell strips the quotes from `["a","b"]`.
        let names = text.trim().trim_matches(['[', ']']).split(',');
        return Some(
            names
                .map(|name| (name.trim().to_owned().into(), place.clone()))
                .collect(),
        );
    }
    Some(vec![(text, place.clone())])
}
