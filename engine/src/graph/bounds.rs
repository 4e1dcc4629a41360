//! Where a graph may write. Nothing in a graph file can widen it.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use super::paths::{Location, expand_home, real_path};
use super::{GraphFile, folder_of};

/// Further folders, listed as in `PATH`.
const VARIABLE: &str = "KINEGRAPH_ALLOW_WRITE";

#[derive(Default)]
pub(super) struct Bounds {
    /// Real paths.
    folders: Vec<PathBuf>,
    /// By node: the real paths that the user chose for it.
    chosen: HashMap<String, Vec<PathBuf>>,
}

impl Bounds {
    pub fn of(file: &GraphFile) -> Self {
        // Containers, services and desktop launchers start programs in `/`, where "below" would mean everywhere.
        let working = env::current_dir().ok().filter(|folder| folder.parent().is_some());
        let listed = env::var_os(VARIABLE).unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
        let folders = [folder_of(file.path()).into()]
            .into_iter()
            .chain(working)
            .chain(listed.map(expand_home));
        let folders = folders
            .map(|folder: PathBuf| real_path(&folder))
            .chain(file.writable.iter().cloned());
        Self {
            folders: folders.collect(),
            chosen: HashMap::new(),
        }
    }

    /// Lets one node write at or below `path`.
    pub fn choose(&mut self, node: &str, path: &Path) {
        self.chosen.entry(node.into()).or_default().push(real_path(path));
    }

    /// Refuses a file or folder that is out of bounds. The error completes the sentence "`node` ...".
    pub fn admit(&self, node: &str, path: &Path, location: Option<Location>) -> Result<Location, String> {
        let location = location.ok_or_else(|| format!("cannot write {}: it leads nowhere", path.display()))?;
        let mut allowed = self.folders.iter().chain(self.chosen.get(node).into_iter().flatten());
        if allowed.any(|folder| location.real.starts_with(folder)) {
            return Ok(location);
        }
        Err(format!(
            "would write {}, which is outside the graph's folder and the working folder. If you trust the graph, \
             allow that folder with --allow-write DIR or {VARIABLE}",
            location.real.display()
        ))
    }

    /// Like [`Bounds::admit`]. It also refuses a link to another kind of file, by which text of the graph's choosing
    /// could end up in a script.
    pub fn admit_file(&self, node: &str, path: &Path, location: Option<Location>) -> Result<Location, String> {
        let location = self.admit(node, path, location)?;
        let [given, real] = [path, &location.real].map(|path| path.extension().unwrap_or_default());
        if given.eq_ignore_ascii_case(real) {
            return Ok(location);
        }
        let link = path.display();
        let target = location.real.display();
        Err(format!(
            "would write {link}, which is a link to another kind of file, {target}; remove the link"
        ))
    }
}
