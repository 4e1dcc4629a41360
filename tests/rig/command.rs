//! `kinegraph bake`.

use std::sync::Mutex;

use kinegraph_engine::{Cache, Event, GraphFile, Request, evaluate};

use super::takes;
use crate::edit::nodes::project_with_walk;
use crate::support::Project;

/// A shot of three beats, the last of which repeats the first.
fn shot(more: &str) -> Project {
    let (project, start) = project_with_walk();
    let nodes = "
        mirrored = { type = 'Mirror', clip = 'walk' }
        write = { type = 'Export', clip = 'mirrored', path = 'limp.bvh' }
    ";
    project.run_graph(&format!("{start}{nodes}")).ok();
    let nodes = "
        limp = { type = 'Import', path = 'limp.bvh' }
        shot = { type = 'Stitch', clips = ['walk', 'limp', 'walk'] }
        out = { type = 'Export', clip = 'shot', path = 'out.glb', mesh = false }
    ";
    project.write("graph.toml", format!("{start}{nodes}{more}"));
    project
}

const BAKE: &str = "bake = { type = 'RigBake', clip = 'shot' }";

fn names(project: &Project) -> Vec<String> {
    takes(project)
        .into_keys()
        .map(|name| name.replace(".take.toml", ""))
        .collect()
}

#[test]
fn it_refuses_when_there_is_no_result_and_never_makes_one() {
    let project = shot(BAKE);
    for node in [&[][..], &["bake"], &["limp"]] {
        project
            .kinegraph(&[&["bake", "graph.toml"], node].concat())
            .exits(1)
            .says("has no result yet");
    }
    assert_eq!(
        project.kinegraph(&["run", "graph.toml", "shot", "--json"]).ok().ran(),
        ["limp", "shot"]
    );
    project
        .kinegraph(&["bake", "graph.toml", "--set", "shot.blend_seconds=0.2"])
        .exits(1)
        .says("`shot` has no result");
    project
        .kinegraph(&["bake", "graph.toml", "shoot"])
        .exits(2)
        .says("did you mean `shot`");
    project
        .kinegraph(&["bake", "graph.toml", "out"])
        .exits(2)
        .says("gives no clip");
    assert!(takes(&project).is_empty());

    assert_eq!(
        project.kinegraph(&["bake", "graph.toml", "--json"]).ok().ran(),
        ["bake"]
    );
    assert!(names(&project) == ["shot-001"] && !project.path("out.glb").exists());
    project.kinegraph(&["bake", "graph.toml", "limp"]).ok();
    project.kinegraph(&["run", "graph.toml"]).ok();
    assert_eq!(names(&project), ["limp-001", "shot-001"]);
}

#[test]
fn without_a_rig_bake_node_it_bakes_each_unique_beat_once() {
    let project = shot("");
    let graph = project.read("graph.toml");
    project.kinegraph(&["run", "graph.toml"]).ok();
    project.kinegraph(&["bake", "graph.toml", "limp"]).ok();
    assert_eq!(names(&project), ["limp-001"]);
    for _ in 0..2 {
        project.kinegraph(&["bake", "graph.toml"]).ok();
        assert_eq!(names(&project), ["limp-001", "walk-001"]);
    }
    assert!(project.read("graph.toml") == graph && !takes(&project)["limp-001.take.toml"].contains("start = 0\n"));
}

#[test]
fn it_refuses_while_a_generation_is_running() {
    let project = shot(BAKE);
    project.kinegraph(&["run", "graph.toml", "shot"]).ok();
    let file = GraphFile::open(project.path("graph.toml")).unwrap();
    let attempts = Mutex::new(Vec::new());
    let graph = file
        .compile(&kinegraph_standard::registry(), &["shot.blend_seconds=0.2".into()])
        .unwrap();
    let observer = |event: Event| {
        if matches!(event, Event::Started("shot")) {
            attempts
                .lock()
                .unwrap()
                .push(project.kinegraph(&["bake", "graph.toml"]));
        }
    };
    let request = Request {
        targets: &["shot".into()],
        observer: Some(&observer),
        ..Request::default()
    };
    assert!(
        evaluate(&graph, &Cache::on_disk(project.cache()), &request)
            .unwrap()
            .succeeded()
    );
    attempts
        .into_inner()
        .unwrap()
        .pop()
        .unwrap()
        .exits(1)
        .says("is running");
    assert!(takes(&project).is_empty());
    project.kinegraph(&["bake", "graph.toml"]).ok();
}

#[test]
#[cfg(unix)]
fn it_refuses_a_read_only_destination() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    let project = shot(BAKE);
    project.kinegraph(&["run", "graph.toml", "shot"]).ok();
    fs::create_dir(project.path("takes")).unwrap();
    fs::set_permissions(project.path("takes"), fs::Permissions::from_mode(0o555)).unwrap();
    project
        .kinegraph(&["bake", "graph.toml"])
        .exits(1)
        .says("takes is read-only");
    assert!(takes(&project).is_empty());
}
