//! Keeping contact labels true when a clip is edited.
//!
//! A label tells Contact to hold a foot on the ground, so one that outlives an edit would undo it. A foot that was
//! only nudged along the floor, or carried along with the body, keeps its label, so that it can be planted again.

use std::ops::Range;

use glam::Vec3;

use super::tracks::{Labels, Point, Tracks};
use crate::body::Body;
use crate::smooth::runs;
use crate::{Clip, Side};

/// A point that an edit raises by this many leg lengths has left the ground.
const MAX_LIFT: f32 = 0.03;
/// Such a lift begins and ends where the point is this many leg lengths up.
const LIFT_OFF: f32 = 0.005;
/// A point that an edit drags this many leg lengths during one contact was meant to move.
const MAX_DRAG: f32 = 0.15;
/// Leg lengths a second below which a dragged point has come to rest.
const RESTING_SPEED: f32 = 0.05;
/// The leg lengths by which a labelled point wavers in motion that was never planted.
const UNEVENNESS: f32 = 0.08;

/// One unbroken contact of a heel or a toe, measured while its label was known to be true.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    /// Whose foot.
    pub side: Side,
    /// The toe, or else the heel.
    pub is_toe: bool,
    /// While it is labelled.
    pub frames: Range<usize>,
    /// The highest that the sole gets, in metres above y = 0.
    pub height: f32,
    /// The farthest that it gets from where it landed, in metres along the ground.
    pub slide: f32,
}

/// Each contact of a labelled humanoid clip, for [`release_moved_feet`] to compare an edit with.
pub fn footprints(clip: &Clip) -> Vec<Footprint> {
    Feet::of(clip).map_or_else(Vec::new, |feet| feet.footprints())
}

/// Drops the labels of each heel and toe that has been lifted or dragged since its footprint was taken.
///
/// A contact with no footprint is compared with the other foot's contacts around it.
pub fn release_moved_feet(clip: &mut Clip, footprints: &[Footprint]) {
    if let Some(labels) = Feet::of(clip).map(|feet| feet.without_moved(footprints)) {
        clip.contacts = Some(labels.to_contacts());
    }
}

/// Drops the labels of each heel and toe that `after` has lifted or dragged from where it was `before`.
///
/// If `before` has another rig, length or rate, or is `None`, each foot is compared with the other.
pub fn follow_edit(before: Option<&Clip>, after: &mut Clip) {
    if before.is_some_and(|before| before.locals == after.locals && before.contacts == after.contacts) {
        return;
    }
    let is_aligned = |before: &&Clip| {
        before.fps == after.fps
            && before.frame_count() == after.frame_count()
            && before.character.skeleton == after.character.skeleton
    };
    let Some(edited) = Feet::of(after) else { return };
    let original = before.filter(is_aligned).and_then(Feet::of);
    let mut footprints = original.as_ref().map_or_else(Vec::new, Feet::footprints);
    if let Some(original) = &original {
        // A change to the travel of the whole body drags the feet without meaning to.
        let body_shift = |frame: usize| edited.tracks.hips[frame] - original.tracks.hips[frame];
        for footprint in &mut footprints {
            footprint.slide += farthest_from_first(&footprint.frames, body_shift);
        }
    }
    after.contacts = Some(edited.without_moved(&footprints).to_contacts());
}

/// How far along the ground a track gets from where it is in the first of `frames`.
fn farthest_from_first(frames: &Range<usize>, track: impl Fn(usize) -> Vec3) -> f32 {
    let first = track(frames.start);
    let distance = |frame: usize| (track(frame) - first).with_y(0.0).length();
    frames.clone().map(distance).fold(0.0, f32::max)
}

struct Feet<'a> {
    body: Body<'a>,
    tracks: Tracks,
    labels: Labels,
}

impl<'a> Feet<'a> {
    fn of(clip: &'a Clip) -> Option<Self> {
        let contacts = clip.contacts.as_ref().filter(|it| it.len() == clip.frame_count())?;
        // `Body::of_clip` reads the soles from the motion, so an edit would change what is measured.
        let body = Body::new(&clip.character).ok()?;
        Some(Self {
            tracks: Tracks::new(clip, &body),
            labels: Labels::new(contacts),
            body,
        })
    }

