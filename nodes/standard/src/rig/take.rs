//! Take: an edited take to a clip.

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::Character;
use kinegraph_rig::{Limbs, Take};

use crate::values::{CHARACTER, CLIP};

pub(super) fn declare() -> NodeType {
    let limbs = "What moves the arms and legs: each limb's `ik` curve decides, or all FK, or all IK.";
    NodeType::new(
        "Take",
        "Plays a take forwards through its rig, with any edits to its keys.",
        run,
    )
    .input(Port::required(
        "character",
        &CHARACTER,
        "The character that it was baked for.",
    ))
    .param(Param::input_file("path", "A take file, active or not."))
    .param(Param::choice("limbs", &["keyed", "fk", "ik"], limbs).default("keyed"))
    .output("clip", &CLIP, "With the contacts and beats of the clip that was baked.")
}

fn run(context: &Context) -> Result<()> {
    let character = context.input::<Character>("character")?;
    let path = context.path("path")?;
    let limbs = match context.text("limbs")? {
        "fk" => Limbs::Fk,
        "ik" => Limbs::Ik,
        _ => Limbs::AsKeyed,
    };
    let played = Take::read(&context.read(path)?).and_then(|take| take.play(&character, limbs));
    let played = played.map_err(|error| error.in_file(path))?;
    played.notes.into_iter().for_each(|note| context.note(note));
    context.output("clip", played.clip)
}
