//! Turns guides and the next clip into a route and keys.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_motion::guide::{Guide, Kind, Part, Parts, Path, Reach, fit_pose, solve};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::{Character, Clip, Transform};

use super::neighbour::Neighbour;
use super::route::{Held, Route};
use super::schedule::Scheduled;
use super::take::{bearing, level, slice};
use super::{EffectorKey, FPS, Limits, PoseKey, RATE, Request, Root};
use crate::Result;

/// A beat goes to where the next clip starts if that is only a modest detour. Otherwise it meets the pose, and Stitch
/// brings the clip to it. A modest detour is this long, and longer for each second and for each metre travelled.
const DETOUR_METRES: f32 = 0.4;
const DETOUR_A_SECOND: f32 = 0.25;
const DETOUR_A_METRE: f32 = 0.45;
/// It turns by this much, and by more for each second.
const DETOUR_RADIANS: f32 = 0.6;
const DETOUR_RADIANS_A_SECOND: f32 = 0.4;
/// A detour needs this long after the last guide.
const MIN_DETOUR_SECONDS: f32 = 0.3;
const LATE_DETOUR_FRAMES: usize = 15;
/// Metres.
const LOWEST_STEP: f32 = 0.05;
const WAYPOINT_FRAMES: usize = 6;

/// What the model is given besides the route.
#[derive(Default)]
pub(super) struct Keys {
    pub poses: Vec<PoseKey>,
    pub effectors: Vec<EffectorKey>,
    /// The beat's own frames.
    pub draft: Option<Clip>,
}

/// Frames count from the start of the lead-in that the beat goes on from.
pub(super) struct Planner<'a> {
    request: &'a Request<'a>,
    beat: Range<usize>,
    limits: Limits,
}

impl<'a> Planner<'a> {
    pub fn new(request: &'a Request<'a>, beat: Range<usize>, limits: Limits) -> Self {
        Self { request, beat, limits }
    }

