//! What happens in a clip besides its footfalls. Times are seconds from its first frame.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::guide::Part;
use crate::{Side, Transform};

/// Times this near to a cut are inside it.
const TOLERANCE: f64 = 1e-6;

/// A named moment, such as the frame on which a sword hits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// What a game listens for.
    pub name: String,
    /// When.
    pub at: f64,
}

/// A part of its own body that a hand can rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    /// The other hand.
    Hand,
    /// The skull and the face.
    Head,
    /// The pelvis and the waist.
    Hips,
    /// A thigh and its knee.
    Thigh(Side),
}

/// A hand that rests on its own body. Retarget finds these on the source, and Contact makes them true on the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelfContact {
    /// Which hand.
    pub hand: Side,
    /// What it rests on.
    pub region: Region,
    /// Where the palm is on average: from the region's middle, in its half widths and its axes at rest. For the other
    /// hand, it is from that palm, in metres for an adult, in the axes of the chest.
    pub spot: Vec3,
    /// When it gets there.
    pub start: f64,
    /// When it leaves.
    pub end: f64,
}

/// A prop that is picked up, put down or put away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    /// Its name.
    pub prop: String,
    /// When.
    pub at: f64,
    /// What carries it from then on. With none it stands in the shot.
    pub to: Option<Part>,
    /// Takes its meshes into the space of that.
    pub offset: Transform,
    /// The point of its meshes that is held.
    pub grip: Vec3,
}

impl Handover {
    /// Whether it goes into a hand.
    pub fn is_taken(&self) -> bool {
        matches!(self.to, Some(Part::Hand(_)))
    }
}

/// What a clip is marked with, each kind in order of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Marks {
    /// Named moments.
    pub events: Vec<Event>,
    /// Hands on the body.
    pub self_contacts: Vec<SelfContact>,
    /// From when to when a prop or a guide holds the body above the floor.
    pub supported: Vec<[f64; 2]>,
    /// Props that change hands. One at time 0 says where a prop already is.
    pub handovers: Vec<Handover>,
    /// From when to when each hand has been given a shape, which a prop in it does not then change.
    pub shaped_hands: [Vec<[f64; 2]>; 2],
}

impl Marks {
    fn spans(&mut self) -> impl Iterator<Item = &mut Vec<[f64; 2]>> {
        self.shaped_hands.iter_mut().chain([&mut self.supported])
    }

    /// The marks at the times that a rising function gives for theirs.
    pub fn retimed(&self, new_time: impl Fn(f64) -> f64) -> Self {
        let mut marks = self.clone();
        for event in &mut marks.events {
            event.at = new_time(event.at);
        }
        for handover in &mut marks.handovers {
            handover.at = new_time(handover.at);
        }
        for contact in &mut marks.self_contacts {
            contact.start = new_time(contact.start);
            contact.end = new_time(contact.end);
        }
        for time in marks.spans().flat_map(|spans| spans.as_flattened_mut()) {
            *time = new_time(*time);
        }
        marks
    }

    /// Those between two times, with the first as zero.
    pub fn between(&self, start: f64, end: f64) -> Self {
        let overlaps = |from: f64, to: f64| from <= end + TOLERANCE && to >= start - TOLERANCE;
        let mut kept = self.clone();
        kept.events.retain(|event| overlaps(event.at, event.at));
        kept.handovers.retain(|it| it.at <= end + TOLERANCE);
        kept.self_contacts.retain(|it| overlaps(it.start, it.end));
        kept.spans()
            .for_each(|spans| spans.retain(|&[from, to]| overlaps(from, to)));
        kept.retimed(|time| time.clamp(start, end) - start)
    }

    /// Plays `other` from a time on.
    pub fn append(&mut self, seconds: f64, other: &Self) {
        let mut later = other.retimed(|time| time + seconds);
        self.spans().zip(later.spans()).for_each(|(own, more)| own.append(more));
        self.events.extend(later.events);
        // The frame that two rounds of a loop share has its events once.
        self.events
            .dedup_by(|next, last| next.name == last.name && (next.at - last.at).abs() < TOLERANCE);
        later
            .handovers
            .retain(|new| new.at > seconds || self.handovers.iter().all(|old| old.prop != new.prop));
        self.handovers.extend(later.handovers);
        self.self_contacts.extend(later.self_contacts);
    }

    /// For the clip's mirror image.
    pub fn mirrored(&self) -> Self {
        let mut marks = self.clone();
        marks.shaped_hands.reverse();
        for contact in &mut marks.self_contacts {
            contact.hand = contact.hand.other();
            contact.spot.x = -contact.spot.x;
            if let Region::Thigh(side) = &mut contact.region {
                *side = side.other();
            }
        }
        marks
    }
}
