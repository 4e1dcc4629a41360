//! Crates that `kinegraph new-node` makes, really built and rebuilt.

use super::session::Session;
use super::{cargo_build, exported, library, project_with, run_with};
use crate::support::Project;

fn edit(project: &Project, from: &str, to: &str) {
    let source = String::from_utf8(project.read("lift/src/lib.rs")).unwrap();
    assert!(source.contains(from));
    project.write("lift/src/lib.rs", source.replace(from, to));
    cargo_build(project, "lift");
}

#[test]
fn a_recompile_under_watch_changes_the_output_and_nothing_upstream() {
    let project = project_with("type = 'custom.Lift'");
    project.kinegraph(&["new-node", "lift"]).ok().says("custom.Lift");
    let mut session = Session::start(&project, &["--plugins", "lift"]);
    session.says("its plugin is not loaded");
    let height = || exported(&project, "out.bvh").pose_world(0)[0].translation.y;

    cargo_build(&project, "lift");
    session.until("out", "ran");
    let first = height();
    project.kinegraph(&["check", "lift/try.toml", "--plugins", "lift"]).ok();

    edit(&project, "+= height", "+= height * 3.0");
    let run = session.until("out", "ran");
    assert_eq!(
        (run.ran(), run.status("arm")),
        (vec!["custom".to_owned(), "out".into()], "cached".into())
    );
    assert!((height() - first - 0.2).abs() < 1e-4, "{first} became {}", height());

    edit(&project, "+= height * 3.0", "+= [height][joints.len()]");
    assert!(
        session
            .until("custom", "failed")
            .why("custom")
            .starts_with("the plugin panicked: index out of bounds")
    );

    edit(
        &project,
        "Node::new(\"custom.Lift\"",
        "Node::new(\"custom.Lift\".strip_prefix('x').expect(\"no name\")",
    );
    session.says("the plugin panicked: no name. Its last good build stays in use");
}

#[test]
fn two_hundred_reloads_each_run_their_own_code() {
    let project = project_with("type = 'custom.Lift'");
    project.kinegraph(&["new-node", "lift"]).ok();
    // Thread-local state with a destructor is what makes unloading crash.
    let body = "thread_local!(static NAME: String = \"build 000\".into());\nNAME.with(|name| call.note(name));";
    edit(&project, "call.output_clip(", &format!("{body}\ncall.output_clip("));
    let mut bytes = project.read(library("lift/target/debug", "lift"));
    let name = library("plugins", "lift");
    let at = bytes.windows(9).position(|window| window == b"build 000").unwrap();
    project.write(&name, &bytes);
    let session = Session::start(&project, &["--plugins", "plugins"]);
    session.until("custom", "ran");
    for build in 1..=200 {
        let note = format!("build {build:03}");
        bytes[at..at + 9].copy_from_slice(note.as_bytes());
        session.rename_over(&name, &bytes);
        let run = session.until("custom", "ran");
        assert_eq!(
            (run.notes("custom"), run.ran()),
            (vec![note], vec!["custom".to_owned()])
        );
    }
}

#[test]
fn new_node_names_its_type_and_overwrites_nothing() {
    let project = project_with("type = 'studio.TailSway'");
    project
        .kinegraph(&["new-node", "my nodes/studio.tail-sway"])
        .ok()
        .says("studio.TailSway");
    project
        .kinegraph(&["new-node", "my nodes"])
        .exits(2)
        .says("already exists");
    project
        .kinegraph(&["new-node", "graph.toml"])
        .exits(2)
        .says("already exists");
    for name in ["3d", "a\"b", "a.b.c", "..", "kinegraph-sdk"] {
        project
            .kinegraph(&["new-node", name])
            .exits(2)
            .says("cannot name a node");
    }
    run_with(&project, "my nodes/studio.tail-sway", &[])
        .exits(2)
        .says("has it been built?");
}
