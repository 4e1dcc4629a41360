//! `kinegraph download` and `kinegraph embed`, and consent to downloads.

use std::io::{self, IsTerminal};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use kinegraph_engine::{Cache, Cancel, Result};
use kinegraph_models::Monitor;
use kinegraph_models::hub::{self, Repository};
use kinegraph_models::kimodo::{DEFAULT_RELEASE, EncoderSource, Source};
use kinegraph_standard::kimodo::save_embeddings;

use crate::run::{self, GraphArguments};
use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Consent {
    /// Accept the size and licence of any model that must be downloaded
    #[arg(long, global = true)]
    accept_downloads: bool,
}

#[derive(clap::Args)]
pub struct DownloadArguments {
    /// A hub id
    #[arg(default_value = DEFAULT_RELEASE)]
    model: String,
    /// Leave out the 16 GB text encoder, for graphs whose embeddings are saved
    #[arg(long)]
    no_text_encoder: bool,
}

impl Consent {
    pub fn apply(&self) {
        hub::accept_downloads(self.accept_downloads);
        hub::announce_downloads(|repository| console::tell(&format!("downloading {repository}")));
    }
}

pub fn download(arguments: &DownloadArguments) -> Result<Exit> {
    let model = &arguments.model;
    let here = Path::new("");
    let source = Source::named(model, here).ok_or(format!("`{model}` is not a hub id, such as {DEFAULT_RELEASE}"))?;
    source.check()?;
    let mut repositories = source.repositories();
    if !arguments.no_text_encoder {
        repositories.extend(EncoderSource::named(None, here).repositories());
    }
    ask(&repositories);
    Ok(with_progress(|monitor| {
        hub::obtain(&repositories, monitor)?;
        source.open()?;
        let folders = repositories.iter().filter_map(Repository::installed);
        Ok(folders.map(|folder| format!("ready: {}\n", folder.display())).collect())
    }))
}

pub fn embed(arguments: &GraphArguments) -> Result<Exit> {
    let graph = run::load(arguments)?;
    let cache = Cache::of_user();
    Ok(with_progress(|monitor| {
        let files = save_embeddings(&graph, &cache, monitor)?;
        if files.is_empty() {
            console::warn("no Diffuse node with a Kimodo model has a prompt that needs encoding");
        }
        let verb = |is_new| if is_new { "saved" } else { "kept" };
        Ok(files
            .into_iter()
            .map(|(path, is_new)| format!("{} {}\n", verb(is_new), console::shown(&path)))
            .collect())
    }))
}

/// Only a person at a terminal is asked.
fn ask(repositories: &[Repository]) {
    let missing = repositories
        .iter()
        .filter(|repository| repository.installed().is_none());
    let list: String = missing.map(|repository| format!("{repository}\n")).collect();
    if list.is_empty() || hub::are_downloads_accepted() || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return;
    }
    console::tell(&format!("{list}Accept these licences and download? [y/N]"));
    let answer = io::stdin()
        .lines()
        .next()
        .and_then(|line| line.ok())
        .unwrap_or_default();
    hub::accept_downloads(["y", "yes"].contains(&&*answer.trim().to_lowercase()));
}

/// Prints what `work` gives.
fn with_progress(work: impl FnOnce(&dyn Monitor) -> Result<String>) -> Exit {
    let style = ProgressStyle::with_template("{wide_msg} {bar:30} {percent:>3}%");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let progress = Progress {
        bar,
        cancel: run::cancel_on_interrupt(),
    };
    let result = work(&progress);
    progress.bar.finish_and_clear();
    match result {
        Ok(text) => console::print(&text),
        Err(error) => console::fail(
            &error,
            if progress.is_cancelled() {
                Exit::Cancelled
            } else {
                Exit::Failed
            },
        ),
    }
}

struct Progress {
    bar: ProgressBar,
    cancel: Cancel,
}

impl Monitor for Progress {
    fn downloaded(&self, what: &str, done: u64, total: u64) {
        self.bar.set_message(what.to_owned());
        self.bar.set_length(total);
        self.bar.set_position(done);
    }

    fn encoded(&self, done: u64, total: u64) {
        self.downloaded("encoding text", done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}
