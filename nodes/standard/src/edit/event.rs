//! Event.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::{Clip, Event};

use super::clip_node;

parameters! {
    struct Settings {
        /// What a game listens for, such as `hit`.
        name: String,
        /// When.
        #[param(unit("seconds"), at_least(0.0))]
        at: f64,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Names a moment. Later edits move it along, and Export writes it.";
    clip_node("Event", help, "The clip with the event.", run).check("name", |it: &Settings| match it.name.trim() {
        "" => Err("the event needs a `name`".into()),
        _ => Ok(()),
    })
}

fn run(context: &Context, Settings { name, at }: Settings) -> Result<()> {
    let mut clip = Arc::unwrap_or_clone(context.input::<Clip>("clip")?);
    let last = clip.last_seconds();
    if clip.frame_at(at).is_none() {
        return Err(format!("`at` is {at} s, but the clip ends at {last:.3} s").into());
    }
    let events = &mut clip.marks.events;
    let at = at.min(last);
    events.insert(events.partition_point(|event| event.at <= at), Event { name, at });
    context.output("clip", clip)
}
