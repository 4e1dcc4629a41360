//! Trim.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::edit::trim;
use kinegraph_motion::{Clip, resample};

use super::{clip_node, end_follows_start, give_timed, warn_of_late_end};
use crate::values::check_length;

parameters! {
    struct Settings {
        /// The time of the first frame kept.
        #[param(unit("seconds"), at_least(0.0), default(0))]
        start: f64,
        /// The time of the last frame kept. By default, the clip's last.
        #[param(unit("seconds"), at_least(0.0))]
        end: Option<f64>,
        /// Resamples what is kept, so that later nodes work on the frames that will be exported.
        #[param(unit("frames a second"), range(1.0, 240.0))]
        fps: Option<f64>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Keeps a stretch of a clip, with its contacts and markers.";
    clip_node("Trim", help, "The stretch, from time zero.", run)
        .check("end", |it: &Settings| end_follows_start(it.start, it.end))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    warn_of_late_end(context, &clip, settings.end);
    let kept = trim(&clip, settings.start, settings.end)?;
    let is_whole = kept.frame_count() == clip.frame_count();
    let kept = if is_whole { &*clip } else { &kept };
    let Some(fps) = settings.fps else {
        return context.output("clip", kept.clone());
    };
    check_length(kept.last_seconds(), fps, kept.joint_count())?;
    give_timed(context, kept, |clip| Ok(resample(clip, fps)))
}
