//! Giving stretches of a clip fixed frames, and making the rest meet them.

use std::ops::Range;
use std::sync::Arc;

use super::bend::{Run, bend};
use crate::edit::cut;
use crate::guide::{Guide, Options, plant_guided};
use crate::smooth::runs;
use crate::{Approved, Clip, NotHumanoid};

/// The distance, in metres, over which a body may slide with no warning.
const MAX_GLIDE: f32 = 0.05;

/// Replaces the clip's frames from `start` on with `frames` of `source`, and bends the others within `free` to meet them
/// in pose and velocity. Where they are what the clip had already, nothing changes. Returns warnings.
pub(super) fn hold(
    clip: &mut Clip,
    start: usize,
    (source, frames): (&Clip, Range<usize>),
    free: Range<usize>,
) -> Vec<String> {
    let own = clip.clone();
    let end = start + frames.len();
    let joints = clip.joint_count();
    clip.locals[start * joints..end * joints].copy_from_slice(source.frames(frames.clone()));
    if let (Some(labels), Some(held)) = (&mut clip.contacts, &source.contacts) {
        labels[start..end].copy_from_slice(&held[frames]);
    }
    let is_movable = !own.guides.iter().any(Guide::is_in_shot);
    let last = end - 1;
    let before = Run {
        seam: [start, last.min(start + 1)],
        frames: (free.start..start).rev().collect(),
        is_open: free.start == 0,
        is_movable,
    };
    let after = Run {
        seam: [last, last.saturating_sub(1).max(start)],
        frames: (end..free.end).collect(),
        is_open: free.end == own.frame_count(),
        is_movable,
    };
    let mut warnings = Vec::new();
    for run in [before, after].iter().filter(|run| !run.frames.is_empty()) {
        let glide = bend(clip, &own, run, MAX_GLIDE);
        if glide > MAX_GLIDE {
            warnings.push(format!(
                "{} slides {glide:.2} m to meet {}, which stays where it is. Re-roll it, or make it longer",
                name_at(&own, run.frames[0]),
                name_at(&own, run.seam[0])
            ));
        }
    }
    warnings
}

pub(super) fn name_at(clip: &Clip, frame: usize) -> String {
    let beat = clip.beats.iter().find(|beat| (beat.start..beat.end).contains(&frame));
    beat.map_or(format!("frame {frame}"), |beat| format!("\"{}\"", beat.name))
}

/// Makes the locked beats of `result`, which `edit` made of `clip`, what `edit` makes of them in the shots where they
/// were approved. The edit must keep the clip's duration. `mend` is given a result whose other beats have been bent to
/// meet them, and that result as it was before. Returns warnings.
pub fn keeping_approved<E>(
    clip: &Clip,
    result: &mut Clip,
    edit: &impl Fn(&Clip) -> Result<Clip, E>,
    mend: &impl Fn(&mut Clip, &Clip) -> Result<(), E>,
) -> Result<Vec<String>, E> {
    let mut redone: Vec<(&Clip, Arc<Clip>)> = Vec::new();
    let mut kept = Vec::new();
    for approved in clip.approved.iter().filter(|it| is_unedited(clip, it)) {
        let shot = match redone.iter().find(|(shot, _)| **shot == *approved.shot) {
            Some((_, shot)) => shot.clone(),
            None => {
                let mut shot = edit(&approved.shot)?;
                keeping_approved(&approved.shot, &mut shot, edit, mend)?;
                let shot = Arc::new(shot);
                redone.push((&approved.shot, shot.clone()));
                shot
            }
        };
        let at_rate = |frame: usize| (frame as f64 * result.fps / clip.fps).round() as usize;
        let start = at_rate(approved.start);
        let first = at_rate(approved.frames.start);
        let room = result.frame_count().saturating_sub(start);
        let frames = first..at_rate(approved.frames.end).min(shot.frame_count()).min(first + room);
        if !frames.is_empty() && shot.character.skeleton == result.character.skeleton {
            kept.push(Approved { start, frames, shot });
        }
    }
    let mut warnings = Vec::new();
    let unbent = (!kept.is_empty()).then(|| result.clone());
    let mut free_from = 0;
    for approved in &kept {
        // All that follows is bent along, and the next locked beat is then put back in its turn.
        let free = free_from.min(approved.start)..result.frame_count();
        let frames = approved.frames.clone();
        warnings.extend(hold(result, approved.start, (&approved.shot, frames), free));
        free_from = approved.start + approved.frames.len();
    }
    result.approved = kept;
    unbent.map(|unbent| mend(result, &unbent)).transpose()?;
    Ok(warnings)
}

/// Plants again the feet that were dragged when `bent` was bent from `own` to meet its locked beats.
pub fn replant_between_approved(bent: &mut Clip, own: &Clip, options: &Options) -> Result<(), NotHumanoid> {
    let count = bent.frame_count();
    let is_free = |frame: usize| {
        bent.approved
            .iter()
            .all(|it| !(it.start..it.start + it.frames.len()).contains(&frame))
    };
    for run in runs(count, is_free) {
        if bent.frames(run.clone()) == own.frames(run.clone()) {
            continue;
        }
        let first = run.start.saturating_sub(1);
        let options = Options {
            keep_start: run.start > 0,
            keep_end: run.end < count,
            ..*options
        };
        let planted = plant_guided(&cut(bent, first..=run.end.min(count - 1)), &options)?
            .0
            .clip;
        for frame in run {
            bent.pose_mut(frame).copy_from_slice(planted.pose(frame - first));
            if let Some((labels, new)) = bent.contacts.as_mut().zip(planted.contacts.as_ref()) {
                labels[frame] = new[frame - first];
            }
        }
    }
    Ok(())
}

fn is_unedited(clip: &Clip, Approved { start, frames, shot }: &Approved) -> bool {
    shot.fps == clip.fps
        && shot.character.skeleton == clip.character.skeleton
        && start + frames.len() <= clip.frame_count()
        && shot.frames(frames.clone()) == clip.frames(*start..start + frames.len())
}
