//! Nodes as they are written, whether or not the graph is valid.

use indexmap::IndexMap;
use kinegraph_engine::{GraphFile, Registry, Result};
use serde_json::{Map, Value, json};
use toml_edit::{Document, Item};

/// A graph's nodes by name, in the order of the file.
pub type Nodes = IndexMap<String, Node>;

/// A node without its defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Empty if it has none.
    pub node_type: String,
    /// Every key that is no input.
    pub params: Map<String, Value>,
    /// Each link is `node` or `node.output`. Where the type is unknown, as when a plugin is missing, an input is a key
    /// that names only nodes.
    pub links: IndexMap<String, Vec<String>>,
    /// The inputs that are written as lists.
    pub lists: Vec<String>,
    /// The type of its first output: empty if it has none, and `None` if its own type is unknown.
    pub gives: Option<&'static str>,
}

impl Node {
    /// The node that an input's first link names.
    pub fn source(&self, port: &str) -> Option<&str> {
        self.links(port).first().map(|link| source(link))
    }

    /// The links of one input.
    pub fn links(&self, port: &str) -> &[String] {
        self.links.get(port).map_or(&[], Vec::as_slice)
    }

    /// Whether its result comes from a lock file.
    pub fn is_locked(&self) -> bool {
        self.params.contains_key("locked")
    }

    /// A parameter, if it is there and is a `T`.
    pub fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.params.get(key)?).ok()
    }
}

/// The node that a link names.
pub fn source(link: &str) -> &str {
    link.split('.').next().unwrap_or(link)
}

/// Fails only if the text is not TOML.
pub fn nodes(file: &GraphFile, registry: &Registry) -> Result<Nodes> {
    let document =
        Document::parse(file.text()).map_err(|error| NotToml(format!("{}: {error}", file.path().display())))?;
    let Some(tables) = document.get("nodes").and_then(Item::as_table_like) else {
        return Ok(Nodes::new());
    };
    let mut nodes = Nodes::new();
    for (name, table) in tables
        .iter()
        .filter_map(|(name, item)| Some((name, item.as_table_like()?)))
    {
        let node_type = table.get("type").and_then(Item::as_str).unwrap_or_default();
        let declared = registry.get(node_type);
        let mut node = Node {
            node_type: node_type.into(),
            gives: declared.map(|it| it.outputs.first().map_or("", |port| port.value_type.name)),
            ..Node::default()
        };
        for (key, item) in table.iter().filter(|(key, _)| *key != "type") {
            let Some(value) = item.as_value().map(as_json) else {
                continue;
            };
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            let links: Option<Vec<String>> = items.iter().map(|it| Some(it.as_str()?.into())).collect();
            let is_input = |links: &Vec<String>| match declared {
                Some(declared) => declared.inputs.iter().any(|port| port.name == key),
                None => !links.is_empty() && links.iter().all(|link| tables.contains_key(source(link))),
            };
            match links.filter(is_input) {
                Some(links) => {
                    node.lists.extend(value.is_array().then(|| key.into()));
                    node.links.insert(key.into(), links);
                }
                None => drop(node.params.insert(key.into(), value)),
            }
        }
        nodes.insert(name.into(), node);
    }
    Ok(nodes)
}

/// The error of [`nodes`].
#[derive(Debug)]
pub struct NotToml(String);

impl std::fmt::Display for NotToml {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NotToml {}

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

/// `None` for what no key can hold.
pub fn as_toml(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.into(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.into(),
        Value::Number(number) => number.as_i64()?.into(),
        Value::Array(items) => items.iter().map(as_toml).collect::<Option<_>>()?,
        Value::Null | Value::Object(_) => return None,
    })
}

/// Gives each link to the node `old` the target that `new` returns for it, or removes it. `new` is told the name of the
/// node that has the link, and the link.
pub fn relink(
    file: &mut GraphFile,
    registry: &Registry,
    old: &str,
    new: impl Fn(&str, &str) -> Option<String>,
) -> Result<()> {
    for (name, node) in &nodes(file, registry)? {
        for (port, links) in &node.links {
            let moved = |link: &String| {
                if source(link) == old {
                    new(name, link)
                } else {
                    Some(link.clone())
                }
            };
            let moved: Vec<String> = links.iter().filter_map(moved).collect();
            match moved.first() {
                _ if moved == *links => {}
                _ if node.lists.contains(port) => file.set(name, port, toml_edit::Value::from_iter(&moved))?,
                Some(link) => file.set(name, port, link)?,
                None => file.unset(name, port)?,
            }
        }
    }
    Ok(())
}

/// Removes a node and every link to it.
pub fn remove(file: &mut GraphFile, registry: &Registry, node: &str) -> Result<()> {
    relink(file, registry, node, |_, _| None)?;
    file.remove_node(node)
}

/// Renames a node and every link to it.
pub fn rename(file: &mut GraphFile, registry: &Registry, old: &str, new: &str) -> Result<()> {
    relink(file, registry, old, |_, link| {
        Some(format!("{new}{}", &link[old.len()..]))
    })?;
    file.rename_node(old, new)
}
