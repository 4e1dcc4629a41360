//! Nodes that edit and check clips.

mod check;
mod looping;
mod mirror;
mod root_motion;
mod trim;
mod tweak;

use kinegraph_engine::{Context, NodeType, Param, Params, Port, Registry, Result, Setting};
use kinegraph_motion::Clip;

use crate::values::CLIP;

pub(crate) fn register(registry: &mut Registry) {
    for declare in [
        check::declare,
        looping::declare,
        mirror::declare,
        root_motion::declare,
        trim::declare,
        tweak::declare,
    ] {
        registry.add(declare());
    }
}

/// A node from one clip to another.
fn clip_node(name: &str, help: &str, gives: &str, run: fn(&Context) -> Result<()>) -> NodeType {
    NodeType::new(name, help, run)
        .input(Port::required("clip", &CLIP, "The clip."))
        .output("clip", &CLIP, gives)
}

pub(crate) fn seconds(name: &str, help: &str) -> Param {
    Param::number(name, help).unit("seconds").at_least(0.0)
}

pub(crate) fn end_follows_start(params: &Params) -> Result<()> {
    // `number` would word an error for every node that has no `end`, which shows in a graph of thousands.
    let Some(&Setting::Number(end)) = params.setting("end") else {
        return Ok(());
    };
    let start = params.number("start").unwrap_or(0.0);
    if end <= start {
        return Err(format!("`end` ({end} s) must be after `start` ({start} s)").into());
    }
    Ok(())
}

/// A beat of three seconds has its last frame just before then, so an `end` up to a frame late is no mistake.
fn warn_of_late_end(context: &Context, clip: &Clip) {
    if let Some(end) = context
        .number("end")
        .ok()
        .filter(|end| (end * clip.fps).round() > clip.frame_count() as f64)
    {
        context.warn(format!(
            "`end` is {end} s, but the clip ends at {:.3} s",
            clip.last_seconds()
        ));
    }
}
