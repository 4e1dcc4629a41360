//! Telling other processes that a graph's nodes are running. The system drops a file lock when its holder dies.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use super::disk::Shelf;
use super::{Cache, graph_identity};
use crate::FolderLock;
use crate::digest::Digest;

impl Cache {
    /// Whether any thread or process that shares this cache's folder is running nodes of this graph file now.
    /// Evaluations that may only run effects do not count.
    pub fn is_computing(&self, graph_file: &Path) -> bool {
        let Some(disk) = &self.disk else { return false };
        let path = disk.path(Shelf::Activity, graph_identity(graph_file));
        // Asking takes the lock for a moment, which a second asker would mistake for a run.
        let _turn = FolderLock::around(&path);
        File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Makes [`Cache::is_computing`] true until the file is dropped.
    pub(crate) fn announce(&self, graph: Digest) -> Option<File> {
        let path = self.disk.as_ref()?.path(Shelf::Activity, graph);
        fs::create_dir_all(path.parent()?).ok()?;
        let file = File::options().read(true).append(true).create(true).open(path).ok()?;
        file.lock_shared().ok().map(|()| file)
    }
}
