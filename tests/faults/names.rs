//! Names and prompts stay text: in file names, within files, and on the terminal.

use std::collections::BTreeSet;
use std::sync::Arc;

use kinegraph_engine::GraphFile;
use kinegraph_models::kimodo::{embedding_file_name, sanitise};
use kinegraph_motion::{Beat, Character, Clip};
use kinegraph_rig::Take;
use kinegraph_standard::stored::write_clip;

use super::jobs::snapshot;
use crate::edit::fixtures::walk;
use crate::plugins::exported;
use crate::support::Project;

fn awkward() -> Vec<String> {
    let names = [
        "../../up",
        "/root",
        "C:\\x",
        "..",
        "",
        "-rf",
        ".hidden",
        "CON",
        "nul.txt",
        "Walk",
        "walk",
        "a:stream ",
        "*?<|>",
        "$(id) `id`; %PATH%",
        "\u{1b}]0;title\u{7}\u{9b}2J",
        "\u{202e}gpj",
        "a\0\u{1}Model",
        "x\"\n[controls.y]\nz = '''",
        "}\r\nMOTION\nFrames: 1",
    ];
    names.map(String::from).into_iter().chain(["走".repeat(400)]).collect()
}

#[track_caller]
fn assert_plain(name: &str) {
    let first = name.split('.').next().unwrap().to_lowercase();
    assert!(
        name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it)) && name.len() <= 200,
        "{name:?}"
    );
    assert!(
        !name.starts_with(['-', '.']) && !name.contains("..") && !["con", "nul"].contains(&&*first),
        "{name:?}"
    );
}

/// A walk with a beat of each name, and a joint too.
fn project() -> (Project, Clip) {
    let mut clip = walk(2.4);
    let names = awkward();
    let beat = |(index, name): (usize, &String)| Beat::new(name.clone(), 3 * index..3 * index + 3);
    clip.beats = names.iter().enumerate().map(beat).collect();
    let mut character = Character::clone(&clip.character);
    for (index, (joint, name)) in character.skeleton.joints.iter_mut().zip(names).enumerate() {
        joint.name = format!("{name}{index}");
    }
    clip.character = Arc::new(character);
    let project = Project::new();
    project.write("named.kgv", write_clip(&clip).unwrap());
    (project, clip)
}

const START: &str = "format = 1\n[nodes]\nclip = { type = 'Import', path = 'named.kgv' }\n";

#[test]
fn beats_give_plain_distinct_files_and_takes_that_read_back() {
    let (project, clip) = project();
    let nodes = "out = { type = 'Export', clip = 'clip', path = 'out/shot.bvh', split = true }
        bake = { type = 'RigBake', clip = 'clip', split = true }";
    project.run_graph(&format!("{START}{nodes}")).ok();
    for (folder, count) in [("out", clip.beats.len() + 1), ("takes", clip.beats.len())] {
        let names = BTreeSet::from_iter(
            snapshot(&project.path(folder))
                .into_keys()
                .map(|name| name.to_lowercase()),
        );
        names.iter().for_each(|name| assert_plain(name));
        assert_eq!(names.len(), count, "{names:?}");
    }
    let takes = snapshot(&project.path("takes"))
        .into_values()
        .map(|text| Take::read(&text).unwrap());
    assert_eq!(
        BTreeSet::from_iter(takes.map(|take| take.beats[0].name.clone())),
        BTreeSet::from_iter(awkward())
    );
    assert_eq!(snapshot(&project.path("")).len(), 2 * clip.beats.len() + 3);
}

#[test]
fn joints_names_do_not_change_the_structure_of_an_export() {
    let (project, clip) = project();
    for name in ["x.bvh", "x.fbx", "x.glb"] {
        project
            .run_graph(&format!(
                "{START}out = {{ type = 'Export', clip = 'clip', path = '{name}' }}"
            ))
            .ok();
        let read = exported(&project, name);
        assert!(
            read.joint_count() >= clip.joint_count() && read.frame_count() == clip.frame_count(),
            "{name}"
        );
    }
}

#[test]
fn locks_and_embeddings_have_plain_names() {
    let project = Project::new();
    for name in awkward() {
        assert_plain(
            &GraphFile::new(project.path("-shot.toml"))
                .keep(&format!("n{name}"), "kgv", b"")
                .unwrap(),
        );
        assert_plain(&embedding_file_name(&sanitise(&name)));
    }
}

#[test]
fn no_name_can_steer_the_terminal() {
    let (project, _) = project();
    let nodes = "out = { type = 'Export', clip = 'clip', path = 'x.glb' }
        bake = { type = 'RigBake', clip = 'clip', split = true }
        wrong = { type = 'RigBake', clip = 'clip', beat = 'absent' }";
    project.write("graph.toml", format!("{START}{nodes}"));
    project.write("invalid.toml", format!("{START}a = {{ type = \"\\u001b[2J\" }}"));
    for arguments in [
        &["run", "graph.toml"][..],
        &["run", "graph.toml", "--json"],
        &["check", "invalid.toml"],
        &["inspect", "x.glb", "--json"],
    ] {
        let run = project.kinegraph(arguments);
        let said = format!("{}{}", run.stdout, run.stderr);
        assert!(said.contains("\\u001b"), "{arguments:?}: {said}");
        assert!(
            !said.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\0', '\u{202e}']),
            "{arguments:?}"
        );
        if arguments.contains(&"--json") {
            assert!(run.json().is_object());
        }
    }
}