    /// The guides that the model does not read for itself.
    fn translated(&self) -> impl Iterator<Item = &'a Guide> {
        let guides = self.request.guides.iter();
        guides.filter(|guide| guide.native.is_none() || !self.limits.reads_native)
    }

    /// Whether anything says where the root must go.
    pub fn places(&self) -> bool {
        let places = |guide: &Guide| !matches!(&guide.kind, Kind::Pose(pose) if pose.place.is_none());
        self.request.before.is_some() || self.translated().any(places)
    }

    /// Whether the whole beat must be drafted before it is sampled.
    pub fn needs_draft(&self) -> bool {
        self.places() || self.limits.needs_whole_poses && self.translated().next().is_some()
    }

    /// The keys that need no draft.
    pub fn poses(&self, character: &Arc<Character>) -> Result<Keys> {
        if self.request.guides.iter().any(|it| !matches!(it.kind, Kind::Path(_))) {
            character
                .require_humanoid()
                .map_err(|why| why.about("the body for a Pose or a Reach"))?;
        }
        let mut keys = Keys::default();
        for guide in self.translated() {
            if let Kind::Pose(pose) = &guide.kind
                && let Some(frames) = self.frames(pose.at, pose.at)
            {
                keys.poses.push(PoseKey {
                    frame: frames.start,
                    pose: fit_pose(pose, character)?,
                });
            }
        }
        Ok(keys)
    }

    /// Bends a draft's route to the guides and the next clip. Returns whether it goes to where that clip is.
    pub fn bend<Action>(&self, route: &mut Route, steps: &[Scheduled<Action>], before: Option<&Neighbour>) -> bool {
        let mut travels = vec![false; self.beat.end];
        for Scheduled { step, span, .. } in steps {
            travels[span.clone()].fill(step.travels());
        }
        let held = Held {
            position: self.request.after.is_some(),
            heading: self.request.after.is_some() || self.request.heading.is_some(),
        };
        let mut reaches = self.reaches(self.request.guides.iter());
        reaches.retain(|(reach, _)| reach.carrier.is_none());
        let mut placed = if self.has_path() {
            route.fixed
        } else {
            route.approach(&reaches)
        };
        let mut climbs = false;
        for guide in self.request.guides {
            match &guide.kind {
                Kind::Path(path) => {
                    route.follow(path, &self.beat, &travels, held);
                    let end = path.end.and_then(|end| self.frames(end, end));
                    placed = placed.max(end.map_or(self.beat.end, |it| it.end) - 1);
                    climbs |= path.climbs();
                }
                Kind::Pose(pose) => {
                    if let Some((place, frames)) = pose.place.zip(self.frames(pose.at, pose.at)) {
                        let heading = bearing(place.rotation * Vec3::Z);
                        route.arrive(placed, frames.start, place.translation, Some(heading));
                        placed = placed.max(frames.start);
                    }
                }
                Kind::Reach(_) => {}
            }
        }
        if !climbs {
            route.step_up(&reaches);
        }
        let has_amounts = steps.iter().any(|it| it.step.amounts.steer());
        before.is_some_and(|before| self.lead_into(before, route, placed, has_amounts))
    }

    fn lead_into(&self, before: &Neighbour, route: &mut Route, placed: usize, has_amounts: bool) -> bool {
        let goal = before.lead.roots[0];
        let start = route.places[placed];
        let end = route.places[self.beat.end];
        let frames = (self.beat.end - placed) as f32;
        let seconds = frames / RATE;
        let is_near = |end: Root| {
            // A stated amount gives way only to a clip that was made to follow it.
            let slack = if has_amounts { 0.0 } else { 1.0 };
            let metres = DETOUR_A_SECOND * seconds + DETOUR_A_METRE * end.at.distance(start.at);
            level(goal.at - end.at).length() < DETOUR_METRES + slack * metres
                && wrap_angle(goal.heading - end.heading).abs()
                    < DETOUR_RADIANS + slack * DETOUR_RADIANS_A_SECOND * seconds
        };
        // Two pieces of one take lie where their own momentum leads, whatever the draft did between them.
        let leaving = start.at - route.places[placed.saturating_sub(1)].at;
        let arriving = before.lead.roots[1].at - goal.at;
        let coasted = Root::new(start.at + frames * leaving.midpoint(arriving), start.heading);
        let is_gap = self.request.after.is_some() && !has_amounts && is_near(coasted);
        let is_modest = seconds > MIN_DETOUR_SECONDS && (is_gap || is_near(end));
        let arrives = is_modest || self.request.must_arrive();
        // A clip that cannot move wins over a guide at the very end.
        let placed = placed
            .min(self.beat.end.saturating_sub(LATE_DETOUR_FRAMES))
            .max(route.fixed);
        let is_start_free = self.request.after.is_none() && !self.request.guides.iter().any(Guide::is_in_shot);
        if arrives && !is_modest && is_start_free {
            route.carry(self.beat.end, goal);
        } else if arrives {
            route.arrive(placed, self.beat.end, goal.at, Some(goal.heading));
        }
        let turned = Quat::from_rotation_y(route.places[self.beat.end].heading - goal.heading);
        route.merge(placed, self.beat.end, turned * level(arriving));
        route.climb(&(placed + 1..self.beat.end), goal.at.y);
        arrives
    }

    /// Adds the keys that depend on the draft, which lies on its route.
    pub fn add_reaches(&self, keys: &mut Keys, draft: &Clip) -> Result<()> {
        for (reach, frames) in self.reaches(self.translated()) {
            // What a hand or a foot carries moves too much from one sample to the next, and is left to the solver.
            let parts = match reach.carrier {
                None => None,
                Some(Part::Hips) => Some(Parts::of(&draft.character)?),
                Some(_) => continue,
            };
            keys.effectors.extend(frames.map(|frame| {
                let carried = |parts: &Parts| parts.carrying(reach.carrier, &draft.pose_world(frame));
                let space = parts.as_ref().map_or(Transform::IDENTITY, carried);
                EffectorKey {
                    frame,
                    part: reach.part,
                    position: space.transform_point(reach.position),
                    normal: space.rotation * reach.normal.unwrap_or_default(),
                }
            }));
        }
        if self.limits.needs_whole_poses && !(keys.poses.is_empty() && keys.effectors.is_empty()) {
            let mut bent = slice(draft, self.beat.clone());
            bent.guides = self.request.guides.to_vec();
            solve(&mut bent, &self.request.solver_options())?;
            keys.draft = Some(bent);
        }
        Ok(())
    }

    /// The guides that keep what the director decided true for a finished beat, on any rig.
    pub fn own_guides<Action>(&self, clip: &Clip, roots: &[Root], steps: &[Scheduled<Action>]) -> Vec<Guide> {
        let named = |name: &str, path: Path| Guide {
            name: name.into(),
            ..Guide::new(Kind::Path(path))
        };
        if !self.request.guides.iter().any(Guide::is_in_shot) {
            // Retargeting scales travel, and Contact then restores it from these.
            let restored = |it: &Scheduled<Action>| {
                it.step.amounts.distance.or(it.step.amounts.speed)?;
                let frames = it.measured_from - self.beat.start..it.span.end - self.beat.start;
                let path = Path {
                    floating: true,
                    ..way(clip, frames, |_| 0.0)
                };
                Some(named("The distance or speed in the prompt", path))
            };
            return steps.iter().filter_map(restored).collect();
        }
        // The solver sees no props here, and would take the body back down to the floor.
        let steps_up = roots.iter().any(|root| (root.at.y - roots[0].at.y).abs() > LOWEST_STEP);
        if steps_up && self.request.before.is_none() && !self.has_path() {
            let path = way(clip, 0..roots.len(), |frame| roots[frame].at.y);
            return vec![named("The step under both feet", path)];
        }
        Vec::new()
    }

    fn has_path(&self) -> bool {
        self.request.guides.iter().any(|it| matches!(it.kind, Kind::Path(_)))
    }

    /// In order of time, with their frames.
    fn reaches(&self, guides: impl Iterator<Item = &'a Guide>) -> Vec<(Reach, Range<usize>)> {
        let timed = |guide: &Guide| match &guide.kind {
            Kind::Reach(reach) => Some((reach.clone(), self.frames(reach.start, reach.end)?)),
            _ => None,
        };
        let mut reaches: Vec<_> = guides.filter_map(timed).collect();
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

/// The way that the hips go in some frames, over ground of the given height in each.
fn way(clip: &Clip, frames: Range<usize>, ground: impl Fn(usize) -> f32) -> Path {
    let joint = clip.character.hips().unwrap_or(0);
    let pieces = (frames.len() / WAYPOINT_FRAMES).max(1);
    let waypoint = |piece: usize| {
        let frame = frames.start + (frames.len() - 1) * piece / pieces;
        let hips = clip.character.skeleton.joint_world(clip.pose(frame), joint);
        (hips.translation.with_y(ground(frame)), frame as f64 / FPS)
    };
    let (points, times) = (0..=pieces).map(waypoint).unzip();
    Path::timed(points, times)
}
