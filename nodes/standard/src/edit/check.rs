//! Check.

use kinegraph_engine::{Context, NodeType, Param, Port, Result};
use kinegraph_motion::edit::{Checklist, check};
use kinegraph_motion::{Character, Clip};

use super::clip_node;
use super::root_motion::{MODES, mode};
use crate::values::CHARACTER;

const SEAM_DEGREES: f32 = 1.0;

pub(super) fn declare() -> NodeType {
    let defaults = Checklist::default();
    let help = "Fails the run, with the frame and the joint, unless a clip is ready to bake. It measures foot slide, \
                ground penetration, pops and bone lengths, and on request the loop seam, rest pose, root motion and \
                frame rate.";
    let pop = "How far a joint may jump in one frame, beyond the motion of the frames around.";
    let seam = "How far a loop's last frame may be from its first. Giving it implies `loop`. By default 1.";
    let rest = "How far a joint may be from its place on `character`, and a limb from its rest length.";
    clip_node("Check", help, "The same clip, if it passes.", run)
        .input(Port::optional(
            "character",
            &CHARACTER,
            "The rig whose joints and rest pose the clip must have.",
        ))
        .param(limit(
            "max_slide",
            "m/s",
            defaults.max_slide,
            "The mean speed of planted heels and toes.",
        ))
        .param(limit(
            "max_peak_slide",
            "m/s",
            defaults.max_peak_slide,
            "Their speed in any one frame.",
        ))
        .param(limit(
            "max_penetration",
            "metres",
            defaults.max_penetration,
            "How far the body may be below y = 0.",
        ))
        .param(limit("max_pop", "degrees", defaults.max_pop, pop))
        .param(
            Param::flag(
                "loop",
                "Whether it must end in the pose and velocity that it starts with.",
            )
            .optional(),
        )
        .param(Param::number("max_seam", seam).unit("degrees").at_least(0.0).optional())
        .param(limit("max_rest_error", "metres", defaults.max_rest_error, rest))
        .param(Param::choice("root_motion", &MODES, "The mode that it must be in.").optional())
        .param(
            Param::number("fps", "The frame rate that it must have.")
                .unit("frames a second")
                .at_least(1.0)
                .optional(),
        )
        .validate("max_seam", |params| {
            match (params.flag("loop"), params.number("max_seam")) {
                (Ok(false), Ok(_)) => Err("`max_seam` has no effect with `loop = false`".into()),
                _ => Ok(()),
            }
        })
}

fn limit(name: &str, unit: &str, default: f32, help: &str) -> Param {
    // Rounded, so that the manual does not show the digits that widening adds.
    Param::number(name, help)
        .unit(unit)
        .at_least(0.0)
        .default((f64::from(default) * 1e6).round() / 1e6)
}

fn run(context: &Context) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let character = context.optional_input::<Character>("character")?;
    let limit = |name| context.number(name).map(|limit| limit as f32);
    let checklist = Checklist {
        max_slide: limit("max_slide")?,
        max_peak_slide: limit("max_peak_slide")?,
        max_penetration: limit("max_penetration")?,
        max_pop: limit("max_pop")?,
        max_seam: limit("max_seam")
            .ok()
            .or(context.flag("loop").unwrap_or(false).then_some(SEAM_DEGREES)),
        character: character.as_deref(),
        max_rest_error: limit("max_rest_error")?,
        root_motion: context.text("root_motion").ok().map(mode),
        fps: context.number("fps").ok(),
    };
    let (passed, failed): (Vec<_>, Vec<_>) = check(&clip, &checklist)?
        .into_iter()
        .partition(|finding| finding.passed);
    if !failed.is_empty() {
        return Err(failed
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("\n")
            .into());
    }
    passed.iter().for_each(|finding| context.note(finding.to_string()));
    context.output_shared("clip", clip)
}
