//! Prompt and Diffuse in a graph.

use super::encoded;
use crate::support::{Project, Run, repository};

fn graph(prompt: &str, diffuse: &str) -> String {
    format!(
        r#"format = 1
[nodes.text]
type = "Prompt"
{prompt}
[nodes.beat]
type = "Diffuse"
prompt = "text"
{diffuse}
[nodes.out]
type = "Export"
clip = "beat"
path = "beat.bvh"
"#
    )
}

#[test]
fn one_seed_gives_the_same_bytes_from_an_empty_cache() {
    let Some(_) = encoded("jump") else { return };
    let export = |diffuse: &str| {
        let project = Project::new();
        project.run_graph(&graph("text = 'jump'\nseconds = 1.25", diffuse)).ok();
        String::from_utf8(project.read("beat.bvh")).unwrap()
    };
    let first = export("seed = 7\nbackend = 'rten'");
    assert!(first.contains("Frames: 38"));
    assert!(first == export("seed = 7\nbackend = 'rten'"));
    assert!(first != export("seed = 8\nbackend = 'rten'"));
    assert!(first != export("seed = 7\nbackend = 'rten'\nheading = 90"));
}

#[test]
fn a_reroll_does_not_need_the_text_encoder() {
    let Some(_) = encoded("wave") else { return };
    let project = Project::new();
    project.run_graph(&graph("text = 'wave'", "")).ok();
    let mut reroll = project.command(&["run", "graph.toml", "--json", "--set", "beat.seed=1"]);
    let run = Run::from(
        reroll
            .env("KINEGRAPH_TEXT_ENCODER", project.path("absent"))
            .output()
            .unwrap(),
    );
    assert_eq!(run.ok().ran(), ["beat", "out"]);
}

#[test]
fn a_prompt_that_means_nothing_to_the_model_fails_its_node() {
    let Some(_) = encoded("walk") else { return };
    let run = |text: &str| Project::new().run_graph(&graph(&format!("text = '{text}'"), ""));
    run("quarterly tax return")
        .exits(1)
        .says("The nearest things that it knows are");
    assert_eq!(run("Walk_Forward.").ok().warnings("beat"), [""; 0]);
}

#[test]
fn faults_in_a_prompt_or_a_model_name_are_found_before_anything_runs() {
    let check = |prompt: &str, diffuse: &str| {
        let project = Project::new();
        project.write("graph.toml", graph(prompt, diffuse));
        project.kinegraph(&["check", "graph.toml"]).exits(2)
    };
    check("text = ' ... '", "").says("no words");
    check(&format!("text = '{}'", "walk ".repeat(300)), "").says("1000 characters");
    check("text = 'walk'\nseconds = 31", "").says("0.5 to 30");
    check("text = 'walk'", "model = 'bulitin'").says("neither `builtin` nor a folder");
}

#[test]
fn a_model_folder_is_known_by_its_content_and_its_faults_are_named() {
    let Some(_) = encoded("walk") else { return };
    let project = Project::new();
    for name in [
        "model.json",
        "reader.json",
        "reader.onnx",
        "conditioner.onnx",
        "denoiser.onnx",
    ] {
        project.copy(repository().join("models/weights").join(name), &format!("mine/{name}"));
    }
    let graph = graph("text = 'walk'", "model = 'mine'");
    project.run_graph(&graph).ok();
    assert_eq!(project.run_graph(&graph).ok().status("beat"), "cached");
    project.write("mine/denoiser.onnx", &project.read("mine/denoiser.onnx")[..1000]);
    project.run_graph(&graph).exits(1).says("denoiser.onnx");
    project.write("mine/model.json", r#"{"format": 1}"#);
    project.run_graph(&graph).exits(1).says("this release reads format 3");
}

#[test]
fn a_missing_onnx_runtime_is_an_error_only_when_asked_for() {
    let Some(_) = encoded("walk") else { return };
    let run = |backend: &str| {
        let project = Project::new();
        project.write("graph.toml", graph("text = 'walk'", &format!("backend = '{backend}'")));
        Run::from(
            project
                .command(&["run", "graph.toml"])
                .env("ORT_DYLIB_PATH", "absent")
                .output()
                .unwrap(),
        )
    };
    run("auto").ok();
    run("ort").exits(1).says("Set ORT_DYLIB_PATH");
}

#[test]
fn noise_from_a_file_replaces_the_seed() {
    let Some(_) = encoded("walk") else { return };
    let npy = |frames: usize| {
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({frames}, 124), }}\n");
        let values = (0..frames * 124).flat_map(|index| ((index * index % 101) as f32 / 30.0 - 1.7).to_le_bytes());
        [
            b"\x93NUMPY\x01\x00",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
            &values.collect::<Vec<_>>(),
        ]
        .concat()
    };
    let project = Project::new();
    let run = |seed: u8| project.run_graph(&graph("text = 'dance'", &format!("noise = 'n.npy'\nseed = {seed}")));
    project.write("n.npy", npy(90));
    run(1).ok();
    assert_eq!(run(2).ok().ran(), ["beat"]);
    project.write("n.npy", npy(89));
    run(2).exits(1).says("n.npy").says("[90, 124]");
}

#[test]
fn a_recipe_sets_defaults_that_diffuse_can_override() {
    let Some(_) = encoded("punch") else { return };
    let export = |recipe: &str, diffuse: &str| {
        let project = Project::new();
        project
            .run_graph(&graph(&format!("text = 'punch'\n{recipe}"), diffuse))
            .ok();
        project.read("beat.bvh")
    };
    assert!(export("recipe = 'Combat'", "") != export("", ""));
    assert!(export("recipe = 'combat'", "steps = 10\nguidance = 2") == export("", ""));
}

#[test]
fn kimodos_parameters_are_refused_on_the_built_in_model_unless_they_are_defaults() {
    let check = |diffuse: &str| {
        let project = Project::new();
        project.write("graph.toml", graph("text = 'walk'", diffuse));
        project.kinegraph(&["check", "graph.toml"])
    };
    for (name, value) in [
        ("device", "'cuda'"),
        ("precision", "'int8'"),
        ("guidance_type", "'nocfg'"),
        ("constraint_guidance", "2"),
        ("text_encoder", "'llama'"),
    ] {
        let refusal = format!("`{name}` is for Kimodo, and the built-in model cannot use it");
        check(&format!("{name} = {value}")).exits(2).says(&refusal);
    }
    check("device = 'auto'\nprecision = 'float32'").ok();
}

#[test]
fn a_beat_notes_its_steps_and_where_it_ends() {
    let Some(_) = encoded("walk") else { return };
    let graph = graph("text = 'walk 2 meters, then sit down'\nseconds = 4", "heading = 90");
    let notes = Project::new().run_graph(&graph).ok().notes("beat");
    assert!(notes[0].starts_with("read as: walk") && notes[0].contains("2 m (0-") && notes[0].contains("then sit"));
    assert!(
        notes[1].starts_with("ends at [1.") || notes[1].starts_with("ends at [2.0"),
        "{notes:?}"
    );
}
