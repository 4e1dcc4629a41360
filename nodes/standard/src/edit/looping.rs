//! Loop.

use kinegraph_engine::{Context, NodeType, Param, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::{LoopOptions, Looped, make_loop};

use super::{clip_node, seconds};
use crate::values::check_length;

pub(super) fn declare() -> NodeType {
    let defaults = LoopOptions::default();
    let help = "Finds a clip's cycle and closes its pose, velocity and foot phase, keeping its stride.";
    clip_node(
        "Loop",
        help,
        "The cycle. Its last frame is its first again, one stride on.",
        run,
    )
    .param(
        seconds("min_seconds", "The shortest cycle to consider.")
            .range(0.1, 60.0)
            .default(defaults.min_seconds),
    )
    .param(
        seconds("max_seconds", "The longest cycle to consider.")
            .range(0.1, 60.0)
            .default(defaults.max_seconds),
    )
    .param(
        Param::integer("cycles", "How many times to play it.")
            .range(1.0, 100.0)
            .default(1),
    )
    .validate("max_seconds", |params| {
        match params.number("max_seconds")? < params.number("min_seconds")? {
            true => Err("`max_seconds` must be at least `min_seconds`".into()),
            false => Ok(()),
        }
    })
}

fn run(context: &Context) -> Result<()> {
    let options = LoopOptions {
        min_seconds: context.number("min_seconds")?,
        max_seconds: context.number("max_seconds")?,
        cycles: context.integer("cycles")? as usize,
    };
    let source = context.input::<Clip>("clip")?;
    let fits = |period: f64| check_length(period * options.cycles as f64, source.fps, source.joint_count());
    if fits(options.max_seconds.min(source.last_seconds())).is_err() {
        fits(
            make_loop(&source, &LoopOptions { cycles: 1, ..options })?
                .clip
                .last_seconds(),
        )?;
    }
    let Looped {
        clip,
        source_frames: [first, last],
        warnings,
    } = make_loop(&source, &options)?;
    context.note(format!(
        "the cycle is frames {first} to {last} ({:.2} s)",
        (last - first) as f64 / clip.fps
    ));
    warnings.into_iter().for_each(|warning| context.warn(warning));
    context.output("clip", clip)
}
