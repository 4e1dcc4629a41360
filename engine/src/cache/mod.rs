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
mod trim;

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};

use disk::{Disk, Shelf};
pub(crate) use history::{History, Record};
pub use inventory::Amount;
use memory::Memory;
pub(crate) use record::{Entry, Recipe};

use crate::digest::Digest;
use crate::value::{Blobs, Hashed};
use crate::{Result, ValueType, lock, real_path};

const DEFAULT_MEMORY_BYTES: usize = 256 << 20;

/// Entries under one key differ in the files that the node discovered as it ran.
const MOST_ENTRIES_A_KEY: usize = 8;

/// Results of earlier evaluations. Any number of threads and processes may share one.
pub struct Cache {
    disk: Option<Disk>,
    memory: Mutex<Memory>,
    computing: Mutex<HashSet<Digest>>,
    computed: Condvar,
    fault: Mutex<Option<String>>,
    keeps_history: bool,
}

impl Cache {
    /// A cache that lasts as long as this value.
    pub fn in_memory() -> Self {
        Self {
            disk: None,
            memory: Mutex::new(Memory::new(DEFAULT_MEMORY_BYTES)),
            computing: Mutex::default(),
            computed: Condvar::new(),
            fault: Mutex::default(),
            keeps_history: true,
        }
    }

    /// A cache that is also kept in `folder`, which is made when first needed.
    pub fn on_disk(folder: impl Into<PathBuf>) -> Self {
        Self { disk: Some(Disk::new(folder.into())), ..Self::in_memory() }
    }

    /// The cache that every host shares: in the folder that `KINEGRAPH_CACHE` names, or else in the user's own.
    pub fn of_user() -> Self {
        let chosen = env::var_os("KINEGRAPH_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let usual = || Some(dirs::cache_dir()?.join("kinegraph").join("results"));
        chosen.or_else(usual).map_or_else(Self::in_memory, Self::on_disk)
    }

    /// Holds about this many bytes in memory, instead of 256 MiB.
    pub fn with_memory_limit(self, bytes: usize) -> Self {
        Self { memory: Mutex::new(Memory::new(bytes)), ..self }
    }

    /// Neither reads nor keeps each graph file's last run, for evaluating many variations of one file. Results are
    /// found as before, but a report cannot say what changed.
    pub fn without_history(self) -> Self {
        Self { keeps_history: false, ..self }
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
        let value = remembered.or_else(|| {
            let bytes = self.disk.as_ref()?.read_blob(digest)?;
            value_type.thaw(digest, &bytes, &|value_type, digest| self.value(value_type, digest)).ok()
        })?;
        self.remember(&value);
        Some(value)
    }

    /// Keeps a value in memory, with those that it refers to, since it holds them alive.
    pub(crate) fn remember(&self, value: &Arc<Hashed>) {
        value.parts.iter().for_each(|part| self.remember(part));
        lock(&self.memory).insert(Shelf::Values, value.digest, value.clone(), value.size);
    }

    /// Newest first.
    pub(crate) fn entries(&self, key: Digest) -> Arc<Vec<Entry>> {
        self.load(Shelf::Entries, key)
    }

    /// Blobs go first, so that an entry never names a value that has yet to be written.
    pub(crate) fn store(&self, key: Digest, entry: &Entry, blobs: &Blobs) {
        if let Some(disk) = &self.disk {
            self.note_fault(blobs.iter().try_for_each(|(digest, bytes)| disk.write_blob(*digest, bytes)));
        }
        let older = self.entries(key);
        let older = older.iter().filter(|old| old.reads != entry.reads);
        let entries: Vec<Entry> = [entry].into_iter().chain(older).take(MOST_ENTRIES_A_KEY).cloned().collect();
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
        let mut computing = lock(&self.computing);
        while !computing.insert(key) {
            computing = self.computed.wait(computing).unwrap_or_else(std::sync::PoisonError::into_inner);
        }
        Reservation { cache: self, key }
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
            lock(&self.memory).insert(shelf, name, record.clone(), bytes.len());
            Some(record)
        };
        remembered.or_else(read).unwrap_or_default()
    }

    fn save<T: serde::Serialize + Send + Sync + 'static>(&self, shelf: Shelf, name: Digest, record: T) {
        let mut bytes = Vec::new();
        let encoded = crate::encoding::append(&mut bytes, &record);
        lock(&self.memory).insert(shelf, name, Arc::new(record), bytes.len());
        if let Some(disk) = &self.disk {
            self.note_fault(encoded.and_then(|()| disk.write_record(shelf, name, bytes)));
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

pub(crate) struct Reservation<'a> {
    cache: &'a Cache,
    key: Digest,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        lock(&self.cache.computing).remove(&self.key);
        self.cache.computed.notify_all();
    }
}
