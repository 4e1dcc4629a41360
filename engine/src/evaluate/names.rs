//! Putting nodes' names into messages after the cache, which holds none.

use std::collections::BTreeMap;

use super::Report;

/// What settled nodes are [`crate::Context::known_as`], with each one's name.
#[derive(Default)]
pub(super) struct Names(BTreeMap<String, String>);

impl Names {
    pub fn learn(&mut self, node: &str, descriptions: &[String]) {
        self.0.extend(
            descriptions
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| (it.clone(), node.into())),
        );
    }

    pub fn apply(&self, report: &mut Report) {
        for message in report.warnings.iter_mut().chain(&mut report.notes) {
            *message = self.named(message, &report.node);
        }
    }

    /// The longest description wins where one holds another.
    fn named(&self, mut rest: &str, own: &str) -> String {
        let mut named = String::new();
        let first = |rest: &str| {
            let others = self.0.iter().filter(|(_, node)| *node != own);
            let found = others.filter_map(|(description, node)| Some((rest.find(description)?, description, node)));
            found.min_by_key(|&(at, description, _)| (at, usize::MAX - description.len()))
        };
        while let Some((at, description, node)) = first(rest) {
            named += &rest[..at];
            named += &if description == node {
                description.clone()
            } else {
                format!("`{node}` ({description})")
            };
            rest = &rest[at + description.len()..];
        }
        named + rest
    }
}
