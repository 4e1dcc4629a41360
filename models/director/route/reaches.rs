//! Brings a route within reach of what the body must touch.

use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::Side;
use kinegraph_motion::guide::{Part, Reach};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::ease;

use super::{BRAKING_FRAMES, Route, SHORT_WAY, bearing, level, yaw};

/// A hand or the hips held this long means a stop. A foot is down as long as that in every step.
const LASTING_FRAMES: [usize; 2] = [16, 28];
/// One stands this far before a seat, this many frames before sitting on it.
const BEFORE_SITTING: (f32, usize) = (0.33, 22);
const HIGHEST_SEAT: f32 = 0.8;
/// Radians to either side within which a hand works without turning the body.
const WORKING_ANGLE: f32 = 0.9;
const STEPPING_FRAMES: usize = 14;

/// A reach and its frames.
pub(in crate::director) type Timed = (Reach, Range<usize>);

impl Route {
    /// `reaches` are in order of time, and on nothing that the body carries. Returns the last frame that they placed.
    pub fn approach(&mut self, reaches: &[Timed]) -> usize {
        for (_, frames) in reaches.iter().filter(|(reach, frames)| lasts(reach, frames)) {
            let away = |frame: usize| {
                frames
                    .start
                    .saturating_sub(frame)
                    .max((frame + 1).saturating_sub(frames.end))
            };
            let going = |frame: usize| ease(away(frame) as f32 / BRAKING_FRAMES);
            self.restep(&(0..usize::MAX), |frame, travel, turn| (travel * going(frame), turn));
        }
        let mut placed = self.fixed;
        for (reach, frames) in reaches {
            let frame = if lasts(reach, frames) {
                frames.start
            } else {
                frames.start.midpoint(frames.end - 1)
            };
            if frame > placed {
                // The root cannot jump. What is asked at once is left to the solver.
                let frame = frame.max(placed + STEPPING_FRAMES).min(self.places.len() - 1);
                match other_sole(reach, frames, reaches) {
                    Some(other) => self.arrive(placed, frame, reach.position.midpoint(other), None),
                    None => self.stand_for(reach, lasts(reach, frames), placed, frame),
                }
                placed = frame;
            }
        }
        placed
    }

    fn stand_for(&mut self, reach: &Reach, lasts: bool, from: usize, frame: usize) {
        let start = self.places[from];
        let place = self.places[frame];
        let way = level(reach.position - start.at);
        let height = reach.position.y - start.at.y;
        // How far from the root the part may be, and how far it is put when the root has to move.
        let (side, [farthest, ahead]) = match reach.part {
            Part::Hips if lasts && height < HIGHEST_SEAT => return self.sit(reach, from, frame),
            Part::Hips => return self.arrive(from, frame, reach.position, None),
            // A table top reaches out towards the body, which leans over it.
            Part::Hand(side) if lasts && reach.normal.is_some_and(|normal| normal.y > 0.7) => (side, [0.7, 0.58]),
            Part::Hand(side) => (side, if lasts { [0.62, 0.45] } else { [0.5, 0.3] }),
            Part::Foot(side) if height > 0.6 => (side, [0.85, 0.65]),
            Part::Foot(side) => (side, if lasts { [0.4, 0.2] } else { [0.3, 0.08] }),
        };
        let relative = yaw(-place.heading) * level(reach.position - place.at);
        let has_passed = relative.z < -0.1 && level(place.at - start.at).length() > SHORT_WAY;
        if relative.length() <= farthest && !has_passed {
            return;
        }
        let direction = if way.length() > 0.2 {
            way.normalize()
        } else {
            yaw(start.heading) * Vec3::Z
        };
        let aside = if way.length() > 1.0 {
            0.13 * if side == Side::Left { 1.0 } else { -1.0 }
        } else {
            0.0
        };
        let target = reach.position - yaw(bearing(direction)) * Vec3::new(aside, 0.0, ahead);
        let drafted = self.length(&(from + 1..frame + 1));
        self.arrive(from, frame, target, None);
        let angle = wrap_angle(bearing(direction) - self.places[frame].heading);
        let heading = self.places[frame].heading + angle - angle.clamp(-WORKING_ANGLE, WORKING_ANGLE);
        self.arrive(from, frame, target, Some(heading));
        if lasts {
            self.keep_pace(&(from + 1..frame + 1), drafted);
        }
    }

    fn sit(&mut self, reach: &Reach, from: usize, frame: usize) {
        let back = level(self.places[from].at - reach.position);
        let is_there = back.length() < BEFORE_SITTING.0 / 2.0;
        let facing = reach
            .facing
            .filter(|_| !is_there)
            .or((back.length() > SHORT_WAY).then(|| back.normalize()));
        let standing = frame.saturating_sub(BEFORE_SITTING.1.min((frame - from) / 3));
        let Some(facing) = facing else {
            return self.arrive(from, frame, reach.position, None);
        };
        let approach = from + 1..standing + 1;
        let spot = reach.position + facing * BEFORE_SITTING.0;
        let drafted = self.length(&approach);
        self.arrive(from, standing, spot, None);
        self.keep_pace(&approach, drafted);
        self.arrive(from, standing, spot, Some(bearing(facing)));
        self.arrive(standing, frame, reach.position, Some(bearing(facing)));
    }

    /// The ground rises once both feet have stepped onto something, and falls when the body has left it.
    pub fn step_up(&mut self, reaches: &[Timed]) {
        let base = self.places[self.fixed].at.y;
        let mut feet = [base; 2];
        let mut last = None;
        for (reach, frames) in reaches
            .iter()
            .filter(|(reach, _)| reach.normal.is_none_or(|normal| normal.y > 0.7))
        {
            let Part::Foot(side) = reach.part else { continue };
            feet[side as usize] = reach.position.y;
            self.climb(
                &(frames.start.saturating_sub(STEPPING_FRAMES)..frames.start),
                feet[0].min(feet[1]),
            );
            last = Some((reach.position, frames.end));
        }
        let Some((position, end)) = last else { return };
        let has_left = |frame: &usize| level(self.places[*frame].at - position).length() > SHORT_WAY;
        if let Some(frame) = (end..self.places.len()).find(has_left) {
            self.climb(&(frame..frame + STEPPING_FRAMES), base);
        }
    }
}

/// Where the other foot is held, if this reach sets the second foot down to stay. The body must then be over both.
fn other_sole(reach: &Reach, frames: &Range<usize>, reaches: &[Timed]) -> Option<Vec3> {
    let is_other = |other: &Reach| matches!((reach.part, other.part), (Part::Foot(a), Part::Foot(b)) if a != b);
    let held = reaches
        .iter()
        .find(|(other, held)| is_other(other) && held.contains(&frames.start));
    held.filter(|_| lasts(reach, frames)).map(|(other, _)| other.position)
}

fn lasts(reach: &Reach, frames: &Range<usize>) -> bool {
    frames.len() >= LASTING_FRAMES[usize::from(matches!(reach.part, Part::Foot(_)))]
}
