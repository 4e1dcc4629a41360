//! A graph that a host has open.

mod beats;
mod disk;
mod edit;
mod nodes;
mod shots;
mod warm;

use std::collections::BTreeMap;
use std::path::{self, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

pub use disk::Inputs;
use kinegraph_engine::{Cache, GraphFile, Registry, Session, expand_home};
use kinegraph_shot::document;
use serde_json::{Value, json};
pub use warm::Loan;
use warm::Warm;

use crate::edge::{Failure, Handle, Object, Out, OutText, Result, Status, Text, guard, lock};
use crate::engine::Engine;

pub struct Graph {
    pub engine: Arc<Engine>,
    pub inputs: Arc<Inputs>,
    /// Reach it through [`Graph::state`].
    state: Mutex<State>,
    /// Locked after `state`, where both are.
    warm: Mutex<Warm>,
}

impl Object for Graph {
    const KIND: &str = "a graph";
}

#[derive(Clone)]
struct State {
    file: GraphFile,
    /// The file's text when it was last read or written here.
    saved: Option<String>,
    /// Text from outside that conflicts with unsaved edits, and that the host has been told of.
    conflict: Option<String>,
    /// Each node with a value from memory, and the type and the file that the value stands in for.
    supplied: BTreeMap<String, nodes::Reading>,
}

/// All that an evaluation needs, which later edits leave alone.
pub struct Snapshot {
    pub file: GraphFile,
    pub registry: Registry,
    pub cache: Arc<Cache>,
}

impl Graph {
    fn new(engine: Arc<Engine>, file: GraphFile, saved: Option<String>) -> Self {
        let inputs = Arc::new(Inputs::default());
        inputs.follow(nodes::input_files(&file, &engine.registry()));
        let state = Mutex::new(State {
            file,
            saved,
            conflict: None,
            supplied: BTreeMap::new(),
        });
        Self {
            engine,
            inputs,
            state,
            warm: Mutex::default(),
        }
    }

    /// With every edit in its text.
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.state);
        lock(&self.warm).write(&mut state.file);
        state
    }

    /// The graph as it now is, for one job.
    pub fn lend(&self) -> Result<Loan> {
        let mut state = lock(&self.state);
        let mut warm = lock(&self.warm);
        let registry = self.engine.registry();
        if let Some(loan) = warm.lend(&registry) {
            return Ok(loan);
        }
        warm.write(&mut state.file);
        warm.lend_new(registry, |registry| {
            let compiled = state.file.compile(registry, &[])?;
            self.inputs.follow(compiled.input_files().map(|(_, path)| path));
            Ok(Session::new(compiled, self.engine.cache.clone()))
        })
    }

    /// Whether the edit could be made without reading the text.
    fn try_set(&self, node: &str, key: &str, value: &toml_edit::Value) -> bool {
        let _state = lock(&self.state);
        lock(&self.warm).try_set(node, key, value)
    }

    pub fn snapshot(&self) -> Snapshot {
        let file = self.state().file.clone();
        Snapshot {
            file,
            registry: self.engine.registry(),
            cache: self.engine.cache.clone(),
        }
    }

    /// Makes a change whole or not at all.
    fn change<T>(&self, change: impl FnOnce(&mut State, &Registry) -> Result<T>) -> Result<T> {
        let mut state = self.state();
        let mut changed = state.clone();
        let registry = self.engine.registry();
        let result = change(&mut changed, &registry)?;
        changed.withdraw_stale(&registry);
        if changed.file != state.file {
            lock(&self.warm).forget();
        }
        *state = changed;
        Ok(result)
    }
}

impl State {
    /// A node that is gone, or now names another file, loses its supplied value.
    fn withdraw_stale(&mut self, registry: &Registry) {
        let Some(Ok(nodes)) = (!self.supplied.is_empty()).then(|| document::nodes(&self.file, registry)) else {
            return;
        };
        let is_stale =
            |name: &String, old: &mut nodes::Reading| nodes.get(name).is_none_or(|it| nodes::reading(it) != *old);
        for (name, _) in self.supplied.extract_if(.., is_stale) {
            self.file.withdraw(&name);
        }
    }

    fn has_edits(&self) -> bool {
        self.saved.as_deref() != Some(self.file.text())
    }
}

/// Editors change their working folder, so a path is fixed when it is given.
fn absolute(path: &str) -> Result<PathBuf> {
    let full = path::absolute(expand_home(path)).ok().filter(|full| !full.is_dir());
    full.ok_or_else(|| Failure::argument(format!("a graph's path must name a file, which {path:?} does not")))
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_new(engine: Handle<Engine>, path: Text, text: Text, out: Out<Handle<Graph>>) -> Status {
    guard(|| {
        let path = absolute(path.get("path")?)?;
        let file = match text.optional("text")? {
            Some(text) => GraphFile::from_text(path, text),
            None => GraphFile::new(path),
        };
        out.give(Graph::new(engine.get()?, file, None))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_open(engine: Handle<Engine>, path: Text, out: Out<Handle<Graph>>) -> Status {
    guard(|| {
        let engine = engine.get()?;
        let file = GraphFile::open(absolute(path.get("path")?)?)?;
        let saved = Some(file.text().into());
        out.give(Graph::new(engine, file, saved))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_describe(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let state = graph.state();
        let modified = state.has_edits() || !state.supplied.is_empty();
        out.json(&json!({ "path": state.file.path().to_string_lossy(), "modified": modified }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_text(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| out.text(graph.get()?.state().file.text()))
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_check(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| {
        let Snapshot { file, registry, .. } = graph.get()?.snapshot();
        let faults = file
            .compile(&registry, &[])
            .err()
            .into_iter()
            .flat_map(|invalid| invalid.diagnostics);
        let faults =
            faults.map(|it| json!({ "message": it.message, "help": it.help, "line": it.line, "text": it.to_string() }));
        out.json(&Value::from_iter(faults))
    })
}
