//! Where a path really leads, however it is spelt.

use std::collections::HashMap;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

/// More dangling links and climbs out of missing folders than this are a loop, or meant to confuse.
const MAX_DETOURS: usize = 40;
/// Each missing folder costs system calls, and no real path is this deep.
const MAX_COMPONENTS: usize = 128;

/// Reads a first folder named `~` as the home folder, as a shell does. `./~` names a folder that is really called so.
pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let from_home = |rest| Some(dirs::home_dir()?.join::<&Path>(rest));
    path.strip_prefix("~")
        .ok()
        .and_then(from_home)
        .unwrap_or_else(|| path.into())
}

/// An absolute path without `.`, `..` or symbolic links. The file need not exist, nor need a link's target.
pub fn real_path(path: &Path) -> PathBuf {
    resolve(path)
        .or_else(|| path::absolute(path).ok())
        .unwrap_or_else(|| path.into())
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let mut path = path::absolute(Path::new(".").join(path)).ok()?;
    for _ in 0..MAX_DETOURS {
        if path.components().nth(MAX_COMPONENTS).is_some() {
            return None;
        }
        let (existing, mut real) = path.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
        let mut missing = path.strip_prefix(existing).ok()?.components();
        if let Some(target) = missing
            .clone()
            .next()
            .and_then(|first| fs::read_link(real.join(first)).ok())
        {
            real.push(target);
            missing.next();
        } else {
            loop {
                match missing.next() {
                    None => return Some(real),
                    Some(Component::ParentDir) => break,
                    Some(name) => real.push(name),
                }
            }
            real.pop();
        }
        real.extend(missing);
        path = real;
    }
    None
}

/// What hard links to one file share, as do its spellings on a disk that ignores case.
pub(super) type Inode = (u64, u64);

#[cfg(unix)]
pub(super) fn inode(metadata: &fs::Metadata) -> Option<Inode> {
    use std::os::unix::fs::MetadataExt;
    // Some network file systems give every file the number 0.
    (metadata.ino() != 0).then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub(super) fn inode(_: &fs::Metadata) -> Option<Inode> {
    None
}

/// A file that may or may not exist.
pub(super) struct Location {
    pub real: PathBuf,
    pub metadata: Option<fs::Metadata>,
}

impl Location {
    /// `None` if its links cannot be followed to their end.
    pub fn of(path: &Path) -> Option<Self> {
        resolve(path).map(|real| Self {
            metadata: fs::metadata(&real).ok(),
            real,
        })
    }

    /// The same for every spelling of the path.
    pub fn identity(&self) -> PathBuf {
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        if ignores_case {
            self.real.to_string_lossy().to_lowercase().into()
        } else {
            self.real.clone()
        }
    }
}

/// Locates many files at one system call each, by resolving each folder once.
#[derive(Default)]
pub(super) struct Locator(HashMap<PathBuf, Option<PathBuf>>);

impl Locator {
    pub fn locate(&mut self, path: &Path) -> Option<Location> {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return Location::of(path);
        };
        let real = self
            .0
            .entry(folder.into())
            .or_insert_with(|| resolve(folder))
            .as_ref()?
            .join(name);
        match fs::symlink_metadata(&real).ok() {
            Some(link) if link.is_symlink() => Location::of(&real),
            metadata => Some(Location { real, metadata }),
        }
    }
}

/// How a graph in `folder`, a real path, names a file that was given relative to the working folder. An absolute path
/// stays so unless it is inside `folder`.
pub fn seen_from(folder: &Path, path: &Path) -> crate::Result<String> {
    // The file itself may be a symbolic link, whose name tells its format.
    let real = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => real_path(path),
    };
    let common = folder
        .components()
        .zip(real.components())
        .take_while(|(left, right)| left == right)
        .count();
    let seen: PathBuf = if common == 0 || path.is_absolute() && !real.starts_with(folder) {
        real
    } else {
        folder
            .components()
            .skip(common)
            .map(|_| Component::ParentDir)
            .chain(real.components().skip(common))
            .collect()
    };
    // In a graph, a bare `~` would be the home folder.
    let seen = if seen.starts_with("~") {
        Path::new(".").join(seen)
    } else {
        seen
    };
    let text = seen
        .to_str()
        .ok_or_else(|| format!("a graph cannot name {}, which is not Unicode", path.display()))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}
