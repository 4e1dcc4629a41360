//! Nodes that edit and check clips.

mod check;
mod event;
mod hands;
mod layer;
mod look_at;
mod looping;
mod mirror;
mod place;
mod retime;
mod root_motion;
mod smooth;
mod trim;
mod tweak;

use kinegraph_engine::{Context, NodeType, Parameters, Port, Registry, Result, parameters};
use kinegraph_motion::edit::Span;
use kinegraph_motion::{Approved, Clip};

use crate::motion::give_keeping_locks;
use crate::values::CLIP;

pub(crate) fn register(registry: &mut Registry) {
    for declare in [
        check::declare,
        event::declare,
        hands::declare,
        layer::declare,
        look_at::declare,
        looping::declare,
        mirror::declare,
        place::declare,
        retime::declare,
        root_motion::declare,
        smooth::declare,
        trim::declare,
        tweak::declare,
    ] {
        registry.add(declare());
    }
}

/// A node from one clip to another.
fn clip_node<P: Parameters + 'static>(
    name: &str,
    help: &str,
    gives: &str,
    run: fn(&Context, P) -> Result<()>,
) -> NodeType {
    NodeType::typed(name, help, run)
        .input(Port::required("clip", &CLIP, "The clip."))
        .output("clip", &CLIP, gives)
}

parameters! {
    struct Times {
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

/// Adds the parameters that say when an edit acts.
fn with_span(node: NodeType) -> NodeType {
    node.parameters::<Times>()
        .check("end", |it: &Times| end_follows_start(it.start.unwrap_or(0.0), it.end))
}

/// What [`with_span`] added.
fn span(context: &Context, clip: &Clip) -> Result<Span> {
    let Times {
        start,
        end,
        ease_seconds,
    } = context.get()?;
    warn_of_late_end(context, clip, end);
    Ok(Span {
        start,
        end,
        ease_seconds,
    })
}

/// Gives the result of an edit that works at stated times, and keeps the clip's duration.
fn give_timed(context: &Context, clip: &Clip, edit: impl Fn(&Clip) -> Result<Clip>) -> Result<()> {
    let result = edit(clip)?;
    // In a shot of another length, the same times would be other frames.
    let is_aligned = |it: &Approved| it.start == it.frames.start && it.shot.frame_count() == clip.frame_count();
    if clip.approved.iter().all(is_aligned) {
        give_keeping_locks(context, clip, result, edit)
    } else {
        context.output("clip", result)
    }
}

pub(crate) fn end_follows_start(start: f64, end: Option<f64>) -> Result<()> {
    match end {
        Some(end) if end <= start => Err(format!("`end` ({end} s) must be after `start` ({start} s)").into()),
        _ => Ok(()),
    }
}

/// A beat of three seconds has its last frame just before then, so an `end` up to a frame late is no mistake.
fn warn_of_late_end(context: &Context, clip: &Clip, end: Option<f64>) {
    warn_of_late(context, clip, "`end`", end);
}

fn warn_of_late(context: &Context, clip: &Clip, what: &str, end: Option<f64>) {
    if let Some(end) = end.filter(|end| (end * clip.fps).round() > clip.frame_count() as f64) {
        let last = clip.last_seconds();
        context.warn(format!("{what} is {end} s, but the clip ends at {last:.3} s"));
    }
}
