//! Stitch.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::{Clip, stitch_and_warn};

use crate::values::{CLIP, check_length};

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
    NodeType::typed("Stitch", help, run)
        .input(Port::non_empty_list("clips", &CLIP, takes))
        .output("clip", &CLIP, gives)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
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
    let joined = stitch_and_warn(&clips, settings.blend_seconds, &mut warnings)?;
    warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", joined)
}
