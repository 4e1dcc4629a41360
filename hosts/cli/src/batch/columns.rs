//! What each of a table's headings stands for in a graph.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use kinegraph_engine::{GraphFile, Kind, NodeType, Registry};
use toml_edit::Document;

use super::table::{Row, letters};

/// These, and headings that start with `#`, are for people. Any other word may be a parameter without its node.
const NAME_HEADINGS: [&str; 2] = ["name", "id"];
const NOTE_HEADINGS: [&str; 7] = [
    "note",
    "notes",
    "comment",
    "comments",
    "remark",
    "remarks",
    "description",
];
const MAX_FAULTS_SHOWN: usize = 20;

pub enum Column {
    Sets(Target),
    /// Names the row in messages.
    Name,
    Note,
}

/// A parameter or an input, spelt as the graph spells it.
pub struct Target {
    pub node: String,
    pub key: String,
    /// `None` for an input.
    pub kind: Option<Kind>,
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.node, self.key)
    }
}

/// The nodes of a graph that need not be valid yet, since the table may give what it lacks.
pub struct Outline<'a> {
    file: &'a GraphFile,
    registry: &'a Registry,
    /// By folded name, which several may share.
    nodes: BTreeMap<String, Vec<(String, &'a NodeType)>>,
}

impl<'a> Outline<'a> {
    /// `None` unless the file is TOML and has nodes, all of known types.
    pub fn of(file: &'a GraphFile, registry: &'a Registry, assignments: &[String]) -> Option<Self> {
        let document = Document::parse(file.text()).ok()?;
        let mut nodes = BTreeMap::<_, Vec<_>>::new();
        for (name, node) in document.get("nodes")?.as_table_like()?.iter() {
            if node
                .get("type")
                .and_then(|it| document.get("groups")?.get(it.as_str()?))
                .is_some()
            {
                continue;
            }
            let assigned = assignments
                .iter()
                .rev()
                .find_map(|it| it.strip_prefix(name)?.strip_prefix(".type="));
            let node_type = registry.get(assigned.or_else(|| node.get("type")?.as_str())?.trim_matches('"'))?;
            nodes
                .entry(fold(name))
                .or_default()
                .push((name.to_owned(), &**node_type));
        }
        (!nodes.is_empty()).then_some(Self { file, registry, nodes })
    }

    pub fn of_type(&self, node_type: &str) -> Vec<&str> {
        let nodes = self.nodes.values().flatten();
        nodes
            .filter(|(_, it)| it.name == node_type)
            .map(|(name, _)| &**name)
            .collect()
    }

    /// Letter case and spaces do not matter, unless two nodes' names differ in nothing else.
    pub fn target(&self, heading: &str) -> Option<Target> {
        let (node, key) = heading.split_once('.')?;
        let (node, node_type) = self.node(node)?;
        let (key, kind) = keys(node_type).find(|(it, _)| fold(it) == fold(key))?;
        Some(Target {
            node: node.clone(),
            key: key.into(),
            kind: kind.cloned(),
        })
    }

    /// By index. The error has a line for each fault.
    pub fn columns(&self, header: &Row) -> Result<BTreeMap<usize, Column>, Vec<String>> {
        let mut columns = BTreeMap::new();
        let mut faults = Vec::new();
        let mut taken = HashMap::new();
        for (index, heading) in &header.cells {
            let mut fault = |why| faults.push(format!("row {}, column {}: {why}", header.number, letters(*index)));
            let word = fold(heading);
            if let Some(target) = self.target(heading) {
                if let Some(first) = taken.insert(target.to_string(), *index) {
                    fault(format!(
                        "column {} already sets `{target}`; remove one of the two",
                        letters(first)
                    ));
                }
                columns.insert(*index, Column::Sets(target));
            } else if NAME_HEADINGS.contains(&&*word) {
                columns.insert(*index, Column::Name);
            } else if heading.starts_with('#') || NOTE_HEADINGS.contains(&&*word) {
                columns.insert(*index, Column::Note);
            } else {
                fault(self.advice(heading));
            }
            if faults.len() == MAX_FAULTS_SHOWN {
                break;
            }
        }
        if faults.is_empty() && taken.is_empty() {
            faults.push(format!(
                "row {}: no column sets anything; head one `node.param`",
                header.number
            ));
        }
        if faults.is_empty() { Ok(columns) } else { Err(faults) }
    }

    fn node(&self, name: &str) -> Option<&(String, &'a NodeType)> {
        match &self.nodes.get(&fold(name))?[..] {
            [only] => Some(only),
            several => several.iter().find(|(it, _)| it == name.trim()),
        }
    }

    fn advice(&self, heading: &str) -> String {
        let shown = heading[..heading.floor_char_boundary(80)].replace(char::is_control, " ");
        let Some((node, key)) = heading.split_once('.') else {
            let word = fold(heading);
            let nodes = self.nodes.values().flatten();
            let mut all = nodes.flat_map(|(node, it)| keys(it).map(move |(key, _)| (node, key)));
            let meant = all.find(|(node, key)| word == fold(key) || word == fold(&format!("{node}_{key}")));
            let hint = meant
                .map(|(node, key)| format!("did you mean `{node}.{key}`? "))
                .unwrap_or_default();
            return format!("`{shown}` is not `node.param`; {hint}start the heading of a column of notes with #");
        };
        // The graph's own diagnosis of this key has the suggestion.
        let node = self.node(node).map_or(node.trim(), |(name, _)| name);
        let invalid = self.file.compile(self.registry, &[format!("{node}.{key}=?")]).err();
        match invalid
            .into_iter()
            .flat_map(|it| it.diagnostics)
            .find(|it| it.line.is_none())
        {
            Some(fault) if key.trim() != "type" => {
                let names = || {
                    self.nodes
                        .values()
                        .flatten()
                        .take(MAX_FAULTS_SHOWN)
                        .map(|(name, _)| &**name)
                };
                let help = fault
                    .help
                    .unwrap_or_else(|| format!("the graph has: {}", Vec::from_iter(names()).join(", ")));
                format!("`{shown}`: {}; {help}", fault.message)
            }
            _ => format!("`{shown}` is neither a parameter nor an input; remove the column"),
        }
    }
}

fn keys(node_type: &NodeType) -> impl Iterator<Item = (&str, Option<&Kind>)> {
    let params = node_type.params.iter().map(|param| (&*param.name, Some(&param.kind)));
    params.chain(node_type.inputs.iter().map(|port| (&*port.name, None)))
}

fn fold(name: &str) -> String {
    Vec::from_iter(name.split_whitespace())
        .join("_")
        .replace('-', "_")
        .to_lowercase()
}
