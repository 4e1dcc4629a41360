//! Where the program lets a graph write. The graph is in `download`, the working folder is `work`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::jobs::snapshot;
use crate::kimodo::fixtures::{self, finish, install};
use crate::support::{Project, Run, repository};

fn downloaded(nodes: &str) -> Project {
    let project = Project::new();
    project.copy(repository().join("tests/frozen/graph-1/arm.bvh"), "download/arm.bvh");
    let start = "format = 1\n[nodes]\narm = { type = 'Import', path = 'arm.bvh', units = 'cm', up = 'y' }\n";
    project.write("download/graph.toml", format!("{start}{nodes}"));
    ["work", "private"]
        .iter()
        .for_each(|folder| fs::create_dir(project.path(folder)).unwrap());
    project
}

fn command(project: &Project, verb: &str, more: &[&str]) -> Command {
    let mut command = project.command(&[verb]);
    command.arg(project.path("download/graph.toml")).args(more);
    command
        .current_dir(project.path("work"))
        .env_remove("KINEGRAPH_ALLOW_WRITE");
    command
}

fn kinegraph(project: &Project, verb: &str, more: &[&str]) -> Run {
    finish(&mut command(project, verb, more))
}

fn export(path: &str) -> String {
    format!("out = {{ type = 'Export', clip = 'arm', path = '{path}' }}\n")
}

#[test]
fn every_writer_is_refused_by_every_command_before_anything_runs() {
    for node in [
        "'Export', path = '../private/x.glb'",
        "'Preview', path = 'link/x.png'",
        "'RigBake', folder = 'link'",
    ] {
        let project = downloaded(&format!("out = {{ clip = 'arm', type = {node} }}\n"));
        symlink("../private", project.path("download/link")).unwrap();
        for (verb, more) in [
            ("run", &[][..]),
            ("check", &[]),
            ("bake", &[]),
            ("embed", &[]),
            ("lock", &["arm"]),
        ] {
            kinegraph(&project, verb, more)
                .exits(2)
                .says("--allow-write")
                .says("graph.toml:4");
        }
        assert!(snapshot(&project.path("private")).is_empty() && snapshot(project.cache()).is_empty());
        kinegraph(&project, "check", &["--allow-write", "../private"]).ok();
    }
}

#[test]
fn the_working_folder_and_what_the_user_names_are_allowed() {
    let project = downloaded(&export("../work/x.bvh"));
    kinegraph(&project, "run", &[]).ok();
    kinegraph(&project, "run", &["--set", "out.path=../private/typed.bvh"]).ok();
    assert!(project.read("work/x.bvh") == project.read("private/typed.bvh"));

    let project = downloaded(&export("../private/x.bvh"));
    let with_variable = |value: &str| finish(command(&project, "run", &[]).env("KINEGRAPH_ALLOW_WRITE", value));
    with_variable(":").exits(2);
    finish(command(&project, "run", &[]).current_dir("/")).exits(2);
    assert!(!project.path("private/x.bvh").exists());
    with_variable("/absent:../private").ok().says("wrote");
}

#[test]
fn a_file_that_an_unneeded_input_refers_to_is_not_overwritten() {
    let project = downloaded(&format!(
        "{}prop = {{ type = 'Prop', path = 'prop.gltf' }}",
        export("my data.glb")
    ));
    let gltf = json!({ "asset": { "version": "2.0" }, "buffers": [{ "uri": "my%20data.glb", "byteLength": 8 }] });
    project.write("download/prop.gltf", gltf.to_string());
    project.write("download/my data.glb", "vertices");
    kinegraph(&project, "check", &[]).exits(2).says("which `prop` reads");
    kinegraph(&project, "run", &["out"]).exits(1).says("which `prop` reads");
    assert_eq!(project.read("download/my data.glb"), b"vertices");
}

#[test]
fn a_dormant_input_and_a_lock_are_not_overwritten() {
    let beat = "prompt = { type = 'Prompt', text = 'walk', seconds = 1 }
        old = { type = 'Import', path = 'old.bvh' }
        beat = { type = 'Diffuse', prompt = 'prompt', after = 'old', locked = 'lock.glb' }\n";
    for (path, reader) in [("old.bvh", "`old` reads"), ("lock.glb", "`beat` reads")] {
        kinegraph(&downloaded(&format!("{beat}{}", export(path))), "run", &["out"])
            .exits(2)
            .says(reader);
    }
}

#[test]
fn a_split_export_does_not_follow_a_link_out() {
    let project = downloaded(&export("x.bvh").replace("path =", "split = true, path ="));
    symlink("../private/x.bvh", project.path("download/x_arm.bvh")).unwrap();
    kinegraph(&project, "run", &[]).exits(1).says("--allow-write");
    assert!(snapshot(&project.path("private")).is_empty() && !project.path("download/x.bvh").exists());
}

#[test]
fn embeddings_are_not_saved_through_a_link() {
    let project = downloaded(
        "prompt = { type = 'Prompt', text = 'walk', seconds = 1 }
        beat = { type = 'Diffuse', prompt = 'prompt', model = 'tiny' }",
    );
    install(&project, "download/tiny", fixtures::checkpoint(1));
    symlink("../private", project.path("download/embeddings")).unwrap();
    finish(command(&project, "embed", &[]).env("HF_HUB_OFFLINE", "1"))
        .exits(1)
        .says("--allow-write");
}

#[test]
fn a_library_beside_a_graph_is_not_loaded() {
    let project = downloaded("custom = { type = 'probe.Probe', clip = 'arm' }");
    for folder in ["download", "download/plugins", "work"] {
        project.write(
            Path::new(folder).join("libprobe.so").to_str().unwrap(),
            "not even a library",
        );
    }
    let run = kinegraph(&project, "run", &[])
        .exits(2)
        .says("its plugin is not loaded");
    assert!(!run.stderr.contains("libprobe"), "{}", run.stderr);
    kinegraph(&project, "run", &["--plugins", "."])
        .exits(2)
        .says("libprobe");
}
