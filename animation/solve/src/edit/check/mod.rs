//! The checklist before a bake. It measures the motion itself, and never passes because a label is missing.

mod body;
mod continuity;
mod rig;

pub use continuity::worst_pop;

use std::fmt;

use super::RootMode;
use crate::body::Body;
use crate::contact::{self, Measures, Worst};
use crate::{BodyPlan, Character, Clip, NotHumanoid};

const ADULT_HEIGHT: f32 = 1.8;

/// What a clip must meet. Lengths are in metres on the clip's own rig.
#[derive(Clone, Copy, Debug)]
pub struct Checklist<'a> {
    /// The mean speed of planted points, in metres a second.
    pub max_slide: f32,
    /// The speed of any planted point in any frame.
    pub max_peak_slide: f32,
    /// How far anything may be below y = 0.
    pub max_penetration: f32,
    /// How far above the floor a body may stand on nothing.
    pub max_hover: f32,
    /// How deep an arm, or what it holds, may be in the body.
    pub max_self_penetration: f32,
    /// The deviation, in degrees, of the noise on any joint.
    pub max_jitter: f32,
    /// The degrees by which a joint may jump in one frame, beyond what the frames around lead one to expect.
    pub max_pop: f32,
    /// For a clip that must loop, the degrees by which its last frame may differ from its first.
    pub max_seam: Option<f32>,
    /// The character that the clip must be on.
    pub character: Option<&'a Character>,
    /// How far a joint may be from its place in the rest pose.
    pub max_rest_error: f32,
    /// Where the travel must be.
    pub root_motion: Option<RootMode>,
    /// The frame rate that it must have.
    pub fps: Option<f64>,
}

impl Default for Checklist<'_> {
    fn default() -> Self {
        Self {
            max_slide: 0.01,
            max_peak_slide: 0.25,
            max_penetration: 0.01,
            max_hover: 0.02,
            max_self_penetration: 0.02,
            max_jitter: 0.5,
            max_pop: 35.0,
            max_seam: None,
            character: None,
            max_rest_error: 0.002,
            root_motion: None,
            fps: None,
        }
    }
}

impl Checklist<'_> {
    /// The defaults, which are for an adult, in proportion to a character.
    pub fn scaled_to(character: &Character) -> Self {
        let usual = Self::default();
        let size = character.body_plan().map_or(1.0, |plan| plan.size());
        // A cartoon has short legs under a body of any size.
        let size = size.max(character.height() / ADULT_HEIGHT);
        Self {
            max_slide: usual.max_slide * size,
            max_peak_slide: usual.max_peak_slide * size,
            max_penetration: usual.max_penetration * size,
            max_hover: usual.max_hover * size,
            max_self_penetration: usual.max_self_penetration * size,
            max_rest_error: usual.max_rest_error * size,
            ..usual
        }
    }
}

/// One item of the checklist, as measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Such as `foot slide`.
    pub item: &'static str,
    /// What was measured against which limit, and where it is worst.
    pub detail: String,
    /// What to do about a failure.
    pub remedy: &'static str,
    /// Whether it is within its limit.
    pub passed: bool,
    /// Where it is worst, for an item that has such a place.
    pub frame: Option<usize>,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.passed {
            true => formatter.write_str(&self.measured()),
            false => write!(formatter, "{}. {}", self.measured(), self.remedy),
        }
    }
}

impl Finding {
    /// Without the remedy.
    pub fn measured(&self) -> String {
        format!("{}: {}", self.item, self.detail)
    }

    fn new(item: &'static str, passed: bool, detail: String, remedy: &'static str) -> Self {
        Self {
            item,
            passed,
            detail,
            remedy,
            frame: None,
        }
    }

