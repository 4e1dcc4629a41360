//! Writing files so that no reader, and no crash, ever sees half of one.

mod staged;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use staged::{Staged, open_named};

use crate::real_path;

/// Well within every system's limit on open files.
const MOST_OPEN: usize = 32;

/// Replaces or creates one of the user's files, making its folders. A file that is already right is left alone, and
/// one that is read-only is refused. When this returns the file outlasts a power cut. The error names the file.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let real = real_path(path);
    let new_folders = real.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
    write_together([(path.to_path_buf(), bytes)])?;
    for folder in real.ancestors().skip(1).take(1 + new_folders) {
        // Windows and some network disks cannot flush a folder.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
    }
    Ok(())
}

/// For a node's files. None is replaced until all have reached the disk. A power cut may bring an old one back, which
/// the next run notices, so their folders are not waited for.
pub(crate) fn write_together<'a>(files: impl IntoIterator<Item = (PathBuf, &'a [u8])>) -> io::Result<()> {
    let named = |path: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    };
    let mut staged = Vec::new();
    for (path, bytes) in files {
        // Renaming over a symbolic link would replace the link instead of the file.
        let target = real_path(&path);
        if let Some(new) = stage(&target, bytes, staged.len() < MOST_OPEN).map_err(|error| named(&path, error))? {
            staged.push((new, target, path));
        }
    }
    staged
        .into_iter()
        .try_for_each(|(new, target, path)| new.replace(&target).map_err(|error| named(&path, error)))
}

/// For the cache, whose files are verified when read and so need not wait for the disk.
pub(crate) fn write_disposable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    let mut temporary = open_named(folder_of(path))?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.persist(path)?;
    Ok(())
}

/// `None` if the file is already right.
fn stage(path: &Path, bytes: &[u8], nameless: bool) -> io::Result<Option<Staged>> {
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        if !old.is_file() {
            return Err(io::Error::other("something that is not a file has that name"));
        }
        if old.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|content| content == bytes) {
            return Ok(None);
        }
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
    }
    Staged::new(folder_of(path), bytes, old.map(|old| old.permissions()), nameless).map(Some)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Makes those who read, change and save files in one folder take turns, so that no edit is lost. It is held until it
/// is dropped or the process ends. Where folders cannot be locked, as on Windows and some network disks, it does
/// nothing.
pub struct FolderLock {
    _folder: Option<File>,
}

impl FolderLock {
    /// Waits for the folder that `file` is really in.
    pub fn around(file: &Path) -> Self {
        let folder = File::open(folder_of(&real_path(file))).ok();
        Self {
            _folder: folder.filter(|folder| folder.lock().is_ok()),
        }
    }
}
