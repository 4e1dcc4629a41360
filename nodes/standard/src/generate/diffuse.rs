//! The Diffuse node.

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::guide::{Options, solve};
use kinegraph_motion::{Beat, Clip};

use super::prompt::PROMPT;
use super::{Job, builtin, recipe};
use crate::values::{CLIP, GUIDE};
use crate::{guides, kimodo};

pub(super) fn node_type() -> NodeType {
    let node_type = NodeType::new("Diffuse", "Generates a beat from a prompt, at 30 frames a second.", run)
        .input(Port::required("prompt", &PROMPT, "What to do, and for how long."))
        .input(Port::optional(
            "after",
            &CLIP,
            "Goes on from this clip's last pose, momentum and planted foot.",
        ))
        .input(Port::optional(
            "before",
            &CLIP,
            "Arrives in this clip's first pose, at its speed.",
        ))
        .input(Port::list(
            "guides",
            &GUIDE,
            "Paths, poses and reaches, which steer the model and are then made exact.",
        ))
        .param(
            Param::text(
                "model",
                "`builtin`, a Kimodo model such as `nvidia/Kimodo-SOMA-RP-v1.2`, or a folder.",
            )
            .default("builtin"),
        )
        .param(
            Param::integer("seed", "Another seed gives another performance.")
                .at_least(0.0)
                .default(0),
        )
        .param(
            Param::integer("steps", "Sampling steps. Without it, the recipe or the model decides.")
                .range(1.0, 1000.0)
                .optional(),
        )
        .param(
            Param::number(
                "guidance",
                "How strongly the text steers. Lower is more varied; higher is more literal.",
            )
            .range(0.0, 10.0)
            .optional(),
        )
        .param(
            Param::number(
                "heading",
                "Turns the start from +Z towards +X. A beat with `after` keeps that clip's.",
            )
            .unit("degrees")
            .optional(),
        )
        .param(
            Param::input_file(
                "noise",
                "The noise to start from, in place of the seed's: float32 `[frames, features]`.",
            )
            .extensions(&["npy"])
            .optional(),
        )
        .param(
            Param::choice(
                "backend",
                &["auto", "ort", "rten"],
                "`auto` is ONNX Runtime (`ort`) where it is installed.",
            )
            .default("auto"),
        )
        .validate("model", |it| {
            if kimodo::recognises(it) {
                kimodo::validate(it)
            } else {
                builtin::validate(it)
            }
        })
        .fingerprint(|it| {
            if kimodo::recognises(it) {
                kimodo::fingerprint(it)
            } else {
                builtin::fingerprint(it)
            }
        })
        .prepare(kimodo::prepare)
        .output("clip", &CLIP, "The beat, with its marker, contact labels and guides.");
    kimodo::params().into_iter().fold(node_type, NodeType::param)
}

fn run(context: &Context) -> Result<()> {
    let job = Job::of(context)?;
    if job.after.is_some() && context.number("heading").is_ok() {
        context.warn("`heading` has no effect: the beat keeps the heading of `after`");
    }
    let generate = if kimodo::recognises(context) {
        kimodo::generate
    } else {
        builtin::generate
    };
    let mut clip: Clip = generate(context, &job)?;
    clip.beats = vec![Beat {
        name: job.prompt.name.clone(),
        start: 0,
        end: clip.frame_count(),
    }];
    clip.style = recipe::named(job.prompt.recipe.as_deref())
        .map(|recipe| recipe.style)
        .unwrap_or_default()
        .into();
    if !job.guides.is_empty() {
        let options = Options {
            keep_start: job.after.is_some(),
            keep_end: job.before.is_some(),
            ..Options::default()
        };
        clip.guides.extend(job.guides);
        guides::report(context, &solve(&mut clip, &options)?);
    }
    context.output("clip", clip)
}
