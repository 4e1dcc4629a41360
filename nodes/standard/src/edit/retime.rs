//! Retime.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{Timing, retime};

use super::clip_node;
use crate::values::check_length;

parameters! {
    struct Settings {
        /// 2 is twice as fast.
        #[param(range(0.01, 100.0))]
        speed: Option<f64>,
        /// How long the result lasts.
        #[param(unit("seconds"), range(0.01, 36_000.0))]
        seconds: Option<f64>,
        /// Pairs of a time in the clip and its time in the result, such as `[[1, 1], [1.5, 3]]`. The speed changes
        /// smoothly between them, and after the last the clip plays at its own.
        #[param(unit("seconds"), range(0.0, 36_000.0))]
        keys: Option<Vec<Vec<f64>>>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Changes a clip's speed, length or timing. Give one of `speed`, `seconds` and `keys`.";
    let gives = "At the same frame rate, with its contacts, beats, events and guides moved along.";
    clip_node("Retime", help, gives, run)
        .check("speed", has_one_setting)
        .check("keys", |it: &Settings| {
            it.keys.iter().try_for_each(|keys| keyed(keys, 0.0).map(drop))
        })
}

fn has_one_setting(settings: &Settings) -> Result<()> {
    let given = [
        settings.speed.is_some(),
        settings.seconds.is_some(),
        settings.keys.is_some(),
    ];
    if given.iter().filter(|&&given| given).count() != 1 {
        return Err("Retime needs exactly one of `speed`, `seconds` and `keys`".into());
    }
    Ok(())
}

fn keyed(keys: &[Vec<f64>], source_seconds: f64) -> Result<Timing> {
    let pairs: Option<Vec<[f64; 2]>> = keys.iter().map(|key| key[..].try_into().ok()).collect();
    let pairs = pairs.ok_or("each of `keys` is two times: one in the clip, and one in the result")?;
    Ok(Timing::through(&pairs, source_seconds)?)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let own = clip.last_seconds();
    if clip.frame_count() < 2 {
        return Err("the clip has only one frame, and so no timing to change".into());
    }
    let timing = match (&settings.keys, settings.seconds) {
        (Some(keys), _) => keyed(keys, own)?,
        (None, Some(seconds)) => Timing::steady(own / seconds),
        (None, None) => Timing::steady(settings.speed.unwrap_or(1.0)),
    };
    super::warn_of_late(
        context,
        &clip,
        "the last key",
        settings.keys.and_then(|keys| Some(keys.last()?[0])),
    );
    check_length(timing.result_seconds(own), clip.fps, clip.joint_count())?;
    context.output("clip", retime(&clip, &timing))
}
