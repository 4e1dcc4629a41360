use std::fs;
use std::process::Stdio;

use crate::support::{Project, Run};

const ARM: &str = include_str!("../frozen/graph-1/arm.bvh");

const GRAPH: &str = r#"format = 1

[nodes.arm]
type = "Import"
path = "mocap/bras levé.bvh"

[nodes.glb]
type = "Export"
clip = "arm"
path = "out/arm.glb"

[nodes.bvh]
type = "Export"
clip = "arm"
path = "out/arm.bvh"
"#;

/// The graph is not in the working folder, so a path that is resolved against the wrong one fails.
fn project() -> Project {
    let project = Project::new();
    project.write("my shot/mocap/bras levé.bvh", ARM);
    project.write("my shot/graph.toml", GRAPH);
    project
}

fn run(project: &Project, more: &[&str]) -> Run {
    project.kinegraph(&[&["run", "my shot/graph.toml", "--json"], more].concat())
}

#[test]
fn the_report_has_the_documented_fields() {
    let json = run(&project(), &[]).ok().json();
    let node = json["nodes"]["glb"].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(node.keys()),
        ["status", "why", "seconds", "warnings", "notes", "files"]
    );
    assert_eq!(node["status"], "ran");
    assert!(node["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        std::path::Path::new(node["files"][0].as_str().unwrap()),
        "my shot/out/arm.glb"
    );
}

#[test]
fn only_what_changed_runs_again() {
    let project = project();
    assert_eq!(run(&project, &[]).ok().ran(), ["arm", "glb", "bvh"]);
    assert!(run(&project, &[]).ok().ran().is_empty());

    let glb = project.read("my shot/out/arm.glb");
    fs::remove_file(project.path("my shot/out/arm.glb")).unwrap();
    assert_eq!(run(&project, &[]).ok().ran(), ["glb"]);
    assert_eq!(project.read("my shot/out/arm.glb"), glb);

    project.write("my shot/mocap/bras levé.bvh", ARM.replace('\n', "\r\n"));
    assert_eq!(run(&project, &[]).ok().ran(), ["arm"]);

    project.write("my shot/mocap/bras levé.bvh", ARM.replace(" 15 ", " 25 "));
    assert_eq!(run(&project, &[]).ok().ran(), ["arm", "glb", "bvh"]);
    assert_ne!(project.read("my shot/out/arm.glb"), glb);

    fs::rename(project.path("my shot"), project.path("moved")).unwrap();
    assert!(
        project
            .kinegraph(&["run", "moved/graph.toml", "--json"])
            .ok()
            .ran()
            .is_empty()
    );
}

#[test]
fn set_overrides_without_changing_the_file() {
    let project = project();
    run(&project, &[]).ok();
    let faster = run(&project, &["--set", "bvh.fps=60"]).ok();
    assert_eq!(faster.ran(), ["bvh"]);
    assert!(faster.why("bvh").contains("`fps`"));
    assert!(
        String::from_utf8(project.read("my shot/out/arm.bvh"))
            .unwrap()
            .contains("Frames: 7")
    );
    assert_eq!(project.read("my shot/graph.toml"), GRAPH.as_bytes());
}

#[test]
fn named_nodes_run_alone() {
    let project = project();
    assert_eq!(run(&project, &["bvh"]).ok().ran(), ["arm", "bvh"]);
    assert!(!project.path("my shot/out/arm.glb").exists());
    run(&project, &["bhv"]).exits(2).says("did you mean `bvh`?");
}

#[test]
fn a_failed_node_exits_with_one_and_spares_the_rest() {
    let project = project();
    project.write(
        "my shot/graph.toml",
        format!("{GRAPH}[nodes.lost]\ntype = 'Import'\npath = 'lost.bvh'"),
    );
    let failed = run(&project, &["--set", "glb.clip=lost"]).exits(1);
    assert_eq!(
        ["lost", "glb", "bvh"].map(|node| failed.status(node)),
        ["failed", "skipped", "ran"]
    );
    assert!(failed.stderr.contains("lost.bvh"));
    project
        .kinegraph(&["check", "my shot/graph.toml"])
        .ok()
        .says("warning: lost: there is no file");
}

