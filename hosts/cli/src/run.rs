//! `kinegraph run`, and what the other commands that read a graph share with it.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process;

use kinegraph_engine::{Cache, Cancel, Evaluation, Graph, GraphFile, MayRun, Registry, Request, Result, evaluate};
use serde_json::{Value, json};

use crate::Exit;
use crate::console::{self, Console};
use crate::plugins::PluginPaths;
use crate::report::Json;

#[derive(clap::Args)]
pub struct Assignments {
    /// Override a parameter or an input; an empty value removes it
    #[arg(long, value_name = "NODE.PARAM=VALUE")]
    pub set: Vec<String>,
}

#[derive(clap::Args)]
pub struct AllowedWrites {
    /// Let the graph write below this folder too, besides its own and the working folder
    #[arg(long = "allow-write", value_name = "DIR", value_parser = crate::paths::parser())]
    pub folders: Vec<PathBuf>,
}

impl AllowedWrites {
    pub fn grant(&self, mut file: GraphFile) -> GraphFile {
        self.folders.iter().for_each(|folder| file.allow_write(folder));
        file
    }
}

#[derive(clap::Args)]
pub struct GraphArguments {
    /// A graph file
    #[arg(value_parser = crate::paths::parser())]
    pub graph: PathBuf,
    #[command(flatten)]
    pub assignments: Assignments,
    #[command(flatten)]
    pub plugins: PluginPaths,
    #[command(flatten)]
    pub writes: AllowedWrites,
}

impl GraphArguments {
    /// Reads the graph file, which may write where the user allowed.
    pub fn open(&self) -> Result<GraphFile> {
        Ok(self.writes.grant(GraphFile::open(&self.graph)?))
    }

    /// The standard node types and the user's own.
    pub fn registry(&self) -> Result<Registry> {
        self.plugins.registry()
    }

    /// Validates the graph, with the assignments.
    pub fn compile(&self, file: &GraphFile, registry: &Registry) -> Result<Graph> {
        let graph = file.compile(registry, &self.assignments.set)?;
        if graph.names().len() == 0 {
            return Err(format!(
                "{} has no nodes; each is a table like `[nodes.walk]`",
                self.graph.display()
            )
            .into());
        }
        Ok(graph)
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub graph: GraphArguments,
    /// Run only these nodes and what they depend on
    #[arg(value_name = "NODE")]
    pub targets: Vec<String>,
    /// Print a report of every node as JSON
    #[arg(long)]
    pub json: bool,
    /// Run again whenever the graph, an input file or a plugin changes
    #[arg(long)]
    pub watch: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    // The process is about to end, which frees a large graph faster.
    execute(
        &ManuallyDrop::new(load(&arguments.graph)?),
        &arguments.targets,
        arguments.json,
    )
}

/// Evaluates a graph and reports on it.
pub fn execute(graph: &Graph, targets: &[String], as_json: bool) -> Result<Exit> {
    execute_with(graph, targets, MayRun::All, as_json)
}

/// Like [`execute`], but only some nodes may run.
pub fn execute_with(graph: &Graph, targets: &[String], may_run: MayRun, as_json: bool) -> Result<Exit> {
    let cache = Cache::of_user();
    let cancel = cancel_on_interrupt();
    let console = Console::new(graph, as_json);
    let observer = |event: kinegraph_engine::Event| console.observe(event);
    let request = Request {
        targets,
        // A run that may not generate shows no take.
        unseen: !matches!(may_run, MayRun::All),
        may_run,
        cancel: cancel.clone(),
        observer: Some(&observer),
        ..Request::default()
    };
    let evaluation = evaluate(graph, &cache, &request)?;
    warn_of_fault(&cache);
    let json = || serde_json::to_string_pretty(&Json { nodes: &evaluation }).map(|text| text + "\n");
    let printed = console::print(&if as_json { json()? } else { console.summary(&evaluation) });
    Ok(match (evaluation.succeeded(), cancel.is_cancelled()) {
        (true, _) => printed,
        (false, true) => Exit::Cancelled,
        (false, false) => Exit::Failed,
    })
}

/// Opens and validates the graph.
pub fn load(arguments: &GraphArguments) -> Result<Graph> {
    arguments.compile(&arguments.open()?, &arguments.registry()?)
}

pub fn warn_of_fault(cache: &Cache) {
    if let Some(fault) = cache.take_fault() {
        console::warn(&format!("{fault}; set KINEGRAPH_CACHE to a folder that can be written"));
    }
}

/// The first Ctrl-C lets running nodes wind down; the second does not wait.
pub fn cancel_on_interrupt() -> Cancel {
    let cancel = Cancel::default();
    let flag = cancel.clone();
    let handler = move || {
        if flag.is_cancelled() {
            process::exit(Exit::Cancelled as i32);
        }
        flag.cancel();
        console::warn("cancelling; press Ctrl-C again to stop at once");
    };
    // Without a handler Ctrl-C simply ends the process, which is also safe.
    ctrlc::set_handler(handler).ok();
    cancel
}

pub fn report(evaluation: &Evaluation) -> Value {
    json!(Json { nodes: evaluation })
}
