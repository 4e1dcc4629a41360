//! Contact.

use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Port, Result};
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Options, Prop, plant_guided};

use crate::guides::{give_planted, linked};
use crate::values::{CLIP, GUIDE, PROP};

pub(super) fn declare() -> NodeType {
    let help = "Plants heels and toes on y = 0 or on props, and solves the clip's guides on its own character.";
    NodeType::new("Contact", help, run)
        .input(Port::required(
            "clip",
            &CLIP,
            "On its final rig. Its contact labels are used if it has any.",
        ))
        .input(Port::list(
            "guides",
            &GUIDE,
            "Solved with those that the clip already carries.",
        ))
        .input(Port::list(
            "props",
            &PROP,
            "Feet stand on them, and hands and feet are kept out of them.",
        ))
        .output("clip", &CLIP, "The planted clip, with its contact labels and guides.")
}

fn run(context: &Context) -> Result<()> {
    let mut clip = context.input::<Clip>("clip")?;
    let props = context.inputs::<Prop>("props")?;
    for guide in linked(context, "guides")? {
        if clip.guides.iter().all(|own| own.kind != guide.kind) {
            Arc::make_mut(&mut clip).guides.push(guide);
        }
    }
    let props: Vec<&Prop> = props.iter().map(AsRef::as_ref).collect();
    give_planted(
        context,
        plant_guided(
            &clip,
            &Options {
                props: &props,
                ..Options::default()
            },
        )?,
    )
}
