//! Settling one node: from the cache if an entry still holds, and otherwise by running it.

use std::any::Any;
use std::collections::HashSet;
use std::fs::File;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::files::Files;
use super::names::Names;
use super::{Event, MayRun, Report, Request, Status, explain};
use crate::atomic::write_together;
use crate::cache::{Entry, History, Recipe, Record, graph_identity};
use crate::digest::Digest;
use crate::graph::{Node, Tracer};
use crate::node::Products;
use crate::value::{Blobs, Hashed};
use crate::{Cache, Context, Effect, Graph, Kind, Result, lock};

/// One output of a settled node. A cached one is only a hash until some node needs to run on it.
#[derive(Clone)]
pub(super) struct Output {
    pub digest: Digest,
    pub value: Option<Arc<Hashed>>,
}

impl From<Arc<Hashed>> for Output {
    fn from(value: Arc<Hashed>) -> Self {
        Self { digest: value.digest, value: Some(value) }
    }
}

pub(super) struct Job {
    pub node: usize,
    /// By port. `None` if one of the port's producers has no result.
    pub inputs: Vec<Option<Vec<Output>>>,
    /// The failed node, if any, that an input is missing for.
    pub blamed: Option<usize>,
    pub keep_values: bool,
    /// Its cached value was lost.
    pub must_run: bool,
    /// Its type's `prepare` hook has been called.
    pub prepared: bool,
}

pub(super) enum Outcome {
    Settled(Box<Settled>),
    /// It must run, but the cache no longer has the values of these producers.
    Lost(Vec<usize>),
    /// It must run, after its type's `prepare` hook.
    Held,
}

pub(super) struct Settled {
    pub report: Report,
    pub outputs: Option<Vec<Output>>,
    /// For the graph's history, unless that has it already.
    pub record: Option<Arc<Record>>,
}

/// A result, from the cache or from a run.
type Found = (Entry, Vec<Output>);

pub(super) struct Stepper<'a> {
    graph: &'a Graph,
    cache: &'a Cache,
    request: &'a Request<'a>,
    history: &'a History,
    files: Files,
    names: Mutex<Names>,
    tracer: Mutex<Tracer<'a>>,
    /// Held from the first node that runs; see [`Cache::is_computing`].
    activity: OnceLock<Option<File>>,
}

