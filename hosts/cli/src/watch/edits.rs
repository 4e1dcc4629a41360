//! Following a graph file, its input files and the plugins, and compiling the graph again when one changes.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use kinegraph_engine::{Evaluation, Graph, Status, Watcher};
use kinegraph_standard::plugins::Plugins;

use crate::run::GraphArguments;
use crate::{console, plugins};

/// File times lag the clock by a scheduler tick.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// A change that left the graph valid.
pub struct Edit {
    pub graph: Graph,
    /// The nodes whose files changed or whose plugin was rebuilt.
    touched: Vec<String>,
}

impl Edit {
    /// Whether `node` would give the same result as in `old`. A wrong answer only costs time.
    pub fn spares(&self, old: &Graph, node: &str) -> bool {
        let Ok(needed) = self.graph.needed(&[node.into()]) else {
            return false;
        };
        let state = |graph: &Graph| {
            let params = graph.params(node)?;
            Some((
                params.node_type().name.clone(),
                params.is_locked(),
                graph.origin(node).ok()?,
            ))
        };
        self.touched.iter().all(|touched| !needed.contains(&&**touched)) && state(old) == state(&self.graph)
    }
}

pub struct Edits<'a> {
    arguments: &'a GraphArguments,
    plugins: Plugins,
    watcher: Watcher,
    /// The graph file as it was last read, valid or not.
    text: Option<String>,
    /// By node: the files that its parameters name.
    named: Vec<(String, PathBuf)>,
    /// By node: the files that it turned out to read, such as a glTF's buffers.
    discovered: HashMap<String, Vec<PathBuf>>,
}

impl<'a> Edits<'a> {
    pub fn new(arguments: &'a GraphArguments) -> Self {
        let mut edits = Self {
            arguments,
            plugins: arguments.plugins.unloaded(),
            watcher: Watcher::default(),
            text: None,
            named: Vec::new(),
            discovered: HashMap::new(),
        };
        edits.follow();
        edits
    }

    pub fn first(&mut self) -> Option<Graph> {
        self.reload_plugins();
        self.compile(true)
    }

    /// `None` if nothing changed in time, or the graph is now invalid. That has then been shown.
    pub fn wait(&mut self, timeout: Duration) -> Option<Edit> {
        let changed = Some(self.watcher.wait(timeout)).filter(|changed| !changed.is_empty())?;
        let rebuilt = self.reload_plugins();
        let touched = self.inputs().filter(|(_, file)| changed.contains(file));
        let mut touched: Vec<String> = touched.map(|(node, _)| node.clone()).collect();
        let must = !touched.is_empty() || !rebuilt.is_empty();
        if !must && !changed.contains(&self.arguments.graph) {
            return None;
        }
        let graph = self.compile(must)?;
        let is_rebuilt = |node: &&str| {
            graph
                .params(node)
                .is_some_and(|it| rebuilt.contains(&it.node_type().name))
        };
        if !rebuilt.is_empty() {
            touched.extend(graph.names().filter(is_rebuilt).map(String::from));
        }
        Some(Edit { graph, touched })
    }

    /// Follows the files that an evaluation read. Gives the graph again if one changed before it was followed.
    pub fn learn(&mut self, evaluation: &Evaluation, started: SystemTime) -> Option<Graph> {
        let known: BTreeSet<PathBuf> = self.inputs().map(|(_, file)| file.clone()).collect();
        let settled = evaluation.reports().filter(|report| report.status != Status::Skipped);
        self.discovered
            .extend(settled.map(|report| (report.node.clone(), report.reads.clone())));
        self.follow();
        let is_recent = |file: &PathBuf| {
            file.metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|it| it + CLOCK_LAG >= started)
        };
        let missed = self.inputs().any(|(_, file)| !known.contains(file) && is_recent(file));
        missed.then(|| self.compile(true)).flatten()
    }

    /// Gives the types that have new code.
    fn reload_plugins(&mut self) -> Vec<String> {
        let reloads = self.plugins.refresh();
        plugins::show_errors(&reloads);
        self.follow();
        let mut types = Vec::new();
        for reload in reloads.into_iter().filter(|reload| reload.error.is_none()) {
            console::tell(&format!(
                "loaded {}: {}",
                reload.path.display(),
                reload.types.join(", ")
            ));
            types.extend(reload.types);
        }
        types
    }

    /// Unless it `must`, it gives nothing for a save that changed nothing.
    fn compile(&mut self, must: bool) -> Option<Graph> {
        let file = self.arguments.open();
        let before = std::mem::replace(&mut self.text, file.as_ref().ok().map(|file| file.text().into()));
        if !must && before == self.text {
            return None;
        }
        let graph = file.and_then(|file| self.arguments.compile(&file, self.plugins.registry()));
        let graph = graph.inspect_err(console::show_error).ok()?;
        // A model's folder is an input too, though it is named by a text.
        let models = graph.names().filter_map(|node| {
            let params = graph.params(node)?;
            Some((node, params.locate(params.text("model").ok()?))).filter(|(_, folder)| folder.is_dir())
        });
        self.named = graph
            .input_files()
            .chain(models)
            .map(|(node, file)| (node.into(), file))
            .collect();
        let names: BTreeSet<&str> = graph.names().collect();
        self.discovered.retain(|node, _| names.contains(node.as_str()));
        self.follow();
        Some(graph)
    }

    fn inputs(&self) -> impl Iterator<Item = (&String, &PathBuf)> {
        let discovered = self
            .discovered
            .iter()
            .flat_map(|(node, files)| files.iter().map(move |file| (node, file)));
        self.named.iter().map(|(node, file)| (node, file)).chain(discovered)
    }

    fn follow(&mut self) {
        let inputs: Vec<PathBuf> = self.inputs().map(|(_, file)| file.clone()).collect();
        self.watcher
            .follow([inputs, self.plugins.paths(), vec![self.arguments.graph.clone()]].concat());
    }
}
