//! Listing the cache's files. Its folder may be one of the user's, so only paths that the cache would make are its own.

use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Cache;
use super::disk::{Disk, Shelf};
use crate::Result;
use crate::digest::Digest;

/// Activity files are left out: they are empty, and another process may be about to lock one.
const SHELVES: [Shelf; 4] = [Shelf::Values, Shelf::Entries, Shelf::Intermediates, Shelf::Histories];

/// So much of a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    /// How many files.
    pub files: u64,
    /// The sum of their lengths.
    pub bytes: u64,
}

impl<'a> FromIterator<&'a Amount> for Amount {
    fn from_iter<I: IntoIterator<Item = &'a Amount>>(amounts: I) -> Self {
        let add = |sum: Self, it: &Self| Self {
            files: sum.files + it.files,
            bytes: sum.bytes + it.bytes,
        };
        amounts.into_iter().fold(Self::default(), add)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Stored(Shelf, Digest),
    /// Being written, or left by a process that died.
    Temporary,
}

pub(super) struct Item {
    pub role: Role,
    pub path: PathBuf,
    pub amount: Amount,
    pub modified: SystemTime,
}

impl Cache {
    /// What the folder holds, by kind: `values`, `entries`, `intermediates`, `histories` and `temporary`.
    pub fn holdings(&self) -> Result<Vec<(&'static str, Amount)>> {
        let items = self.disk.as_ref().map(Disk::items).transpose()?.unwrap_or_default();
        let kind = |item: &Item| match item.role {
            Role::Stored(shelf, _) => shelf.name(),
            Role::Temporary => "temporary",
        };
        let amount = |name| {
            items
                .iter()
                .filter(|item| kind(item) == name)
                .map(|item| &item.amount)
                .collect()
        };
        let kinds = SHELVES.map(Shelf::name).into_iter().chain(["temporary"]);
        Ok(kinds.map(|name| (name, amount(name))).collect())
    }
}

impl Disk {
    /// Links below a shelf are neither listed nor followed.
    pub fn items(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for shelf in SHELVES {
            for (group, folder) in listing(&self.shelf_folder(shelf))? {
                if group.len() != 2 || !is_hex(&group) || !folder.file_type().is_ok_and(|kind| kind.is_dir()) {
                    continue;
                }
                for (name, file) in listing(&folder.path())? {
                    let role = match blake3::Hash::from_hex(format!("{group}{name}"))
                        .ok()
                        .filter(|_| is_hex(&name))
                    {
                        Some(hash) => Role::Stored(shelf, hash.into()),
                        None if name.starts_with(".kinegraph-") && name.ends_with(".tmp") => Role::Temporary,
                        None => continue,
                    };
                    let Some(metadata) = file.metadata().ok().filter(fs::Metadata::is_file) else {
                        continue;
                    };
                    let amount = Amount {
                        files: 1,
                        bytes: metadata.len(),
                    };
                    items.push(Item {
                        role,
                        path: file.path(),
                        amount,
                        modified: metadata.modified()?,
                    });
                }
            }
        }
        Ok(items)
    }
}

fn is_hex(name: &str) -> bool {
    name.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// Anything may vanish meanwhile.
fn listing(folder: &Path) -> Result<Vec<(String, DirEntry)>> {
    match fs::read_dir(folder) {
        Ok(entries) => Ok(entries
            .flatten()
            .filter_map(|it| Some((it.file_name().into_string().ok()?, it)))
            .collect()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(Vec::new()),
        Err(error) => Err(format!("cannot read the cache's folder {}: {error}", folder.display()).into()),
    }
}
