//! Settling one node: from the cache if an entry still holds, and otherwise by running it.

use std::any::Any;
use std::borrow::Cow;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use super::files::Files;
use super::job::{Job, Outcome, Output, Settled, without_result};
use super::names::Names;
use super::report::UNCHANGED;
use super::workers::AddWorker;
use super::{Event, Report, Request, Status, explain};
use crate::cache::{Entry, Recipe, Record};
use crate::digest::Digest;
use crate::graph::{Node, Tracer};
use crate::node::Products;
use crate::{Cache, Effect, Graph, Kind, Result, lock};

/// A result, from the cache or from a run.
pub(super) type Found = (Entry, Vec<Output>);

pub(super) struct Stepper<'a> {
    pub graph: &'a Graph,
    pub cache: &'a Cache,
    pub request: &'a Request<'a>,
    /// Of the graph's file.
    pub identity: Digest,
    pub files: Files,
    names: Mutex<Names>,
    tracer: Mutex<Tracer<'a>>,
    /// Held from the first node that runs; see [`Cache::is_computing`].
    pub activity: OnceLock<Option<File>>,
}

impl<'a> Stepper<'a> {
    pub fn new(graph: &'a Graph, cache: &'a Cache, request: &'a Request<'a>, identity: Digest) -> Self {
        let files = Files::new(graph);
        let tracer = Mutex::new(Tracer::new(graph));
        Self {
            graph,
            cache,
            request,
            identity,
            files,
            names: Mutex::default(),
            tracer,
            activity: OnceLock::new(),
        }
    }

    pub fn emit(&self, event: Event) {
        if let Some(observer) = self.request.observer {
            observer(event);
        }
    }

