//! Who reads and who writes each file, so that no file has two writers and no input is overwritten.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::bounds::Bounds;
use super::diagnostic::Faults;
use super::paths::{Inode, Location, Locator, inode};
use super::source::{Source, split_assignment};
use super::{GraphFile, Node, folder_of};
use crate::{Effect, Kind};

enum Claim {
    Graph,
    Read(String),
    Write(String),
}

#[derive(Default)]
pub(super) struct Table {
    claims: HashMap<PathBuf, Claim>,
    /// The identity of each input that exists.
    inputs: HashMap<Inode, PathBuf>,
}

impl Table {
    /// A reader always wins, so it is the writer that fails. Test: `a_discovered_input_is_not_overwritten`.
    pub fn read(&mut self, node: &str, location: Option<Location>) {
        self.protect(location, Claim::Read(node.into()));
    }

    fn protect(&mut self, location: Option<Location>, claim: Claim) {
        let Some(location) = location else { return };
        self.inputs.extend(
            location
                .metadata
                .as_ref()
                .and_then(inode)
                .map(|inode| (inode, location.identity())),
        );
        self.claims.insert(location.identity(), claim);
    }

    pub fn holds(&self, location: &Location) -> bool {
        self.claims.contains_key(&location.identity())
    }

    /// Refuses a file that is another's. `writer` is `None` for the host.
    pub fn check(&self, writer: Option<&str>, path: &Path, location: &Location) -> Result<(), String> {
        // The input may have been replaced since, and its number given to another file.
        let linked = location.metadata.as_ref().and_then(inode).and_then(|number| {
            self.inputs
                .get(&number)
                .filter(|input| fs::metadata(input).is_ok_and(|it| inode(&it) == Some(number)))
        });
        let Some(claim) = self.claims.get(linked.unwrap_or(&location.identity())) else {
            return Ok(());
        };
        let shown = path.display();
        let who = subject(writer);
        match claim {
            Claim::Write(other) if writer.is_none_or(|writer| writer == other) => Ok(()),
            Claim::Write(other) => Err(format!(
                "`{other}` and {who} both write {shown}; give each its own path"
            )),
            Claim::Read(reader) => Err(format!("{who} would overwrite {shown}, which `{reader}` reads")),
            Claim::Graph => Err(format!("{who} would overwrite the graph file, {shown}")),
        }
    }

    pub fn write(&mut self, node: &str, path: &Path, location: &Location) -> Result<(), String> {
        self.check(Some(node), path, location)?;
        self.claims.insert(location.identity(), Claim::Write(node.into()));
        Ok(())
    }
}

pub(super) fn subject(writer: Option<&str>) -> String {
    writer.map_or("the graph".into(), |node| format!("`{node}`"))
}

/// What the graph's parameters say. A [`super::Guard`] adds what only shows while it runs.
pub(super) struct Claims {
    pub bounds: Bounds,
    pub table: Table,
    pub has_effects: bool,
}

impl Claims {
    /// `typed` are the user's own assignments, and `untrusted` those that were laid over them.
    pub fn of(
        file: &GraphFile,
        source: &Source,
        nodes: &[Option<Node>],
        [typed, untrusted]: [&[String]; 2],
        faults: &mut Faults,
    ) -> Self {
        let has_effects = nodes
            .iter()
            .flatten()
            .any(|node| node.node_type().effect != Effect::None);
        let mut claims = Self {
            bounds: Bounds::of(file),
            table: Table::default(),
            has_effects,
        };
        if !has_effects {
            return claims;
        }
        let mut locator = Locator::default();
        let mut seen = HashSet::new();
        claims.table.protect(locator.locate(file.path()), Claim::Graph);
        for node in nodes.iter().flatten() {
            for (_, path) in node
                .params
                .files(Kind::InputFile)
                .filter(|(_, path)| seen.insert(path.as_os_str()))
            {
                claims.table.read(&node.name, locator.locate(&node.params.locate(path)));
            }
        }
        let mut chosen: HashSet<_> = keys(typed)
            .filter_map(|(key, has_value)| has_value.then_some(key))
            .collect();
        for (key, _) in keys(untrusted) {
            chosen.remove(&key);
        }
        for (written, node) in source.nodes.iter().zip(nodes) {
            let Some(node) = node else { continue };
            let name = &*node.name;
            for (param, path) in node.params.files(Kind::OutputFile) {
                let path = node.params.locate(path);
                if chosen.contains(&(name, &param.name)) {
                    // Its folder too, since a node may write further files beside the one that is named.
                    claims.bounds.choose(name, &path);
                    claims.bounds.choose(name, folder_of(&path));
                }
                let admitted = claims.bounds.admit_file(name, &path, locator.locate(&path));
                let admitted = admitted.map_err(|why| format!("`{name}` {why}"));
                if let Err(fault) = admitted.and_then(|location| claims.table.write(name, &path, &location)) {
                    faults.add(written.place_of(&param.name), fault);
                }
            }
            if let Some((param, folder)) = node.output_folder() {
                if chosen.contains(&(name, param)) {
                    claims.bounds.choose(name, &folder);
                }
                if let Err(why) = claims.bounds.admit(name, &folder, locator.locate(&folder)) {
                    faults.add(written.place_of(param), format!("`{name}` {why}"));
                }
            }
        }
        claims
    }
}

/// The node and key of each assignment, and whether it gives a value.
fn keys(assignments: &[String]) -> impl Iterator<Item = ((&str, &str), bool)> {
    let split = assignments.iter().filter_map(|assignment| split_assignment(assignment));
    split.map(|(node, key, value)| ((node, key), !value.is_empty()))
}
