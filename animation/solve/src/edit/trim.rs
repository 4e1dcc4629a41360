//! Cutting a stretch out of a clip.

use std::ops::RangeInclusive;

use super::EditError;
use crate::{Beat, Clip, guide};

/// The frames nearest to two times and all between, left where they are in the shot.
///
/// With no `end_seconds`, or one past the clip, it runs to the last frame.
pub fn trim(clip: &Clip, start_seconds: f64, end_seconds: Option<f64>) -> Result<Clip, EditError> {
    Ok(cut(clip, frames_between(clip, start_seconds, end_seconds)?))
}

fn frames_between(clip: &Clip, start: f64, end: Option<f64>) -> Result<RangeInclusive<usize>, EditError> {
    let frame = |seconds: f64| (seconds * clip.fps).round() as usize;
    let frames = frame(start)..=end.map_or(usize::MAX, frame).min(clip.frame_count() - 1);
    if frames.is_empty() {
        Err(EditError::OutsideClip {
            start,
            last: clip.last_seconds(),
        })
    } else {
        Ok(frames)
    }
}

/// These frames, with all their labels.
pub fn cut(clip: &Clip, frames: RangeInclusive<usize>) -> Clip {
    let start = *frames.start();
    let end = *frames.end() + 1;
    let joints = clip.joint_count();
    let shift = |frame: usize| frame.clamp(start, end) - start;
    let beats = clip.beats.iter().map(|beat| Beat {
        start: shift(beat.start),
        end: shift(beat.end),
        ..beat.clone()
    });
    // A cut made on a marker takes one frame of the next beat. That frame ends the beat before, and starts none.
    let mut beats: Vec<Beat> = beats.filter(|beat| beat.start < beat.end).collect();
    if let [.., before, last] = &mut beats[..]
        && before.end == last.start
        && last.start == end - start - 1
    {
        before.end = last.end;
        beats.pop();
    }
    Clip {
        guides: guide::cut(clip, start..end),
        style: clip.style.since(start as f64 / clip.fps),
        marks: clip.marks.between(start as f64 / clip.fps, (end - 1) as f64 / clip.fps),
        contacts: clip.contacts.as_ref().map(|labels| labels[frames].to_vec()),
        beats,
        ..Clip::new(
            clip.character.clone(),
            clip.fps,
            clip.locals[start * joints..end * joints].to_vec(),
        )
    }
}
