//! What becomes of the files that are where a graph writes.

mod home;
mod keeping;
mod packs;
mod split;
mod stamps;

use std::fs;

use kinegraph_formats::Format;
use kinegraph_motion::{Beat, Clip};

use crate::formats::fixtures::{stride, write};
use crate::support::{Project, Run};

const GRAPH: &str = "format = 1
[nodes]
source = { type = 'Import', path = 'in.glb' }
out = { type = 'Export', clip = 'source', path = 'out/shot.glb' }
";

/// It has `graph.toml`, and an `in.glb` with the beats `walk` and `jump`.
fn project() -> Project {
    let project = Project::new();
    project.write("graph.toml", GRAPH);
    give_beats(&project, &["walk", "jump"]);
    project
}

fn give_beats(project: &Project, names: &[&str]) {
    let beat = |(index, &name): (usize, &&str)| Beat::new(name, 10 * index..10 * index + 10);
    let beats = names.iter().enumerate().map(beat).collect();
    project.write("in.glb", write(&Clip { beats, ..stride() }, Format::Gltf));
}

/// Runs the graph with an empty cache, as in a fresh checkout.
fn run(project: &Project, assignments: &[&str]) -> Run {
    let mut command = project.command(&["run", "graph.toml", "--json"]);
    command.args(assignments.iter().flat_map(|assignment| ["--set", assignment]));
    let cache = tempfile::tempdir().unwrap();
    Run::from(command.env("KINEGRAPH_CACHE", cache.path()).output().unwrap()).ok()
}

/// The names in `out`, sorted.
fn outputs(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.path("out")).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Changes one byte in the middle of a file, and gives the result.
fn edit(project: &Project, path: &str) -> Vec<u8> {
    let mut bytes = project.read(path);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    project.write(path, &bytes);
    bytes
}
