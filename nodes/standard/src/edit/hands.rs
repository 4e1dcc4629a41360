//! Hands.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::edit::shape_hand;
use kinegraph_motion::guide::{Part, Prop};
use kinegraph_motion::{Clip, HandShape, Side};

use super::{clip_node, span, with_span};
use crate::values::PROP;

const SIDES: [(&str, &[Side]); 3] = [
    ("left", &[Side::Left]),
    ("right", &[Side::Right]),
    ("both", &Side::BOTH),
];
const SHAPES: [(&str, HandShape); 7] = [
    ("relaxed", HandShape::Relaxed),
    ("open", HandShape::Open),
    ("fist", HandShape::Fist),
    ("point", HandShape::Point),
    ("thumbs_up", HandShape::ThumbsUp),
    ("pinch", HandShape::Pinch),
    ("grip", HandShape::Grip),
];

parameters! {
    struct Settings {
        /// Which hand. Default: the one that `prop` is attached to, or else both.
        side: Option<&'static [Side]> as SIDES,
        /// `grip` closes the fingers on the prop's mesh, or with no prop round a handle.
        shape: HandShape as SHAPES,
    }
}

pub(super) fn declare() -> NodeType {
    let node = clip_node(
        "Hands",
        "Sets the shape of a hand.",
        "The clip with the fingers posed.",
        run,
    );
    with_span(node.input(Port::optional("prop", &PROP, "What to grip, attached or standing.")))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let mut clip = context.input::<Clip>("clip")?;
    let prop = context.optional_input::<Prop>("prop")?;
    if prop.is_some() && settings.shape != HandShape::Grip {
        context.warn("`prop` has no effect unless `shape` is \"grip\"");
    }
    let holder = match prop.as_ref().and_then(|prop| prop.attach) {
        Some(Part::Hand(side)) => SIDES[side as usize].1,
        _ => &Side::BOTH,
    };
    let span = span(context, &clip)?;
    for &side in settings.side.unwrap_or(holder) {
        clip = Arc::new(shape_hand(&clip, side, settings.shape, prop.as_deref(), &span)?);
    }
    context.output_shared("clip", clip)
}
