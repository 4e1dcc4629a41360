//! Evaluating a graph: `state` finds the nodes to settle, `schedule` decides what comes next, `step` settles one from
//! the cache, `compute` runs one, `writing` puts its files in place, and `explain` says why it ran.

mod compute;
mod explain;
mod files;
mod job;
mod names;
mod report;
mod schedule;
mod session;
mod state;
mod step;
mod workers;
mod writing;

use std::num::NonZero;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

pub use report::{Evaluation, Event, Report, Status};
pub use session::Session;
use state::State;

use crate::{Cache, Cancel, Effect, Graph, Result};

/// Which nodes may run when they are not cached. The others are skipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MayRun {
    /// Any node.
    #[default]
    All,
    /// All but those with an [`Effect::External`], for evaluating after every edit.
    NoExternal,
    /// Only nodes with effects: they bake or export results that exist, and nothing is generated.
    Effects,
    /// None: the cache alone answers.
    Nothing,
}

impl MayRun {
    fn allows(self, effect: Effect) -> bool {
        match self {
            Self::All => true,
            Self::NoExternal => effect != Effect::External,
            Self::Effects => effect != Effect::None,
            Self::Nothing => false,
        }
    }
}

/// What to evaluate, and how.
#[derive(Clone, Default)]
pub struct Request<'a> {
    /// These nodes and what they depend on. Empty means every node but those that only feed locked ones.
    pub targets: &'a [String],
    /// Keeps the targets' outputs, for [`Evaluation::value`]. Otherwise a cached value is only loaded for a node that runs.
    pub keep_values: bool,
    /// Which nodes may run.
    pub may_run: MayRun,
    /// How many nodes may run at once. By default, one for each core.
    pub threads: Option<NonZero<usize>>,
    /// The user is not shown the results, so [`evaluate`] does not record them as the graph's last run.
    pub unseen: bool,
    /// Whether something outside this graph, such as another row of a batch, needs a file. It is then not removed.
    pub is_in_use: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
    /// Stops the evaluation.
    pub cancel: Cancel,
    /// Called from the evaluation's threads as things happen.
    pub observer: Option<&'a (dyn Fn(Event) + Sync)>,
}

/// Brings the requested nodes up to date. A failed node stops only what depends on it, and is told of in the result;
/// the error is for a target that does not exist or a thread that cannot start.
pub fn evaluate(graph: &Graph, cache: &Cache, request: &Request) -> Result<Evaluation> {
    let work = || {
        let mut state = State::new(graph, cache, request)?;
        state.update(graph, cache, request, Vec::new())?;
        if !request.unseen {
            state.store_history(graph, cache);
        }
        Ok(state.evaluation)
    };
    // The caller's stack may be small.
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(workers::STACK_BYTES)
            .spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
