//! RootMotion.

use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{RootMode, RootOptions, root_motion};

use super::{clip_node, seconds};

pub(super) const MODES: [&str; 2] = ["world", "in-place"];

/// The mode for one of [`MODES`].
pub(super) fn mode(word: &str) -> RootMode {
    if word == MODES[0] {
        RootMode::World
    } else {
        RootMode::InPlace
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Puts a smooth ground path and heading on the root bone, or takes them out. \
                It adds a root to a rig that has none.";
    let vertical = "Whether the path also rises with the body's lowest point, as in a climb or a jump.";
    let smoothing = seconds(
        "smoothing_seconds",
        "The width of the blur that keeps the hips' sway out of the path.",
    );
    clip_node(
        "RootMotion",
        help,
        "The clip with its travel on the root, or with none.",
        run,
    )
    .param(Param::choice("mode", &MODES, "`world` travels; `in-place` stays over the root.").default(MODES[0]))
    .param(Param::flag("vertical", vertical).default(false))
    .param(
        smoothing
            .range(0.0, 2.0)
            .default(RootOptions::default().smoothing_seconds),
    )
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let options = RootOptions {
        mode: mode(context.text("mode")?),
        vertical: context.flag("vertical")?,
        smoothing_seconds: context.number("smoothing_seconds")?,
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
