//! Retarget.

use kinegraph_engine::{Context, NodeType, Port, Result};
use kinegraph_motion::{Character, Clip, retarget_with_self_contacts};

use super::give_keeping_locks;
use crate::values::{CHARACTER, CLIP};

pub(super) fn declare() -> NodeType {
    NodeType::new(
        "Retarget",
        "Puts a clip on another humanoid, or on a creature with the same limbs, whatever its rest pose, axes and proportions.",
        run,
    )
    .input(Port::required("clip", &CLIP, "The motion."))
    .input(Port::required("character", &CHARACTER, "Who performs it."))
    .output(
        "clip",
        &CLIP,
        "With the same heading, and travel scaled by leg length. Follow it with Contact.",
    )
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let character = context.input::<Character>("character")?;
    kinegraph_formats::check_frames(clip.frame_count(), character.skeleton.joints.len())?;
    let edit = |clip: &Clip| Ok(retarget_with_self_contacts(clip, &character)?);
    give_keeping_locks(context, &clip, edit(&clip)?, edit)
}
