//! Turns a request's guides and neighbours into the values that the model is given.

use std::ops::Range;

use glam::Vec3;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Guide, Kind, Part, Reach, fit_pose};
use kinegraph_motion::rotation::wrap_angle;

use super::features::{self, Frame, TRAJECTORY};
use super::neighbour::Neighbour;
use super::route::{Place, Route};
use super::sampler::Given;
use super::script::Phrase;
use super::{FPS, Request, body};
use crate::Result;

/// A bridge goes to where the next clip starts if that is this near its own end: metres, more for each second, and more
/// for each metre that it travels. Otherwise it meets the pose, and Stitch brings the clip to it.
const DETOUR: [f32; 3] = [0.4, 0.25, 0.45];
/// The same in radians, and more for each second.
const DETOUR_TURN: [f32; 2] = [0.6, 0.4];

/// Frames are counted from the start of the context that the beat goes on from.
pub(super) struct Direction<'a> {
    pub request: &'a Request<'a>,
    pub after: Option<Neighbour>,
    pub before: Option<Neighbour>,
    pub beat: Range<usize>,
    /// The length of a metre of shot space, on the model's body.
    pub scale: f32,
}

impl Direction<'_> {
    /// Whether the route must be planned from a draft.
    pub fn steers(&self, phrases: &[Phrase]) -> bool {
        let places = |guide: &Guide| !matches!(&guide.kind, Kind::Pose(pose) if pose.place.is_none());
        self.before.is_some() || self.request.guides.iter().any(places) || phrases.iter().any(|it| it.amounts.steer())
    }

    /// The neighbours and the pinned poses.
    pub fn poses(&self) -> Result<Vec<Given>> {
        let whole = |neighbour: &Option<Neighbour>| -> Vec<Given> {
            neighbour
                .iter()
                .flat_map(|it| &it.frames)
                .map(|&features| Given::whole(features))
                .collect()
        };
        let mut given = [
            whole(&self.after),
            vec![Given::NOTHING; self.beat.len()],
            whole(&self.before),
        ]
        .concat();
        for guide in self.request.guides {
            let Kind::Pose(pose) = &guide.kind else { continue };
            let Some(frames) = self.frames(pose.at, pose.at) else {
                continue;
            };
            let held = fit_pose(pose, body::character())?;
            let contacts = held.contacts.as_ref().map(|labels| labels.repeat(2));
            let features = features::encode(&Clip {
                locals: held.locals.repeat(2),
                contacts,
                ..held
            })
            .0[0];
            given[frames.start] = Given {
                features,
                pose: true,
                ..Given::NOTHING
            };
        }
        Ok(given)
    }

    /// Bends the draft's route to the prompt's amounts, the guides and the next clip.
    pub fn plan(
        &self,
        route: &mut Route,
        draft: &[Frame],
        phrases: &[(&Phrase, &Range<usize>)],
        warnings: &mut Vec<String>,
    ) {
        let mut travels = vec![false; self.beat.end];
        for &(phrase, frames) in phrases {
            travels[frames.clone()].fill(phrase.action.travels);
            if let Err(why) = route.honour(&phrase.amounts, frames, phrase.action.frames == 0, draft, self.scale) {
                warnings.push(format!(
                    "the distance, speed or turn in the prompt is not followed: {why}"
                ));
            }
        }
        let mut placed = route.fixed;
        let mut climbs = false;
        let is_held = [
            self.after.is_some(),
            self.after.is_some() || self.request.heading.is_some(),
        ];
        let reaches: Vec<_> = self
            .reaches()
            .into_iter()
            .filter(|(reach, _)| reach.carrier.is_none())
            .collect();
        if !self
            .request
            .guides
            .iter()
            .any(|guide| matches!(guide.kind, Kind::Path(_)))
        {
            placed = route.approach(&reaches);
        }
        for guide in self.request.guides {
            match &guide.kind {
                Kind::Path(path) => {
                    route.follow(path, self.scale, &self.beat, &travels, is_held);
                    let end = path
                        .end
                        .and_then(|end| self.frames(end, end))
                        .map_or(self.beat.end, |it| it.end);
                    (placed, climbs) = (placed.max(end - 1), climbs || path.climbs());
                }
                Kind::Pose(pose) => {
                    let Some((root, frames)) = pose.place.zip(self.frames(pose.at, pose.at)) else {
                        continue;
                    };
                    route.arrive(
                        placed,
                        frames.start,
                        root.translation * self.scale,
                        Some(Place::of(root).heading),
                    );
                    placed = placed.max(frames.start);
                }
                Kind::Reach(_) => {}
            }
        }
        if !climbs {
            route.step_up(&reaches);
        }
        if let Some(before) = &self.before {
            let has_amounts = phrases.iter().any(|(phrase, _)| phrase.amounts.steer());
            self.lead_into(before, route, placed, has_amounts);
        }
    }

    fn lead_into(&self, before: &Neighbour, route: &mut Route, placed: usize, has_amounts: bool) {
        let goal = Place::of(before.root);
        let end = route.places[self.beat.end];
        let seconds = (self.beat.end - placed) as f32 / FPS as f32;
        let travelled = (end.at - route.places[placed].at).length();
        let is_near = (goal.at - end.at).with_y(0.0).length() < DETOUR[0] + DETOUR[1] * seconds + DETOUR[2] * travelled
            && wrap_angle(goal.heading - end.heading).abs() < DETOUR_TURN[0] + DETOUR_TURN[1] * seconds;
        if seconds > 0.3 && (before.is_guided || is_near && !has_amounts) {
            route.arrive(placed, self.beat.end, goal.at, Some(goal.heading));
        }
        route.climb(&(placed + 1..self.beat.end), goal.at.y);
    }

    /// Adds the route, and the reaches as seen from it.
    pub fn give(&self, route: &Route, draft: &[Frame], given: &mut [Given]) {
        for frame in self.beat.clone() {
            given[frame].features[TRAJECTORY].copy_from_slice(&route.trajectory(frame));
            given[frame].trajectory = true;
        }
        for (reach, frames) in self.reaches() {
            let index = |part| Part::ALL.iter().position(|&it| it == part).unwrap_or_default();
            for frame in frames {
                let to_root = match reach.carrier {
                    None => route.places[frame].root().inverse(),
                    Some(Part::Hips) => features::decode_pose(&draft[frame])[body::HIPS],
                    Some(_) => continue,
                };
                let normal = to_root.rotation * reach.normal.unwrap_or_default();
                let joint = joint_behind(reach.part, to_root.transform_point(reach.position), normal);
                given[frame].reaches[index(reach.part)] = Some(joint);
            }
        }
    }

    /// In order of time and in the model's lengths, with their frames.
    fn reaches(&self) -> Vec<(Reach, Range<usize>)> {
        let timed = |guide: &Guide| {
            let Kind::Reach(reach) = &guide.kind else { return None };
            Some((
                Reach {
                    position: reach.position * self.scale,
                    ..reach.clone()
                },
                self.frames(reach.start, reach.end)?,
            ))
        };
        let mut reaches: Vec<_> = self.request.guides.iter().filter_map(timed).collect();
        reaches.sort_by_key(|(_, frames)| frames.start);
        reaches
    }

    /// `None` for times after the beat. Its very end counts as its last frame.
    fn frames(&self, start: f64, end: f64) -> Option<Range<usize>> {
        let [first, last] = [start, end.max(start)].map(|seconds| (seconds * FPS).round().min(1e9) as usize);
        let frame = |at: usize| self.beat.start + at.min(self.beat.len() - 1);
        (first <= self.beat.len()).then(|| frame(first)..frame(last) + 1)
    }
}

/// Where the wrist, the ankle or the hips are, relative to the root, when the palm, the sole or the seat is at `point`.
///
/// The model has only seen what a body can reach, so a point beyond that is drawn in.
fn joint_behind(part: Part, point: Vec3, normal: Vec3) -> Vec3 {
    let (joint, [farthest, highest]) = match part {
        Part::Hand(_) => (
            point + 0.03 * normal - 0.07 * (point - 1.4 * Vec3::Y).normalize_or_zero(),
            [0.9, 2.2],
        ),
        Part::Foot(_) => (point + Vec3::new(0.0, 0.08, -0.06), [0.9, 1.6]),
        Part::Hips => (point + Vec3::new(0.0, 0.1, 0.02), [0.1, 1.5]),
    };
    joint
        .with_y(0.0)
        .clamp_length_max(farthest)
        .with_y(joint.y.clamp(0.03, highest))
}
