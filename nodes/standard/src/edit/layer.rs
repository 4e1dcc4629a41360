//! Layer.

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Layer, LayerMode, layer};

use super::{clip_node, span, with_span};
use crate::values::CLIP;

parameters! {
    struct Settings {
        /// Any of `upper_body`, `arms`, `left_arm`, `right_arm`, `head` and `legs`, or joints, each with all that hangs
        /// from it. Default: `upper_body`.
        parts: Option<Vec<String>>,
        /// `replace` takes the other clip's pose. `add` takes its movement away from its own first frame.
        #[param(default("replace"))]
        mode: LayerMode as [("replace", LayerMode::Replace), ("add", LayerMode::Add)],
        /// How much of it shows.
        #[param(range(0.0, 1.0), default(1))]
        weight: f32,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Puts part of one clip over another. An aim stays steady while the hips swing.";
    let over = "Of any humanoid and rate. It begins at `start`. If it is too short, a loop repeats, and any other clip \
                holds its last pose.";
    let node = clip_node(
        "Layer",
        help,
        "The two together, with the first clip's length and travel.",
        run,
    );
    with_span(node.input(Port::required("over", &CLIP, over))).check("parts", |it: &Settings| match &it.parts {
        Some(parts) if parts.is_empty() => Err("`parts` is empty; name a part, such as \"upper_body\"".into()),
        _ => Ok(()),
    })
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let settings = Layer {
        parts: &settings.parts.unwrap_or(vec!["upper_body".into()]),
        mode: settings.mode,
        weight: settings.weight,
        span: span(context, &clip)?,
    };
    context.output("clip", layer(&clip, &*context.input::<Clip>("over")?, &settings)?)
}
