//! LookAt.

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::edit::{Looker, head_track, look_at};
use kinegraph_motion::{Clip, Side};

use super::{clip_node, span, with_span};
use crate::guides::{MAX_METRES, vector};
use crate::values::CLIP;

const PARTS: [(&str, Looker); 4] = [
    ("head", Looker::Head),
    ("chest", Looker::Chest),
    ("left_hand", Looker::Hand(Side::Left)),
    ("right_hand", Looker::Hand(Side::Right)),
];
/// The eyes make up for less.
const NOTICED_DEGREES: f32 = 20.0;

parameters! {
    struct Settings {
        /// The point in the shot. Give this or `target`.
        #[param(unit("metres"), range(-MAX_METRES, MAX_METRES))]
        position: Option<[f64; 3]>,
        /// `head` turns the eyes, the head, the neck and a little of the chest. A hand aims its whole arm.
        #[param(default("head"))]
        part: Looker as PARTS,
    }
}

pub(super) fn declare() -> NodeType {
    let help =
        "Turns the head or the chest, or aims an arm, at a point or at another character, within a human's range.";
    let node = clip_node("LookAt", help, "The clip with the part turned.", run);
    with_span(node.input(Port::optional("target", &CLIP, "Another clip, whose head is followed.")))
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let targets = match (settings.position, context.optional_input::<Clip>("target")?) {
        (Some(position), None) => vec![vector(position); clip.frame_count()],
        (None, Some(target)) => head_track(&target, &clip).map_err(|error| error.about("the rig of `target`"))?,
        _ => return Err("LookAt needs exactly one of `position` and `target`".into()),
    };
    let looked = look_at(&clip, &targets, settings.part, &span(context, &clip)?)?;
    let (frame, degrees) = looked.miss;
    if degrees > NOTICED_DEGREES {
        context.warn(format!(
            "at frame {frame} the target is {degrees:.0}° farther round than a body can turn. Move it, or set `start` and `end`"
        ));
    }
    context.output("clip", looked.clip)
}
