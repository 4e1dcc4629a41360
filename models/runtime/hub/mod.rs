//! Models from Hugging Face: downloaded once, the large ones with consent, and then used offline.
//!
//! The transfer is ours and not `hf-hub`'s, because it must stop at the size that was agreed to, and check a file
//! before it gets its name.

mod request;
pub(crate) mod settings;
mod transfer;

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub(crate) use self::transfer::{hexadecimal, is_lfs_pointer};
use crate::runtime::machine::size_text;
use crate::{Error, Monitor, Result};

/// How the message begins when a download waits for consent. The rest gives sizes and licences.
pub const CONSENT_NEEDED: &str = "a download needs your consent";

/// How many times its stated size a repository may be. A copy at double precision is twice as large.
const MAX_EXCESS: u64 = 3;

static ACCEPTED: AtomicBool = AtomicBool::new(false);
static ANNOUNCE: Mutex<fn(&Repository)> = Mutex::new(|_| {});

static FORBIDDEN: Mutex<Option<String>> = Mutex::new(None);

/// Keeps this process from starting any download, or with `None` lets it again. `reason` ends the error of a node that
/// needs one, so it should say what to switch on.
pub fn forbid_downloads(reason: Option<&str>) {
    *FORBIDDEN.lock().unwrap_or_else(PoisonError::into_inner) = reason.map(Into::into);
}

