//! Running rows on this machine. They share one cache, where a thread waits for a result that another is making.

use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use kinegraph_engine::{Cache, Cancel, Event, Graph, Report, Request, Result, Status, evaluate};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::Arguments;
use super::claims::Claims;
use super::plan::Plan;
use super::report::{Outcome, Reporter};
use super::shard::Shard;
use super::table::Row;
use crate::{Exit, run};

struct Work<'a> {
    plan: &'a Plan<'a>,
    cache: &'a Cache,
    claims: Mutex<Claims>,
    reporter: &'a Reporter<'a>,
    cancel: Cancel,
    threads_per_row: Option<NonZero<usize>>,
}

pub fn run(arguments: &Arguments, plan: &Plan, claims: Claims, cache: &Cache) -> Result<Exit> {
    let mut rows = arguments.shard.unwrap_or(Shard::WHOLE).of(&plan.rows);
    // Only the model that was used last stays loaded.
    rows.sort_by_cached_key(|row| {
        let choices = plan
            .settings(row)
            .filter(|(target, _)| ["model", "backend", "device"].contains(&&*target.key));
        Vec::from_iter(choices.map(|(_, cell)| cell))
    });
    let cores = arguments
        .threads
        .map(NonZero::from)
        .or_else(|| thread::available_parallelism().ok());
    let cores = cores.unwrap_or(NonZero::<usize>::MIN);
    let workers = cores.get().min(rows.len()).max(1);
    kinegraph_models::share_cores(cores, workers);
    // Every row's solvers share this pool. The call fails only if the pool is running already.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(cores.get()).build_global();
    let cancel = run::cancel_on_interrupt();
    let reporter = &Reporter::new(plan, rows.len(), arguments.json, cancel.clone());
    let graphs = rows.iter().filter_map(|row| plan.graph(row).ok());
    kinegraph_standard::kimodo::encode_prompts(graphs, cache, reporter);

    let work = Work {
        plan,
        cache,
        claims: claims.into(),
        reporter,
        cancel,
        threads_per_row: NonZero::new(cores.get() / workers),
    };
    let pool = ThreadPoolBuilder::new().num_threads(workers).build()?;
    // A bridge hands the rows out in order, so that few wait for their turn to be printed.
    let turns = rows.iter().enumerate().par_bridge();
    pool.install(|| turns.for_each(|(turn, row)| reporter.add(turn, row, work.row(row))));
    run::warn_of_fault(cache);
    Ok(reporter.finish())
}

impl Work<'_> {
    fn row(&self, row: &Row) -> Outcome {
        let started = Instant::now();
        let mut outcome = Outcome::default();
        if self.cancel.is_cancelled() {
            return outcome;
        }
        match self.plan.graph(row) {
            Ok(graph) => {
                if let Err(error) = self.evaluate(row, &graph, &mut outcome) {
                    outcome.errors.push(format!("{}: {error}", self.plan.place(row)));
                }
            }
            Err(refusal) => outcome.errors = self.plan.explain(row, refusal),
        }
        Outcome {
            seconds: started.elapsed().as_secs_f64(),
            ..outcome
        }
    }

    fn evaluate(&self, row: &Row, graph: &Graph, outcome: &mut Outcome) -> Result<()> {
        let observer = |event: Event| self.reporter.observe(event);
        let threads = self.threads_per_row;
        let cancel = self.cancel.clone();
        let is_in_use = |path: &Path| self.claims().holds(path);
        let request = Request {
            is_in_use: Some(&is_in_use),
            threads,
            cancel,
            observer: Some(&observer),
            ..Request::default()
        };
        let evaluation = evaluate(graph, self.cache, &request)?;
        for report in evaluation.reports() {
            let Report { node, why, .. } = report;
            if report.status == Status::Failed {
                outcome.errors.push(format!(
                    "{}{}: {node}: {why}",
                    self.plan.place(row),
                    self.columns(row, node)
                ));
            }
            if !report.warnings.is_empty() {
                let is_shared = self.plan.is_shared(row, graph, node);
                outcome.warnings.extend(
                    report
                        .warnings
                        .iter()
                        .map(|warning| (format!("{node}: {warning}"), is_shared)),
                );
            }
            // A custom node may write files that nothing foretold.
            let mut claims = self.claims();
            let clashes = report
                .files
                .iter()
                .filter_map(|path| claims.write(self.plan, row, graph, node, path));
            outcome
                .errors
                .extend(clashes.map(|clash| format!("{}: {clash}", self.plan.table.display())));
        }
        outcome.evaluation = Some(evaluation);
        Ok(())
    }

    fn claims(&self) -> MutexGuard<'_, Claims> {
        self.claims.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Those in which the row sets something of the node's, to follow the row's name.
    fn columns(&self, row: &Row, node: &str) -> String {
        let targets = self.plan.settings(row).filter(|(target, _)| target.node == node);
        match &Vec::from_iter(targets.map(|(target, _)| format!("`{target}`")))[..] {
            [] => String::new(),
            [only] => format!(", column {only}"),
            several => format!(", columns {}", several.join(", ")),
        }
    }
}
