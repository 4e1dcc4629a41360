//! Files that are damaged, too large or made to do harm. `fuzz/` searches for more.

#[cfg(unix)]
mod confinement;
mod formats;
mod hour;
mod kept;
#[cfg(target_os = "linux")]
mod limits;
mod models;
mod sweep;

use crate::support::{Project, repository};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(repository().join("tests/damage/samples").join(name)).unwrap()
}

/// A project with these files of `tests/frozen`, all in one folder.
fn with_frozen(paths: &[&str]) -> Project {
    let project = Project::new();
    for path in paths {
        project.copy(
            repository().join("tests/frozen").join(path),
            path.rsplit('/').next().unwrap(),
        );
    }
    project
}

/// The text of a graph, from one inline table for each node.
fn graph_of(nodes: &str) -> String {
    format!("format = 1\n[nodes]\n{nodes}\n")
}
