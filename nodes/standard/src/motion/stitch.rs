//! Stitch.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Params, Port, Result, parameters};
use kinegraph_motion::{Clip, Stitched, stitch_pieces};

use crate::locks::anchors;
use crate::values::{CLIP, check_length};

pub(crate) const NAME: &str = "Stitch";

parameters! {
    struct Settings {
        /// How long each clip takes to fade in from the one before. 0 cuts.
        #[param(unit("seconds"), range(0.0, 10.0), default(0.35))]
        blend_seconds: f32,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Joins clips end to end, with continuous position and velocity at each seam.";
    let takes = "In order. They may differ in rig and frame rate.";
    let gives = "On the first clip's character and at its frame rate, with every clip's beats and guides.";
    NodeType::new(NAME, help, run)
        .parameters::<Settings>()
        .traces("clips")
        .input(Port::non_empty_list("clips", &CLIP, takes))
        .output("clip", &CLIP, gives)
}

fn run(context: &Context) -> Result<()> {
    let clips = context.inputs::<Clip>("clips")?;
    let joined = join(context.name(), context, &clips, |path| Ok(context.read(path)?))?;
    joined.warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", joined.clip)
}

/// What the Stitch of this name makes. `read` gives the bytes of a lock file.
pub(crate) fn join(
    name: &str,
    params: &Params,
    clips: &[Arc<Clip>],
    read: impl Fn(&str) -> Result<Vec<u8>>,
) -> Result<Stitched> {
    if let Some(first) = clips.first() {
        let seconds = clips.iter().map(|clip| clip.last_seconds()).sum::<f64>() + (clips.len() - 1) as f64 / first.fps;
        check_length(seconds, first.fps, first.joint_count())?;
        // Each is resampled on its own rig.
        clips
            .iter()
            .try_for_each(|clip| check_length(clip.last_seconds(), first.fps, clip.joint_count()))?;
    }
    let pieces = anchors::pieces(name, clips, params.provenance(), read)?;
    Ok(stitch_pieces(&pieces, params.get::<Settings>()?.blend_seconds)?)
}