impl<'a> Stepper<'a> {
    pub fn new(graph: &'a Graph, cache: &'a Cache, request: &'a Request<'a>, history: &'a History) -> Self {
        let tracer = Mutex::new(Tracer::new(graph));
        Self {
            graph,
            cache,
            request,
            history,
            files: Files::new(graph),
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

    pub fn settle(&self, job: &Job) -> Outcome {
        let node = &self.graph.nodes[job.node];
        let _span = tracing::info_span!("node", name = node.name, r#type = node.node_type().name).entered();
        let started = Instant::now();
        let mut outcome = catch_unwind(AssertUnwindSafe(|| self.try_settle(node, job)))
            .unwrap_or_else(|panic| Err(describe_panic(&*panic).into()))
            .unwrap_or_else(|error| self.failed(node, &error, Products::default()));
        if let Outcome::Settled(settled) = &mut outcome {
            if node.params.is_locked() && settled.outputs.is_some() {
                settled.report.warnings.extend(lock(&self.tracer).drift(node));
            }
            lock(&self.names).apply(&mut settled.report);
            settled.report.seconds = started.elapsed().as_secs_f64();
            tracing::debug!(status = ?settled.report.status, why = settled.report.why);
        }
        outcome
    }

    pub fn prepare(&self, jobs: &[Job]) {
        self.announce();
        let contexts: Vec<Context> =
            jobs.iter().map(|job| self.context(&self.graph.nodes[job.node], self.load_inputs(job).0)).collect();
        if let Some(hook) = contexts.first().and_then(|context| context.node_type.prepare.as_ref()) {
            let _span = tracing::info_span!("prepare", nodes = contexts.len()).entered();
            // The hook only saves time. If the fault matters, the nodes meet it again and report it.
            catch_unwind(AssertUnwindSafe(|| hook(&contexts))).ok();
        }
    }

    fn announce(&self) {
        if self.request.may_run.allows(Effect::None) {
            self.activity.get_or_init(|| self.cache.announce(graph_identity(&self.graph.path)));
        }
    }

    fn try_settle(&self, node: &Node, job: &Job) -> Result<Outcome> {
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
            return Ok(Settled { outputs: Some(vec![value.clone().into()]), ..settled }.into());
        }
        let recipe = self.recipe(node, job)?;
        let key = recipe.key()?;
        let last = self.history.get(&node.name);
        let same = last.filter(|last| last.key == key);
        let mut why = match same.map(|same| self.reuse(node, job, &same.entry)) {
            Some(Ok(found)) => return self.succeeded(node, Status::Cached, "nothing changed".into(), found, None),
            Some(Err(why)) => Some(why),
            None => last.map(|last| explain::changes(&last.recipe, &recipe, node.node_type().lock_param())),
        };
        let _reservation = self.cache.reserve(key);
        for entry in self.cache.entries(key).iter() {
            match self.reuse(node, job, entry) {
                Ok(found) => {
                    let why = "the cache has this result".into();
                    return self.succeeded(node, Status::Cached, why, found, Some((key, recipe)));
                }
                Err(stale) => why = why.or(Some(stale)),
            }
        }
        self.compute(node, job, key, recipe, why.unwrap_or_else(|| "it is not in the cache".into()))
    }

    fn recipe(&self, node: &Node, job: &Job) -> Result<Recipe> {
        let (node_type, params) = (node.node_type(), &node.params);
        let digests = |outputs: &Option<Vec<Output>>| outputs.iter().flatten().map(|output| output.digest).collect();
        let describe = node_type.fingerprint.as_ref().filter(|_| !params.is_locked());
        Ok(Recipe {
            node_type: node_type.name.clone(),
            version: node_type.version,
            settings: params
                .given()
                .filter(|(param, _)| params.heeds(param))
                .map(|(param, setting)| (param.name.clone(), setting.clone()))
                .collect(),
            inputs: node_type
                .inputs
                .iter()
                .zip(&job.inputs)
                .map(|(port, it)| (port.name.clone(), digests(it)))
                .collect(),
            files: params
                .files(Kind::InputFile)
                .filter(|(param, _)| params.heeds(param))
                .map(|(_, it)| (it.into(), self.files.input_digest(node, it)))
                .collect(),
            fingerprint: describe.map_or(Ok(String::new()), |describe| describe(params))?,
        })
    }

    /// The error says why `entry` will not do.
    fn reuse(&self, node: &Node, job: &Job, entry: &Entry) -> Result<Found, String> {
        const LOST: &str = "its cached value was missing or damaged";
        let node_type = node.node_type();
        if node_type.effect == Effect::External {
            return Err("it always runs".into());
        }
        if let Some(stale) = self.files.staleness(node, entry) {
            return Err(stale);
        }
        if job.must_run || entry.outputs.len() != node_type.outputs.len() {
            return Err(LOST.into());
        }
        let mut outputs = Vec::with_capacity(entry.outputs.len());
        for (port, &digest) in node_type.outputs.iter().zip(&entry.outputs) {
            let value =
                if job.keep_values { Some(self.cache.value(port.value_type, digest).ok_or(LOST)?) } else { None };
            outputs.push(Output { digest, value });
        }
        Ok((entry.clone(), outputs))
    }

    fn compute(&self, node: &Node, job: &Job, key: Digest, recipe: Recipe, why: String) -> Result<Outcome> {
        let node_type = node.node_type();
        let is_pure = node_type.effect == Effect::None;
        // Reading a lock makes nothing new, so it is always allowed: an approved result exists without the cache.
        let locked = node_type.lock.as_ref().filter(|_| node.params.is_locked());
        if locked.is_none() && !self.request.may_run.allows(node_type.effect) {
            let why = match self.request.may_run {
                MayRun::NoExternal => "it only runs when asked to, not after every edit".into(),
                _ => format!("it has no result yet: {why}"),
            };
            return Ok(without_result(node, Status::Skipped, why).into());
        }
        if locked.is_none() && node_type.prepare.is_some() && !job.prepared {
            return Ok(Outcome::Held);
        }
        let (inputs, lost) = self.load_inputs(job);
        if !lost.is_empty() {
            return Ok(Outcome::Lost(lost));
        }
        self.graph.check_output_folder(node)?;
        self.announce();
        self.emit(Event::Started(&node.name));
        let context = self.context(node, inputs);
        let result = locked.map_or(&node_type.run, |it| &it.run)(&context).and_then(|()| context.check_cancelled());
        let products = mem::take(&mut *lock(&context.products));
        if let Err(error) = result {
            return Ok(self.failed(node, &error, products));
        }
        let (found, blobs) = self.commit(node, products, &context.inputs.concat())?;
        // Another process may have got there first. Its result wins, so that all who share the cache agree.
        let first = is_pure.then(|| self.cache.entries(key).iter().find_map(|it| self.reuse(node, job, it).ok()));
        let found = first.flatten().filter(|first| first.0.outputs != found.0.outputs).unwrap_or_else(|| {
            self.cache.store(key, &found.0, &blobs);
            found
        });
        self.succeeded(node, Status::Ran, why, found, Some((key, recipe)))
    }

    /// Also gives the producers whose values could not be loaded.
    fn load_inputs(&self, job: &Job) -> (Vec<Vec<Arc<Hashed>>>, Vec<usize>) {
        let node = &self.graph.nodes[job.node];
        let (mut inputs, mut lost) = (Vec::new(), Vec::new());
        for ((port, links), outputs) in node.node_type().inputs.iter().zip(&node.inputs).zip(&job.inputs) {
            let mut values = Vec::new();
            for (link, output) in links.iter().zip(outputs.iter().flatten()) {
                match output.value.clone().or_else(|| self.cache.value(port.value_type, output.digest)) {
                    Some(value) => values.push(value),
                    None => lost.push(link.node),
                }
            }
            inputs.push(values);
        }
        (inputs, lost)
    }

    fn context<'b>(&'b self, node: &'b Node, inputs: Vec<Vec<Arc<Hashed>>>) -> Context<'b> {
        let report = Box::new(|progress: crate::Progress| self.emit(Event::Progress(&node.name, progress)));
        let (cache, cancel) = (self.cache, &self.request.cancel);
        Context { name: &node.name, params: &node.params, inputs, cache, cancel, report, products: Mutex::default() }
    }

    /// Hashes a run's outputs and writes its files.
    fn commit(&self, node: &Node, products: Products, inputs: &[Arc<Hashed>]) -> Result<(Found, Blobs)> {
        let Products { outputs: given, reads, writes, warnings, notes, known_as } = products;
        let (mut outputs, mut blobs) = (Vec::<Output>::new(), Vec::new());
        for (index, port) in node.node_type().outputs.iter().enumerate() {
            let unset = || format!("it gave no value to its output `{}`", port.name);
            let (_, value) = given.iter().rfind(|(it, _)| *it == index).ok_or_else(unset)?;
            let value = port.value_type.freeze(value.clone(), inputs, &mut blobs)?;
            self.cache.remember(&value);
            outputs.push(value.into());
        }
        let mut paths = HashSet::new();
        if let Some((path, _)) = writes.iter().find(|(path, _)| !paths.insert(path)) {
            return Err(format!("it would write {} twice", path.display()).into());
        }
        let written = writes.iter().map(|(path, bytes)| (path.clone(), Digest::of(bytes))).collect();
        let entry = Entry {
            outputs: outputs.iter().map(|it| it.digest).collect(),
            reads,
            writes: written,
            warnings,
            notes,
            known_as,
        };
        self.files.claim_for_writing(self.graph, node, &entry)?;
        write_together(writes.iter().map(|(path, bytes)| (node.params.locate(path), &bytes[..])))?;
        Ok(((entry, outputs), blobs))
    }

    /// `recipe` is `None` if the graph's history already has this result.
    fn succeeded(
        &self,
        node: &Node,
        status: Status,
        why: String,
        found: Found,
        recipe: Option<(Digest, Recipe)>,
    ) -> Result<Outcome> {
        let (entry, outputs) = found;
        if status == Status::Cached {
            self.files.claim(self.graph, node, &entry)?;
        }
        lock(&self.names).learn(&node.name, &entry.known_as);
        let files = entry.writes.iter().map(|(path, _)| node.params.locate(path)).collect();
        let (warnings, notes) = (entry.warnings.clone(), entry.notes.clone());
        let reads = entry.reads.iter().map(|(path, _)| node.params.locate(path)).collect();
        let report = Report { warnings, notes, files, reads, ..without_result(node, status, why).report };
        let record = recipe.map(|(key, recipe)| Arc::new(Record { key, recipe, entry }));
        Ok(Settled { report, outputs: Some(outputs), record }.into())
    }

    fn failed(&self, node: &Node, error: &crate::Error, products: Products) -> Outcome {
        if self.request.cancel.is_cancelled() {
            return without_result(node, Status::Skipped, "cancelled".into()).into();
        }
        let mut settled = without_result(node, Status::Failed, error.to_string());
        (settled.report.warnings, settled.report.notes) = (products.warnings, products.notes);
        settled.report.reads = products.reads.iter().map(|(path, _)| node.params.locate(path)).collect();
        settled.into()
    }
}

impl From<Settled> for Outcome {
    fn from(settled: Settled) -> Self {
        Self::Settled(Box::new(settled))
    }
}

fn without_result(node: &Node, status: Status, why: String) -> Settled {
    let (warnings, notes, files, reads) = Default::default();
    let report = Report { node: node.name.clone(), status, why, seconds: 0.0, warnings, notes, files, reads };
    Settled { report, outputs: None, record: None }
}

fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    format!("it panicked, which is a bug in the node: {}", message.unwrap_or("no message"))
}
