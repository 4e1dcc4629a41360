//! Where each node of a graph stands, and bringing that up to date.

use std::collections::HashMap;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use foldhash::fast::RandomState;

use super::job::Outcome;
use super::schedule::{Schedule, Slot, Task};
use super::step::Stepper;
use super::workers::{self, AddWorker};
use super::{Evaluation, Event, Request};
use crate::cache::graph_identity;
use crate::digest::Digest;
use crate::{Cache, Graph, Result, lock};

/// Settling from the cache is quicker than this, and not worth a second thread, unless it hashes a large file.
const SLOW_SECONDS: f64 = 0.001;

pub(super) struct State {
    pub evaluation: Evaluation,
    identity: Digest,
    targets: Vec<String>,
    keep_values: bool,
    slots: Vec<Slot>,
    /// What the next update looks at even without an edit, each after its producers. At first that is the sources.
    watched: Vec<usize>,
    /// The nodes whose reports tell of the last update.
    reported: Vec<usize>,
    history_is_behind: bool,
}

impl State {
    pub fn new(graph: &Graph, cache: &Cache, request: &Request) -> Result<Self> {
        let identity = graph_identity(&graph.path);
        let targets = graph.targets(request.targets)?;
        let history = cache.history(identity);
        let mut records = HashMap::with_capacity_and_hasher(graph.nodes.len(), RandomState::default());
        records.extend(history.records());
        let mut slots: Vec<Slot> = graph
            .names()
            .map(|name| Slot::new(records.remove(name.as_bytes())))
            .collect();
        targets
            .iter()
            .for_each(|&target| slots[target].kept = request.keep_values);
        let mut watched = Vec::new();
        let is_whole = request.targets.is_empty() && targets.len() == slots.len();
        let needed = if is_whole {
            vec![true; slots.len()]
        } else {
            graph.upstream(targets)
        };
        for (node, needed) in needed.into_iter().enumerate() {
            slots[node].needed = needed;
            watched.extend((needed && graph.is_source(node)).then_some(node));
        }
        Ok(Self {
            evaluation: Evaluation::empty(slots.len()),
            identity,
            targets: request.targets.into(),
            keep_values: request.keep_values,
            slots,
            watched,
            reported: Vec::new(),
            history_is_behind: false,
        })
    }

    pub fn serves(&self, request: &Request) -> bool {
        self.targets == request.targets && self.keep_values == request.keep_values
    }

    /// Settles the edited nodes, the watched ones that no longer hold, and all that is downstream of either.
    pub fn update(&mut self, graph: &Graph, cache: &Cache, request: &Request, edited: Vec<usize>) -> Result<()> {
        let span = tracing::info_span!("evaluate", graph = %graph.path.display());
        let _entered = span.enter();
        let stepper = Stepper::new(graph, cache, request, self.identity);
        let mut schedule = Schedule::new(graph, &mut self.slots);
        edited.into_iter().for_each(|node| schedule.reopen(node));
        for node in mem::take(&mut self.watched) {
            match schedule.settled_job(node).and_then(|job| stepper.confirm(&job)) {
                Some(settled) => schedule.confirm(node, settled),
                None => schedule.reopen(node),
            }
        }
        for node in mem::take(&mut self.reported)
            .into_iter()
            .filter(|&node| !schedule.has_looked_at(node))
        {
            self.evaluation.repeat(node);
        }
        for node in schedule.reopened().iter().map(|&node| &graph.nodes[node]) {
            stepper.emit(Event::Pending(&node.name, &node.params));
        }
        let first = schedule.start();
        let schedule = Mutex::new(schedule);
        if !first.is_empty() {
            let perform =
                |task, add_worker: AddWorker| span.in_scope(|| perform(task, add_worker, &stepper, &schedule));
            catch_unwind(AssertUnwindSafe(|| workers::run(request.threads, first, &perform)))
                .map_err(|_| "the evaluation's observer panicked")?;
        }
        for done in lock(&schedule).conclude() {
            self.watched.extend(done.is_volatile.then_some(done.node));
            self.reported.push(done.node);
            self.history_is_behind |= done.is_new;
            self.evaluation.record(done.node, done.finished);
        }
        Ok(())
    }

    pub fn store_history(&self, graph: &Graph, cache: &Cache) {
        if self.history_is_behind {
            let records = graph
                .names()
                .zip(&self.slots)
                .filter_map(|(name, slot)| Some((name, slot.last.as_ref()?)));
            cache.store_history(self.identity, records);
        }
    }
}

fn perform(task: Task, add_worker: AddWorker, stepper: &Stepper, schedule: &Mutex<Schedule>) -> Option<Vec<Task>> {
    match task {
        Task::Settle(job) => {
            let outcome = stepper.settle(&job, add_worker);
            if let Outcome::Settled(settled) = &outcome {
                stepper.emit(Event::Finished(&settled.report));
                if settled.report.seconds > SLOW_SECONDS {
                    add_worker();
                }
            }
            lock(schedule).settled(job.node, outcome)
        }
        Task::Prepare(jobs) => {
            stepper.prepare(&jobs);
            lock(schedule).prepared()
        }
    }
}
