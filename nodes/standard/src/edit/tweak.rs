//! Tweak.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Tweak, tweak};

use super::{clip_node, end_follows_start, give_timed, warn_of_late_end};
use crate::guides::vector;

parameters! {
    struct Settings {
        /// A joint's name, or a body part such as `head` or `left_forearm`.
        joint: String,
        /// The turn about X, then Y, then Z of the character at rest: its left, up and forwards.
        #[param(unit("degrees"), range(-360.0, 360.0))]
        degrees: [f64; 3],
        /// When it begins to ease in. By default it holds from the first frame.
        #[param(unit("seconds"), at_least(0.0))]
        start: Option<f64>,
        /// When it has eased out. By default it holds to the last frame.
        #[param(unit("seconds"), at_least(0.0))]
        end: Option<f64>,
        /// How long each ease takes, up to half of the range.
        #[param(unit("seconds"), at_least(0.0), default(0.25))]
        ease_seconds: f64,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Turns one joint over a time range, easing in and out.";
    clip_node("Tweak", help, "The clip with the joint turned.", run).check("end", |it: &Settings| {
        end_follows_start(it.start.unwrap_or(0.0), it.end)
    })
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    warn_of_late_end(context, &clip, settings.end);
    let change = Tweak {
        joint: &settings.joint,
        degrees: vector(settings.degrees),
        start_seconds: settings.start,
        end_seconds: settings.end,
        ease_seconds: settings.ease_seconds,
    };
    give_timed(context, &clip, |clip| Ok(tweak(clip, &change)?))
}
