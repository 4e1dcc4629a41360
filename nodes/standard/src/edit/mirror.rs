//! Mirror.

use kinegraph_engine::{Context, NodeType, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::mirror;

use super::clip_node;

pub(super) fn declare() -> NodeType {
    let help = "Swaps left and right, contacts and root path included. It reflects across the plane x = 0.";
    clip_node("Mirror", help, "Its mirror image, on the same character.", run)
}

fn run(context: &Context, (): ()) -> Result<()> {
    context.output("clip", mirror(&*context.input::<Clip>("clip")?)?)
}
