//! A graph and a table together: each row's graph, and what is checked before any row runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kinegraph_engine::{Cache, Diagnostic, Error, Graph, GraphFile, Invalid, Kind, Registry, Result, expand_home};

use super::claims::Claims;
use super::columns::{Column, Outline, Target};
use super::table::{Row, Table, letters};
use super::{cells, folder};
use crate::console;
use crate::run::GraphArguments;

pub struct Plan<'a> {
    pub table: &'a Path,
    pub rows: Vec<Row>,
    columns: BTreeMap<usize, Column>,
    delimiter: u8,
    file: GraphFile,
    registry: Registry,
    /// From `--set`. Cells are laid over them.
    assignments: &'a [String],
    /// What is wrong with the graph before a row is laid over it.
    lacks: Option<Invalid>,
}

/// Why a row gives no graph.
pub enum Refusal {
    /// Where and why.
    Cell(String),
    Graph(Invalid),
}

/// What is known of the whole table before anything is written.
pub struct Survey {
    pub claims: Claims,
    /// Of the rows that cannot run.
    pub faults: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn read(graph: &'a GraphArguments, table: &'a Path, import: Option<&str>) -> Result<Self> {
        let file = graph.open()?;
        let registry = graph.registry()?;
        let assignments = &graph.assignments.set;
        let lacks = match graph
            .compile(&file, &registry)
            .map_err(|error| error.downcast::<Invalid>())
        {
            Ok(_) => None,
            Err(Ok(invalid)) => Some(*invalid),
            Err(Err(error)) => return Err(error),
        };
        let Some(outline) = Outline::of(&file, &registry, assignments) else {
            return Err(lacks.map_or_else(|| "give each node's `type` in the graph file".into(), Error::from));
        };
        let Table {
            header,
            rows,
            delimiter,
            warnings,
        } = match table.is_dir() {
            true => folder::table(table, import, (&file, &outline), &registry, assignments)?,
            false => Table::open(table, &|it| outline.target(it).is_some())?,
        };
        let name = table.display();
        warnings
            .iter()
            .for_each(|warning| console::warn(&format!("{name}: {warning}")));
        let columns = outline.columns(&header);
        let columns = columns.map_err(|faults| together(faults.iter().map(|fault| format!("{name}, {fault}"))))?;
        if rows.is_empty() {
            return Err(format!("{name} has only a header; add a row for each run").into());
        }
        let plan = Self {
            table,
            rows,
            columns,
            delimiter,
            file,
            registry,
            assignments,
            lacks,
        };
        plan.warn_of_overruled_assignments();
        Ok(plan)
    }

    /// Fails if the graph is at fault whatever the row, or if rows clash over a file.
    pub fn survey(&self, cache: &Cache) -> Result<Survey> {
        let mut claims = Claims::new(self.table);
        let mut faults = Vec::new();
        let mut unmended = self.lacks.clone().map(|it| it.diagnostics).unwrap_or_default();
        let mut is_tried = false;
        for row in &self.rows {
            match self.graph(row) {
                Ok(graph) => {
                    unmended.clear();
                    claims.declare(self, row, &graph)?;
                }
                Err(refusal) => {
                    if let Refusal::Graph(invalid) = &refusal {
                        let same = |one: &Diagnostic, other: &Diagnostic| one.to_string() == other.to_string();
                        unmended.retain(|fault| invalid.diagnostics.iter().any(|it| same(it, fault)));
                        is_tried = true;
                    }
                    self.input_cells(row)
                        .for_each(|(node, path)| claims.read(row, node, &path));
                    faults.extend(self.explain(row, refusal));
                }
            }
        }
        if is_tried && !unmended.is_empty() {
            return Err(Invalid {
                count: unmended.len(),
                diagnostics: unmended,
            }
            .into());
        }
        claims.foresee_split_files(self, cache)?;
        Ok(Survey {
            claims: claims.settled()?,
            faults,
        })
    }

    pub fn graph(&self, row: &Row) -> Result<Graph, Refusal> {
        self.check_shape(row).map_err(Refusal::Cell)?;
        let assignment = |(target, cell): (&Target, &str)| {
            let value = cells::value(cell, target.kind.as_ref(), self.delimiter);
            value
                .map(|value| format!("{target}={value}"))
                .map_err(|why| format!(", column `{target}`: {why}"))
        };
        let cells: Vec<String> = self
            .settings(row)
            .map(assignment)
            .collect::<Result<_, _>>()
            .map_err(Refusal::Cell)?;
        self.file
            .compile_untrusted(&self.registry, self.assignments, &cells)
            .map_err(Refusal::Graph)
    }

