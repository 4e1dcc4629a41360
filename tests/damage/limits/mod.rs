//! Input past a limit, or that lies about its size, gets a clear error from a program that has 1 GB of address space.

mod files;
mod graphs;
mod packed;
mod scenes;

use std::process::Command;

use super::graph_of;
use super::sweep::PANICKED;
use crate::support::{Project, Run};

/// Runs the program under `ulimit -v`. An allocation that fails ends it with a signal, and so with no exit code.
fn capped(project: &Project, arguments: &[&str]) -> Run {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        "ulimit -v 1000000 && exec timeout 60 \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_kinegraph"),
    ]);
    shell
        .args(arguments)
        .current_dir(project.path(""))
        .env("KINEGRAPH_CACHE", project.cache());
    let run = Run::from(shell.output().unwrap());
    assert!(
        !run.stdout.contains(PANICKED) && !run.stderr.contains(PANICKED),
        "{run:?}"
    );
    run
}

fn run_capped(project: &Project, nodes: &str) -> Run {
    project.write("graph.toml", graph_of(nodes));
    capped(project, &["run", "graph.toml"])
}

/// Import and `inspect` both refuse the file, naming it and saying `words`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let project = Project::new();
    project.write(name, bytes);
    run_capped(&project, &format!("a = {{ type = 'Import', path = '{name}' }}"))
        .exits(1)
        .says(name)
        .says(words);
    capped(&project, &["inspect", name]).exits(1).says(name).says(words);
}

#[test]
fn ordinary_work_fits_under_the_cap() {
    let project = super::with_frozen(&["rig-1/figure.bvh"]);
    let mut nodes = "step = { type = 'Import', path = 'figure.bvh' }
        hero = { type = 'Character' }
        moved = { type = 'Retarget', clip = 'step', character = 'hero' }
        planted = { type = 'Contact', clip = 'moved' }\n"
        .to_owned();
    for format in ["glb", "fbx", "bvh", "npz"] {
        nodes += &format!("{format} = {{ type = 'Export', clip = 'planted', path = 'out.{format}' }}\n");
    }
    run_capped(&project, &nodes).ok();
}

#[test]
fn the_cap_is_real() {
    let project = Project::new();
    std::fs::File::create(project.path("large.bvh"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    capped(&project, &["inspect", "large.bvh"])
        .exits(1)
        .says("not enough memory");
}
