//! Trim.

use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::edit::trim;
use kinegraph_motion::{Clip, resample};

use super::{clip_node, end_follows_start, seconds, warn_of_late_end};
use crate::values::check_length;

pub(super) fn declare() -> NodeType {
    let fps = "Resamples what is kept, so that later nodes work on the frames that will be exported.";
    clip_node(
        "Trim",
        "Keeps a stretch of a clip, with its contacts and markers.",
        "The stretch, from time zero.",
        run,
    )
    .param(seconds("start", "The time of the first frame kept.").default(0))
    .param(seconds("end", "The time of the last frame kept. By default, the clip's last.").optional())
    .param(
        Param::number("fps", fps)
            .unit("frames a second")
            .range(1.0, 240.0)
            .optional(),
    )
    .validate("end", end_follows_start)
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    warn_of_late_end(context, &clip);
    let kept = trim(&clip, context.number("start")?, context.number("end").ok())?;
    let Ok(fps) = context.number("fps") else {
        return context.output("clip", kept);
    };
    check_length(kept.last_seconds(), fps, kept.joint_count())?;
    context.output("clip", resample(&kept, fps))
}
