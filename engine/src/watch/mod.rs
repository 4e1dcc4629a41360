//! Noticing that files have changed.
//!
//! Editors and linkers replace files, so it is their folders that are watched. Sizes and times are compared as well, for
//! network drives and whatever else the system does not report.

mod stat;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crossbeam::channel::{self, Receiver, Sender};
use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{DebounceEventResult, DebouncedEvent, Debouncer, RecommendedCache, new_debouncer};
pub(crate) use stat::Stat;

use crate::real_path;

/// A save is several operations. It is taken to be over after this long without one.
const QUIET: Duration = Duration::from_millis(15);
const POLL_INTERVAL: Duration = Duration::from_millis(500);

struct Followed {
    /// Where its events are reported: the path itself, and its target if it is a symbolic link.
    places: [PathBuf; 2],
    stat: Option<Stat>,
    /// The host reads the file after this, so an earlier event is no news.
    since: Instant,
}

impl Followed {
    fn new(path: &Path) -> Self {
        let real = real_path(path);
        let link = path
            .parent()
            .zip(path.file_name())
            .map(|(folder, name)| real_path(folder).join(name));
        Self {
            places: [link.unwrap_or_else(|| real.clone()), real],
            since: Instant::now(),
            stat: Stat::of(path),
        }
    }

    fn is_changed_by(&self, path: &Path, event: &DebouncedEvent) -> bool {
        let is_hit = |place: &PathBuf| event.paths.iter().any(|it| it == place || it.parent() == Some(place));
        // Some systems report a folder on the way whenever anything in it changes, so that alone proves nothing.
        let is_passed = |place: &PathBuf| event.paths.iter().any(|it| place.starts_with(it));
        let has_new_stat = || self.stat.is_none() || Stat::of(path) != self.stat;
        // Reading a file must not count as changing it.
        let is_write = !matches!(
            event.kind,
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
        );
        is_write
            && event.time >= self.since
            && (self.places.iter().any(is_hit) || self.places.iter().any(is_passed) && has_new_stat())
    }
}

/// Follows a set of files and folders, which need not exist yet. A folder changes when a file directly in it does.
pub struct Watcher {
    /// `None` if the system has no more to give. Sizes and times alone then tell.
    system: Option<Debouncer<RecommendedWatcher, RecommendedCache>>,
    events: Receiver<Vec<DebouncedEvent>>,
    /// Kept so that, without `system`, waiting still waits.
    _sender: Sender<Vec<DebouncedEvent>>,
    folders: BTreeMap<PathBuf, Option<SystemTime>>,
    followed: BTreeMap<PathBuf, Followed>,
    compared: Instant,
}

impl Default for Watcher {
    fn default() -> Self {
        let (sender, events) = channel::unbounded();
        let own_sender = sender.clone();
        let forward = move |events: DebounceEventResult| drop(sender.send(events.unwrap_or_default()));
        Self {
            system: new_debouncer(QUIET, None, forward).ok(),
            events,
            _sender: own_sender,
            folders: BTreeMap::new(),
            followed: BTreeMap::new(),
            compared: Instant::now(),
        }
    }
}

impl Watcher {
    /// Replaces the set of paths. One that was in it already loses no change.
    pub fn follow(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut old = mem::take(&mut self.followed);
        for path in BTreeSet::from_iter(paths) {
            let followed = old.remove(&path).unwrap_or_else(|| Followed::new(&path));
            self.followed.insert(path, followed);
        }
        self.watch_folders();
    }

    /// The paths, as they were given, that changed since the last call. It never blocks.
    pub fn poll(&mut self) -> Vec<PathBuf> {
        self.wait(Duration::ZERO)
    }

    /// Like [`Watcher::poll`], but waits up to `timeout` for a change.
    pub fn wait(&mut self, timeout: Duration) -> Vec<PathBuf> {
        let started = Instant::now();
        loop {
            let left = timeout.saturating_sub(started.elapsed());
            let until_comparing = POLL_INTERVAL.saturating_sub(self.compared.elapsed());
            let first = self.events.recv_timeout(left.min(until_comparing)).unwrap_or_default();
            let events: Vec<_> = first.into_iter().chain(self.events.try_iter().flatten()).collect();
            let changed = self.changed(&events);
            if !changed.is_empty() {
                self.followed
                    .extend(changed.iter().map(|path| (path.clone(), Followed::new(path))));
                self.watch_folders();
            }
            if !changed.is_empty() || left.is_zero() {
                return changed;
            }
        }
    }

    fn changed(&mut self, events: &[DebouncedEvent]) -> Vec<PathBuf> {
        let compares = self.compared.elapsed() >= POLL_INTERVAL;
        if compares {
            self.compared = Instant::now();
        }
        let has_changed = |(path, followed): &(&PathBuf, &Followed)| {
            events.iter().any(|event| followed.is_changed_by(path, event))
                || compares && Stat::of(path) != followed.stat
        };
        self.followed
            .iter()
            .filter(has_changed)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Watches the nearest folder that exists, for each place. A folder that was made anew is watched anew.
    fn watch_folders(&mut self) {
        let Some(system) = &mut self.system else { return };
        let places = self.followed.values().flat_map(|followed| &followed.places);
        let nearest = places.filter_map(|place| place.ancestors().find(|folder| folder.is_dir()));
        let born = |folder: &Path| folder.metadata().and_then(|it| it.created()).ok();
        let wanted: BTreeMap<_, _> = nearest.map(|folder| (folder.to_owned(), born(folder))).collect();
        // Sizes and times make up for a folder that cannot be watched.
        for (folder, _) in self
            .folders
            .iter()
            .filter(|&(folder, born)| wanted.get(folder) != Some(born))
        {
            system.unwatch(folder).ok();
        }
        for (folder, _) in wanted
            .iter()
            .filter(|&(folder, born)| self.folders.get(folder) != Some(born))
        {
            system.watch(folder, RecursiveMode::NonRecursive).ok();
        }
        self.folders = wanted;
    }
}
