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
        /// The mean speed of planted heels and toes.
        #[param(unit("m/s"), at_least(0.0), default(Checklist::default().max_slide))]
        max_slide: f32,
        /// Their speed in any one frame.
        #[param(unit("m/s"), at_least(0.0), default(Checklist::default().max_peak_slide))]
        max_peak_slide: f32,
        /// How far the body may be below y = 0.
        #[param(unit("metres"), at_least(0.0), default(Checklist::default().max_penetration))]
        max_penetration: f32,
        /// How far a joint may jump in one frame, beyond the motion of the frames around.
        #[param(unit("degrees"), at_least(0.0), default(Checklist::default().max_pop))]
        max_pop: f32,
        /// Whether it must end in the pose and velocity that it starts with.
        r#loop: Option<bool>,
        /// How far a loop's last frame may be from its first. Giving it implies `loop`. By default 1.
        #[param(unit("degrees"), at_least(0.0))]
        max_seam: Option<f32>,
        /// How far a joint may be from its place on `character`, and a limb from its rest length.
        #[param(unit("metres"), at_least(0.0), default(Checklist::default().max_rest_error))]
        max_rest_error: f32,
        /// The mode that it must be in.
        root_motion: Option<RootMode> as MODES,
        /// The frame rate that it must have.
        #[param(unit("frames a second"), at_least(1.0))]
        fps: Option<f64>,
    }
}

pub(super) fn declare() -> NodeType {
    let help = "Fails the run, with the frame and the joint, unless a clip is ready to bake. It measures foot slide, \
                ground penetration, pops and bone lengths, and on request the loop seam, rest pose, root motion and \
                frame rate.";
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
    let checklist = Checklist {
        max_slide: settings.max_slide,
        max_peak_slide: settings.max_peak_slide,
        max_penetration: settings.max_penetration,
        max_pop: settings.max_pop,
        max_seam: settings.max_seam.or(usual_seam),
        character: character.as_deref(),
        max_rest_error: settings.max_rest_error,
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
