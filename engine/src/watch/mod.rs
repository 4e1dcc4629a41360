//! Noticing that files have changed.
//!
//! Editors and linkers replace files, so it is their folders that are watched. Stamps are compared as well, for
//! network drives and whatever else the system does not report.

mod stamp;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crossbeam::channel::{self, Receiver, Sender};
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
pub(crate) use stamp::Stamp;

use crate::real_path;

/// A save is several operations. It is taken to be over after this long without one.
const QUIET: Duration = Duration::from_millis(15);
/// A file that never goes quiet is still reported.
const LONGEST_HOLD: Duration = Duration::from_secs(1);
const STAMP_INTERVAL: Duration = Duration::from_millis(500);

struct Followed {
    /// Where its events are reported: the path itself, and its target if it is a symbolic link.
    places: [PathBuf; 2],
    stamp: Option<Stamp>,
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
            stamp: Stamp::of(path),
        }
    }
}

/// Follows a set of files and folders, which need not exist yet. A folder changes when a file directly in it does.
pub struct Watcher {
    /// `None` if the system has no more to give. Stamps alone then tell.
    system: Option<RecommendedWatcher>,
    /// The sender is kept so that, without `system`, waiting still waits.
    events: (Sender<Vec<PathBuf>>, Receiver<Vec<PathBuf>>),
    folders: BTreeMap<PathBuf, Option<SystemTime>>,
    followed: BTreeMap<PathBuf, Followed>,
    changed: BTreeSet<PathBuf>,
    /// When the first and the last of `changed` were noticed.
    noticed: [Instant; 2],
    compared: Instant,
}

impl Default for Watcher {
    fn default() -> Self {
        let events = channel::unbounded();
        let sender = events.0.clone();
        let forward = move |event: notify::Result<Event>| match event {
            // Reading a file must not count as changing it.
            Ok(Event {
                kind: EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)),
                ..
            })
            | Err(_) => {}
            Ok(event) => drop(sender.send(event.paths)),
        };
        let (folders, followed, changed) = Default::default();
        let system = notify::recommended_watcher(forward).ok();
        let now = Instant::now();
        Self {
            system,
            events,
            folders,
            followed,
            changed,
            noticed: [now; 2],
            compared: now,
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
        self.changed.retain(|path| self.followed.contains_key(path));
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
            while let Ok(paths) = self.events.1.try_recv() {
                self.notice(&paths);
            }
            if self.compared.elapsed() >= STAMP_INTERVAL {
                self.compare_stamps();
            }
            let [first, last] = self.noticed;
            if !self.changed.is_empty() && (last.elapsed() >= QUIET || first.elapsed() >= LONGEST_HOLD) {
                return self.release();
            }
            let Some(left) = timeout.checked_sub(started.elapsed()) else {
                return Vec::new();
            };
            let next = if self.changed.is_empty() {
                STAMP_INTERVAL
            } else {
                QUIET.saturating_sub(last.elapsed())
            };
            if let Ok(paths) = self.events.1.recv_timeout(next.min(left)) {
                self.notice(&paths);
            }
        }
    }

    fn notice(&mut self, events: &[PathBuf]) {
        let is_hit = |place: &PathBuf| events.iter().any(|it| it == place || it.parent() == Some(place));
        // Some systems report a folder on the way whenever anything in it changes, so that alone proves nothing.
        let is_passed = |place: &PathBuf| events.iter().any(|it| place.starts_with(it));
        self.mark(|path, Followed { places, stamp }| {
            places.iter().any(is_hit) || places.iter().any(is_passed) && (stamp.is_none() || Stamp::of(path) != *stamp)
        });
    }

    fn compare_stamps(&mut self) {
        let known = self.changed.clone();
        self.mark(|path, followed| !known.contains(path) && Stamp::of(path) != followed.stamp);
        self.compared = Instant::now();
    }

    fn mark(&mut self, has_changed: impl Fn(&Path, &Followed) -> bool) {
        for (path, _) in self
            .followed
            .iter()
            .filter(|(path, followed)| has_changed(path, followed))
        {
            self.noticed = [
                if self.changed.is_empty() {
                    Instant::now()
                } else {
                    self.noticed[0]
                },
                Instant::now(),
            ];
            self.changed.insert(path.clone());
        }
    }

    fn release(&mut self) -> Vec<PathBuf> {
        let changed = Vec::from_iter(mem::take(&mut self.changed));
        self.followed
            .extend(changed.iter().map(|path| (path.clone(), Followed::new(path))));
        self.watch_folders();
        changed
    }

    /// Watches the nearest folder that exists, for each place. A folder that was made anew is watched anew.
    fn watch_folders(&mut self) {
        let Some(system) = &mut self.system else { return };
        let places = self.followed.values().flat_map(|followed| &followed.places);
        let nearest = places.filter_map(|place| place.ancestors().find(|folder| folder.is_dir()));
        let born = |folder: &Path| folder.metadata().and_then(|it| it.created()).ok();
        let wanted: BTreeMap<_, _> = nearest.map(|folder| (folder.to_owned(), born(folder))).collect();
        // Stamps make up for a folder that cannot be watched.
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
