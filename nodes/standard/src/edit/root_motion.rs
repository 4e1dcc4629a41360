//! RootMotion.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{RootMode, RootOptions, root_motion};

use super::clip_node;

pub(super) const MODES: [(&str, RootMode); 2] = [("world", RootMode::World), ("in-place", RootMode::InPlace)];

parameters! {
    struct Settings {
        /// `world` travels; `in-place` stays over the root.
        #[param(default("world"))]
        mode: RootMode as MODES,
        /// Whether the path also rises with the body's lowest point, as in a climb or a jump.
        #[param(default(false))]
        vertical: bool,
        /// The width of the blur that keeps the hips' sway out of the path.
        #[param(unit("seconds"), range(0.0, 2.0), default(RootOptions::default().smoothing_seconds))]
        smoothing_seconds: f64,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Puts a smooth ground path and heading on the root bone, or takes them out. \
                It adds a root to a rig that has none.";
    let gives = "The clip with its travel on the root, or with none.";
    clip_node("RootMotion", help, gives, run)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let options = RootOptions {
        mode: settings.mode,
        vertical: settings.vertical,
        smoothing_seconds: settings.smoothing_seconds,
    };
    let rooted = root_motion(&clip, &options)?;
    if rooted.joint_count() > clip.joint_count() {
        context.note(format!(
            "added the root bone `{}`",
            rooted.character.skeleton.joints[0].name
        ));
    }
    context.output("clip", rooted)
}
