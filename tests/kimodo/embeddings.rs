//! When Llama is read, and how a graph does without it.

use std::fs;

use super::fixtures::{command, files, finish, install, project, run, run_command};
use crate::support::{Project, Run, shared};

const GRAPH: &str = r#"format = 1
[nodes]
walk = { type = "Prompt", text = "a person walks", seconds = 1 }
wave = { type = "Prompt", text = "A person waves.", seconds = 1 }
sit = { type = "Prompt", text = "a person sits", seconds = 1 }
first = { type = "Diffuse", prompt = "walk", model = "tiny", steps = 2, text_encoder = "llama" }
second = { type = "Diffuse", prompt = "wave", after = "first", model = "tiny", steps = 2, text_encoder = "llama" }
third = { type = "Diffuse", prompt = "sit", after = "second", model = "tiny", steps = 2, text_encoder = "llama" }
out = { type = "Export", clip = "third", path = "beat.npz" }
"#;

fn with_llama() -> Option<Project> {
    let project = project();
    install(&project, "llama", files(&shared("kimodo/fixtures/tiny-text")));
    project.write("graph.toml", GRAPH);
    Some(project)
}

/// Also gives the number of prompts in each pass over Llama.
fn passes(project: &Project, assignments: &[&str]) -> (Run, Vec<u32>) {
    let run = finish(run_command(project, assignments).env("KINEGRAPH_LOG", "info"));
    let counts = run
        .stderr
        .split("llama_pass{prompts=")
        .skip(1)
        .map(|rest| rest[..1].parse().unwrap())
        .collect();
    (run, counts)
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn all_new_prompts_share_one_pass_and_a_reroll_needs_none() {
    let Some(project) = with_llama() else { return };
    assert_eq!(passes(&project, &[]).1, [3]);
    let (run, counts) = passes(&project, &["first.seed=1", "wave.text=a PERSON  waves"]);
    assert_eq!((run.ok().status("first"), counts), ("ran".into(), vec![]));
    assert_eq!(passes(&project, &["walk.text=run", "sit.text=jump"]).1, [2]);
    let (run, counts) = passes(
        &project,
        &["walk.text=hop", "wave.text=skip", "sit.text=a <|eot_id|> b"],
    );
    assert_eq!(
        (run.exits(1).says("control token").status("second"), counts),
        ("ran".into(), vec![2])
    );
    fs::remove_dir_all(project.path("llama")).unwrap();
    assert_eq!(passes(&project, &["first.seed=2"]).0.ok().status("third"), "ran");
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_teammate_with_saved_embeddings_needs_no_llama() {
    let Some(author) = with_llama() else { return };
    run(&author, &[]).ok();
    let embed = || finish(command(&author, &["embed", "graph.toml"]).env("KINEGRAPH_LOG", "info")).ok();
    assert!(!embed().says("saved embeddings").stderr.contains("llama_pass"));
    embed().says("kept embeddings");
    assert!(run(&author, &[]).ok().ran().is_empty());

    let teammate = project();
    teammate.write("graph.toml", GRAPH);
    install(&teammate, "embeddings", files(&author.path("embeddings")));
    run(&teammate, &[]).ok();
    assert_eq!(teammate.read("beat.npz"), author.read("beat.npz"));
    run(&teammate, &["sit.text=a person kneels"])
        .exits(1)
        .says("the text encoder is not in");
}

#[test]
fn without_text_no_encoder_is_needed() {
    let project = project();
    run(&project, &["prompt.embedding=", "beat.guidance=0"]).ok();
}
