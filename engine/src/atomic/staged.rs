//! A file's new content on the disk, waiting to take its name.

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

use crate::lock;

const PREFIX: &str = ".kinegraph-";
const SUFFIX: &str = ".tmp";
/// A temporary file this old is no longer being written, even by a machine whose clock is off.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

pub(super) enum Staged {
    /// It vanishes with the process, so that a kill leaves nothing behind.
    Nameless(File),
    Named(TempPath),
}

impl Staged {
    /// Each nameless file stays open, so a caller with very many must not ask for that.
    pub fn new(folder: &Path, bytes: &[u8], permissions: Option<Permissions>, nameless: bool) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        remove_abandoned(folder);
        let fill = |mut file: &File| {
            file.write_all(bytes)?;
            // Some file systems have no permissions to keep.
            permissions.and_then(|permissions| file.set_permissions(permissions).ok());
            file.sync_all()
        };
        match nameless.then(|| open_nameless(folder)).flatten() {
            Some(file) => fill(&file).map(|()| Self::Nameless(file)),
            None => open_named(folder).and_then(|it| fill(it.as_file()).map(|()| Self::Named(it.into_temp_path()))),
        }
    }

    /// Takes the place of `target` in one step.
    pub fn replace(self, target: &Path) -> io::Result<()> {
        let named = match self {
            Self::Named(named) => named,
            Self::Nameless(file) => match link(&file, target) {
                // Only a rename can replace a file.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    make_named(target.parent().unwrap_or(target), |path| link(&file, path))?.into_temp_path()
                }
                linked => return linked,
            },
        };
        Ok(named.persist(target)?)
    }
}

/// Opening it here gives it ordinary permissions, where `tempfile` would make it private.
pub(super) fn open_named(folder: &Path) -> io::Result<NamedTempFile> {
    make_named(folder, |path| File::create_new(path))
}

fn make_named<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(SUFFIX)
        .make_in(folder, make)
}

/// Clears away what killed processes left. A process looks in each folder once.
fn remove_abandoned(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !lock(&SWEPT).insert(folder.into()) {
        return;
    }
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_ours = file
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_ours && age().is_some_and(|age| age > ABANDONED_AFTER) {
            fs::remove_file(file.path()).ok();
        }
    }
}

#[cfg(target_os = "linux")]
fn open_nameless(folder: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags, open};
    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
    handle(&file).exists().then_some(file)
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(target_os = "linux")]
fn handle(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

#[cfg(not(target_os = "linux"))]
fn open_nameless(_: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
