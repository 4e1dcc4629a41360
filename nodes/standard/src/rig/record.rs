//! Record: a file of recorded poses to a clip.

use kinegraph_engine::{Context, InputFile, NodeType, Port, Result, parameters};
use kinegraph_motion::Character;
use kinegraph_rig::Recording;

use crate::values::{CHARACTER, CLIP};

parameters! {
    struct Settings {
        /// A recording. It may be unfinished.
        path: InputFile,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Plays the poses that were recorded in an editor, one a frame.";
    NodeType::typed("Record", help, run)
        .input(Port::required("character", &CHARACTER, "The character that was posed."))
        .output("clip", &CLIP, "From the initial pose, at time zero.")
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let character = context.input::<Character>("character")?;
    let path = &*settings.path;
    let recording = Recording::read(&context.read(path)?).map_err(|error| error.in_file(path))?;
    let start = recording.start;
    let frames = recording.frame_count();
    context.note(format!("{frames} poses, recorded from frame {start}"));
    if recording.is_cut_short {
        context.warn(format!("{} ends in part of a pose, which was left out", path.display()));
    }
    context.output("clip", recording.clip(&character).map_err(|error| error.in_file(path))?)
}
