//! Running a node that the cache cannot answer for, and storing what it gives.

use std::borrow::Cow;
use std::collections::HashSet;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use super::job::{Job, Outcome, Output, without_result};
use super::step::{Found, Stepper};
use super::workers::AddWorker;
use super::{Event, MayRun, Status};
use crate::cache::Entry;
use crate::digest::Digest;
use crate::graph::Node;
use crate::node::{NewFile, Products};
use crate::value::{Blobs, Hashed};
use crate::{Context, Effect, Result, lock};

impl Stepper<'_> {
    pub fn prepare(&self, jobs: &[Job]) {
        self.announce();
        let contexts: Vec<Context> = jobs
            .iter()
            .map(|job| self.context(&self.graph.nodes[job.node], self.load_inputs(job).0))
            .collect();
        if let Some(hook) = contexts.first().and_then(|context| context.node_type.prepare.as_ref()) {
            let _span = tracing::info_span!("prepare", nodes = contexts.len()).entered();
            // The hook only saves time. If the fault matters, the nodes meet it again and report it.
            catch_unwind(AssertUnwindSafe(|| hook(&contexts))).ok();
        }
    }

    fn announce(&self) {
        if self.request.may_run.allows(Effect::None) {
            self.activity.get_or_init(|| self.cache.announce(self.identity));
        }
    }

    pub fn compute(
        &self,
        node: &Node,
        job: &Job,
        recipe: Vec<u8>,
        why: String,
        add_worker: AddWorker,
    ) -> Result<Outcome> {
        let node_type = node.node_type();
        let key = Digest::of(&recipe);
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
        add_worker();
        let (inputs, lost) = self.load_inputs(job);
        if !lost.is_empty() {
            return Ok(Outcome::Lost(lost));
        }
        self.graph.check_output_folder(node)?;
        self.announce();
        self.emit(Event::Started(&node.name));
        let context = self.context(node, inputs);
        let result = locked.map_or(&node_type.run, |it| &it.run)(&context).and_then(|()| context.check_cancelled());
        let mut products = mem::take(&mut *lock(&context.products));
        if let Err(error) = result {
            return Ok(self.failed(node, &error, products));
        }
        let writes = mem::take(&mut products.writes);
        let obsolete = mem::take(&mut products.obsolete);
        let (found, blobs) = self.freeze(node, products, &writes, &context.inputs.concat())?;
        let remarks = self.write_files(node, job, &found.0, &writes, &obsolete)?;
        // Another process may have got there first. Its result wins, so that all who share the cache agree.
        let reuse = |entry: &Entry| self.reuse(node, job, Cow::Borrowed(entry)).ok();
        let first = is_pure.then(|| self.cache.entries(key).iter().find_map(reuse));
        let found = first
            .flatten()
            .filter(|first| first.0.outputs != found.0.outputs)
            .unwrap_or_else(|| {
                self.cache.store(key, &found.0, &blobs);
                found
            });
        let mut settled = self.succeeded(node, Status::Ran, why, found, Some(recipe))?;
        settled.report.warnings.extend(remarks.warnings);
        settled.report.notes.extend(remarks.notes);
        Ok(settled.into())
    }

    /// Also gives the producers whose values could not be loaded.
    fn load_inputs(&self, job: &Job) -> (Vec<Vec<Arc<Hashed>>>, Vec<usize>) {
        let node = &self.graph.nodes[job.node];
        let mut inputs = Vec::new();
        let mut lost = Vec::new();
        for ((port, links), outputs) in node.node_type().inputs.iter().zip(&node.inputs).zip(&job.inputs) {
            let mut values = Vec::new();
            for (link, output) in links.iter().zip(outputs.iter().flatten()) {
                match output
                    .value
                    .clone()
                    .or_else(|| self.cache.value(port.value_type, output.digest))
                {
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
        let cache = self.cache;
        let cancel = &self.request.cancel;
        Context {
            name: &node.name,
            params: &node.params,
            inputs,
            cache,
            cancel,
            report,
            products: Mutex::default(),
        }
    }

    /// Hashes a run's outputs and files.
    fn freeze(
        &self,
        node: &Node,
        products: Products,
        writes: &[NewFile],
        inputs: &[Arc<Hashed>],
    ) -> Result<(Found, Blobs)> {
        let Products {
            outputs: given,
            reads,
            warnings,
            notes,
            known_as,
            ..
        } = products;
        let mut outputs = Vec::<Output>::new();
        let mut blobs = Vec::new();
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
        let written = writes
            .iter()
            .map(|(path, bytes)| (path.clone(), Digest::of(bytes)))
            .collect();
        let entry = Entry {
            outputs: outputs.iter().map(|it| it.digest).collect(),
            reads,
            writes: written,
            warnings,
            notes,
            known_as,
        };
        Ok(((entry, outputs), blobs))
    }
}
