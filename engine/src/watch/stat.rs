//! What the file system says of a file without reading it.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// FAT keeps times to two seconds.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stat {
    length: u64,
    modified: Option<SystemTime>,
    /// Tells a file from one that was renamed over it with its time kept.
    created: Option<SystemTime>,
}

impl Stat {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok()?;
        Some(Self {
            length: found.len(),
            modified: found.modified().ok(),
            created: found.created().ok(),
        })
    }

    /// Whether another write now would be sure to change the stat.
    pub fn is_settled(&self) -> bool {
        let age = self
            .modified
            .map(|modified| modified.elapsed().unwrap_or_else(|ahead| ahead.duration()));
        age.is_some_and(|age| age > COARSEST_CLOCK)
    }
}