pub(crate) fn why_forbidden() -> Option<String> {
    FORBIDDEN.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Gives or withdraws this process's consent to downloads. `KINEGRAPH_ACCEPT_DOWNLOADS=1` also gives it.
pub fn accept_downloads(accepted: bool) {
    ACCEPTED.store(accepted, Ordering::Relaxed);
}

/// Whether downloads have been agreed to.
pub fn are_downloads_accepted() -> bool {
    ACCEPTED.load(Ordering::Relaxed) || settings::is_on("KINEGRAPH_ACCEPT_DOWNLOADS")
}

/// Has `announce` called for each repository before any of them is downloaded.
pub fn announce_downloads(announce: fn(&Repository)) {
    *ANNOUNCE.lock().unwrap_or_else(PoisonError::into_inner) = announce;
}

/// The files that we need from one repository. It displays as its name, size and licence.
#[derive(Clone, Debug)]
pub struct Repository {
    pub(crate) id: String,
    pub(crate) revision: Revision,
    /// Roughly.
    pub(crate) bytes: u64,
    pub(crate) licence: &'static str,
    /// The files, in order. It may name more once a folder holds the first, such as an index.
    pub(crate) files: fn(&Path) -> Vec<String>,
    /// Refuses a file, given its name and where it has arrived, before it is kept.
    pub(crate) inspect: fn(&str, &Path) -> Result<()>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Revision {
    Main,
    /// The one that this release was written for. A mirror that lacks it may serve `main`.
    Known(&'static str),
    Chosen(String),
}

/// Splits `owner/name` or `owner/name@revision`. `None` for anything else, so each part is safe in a path or a URL.
pub(crate) fn parse_id(text: &str) -> Option<(&str, Revision)> {
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    let (id, revision) = match text.split_once('@') {
        Some((id, revision)) => (id, is_name(revision).then(|| Revision::Chosen(revision.into()))?),
        None => (text, Revision::Main),
    };
    id.split_once('/')
        .is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        .then_some((id, revision))
}

impl Repository {
    /// The folder that has all its files: ours, or one that Hugging Face's tools filled.
    pub fn installed(&self) -> Option<PathBuf> {
        let shared =
            settings::shared_cache().map(|cache| cache.join(format!("models--{}", self.id.replace('/', "--"))));
        let snapshot = |revision: &&str| {
            let commit =
                fs::read_to_string(shared.as_ref()?.join("refs").join(revision)).unwrap_or(revision.to_string());
            Some(shared.as_ref()?.join("snapshots").join(commit.trim()))
        };
        let revisions = self.revisions();
        let mut folders = self.folder().into_iter().chain(revisions.iter().filter_map(snapshot));
        folders.find(|folder| self.next_missing(folder).is_none())
    }

    /// Its id and revision.
    pub(crate) fn identity(&self) -> String {
        format!("{}@{}", self.id, self.revisions()[0])
    }

    /// In the order in which they are tried.
    fn revisions(&self) -> Vec<&str> {
        match &self.revision {
            Revision::Main => vec!["main"],
            Revision::Known(commit) => vec![commit, "main"],
            Revision::Chosen(revision) => vec![revision],
        }
    }

    fn folder(&self) -> Result<PathBuf> {
        let name = if matches!(self.revision, Revision::Chosen(_)) {
            self.identity()
        } else {
            self.id.clone()
        };
        Ok(settings::models_folder().map_err(Error::Download)?.join(name))
    }

    fn next_missing(&self, folder: &Path) -> Option<String> {
        (self.files)(folder)
            .into_iter()
            .find(|file| !folder.join(file).is_file())
    }

    /// How much more may come. A graph may name any repository, and consent was given to a size.
    fn allowance(&self) -> u64 {
        let files = self
            .folder()
            .into_iter()
            .flat_map(|it| (self.files)(&it).into_iter().map(move |file| it.join(file)));
        let had: u64 = files
            .filter_map(|file| fs::metadata(file).ok())
            .map(|file| file.len())
            .sum();
        (self.bytes * MAX_EXCESS).saturating_sub(had)
    }

    /// Fetches the files that its folder lacks. It asks for no consent.
    pub(crate) fn download(&self, monitor: &dyn Monitor) -> Result<()> {
        let folder = self.folder()?;
        let _lock = lock(&folder, monitor)?;
        let mut revisions = self.revisions();
        while let Some(file) = self.next_missing(&folder) {
            transfer::fetch(self, &mut revisions, &file, &folder.join(&file), monitor)?;
        }
        Ok(())
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}: about {}; licence: {}",
            self.id,
            size_text(self.bytes),
            self.licence
        )
    }
}

/// Downloads those that this machine lacks. Nothing is asked of the network before there is consent for them all.
pub fn obtain(repositories: &[Repository], monitor: &dyn Monitor) -> Result<()> {
    let missing: Vec<_> = repositories
        .iter()
        .filter(|repository| repository.installed().is_none())
        .collect();
    let Some(first) = missing.first() else { return Ok(()) };
    let list: String = missing.iter().map(|repository| format!("  {repository}\n")).collect();
    if let Some(reason) = why_forbidden() {
        return Err(Error::Download(format!(
            "the following must be downloaded once:\n{list}{reason}"
        )));
    }
    if settings::is_offline() {
        return Err(Error::Download(format!(
            "this machine lacks the following, and HF_HUB_OFFLINE forbids a download:\n{list}\
             Unset it for one run, or copy the files from another machine, such as to {}",
            first.folder()?.display()
        )));
    }
    if !are_downloads_accepted() {
        return Err(Error::Download(format!(
            "{CONSENT_NEEDED}:\n{list}They would be kept in {}. To accept the licences and download, run again with \
             --accept-downloads, or set KINEGRAPH_ACCEPT_DOWNLOADS=1. `kinegraph download` asks at a terminal",
            settings::models_folder().map_err(Error::Download)?.display()
        )));
    }
    let announce = *ANNOUNCE.lock().unwrap_or_else(PoisonError::into_inner);
    missing.iter().copied().for_each(announce);
    missing.iter().try_for_each(|repository| repository.download(monitor))
}

/// Waits for any other thread or process that is downloading to `folder`.
fn lock(folder: &Path, monitor: &dyn Monitor) -> Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    let file = file.map_err(|error| transfer::cannot_write(folder, &error))?;
    // A disk that knows no locks is used without.
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        if monitor.is_cancelled() {
            return Err(Error::Cancelled);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(file)
}
