//! Follows `docs/tutorial.md` as a reader would. Its pictures are left in `target/tmp`, to be copied to `docs/images`.

use std::fs;
use std::path::Path;

use toml_edit::DocumentMut;

use crate::runner::succeeded_or_skipped;
use crate::support::{Project, repository};

/// Each block replaces the node of the same name, or is new.
fn type_in(project: &Project, blocks: &str) {
    let mut graph: DocumentMut = String::from_utf8(project.read("shot.toml")).unwrap().parse().unwrap();
    let blocks: DocumentMut = blocks.parse().unwrap();
    for (name, node) in blocks["nodes"].as_table().unwrap() {
        graph["nodes"][name] = node.clone();
    }
    project.write("shot.toml", graph.to_string());
}

#[test]
fn every_command_of_the_tutorial_works_without_a_warning() {
    let project = Project::new();
    if !succeeded_or_skipped(&project.kinegraph(&["generate", "walk", "-o", "probe.bvh", "--json"])) {
        return;
    }
    for file in ["hero.glb", "chair.obj"] {
        project.copy(repository().join("docs/tutorial").join(file), file);
    }
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    for part in page.replace('\r', "").split("```") {
        if let Some(blocks) = part.strip_prefix("toml\n") {
            type_in(&project, blocks);
        } else if let Some(commands) = part.strip_prefix("sh\n") {
            for command in commands.lines() {
                let words = shlex::split(command).unwrap();
                let run = project
                    .kinegraph(&Vec::from_iter(words[1..].iter().map(String::as_str)))
                    .ok();
                assert!(!run.stderr.contains("warning"), "{command}: {}", run.stderr);
            }
        } else if let Some((name, _)) = part.split_once("](images/").and_then(|(_, rest)| rest.split_once(')')) {
            let drawn = Path::new("shot").with_extension(Path::new(name).extension().unwrap());
            fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), project.read(drawn)).unwrap();
        }
    }
    assert!(project.path("out/shot.fbx").is_file());
}