#[test]
fn an_invalid_graph_exits_with_two_and_runs_nothing() {
    let project = project();
    project.write("my shot/graph.toml", format!("{GRAPH}fsp = 60\n"));
    for command in ["run", "check"] {
        project
            .kinegraph(&[command, "my shot/graph.toml"])
            .exits(2)
            .says("graph.toml:16:1")
            .says("did you mean `fps`?");
    }
    assert_eq!(run(&project, &[]).exits(2).stdout, "");
    assert!(!project.path("my shot/out").exists());
}

#[test]
fn a_wrong_call_exits_with_two() {
    let project = project();
    project.write("empty.toml", "format = 1");
    project.kinegraph(&["run", "empty.toml"]).exits(2).says("has no nodes");
    project.kinegraph(&["run", "absent.toml"]).exits(2).says("absent.toml");
    project
        .kinegraph(&["run", "my shot"])
        .exits(2)
        .says("cannot read the graph");
    project.kinegraph(&["nodes", "Nope"]).exits(2).says("`Nope`");
    project.kinegraph(&[]).exits(2).says("Usage");
    run(&project, &["--set", "bvh.path=mocap/bras levé.bvh"])
        .exits(2)
        .says("would overwrite");
}

#[test]
fn without_json_each_node_and_file_gets_a_line() {
    let project = project();
    let arguments = ["run", "my shot/graph.toml"];
    project
        .kinegraph(&arguments)
        .ok()
        .says("ran     arm")
        .says("3 ran in")
        .says("wrote my shot");
    project
        .kinegraph(&arguments)
        .ok()
        .says("cached  arm")
        .says("3 cached in")
        .says("up to date: my shot");
}

#[test]
fn processes_share_a_cache() {
    let projects = [(); 6].map(|()| project());
    let start = |project: &Project| {
        let mut command = project.command(&["run", "my shot/graph.toml"]);
        command
            .env("KINEGRAPH_CACHE", projects[0].cache())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for (child, project) in projects.each_ref().map(start).into_iter().zip(&projects) {
        assert!(
            !Run::from(child.wait_with_output().unwrap())
                .ok()
                .stderr
                .contains("cache")
        );
        assert_eq!(
            project.read("my shot/out/arm.glb"),
            projects[0].read("my shot/out/arm.glb")
        );
    }
    assert!(run(&projects[0], &[]).ok().ran().is_empty());
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_run_and_keeps_finished_work() {
    use std::io::{BufRead, BufReader, Read};

    // Its output overfills the pipe, so the run cannot end before the signal arrives.
    let export = |index| format!("[nodes.{index:0>500}]\ntype = 'Export'\nclip = 'arm'\npath = 'many/{index}.bvh'\n");
    let project = project();
    project.write(
        "my shot/graph.toml",
        GRAPH.to_owned() + &(0..3000).map(export).collect::<String>(),
    );
    let mut command = project.command(&["run", "my shot/graph.toml"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let signal = format!("kill -INT {}", child.id());
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &signal])
            .status()
            .unwrap()
            .success()
    );
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(errors.any(|line| line.unwrap().contains("cancelling")));
    Run::from(child.wait_with_output().unwrap()).exits(130).says("skipped");
    assert_eq!(run(&project, &["arm"]).ok().status("arm"), "cached");
}

#[test]
fn a_scale_may_be_one_number() {
    let project = Project::new();
    project.write("box.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project
        .run_graph("format = 1\n[nodes.box]\ntype = 'Prop'\npath = 'box.obj'\nscale = 0.5")
        .ok();
    let ran = |set| {
        project
            .kinegraph(&["run", "graph.toml", "--json", "--set", set])
            .ok()
            .ran()
    };
    assert!(ran("box.scale=[0.5,0.5,0.5]").is_empty());
    assert_eq!(ran("box.scale=2"), ["box"]);
    project
        .kinegraph(&["check", "graph.toml", "--set", "box.position=2"])
        .exits(2)
        .says("three numbers");
}
