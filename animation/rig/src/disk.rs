//! Putting takes and recordings on the disk, so that no kill, full disk or power cut leaves half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Makes a file that appears whole, and gives it open at its end. It fails with `AlreadyExists` rather than replace one.
pub(crate) fn create(path: &Path, text: &str) -> io::Result<File> {
    let file = match create_unseen(path, text) {
        Some(file) => file?,
        None => stage(path, text)?.persist_noclobber(path)?,
    };
    flush_folders(path);
    Ok(file)
}

/// Changes a file's text in one step, and keeps its permissions.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let permissions = fs::metadata(path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let staged = stage(&target, text)?;
    staged.as_file().set_permissions(permissions)?;
    staged.persist(&target)?;
    flush_folders(&target);
    Ok(())
}

/// Waits for others who add or change takes there. `None` on a disk that has no locks.
pub(crate) fn lock(folder: &Path) -> Option<File> {
    lockable(here_if_empty(folder))
        .ok()
        .filter(|handle| handle.lock().is_ok())
}

#[cfg(not(windows))]
fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder. A file outside it stands for it, so that nothing is left among the takes.
#[cfg(windows)]
fn lockable(folder: &Path) -> io::Result<File> {
    let name = blake3::hash(fs::canonicalize(folder)?.as_os_str().as_encoded_bytes()).to_hex();
    let path = std::env::temp_dir().join(format!("kinegraph-{}.lock", &name[..16]));
    File::options().create(true).write(true).truncate(false).open(path)
}

pub(crate) fn here_if_empty(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

fn folder_of(path: &Path) -> &Path {
    here_if_empty(path.parent().unwrap_or(path))
}

fn fill(mut file: &File, text: &str) -> io::Result<()> {
    file.write_all(text.as_bytes()).and_then(|()| file.sync_all())
}

/// The text under a hidden name beside `path`.
fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let staged = tempfile::Builder::new()
        .prefix(".take")
        .make_in(folder_of(path), |it| File::create_new(it))?;
    fill(staged.as_file(), text).map(|()| staged)
}

/// Writes the file before it has any name, so that not even a hidden one is left by a kill. `None` where the system
/// cannot.
#[cfg(target_os = "linux")]
fn create_unseen(path: &Path, text: &str) -> Option<io::Result<File>> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, OFlags};
    let opened = rustix::fs::open(
        folder_of(path),
        OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC,
        0o666.into(),
    );
    let file = File::from(opened.ok()?);
    if let Err(error) = fill(&file, text) {
        return Some(Err(error));
    }
    let unseen = format!("/proc/self/fd/{}", file.as_raw_fd());
    rustix::fs::linkat(CWD, unseen, CWD, path, AtFlags::SYMLINK_FOLLOW)
        .ok()
        .map(|()| Ok(file))
}

#[cfg(not(target_os = "linux"))]
fn create_unseen(_: &Path, _: &str) -> Option<io::Result<File>> {
    None
}

/// The file's folder may be new too. Windows and some network disks cannot flush a folder.
fn flush_folders(path: &Path) {
    for folder in path.ancestors().skip(1).take(2) {
        File::open(here_if_empty(folder))
            .and_then(|folder| folder.sync_all())
            .ok();
    }
}
