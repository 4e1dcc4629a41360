//! Which node comes next. Plain bookkeeping, with no recursion and no I/O.

use std::collections::HashSet;
use std::mem;

use super::Status;
use super::job::{Job, Outcome, Output, Settled};
use super::report::Finished;
use crate::Graph;
use crate::cache::Record;

pub(super) enum Task {
    Settle(Job),
    /// Calls the `prepare` hook of these nodes' type.
    Prepare(Vec<Job>),
}

/// Where one node stands. It lasts from one schedule to the next.
#[derive(Default)]
pub(super) struct Slot {
    pub needed: bool,
    /// The host wants its values.
    pub kept: bool,
    /// Its last success.
    pub last: Option<Record>,
    /// It has yet to settle.
    is_open: bool,
    /// Links to nodes that have yet to settle.
    waiting: usize,
    /// Links from nodes that have yet to settle. Its values stay in memory until there are none.
    users: usize,
    /// `Some` once it has succeeded.
    outputs: Option<Vec<Output>>,
    /// The failed node that it went without, or itself.
    blamed: Option<usize>,
    /// The same, or else the skipped one.
    cause: Option<usize>,
    /// Nodes that found its cached value lost, and wait for it to run after all.
    lost_by: Vec<usize>,
    /// Without its outputs and record, until the schedule concludes.
    settled: Option<Box<Settled>>,
    is_new: bool,
}

impl Slot {
    pub fn new(last: Option<Record>) -> Self {
        Self {
            last,
            ..Self::default()
        }
    }
}

/// A node that a schedule settled.
pub(super) struct Done {
    pub node: usize,
    pub finished: Finished,
    pub is_volatile: bool,
    /// Its last success is now another.
    pub is_new: bool,
}

pub(super) struct Schedule<'a> {
    graph: &'a Graph,
    slots: &'a mut [Slot],
    reopened: Vec<usize>,
    /// The nodes that have settled, each after its producers.
    order: Vec<usize>,
    unfinished_tasks: usize,
    /// Nodes that wait for their type's `prepare` hook.
    held: Vec<usize>,
    prepared: HashSet<&'a str>,
}

impl<'a> Schedule<'a> {
    /// It has nothing to do until nodes are reopened.
    pub fn new(graph: &'a Graph, slots: &'a mut [Slot]) -> Self {
        Self {
            graph,
            slots,
            reopened: Vec::new(),
            order: Vec::new(),
            unfinished_tasks: 1,
            held: Vec::new(),
            prepared: HashSet::new(),
        }
    }

    /// Has a node settled again, with all that is downstream of it.
    pub fn reopen(&mut self, node: usize) {
        let mut next = self.reopened.len();
        self.open(node);
        while let Some(&node) = self.reopened.get(next) {
            self.graph.consumers(node).for_each(|consumer| self.open(consumer));
            next += 1;
        }
    }

    fn open(&mut self, node: usize) {
        let slot = &mut self.slots[node];
        if slot.needed && !slot.is_open {
            slot.is_open = true;
            slot.outputs = None;
            self.reopened.push(node);
        }
    }

    pub fn reopened(&self) -> &[usize] {
        &self.reopened
    }

    /// The job of a node that has a result from an earlier schedule, for checking that.
    pub fn settled_job(&self, node: usize) -> Option<Job> {
        self.slots[node].outputs.is_some().then(|| Job {
            keep_values: false,
            ..self.job(node)
        })
    }

    /// Takes word that such a result holds.
    pub fn confirm(&mut self, node: usize, settled: Settled) {
        self.slots[node].settled = Some(Box::new(settled));
        self.order.push(node);
    }

    pub fn has_looked_at(&self, node: usize) -> bool {
        self.slots[node].is_open || self.slots[node].settled.is_some()
    }

    /// Gives the first tasks.
    pub fn start(&mut self) -> Vec<Task> {
        for &node in &self.reopened {
            for producer in self.graph.nodes[node].producers() {
                self.slots[node].waiting += usize::from(self.slots[producer].is_open);
                self.slots[producer].users += 1;
            }
        }
        let mut ready: Vec<usize> = self
            .reopened
            .iter()
            .copied()
            .filter(|&it| self.slots[it].waiting == 0)
            .collect();
        ready.sort_unstable();
        self.advance(ready).unwrap_or_default()
    }

    /// Takes a job's outcome. Gives the tasks that are now ready, or `None` when all is done.
    pub fn settled(&mut self, node: usize, outcome: Outcome) -> Option<Vec<Task>> {
        let ready = match outcome {
            Outcome::Settled(settled) => self.finish(node, settled),
            Outcome::Lost(producers) => self.recover(node, &producers),
            Outcome::Held => {
                self.held.push(node);
                Vec::new()
            }
        };
        self.advance(ready)
    }

    /// Like [`Schedule::settled`], for a `prepare` hook.
    pub fn prepared(&mut self) -> Option<Vec<Task>> {
        let released = mem::take(&mut self.held);
        self.advance(released)
    }

