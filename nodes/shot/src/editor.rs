//! Small edits that touch the graph only where it differs.

use std::collections::HashSet;

use kinegraph_engine::{GraphFile, Registry, Result};
use serde_json::{Value, json};

use crate::document::{self, Nodes, as_toml, source};
use crate::outline::{Chain, Role, Roles};
use crate::parts::SECONDS;
use crate::{Source, Supply};

/// Keys and their values. Null removes a key.
pub(crate) type Fields = Vec<(String, Value)>;

/// The fields of a JSON object.
pub(crate) fn fields(object: Value) -> Fields {
    match object {
        Value::Object(fields) => fields.into_iter().collect(),
        _ => Vec::new(),
    }
}

/// A node that a chain should have.
pub(crate) struct Stage {
    pub name: String,
    pub role: Role,
    pub node_type: String,
    pub fields: Fields,
}

/// One pass of edits.
pub(crate) struct Editor<'a> {
    file: &'a mut GraphFile,
    registry: &'a Registry,
    /// The graph as it was before them.
    pub old: &'a Nodes,
    /// How many keys have been changed.
    pub edits: usize,
    pub supplies: Vec<Supply>,
    taken: HashSet<String>,
    made: HashSet<String>,
    unwanted: HashSet<String>,
}

impl<'a> Editor<'a> {
    pub fn new(
        file: &'a mut GraphFile,
        registry: &'a Registry,
        old: &'a Nodes,
        reserved: impl Iterator<Item = String>,
    ) -> Self {
        Self {
            file,
            registry,
            old,
            edits: 0,
            supplies: Vec::new(),
            taken: old.keys().cloned().chain(reserved).collect(),
            made: HashSet::new(),
            unwanted: HashSet::new(),
        }
    }

    /// Claims `base`, or if a node has that name, `base2` or a later one.
    pub fn free(&mut self, base: &str) -> String {
        self.claim(std::iter::once(base.to_owned()).chain((2..).map(|number| format!("{base}{number}"))))
    }

    /// Claims `base1`, or a later one.
    pub fn numbered(&mut self, base: &str) -> String {
        self.claim((1..).map(|number| format!("{base}{number}")))
    }

