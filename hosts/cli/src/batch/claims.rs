//! Which row reads and which writes each file, however its path is spelt. The engine keeps one row's nodes apart.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use kinegraph_engine::{Cache, Graph, Kind, Result, real_path};

use super::plan::{Plan, together};
use super::table::Row;
use crate::console;

const MAX_CLASHES_SHOWN: usize = 20;

enum Claim {
    Table,
    Read {
        row: usize,
        node: String,
    },
    /// The node's `key` names the file.
    Write {
        row: usize,
        node: String,
        key: String,
        is_shared: bool,
    },
}

pub struct Claims {
    table: PathBuf,
    /// By [`identity`], in order, so that files whose names begin alike are neighbours.
    files: BTreeMap<String, Claim>,
    clashes: Vec<String>,
}

impl Claims {
    pub fn new(table: &Path) -> Self {
        Self {
            table: table.into(),
            files: BTreeMap::from([(identity(table), Claim::Table)]),
            clashes: Vec::new(),
        }
    }

    /// Claims the files that a row's parameters name.
    pub fn declare(&mut self, plan: &Plan, row: &Row, graph: &Graph) -> Result<()> {
        graph.input_files().for_each(|(node, path)| self.read(row, node, &path));
        let needed = BTreeSet::from_iter(graph.needed(&[])?);
        for (node, path) in graph.output_files().filter(|(node, _)| needed.contains(node)) {
            let clash = self.write(plan, row, graph, node, &path);
            self.clashes.extend(clash);
        }
        Ok(())
    }

    pub fn read(&mut self, row: &Row, node: &str, path: &Path) {
        let clash = self.claim(
            path,
            Claim::Read {
                row: row.number,
                node: node.into(),
            },
        );
        self.clashes.extend(clash);
    }

    /// Gives the clash, if there is one.
    pub fn write(&mut self, plan: &Plan, row: &Row, graph: &Graph, node: &str, path: &Path) -> Option<String> {
        let params = graph
            .params(node)
            .into_iter()
            .flat_map(|params| &params.node_type().params);
        let key = params
            .filter(|it| it.kind == Kind::OutputFile)
            .map(|it| &*it.name)
            .next()
            .unwrap_or("path")
            .into();
        let is_shared = plan.is_shared(row, graph, node);
        self.claim(
            path,
            Claim::Write {
                row: row.number,
                node: node.into(),
                key,
                is_shared,
            },
        )
    }

    /// Claims `NAME_BEAT` files. Learning beats' names means reading clips, so it is done only for rows where some
    /// other file is named like one of these.
    pub fn foresee_split_files(&mut self, plan: &Plan, cache: &Cache) -> Result<()> {
        let mut suspects = BTreeSet::new();
        for (file, claim) in &self.files {
            let (Claim::Write { row, .. }, Some((stem, _))) = (claim, file.rsplit_once('.')) else {
                continue;
            };
            let prefix = format!("{stem}_");
            for (_, other) in self
                .files
                .range(prefix.clone()..)
                .take_while(|(other, _)| other.starts_with(&prefix))
            {
                suspects.insert(*row);
                suspects.extend(if let Claim::Write { row, .. } = other {
                    Some(*row)
                } else {
                    None
                });
            }
        }
        for row in plan.rows.iter().filter(|row| suspects.contains(&row.number)) {
            let Ok(graph) = plan.graph(row) else { continue };
            for (node, path) in kinegraph_standard::split_files(&graph, cache)? {
                let clash = self.write(plan, row, &graph, node, &path);
                self.clashes.extend(clash);
            }
        }
        Ok(())
    }

    /// Whether any row reads or writes the file.
    pub fn holds(&self, path: &Path) -> bool {
        self.files.contains_key(&identity(path))
    }

    /// Fails if any two claims have clashed.
    pub fn settled(self) -> Result<Self> {
        if self.clashes.is_empty() {
            return Ok(self);
        }
        let table = self.table.display();
        let count = self.clashes.len();
        let shown = self
            .clashes
            .iter()
            .take(MAX_CLASHES_SHOWN)
            .map(|clash| format!("{table}: {clash}"));
        let plural = if count == 1 { "" } else { "es" };
        Err(together(shown.chain([format!(
            "no row was run, because of {count} clash{plural} over files"
        )])))
    }

    fn claim(&mut self, path: &Path, claim: Claim) -> Option<String> {
        match self.files.entry(identity(path)) {
            Entry::Occupied(first) => clash(first.get(), &claim, path),
            Entry::Vacant(vacant) => {
                vacant.insert(claim);
                None
            }
        }
    }
}

fn clash(first: &Claim, second: &Claim, path: &Path) -> Option<String> {
    use Claim::{Read, Table, Write};
    let file = || console::shown(path);
    match (first, second) {
        (
            Write {
                row, node, is_shared, ..
            },
            Write {
                row: other,
                node: writer,
                key,
                is_shared: is_also_shared,
            },
        ) => {
            let is_one_write = row == other || node == writer && *is_shared && *is_also_shared;
            let fix = format!("give each row its own file in a column `{writer}.{key}`");
            (!is_one_write).then(|| format!("row {row} and row {other} both write {}; {fix}", file()))
        }
        (
            Write { row, node, key, .. },
            Read {
                row: other,
                node: reader,
            },
        )
        | (
            Read {
                row: other,
                node: reader,
            },
            Write { row, node, key, .. },
        ) => Some(format!(
            "row {row} would overwrite {}, which `{reader}` reads in row {other}; change `{node}.{key}`",
            file()
        )),
        (Table, Write { row, node, key, .. }) => Some(format!(
            "row {row} would overwrite the table itself; change `{node}.{key}`"
        )),
        _ => None,
    }
}

fn identity(path: &Path) -> String {
    let real = real_path(path).to_string_lossy().into_owned();
    if cfg!(any(windows, target_os = "macos")) {
        real.to_lowercase()
    } else {
        real
    }
}
