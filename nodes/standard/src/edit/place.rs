//! Place.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::place;

use super::clip_node;
use crate::guides::{MAX_METRES, vector};

parameters! {
    struct Settings {
        /// The point on the ground below the hips in the first frame.
        #[param(unit("metres"), range(-MAX_METRES, MAX_METRES), default([0.0; 3]))]
        position: [f64; 3],
        /// Which way it then faces, from +Z towards +X.
        #[param(unit("degrees"), default(0))]
        heading: f64,
    }
}

pub(super) fn declare() -> NodeType {
    clip_node(
        "Place",
        "Puts a clip's start where it is wanted.",
        "The clip and its guides, moved and turned.",
        run,
    )
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let heading = (settings.heading % 360.0).to_radians() as f32;
    context.output(
        "clip",
        place(&*context.input::<Clip>("clip")?, vector(settings.position), heading),
    )
}
