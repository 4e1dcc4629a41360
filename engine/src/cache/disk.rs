//! The cache's files. Each is written whole by a rename and verified when read, so processes need no locks.
//! A file's modification time is when it was last used.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::Result;
use crate::atomic::write_disposable;
use crate::digest::Digest;

/// Below the cache's folder, which may be one of the user's. Builds share it: their keys differ.
const SUBFOLDER: &str = "v2";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Shelf {
    Values,
    Entries,
    Intermediates,
    Histories,
    Activity,
}

impl Shelf {
    /// Its folder's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Values => "values",
            Self::Entries => "entries",
            Self::Intermediates => "intermediates",
            Self::Histories => "histories",
            Self::Activity => "activity",
        }
    }
}

pub(super) struct Disk {
    pub folder: PathBuf,
}

impl Disk {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// A blob's name is its checksum.
    pub fn read_blob(&self, digest: Digest) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(Shelf::Values, digest))
            .ok()
            .filter(|bytes| Digest::of(bytes) == digest);
        bytes.inspect(|_| self.touch(Shelf::Values, digest))
    }

    /// The values that a blob refers to, from its trailer. They are not verified, and this is no use of the blob.
    pub fn peek_parts(&self, digest: Digest) -> Option<Vec<Digest>> {
        let mut file = File::open(self.path(Shelf::Values, digest)).ok()?;
        let mut count = [0; 4];
        let end = file.seek(SeekFrom::End(-4)).ok()?;
        file.read_exact(&mut count).ok()?;
        let length = u64::from(u32::from_le_bytes(count)) * blake3::OUT_LEN as u64;
        file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
        let mut bytes = vec![0; length as usize];
        file.read_exact(&mut bytes).ok()?;
        Some(bytes.as_chunks().0.iter().copied().map(Digest).collect())
    }

    pub fn write_blob(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        self.write(Shelf::Values, digest, bytes)
    }

    pub fn read_record(&self, shelf: Shelf, name: Digest) -> Option<Vec<u8>> {
        self.peek_record(shelf, name).inspect(|_| self.touch(shelf, name))
    }

    /// A record ends with a checksum of its name and content, so one that was moved is as bad as one that was cut.
    pub fn peek_record(&self, shelf: Shelf, name: Digest) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(shelf, name)).ok()?;
        let stored = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
        (checksum(name, &bytes) == stored[..]).then_some(bytes)
    }

    pub fn write_record(&self, shelf: Shelf, name: Digest, mut bytes: Vec<u8>) -> Result<()> {
        bytes.extend(checksum(name, &bytes).as_bytes());
        self.write(shelf, name, &bytes)
    }

    fn write(&self, shelf: Shelf, name: Digest, bytes: &[u8]) -> Result<()> {
        let write = || write_disposable(&self.path(shelf, name), bytes);
        // Trimming removes empty folders, perhaps the one that was just made for this file.
        let again = |error: io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::AlreadyExists => write(),
            _ => Err(error),
        };
        (write().or_else(again).or_else(again))
            .map_err(|error| format!("cannot write to the cache in {}: {error}", self.folder.display()).into())
    }

    /// Marks a file as used. Access times will not do: most disks are mounted without them.
    pub fn touch(&self, shelf: Shelf, name: Digest) {
        let file = File::options()
            .read(true)
            .append(cfg!(windows))
            .open(self.path(shelf, name));
        file.and_then(|file| file.set_modified(SystemTime::now())).ok();
    }

    pub fn path(&self, shelf: Shelf, name: Digest) -> PathBuf {
        let name = name.to_string();
        let (group, rest) = name.split_at(2);
        self.shelf_folder(shelf).join(Path::new(group).join(rest))
    }

    pub fn shelf_folder(&self, shelf: Shelf) -> PathBuf {
        self.folder.join(SUBFOLDER).join(shelf.name())
    }
}

fn checksum(name: Digest, bytes: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(&name.0, bytes)
}
