//! The node types that graphs can use.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::NodeType;
use crate::Result;

/// Node types by name.
#[derive(Clone, Default)]
pub struct Registry {
    types: BTreeMap<String, Arc<NodeType>>,
    pub(crate) build: u64,
}

impl Registry {
    /// An empty registry for the program that `build` identifies. That must change whenever the code behind the
    /// built-in types does: it is part of every cache key, so no build is given another's results.
    pub fn of_build(build: u64) -> Self {
        Self {
            build,
            types: BTreeMap::new(),
        }
    }

    /// Adds a type that is built into the program.
    ///
    /// # Panics
    /// If the declaration contradicts itself, or its name is taken or has a dot.
    pub fn add(&mut self, node_type: NodeType) {
        let name = &node_type.name;
        assert!(
            is_word(name) && !self.types.contains_key(name),
            "`{name}` cannot name a new built-in node type"
        );
        if let Err(fault) = self.insert(node_type) {
            panic!("{fault}");
        }
    }

    /// Adds a plugin's type, or replaces it with a newer one. It must be named `vendor.Name`, so that no built-in
    /// type, present or future, can clash with it.
    pub fn add_plugin(&mut self, node_type: NodeType) -> Result<()> {
        match node_type.name.split_once('.') {
            Some((vendor, name)) if is_word(vendor) && is_word(name) => self.insert(node_type),
            _ => Err(format!(
                "a plugin's node type must be named like `vendor.Name`, not `{}`",
                node_type.name
            )
            .into()),
        }
    }

    /// Adds every type of `other`, replacing any of the same name.
    pub(crate) fn extend(&mut self, other: &Self) {
        self.types.extend(other.types.clone());
    }

    /// The type with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Arc<NodeType>> {
        self.types.get(name)
    }

    /// Every type, in order of name.
    pub fn types(&self) -> impl Iterator<Item = &NodeType> {
        self.types.values().map(Arc::as_ref)
    }

    fn insert(&mut self, node_type: NodeType) -> Result<()> {
        let name = node_type.name.clone();
        let mut keys = HashSet::from(["type"]);
        if let Some(key) = node_type.keys().find(|&key| !is_word(key) || !keys.insert(key)) {
            return Err(format!("{name} cannot declare `{key}`: that name is taken or is not a word").into());
        }
        if let Some((key, _)) = node_type.validators.iter().find(|(key, _)| !keys.contains(&**key)) {
            return Err(format!("{name} has a rule for `{key}`, which it does not declare").into());
        }
        let mut outputs = HashSet::new();
        if let Some(port) = node_type
            .outputs
            .iter()
            .find(|port| !is_word(&port.name) || !outputs.insert(&port.name))
        {
            return Err(format!(
                "{name} cannot give `{}`: that name is taken or is not a word",
                port.name
            )
            .into());
        }
        for param in &node_type.params {
            if let Some(Err(fault)) = param.default.as_ref().map(|default| param.admit(default)) {
                return Err(format!("the default of {name}'s `{}` {fault}", param.name).into());
            }
        }
        self.types.insert(name, Arc::new(node_type));
        Ok(())
    }
}

fn is_word(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_' || it == '-')
}
