//! What the terminal shows: results on standard output; progress, warnings and errors on standard error.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Component, Path};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, MultiProgress, ProgressBar, ProgressStyle};
use kinegraph_engine::{Error, Evaluation, Event, Graph, Invalid, Progress, Report, Status, real_path};

use crate::Exit;

/// In a larger graph, cached nodes are only counted.
const MAX_NODES_LISTED: usize = 100;
const MAX_NAME_WIDTH: usize = 24;

/// Writes to standard output. A reader that has left, such as `head`, is no failure.
pub fn print(text: &str) -> Exit {
    let mut output = io::stdout().lock();
    match output
        .write_all(printable(text).as_bytes())
        .and_then(|()| output.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => fail(
            &format!("cannot write to standard output: {error}").into(),
            Exit::Failed,
        ),
        _ => Exit::Success,
    }
}

/// Shows an error, and passes `exit` on.
pub fn fail(error: &Error, exit: Exit) -> Exit {
    show_error(error);
    exit
}

pub fn show_error(error: &Error) {
    tell(&if error.is::<Invalid>() {
        error.to_string()
    } else {
        format!("error: {error}")
    });
}

pub fn warn(message: &str) {
    tell(&format!("warning: {message}"));
}

/// `eprintln!` would panic on a closed stream.
pub fn tell(line: &str) {
    writeln!(io::stderr(), "{}", printable(line)).ok();
}

/// Names come from strangers' files, and a terminal obeys control characters. The escapes are also valid in JSON.
pub fn printable(text: &str) -> Cow<'_, str> {
    let sets_direction = |it: char| matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_live = |it: char| (it.is_control() && !matches!(it, '\n' | '\t')) || sets_direction(it);
    // Looking at bytes first is quicker, for a report of megabytes.
    let is_plain = text
        .bytes()
        .fold(true, |all, byte| all & (matches!(byte, b' '..=b'~') | (byte == b'\n')));
    if is_plain || !text.contains(is_live) {
        return text.into();
    }
    text.chars()
        .map(|it| {
            if is_live(it) {
                format!("\\u{:04x}", it as u32)
            } else {
                it.into()
            }
        })
        .collect()
}

/// A path without detours such as `graphs/../out`.
pub fn shown(path: &Path) -> String {
    if !path.components().any(|component| component == Component::ParentDir) {
        return path.display().to_string();
    }
    let real = real_path(path);
    real.strip_prefix(real_path(Path::new(".")))
        .unwrap_or(&real)
        .display()
        .to_string()
}

/// Follows one evaluation.
pub struct Console {
    bars: MultiProgress,
    running: Mutex<HashMap<String, ProgressBar>>,
    lists_nodes: bool,
    lists_cached: bool,
    name_width: usize,
    started: Instant,
}

impl Console {
    /// With `as_json`, standard output is left to the report.
    pub fn new(graph: &Graph, as_json: bool) -> Self {
        Self {
            bars: MultiProgress::new(),
            running: Mutex::default(),
            lists_nodes: !as_json,
            lists_cached: graph.names().len() <= MAX_NODES_LISTED,
            name_width: graph
                .names()
                .map(|name| name.chars().count())
                .max()
                .unwrap_or(0)
                .min(MAX_NAME_WIDTH),
            started: Instant::now(),
        }
    }

    pub fn observe(&self, event: Event) {
        let running = || self.running.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        match event {
            Event::Started(node) => drop(running().entry(node.into()).or_insert_with(|| self.spinner(node))),
            Event::Progress(node, progress) => {
                self.advance(
                    running().entry(node.into()).or_insert_with(|| self.spinner(node)),
                    node,
                    progress,
                );
            }
            Event::Finished(report) => {
                if let Some(bar) = running().remove(&report.node) {
                    bar.finish_and_clear();
                    self.bars.remove(&bar);
                }
                if self.lists(report) || !report.warnings.is_empty() || report.status == Status::Failed {
                    self.bars.suspend(|| self.show(report));
                }
            }
            _ => {}
        }
    }

    pub fn summary(&self, evaluation: &Evaluation) -> String {
        let counts = [Status::Ran, Status::Cached, Status::Failed, Status::Skipped]
            .into_iter()
            .filter_map(|status| {
                let count = evaluation.reports().filter(|report| report.status == status).count();
                (count > 0).then(|| format!("{count} {}", word(status)))
            });
        let mut text = format!(
            "{} in {:.2} s\n",
            Vec::from_iter(counts).join(", "),
            self.started.elapsed().as_secs_f64()
        );
        for report in evaluation.reports() {
            let verb = if report.status == Status::Ran {
                "wrote"
            } else {
                "up to date:"
            };
            for path in &report.files {
                writeln!(text, "{verb} {}", shown(path)).ok();
            }
        }
        text
    }

    fn spinner(&self, node: &str) -> ProgressBar {
        let prefix = format!("{:width$}", printable(node), width = self.name_width);
        let bar = self
            .bars
            .add(ProgressBar::no_length().with_style(style("")).with_prefix(prefix));
        if !self.bars.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        bar
    }

    fn advance(
        &self,
        bar: &ProgressBar,
        node: &str,
        Progress {
            stage,
            done,
            total,
            bytes,
        }: Progress,
    ) {
        if bar.message() != printable(stage) || bar.length() != Some(total) {
            bar.set_style(style(match (bytes, total) {
                (true, 0) => "{bytes} {bytes_per_sec}",
                (true, _) => "[{bar:24}] {bytes}/{total_bytes} {eta} left",
                (false, 0) => "",
                (false, _) => "[{bar:24}] {pos}/{len}",
            }));
            bar.update(|state| state.set_len(total));
            bar.set_message(printable(stage).into_owned());
            bar.reset_eta();
            // A log has no bars, and a silent download would look like a hang.
            if bytes && self.bars.is_hidden() {
                let size = if total > 0 {
                    format!(" ({})", HumanBytes(total))
                } else {
                    String::new()
                };
                tell(&format!("{node}: {stage}{size}"));
            }
        }
        bar.set_position(done);
    }

    fn lists(&self, report: &Report) -> bool {
        self.lists_nodes && (self.lists_cached || report.status != Status::Cached)
    }

    fn show(&self, report: &Report) {
        let Report {
            node,
            status,
            why,
            seconds,
            ..
        } = report;
        if self.lists(report) {
            let mut text = format!("{:7} {node:width$}", word(*status), width = self.name_width);
            match status {
                Status::Ran => write!(text, " {seconds:6.2} s  {why}").ok(),
                Status::Skipped => write!(text, " {:8}  {why}", "").ok(),
                Status::Cached | Status::Failed => None,
            };
            let notes: String = report.notes.iter().map(|note| format!("        {note}\n")).collect();
            // If this fails the summary will too, and says so once.
            write!(io::stdout(), "{}\n{}", printable(text.trim_end()), printable(&notes)).ok();
        }
        report
            .warnings
            .iter()
            .for_each(|warning| warn(&format!("{node}: {warning}")));
        if *status == Status::Failed {
            tell(&format!("error: {node}: {why}"));
        }
    }
}

fn word(status: Status) -> &'static str {
    match status {
        Status::Ran => "ran",
        Status::Cached => "cached",
        Status::Failed => "failed",
        Status::Skipped => "skipped",
    }
}

fn style(meter: &str) -> ProgressStyle {
    let template = format!("{{spinner:7}} {{prefix}} {{msg}} {meter}");
    ProgressStyle::with_template(&template)
        .expect("the templates are well formed")
        .progress_chars("=> ")
}
