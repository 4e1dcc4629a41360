//! Writing files so that no reader, and no crash, ever sees half of one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::real_path;

/// Replaces or creates one of the user's files, making its folders. A file that is already right is left alone, and
/// one that is read-only is refused. The error names the file.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_together([(path.to_path_buf(), bytes)])
}

/// Like [`write_atomically`], but no file is replaced until all have reached the disk.
pub(crate) fn write_together<'a>(files: impl IntoIterator<Item = (PathBuf, &'a [u8])>) -> io::Result<()> {
    let named = |path: &Path, error: io::Error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
    };
    let mut staged = Vec::new();
    for (path, bytes) in files {
        // Renaming over a symbolic link would replace the link instead of the file.
        let target = real_path(&path);
        if let Some(temporary) = stage_durably(&target, bytes).map_err(|error| named(&path, error))? {
            staged.push((temporary.into_temp_path(), target, path));
        }
    }
    staged
        .into_iter()
        .try_for_each(|(temporary, target, path)| temporary.persist(target).map_err(|it| named(&path, it.error)))
}

/// Makes those who read, change and save files in one folder take turns, so that no edit is lost. It is held until it
/// is dropped or the process ends. Where folders cannot be locked, as on Windows and some network disks, it does
/// nothing.
pub struct FolderLock {
    _folder: Option<fs::File>,
}

impl FolderLock {
    /// Waits for the folder that `file` is really in.
    pub fn around(file: &Path) -> Self {
        let folder = real_path(file).parent().and_then(|folder| fs::File::open(folder).ok());
        Self { _folder: folder.filter(|folder| folder.lock().is_ok()) }
    }
}

/// For the cache, whose files are verified when read and so need not wait for the disk.
pub(crate) fn write_disposable(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

/// `None` if the file is already right.
fn stage_durably(path: &Path, bytes: &[u8]) -> io::Result<Option<NamedTempFile>> {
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
    let temporary = stage(path, bytes)?;
    if let Some(old) = old {
        // Some file systems have no permissions to keep.
        temporary.as_file().set_permissions(old.permissions()).ok();
    }
    temporary.as_file().sync_all()?;
    Ok(Some(temporary))
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    // Opening it here gives it ordinary permissions, where `tempfile` would make it private.
    let create = |path: &Path| fs::File::create_new(path);
    let mut temporary = tempfile::Builder::new().prefix(".kinegraph-").suffix(".tmp").make_in(folder, create)?;
    temporary.as_file_mut().write_all(bytes)?;
    Ok(temporary)
}
