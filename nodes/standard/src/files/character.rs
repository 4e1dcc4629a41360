//! Character: a rig and its meshes from a file, or the built-in mannequin.

use std::path::Path;
use std::sync::Arc;

use kinegraph_engine::{Context, InputFile, NodeType, Parameters, Result, parameters};
use kinegraph_formats::{ReadOptions, read_character};
use kinegraph_motion::Character;
use kinegraph_motion::mannequin::mannequin;

use super::source::{self, Bones, Space};
use crate::stored;
use crate::values::CHARACTER;

parameters! {
    struct Settings {
        /// A GLB, glTF, VRM, FBX, BVH or NPZ file. Default: the built-in mannequin.
        path: Option<InputFile>,
        /// Scales it so that the top of its mesh is this high. Default: its own size.
        #[param(unit("metres"), range(0.3, 5.0))]
        height: Option<f32>,
    }
}

pub(super) fn declare() -> NodeType {
    let node = NodeType::typed("Character", "Loads a character to put motion on.", run)
        .output("character", &CHARACTER, "Its skeleton, bone map, meshes and materials.")
        .saved_as("path", stored::EXTENSION, stored::write_character);
    let node = source::with_space(node).parameters::<Bones>();
    let overrides = Space::declare().into_iter().chain(Bones::declare());
    overrides.fold(node, |node, param| needs_path(node, param.name))
}

fn needs_path(node: NodeType, name: String) -> NodeType {
    node.validate(&name.clone(), move |params| {
        if params.setting(&name).is_some() && params.get::<Settings>()?.path.is_none() {
            return Err(format!("`{name}` describes a file, but there is no `path`").into());
        }
        Ok(())
    })
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let character = match &settings.path {
        Some(path) => Arc::new(load(context, path)?),
        None => mannequin(),
    };
    let Some(height) = settings.height else {
        return context.output_shared("character", character);
    };
    let own_height = character.height();
    if own_height < 1e-3 {
        return Err("the character has no height to scale; leave `height` out".into());
    }
    context.output("character", Arc::unwrap_or_clone(character).scaled(height / own_height))
}

fn load(context: &Context, path: &Path) -> Result<Character> {
    match stored::load(context, path, stored::read_character)? {
        Some(character) => Ok(character),
        None => Ok(source::read_rig(context, path, ReadOptions::default(), read_character)?.0),
    }
}
