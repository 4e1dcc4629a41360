//! Character: a rig and its meshes from a file, or the built-in mannequin.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Param, Params, Result};
use kinegraph_motion::mannequin::mannequin;

use super::source;
use crate::stored;
use crate::values::CHARACTER;

pub(super) fn node() -> NodeType {
    let path = "A GLB, glTF, VRM, FBX, BVH or NPZ file. Default: the built-in mannequin.";
    let height = "Scales it so that the top of its mesh is this high. Default: its own size.";
    let node = NodeType::new("Character", "Loads a character to put motion on.", run)
        .param(Param::input_file("path", path).optional())
        .param(
            Param::number("height", height)
                .unit("metres")
                .range(0.3, 5.0)
                .optional(),
        )
        .output("character", &CHARACTER, "Its skeleton, bone map, meshes and materials.");
    let node = ["map", "units", "up"]
        .into_iter()
        .fold(source::with_overrides(node), |node, name| {
            node.validate(name, move |params: &Params| {
                let is_set = params.path(name).is_ok() || params.text(name).is_ok();
                match is_set && params.path("path").is_err() {
                    true => Err(format!("`{name}` describes a file, but there is no `path`").into()),
                    false => Ok(()),
                }
            })
        });
    node.saved_as("path", stored::EXTENSION, stored::write_character)
}

fn run(context: &Context) -> Result<()> {
    let character = match (stored::load(context, stored::read_character)?, context.path("path")) {
        (Some(character), _) => Arc::new(character),
        (None, Ok(_)) => Arc::new(source::read(context, kinegraph_formats::read_character)?.0),
        (None, Err(_)) => mannequin(),
    };
    match (context.number("height"), character.height()) {
        (Err(_), _) => context.output_shared("character", character),
        (Ok(_), ..1e-3) => Err("the character has no height to scale; leave `height` out".into()),
        (Ok(height), own) => context.output("character", Arc::unwrap_or_clone(character).scaled(height as f32 / own)),
    }
}
