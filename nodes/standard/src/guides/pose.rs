//! Pose.

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Kind, take_pose};

use super::{give, guide_node};
use crate::values::CLIP;

parameters! {
    struct Settings {
        /// The time of the pose in `clip`.
        #[param(unit("seconds"), at_least(0.0), default(0))]
        from: f64,
        /// The time in the guided clip.
        #[param(unit("seconds"), at_least(0.0))]
        at: f64,
    }
}

pub(super) fn declare() -> NodeType {
    let help =
        "A full-body pose for a clip to pass through, within 1 cm, wherever it then stands and however it faces.";
    let takes = "Where the pose comes from. Any humanoid will do.";
    guide_node(NodeType::typed("Pose", help, run).input(Port::required("clip", &CLIP, takes)))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let from = settings.from;
    if (from * clip.fps).round() > clip.frame_count() as f64 {
        return Err(format!("`from` is {from} s, but the clip ends at {:.3} s", clip.last_seconds()).into());
    }
    give(context, Kind::Pose(take_pose(&clip, from, settings.at)?))
}
