//! The checklist before a bake: foot slide, the floor, pops, the loop seam, the rest pose, root motion and frame rate.

mod continuity;
mod rig;

use std::fmt;

use super::RootMode;
use crate::contact::{self, Measures, Worst};
use crate::{Character, Clip, Humanoid, NotHumanoid};

/// What a clip must meet. Lengths are in metres on the clip's own rig.
#[derive(Clone, Copy, Debug)]
pub struct Checklist<'a> {
    /// The mean speed of planted points, in metres a second.
    pub max_slide: f32,
    /// The speed of any planted point in any frame.
    pub max_peak_slide: f32,
    /// How far anything may be below y = 0.
    pub max_penetration: f32,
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
            max_pop: 35.0,
            max_seam: None,
            character: None,
            max_rest_error: 0.002,
            root_motion: None,
            fps: None,
        }
    }
}

/// One item of the checklist, as measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Such as `foot slide`.
    pub item: &'static str,
    /// What was measured against which limit, where it is worst, and, on a failure, what to do.
    pub detail: String,
    /// Whether it is within its limit.
    pub passed: bool,
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {}", self.item, self.detail)
    }
}

impl Finding {
    fn new(item: &'static str, passed: bool, detail: String, remedy: &str) -> Self {
        Self {
            item,
            passed,
            detail: if passed { detail } else { format!("{detail}. {remedy}") },
        }
    }

    /// `worst` against `limit`, both in `unit`.
    fn limited(item: &'static str, clip: &Clip, worst: Worst, (limit, unit): (f32, &str), remedy: &str) -> Self {
        let Worst { value, frame, joint } = worst;
        let name = &clip.character.skeleton.joints[joint].name;
        let seconds = frame as f64 / clip.fps;
        let digits = if unit.starts_with('m') { 4 } else { 1 };
        let mut detail = format!("{value:.digits$} {unit} (limit {})", (limit * 1e5).round() / 1e5);
        if value > 0.01 * limit {
            detail += &format!(", worst at frame {frame} ({seconds:.2} s), joint `{name}`");
        }
        Self::new(item, value <= limit, detail, remedy)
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
pub(super) fn is_seamless(clip: &Clip, humanoid: &Humanoid) -> bool {
    continuity::seam(clip, humanoid, 0.1)
        .iter()
        .all(|finding| finding.passed)
}

/// Measures every item that `checklist` asks for.
pub fn check(clip: &Clip, checklist: &Checklist) -> Result<Vec<Finding>, NotHumanoid> {
    let humanoid = clip.character.require_humanoid()?;
    let is_in_place = checklist.root_motion == Some(RootMode::InPlace);
    let measures = if is_in_place {
        contact::measure_in_place(clip)?
    } else {
        contact::measure(clip)?
    };
    let mut findings = feet(clip, &measures, checklist).to_vec();
    findings.push(continuity::pops(clip, humanoid, checklist.max_pop));
    findings.extend(
        checklist
            .max_seam
            .into_iter()
            .flat_map(|limit| continuity::seam(clip, humanoid, limit)),
    );
    findings.push(rig::bone_lengths(clip, humanoid, checklist.max_rest_error));
    findings.extend(
        checklist
            .character
            .map(|wanted| rig::rest_pose(clip, wanted, checklist.max_rest_error)),
    );
    findings.extend(
        checklist
            .root_motion
            .into_iter()
            .flat_map(|mode| rig::root_motion(clip, humanoid, mode)),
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

fn feet(clip: &Clip, measures: &Measures, checklist: &Checklist) -> [Finding; 3] {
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
    ]
}