    pub fn settle(&self, job: &Job, add_worker: AddWorker) -> Outcome {
        let node = &self.graph.nodes[job.node];
        let _span = tracing::info_span!("node", name = node.name, r#type = node.node_type().name).entered();
        let started = Instant::now();
        let mut outcome = catch_unwind(AssertUnwindSafe(|| self.try_settle(node, job, add_worker)))
            .unwrap_or_else(|panic| Err(describe_panic(&*panic).into()))
            .unwrap_or_else(|error| self.failed(node, &error, Products::default()));
        if let Outcome::Settled(settled) = &mut outcome {
            self.complete_report(node, settled);
            settled.report.seconds = started.elapsed().as_secs_f64();
            tracing::debug!(status = ?settled.report.status, why = settled.report.why);
        }
        outcome
    }

    /// Settles a node if its last result still holds. Otherwise [`Stepper::settle`] will find out why not.
    pub fn confirm(&self, job: &Job) -> Option<Settled> {
        let node = &self.graph.nodes[job.node];
        let recipe = catch_unwind(AssertUnwindSafe(|| self.recipe(node, job)?.encode()))
            .ok()?
            .ok()?;
        let found = self
            .reuse(node, job, Cow::Owned(job.last.as_ref()?.entry_of(&recipe)?))
            .ok()?;
        let mut settled = self
            .succeeded(node, Status::Cached, UNCHANGED.into(), found, None)
            .ok()?;
        self.complete_report(node, &mut settled);
        Some(settled)
    }

    /// Adds what the cache does not hold.
    fn complete_report(&self, node: &Node, Settled { report, outputs, .. }: &mut Settled) {
        if node.params.is_locked() && outputs.is_some() {
            report.warnings.extend(lock(&self.tracer).drift(node));
        }
        if !report.warnings.is_empty() || !report.notes.is_empty() {
            lock(&self.names).apply(report);
        }
    }

    fn try_settle(&self, node: &Node, job: &Job, add_worker: AddWorker) -> Result<Outcome> {
        if self.request.cancel.is_cancelled() {
            return Err("cancelled".into());
        }
        if job.inputs.iter().any(Option::is_none) {
            let why = match job.blamed {
                Some(blamed) => format!("`{}` failed", self.graph.nodes[blamed].name),
                None => "an input has no result".into(),
            };
            return Ok(without_result(node, Status::Skipped, why).into());
        }
        if let Some(value) = &node.supplied {
            self.cache.remember(value);
            let settled = without_result(node, Status::Cached, "supplied by the host".into());
            return Ok(Settled {
                outputs: Some(vec![value.clone().into()]),
                is_volatile: false,
                ..settled
            }
            .into());
        }
        let recipe = self.recipe(node, job)?;
        let encoded = recipe.encode()?;
        let same = job.last.as_ref().and_then(|last| last.entry_of(&encoded));
        let mut stale = match same.map(|entry| self.reuse(node, job, Cow::Owned(entry))) {
            Some(Ok(found)) => {
                return Ok(self
                    .succeeded(node, Status::Cached, UNCHANGED.into(), found, None)?
                    .into());
            }
            Some(Err(why)) => Some(why),
            None => None,
        };
        let changes = match (&stale, &job.last) {
            (None, Some(last)) => Some(explain::changes(last, &recipe, node.node_type().lock_param())),
            _ => None,
        };
        let key = Digest::of(&encoded);
        let _reservation = self.cache.reserve(key);
        let mut found = None;
        for entry in self.cache.entries(key).iter() {
            match self.reuse(node, job, Cow::Borrowed(entry)) {
                Ok(entry) => {
                    found = Some(entry);
                    break;
                }
                Err(why) => stale = stale.or(Some(why)),
            }
        }
        let why = changes.or(stale).unwrap_or_else(|| "it is not in the cache".into());
        let mut outcome = match found {
            Some(found) => {
                let why = "the cache has this result".into();
                self.succeeded(node, Status::Cached, why, found, Some(encoded))?.into()
            }
            None => self.compute(node, job, encoded, why.clone(), add_worker)?,
        };
        if let Outcome::Settled(settled) = &mut outcome
            && let Some(now) = &settled.outputs
            && let Some(then) = job.last.as_ref().and_then(Record::entry)
            && now.iter().map(|output| output.digest).ne(then.outputs)
        {
            settled.report.differs = Some(why);
        }
        Ok(outcome)
    }

    fn recipe<'b>(&self, node: &'b Node, job: &Job) -> Result<Recipe<'b>> {
        let node_type = node.node_type();
        let params = &node.params;
        let digests = |outputs: &Option<Vec<Output>>| outputs.iter().flatten().map(|output| output.digest).collect();
        let describe = node_type.fingerprint.as_ref().filter(|_| !params.is_locked());
        let mut fingerprint = describe.map_or(Ok(String::new()), |describe| describe(params))?;
        for (number, source) in (1..).zip(params.provenance()).filter(|(_, it)| it.is_lockable) {
            let state = source.lock.as_deref().unwrap_or("unlocked");
            fingerprint += &format!(" [link {number}: {state}]");
        }
        Ok(Recipe {
            build: params.build,
            node_type: (&node_type.name).into(),
            settings: params
                .given()
                .filter(|(param, _)| params.heeds(param))
                .map(|(param, setting)| ((&param.name).into(), Cow::Borrowed(setting)))
                .collect(),
            inputs: node_type
                .inputs
                .iter()
                .zip(&job.inputs)
                .map(|(port, it)| ((&port.name).into(), digests(it)))
                .collect(),
            files: params
                .files(Kind::InputFile)
                .filter(|(param, _)| params.heeds(param))
                .map(|(_, it)| (it.into(), self.files.input_digest(node, it)))
                .collect(),
            fingerprint,
        })
    }

    /// The error says why `entry` will not do.
    pub fn reuse(&self, node: &Node, job: &Job, entry: Cow<Entry>) -> Result<Found, String> {
        const LOST: &str = "its cached value was missing or damaged";
        let node_type = node.node_type();
        if node_type.effect == Effect::External {
            return Err("it always runs".into());
        }
        if let Some(stale) = self.files.staleness(node, &entry) {
            return Err(stale);
        }
        if job.must_run || entry.outputs.len() != node_type.outputs.len() {
            return Err(LOST.into());
        }
        let mut outputs = Vec::with_capacity(entry.outputs.len());
        for (port, &digest) in node_type.outputs.iter().zip(&entry.outputs) {
            let value = if job.keep_values {
                Some(self.cache.value(port.value_type, digest).ok_or(LOST)?)
            } else {
                None
            };
            outputs.push(Output { digest, value });
        }
        Ok((entry.into_owned(), outputs))
    }

    /// `recipe` is `None` if the graph's history already has this result.
    pub fn succeeded(
        &self,
        node: &Node,
        status: Status,
        why: String,
        (entry, outputs): Found,
        recipe: Option<Vec<u8>>,
    ) -> Result<Settled> {
        if status == Status::Cached {
            self.files.claim(self.graph, node, &entry)?;
        }
        // Other nodes' messages need this one's name in every evaluation.
        let is_named = !entry.known_as.is_empty();
        if is_named {
            lock(&self.names).learn(&node.name, &entry.known_as);
        }
        let node_type = node.node_type();
        let uses_files = !entry.reads.is_empty() || node.params.files(Kind::InputFile).next().is_some();
        let is_volatile = is_named || uses_files || node_type.effect != Effect::None || node_type.fingerprint.is_some();
        let record = recipe.map(|recipe| Record::new(recipe, &entry)).transpose()?;
        let files = entry.writes.iter().map(|(path, _)| node.params.locate(path)).collect();
        let reads = entry.reads.iter().map(|(path, _)| node.params.locate(path)).collect();
        let Entry { warnings, notes, .. } = entry;
        let report = Report {
            warnings,
            notes,
            files,
            reads,
            ..without_result(node, status, why).report
        };
        Ok(Settled {
            report,
            outputs: Some(outputs),
            record,
            is_volatile,
        })
    }

    pub fn failed(&self, node: &Node, error: &crate::Error, products: Products) -> Outcome {
        if self.request.cancel.is_cancelled() {
            return without_result(node, Status::Skipped, "cancelled".into()).into();
        }
        let mut settled = without_result(node, Status::Failed, error.to_string());
        settled.report.warnings = products.warnings;
        settled.report.notes = products.notes;
        settled.report.reads = products
            .reads
            .iter()
            .map(|(path, _)| node.params.locate(path))
            .collect();
        settled.into()
    }
}

fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let message = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| panic.downcast_ref::<&str>().copied());
    format!(
        "it panicked, which is a bug in the node: {}",
        message.unwrap_or("no message")
    )
}
