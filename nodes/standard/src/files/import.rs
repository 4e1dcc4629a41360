//! Import: a clip from a file.

use kinegraph_engine::{Context, InputFile, NodeType, Result, parameters};
use kinegraph_formats::{Positions, ReadOptions, read_clip};
use kinegraph_motion::Beat;

use super::source::{self, Bones};
use crate::stored;
use crate::values::CLIP;

parameters! {
    struct Settings {
        /// A BVH, FBX, glTF, GLB, VRM or NPZ file.
        path: InputFile,
        /// Which animation, by name or by its number from 1. Default: the first.
        #[param(or_number())]
        take: Option<String>,
        /// Whether BVH position channels replace a joint's OFFSET or add to it. Default: inferred.
        positions: Option<Positions> as [("replace", Positions::Replace), ("add", Positions::Add)],
    }
}

pub(super) fn declare() -> NodeType {
    let node = NodeType::typed("Import", "Reads a clip, with its own character, from a file.", run)
        .output(
            "clip",
            &CLIP,
            "The take, in metres with Y up, heading the way it does in the file.",
        )
        .saved_as("path", stored::EXTENSION, stored::write_clip);
    source::with_space(node).parameters::<Bones>()
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let path = &*settings.path;
    if let Some(clip) = stored::load(context, path, stored::read_clip)? {
        return context.output("clip", clip);
    }
    let options = ReadOptions {
        take: settings.take.as_deref(),
        positions: settings.positions,
        ..ReadOptions::default()
    };
    let (mut clip, report) = source::read_rig(context, path, options, read_clip)?;
    if clip.beats.is_empty() {
        // A lone take tends to be called `Take 001` or `mixamo.com`, so the file's name says more.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let has_several = report.takes.iter().filter(|take| take.seconds > 0.0).count() > 1;
        let name = report.take.filter(|_| has_several).unwrap_or_else(|| stem.into());
        clip.beats.push(Beat::new(name, 0..clip.frame_count()));
    }
    context.output("clip", clip)
}
