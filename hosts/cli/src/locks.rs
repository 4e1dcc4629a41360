//! `kinegraph lock`, `unlock` and `reroll`.

use std::io;
use std::path::PathBuf;

use kinegraph_engine::{Cache, Event, FolderLock, GraphFile, Request, Result};
use kinegraph_standard::locks::{self, NoResult};

use crate::Exit;
use crate::console::{self, Console};
use crate::plugins::PluginPaths;
use crate::run::{AllowedWrites, Assignments, cancel_on_interrupt};

#[derive(clap::Args)]
pub struct Arguments {
    /// A graph file
    #[arg(value_parser = crate::paths::parser())]
    graph: PathBuf,
    /// A beat: the name of a Diffuse node
    node: String,
    #[command(flatten)]
    plugins: PluginPaths,
    #[command(flatten)]
    writes: AllowedWrites,
}

#[derive(clap::Args)]
pub struct LockArguments {
    #[command(flatten)]
    beat: Arguments,
    #[command(flatten)]
    assignments: Assignments,
}

impl Arguments {
    fn open(&self) -> Result<GraphFile> {
        Ok(self.writes.grant(GraphFile::open(&self.graph)?))
    }

    /// Until the lock is dropped, other commands wait to edit the graph.
    fn open_to_edit(&self) -> Result<(FolderLock, GraphFile)> {
        Ok((FolderLock::around(&self.graph), self.open()?))
    }
}

pub fn lock(arguments: &LockArguments) -> Result<Exit> {
    let assignments = &arguments.assignments.set;
    let arguments = &arguments.beat;
    let Arguments { node, plugins, .. } = arguments;
    let registry = plugins.registry()?;
    let mut file = arguments.open()?;
    let cancel = cancel_on_interrupt();
    let console = Console::new(&file.compile(&registry, assignments)?, true);
    let observer = |event: Event| console.observe(event);
    let request = Request {
        cancel: cancel.clone(),
        observer: Some(&observer),
        ..Request::default()
    };
    let locked = match locks::lock(&mut file, &registry, &Cache::of_user(), node, assignments, &request) {
        Err(_) if cancel.is_cancelled() => return Ok(Exit::Cancelled),
        Err(error) if error.is::<NoResult>() || error.is::<io::Error>() => {
            return Ok(console::fail(&error, Exit::Failed));
        }
        locked => locked?,
    };
    if locked.already {
        return Ok(console::print(&format!(
            "`{node}` is already locked, in {}\n",
            locked.file
        )));
    }
    // Generating takes a while, and the graph may have been saved meanwhile.
    let (_turn, mut file) = arguments.open_to_edit()?;
    let graph = file.compile(&registry, &[])?;
    if let Some(other) = graph.params(node).and_then(|params| params.text(locks::PARAMETER).ok()) {
        return Ok(console::print(&format!("`{node}` is already locked, in {other}\n")));
    }
    file.assign(&registry, &locked.assigned)?;
    file.set(node, locks::PARAMETER, &locked.file)?;
    if let Err(error) = file.save(&registry) {
        return Ok(console::fail(&error, Exit::Failed));
    }
    if let Some(why) = &locked.differs {
        console::warn(&format!(
            "this is another take than the one last run, because {why}. If you meant that one, unlock `{node}` and \
             repeat every `--set` of that run"
        ));
    }
    let fresh = if locked.generated {
        "; it was not in the cache, so it was generated just now. Run the graph to see it"
    } else {
        ""
    };
    let mut message = format!("locked `{node}` in {}{fresh}\n", locked.file);
    if !locked.assigned.is_empty() {
        message += &format!("wrote {} into the graph\n", locked.assigned.join(", "));
    }
    Ok(console::print(&message))
}

pub fn unlock(arguments: &Arguments) -> Result<Exit> {
    let Arguments { node, plugins, .. } = arguments;
    let registry = plugins.registry()?;
    let (_turn, mut file) = arguments.open_to_edit()?;
    let Some(kept) = locks::unlock(&mut file, &registry, node)? else {
        return Ok(console::print(&format!("`{node}` is not locked\n")));
    };
    if let Err(error) = file.save(&registry) {
        return Ok(console::fail(&error, Exit::Failed));
    }
    Ok(console::print(&format!(
        "unlocked `{node}`; its approved motion stays in {kept}\n"
    )))
}

pub fn reroll(arguments: &Arguments) -> Result<Exit> {
    let Arguments { node, plugins, .. } = arguments;
    let registry = plugins.registry()?;
    let (_turn, mut file) = arguments.open_to_edit()?;
    let rerolled = locks::reroll(&mut file, &registry, node)?;
    if let Err(error) = file.save(&registry) {
        return Ok(console::fail(&error, Exit::Failed));
    }
    let arrival = rerolled
        .follower
        .map(|next| format!(", and the shot leads into the locked `{next}`"));
    Ok(console::print(&format!(
        "`{node}` now has seed {}{}; run the graph to see it\n",
        rerolled.seed,
        arrival.unwrap_or_default()
    )))
}
