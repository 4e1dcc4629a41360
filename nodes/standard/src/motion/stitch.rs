use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::{Clip, stitch_and_warn};

use crate::values::{CLIP, check_length};

pub(super) fn declare() -> NodeType {
    let blend = Param::number(
        "blend_seconds",
        "How long each clip takes to fade in from the one before. 0 cuts.",
    );
    NodeType::new(
        "Stitch",
        "Joins clips end to end, with continuous position and velocity at each seam.",
        run,
    )
    .input(Port::non_empty_list(
        "clips",
        &CLIP,
        "In order. They may differ in rig and frame rate.",
    ))
    .param(blend.unit("seconds").range(0.0, 10.0).default(0.35))
    .output(
        "clip",
        &CLIP,
        "On the first clip's character and at its frame rate, with every clip's beats and guides.",
    )
}

fn run(context: &Context) -> Result<()> {
    let clips = context.inputs::<Clip>("clips")?;
    let clips: Vec<&Clip> = clips.iter().map(Arc::as_ref).collect();
    if let Some(first) = clips.first() {
        let seconds = clips.iter().map(|clip| clip.last_seconds()).sum::<f64>() + (clips.len() - 1) as f64 / first.fps;
        check_length(seconds, first.fps, first.joint_count())?;
        // Each is resampled on its own rig.
        clips
            .iter()
            .try_for_each(|clip| check_length(clip.last_seconds(), first.fps, clip.joint_count()))?;
    }
    let mut warnings = Vec::new();
    let joined = stitch_and_warn(&clips, context.number("blend_seconds")? as f32, &mut warnings)?;
    warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", joined)
}
