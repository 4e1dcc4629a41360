//! Writing files so that no reader, and no crash, ever sees half of one.

mod keep;
mod staged;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use keep::must_keep;
use keep::{IsOwn, keep_beside};
use staged::{Staged, open_named};

use crate::real_path;

/// Well within every system's limit on open files.
const MAX_OPEN: usize = 32;

/// Replaces or creates one of the user's files, making its folders. A file that is already right is left alone, and
/// one that is read-only is refused. When this returns the file outlasts a power cut. The error names the file.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_durably(path, bytes, None).map(drop)
}

/// Like [`write_atomically`], but a file whose content `is_own` rejects is first kept as `NAME.kept-N.EXT`, which
/// this gives.
pub fn write_keeping(path: &Path, bytes: &[u8], is_own: IsOwn) -> io::Result<Option<PathBuf>> {
    write_durably(path, bytes, Some(is_own))
}

fn write_durably(path: &Path, bytes: &[u8], is_own: Option<IsOwn>) -> io::Result<Option<PathBuf>> {
    let real = real_path(path);
    let new_folders = real.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
    let mut kept = write_together([(path.to_path_buf(), bytes)], is_own)?;
    for folder in real.ancestors().skip(1).take(1 + new_folders) {
        // Windows and some network disks cannot flush a folder.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
    }
    Ok(kept.pop().map(|kept| kept.to))
}

/// A file that was in the way, and where it is now.
pub(crate) struct Kept {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// For a node's files. None is replaced until all have reached the disk. A power cut may bring an old one back, which
/// the next run notices, so their folders are not waited for. Without `is_own`, no file is kept.
pub(crate) fn write_together<'a>(
    files: impl IntoIterator<Item = (PathBuf, &'a [u8])>,
    is_own: Option<IsOwn>,
) -> io::Result<Vec<Kept>> {
    let named = |path: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    };
    let mut staged = Vec::new();
    for (path, bytes) in files {
        // Renaming over a symbolic link would replace the link instead of the file.
        let target = real_path(&path);
        if let Some(new) = stage(&target, bytes, staged.len() < MAX_OPEN).map_err(|error| named(&path, error))? {
            staged.push((new, target, path));
        }
    }
    let mut kept = Vec::new();
    for (new, target, path) in staged {
        if is_own.is_some_and(|is_own| must_keep(&target, is_own)) {
            let name = keep_beside(&target).map_err(|error| named(&path, error))?;
            let beside = if path.is_symlink() { &target } else { &path };
            kept.push(Kept {
                to: beside.with_file_name(name),
                from: path.clone(),
            });
        }
        new.replace(&target).map_err(|error| named(&path, error))?;
    }
    Ok(kept)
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
