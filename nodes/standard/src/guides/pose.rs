//! Pose.

use kinegraph_engine::{Context, NodeType, Port, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Kind, take_pose};

use super::{give, guide_node, seconds};
use crate::values::CLIP;

pub(super) fn declare() -> NodeType {
    let help =
        "A full-body pose for a clip to pass through, within 1 cm, wherever it then stands and however it faces.";
    let node = NodeType::new("Pose", help, run)
        .input(Port::required(
            "clip",
            &CLIP,
            "Where the pose comes from. Any humanoid will do.",
        ))
        .param(seconds("from", "The time of the pose in `clip`.").default(0))
        .param(seconds("at", "The time in the guided clip."));
    guide_node(node)
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let from = context.number("from")?;
    if (from * clip.fps).round() > clip.frame_count() as f64 {
        return Err(format!("`from` is {from} s, but the clip ends at {:.3} s", clip.last_seconds()).into());
    }
    give(context, Kind::Pose(take_pose(&clip, from, context.number("at")?)?))
}
