//! Batches, and the cache commands. `tests/slurm/run` tries a real Slurm.

mod cache;
mod clashes;
mod folders;
mod models;
mod rows;
#[cfg(unix)]
mod scripts;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Project, Run, repository};

const GRAPH: &str = r#"format = 1
[nodes]
jog = { type = "Import", path = "jog.bvh" }
flipped = { type = "Mirror", clip = "jog" }
cut = { type = "Trim", clip = "flipped" }
out = { type = "Export", clip = "cut", path = "out/clip.bvh" }
"#;

/// It has `jog.bvh`, of 45 frames at 30 fps, and `graph.toml`.
fn project() -> Project {
    let project = Project::new();
    project.copy(repository().join("graphs/clips/jog.bvh"), "jog.bvh");
    project.write("graph.toml", GRAPH);
    project
}

/// A table whose rows each cut the jog differently, into `out/N.bvh`.
fn cuts(rows: usize) -> String {
    let row = |row| {
        format!(
            "{},{},out/{row}.bvh\n",
            (row % 10) as f64 / 30.0,
            (20 + row / 10) as f64 / 30.0
        )
    };
    format!("cut.start,cut.end,out.path\n{}", String::from_iter((0..rows).map(row)))
}

/// Saves `table` as `rows.csv`, and runs `graph.toml` on it with `--json`.
fn batch(project: &Project, table: impl AsRef<[u8]>, more: &[&str]) -> Run {
    project.write("rows.csv", table);
    project.kinegraph(&[&["batch", "graph.toml", "rows.csv", "--json"], more].concat())
}

fn rows(run: &Run) -> Vec<Value> {
    run.json()["rows"].as_array().unwrap().clone()
}

fn statuses(run: &Run) -> Vec<String> {
    rows(run)
        .iter()
        .map(|row| row["status"].as_str().unwrap().into())
        .collect()
}

/// In how many rows a node ran.
fn runs(run: &Run, node: &str) -> usize {
    rows(run)
        .iter()
        .filter(|row| row["nodes"][node]["status"] == "ran")
        .count()
}

/// Every file below a folder, by its relative path.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        match entry.path().is_dir() {
            true => found.extend(
                files(&entry.path())
                    .into_iter()
                    .map(|(path, bytes)| (name.join(path), bytes)),
            ),
            false => drop(found.insert(name, fs::read(entry.path()).unwrap())),
        }
    }
    found
}

fn outputs(project: &Project) -> BTreeMap<PathBuf, Vec<u8>> {
    files(&project.path("out"))
}
