//! Smooth.

use kinegraph_engine::{Context, NodeType, Result, parameters};
use kinegraph_motion::Clip;
use kinegraph_motion::edit::denoise;

use super::clip_node;

parameters! {
    struct Settings {
        /// How much jitter to remove. 1 suits a noisy capture, and 0 changes nothing. Default: what each joint has.
        #[param(unit("degrees"), range(0.0, 20.0))]
        strength: Option<f32>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Removes jitter and one-frame spikes with no lag. It leaves sharp movements and planted feet alone.";
    clip_node("Smooth", help, "The clip without its noise.", run)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clean = denoise(&*context.input::<Clip>("clip")?, settings.strength);
    context.note(format!(
        "found up to {:.2}° of jitter, and {} spikes",
        clean.noise_degrees, clean.spikes
    ));
    context.output("clip", clean.clip)
}
