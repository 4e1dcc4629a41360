//! The manual, the examples and the frozen graph agree with the program.

use std::fs;
use std::path::Path;

use super::succeeded_or_skipped;
use crate::support::{Project, repository};

fn text(relative: &str) -> String {
    fs::read_to_string(repository().join(relative))
        .unwrap()
        .replace("\r\n", "\n")
}

/// Copies a folder of the checkout, without the outputs of earlier runs. Gives the graphs in it.
fn copy_in(project: &Project, folder: &Path) -> Vec<String> {
    let mut graphs = Vec::new();
    for entry in repository()
        .join(folder)
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
        .filter(|it| it.file_name() != "out")
    {
        let relative = folder.join(entry.file_name()).to_str().unwrap().to_owned();
        if entry.path().is_dir() {
            graphs.extend(copy_in(project, Path::new(&relative)));
        } else {
            project.copy(entry.path(), &relative);
            // Bone maps, rigs and takes are TOML too.
            graphs.extend(Some(relative).filter(|name| name.ends_with(".toml") && text(name).contains("[nodes")));
        }
    }
    graphs
}

#[test]
fn the_node_reference_is_current() {
    let page = Project::new().kinegraph(&["nodes", "--markdown"]).ok().stdout;
    assert!(
        page == text("docs/nodes.md"),
        "run `cargo run --release -- nodes --markdown > docs/nodes.md`"
    );
}

#[test]
fn every_declaration_is_listed_and_explained() {
    let project = Project::new();
    let list = project.kinegraph(&["nodes"]).ok();
    let json = project.kinegraph(&["nodes", "--json"]).ok().json();
    let seconds = &json["nodes"]["Prompt"]["parameters"]["seconds"];
    assert_eq!([&seconds["minimum"], &seconds["maximum"]], [0.5, 30.0]);
    assert_eq!(json["nodes"]["Stitch"]["inputs"]["clips"]["list"], true);
    for (name, declaration) in json["nodes"].as_object().unwrap() {
        assert!(list.stdout.lines().any(|line| line.starts_with(name)), "{name}");
        let help = project.kinegraph(&["nodes", &name.to_lowercase()]).ok().stdout;
        for (key, field) in ["inputs", "parameters", "outputs"]
            .iter()
            .flat_map(|it| declaration[it].as_object().unwrap())
        {
            let meaning = field["help"].as_str().unwrap();
            assert!(!meaning.is_empty() && help.contains(meaning), "{name}.{key}");
        }
    }
}

#[test]
fn the_manuals_graph_is_valid() {
    let project = Project::new();
    let page = text("docs/graphs.md");
    project.write(
        "shot.toml",
        page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap(),
    );
    project.kinegraph(&["check", "shot.toml"]).ok().says("8 nodes");
}

#[test]
fn every_example_runs_and_is_then_cached() {
    let project = Project::new();
    let graphs = copy_in(&project, Path::new("graphs"));
    assert!(!graphs.is_empty());
    for graph in graphs {
        if succeeded_or_skipped(&project.kinegraph(&["run", &graph, "--json"])) {
            assert!(
                project.kinegraph(&["run", &graph, "--json"]).ok().ran().is_empty(),
                "{graph}"
            );
        }
    }
}

#[test]
fn a_graph_of_format_one_still_runs() {
    let project = Project::new();
    let graph = copy_in(&project, Path::new("tests/frozen/graph-1")).remove(0);
    let run = project.kinegraph(&["run", &graph, "--json"]);
    assert_eq!(run.status("converted"), "ran");
    if succeeded_or_skipped(&run) {
        assert!(project.read("tests/frozen/graph-1/out/shot.glb").starts_with(b"glTF"));
    }
}
