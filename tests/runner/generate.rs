use toml_edit::DocumentMut;

use super::succeeded_or_skipped;
use crate::support::{Project, Run};

fn saved(project: &Project, path: &str) -> DocumentMut {
    String::from_utf8(project.read(path)).unwrap().parse().unwrap()
}

#[test]
fn a_saved_graph_is_the_one_that_ran_wherever_it_is_saved() {
    let project = Project::new();
    let prompts = ["walk \"forward\". Then \\ stop", "wave\n[nodes.x] # é"];
    let options = [
        "--seconds",
        "1",
        "--seed",
        "4",
        "--set",
        "out.fps=60",
        "-o",
        "out/my shot.GLB",
        "--json",
    ];
    let generated =
        project.kinegraph(&[&["generate", "--save-graph", "a/b c/shot.toml"], &prompts[..], &options].concat());

    let nodes = &saved(&project, "a/b c/shot.toml")["nodes"];
    assert_eq!(
        ["prompt1", "prompt2"].map(|node| nodes[node]["text"].as_str().unwrap()),
        prompts
    );
    assert_eq!(
        ["beat1", "beat2"].map(|node| nodes[node]["seed"].as_integer().unwrap()),
        [4, 5]
    );
    assert_eq!(nodes["beat2"]["after"].as_str(), Some("beat1"));
    assert_eq!(nodes["out"]["path"].as_str(), Some("../../out/my shot.GLB"));
    assert_eq!(nodes["out"]["fps"].as_float(), Some(60.0));
    if !succeeded_or_skipped(&generated) {
        return;
    }
    assert!(project.read("out/my shot.GLB").starts_with(b"glTF"));
    let run_there = |more: &[&str]| {
        let mut command =
            project.command(&[&["run", "shot.toml", "--json", "--allow-write", "../../out"], more].concat());
        Run::from(command.current_dir(project.path("a/b c")).output().unwrap()).ok()
    };
    assert!(run_there(&[]).ran().is_empty());
    assert_eq!(
        run_there(&["--set", "beat2.seed=9"]).ran(),
        ["beat2", "shot", "retargeted", "planted", "out"]
    );
}

#[test]
fn a_picture_is_a_preview_and_the_character_is_found_from_the_graph() {
    let project = Project::new();
    let arguments = [
        "--seconds",
        "0.5",
        "--character",
        "rigs/lost.glb",
        "--save-graph",
        "graphs/g.toml",
        "--json",
    ];
    let failed = project
        .kinegraph(&[&["generate", "jump", "-o", "graphs/sheet.png"], &arguments[..]].concat())
        .exits(1);
    assert_eq!(failed.status("character"), "failed");
    let nodes = &saved(&project, "graphs/g.toml")["nodes"];
    assert_eq!(nodes["character"]["path"].as_str(), Some("../rigs/lost.glb"));
    assert_eq!(
        ["type", "path"].map(|key| nodes["out"][key].as_str().unwrap()),
        ["Preview", "sheet.png"]
    );
}

#[test]
fn a_wrong_call_is_refused_before_anything_is_written() {
    let project = Project::new();
    project.write("hero.glb", "precious");
    for (arguments, complaint) in [
        (&["-o", "x.doc"][..], ".glb"),
        (&["-o", "x.glb", "--seconds", "31"], "0.5 to 30"),
        (&["-o", "x.glb", "--seconds", "-1"], "0.5 to 30"),
        (&["-o", "x.glb", "--set", "beat.seed=1"], "did you mean `beat1`?"),
        (&["-o", "./hero.glb", "--character", "hero.glb"], "would overwrite"),
        (
            &["-o", "x.glb", "--character", "hero.glb", "--save-graph", "hero.glb"],
            "would overwrite",
        ),
        (&["-o", "x.glb", "--save-graph", "x.glb"], "would overwrite"),
    ] {
        project
            .kinegraph(&[&["generate", "walk"], arguments].concat())
            .exits(2)
            .says(complaint);
    }
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);
    assert_eq!(project.read("hero.glb"), b"precious");
}

/// The character is missing, so only the first beat and the saved graph are made.
fn save_graph(project: &Project, prompt: &str, name: &str) -> Run {
    let options = ["--seconds", "0.5", "--character", "lost.glb", "-o", "shot.glb"];
    project.kinegraph(&[&["generate", prompt, "--save-graph", name], &options[..]].concat())
}

#[test]
fn an_unedited_saved_graph_is_replaced_quietly() {
    let project = Project::new();
    save_graph(&project, "walk", "shot.toml").exits(1);
    let first = String::from_utf8(project.read("shot.toml")).unwrap();
    let without_checksum = first.split_once('\n').unwrap().1;
    for same in [&first, &first.replace('\n', "\r\n"), without_checksum, ""] {
        project.write("shot.toml", same);
        let again = save_graph(&project, "walk", "shot.toml").exits(1);
        assert!(!again.stderr.contains("shot.toml"), "{again:?}");
        assert_eq!(project.read("shot.toml"), first.as_bytes());
    }
    save_graph(&project, "jump", "shot.toml").exits(1);
    assert_eq!(
        saved(&project, "shot.toml")["nodes"]["prompt1"]["text"].as_str(),
        Some("jump")
    );
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn an_edited_graph_or_another_file_is_never_replaced() {
    let project = Project::new();
    save_graph(&project, "walk", "shot.toml").exits(1);
    let first = String::from_utf8(project.read("shot.toml")).unwrap();
    let files = [
        ("shot.toml", format!("{first}# Approved on Monday\n").into_bytes()),
        ("shot.toml", first.replace("seed = 0", "seed = 7").into_bytes()),
        ("mine.toml", b"format = 1\n".to_vec()),
        ("mocap.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c".to_vec()),
    ];
    for (name, content) in files {
        project.write(name, &content);
        save_graph(&project, "walk", name)
            .exits(2)
            .says(name)
            .says("another name");
        assert_eq!(project.read(name), content);
    }
}
