//! What a batch shows. Each row is printed in its turn and then forgotten, so that a long table costs no more memory.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use kinegraph_engine::{Cancel, Evaluation, Event, Progress, Report, Status};
use kinegraph_models::Monitor;
use serde_json::json;

use super::plan::Plan;
use super::table::Row;
use crate::{Exit, console, run};

const STATUSES: [(Status, &str); 4] = [
    (Status::Ran, "ran"),
    (Status::Cached, "cached"),
    (Status::Failed, "failed"),
    (Status::Skipped, "skipped"),
];
const MAX_FAILURES_LISTED: usize = 50;

/// What became of one row. By default it was never begun.
#[derive(Default)]
pub struct Outcome {
    pub evaluation: Option<Evaluation>,
    /// Each names the table and the row.
    pub errors: Vec<String>,
    /// Each with whether it comes from work that rows share.
    pub warnings: Vec<(String, bool)>,
    pub seconds: f64,
}

impl Outcome {
    fn reports(&self) -> impl Iterator<Item = &Report> {
        self.evaluation.iter().flat_map(Evaluation::reports)
    }

    fn status(&self) -> Status {
        match &self.evaluation {
            _ if !self.errors.is_empty() => Status::Failed,
            Some(evaluation) if evaluation.succeeded() => {
                if self.reports().any(|report| report.status == Status::Ran) {
                    Status::Ran
                } else {
                    Status::Cached
                }
            }
            _ => Status::Skipped,
        }
    }
}

pub struct Reporter<'a> {
    plan: &'a Plan<'a>,
    as_json: bool,
    bar: ProgressBar,
    cancel: Cancel,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    statuses: Vec<(usize, Status)>,
    printed: usize,
    /// The text of rows that finished before their turn.
    waiting: BTreeMap<usize, String>,
    /// What is said only once.
    told: HashSet<String>,
    is_output_broken: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(plan: &'a Plan<'a>, rows: usize, as_json: bool, cancel: Cancel) -> Self {
        let style = ProgressStyle::with_template("{spinner} [{bar:24}] {pos}/{len} rows, {eta} left {wide_msg}");
        let style = style.expect("the template is well formed").progress_chars("=> ");
        let bar = ProgressBar::new(rows as u64).with_style(style);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        let reporter = Self {
            plan,
            as_json,
            bar,
            cancel,
            state: Mutex::default(),
        };
        if as_json {
            reporter.bar.suspend(|| reporter.state().print("{\"rows\": [\n"));
        }
        reporter
    }

    pub fn observe(&self, event: Event) {
        if let Event::Progress(
            _,
            Progress {
                stage,
                done,
                total,
                bytes: true,
            },
        ) = event
        {
            self.show_stage(stage, done, total);
        }
    }

    pub fn add(&self, turn: usize, row: &Row, outcome: Outcome) {
        let status = outcome.status();
        let text = if self.as_json {
            self.json(turn, row, &outcome)
        } else {
            self.line(row, &outcome)
        };
        let mut state = self.state();
        state.statuses.push((row.number, status));
        state.waiting.insert(turn, text);
        self.bar.set_message("");
        self.bar.inc(1);
        self.bar.suspend(|| {
            for (warning, is_shared) in outcome.warnings {
                if !is_shared {
                    console::warn(&format!("{}: {warning}", self.plan.place(row)));
                } else if state.told.insert(warning.clone()) {
                    console::warn(&warning);
                }
            }
            outcome
                .errors
                .iter()
                .for_each(|error| console::tell(&format!("error: {error}")));
            state.print_in_turn();
        });
    }

    pub fn finish(&self) -> Exit {
        self.bar.finish_and_clear();
        let mut state = self.state();
        state.statuses.sort_by_key(|&(number, _)| number);
        let statuses = std::mem::take(&mut state.statuses);
        let with = |status| {
            statuses
                .iter()
                .filter(move |(_, it)| *it == status)
                .map(|(number, _)| number.to_string())
        };
        let counts = STATUSES.map(|(status, word)| (with(status).count(), word));
        let counts = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!(", {count} {word}"));
        let rows = statuses.len();
        let seconds = self.bar.elapsed().as_secs_f64();
        let plural = if rows == 1 { "" } else { "s" };
        let summary = format!("{rows} row{plural} in {seconds:.2} s{}\n", String::from_iter(counts));
        state.print(if self.as_json { "\n]}\n" } else { &summary });
        let failed = with(Status::Failed).count();
        if failed > 0 {
            let listed = Vec::from_iter(with(Status::Failed).take(MAX_FAILURES_LISTED)).join(", ");
            let more = if failed > MAX_FAILURES_LISTED { " and more" } else { "" };
            let table = self.plan.table.display();
            let plural = if failed == 1 { "" } else { "s" };
            console::tell(&format!(
                "error: {table}: row{plural} {listed}{more} failed; a rerun does only what is missing"
            ));
        }
        match with(Status::Skipped).next() {
            Some(_) if self.cancel.is_cancelled() => Exit::Cancelled,
            None if failed == 0 && !state.is_output_broken => Exit::Success,
            _ => Exit::Failed,
        }
    }

    fn line(&self, row: &Row, outcome: &Outcome) -> String {
        let label = self.plan.label(row);
        let written = outcome
            .reports()
            .filter(|report| report.status == Status::Ran)
            .flat_map(|report| &report.files);
        let files: String = written
            .map(|path| format!("        wrote {}\n", console::shown(path)))
            .collect();
        match outcome.status() {
            Status::Ran => format!("ran     {label} in {:.2} s\n{files}", outcome.seconds),
            Status::Cached => format!("cached  {label}\n"),
            Status::Failed => format!("failed  {label}\n{files}"),
            Status::Skipped => files,
        }
    }

    fn json(&self, turn: usize, row: &Row, outcome: &Outcome) -> String {
        let fields = json!({
            "row": row.number,
            "name": self.plan.name(row),
            "status": outcome.status(),
            "seconds": outcome.seconds,
            "errors": outcome.errors,
            "nodes": outcome.evaluation.as_ref().map_or(json!({}), |it| run::report(it)["nodes"].take()),
        });
        format!("{}{fields}", if turn == 0 { "" } else { ",\n" })
    }

    /// A log has no bar, and a long silence would look like a hang.
    fn show_stage(&self, stage: &str, done: u64, total: u64) {
        self.bar
            .set_message(format!("{stage}: {}%", done * 100 / total.max(done).max(1)));
        if self.bar.is_hidden() && self.state().told.insert(stage.into()) {
            console::tell(stage);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Monitor for Reporter<'_> {
    fn downloaded(&self, what: &str, done: u64, total: u64) {
        self.show_stage(&format!("downloading {what}"), done, total);
    }

    fn encoded(&self, done: u64, total: u64) {
        self.show_stage("encoding the rows' prompts", done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

impl State {
    fn print_in_turn(&mut self) {
        while let Some(text) = self.waiting.remove(&self.printed) {
            self.print(&text);
            self.printed += 1;
        }
    }

    fn print(&mut self, text: &str) {
        self.is_output_broken = self.is_output_broken || !matches!(console::print(text), Exit::Success);
    }
}
