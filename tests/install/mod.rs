//! What a new user meets first. The archive, `cargo install`, real shells and a schema validator are in `packaging/test`.

mod manual;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::DocumentMut;

use crate::support::{Project, repository};

/// The checkout's files with this ending, outside hidden folders and build outputs.
fn files_ending(ending: &str) -> Vec<PathBuf> {
    let mut folders = vec![repository().to_owned()];
    let mut found = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().unwrap().is_dir() {
                found.extend(name.ends_with(ending).then(|| entry.path()));
            } else if !name.starts_with('.') && !["target", "dist", "out", "node_modules"].contains(&&*name) {
                folders.push(entry.path());
            }
        }
    }
    found
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path))
        .unwrap()
        .replace("\r\n", "\n")
}

/// `cargo install --git` searches the whole repository, and asks for a package's name if two have programs.
#[test]
fn only_one_package_has_a_program() {
    let has_program = |manifest: &PathBuf| {
        let declared = text(manifest).parse::<DocumentMut>().unwrap().contains_key("bin");
        declared
            || ["src/main.rs", "src/bin"]
                .iter()
                .any(|it| manifest.with_file_name(it).exists())
    };
    let packages = Vec::from_iter(files_ending("Cargo.toml").into_iter().filter(has_program));
    assert_eq!(packages, [repository().join("hosts/cli/Cargo.toml")]);
}

#[test]
fn the_committed_schema_is_current() {
    let schema = Project::new().kinegraph(&["schema"]).ok().stdout;
    assert!(
        schema == text("docs/graph.schema.json"),
        "run `cargo run --release -- schema > docs/graph.schema.json`"
    );
}

#[test]
fn each_shell_gets_a_script_that_knows_the_commands() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "PowerShell", "elvish"] {
        project
            .kinegraph(&["completions", shell])
            .ok()
            .says("reroll")
            .says("save-graph");
    }
    project.kinegraph(&["completions", "tcsh"]).exits(2).says("bash");
}
