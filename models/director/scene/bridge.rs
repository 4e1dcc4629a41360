//! A library's clips, with the way into and out of each made by the model.

use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};
use kinegraph_motion::smooth::runs;
use kinegraph_motion::{Character, Clip, Transform, retarget};

use super::super::neighbour::{leave, meet};
use super::super::perform::direct_alone;
use super::super::take::{hips, level, move_body, slice};
use super::super::{Conditions, Limits, MotionModel, RATE, Reading, Request, SEAM_FRAMES, Sampling, Step, Take};
use crate::library::Answers;
use crate::{Monitor, Result};

/// Enough for the model to see the stride that it takes over.
const CONTEXT_FRAMES: usize = 24;
/// Fewer frames are only a blend.
const MIN_FRAMES: usize = 8;
/// No foot is off the ground for fewer.
const MIN_STEP_FRAMES: usize = 4;
/// Heights of the hips, as shares of the standing one.
const LYING: f32 = 0.33;
const LOW: f32 = 0.72;
/// Metres a second.
const WALKING: f32 = 0.4;
const RUNNING: f32 = 2.2;

pub(super) struct Bridged<'a, Model> {
    pub answers: Answers,
    pub model: &'a Model,
}

/// How the body is at one end of a transition.
#[derive(Clone, Copy)]
struct End {
    height: f32,
    speed: f32,
}

impl End {
    fn new(clip: &Clip, frame: usize, speed: f32) -> Self {
        let standing = Clip::new(clip.character.clone(), clip.fps, clip.character.skeleton.rest_local());
        Self {
            height: hips(clip, frame).y / hips(&standing, 0).y,
            speed,
        }
    }

    fn of(take: &Take, frame: usize) -> Self {
        let [from, to] = [0, 1].map(|step| take.roots[frame.max(1) - 1 + step].at);
        let mut end = Self::new(&take.clip, frame, level(to - from).length() * RATE);
        end.height *= 1.0 - to.y / hips(&take.clip, frame).y;
        end
    }
}

/// What the model is asked for, and the frames that it needs. `None` on the floor, where it knows too little.
fn crossing(from: End, to: End) -> Option<(&'static str, usize)> {
    let speed = from.speed.max(to.speed);
    let (prompt, seconds) = match (from.height, to.height) {
        (..LYING, ..LYING) => return None,
        (..LYING, _) => ("get up", 2.4),
        (_, ..LYING) => ("lie down", 2.2),
        (..LOW, ..LOW) if speed > WALKING => ("walk crouched", 0.7),
        (..LOW, ..LOW) => ("stand still, crouched", 0.6),
        _ if from.speed > WALKING && to.speed < WALKING => ("stop", 0.6 + 0.1 * speed),
        _ if speed > RUNNING => ("run", 0.7),
        _ if speed > WALKING => ("walk", 0.8),
        (..LOW, _) => ("stand up", 1.0),
        (_, ..LOW) => ("crouch", 0.9),
        _ => ("stand still", 0.5),
    };
    Some((prompt, (seconds * RATE) as usize))
}

impl<Model: MotionModel> Bridged<'_, Model> {
    /// Has the model make the frames of `span` again, between `after` and `before`, which adjoin them.
    fn bridge(&self, take: &mut Take, span: Range<usize>, request: &Request, monitor: &dyn Monitor) -> Result<()> {
        let (Some(after), Some(before)) = (request.after, request.before) else {
            return Ok(());
        };
        let middle = direct_alone(self.model, request, &Silent(monitor))?.clip;
        let last = after.frame_count();
        let edges = [slice(after, last - SEAM_FRAMES..last), slice(before, 0..SEAM_FRAMES)];
        let [first, third] = [&edges[0], &edges[1]].map(|edge| retarget(edge, &middle.character));
        let locals = [first?.locals, middle.locals.clone(), third?.locals].concat();
        let mut clip = retarget(
            &Clip::new(middle.character.clone(), middle.fps, locals),
            self.character(),
        )?;

        // Retargeting scales travel, but all three parts are where they should be.
        let track = |part: &Clip| Vec::from_iter((0..part.frame_count()).map(|frame| hips(part, frame)));
        let wanted = [track(&edges[0]), track(&middle), track(&edges[1])].concat();
        let shifts: Vec<Vec3> = wanted
            .iter()
            .zip(track(&clip))
            .map(|(&to, at)| level(to - at))
            .collect();
        move_body(&mut clip, |frame| Transform::new(shifts[frame], Quat::IDENTITY));
        // The model has no tail, so that goes on as the library has it.
        let character = self.character();
        let extras = Vec::from_iter(
            character
                .humanoid
                .iter()
                .flat_map(|it| it.unmapped(&character.skeleton)),
        );
        for (pose, own) in clip.poses_mut().zip(take.clip.poses().skip(span.start - SEAM_FRAMES)) {
            extras.iter().for_each(|&joint| pose[joint] = own[joint]);
        }
        leave(&edges[0], &mut clip, SEAM_FRAMES, span.len());
        meet(&edges[1], &mut clip, SEAM_FRAMES + span.len(), span.len());

        let joints = clip.joint_count();
        let made = &clip.locals[SEAM_FRAMES * joints..][..span.len() * joints];
        take.clip.locals[span.start * joints..span.end * joints].copy_from_slice(made);
        if let (Some(own), Some(labels)) = (&mut take.clip.contacts, &middle.contacts) {
            own[span.clone()].copy_from_slice(labels);
        }
        lengthen_brief_steps(&mut take.clip, span);
        Ok(())
    }
}

