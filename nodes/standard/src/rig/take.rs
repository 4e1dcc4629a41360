//! Take: an edited take to a clip.

use kinegraph_engine::{Context, InputFile, NodeType, Port, Result, parameters};
use kinegraph_motion::Character;
use kinegraph_rig::{Limbs, Take};

use crate::values::{CHARACTER, CLIP};

parameters! {
    struct Settings {
        /// A take file, active or not.
        path: InputFile,
        /// What moves the arms and legs: each limb's `ik` curve decides, or all FK, or all IK.
        #[param(default("keyed"))]
        limbs: Limbs as [("keyed", Limbs::AsKeyed), ("fk", Limbs::Fk), ("ik", Limbs::Ik)],
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Plays a take forwards through its rig, with any edits to its keys.";
    let character = "The character that it was baked for.";
    let gives = "With the beats of the clip that was baked, and the contact labels that the edits left true.";
    NodeType::typed("Take", help, run)
        .input(Port::required("character", &CHARACTER, character))
        .output("clip", &CLIP, gives)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let character = context.input::<Character>("character")?;
    let path = &*settings.path;
    let played = Take::read(&context.read(path)?).and_then(|take| take.play(&character, settings.limbs));
    let played = played.map_err(|error| error.in_file(path))?;
    played.notes.into_iter().for_each(|note| context.note(note));
    context.output("clip", played.clip)
}