    /// `worst` against `limit`, both in `unit`.
    fn limited(
        item: &'static str,
        clip: &Clip,
        worst: Worst,
        (limit, unit): (f32, &str),
        remedy: &'static str,
    ) -> Self {
        let Worst { value, frame, joint } = worst;
        let name = &clip.character.skeleton.joints[joint].name;
        let seconds = frame as f64 / clip.fps;
        let digits = if unit.starts_with('m') { 4 } else { 1 };
        let mut detail = format!("{value:.digits$} {unit} (limit {})", (limit * 1e5).round() / 1e5);
        if value > 0.01 * limit {
            detail += &format!(", worst at frame {frame} ({seconds:.2} s), joint `{name}`");
        }
        Self {
            frame: Some(frame),
            ..Self::new(item, value <= limit, detail, remedy)
        }
    }
}

/// The greatest of some measurements, or zero if there are none.
fn worst(measurements: impl Iterator<Item = Worst>) -> Worst {
    measurements.fold(
        Worst::default(),
        |worst, next| if next.value > worst.value { next } else { worst },
    )
}

/// Whether a clip loops as it is, in pose and in velocity.
pub(super) fn is_seamless(clip: &Clip, plan: &BodyPlan) -> bool {
    continuity::seam(clip, plan, 0.1).iter().all(|finding| finding.passed)
}

/// Measures every item that `checklist` asks for.
pub fn check(clip: &Clip, checklist: &Checklist) -> Result<Vec<Finding>, NotHumanoid> {
    let plan = &clip.character.body_plan()?;
    let is_in_place = checklist.root_motion == Some(RootMode::InPlace);
    let measures = if is_in_place {
        contact::measure_in_place(clip)?
    } else {
        contact::measure(clip)?
    };
    let mut findings = feet(clip, &measures, checklist).to_vec();
    findings.extend([
        continuity::pops(clip, plan, checklist.max_pop),
        continuity::jitter(clip, plan, checklist.max_jitter),
    ]);
    if clip.character.humanoid.is_some() {
        let body = Body::of_clip(clip)?;
        findings.extend([
            body::limbs_inside(clip, &body, checklist.max_self_penetration),
            body::joint_limits(clip, &body),
            body::skin_left_behind(clip, &body),
        ]);
    }
    findings.extend(
        checklist
            .max_seam
            .into_iter()
            .flat_map(|limit| continuity::seam(clip, plan, limit)),
    );
    findings.push(rig::bone_lengths(clip, plan, checklist.max_rest_error));
    findings.extend(
        checklist
            .character
            .map(|wanted| rig::rest_pose(clip, wanted, checklist.max_rest_error)),
    );
    findings.extend(
        checklist
            .root_motion
            .into_iter()
            .flat_map(|mode| rig::root_motion(clip, plan, mode)),
    );
    if measures.treadmill_speed > 0.0 && checklist.root_motion == Some(RootMode::World) {
        let detail = format!(
            "the clip is in place: its planted feet run under it at {:.2} m/s",
            measures.treadmill_speed
        );
        findings.push(Finding::new(
            "root motion",
            false,
            detail,
            "Start from a clip that travels",
        ));
    }
    findings.extend(checklist.fps.map(|fps| {
        let detail = format!("{} fps (must be {fps})", (clip.fps * 1e3).round() / 1e3);
        Finding::new(
            "frame rate",
            (clip.fps / fps - 1.0).abs() < 1e-4,
            detail,
            "Resample it with Trim's `fps`",
        )
    }));
    Ok(findings)
}

fn feet(clip: &Clip, measures: &Measures, checklist: &Checklist) -> [Finding; 4] {
    let remedy = "Put a Contact node after the last Retarget or Tweak";
    let mean_slide = Worst {
        value: measures.mean_slide,
        ..measures.worst_slide
    };
    [
        Finding::limited("foot slide", clip, mean_slide, (checklist.max_slide, "m/s"), remedy),
        Finding::limited(
            "peak foot slide",
            clip,
            measures.worst_slide,
            (checklist.max_peak_slide, "m/s"),
            remedy,
        ),
        Finding::limited(
            "ground penetration",
            clip,
            measures.penetration,
            (checklist.max_penetration, "m"),
            remedy,
        ),
        Finding::limited(
            "hovering",
            clip,
            measures.hover,
            (checklist.max_hover, "m"),
            "Put a Contact node before it, with any props that the feet stand on",
        ),
    ]
}
