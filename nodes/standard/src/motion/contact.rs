//! Contact.

use std::borrow::Cow;

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::guide::{Options, Prop, plant_guided};
use kinegraph_motion::{Clip, keeping_approved, replant_between_approved};

use crate::guides::{linked, report};
use crate::values::{CLIP, GUIDE, PROP};

parameters! {
    struct Settings {
        /// Whether the arms, and what they hold, are kept out of the body, and hands that rest on it stay there.
        #[param(default(true))]
        clearance: bool,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Plants heels and toes on y = 0 or on props, keeps the arms out of the body, and solves the clip's guides on its own character.";
    NodeType::typed("Contact", help, run)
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
            "Feet stand on them, and the limbs and the trunk are kept out of them.",
        ))
        .output("clip", &CLIP, "The planted clip, with its contact labels and guides.")
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let guides = linked(context, "guides")?;
    let props = context.inputs::<Prop>("props")?;
    let props: Vec<&Prop> = props.iter().map(AsRef::as_ref).collect();
    let options = Options {
        props: &props,
        clearance: settings.clearance,
        ..Options::default()
    };
    let solve = |clip: &Clip| {
        let mut clip = Cow::Borrowed(clip);
        for guide in &guides {
            if clip.guides.iter().all(|own| own.kind != guide.kind) {
                clip.to_mut().guides.push(guide.clone());
            }
        }
        plant_guided(&clip, &options)
    };
    let (planted, reports) = solve(&clip)?;
    report(context, &reports);
    planted.warnings.into_iter().for_each(|warning| context.warn(warning));
    let mut result = planted.clip;
    let edit = |shot: &Clip| solve(shot).map(|solved| solved.0.clip);
    let replant = |bent: &mut Clip, own: &Clip| {
        replant_between_approved(
            bent,
            own,
            &Options {
                clearance: false,
                ..options
            },
        )
    };
    for warning in keeping_approved(&clip, &mut result, &edit, &replant)? {
        context.warn(warning);
    }
    context.output("clip", result)
}
