//! Sweeps over the files of a model, and those that direct one.

use std::fs;

use kinegraph_models::{Backend, Model, Weights, npy};

use super::sweep::{sweep, sweep_project};
use super::{graph_of, sample};
use crate::kimodo::fixtures::{GRAPH, files, install, project};
use crate::support::{Project, repository, shared};

fn short_graph(more: &str) -> String {
    GRAPH
        .replace("seconds = 1", "seconds = 0.5")
        .replace("steps = 3", &format!("steps = 2, backend = 'rten'{more}"))
}

#[test]
fn a_kimodo_checkpoint_with_its_embedding_and_noise() {
    let project = project();
    project.write("noise.npy", npy::write(&[15, 369], &[0.25; 15 * 369]));
    project.write("graph.toml", short_graph(", noise = 'noise.npy'"));
    for file in [
        "tiny/config.yaml",
        "tiny/model.safetensors",
        "tiny/stats/motion/body/std.npy",
        "text.npy",
        "noise.npy",
    ] {
        sweep_project(&project, file, 60);
    }
}

#[test]
fn kimodo_constraints() {
    let project = Project::new();
    project.write("constraints.json", sample("constraints.json"));
    project.write(
        "graph.toml",
        graph_of("a = { type = 'Constraints', path = 'constraints.json' }"),
    );
    sweep_project(&project, "constraints.json", 300);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn a_text_encoder() {
    let folder = shared("kimodo/fixtures/tiny-text");
    let project = project();
    install(&project, "llama", files(&folder));
    project.write(
        "graph.toml",
        short_graph(", text_encoder = 'llama'").replace(", embedding = \"text.npy\"", ""),
    );
    for name in [
        "base/config.json",
        "mntp/tokenizer.json",
        "base/model.safetensors.index.json",
        "base/model-00001-of-00002.safetensors",
        "supervised/adapter_config.json",
        "supervised/adapter_model.safetensors",
    ] {
        sweep_project(&project, &format!("llama/{name}"), 12);
    }
}

#[test]
fn a_folder_of_the_built_in_kind() {
    let project = Project::new();
    install(&project, "mine", files(&repository().join("models/weights")));
    for file in ["model.json", "reader.json", "reader.onnx"] {
        let path = project.path("mine").join(file);
        sweep(file, &fs::read(&path).unwrap(), 30, |bytes| {
            fs::write(&path, bytes).unwrap();
            let weights = Weights::from_folder(&project.path("mine")).unwrap();
            Model::load(&weights, Backend::Rten).is_ok()
        });
    }
}
