//! Custom nodes and `--watch`.

mod examples;
mod labels;
mod loading;
mod nodes;
mod rust;
mod session;
mod watch;

use std::env::{self, consts};
use std::process::Command;

use kinegraph_formats::{ReadOptions, read_clip};
use kinegraph_motion::Clip;

use crate::support::{Project, Run, repository};

/// `arm.bvh`, through a node `custom` with these lines, to `out.bvh`.
fn graph(custom: &str) -> String {
    format!(
        "format = 1\n[nodes.arm]\ntype = 'Import'\npath = 'arm.bvh'\nunits = 'cm'\nup = 'y'\n\
         [nodes.custom]\nclip = 'arm'\n{custom}\n[nodes.out]\ntype = 'Export'\nclip = 'custom'\npath = 'out.bvh'\n"
    )
}

fn project_with(custom: &str) -> Project {
    let project = Project::new();
    project.copy(repository().join("tests/frozen/graph-1/arm.bvh"), "arm.bvh");
    project.write("graph.toml", graph(custom));
    project
}

fn library(folder: &str, name: &str) -> String {
    format!("{folder}/{}{name}{}", consts::DLL_PREFIX, consts::DLL_SUFFIX)
}

/// Paths are those of the checkout.
fn compile(source: &str, include: &str, flags: &[&str]) -> Vec<u8> {
    let folder = Project::new();
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    compiler
        .current_dir(repository())
        .args(["-shared", "-fPIC", "-std=c99", "-Wall", "-Wextra", "-Werror"]);
    compiler
        .args(flags)
        .args(["-I", include, source, "-o"])
        .arg(folder.path("library"));
    Run::from(compiler.output().unwrap()).ok();
    folder.read("library")
}

fn probe(flags: &[&str]) -> Vec<u8> {
    compile("tests/plugins/probe.c", "tests/frozen/plugin-1", flags)
}

/// Builds a crate that `new-node` made, as its user would: with none of this build's settings.
fn cargo_build(project: &Project, folder: &str) {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in env::vars().filter(|(name, _)| name.contains("CARGO_") && name != "CARGO_HOME") {
        cargo.env_remove(name);
    }
    let run = Run::from(
        cargo
            .args(["build", "--offline"])
            .current_dir(project.path(folder))
            .output()
            .unwrap(),
    )
    .ok();
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}

fn run_with(project: &Project, plugins: &str, more: &[&str]) -> Run {
    project.kinegraph(&[&["run", "graph.toml", "--json", "--plugins", plugins], more].concat())
}

pub fn exported(project: &Project, name: &str) -> Clip {
    let options = ReadOptions {
        up: "y".parse().ok(),
        meters_per_unit: name.ends_with("bvh").then_some(0.01),
        ..ReadOptions::default()
    };
    read_clip(name, &project.read(name), &options, &mut |_| {
        Err(std::io::ErrorKind::NotFound.into())
    })
    .unwrap()
    .0
}
