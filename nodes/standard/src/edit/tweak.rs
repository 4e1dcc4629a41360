//! Tweak.

use glam::DVec3;
use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Tweak, tweak};

use super::{clip_node, end_follows_start, seconds, warn_of_late_end};

pub(super) fn declare() -> NodeType {
    let degrees = "The turn about X, then Y, then Z of the character at rest: its left, up and forwards.";
    clip_node(
        "Tweak",
        "Turns one joint over a time range, easing in and out.",
        "The clip with the joint turned.",
        run,
    )
    .param(Param::text(
        "joint",
        "A joint's name, or a body part such as `head` or `left_forearm`.",
    ))
    .param(Param::vector("degrees", degrees).unit("degrees").range(-360.0, 360.0))
    .param(
        seconds(
            "start",
            "When it begins to ease in. By default it holds from the first frame.",
        )
        .optional(),
    )
    .param(seconds("end", "When it has eased out. By default it holds to the last frame.").optional())
    .param(seconds("ease_seconds", "How long each ease takes, up to half of the range.").default(0.25))
    .validate("end", end_follows_start)
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    warn_of_late_end(context, &clip);
    let change = Tweak {
        joint: context.text("joint")?,
        degrees: DVec3::from(context.vector("degrees")?).as_vec3(),
        start_seconds: context.number("start").ok(),
        end_seconds: context.number("end").ok(),
        ease_seconds: context.number("ease_seconds")?,
    };
    context.output("clip", tweak(&clip, &change)?)
}
