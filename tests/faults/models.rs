//! Model folders that reach for other files or lie about sizes. Each is refused within 1 GB of memory.

use std::fs::File;

use serde_json::json;

use super::jobs::under;
use crate::kimodo::fixtures::{CONFIG, checkpoint, finish, install, project, run_command};
use crate::support::{Project, Run, repository};

fn capped(project: &Project, assignments: &[&str]) -> Run {
    finish(&mut under(
        &["sh", "-c", "ulimit -d 1000000; exec \"$@\"", "sh"],
        &run_command(project, assignments),
    ))
}

/// One length-prefixed field of Protocol Buffers.
fn field(number: u8, content: &[u8]) -> Vec<u8> {
    assert!(number < 16 && content.len() < 128);
    [&[number << 3 | 2, content.len() as u8], content].concat()
}

#[test]
fn an_onnx_file_may_only_do_arithmetic_on_its_own_weights() {
    let project = project();
    for name in ["model.json", "reader.json", "reader.onnx", "conditioner.onnx"] {
        project.copy(repository().join("models/weights").join(name), &format!("mine/{name}"));
    }
    let model = |part: u8, content: &[u8]| [&[8, 8][..], &field(7, &field(part, content))].concat();
    let elsewhere = field(13, &[field(1, b"location"), field(2, b"text.npy")].concat());
    let terabyte_of_floats = [8, 0x80, 0x80, 0x80, 0x80, 0x80, 8, 16, 1];
    for (onnx, complaint) in [
        (
            model(5, &[&elsewhere[..], &[14 << 3, 1]].concat()),
            "weights in other files",
        ),
        (model(5, &terabyte_of_floats), "declares 1099511627776 bytes but has 0"),
        (
            model(1, &[field(4, b"Add"), field(7, b"com.example")].concat()),
            "custom operators",
        ),
        (model(1, &field(4, b"EPContext")), "the operator \"EPContext\""),
        (model(1, &field(4, b"Loop")), "the operator \"Loop\""),
        (
            model(1, &field(4, b"ConstantOfShape")),
            "the operator \"ConstantOfShape\"",
        ),
        (
            model(1, &field(5, &field(6, b""))),
            "graphs or tensors within an operator",
        ),
        ([&[8, 8][..], &field(2, b"ORTM")].concat(), "not an ONNX file"),
        (b"\x80\x04pickle.".into(), "not an ONNX file"),
    ] {
        project.write("mine/denoiser.onnx", onnx);
        capped(&project, &["beat.model=mine", "prompt.embedding="])
            .exits(1)
            .says("denoiser.onnx")
            .says(complaint);
    }
    File::create(project.path("mine/denoiser.onnx"))
        .unwrap()
        .set_len(1 << 34)
        .unwrap();
    capped(&project, &["beat.model=mine"])
        .exits(2)
        .says("over the limit of 128 MiB");
}

#[test]
fn a_checkpoint_cannot_claim_more_than_it_has() {
    let project = project();
    let tensors = |shape: [u64; 2], end: u64| {
        let header = json!({ "w": { "dtype": "F32", "shape": shape, "data_offsets": [0, end] } }).to_string();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &[0; 4]].concat()
    };
    let doubling = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    for (file, content, complaint) in [
        (
            "model.safetensors",
            u64::MAX.to_le_bytes().into(),
            "not a safetensors file",
        ),
        ("model.safetensors", tensors([1 << 20, 1 << 20], 1 << 42), "cut short"),
        ("model.safetensors", tensors([1 << 20, 1 << 20], 4), "header is damaged"),
        ("model.safetensors", tensors([1 << 62, 1 << 62], 4), "header is damaged"),
        (
            "config.yaml",
            format!("{CONFIG}a0: &a0 x\n{}", String::from_iter(doubling)).into(),
            "aliases",
        ),
        ("config.yaml", "- ".repeat(30_000).into(), "nested"),
        (
            "config.yaml",
            CONFIG.replace("num_layers: 1", "num_layers: 65536").into(),
            "has no tensor",
        ),
        (
            "config.yaml",
            CONFIG.replace("latent_dim: 16", "latent_dim: 65536").into(),
            "has the shape",
        ),
    ] {
        install(&project, "tiny", checkpoint(1));
        project.write(&format!("tiny/{file}"), content);
        capped(&project, &[]).exits(2).says(complaint);
    }
}

#[test]
fn a_checkpoint_reads_only_safetensors_in_its_own_folder() {
    let project = project();
    std::fs::rename(
        project.path("tiny/model.safetensors"),
        project.path("model.safetensors"),
    )
    .unwrap();
    project.write("tiny/config.yaml", CONFIG.replace("}/model", "}/../model"));
    capped(&project, &[]).exits(2).says("tiny/model.safetensors");
    project.write("tiny/config.yaml", CONFIG.replace("model.safetensors", "model.pt"));
    project.write("tiny/model.pt", b"\x80\x04a pickle, which could run anything.");
    capped(&project, &[]).exits(2).says("not a safetensors file");
}

#[test]
fn json_is_counted_before_it_is_parsed() {
    let project = project();
    for name in ["reader.json", "reader.onnx", "conditioner.onnx", "denoiser.onnx"] {
        project.write(&format!("mine/{name}"), "");
    }
    project.write("mine/model.json", format!("[{}0]", "0,".repeat(15_000_000)));
    capped(&project, &["beat.model=mine"])
        .exits(1)
        .says("model.json")
        .says("keys and values");
    let nodes = "keys = { type = 'Constraints', path = 'mine/model.json' }
        hero = { type = 'Character' }
        poses = { type = 'Record', character = 'hero', path = 'mine/model.json' }";
    project.write("graph.toml", format!("format = 1\n[nodes]\n{nodes}"));
    capped(&project, &[])
        .exits(1)
        .says("keys and values")
        .says("line 1 is over the limit");
}

#[test]
fn a_model_is_a_folder_or_a_hub_id_and_never_an_address() {
    for name in [
        "http://example.invalid/a/b",
        "a/b/../../c",
        "a/b@../c",
        "a/b?c",
        "a%2f/b",
        "a:b@example.invalid/c",
    ] {
        capped(&project(), &[&format!("beat.model={name}")])
            .exits(2)
            .says("nor a folder");
    }
}
