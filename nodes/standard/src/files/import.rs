//! Import: a clip from a file.

use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::Beat;

use super::source;
use crate::stored;
use crate::values::CLIP;

pub(super) fn node() -> NodeType {
    let take = "Which animation, by name or by its number from 1. Default: the first.";
    let positions = "Whether BVH position channels replace a joint's OFFSET or add to it. Default: inferred.";
    let node = NodeType::new("Import", "Reads a clip, with its own character, from a file.", run)
        .param(Param::input_file("path", "A BVH, FBX, glTF, GLB, VRM or NPZ file."))
        .param(Param::text("take", take).or_number().optional())
        .param(Param::choice("positions", &["replace", "add"], positions).optional())
        .output(
            "clip",
            &CLIP,
            "The take, in metres with Y up, heading the way it does in the file.",
        );
    source::with_overrides(node).saved_as("path", stored::EXTENSION, stored::write_clip)
}

fn run(context: &Context) -> Result<()> {
    if let Some(clip) = stored::load(context, stored::read_clip)? {
        return context.output("clip", clip);
    }
    let (mut clip, report) = source::read(context, kinegraph_formats::read_clip)?;
    if clip.beats.is_empty() {
        // A lone take tends to be called `Take 001` or `mixamo.com`, so the file's name says more.
        let stem = context
            .path("path")?
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let name = report
            .take
            .filter(|_| report.takes.iter().filter(|take| take.seconds > 0.0).count() > 1);
        clip.beats.push(Beat {
            name: name.unwrap_or(stem),
            start: 0,
            end: clip.frame_count(),
        });
    }
    context.output("clip", clip)
}
