//! Mirror.

use kinegraph_engine::{Context, NodeType, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::mirror;

use super::clip_node;
use crate::motion::give_keeping_locks;

pub(super) fn declare() -> NodeType {
    let help = "Swaps left and right, contacts and root path included. It reflects across the plane x = 0.";
    clip_node("Mirror", help, "Its mirror image, on the same character.", run)
}

fn run(context: &Context, (): ()) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    give_keeping_locks(context, &clip, mirror(&clip)?, |shot| Ok(mirror(shot)?))
}
