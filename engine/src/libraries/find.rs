//! Which files a plugin path stands for.

use std::collections::BTreeMap;
use std::env::consts::DLL_EXTENSION;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// The path itself and, for a crate, the folders that Cargo builds into.
pub(super) fn places(path: &Path) -> Vec<PathBuf> {
    let profiles = if path.join("Cargo.toml").is_file() {
        &["debug", "release"][..]
    } else {
        &[]
    };
    [path.to_owned()]
        .into_iter()
        .chain(profiles.iter().map(|profile| path.join("target").join(profile)))
        .collect()
}

/// Each library by its file's name. Where a crate has both builds, it is the later one.
pub(super) fn libraries(path: &Path) -> BTreeMap<OsString, PathBuf> {
    let is_library = |file: &PathBuf| {
        let is_hidden = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden
            && file
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case(DLL_EXTENSION))
            && file.is_file()
    };
    let entries = places(path).into_iter().flat_map(fs::read_dir).flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_library).collect();
    files.extend(path.is_file().then(|| path.to_owned()));
    files.sort_by_cached_key(|file| file.metadata().and_then(|it| it.modified()).ok());
    files
        .into_iter()
        .filter_map(|file| Some((file.file_name()?.to_owned(), file)))
        .collect()
}