/// A foot that is drawn to another stance may be let go for only a frame or two, and would have to jump there.
fn lengthen_brief_steps(clip: &mut Clip, span: Range<usize>) {
    let character = clip.character.clone();
    for (side, leg) in character.humanoid.iter().flat_map(|it| it.legs.iter().enumerate()) {
        let at = |frame: usize| character.skeleton.joint_world(clip.pose(frame), leg.foot).translation;
        let is_moving = |frame: usize| level(at(frame) - at(frame - 1)).length() * RATE > WALKING;
        let moves = runs(span.len(), |frame| is_moving(span.start + frame));
        let Some(labels) = &mut clip.contacts else { return };
        for moving in moves {
            let labels = &mut labels[span.clone()][moving];
            let free = labels.iter().filter(|it| !it.heel[side] && !it.toe[side]).count();
            for label in labels.iter_mut().filter(|_| (1..MIN_STEP_FRAMES).contains(&free)) {
                label.heel[side] = false;
                label.toe[side] = false;
            }
        }
    }
}

impl<Model: MotionModel> MotionModel for Bridged<'_, Model> {
    type Action = usize;

    fn character(&self) -> &Arc<Character> {
        self.answers.character()
    }

    fn performer(&self) -> Arc<Character> {
        self.answers.performer()
    }

    fn limits(&self) -> Limits {
        Limits {
            context_frames: CONTEXT_FRAMES,
            ..self.answers.limits()
        }
    }

    fn read(&self, prompt: &str) -> Result<Reading<usize>> {
        self.answers.read(prompt)
    }

    fn rest(&self, last: &Step<usize>) -> Result<Option<Step<usize>>> {
        self.answers.rest(last)
    }

    fn sample(
        &self,
        step: &Step<usize>,
        given: &Conditions,
        sampling: &Sampling,
        monitor: &dyn Monitor,
    ) -> Result<Take> {
        let fitting = |(prompt, frames): (&'static str, usize), room: usize| {
            Some((prompt, frames.min(room))).filter(|it| it.1 >= MIN_FRAMES)
        };
        let seed = u64::from(sampling.noise.clone().shared_rows::<1>(1)[0][0].to_bits());
        let request = |prompt, frames| Request {
            before_is_placed: true,
            ..Request::new(prompt, frames, seed)
        };
        let way_in = given.lead_in.as_ref().and_then(|lead| {
            let (opening, speed) = self.answers.opening(step.action, lead)?;
            let ends = crossing(End::of(lead, lead.roots.len() - 1), End::new(opening, 0, speed))?;
            fitting(ends, self.answers.spare_frames(step.action, given.frames))
        });
        let mut take = self
            .answers
            .entered(step.action, given, sampling, way_in.map(|it| it.1))?;
        let first = given.lead_in.as_ref().map_or(0, |_| SEAM_FRAMES);
        let end = first + given.frames;
        if let (Some(lead), Some((prompt, frames))) = (&given.lead_in, way_in) {
            let rest = slice(&take.clip, first + frames..end);
            let request = Request {
                after: Some(&lead.clip),
                before: Some(&rest),
                ..request(prompt, frames)
            };
            self.bridge(&mut take, first..first + frames, &request, monitor)?;
        }
        if let Some(mut lead) = given.lead_out.clone()
            && let Some(ends) = crossing(End::of(&take, end - 1), End::of(&lead, 0))
            && let Some((prompt, frames)) = fitting(ends, given.frames / 3)
        {
            lead.move_to(take.roots[end]);
            let joints = take.clip.joint_count();
            take.clip.locals[end * joints..].copy_from_slice(&lead.clip.locals[..SEAM_FRAMES * joints]);
            let past = slice(&take.clip, 0..end - frames);
            let request = Request {
                after: Some(&past),
                before: Some(&lead.clip),
                ..request(prompt, frames)
            };
            self.bridge(&mut take, end - frames..end, &request, monitor)?;
        }
        Ok(take)
    }
}

/// A transition is no part of the progress that is shown.
struct Silent<'a>(&'a dyn Monitor);

impl Monitor for Silent<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
