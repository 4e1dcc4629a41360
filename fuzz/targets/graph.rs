//! Graph files: compiling, reporting faults and editing. The nodes stand in for the standard ones, which would bring
//! in the renderer and the inference runtime, and have every kind of port and parameter.

#![no_main]

use std::sync::LazyLock;

use kinegraph_engine::{GraphFile, NodeType, Param, Port, Registry, ValueType};

static CLIP: ValueType = ValueType::serde::<u8>("clip");
static OTHER: ValueType = ValueType::serde::<u16>("other");
static REGISTRY: LazyLock<Registry> = LazyLock::new(registry);

fn registry() -> Registry {
    let node = |name| NodeType::new(name, "", |_| Ok(()));
    let source = |name| node(name).param(Param::input_file("path", "").optional());
    let edit = |name| node(name).input(Port::required("clip", &CLIP, ""));
    let clips = [
        source("Import").param(Param::text("take", "").or_number().optional()),
        node("Diffuse")
            .input(Port::required("prompt", &OTHER, ""))
            .input(Port::optional("after", &CLIP, ""))
            .input(Port::list("guides", &OTHER, ""))
            .param(Param::integer("seed", "").at_least(0.0).default(0))
            .param(Param::text("model", "").default("builtin")),
        node("Stitch")
            .input(Port::non_empty_list("clips", &CLIP, ""))
            .param(Param::number("blend_seconds", "").optional()),
        edit("Retarget").input(Port::required("character", &OTHER, "")),
        edit("Contact").input(Port::list("props", &OTHER, "")),
        edit("RootMotion").param(Param::choice("mode", &["world", "in-place"], "")),
        edit("Export")
            .param(Param::output_file("path", "").extensions(&["glb", "fbx"]))
            .param(Param::number("fps", "").range(1.0, 1000.0).optional())
            .param(Param::flag("mesh", "").default(true)),
    ];
    let others = [
        source("Character"),
        source("Prop").param(Param::vector("scale", "").or_number().default([1.0; 3])),
        node("Prompt")
            .param(Param::text("text", ""))
            .param(Param::number("seconds", "").range(0.1, 600.0)),
        node("Path").param(Param::points("points", "")),
    ];
    let mut registry = Registry::default();
    clips
        .into_iter()
        .for_each(|node| registry.add(node.output("clip", &CLIP, "")));
    others
        .into_iter()
        .for_each(|node| registry.add(node.output("value", &OTHER, "")));
    registry
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut file = GraphFile::from_text("no such folder/graph.toml", text);
    // A comment on the last line doubles as a `--set` argument.
    let assignments = Vec::from_iter(
        text.lines()
            .next_back()
            .and_then(|it| it.strip_prefix("# "))
            .map(String::from),
    );
    match file.compile(&REGISTRY, &assignments) {
        Err(invalid) => drop(invalid.to_string()),
        Ok(graph) => {
            // The engine's quick reader must accept nothing that TOML forbids.
            assert!(toml_edit::Document::parse(file.text()).is_ok());
            _ = graph.needed(&[]);
            let Some(name) = graph.names().next() else { return };
            _ = file.assign(&REGISTRY, &assignments);
            _ = file.rename_node(name, "renamed");
            _ = file.unset("renamed", "path");
            _ = file.set("renamed", "seed", 1);
            _ = file.remove_node("renamed");
        }
    }
});