    fn contacts(&self, point: Point) -> Vec<Range<usize>> {
        runs(self.tracks.len(), |frame| self.labels.of(point)[frame])
    }

    fn height(&self, point: Point, frame: usize) -> f32 {
        self.tracks.height(&self.body, point, frame)
    }

    fn slide(&self, point: Point, frames: &Range<usize>) -> f32 {
        farthest_from_first(frames, |frame| self.tracks.position(&self.body, point, frame))
    }

    fn footprints(&self) -> Vec<Footprint> {
        let mut footprints = Vec::new();
        for point in Point::ALL {
            for frames in self.contacts(point) {
                let heights = frames.clone().map(|frame| self.height(point, frame));
                footprints.push(Footprint {
                    side: Side::BOTH[point.side],
                    is_toe: point.is_toe,
                    height: heights.fold(f32::MIN, f32::max),
                    slide: self.slide(point, &frames),
                    frames,
                });
            }
        }
        footprints
    }

    fn without_moved(&self, footprints: &[Footprint]) -> Labels {
        Labels::from_fn(|point| {
            let mut known: Vec<Option<&Footprint>> = vec![None; self.tracks.len()];
            for footprint in footprints {
                if footprint.side as usize == point.side && footprint.is_toe == point.is_toe {
                    let frames = &footprint.frames;
                    known.get_mut(frames.clone()).unwrap_or_default().fill(Some(footprint));
                }
            }
            let other_stances = self.stance_heights(1 - point.side);
            let mut planted = self.labels.of(point).to_vec();
            for frames in self.contacts(point) {
                let footprint = known[frames.start].filter(|it| frames.end <= it.frames.end);
                let ground =
                    footprint.map_or_else(|| self.likely_ground(point, &frames, &other_stances), |it| it.height);
                self.release_lifts(point, &frames, ground, &mut planted);
                if let Some(footprint) = footprint {
                    self.release_drags(point, &frames, footprint.slide, &mut planted);
                }
            }
            planted
        })
    }

    fn release_lifts(&self, point: Point, frames: &Range<usize>, ground: f32, planted: &mut [bool]) {
        // A foot that is raised out of the floor is on it, and not above it.
        let lift = |at: usize| (self.height(point, frames.start + at) - ground.max(0.0)) / self.body.leg_length;
        for raised in runs(frames.len(), |at| lift(at) > LIFT_OFF) {
            if raised.clone().any(|at| lift(at) > MAX_LIFT) {
                planted[frames.clone()][raised].fill(false);
            }
        }
    }

    fn release_drags(&self, point: Point, frames: &Range<usize>, own_slide: f32, planted: &mut [bool]) {
        let leg_length = self.body.leg_length;
        if self.slide(point, frames) > own_slide + MAX_DRAG * leg_length {
            for frame in frames.clone() {
                planted[frame] &= self.tracks.velocity(&self.body, point, frame).length() < RESTING_SPEED * leg_length;
            }
        }
    }

    /// Each stance of a foot, with the height of what it stands on.
    fn stance_heights(&self, side: usize) -> Vec<(Range<usize>, f32)> {
        let tread = |frame: usize| {
            let heel = self.height(Point::heel(side), frame);
            heel.min(self.height(Point::toe(side), frame))
        };
        let stances = runs(self.tracks.len(), |frame| self.labels.stands(side, frame));
        stances
            .into_iter()
            .map(|frames| (frames.clone(), frames.map(tread).fold(f32::MAX, f32::min)))
            .collect()
    }

    /// The highest that a contact can be and still be believed: near its own lowest point, and no higher than the other
    /// foot stands before, during or after it. Each step of a staircase passes, since a neighbouring one is higher.
    fn likely_ground(&self, point: Point, frames: &Range<usize>, other_stances: &[(Range<usize>, f32)]) -> f32 {
        let heights = frames.clone().map(|frame| self.height(point, frame));
        let own = heights.fold(f32::MAX, f32::min);
        let previous = other_stances.partition_point(|(other, _)| other.start <= frames.start);
        let next = other_stances.partition_point(|(other, _)| other.end < frames.end);
        let around = other_stances.iter().take(next + 1).skip(previous.saturating_sub(1));
        let beside = around.map(|&(_, height)| height).reduce(f32::max);
        own.min(beside.unwrap_or(0.0)) + UNEVENNESS * self.body.leg_length
    }
}
