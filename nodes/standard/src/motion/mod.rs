//! Nodes that join, retarget and plant clips.

mod contact;
mod retarget;
pub(crate) mod stitch;

use kinegraph_engine::{Context, Registry, Result};
use kinegraph_motion::{Clip, keeping_approved};

/// Gives `result`, which `edit` made of `clip`, with its locked beats as they are in the shots that they were approved in.
pub(crate) fn give_keeping_locks(
    context: &Context,
    clip: &Clip,
    mut result: Clip,
    edit: impl Fn(&Clip) -> Result<Clip>,
) -> Result<()> {
    for warning in keeping_approved(clip, &mut result, &edit, &|_, _| Ok(()))? {
        context.warn(warning);
    }
    context.output("clip", result)
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add(stitch::declare());
    registry.add(retarget::declare());
    registry.add(contact::declare());
}
