//! Bridging the frames in which a capture lost a joint.

use kinegraph_motion::smooth::runs;
use kinegraph_motion::{Skeleton, Transform};

use crate::Report;
use crate::error::{Result, ensure};

/// A longer gap would be invented motion.
const MAX_SECONDS: f64 = 1.0;

/// Replaces each transform that is not a number with one between the nearest that are.
pub(crate) fn bridge(skeleton: &Skeleton, locals: &mut [Transform], fps: f64, report: &mut Report) -> Result<()> {
    if locals.iter().all(|local| local.is_finite()) {
        return Ok(());
    }
    let joints = skeleton.joints.len();
    let frames = locals.len() / joints;
    for (index, joint) in skeleton.joints.iter().enumerate() {
        for gap in runs(frames, |frame| !locals[frame * joints + index].is_finite()) {
            let place = match gap.len() {
                1 => format!("`{}` has no number at frame {}", joint.name, gap.start),
                _ => format!(
                    "`{}` has no numbers from frame {} to {}",
                    joint.name,
                    gap.start,
                    gap.end - 1
                ),
            };
            ensure!(
                gap.len() < frames && gap.len() as f64 <= MAX_SECONDS * fps,
                "{place}, which is too long to bridge. Fill the gap in the capture software"
            );
            let before = gap.start.checked_sub(1).unwrap_or(gap.end);
            let after = if gap.end < frames { gap.end } else { before };
            let [from, to] = [before, after].map(|frame| locals[frame * joints + index]);
            for (step, frame) in (1_u32..).zip(gap.clone()) {
                locals[frame * joints + index] = from.lerp(to, step as f32 / (gap.len() + 1) as f32);
            }
            report.warn(format!("{place}; the dropout was bridged"));
        }
    }
    Ok(())
}
