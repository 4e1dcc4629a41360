//! Shares a beat's frames among its actions, and adds the walk that a far guide implies.

use glam::Vec3;
use kinegraph_motion::guide::{Guide, Kind};

use super::FPS;
use super::script::{Phrase, Script};
use crate::Result;

/// What an action with no end of its own is given when time is short.
const ONGOING_FRAMES: usize = 45;
const FEWEST_FRAMES: usize = 15;
/// An event's listed frames run on this long after its point is made.
const SETTLING_FRAMES: usize = 8;
/// Metres. Nearer than this, a lean or a shuffle gets there.
const WALKING_DISTANCE: f32 = 1.0;

/// The number of frames of each of the script's phrases, for a beat that begins at `start`.
pub(super) fn schedule(script: &mut Script, frames: usize, guides: &[Guide], start: Vec3) -> Result<Vec<usize>> {
    let reaches = guides.iter().filter_map(|guide| match &guide.kind {
        Kind::Reach(reach) if reach.carrier.is_none() => Some(reach),
        _ => None,
    });
    let first_reach = reaches.min_by(|a, b| a.start.total_cmp(&b.start));
    let cue = first_reach
        .map(|reach| (reach.start * FPS) as usize)
        .filter(|&cue| cue >= 2 * FEWEST_FRAMES);
    let is_far = first_reach.is_some_and(|reach| (reach.position - start).with_y(0.0).length() > WALKING_DISTANCE);
    let has_path = guides
        .iter()
        .any(|it| matches!(&it.kind, Kind::Path(path) if path.curve().length() > WALKING_DISTANCE));
    let stays_put = !script.phrases.iter().any(|phrase| phrase.action.travels);
    if stays_put && frames >= 3 * FEWEST_FRAMES && (has_path || is_far && cue.is_some()) {
        let walk = script.implied("walk forward")?;
        match &mut script.phrases[..] {
            [gesture] if cue.is_none() && !gesture.action.joints.is_empty() => {
                *gesture = Phrase {
                    layer: Some(Box::new(gesture.clone())),
                    ..walk
                };
            }
            // A dance or a fight can travel by itself.
            [ongoing] if cue.is_none() && ongoing.action.frames == 0 => {}
            _ => script.phrases.insert(0, walk),
        }
    }
    script.phrases.truncate(frames);

    let phrases = &script.phrases;
    let needed: usize = phrases
        .iter()
        .map(|phrase| phrase.action.frames.max(FEWEST_FRAMES))
        .sum();
    if phrases.len() > 1 && 2 * frames < needed {
        let count = phrases.len();
        let seconds = (needed as f64 / FPS).ceil();
        script.warnings.push(format!(
            "the beat is too short for its {count} actions. Give it about {seconds} seconds"
        ));
    }
    // The action that follows the approach is timed to make its point as the first Reach begins.
    let arrival = (1..phrases.len()).find(|&at| phrases[at - 1].action.travels && !phrases[at].action.travels);
    let (Some(cue), Some(at)) = (cue, arrival) else {
        return Ok(share(phrases, frames));
    };
    let earliest = at * FEWEST_FRAMES;
    let latest = frames.saturating_sub((phrases.len() - at) * FEWEST_FRAMES);
    if earliest > latest {
        return Ok(share(phrases, frames));
    }
    let wind_up = phrases[at]
        .action
        .frames
        .saturating_sub(SETTLING_FRAMES)
        .clamp(FEWEST_FRAMES, cue / 2);
    let boundary = (cue - wind_up).clamp(earliest, latest);
    Ok([
        share(&phrases[..at], boundary),
        share(&phrases[at..], frames - boundary),
    ]
    .concat())
}

/// `None` for an action that can go on for any time.
fn needed_frames(Phrase { action, amounts, .. }: &Phrase) -> Option<usize> {
    if action.frames > 0 {
        return Some(action.frames * 5 / 4);
    }
    let seconds = amounts.distance? / amounts.speed.unwrap_or(action.speed).max(0.1);
    Some(((seconds.min(60.0) * FPS as f32) as usize).max(FEWEST_FRAMES))
}

/// Events get the time that they need, and ongoing actions the rest. `frames` is at least the number of phrases.
fn share(phrases: &[Phrase], frames: usize) -> Vec<usize> {
    let events: usize = phrases.iter().filter_map(needed_frames).sum();
    let ongoing = phrases.iter().filter(|phrase| needed_frames(phrase).is_none()).count();
    let each_ongoing = (frames.saturating_sub(events) / ongoing.max(1)).max(ONGOING_FRAMES);
    let weight = |phrase: &Phrase| needed_frames(phrase).unwrap_or(each_ongoing);
    let total = phrases.iter().map(weight).sum::<usize>();
    let spare = frames - phrases.len();
    let mut before = 0;
    let length = |phrase| {
        let start = before * spare / total;
        before += weight(phrase);
        1 + before * spare / total - start
    };
    phrases.iter().map(length).collect()
}
