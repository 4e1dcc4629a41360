//! The content-addressed cache: keys lead to entries, entries name values by hash, and hashes lead to bytes.
//!
//! Everything in it is disposable. Whatever is missing or damaged is a miss, and a cache that cannot be written only
//! costs time.

mod activity;
mod disk;
mod history;
mod inventory;
mod memory;
mod record;
mod reservation;
mod trim;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use disk::{Disk, Shelf};
pub(crate) use history::{History, Record};
pub use inventory::Amount;
use memory::Memory;
pub(crate) use record::{Entry, Recipe};
use reservation::{Reservation, Reservations};

use crate::digest::Digest;
use crate::value::{Blobs, Hashed};
use crate::{Result, ValueType, expand_home, lock, real_path};

const DEFAULT_MEMORY_BYTES: usize = 256 << 20;
const BATCH_MEMORY_BYTES: usize = 32 << 20;

/// Entries under one key differ in the files that the node discovered as it ran.
const MAX_ENTRIES_PER_KEY: usize = 8;

/// Results of earlier evaluations. Any number of threads and processes may share one.
pub struct Cache {
    disk: Option<Disk>,
    memory: Mutex<Memory>,
    reservations: Reservations,
    fault: Mutex<Option<String>>,
    keeps_history: bool,
    /// Otherwise only values that have proved to be shared stay in memory.
    keeps_everything: bool,
}

impl Cache {
    /// A cache that lasts as long as this value.
    pub fn in_memory() -> Self {
        Self {
            disk: None,
            memory: Mutex::new(Memory::new(DEFAULT_MEMORY_BYTES)),
            reservations: Reservations::default(),
            fault: Mutex::default(),
            keeps_history: true,
            keeps_everything: true,
        }
    }

    /// A cache that is also kept in `folder`, which is made when first needed.
    pub fn on_disk(folder: impl Into<PathBuf>) -> Self {
        Self {
            disk: Some(Disk::new(expand_home(folder.into()))),
            ..Self::in_memory()
        }
    }

    /// The cache that every host shares: in the folder that `KINEGRAPH_CACHE` names, or else in the user's own.
    pub fn of_user() -> Self {
        let chosen = env::var_os("KINEGRAPH_CACHE")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let usual = || Some(dirs::cache_dir()?.join("kinegraph").join("results"));
        chosen.or_else(usual).map_or_else(Self::in_memory, Self::on_disk)
    }