    /// The cells that set something.
    pub fn settings<'r>(&'r self, row: &'r Row) -> impl Iterator<Item = (&'r Target, &'r str)> {
        row.cells
            .iter()
            .filter_map(|(index, cell)| match self.columns.get(index)? {
                Column::Sets(target) => Some((target, &**cell)),
                Column::Name | Column::Note => None,
            })
    }

    /// Whether no cell of the row has a bearing on the node. It is then the same in every such row.
    pub fn is_shared(&self, row: &Row, graph: &Graph, node: &str) -> bool {
        let is_set = |node: &str| self.settings(row).any(|(target, _)| target.node == node);
        !is_set(node)
            && graph
                .needed(&[node.into()])
                .is_ok_and(|needed| !needed.into_iter().any(is_set))
    }

    pub fn name<'r>(&self, row: &'r Row) -> Option<&'r str> {
        let is_name = |index| matches!(self.columns.get(index), Some(Column::Name));
        row.cells
            .iter()
            .find(|(index, _)| is_name(index))
            .map(|(_, cell)| &**cell)
    }

    /// Such as `row 4 (sneak)`.
    pub fn label(&self, row: &Row) -> String {
        let name = self
            .name(row)
            .map(|name| format!(" ({})", name.replace(char::is_control, " ")));
        format!("row {}{}", row.number, name.unwrap_or_default())
    }

    /// Begins a message with the table and the row.
    pub fn place(&self, row: &Row) -> String {
        format!("{}, {}", self.table.display(), self.label(row))
    }

    /// A message for each fault.
    pub fn explain(&self, row: &Row, refusal: Refusal) -> Vec<String> {
        let place = self.place(row);
        let explain = |fault: Diagnostic| {
            let shown = fault.to_string();
            let is_blamed = |target: &&Target| fault.line.is_none() && shown.contains(&format!("in `{target}="));
            let column = self.settings(row).map(|(target, _)| target).find(is_blamed);
            let column = column.map(|target| format!(", column `{target}`")).unwrap_or_default();
            let help = fault.help.map(|help| format!("; {help}")).unwrap_or_default();
            let line = fault
                .line
                .map(|line| format!(" ({}, line {line})", self.file.path().display()));
            format!("{place}{column}: {}{}{help}", fault.message, line.unwrap_or_default())
        };
        match refusal {
            Refusal::Cell(fault) => vec![format!("{place}{fault}")],
            Refusal::Graph(invalid) => invalid.diagnostics.into_iter().map(explain).collect(),
        }
    }

    /// A cell too many or too few has most likely shifted the others.
    fn check_shape(&self, row: &Row) -> Result<(), String> {
        let delimiter = char::from(self.delimiter);
        if let Some((index, _)) = row.cells.iter().find(|(index, _)| !self.columns.contains_key(index)) {
            let fix = format!("give it one, or put text that holds {delimiter:?} in double quotes");
            return Err(format!(
                ", column {}: the column has no heading; {fix}",
                letters(*index)
            ));
        }
        match self
            .columns
            .range(row.width..)
            .map(|(_, column)| column)
            .find(|it| matches!(it, Column::Sets(_)))
        {
            Some(Column::Sets(target)) => Err(format!(
                ", column `{target}`: the row ends before it; even an empty cell needs its {delimiter:?}"
            )),
            _ => Ok(()),
        }
    }

    /// What a row that gives no graph will read once it is mended.
    fn input_cells<'r>(&'r self, row: &'r Row) -> impl Iterator<Item = (&'r str, PathBuf)> {
        let files = self
            .settings(row)
            .filter(|(target, _)| target.kind == Some(Kind::InputFile));
        files.map(|(target, cell)| {
            (
                &*target.node,
                self.file.path().with_file_name("").join(expand_home(cell)),
            )
        })
    }

    fn warn_of_overruled_assignments(&self) {
        for assignment in self.assignments {
            let key = assignment.split('=').next().unwrap_or_default().trim();
            if self
                .rows
                .iter()
                .all(|row| self.settings(row).any(|(target, _)| target.to_string() == key))
            {
                console::warn(&format!(
                    "--set {key} has no effect: every row of {} sets it",
                    self.table.display()
                ));
            }
        }
    }
}

/// Several errors as one.
pub fn together(faults: impl IntoIterator<Item = String>) -> Error {
    Vec::from_iter(faults).join("\nerror: ").into()
}
