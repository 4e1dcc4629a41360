//! An evaluation on a thread of its own. The host polls; the library never calls back.

mod results;
mod tally;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

use kinegraph_engine::{Cache, Cancel, Evaluation, Event, MayRun, Request};
use serde_json::json;
use tally::Tally;

use crate::edge::{Failure, Handle, Items, Object, Out, OutText, Result, Status, Text, guard, lock};
use crate::graph::{Graph, Inputs, Loan};

/// The host's hold on a [`Work`]. Letting go cancels that.
struct Job(Arc<Work>);

impl Object for Job {
    const KIND: &str = "a job";
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.cancel.cancel();
    }
}

struct Work {
    targets: Vec<String>,
    cancel: Cancel,
    tally: Mutex<Tally>,
    outcome: OnceLock<Result<Outcome>>,
    finished: Condvar,
}

struct Outcome {
    evaluation: Evaluation,
    cancelled: bool,
    cache_fault: Option<String>,
}

impl Work {
    fn run(&self, mut loan: Loan, cache: &Cache, may_run: MayRun, inputs: &Inputs) {
        let observer = |event: Event| {
            if let Event::Finished(report) = event {
                inputs.follow(report.reads.iter().cloned());
            }
            lock(&self.tally).observe(event);
        };
        let request = Request {
            targets: &self.targets,
            keep_values: true,
            may_run,
            cancel: self.cancel.clone(),
            observer: Some(&observer),
            ..Request::default()
        };
        let evaluation = catch_unwind(AssertUnwindSafe(|| Ok(loan.session.evaluate(&request)?)));
        loan.give_back();
        let outcome = evaluation
            .unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)))
            .map(|evaluation| Outcome {
                cancelled: self.cancel.is_cancelled() && !evaluation.succeeded(),
                evaluation,
                cache_fault: cache.take_fault(),
            });
        // Under the mutex that a waiter holds, so that it cannot miss the signal.
        let _tally = lock(&self.tally);
        self.outcome.get_or_init(|| outcome);
        self.finished.notify_all();
    }

    fn outcome(&self) -> Result<&Outcome> {
        let outcome = self
            .outcome
            .get()
            .ok_or_else(|| Failure::new(Status::Refused, "the job is still running"))?;
        outcome
            .as_ref()
            .map_err(|failure| Failure::new(failure.status, &failure.message))
    }
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_evaluate(
    graph: Handle<Graph>,
    targets: Items<Text>,
    target_count: usize,
    may_run: i32,
    out: Out<Handle<Job>>,
) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let () = out.check()?;
        let may_run = match may_run {
            0 => MayRun::All,
            1 => MayRun::Effects,
            2 => MayRun::Nothing,
            3 => MayRun::NoExternal,
            other => {
                return Err(Failure::argument(format!(
                    "`may_run` must be a KG_RUN_ constant, not {other}"
                )));
            }
        };
        let targets = targets
            .get("targets", target_count)?
            .iter()
            .map(|target| Ok(target.get("target")?.to_owned()));
        let targets: Vec<String> = targets.collect::<Result<_>>()?;
        let loan = graph.lend()?;
        if targets
            .iter()
            .any(|target| loan.session.graph().params(target).is_none())
        {
            // Its error suggests a name.
            loan.session.graph().needed(&targets)?;
        }
        let (cancel, tally, outcome, finished) = Default::default();
        let work = Arc::new(Work {
            targets,
            cancel,
            tally,
            outcome,
            finished,
        });
        let job = Job(work.clone());
        let cache = graph.engine.cache.clone();
        let inputs = graph.inputs.clone();
        graph
            .engine
            .spawn(work.cancel.clone(), move || work.run(loan, &cache, may_run, &inputs))?;
        out.give(job)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_progress(job: Handle<Job>, out: OutText) -> Status {
    guard(|| {
        let work = job.get()?.0.clone();
        let tally = lock(&work.tally);
        out.json(&match work.outcome.get() {
            Some(_) => json!({ "done": true, "fraction": 1.0, "label": "" }),
            None => json!({ "done": false, "fraction": tally.fraction(), "label": tally.label }),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_wait(job: Handle<Job>, seconds: f64, done: Out<bool>) -> Status {
    guard(|| {
        let work = job.get()?.0.clone();
        let longest = Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX);
        drop(
            work.finished
                .wait_timeout_while(lock(&work.tally), longest, |_| work.outcome.get().is_none()),
        );
        done.set(work.outcome.get().is_some())
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_cancel(job: Handle<Job>) -> Status {
    guard(|| job.get().map(|job| job.0.cancel.cancel()))
}
