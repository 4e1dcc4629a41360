//! Tweak.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Tweak, tweak};

use super::{clip_node, give_timed, span, with_span};
use crate::guides::vector;

parameters! {
    struct Settings {
        /// A joint's name, or a body part such as `head` or `left_forearm`.
        joint: String,
        /// The turn about X, then Y, then Z of the character at rest: its left, up and forwards.
        #[param(unit("degrees"), range(-360.0, 360.0))]
        degrees: [f64; 3],
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Turns one joint over a time range, easing in and out.";
    with_span(clip_node("Tweak", help, "The clip with the joint turned.", run))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let span = span(context, &clip)?;
    let change = Tweak {
        joint: &settings.joint,
        degrees: vector(settings.degrees),
        start_seconds: span.start,
        end_seconds: span.end,
        ease_seconds: span.ease_seconds,
    };
    give_timed(context, &clip, |clip| Ok(tweak(clip, &change)?))
}
