//! What our exports say about a clip beyond its poses: rate, beat markers, contacts and events. One JSON object serves
//! every format that has room for it.

use kinegraph_motion::edit::is_loop;
use kinegraph_motion::{Beat, Clip, Contacts, Event, Side};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Report, rate};

/// The name of the glTF extra, FBX property or NPZ array that holds the labels.
pub(crate) const KEY: &str = "kinegraph";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Labels {
    format: u32,
    pub fps: f64,
    frames: usize,
    beats: Vec<Beat>,
    /// For the left heel, left toe, right heel and right toe: each run's first frame and one past its last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    contacts: Option<[Vec<[usize; 2]>; 4]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    events: Vec<Event>,
    /// From when to when a prop holds the body above the floor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    supported: Vec<[f64; 2]>,
    /// These two are for engines. The poses and the contacts say the same.
    #[serde(skip_deserializing, rename = "loop")]
    loops: bool,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    footsteps: Vec<Footstep>,
}

#[derive(Clone, Debug, Serialize)]
struct Footstep {
    foot: &'static str,
    at: f64,
}

/// Each landing of a foot. A loop's last frame is its first again, and the one before that comes before the first.
fn footsteps(clip: &Clip, loops: bool) -> Vec<Footstep> {
    let contacts = clip.contacts.as_deref().unwrap_or_default();
    let count = contacts.len().saturating_sub(usize::from(loops));
    let is_down = |frame: usize, side: Side| contacts[frame].heel[side as usize] || contacts[frame].toe[side as usize];
    let lands = |&(frame, side): &(usize, Side)| {
        is_down(frame, side) && (loops || frame > 0) && !is_down((frame + count - 1) % count, side)
    };
    let landings = (0..count)
        .flat_map(|frame| Side::BOTH.map(|side| (frame, side)))
        .filter(lands);
    landings
        .map(|(frame, side)| Footstep {
            foot: side.name(),
            at: frame as f64 / clip.fps,
        })
        .collect()
}

/// Left heel, left toe, right heel, right toe.
pub(crate) fn contact_flags(contacts: Contacts) -> [bool; 4] {
    [contacts.heel[0], contacts.toe[0], contacts.heel[1], contacts.toe[1]]
}

pub(crate) fn contacts_from_flags(flags: [bool; 4]) -> Contacts {
    Contacts {
        heel: [flags[0], flags[2]],
        toe: [flags[1], flags[3]],
    }
}

impl Labels {
    pub(crate) fn json_of(clip: &Clip) -> Value {
        let contacts = clip
            .contacts
            .as_deref()
            .map(|frames| std::array::from_fn(|point| runs(frames, point)));
        let beats = clip.beats.clone();
        let loops = is_loop(clip);
        serde_json::json!(Self {
            format: VERSION,
            fps: clip.fps,
            frames: clip.frame_count(),
            beats,
            contacts,
            events: clip.marks.events.clone(),
            supported: clip.marks.supported.clone(),
            loops,
            footsteps: footsteps(clip, loops),
        })
    }

    /// `None` for a file without labels, and with a warning for labels that cannot be used.
    pub(crate) fn parse(json: &Value, report: &mut Report) -> Option<Self> {
        let labels = Self::deserialize(json)
            .ok()
            .filter(|it| it.format == VERSION && rate::RANGE.contains(&it.fps));
        if labels.is_none() && !json.is_null() {
            report.warn("its beat markers and contacts are damaged or from a newer Kinegraph, and were left out");
        }
        labels
    }

    /// Puts the labels on the clip, unless another program has changed its length since they were written.
    pub(crate) fn apply(self, clip: &mut Clip, report: &mut Report) {
        let frames = clip.frame_count();
        let runs = self.contacts.iter().flatten().flatten().copied();
        let mut spans = self.beats.iter().map(|beat| [beat.start, beat.end]).chain(runs);
        let is_in_order = self
            .contacts
            .iter()
            .flatten()
            .all(|runs| runs.as_flattened().is_sorted());
        if self.frames != frames || !is_in_order || spans.any(|[start, end]| start >= end || end > frames) {
            return report.warn("its beat markers and contacts no longer fit its frames, and were left out");
        }
        clip.beats = self.beats;
        clip.marks.events = self.events;
        clip.marks.events.sort_by(|a, b| a.at.total_cmp(&b.at));
        clip.marks.supported = self.supported;
        clip.marks = clip.marks.between(0.0, clip.last_seconds());
        if let Some(points) = self.contacts {
            let mut flags = vec![[false; 4]; frames];
            for (point, runs) in points.iter().enumerate() {
                runs.iter()
                    .flat_map(|&[start, end]| start..end)
                    .for_each(|frame| flags[frame][point] = true);
            }
            clip.contacts = Some(flags.into_iter().map(contacts_from_flags).collect());
        }
    }
}

fn runs(frames: &[Contacts], point: usize) -> Vec<[usize; 2]> {
    let mut runs: Vec<[usize; 2]> = Vec::new();
    for frame in (0..frames.len()).filter(|&frame| contact_flags(frames[frame])[point]) {
        match runs.last_mut() {
            Some([_, end]) if *end == frame => *end += 1,
            _ => runs.push([frame, frame + 1]),
        }
    }
    runs
}