    /// Holds about this many bytes in memory, instead of 256 MiB.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self {
            memory: Mutex::new(Memory::new(bytes)),
            ..self
        }
    }

    /// Suits it to evaluating many variations of one graph file. The file's last run is neither read nor kept, so a
    /// report cannot say what changed, and only values that are used again and again stay in memory.
    pub fn for_batch(self) -> Self {
        let keeps_everything = self.disk.is_none();
        Self {
            keeps_history: false,
            keeps_everything,
            ..self.with_memory_limit(BATCH_MEMORY_BYTES)
        }
    }

    /// Where it is kept, unless that is only in memory.
    pub fn folder(&self) -> Option<&Path> {
        self.disk.as_ref().map(|disk| &*disk.folder)
    }

    /// Why something could not be stored since the last call, if anything could not.
    pub fn take_fault(&self) -> Option<String> {
        lock(&self.fault).take()
    }

    pub(crate) fn value(&self, value_type: &ValueType, digest: Digest) -> Option<Arc<Hashed>> {
        let remembered = lock(&self.memory).get(Shelf::Values, digest);
        let is_remembered = remembered.is_some();
        let value = remembered.or_else(|| {
            let bytes = self.disk.as_ref()?.read_blob(digest)?;
            value_type
                .thaw(digest, &bytes, &|value_type, digest| self.value(value_type, digest))
                .ok()
        })?;
        if self.keeps_everything || is_remembered || self.was_loaded_before(digest) {
            self.keep(&value);
        }
        Some(value)
    }

    /// Leaves a mark in the value's place in memory.
    fn was_loaded_before(&self, digest: Digest) -> bool {
        let mut memory = lock(&self.memory);
        let is_marked = memory.get::<()>(Shelf::Values, digest).is_some();
        memory.insert(Shelf::Values, digest, Arc::new(()), 0);
        is_marked
    }

    /// Takes a new value.
    pub(crate) fn remember(&self, value: &Arc<Hashed>) {
        if self.keeps_new_items() {
            self.keep(value);
        }
    }

    /// Even a batch keeps them in memory once the disk has failed.
    fn keeps_new_items(&self) -> bool {
        self.keeps_everything || lock(&self.fault).is_some()
    }

    /// Keeps a value in memory, with those that it refers to, since it holds them alive.
    fn keep(&self, value: &Arc<Hashed>) {
        value.parts.iter().for_each(|part| self.keep(part));
        lock(&self.memory).insert(Shelf::Values, value.digest, value.clone(), value.size);
    }

    /// Newest first.
    pub(crate) fn entries(&self, key: Digest) -> Arc<Vec<Entry>> {
        self.load(Shelf::Entries, key)
    }

    /// Blobs go first, so that an entry never names a value that has yet to be written.
    pub(crate) fn store(&self, key: Digest, entry: &Entry, blobs: &Blobs) {
        if let Some(disk) = &self.disk {
            self.note_fault(
                blobs
                    .iter()
                    .try_for_each(|(digest, bytes)| disk.write_blob(*digest, bytes)),
            );
        }
        let older = self.entries(key);
        let older = older.iter().filter(|old| old.reads != entry.reads);
        let entries: Vec<Entry> = [entry]
            .into_iter()
            .chain(older)
            .take(MAX_ENTRIES_PER_KEY)
            .cloned()
            .collect();
        self.save(Shelf::Entries, key, entries);
    }

    pub(crate) fn intermediate(&self, name: Digest, compute: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let _reservation = self.reserve(name);
        if let Some(bytes) = &*self.load::<Option<Vec<u8>>>(Shelf::Intermediates, name) {
            return Ok(bytes.clone());
        }
        let bytes = compute()?;
        self.save(Shelf::Intermediates, name, Some(bytes.clone()));
        Ok(bytes)
    }

    /// Waits until no other thread is computing `key`, and holds them off until the result is dropped.
    pub(crate) fn reserve(&self, key: Digest) -> Reservation<'_> {
        self.reservations.reserve(key)
    }

    fn load<T: serde::de::DeserializeOwned + Default + Send + Sync + 'static>(
        &self,
        shelf: Shelf,
        name: Digest,
    ) -> Arc<T> {
        let remembered = lock(&self.memory).get(shelf, name);
        let read = || {
            let bytes = self.disk.as_ref()?.read_record(shelf, name)?;
            let record: Arc<T> = Arc::new(crate::encoding::take(&mut &bytes[..]).ok()?);
            if self.keeps_everything {
                lock(&self.memory).insert(shelf, name, record.clone(), bytes.len());
            }
            Some(record)
        };
        remembered.or_else(read).unwrap_or_default()
    }

    fn save<T: serde::Serialize + Send + Sync + 'static>(&self, shelf: Shelf, name: Digest, record: T) {
        let mut bytes = Vec::new();
        let encoded = crate::encoding::append(&mut bytes, &record);
        let size = bytes.len();
        if let Some(disk) = &self.disk {
            self.note_fault(encoded.and_then(|()| disk.write_record(shelf, name, bytes)));
        }
        if self.keeps_new_items() {
            lock(&self.memory).insert(shelf, name, Arc::new(record), size);
        }
    }

    fn note_fault(&self, result: Result<()>) {
        if let Err(error) = result {
            *lock(&self.fault) = Some(error.to_string());
        }
    }
}

/// What names a graph file's history.
pub(crate) fn graph_identity(graph_file: &Path) -> Digest {
    Digest::of(real_path(graph_file).as_os_str().as_encoded_bytes())
}