    /// Each node that was settled or confirmed, after its producers.
    pub fn conclude(&mut self) -> impl Iterator<Item = Done> {
        mem::take(&mut self.order).into_iter().filter_map(|node| {
            let slot = &mut self.slots[node];
            let Settled {
                report, is_volatile, ..
            } = *slot.settled.take()?;
            let values = slot.outputs.as_ref().filter(|_| slot.kept).map(|outputs| {
                let values = outputs
                    .iter()
                    .flat_map(|output| &output.value)
                    .map(|it| it.value.clone());
                (self.graph.nodes[node].params.node_type.clone(), values.collect())
            });
            let finished = Finished {
                report,
                values,
                cause: slot.cause,
            };
            Some(Done {
                node,
                finished,
                is_volatile,
                is_new: mem::take(&mut slot.is_new),
            })
        })
    }

    fn advance(&mut self, ready: Vec<usize>) -> Option<Vec<Task>> {
        let mut tasks: Vec<Task> = ready.into_iter().map(|node| Task::Settle(self.job(node))).collect();
        self.unfinished_tasks -= 1;
        // A hook waits until nothing else can move, so that it sees as many inputs as it can.
        if self.unfinished_tasks == 0 && tasks.is_empty() {
            let name = self.type_name(*self.held.first()?);
            self.prepared.insert(name);
            let pending = |&node: &usize| {
                let slot = &self.slots[node];
                let is_of_type = self.type_name(node) == name && !self.graph.nodes[node].params.is_locked();
                is_of_type && (slot.is_open || !slot.lost_by.is_empty())
            };
            tasks.push(Task::Prepare(
                (0..self.slots.len())
                    .filter(pending)
                    .map(|node| self.job(node))
                    .collect(),
            ));
        }
        self.unfinished_tasks += tasks.len();
        Some(tasks)
    }

    fn type_name(&self, node: usize) -> &'a str {
        &self.graph.nodes[node].node_type().name
    }

    fn job(&self, node: usize) -> Job {
        let output = |link: &crate::graph::Link| Some(self.slots[link.node].outputs.as_ref()?[link.output].clone());
        let slot = &self.slots[node];
        Job {
            node,
            inputs: self.graph.nodes[node]
                .inputs
                .iter()
                .map(|links| links.iter().map(output).collect())
                .collect(),
            blamed: self.blamed(node),
            keep_values: slot.kept,
            last: slot.last.clone(),
            must_run: !slot.lost_by.is_empty(),
            prepared: self.prepared.contains(self.type_name(node)),
        }
    }

    fn blamed(&self, node: usize) -> Option<usize> {
        self.graph.nodes[node]
            .producers()
            .find_map(|producer| self.slots[producer].blamed)
    }

    fn finish(&mut self, node: usize, mut settled: Box<Settled>) -> Vec<usize> {
        let blamed = if settled.report.status == Status::Failed {
            Some(node)
        } else {
            self.blamed(node)
        };
        let inherited = || {
            self.graph.nodes[node]
                .producers()
                .find_map(|producer| self.slots[producer].cause)
        };
        let cause = settled
            .outputs
            .is_none()
            .then(|| blamed.or_else(inherited).unwrap_or(node));
        let slot = &mut self.slots[node];
        let is_first_time = mem::take(&mut slot.is_open);
        slot.outputs = settled.outputs.take();
        slot.blamed = blamed;
        slot.cause = cause;
        slot.is_new |= settled.record.is_some();
        slot.last = settled.record.take().or(slot.last.take());
        if slot.settled.replace(settled).is_none() {
            self.order.push(node);
        }
        let mut waiters = mem::take(&mut slot.lost_by);
        if is_first_time {
            waiters.extend(
                self.graph
                    .consumers(node)
                    .filter(|&consumer| self.slots[consumer].needed),
            );
            waiters.sort_unstable();
        }
        self.release_if_unused(node);
        for producer in self.graph.nodes[node].producers() {
            self.slots[producer].users -= 1;
            self.release_if_unused(producer);
        }
        waiters.retain(|&waiter| {
            self.slots[waiter].waiting -= 1;
            self.slots[waiter].waiting == 0
        });
        waiters
    }

    fn release_if_unused(&mut self, node: usize) {
        let slot = &mut self.slots[node];
        if slot.users == 0 && !slot.kept {
            slot.outputs.iter_mut().flatten().for_each(|output| output.value = None);
        }
    }

    /// Makes `node` wait while the producers whose values were lost run again. That may spread up a whole chain.
    /// Test: `lost_values_are_made_again_up_a_long_chain`.
    fn recover(&mut self, node: usize, producers: &[usize]) -> Vec<usize> {
        let mut ready = Vec::new();
        for &producer in producers {
            let slot = &mut self.slots[producer];
            // It may have run again, or failed to, since this node's job was made.
            if slot.outputs.iter().flatten().all(|output| output.value.is_some()) {
                continue;
            }
            slot.lost_by.push(node);
            if slot.lost_by.len() == 1 {
                self.graph.nodes[producer]
                    .producers()
                    .for_each(|source| self.slots[source].users += 1);
                ready.push(producer);
            }
            self.slots[node].waiting += 1;
        }
        if self.slots[node].waiting == 0 {
            ready.push(node);
        }
        ready
    }
}
