//! The plugins that the user always wants.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use kinegraph_engine::{Result, expand_home};
use toml_edit::Document;

/// The paths in `KINEGRAPH_PLUGINS`, then those under `plugins` in `kinegraph/settings.toml` in the user's
/// configuration folder.
pub fn user_paths() -> Result<Vec<PathBuf>> {
    // An empty entry would stand for the working folder, which may hold a stranger's files.
    let listed = env::var_os("KINEGRAPH_PLUGINS").unwrap_or_default();
    let mut paths: Vec<PathBuf> = env::split_paths(&listed)
        .filter(|path| !path.as_os_str().is_empty())
        .map(expand_home)
        .collect();
    if let Some(folder) = dirs::config_dir().map(|folder| folder.join("kinegraph")) {
        let file = folder.join("settings.toml");
        paths.extend(read(&file, &folder).map_err(|error| format!("cannot use {}: {error}", file.display()))?);
    }
    Ok(paths)
}

fn read(file: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        bytes => bytes?,
    };
    let document = Document::parse(kinegraph_formats::decode_text(&bytes))?;
    let Some(plugins) = document.get("plugins") else {
        return Ok(Vec::new());
    };
    let list = || plugins.as_array()?.iter().map(|path| path.as_str()).collect();
    let paths: Vec<&str> = (plugins.as_str().map(|only| vec![only]).or_else(list))
        .ok_or("`plugins` must be a list of paths in quotes, like `plugins = ['~/nodes']`")?;
    Ok(paths.into_iter().map(|path| folder.join(expand_home(path))).collect())
}
