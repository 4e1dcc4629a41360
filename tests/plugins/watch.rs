//! `run --watch` and the files that it follows.

use std::fs;

use kinegraph_standard::stored::write_clip;

use super::session::Session;
use super::{exported, graph, library, probe, project_with};
use crate::locks::directed_clip;
use crate::support::{Project, repository};

fn trim(end: f32) -> String {
    format!("type = 'Trim'\nstart = 0\nend = {end}")
}

#[test]
fn it_survives_every_way_of_saving_a_graph() {
    let project = project_with("type = 'Trimm'");
    let mut session = Session::start(&project, &[]);
    session.says("did you mean `Trim`?");
    let mut lengths = Vec::new();
    let mut exports = |session: &Session| {
        assert_eq!(session.until("out", "ran").status("custom") == "ran", lengths.len() < 2);
        lengths.push(exported(&project, "out.bvh").frame_count());
    };
    session.rename_over("graph.toml", graph(&trim(0.1)));
    exports(&session);
    project.write("graph.toml", "format = 1\n[nodes.ar");
    session.says("not valid TOML");
    project.write("graph.toml", graph(&trim(0.04)));
    exports(&session);
    fs::rename(project.path("graph.toml"), project.path("graph.toml~")).unwrap();
    session.says("cannot read the graph");
    project.write("graph.toml", graph(&trim(0.1)));
    exports(&session);
    assert!(lengths[1] < lengths[0] && lengths[2] == lengths[0], "{lengths:?}");
    project.kinegraph(&["run", "absent.toml", "--watch"]).exits(2);
}

#[test]
fn it_follows_an_input_that_comes_and_goes_with_its_folder() {
    let project = Project::new();
    project.write(
        "graph.toml",
        graph(&trim(0.1)).replace("arm.bvh", "mocap/day 1/arm.bvh"),
    );
    let arm = String::from_utf8(project.read(repository().join("tests/frozen/graph-1/arm.bvh"))).unwrap();
    let session = Session::start(&project, &[]);
    for height in ["60", "70"] {
        session.until("arm", "failed");
        project.write("mocap/day 1/arm.bvh", arm.replace("0 50 3", &format!("0 {height} 3")));
        session.until("arm", "ran");
        session.rename_over("mocap/day 1/arm.bvh", arm.replace("0 50 2", &format!("0 {height} 2")));
        assert!(session.until("arm", "ran").why("arm").contains("changed"));
        fs::remove_dir_all(project.path("mocap")).unwrap();
    }
}

#[test]
#[cfg(unix)]
fn it_follows_a_link_to_its_target() {
    let project = project_with(&trim(0.1));
    project.copy("graph.toml", "elsewhere/real.toml");
    fs::remove_file(project.path("graph.toml")).unwrap();
    std::os::unix::fs::symlink("elsewhere/real.toml", project.path("graph.toml")).unwrap();
    let session = Session::start(&project, &[]);
    session.until("custom", "ran");
    session.rename_over("elsewhere/real.toml", graph(&trim(0.04)));
    assert_eq!(session.until("custom", "ran").ran(), ["custom", "out"]);
}

#[test]
fn it_follows_a_file_that_no_parameter_names() {
    let project = Project::new();
    project.write(
        "hero.gltf",
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "a", "children": [1]},
        {"name": "b", "translation": [0, 1, 0]}], "buffers": [{"uri": "keys.bin", "byteLength": 32}],
        "bufferViews": [{"buffer": 0, "byteLength": 32}], "accessors": [
        {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
        {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3"}], "animations": [{
        "samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}"#,
    );
    project.write(
        "graph.toml",
        "format = 1\n[nodes.hero]\ntype = 'Import'\npath = 'hero.gltf'",
    );
    let session = Session::start(&project, &[]);
    session.until("hero", "failed");
    for distance in [1.0_f32, 2.0] {
        session.rename_over(
            "keys.bin",
            [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, distance]
                .map(f32::to_le_bytes)
                .concat(),
        );
        session.until("hero", "ran");
    }
}

#[test]
fn it_does_not_bake() {
    let project = Project::new();
    project.write("clip.kgv", write_clip(&directed_clip()).unwrap());
    let nodes =
        "clip = { type = 'Import', path = 'clip.kgv' }\nbake = { type = 'RigBake', clip = 'clip', folder = 'takes' }";
    project.write("graph.toml", format!("format = 1\n[nodes]\n{nodes}"));
    assert_eq!(
        Session::start(&project, &[]).until("clip", "ran").status("bake"),
        "skipped"
    );
    assert!(!project.path("takes").exists());
    project.kinegraph(&["run", "graph.toml"]).ok();
    assert!(project.path("takes").exists());
}

/// Gives a session in which `custom` is running, and will be until there is a file `finish`.
fn busy(project: &Project) -> Session<'_> {
    project.write(&library("plugins", "probe"), probe(&[]));
    let session = Session::start(project, &["--plugins", "plugins"]);
    session.wait_for(|| project.path("started").exists());
    session
}

#[test]
fn an_edit_cancels_the_work_that_it_made_stale() {
    let project = project_with("type = 'probe.Probe'\nhold = true");
    let session = busy(&project);
    session.rename_over("graph.toml", graph("type = 'probe.Probe'"));
    assert_eq!(session.until("custom", "skipped").why("custom"), "cancelled");
    assert_eq!(session.until("custom", "ran").ran(), ["custom", "out"]);
}

#[test]
fn an_edit_spares_the_work_that_it_does_not_touch() {
    let project = project_with("type = 'probe.Probe'\nhold = true");
    let mut session = busy(&project);
    session.rename_over(
        "graph.toml",
        graph("type = 'probe.Probe'\nhold = true").replace("out.bvh", "new.bvh"),
    );
    session.says("waiting for custom");
    project.write("finish", "");
    assert_eq!(session.until("arm", "ran").ran(), ["arm", "custom"]);
    assert_eq!(session.until("out", "ran").ran(), ["out"]);
    assert!(project.path("new.bvh").exists() && !project.path("out.bvh").exists());
}