    fn claim(&mut self, mut names: impl Iterator<Item = String>) -> String {
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    pub fn is_new(&self, name: &str) -> bool {
        self.made.contains(name) || !self.old.contains_key(name)
    }

    /// Makes or updates a node. Other keys stay, and one that is at its default is not added to an old node.
    pub fn ensure(&mut self, name: &str, node_type: &str, fields: &Fields) -> Result<()> {
        match self.old.get(name) {
            _ if self.made.contains(name) => {}
            Some(old) if old.node_type == node_type => {}
            Some(old) => {
                self.supply(name, None);
                for key in old.params.keys().chain(old.links.keys()) {
                    self.file.unset(name, key)?;
                }
                self.file.set(name, "type", node_type)?;
                self.made.insert(name.into());
            }
            None => {
                self.file.add_node(name, node_type, [])?;
                // Only renaming checks a name.
                self.file.rename_node(name, name)?;
                self.made.insert(name.into());
            }
        }
        for (key, value) in fields {
            let is_implied = !self.is_new(name) && self.was(name, key).is_null() && is_default(node_type, key, value);
            if !is_implied {
                self.put(name, key, value)?;
            }
        }
        Ok(())
    }

    /// A value is compared with the one that was read, so two beats that share a node cannot undo each other.
    fn put(&mut self, name: &str, key: &str, value: &Value) -> Result<()> {
        let was = self.was(name, key);
        if is_same(&was, value) || is_same(&was, &json!([value])) || (was.is_null() && *value == json!([])) {
            return Ok(());
        }
        self.edits += 1;
        if value.is_null() {
            return self.file.unset(name, key);
        }
        let written = as_toml(value).ok_or_else(|| format!("`{key}` cannot hold {value}"))?;
        self.file.set(name, key, written)
    }

    /// Keeps the output that a link names, if its node is right.
    pub fn link(&mut self, name: &str, port: &str, to: Option<&str>) -> Result<()> {
        if to.is_some() && self.was(name, port)[0].as_str().map(source) == to {
            return Ok(());
        }
        self.put(name, port, &json!(to))
    }

    fn was(&self, name: &str, key: &str) -> Value {
        let node = self.old.get(name).filter(|_| !self.is_new(name));
        let link = node.and_then(|node| node.links.get(key)).map(|links| json!(links));
        link.or_else(|| node?.params.get(key).cloned()).unwrap_or_default()
    }

    fn supply(&mut self, node: &str, value: Option<u64>) {
        let node = node.into();
        self.supplies.push(Supply { node, value });
    }

    /// The node that gives `value`, which is `name` unless it already exists.
    pub fn source(&mut self, name: &str, node_type: &str, value: &Source) -> Result<String> {
        let (fields, supplied) = match value {
            Source::Node(node) if self.old.contains_key(node) => return Ok(node.clone()),
            Source::Node(node) => return Err(format!("there is no node named `{node}`").into()),
            Source::Path(path) => (fields(json!({ "path": path })), None),
            Source::Builtin => (fields(json!({ "path": null })), None),
            &Source::Value(number) => (Vec::new(), Some(number)),
        };
        self.ensure(name, node_type, &fields)?;
        self.supply(name, supplied);
        Ok(name.into())
    }

    /// Makes `wanted` follow `head`. Those of the `old` stages that stay keep their places.
    pub fn chain(&mut self, head: &str, old: &Roles, mut wanted: Vec<Stage>) -> Result<Chain> {
        let stays = |name: &String| wanted.iter().any(|stage| stage.name == *name);
        let mut places: Vec<Role> = old
            .iter()
            .filter(|(name, _)| stays(name))
            .map(|(_, &role)| role)
            .collect();
        for stage in wanted.iter().filter(|stage| !old.contains_key(&stage.name)) {
            let at = places
                .iter()
                .rposition(|&role| role <= stage.role)
                .map_or(0, |at| at + 1);
            places.insert(at, stage.role);
        }
        let mut chain = Chain {
            head: head.into(),
            stages: Vec::new(),
        };
        for role in places {
            let at = wanted.iter().position(|stage| stage.role == role);
            let stage = wanted.remove(at.ok_or("a node of the shot is given two roles")?);
            self.ensure(&stage.name, &stage.node_type, &Vec::new())?;
            self.link(&stage.name, "clip", Some(chain.tail()))?;
            self.ensure(&stage.name, &stage.node_type, &stage.fields)?;
            chain.stages.push(stage.name);
        }
        let mut survivor = head;
        for name in old.keys() {
            if chain.stages.contains(name) {
                survivor = name;
            } else {
                self.redirect(name, survivor, |node| node == head || old.contains_key(node))?;
                self.discard(name);
            }
        }
        Ok(chain)
    }

    /// Moves each link from `from`, except those of the nodes that are spared.
    pub fn redirect(&mut self, from: &str, to: &str, is_spared: impl Fn(&str) -> bool) -> Result<()> {
        if from == to {
            return Ok(());
        }
        document::relink(self.file, self.registry, from, |node, link| {
            Some(if node == to || is_spared(node) { link } else { to }.into())
        })
    }

    /// Marks a node for [`Editor::sweep`].
    pub fn discard(&mut self, name: &str) {
        if self.old.contains_key(name) {
            self.unwanted.insert(name.into());
        }
    }

    /// Removes the discarded nodes that nothing else uses.
    pub fn sweep(&mut self) -> Result<()> {
        let nodes = document::nodes(self.file, self.registry)?;
        let mut doomed = std::mem::take(&mut self.unwanted);
        let mut kept: Vec<&str> = nodes
            .keys()
            .filter(|name| !doomed.contains(*name))
            .map(|it| &**it)
            .collect();
        while let Some(name) = kept.pop() {
            let links = nodes[name].links.values().flatten();
            kept.extend(links.map(|link| source(link)).filter(|used| doomed.remove(*used)));
        }
        doomed.iter().try_for_each(|name| self.remove(name))
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        document::remove(self.file, self.registry, name)
    }
}

fn is_default(node_type: &str, key: &str, value: &Value) -> bool {
    match (node_type, key) {
        ("Prompt", "seconds") => value.as_f64() == Some(SECONDS),
        ("Diffuse", "seed") | ("Pose", "from") | ("Trim", "start") => value.as_f64() == Some(0.0),
        _ => value.is_null(),
    }
}

/// `2` and `2.0` are the same.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) if one.is_f64() || other.is_f64() => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        _ => one == other,
    }
}
