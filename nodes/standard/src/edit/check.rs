//! Check.

use kinegraph_engine::{Context, NodeType, Port, Result, parameters};
use kinegraph_motion::edit::{Checklist, RootMode, check};
use kinegraph_motion::{Character, Clip};

use super::clip_node;
use super::root_motion::MODES;
use crate::values::CHARACTER;

const SEAM_DEGREES: f32 = 1.0;

parameters! {
    struct Settings {
        /// The mean speed of the heels and toes that bear the body. By default 0.01 for an adult.
        #[param(unit("m/s"), at_least(0.0))]
        max_slide: Option<f32>,
        /// Their speed in any one frame. By default 0.25 for an adult.
        #[param(unit("m/s"), at_least(0.0))]
        max_peak_slide: Option<f32>,
        /// How far the body may be below y = 0. By default 0.01 for an adult.
        #[param(unit("metres"), at_least(0.0))]
        max_penetration: Option<f32>,
        /// How high the body may stand or step on nothing. By default 0.02 for an adult.
        #[param(unit("metres"), at_least(0.0))]
        max_hover: Option<f32>,
        /// How deep a hand, a forearm or a weapon may be in the trunk, the head or a thigh. By default 0.02 for an adult.
        #[param(unit("metres"), at_least(0.0))]
        max_self_penetration: Option<f32>,
        /// How much a joint may tremble from frame to frame.
        #[param(unit("degrees"), at_least(0.0), default(Checklist::default().max_jitter))]
        max_jitter: f32,
        /// How far a joint may jump in one frame, beyond the motion of the frames around.
        #[param(unit("degrees"), at_least(0.0), default(Checklist::default().max_pop))]
        max_pop: f32,
        /// Whether it must end in the pose and velocity that it starts with.
        r#loop: Option<bool>,
        /// How far a loop's last frame may be from its first. Giving it implies `loop`. By default 1.
        #[param(unit("degrees"), at_least(0.0))]
        max_seam: Option<f32>,
        /// How far a joint may be from its place on `character`, and a limb from its rest length. By default 0.002 for
        /// an adult.
        #[param(unit("metres"), at_least(0.0))]
        max_rest_error: Option<f32>,
        /// The mode that it must be in.
        root_motion: Option<RootMode> as MODES,
        /// The frame rate that it must have.
        #[param(unit("frames a second"), at_least(1.0))]
        fps: Option<f64>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Fails the run, with the frame and the joint, unless a clip is ready to bake. It measures sliding \
                and hovering feet, the floor, pops, jitter, limbs inside the body, joint ranges, skin left behind and \
                bone lengths, and on request the loop seam, rest pose, root motion and frame rate.";
    let character = "The rig whose joints and rest pose the clip must have.";
    clip_node("Check", help, "The same clip, if it passes.", run)
        .input(Port::optional("character", &CHARACTER, character))
        .check("max_seam", seam_needs_loop)
}

fn seam_needs_loop(settings: &Settings) -> Result<()> {
    if settings.r#loop == Some(false) && settings.max_seam.is_some() {
        return Err("`max_seam` has no effect with `loop = false`".into());
    }
    Ok(())
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let clip = context.input::<Clip>("clip")?;
    let character = context.optional_input::<Character>("character")?;
    let usual_seam = (settings.r#loop == Some(true)).then_some(SEAM_DEGREES);
    let usual = Checklist::scaled_to(&clip.character);
    let checklist = Checklist {
        max_slide: settings.max_slide.unwrap_or(usual.max_slide),
        max_peak_slide: settings.max_peak_slide.unwrap_or(usual.max_peak_slide),
        max_penetration: settings.max_penetration.unwrap_or(usual.max_penetration),
        max_hover: settings.max_hover.unwrap_or(usual.max_hover),
        max_self_penetration: settings.max_self_penetration.unwrap_or(usual.max_self_penetration),
        max_jitter: settings.max_jitter,
        max_pop: settings.max_pop,
        max_seam: settings.max_seam.or(usual_seam),
        character: character.as_deref(),
        max_rest_error: settings.max_rest_error.unwrap_or(usual.max_rest_error),
        root_motion: settings.root_motion,
        fps: settings.fps,
    };
    let findings = check(&clip, &checklist)?;
    let failed = findings.iter().filter(|finding| !finding.passed);
    let failures: Vec<String> = failed.map(ToString::to_string).collect();
    if !failures.is_empty() {
        return Err(failures.join("\n").into());
    }
    findings.iter().for_each(|finding| context.note(finding.to_string()));
    context.output_shared("clip", clip)
}
