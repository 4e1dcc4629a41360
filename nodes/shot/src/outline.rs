//! Finding a shot in any graph, by its shape: chains of clips that meet in a Stitch, and one chain after it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::document::{Node, Nodes, source};

/// Names of nodes that only the wiring knows of.
pub(crate) const FIRST_ON_CHARACTER: &str = "first_beat_on_character";
pub(crate) const LEAD_IN: &str = "_lead_in";

/// What a stage of a chain stands for. A new stage is put where its role belongs in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A beat's Trim.
    Cut,
    Mirror,
    /// The shot's Trim, which only resamples.
    Resample,
    Retarget,
    Tweak,
    Custom,
    Contact,
    RootMotion,
}

/// Each stage's role, by name.
pub(crate) type Roles = IndexMap<String, Role>;

/// A node that gives a clip, and the nodes that then edit it, in order.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub head: String,
    pub stages: Vec<String>,
}

impl Chain {
    pub fn tail(&self) -> &str {
        self.stages.last().unwrap_or(&self.head)
    }

    pub fn roles_in_beat(&self, nodes: &Nodes) -> Roles {
        self.roles(nodes, |node| match &*node.node_type {
            "Trim" => Role::Cut,
            "Mirror" => Role::Mirror,
            "Tweak" => Role::Tweak,
            _ => Role::Custom,
        })
    }

    pub fn roles_in_shot(&self, nodes: &Nodes) -> Roles {
        self.roles(nodes, |node| match &*node.node_type {
            "Trim" if node.params.keys().eq(["fps"]) => Role::Resample,
            "Mirror" => Role::Mirror,
            "Tweak" => Role::Tweak,
            "Retarget" => Role::Retarget,
            "Contact" => Role::Contact,
            "RootMotion" => Role::RootMotion,
            _ => Role::Custom,
        })
    }

    /// A switch stands for only the first node of its kind.
    fn roles(&self, nodes: &Nodes, role_of: impl Fn(&Node) -> Role) -> Roles {
        let mut seen = HashSet::new();
        let role = |name: &String| {
            let role = role_of(&nodes[name]);
            let counts = role == Role::Tweak || seen.insert(role);
            (name.clone(), if counts { role } else { Role::Custom })
        };
        self.stages.iter().map(role).collect()
    }
}

/// The first stage with this role.
pub(crate) fn named(roles: &Roles, role: Role) -> Option<&str> {
    roles.iter().find(|(_, its)| **its == role).map(|(name, _)| &**name)
}

#[derive(Default)]
pub(crate) struct Outline {
    pub beats: Vec<Chain>,
    /// It starts at the Stitch.
    pub main: Option<Chain>,
    pub check: Option<String>,
}

impl Outline {
    pub fn find(nodes: &Nodes) -> Self {
        let is_stitch = |name: &&String| nodes[*name].node_type == "Stitch" && !name.ends_with(LEAD_IN);
        let stitches = || nodes.keys().filter(is_stitch);
        let Some(stitch) = stitches().find(|name| *name == "shot").or(stitches().next()) else {
            return Self::default();
        };
        let mut tails: Vec<&str> = nodes[stitch].links("clips").iter().map(|link| source(link)).collect();
        if let Some(retarget) = nodes.get(FIRST_ON_CHARACTER)
            && tails.first() == Some(&FIRST_ON_CHARACTER)
        {
            tails[0] = retarget.source("clip").unwrap_or_default();
        }
        tails.retain(|tail| nodes.contains_key(*tail));
        // A node that feeds two beats belongs to neither.
        let mut uses: HashMap<&str, usize> = HashMap::new();
        for tail in HashSet::<&str>::from_iter(tails.iter().copied()) {
            for name in upstream(nodes, tail) {
                *uses.entry(name).or_default() += 1;
            }
        }
        let owned = |&tail: &&str| {
            let mut names = upstream(nodes, tail);
            names.retain(|&name| name == tail || uses[name] == 1);
            chain_of(&names)
        };
        let main = main_chain(nodes, stitch);
        let checks =
            |(_, node): &(&String, &Node)| node.node_type == "Check" && node.source("clip") == Some(main.tail());
        Self {
            beats: tails.iter().map(owned).collect(),
            check: nodes.iter().find(checks).map(|(name, _)| name.clone()),
            main: Some(main),
        }
    }
}

fn chain_of(names: &[&str]) -> Chain {
    Chain {
        head: names[0].into(),
        stages: names[1..].iter().map(|&name| name.into()).collect(),
    }
}

/// The chain of edits that ends in `tail`, from its source on.
fn upstream<'a>(nodes: &'a Nodes, tail: &'a str) -> Vec<&'a str> {
    let edited = |name: &str| {
        let node = &nodes[name];
        let source = node.source("clip").filter(|source| nodes.contains_key(*source));
        source.filter(|_| node.gives.is_none_or(|gives| gives == "clip"))
    };
    let mut chain = vec![tail];
    while let Some(source) = edited(chain[chain.len() - 1]).filter(|source| !chain.contains(source)) {
        chain.push(source);
    }
    chain.reverse();
    chain
}

/// Where the graph branches, the shot is what the node `check` sees, or else the most finished branch.
fn main_chain(nodes: &Nodes, stitch: &str) -> Chain {
    let finishes = |name: &&&str| ["Retarget", "Contact", "RootMotion"].contains(&&*nodes[**name].node_type);
    let merit = |chain: &Vec<&str>| {
        (
            chain.last() == Some(&"check"),
            chain.iter().filter(finishes).count(),
            chain.len(),
        )
    };
    let chains = nodes.keys().rev().map(|name| upstream(nodes, name));
    let mut best = (chains.filter(|chain| chain[0] == stitch).max_by_key(merit)).unwrap_or(vec![stitch]);
    while best.pop_if(|name| nodes[*name].node_type == "Check").is_some() {}
    chain_of(&best)
}
