//! The phases of a beat so far, and how they leave the body.

use std::ops::Range;

use glam::{Quat, Vec3};
use kinegraph_motion::edit::{cut, moved};
use kinegraph_motion::guide::{Guide, Kind, Part, Parts, Prop, Reach, Report};
use kinegraph_motion::heading::heading;
use kinegraph_motion::scene::Choreography;
use kinegraph_motion::{Clip, Handover, Side, Transform, retarget};

use super::super::perform::direct_alone;
use super::super::take::{hips, level, move_body};
use super::super::{FPS, Generated, MotionModel, RATE, Request, Step, Timing};
use super::bridge::Bridged;
use super::script::Line;
use crate::library::Answers;
use crate::{Monitor, Result};

/// What an action with no end of its own gets, when more is to follow.
const ONGOING_SECONDS: f32 = 1.8;
const STANDING: &str = "stand still";

pub(super) struct Stage<'a, Model> {
    pub model: &'a Model,
    pub request: &'a Request<'a>,
    monitor: &'a dyn Monitor,
    pub phases: Vec<Clip>,
    /// Whether the first of them is only the end of what came before, for a keyed move to be joined to.
    pub leads_with_after: bool,
    pub reading: Vec<(String, Range<usize>)>,
    pub warnings: Vec<String>,
    pub reports: Vec<Report>,
    /// Whether the last phase has filled the beat.
    pub has_ended: bool,
    /// The reaches that hold the body where it is, such as a seat.
    pub held: Vec<Reach>,
    /// How to stay as it is: a prompt, or with none, the last pose.
    pub resting: Option<&'static str>,
    /// Where each prop that has been moved is now.
    pub moved: Vec<Handover>,
    /// The props that were used last.
    pub last_used: Vec<usize>,
    base: Option<Clip>,
}

/// Where the body is.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// Below the hips, on the ground.
    pub at: Vec3,
    pub heading: f32,
    /// Metres a second.
    pub speed: f32,
}

impl<'a, Model: MotionModel> Stage<'a, Model> {
    pub fn new(model: &'a Model, request: &'a Request<'a>, monitor: &'a dyn Monitor) -> Self {
        let seat = |clip: &Clip, guide: &Guide| match &guide.kind {
            Kind::Reach(
                reach @ Reach {
                    part: Part::Hips,
                    normal: Some(_),
                    carrier: None,
                    ..
                },
            ) => (reach.end > clip.last_seconds() - 0.05 && reach.start < reach.end).then(|| reach.clone()),
            _ => None,
        };
        let mut moved: Vec<Handover> = Vec::new();
        for handover in request.after.iter().flat_map(|clip| &clip.marks.handovers) {
            moved.retain(|it| it.prop != handover.prop);
            moved.push(Handover {
                at: 0.0,
                ..handover.clone()
            });
        }
        Self {
            model,
            request,
            monitor,
            phases: Vec::new(),
            leads_with_after: false,
            reading: Vec::new(),
            warnings: Vec::new(),
            reports: Vec::new(),
            has_ended: false,
            held: Vec::from_iter(
                request
                    .after
                    .and_then(|clip| clip.guides.iter().find_map(|it| seat(clip, it))),
            ),
            resting: Some(STANDING),
            moved,
            last_used: Vec::new(),
            base: None,
        }
    }

    /// Whether the beat before has left it seated, or has moved a prop.
    pub fn goes_on(&self) -> bool {
        !self.held.is_empty() && self.request.guides.is_empty()
            || !self.moved.is_empty()
            || self.carrying_on(self.request.prompt).is_some()
    }

    fn carrying_on(&self, prompt: &str) -> Option<Answers> {
        Answers::carrying_on(prompt, self.previous()?)
    }

    /// The user's own clips that answer a prompt.
    fn examples(&self, prompt: &str) -> Result<Option<Answers>> {
        match self.carrying_on(prompt) {
            None => self.request.library.map_or(Ok(None), |library| library.answer(prompt)),
            found => Ok(found),
        }
    }

    /// The steps of a prompt, as whatever will perform it reads them.
    pub fn read(&self, prompt: &str) -> Result<Vec<Step<()>>> {
        match self.examples(prompt)? {
            Some(examples) => Ok(examples
                .read(prompt)?
                .steps
                .into_iter()
                .map(Step::without_action)
                .collect()),
            None => Ok(self
                .model
                .read(prompt)?
                .steps
                .into_iter()
                .map(Step::without_action)
                .collect()),
        }
    }

    pub fn frames(&self) -> usize {
        self.phases
            .iter()
            .skip(usize::from(self.leads_with_after))
            .map(Clip::frame_count)
            .sum()
    }

    pub fn previous(&self) -> Option<&Clip> {
        self.phases.last().or(self.request.after)
    }

    pub fn spot(&self) -> Result<Spot> {
        let Some(clip) = self.previous() else {
            return Ok(Spot {
                at: Vec3::ZERO,
                heading: self.request.heading.unwrap_or_default(),
                speed: 0.0,
            });
        };
        let last = clip.frame_count() - 1;
        let world = clip.pose_world(last);
        let parts = Parts::of_clip(clip)?;
        let [left, right] = Side::BOTH.map(|side| parts.frame(Part::Foot(side), &world).translation.y);
        let speed = level(hips(clip, last) - hips(clip, last.saturating_sub(1))).length() * clip.fps as f32;
        // A runner is in the air for a moment.
        let ground = Some(left.min(right))
            .filter(|&it| it > 0.06 + 0.1 * speed)
            .unwrap_or(0.0);
        Ok(Spot {
            at: hips(clip, last).with_y(ground),
            heading: heading(&clip.character, &world),
            speed,
        })
    }

    pub fn is_seated(&self) -> bool {
        self.held.iter().any(|reach| reach.part == Part::Hips)
    }

    /// Has the model perform a prompt from where the body is.
    pub fn generate(&self, prompt: &str, frames: usize, guides: &[Guide], ends: bool) -> Result<Generated> {
        let is_whole = prompt == self.request.prompt;
        let props: Vec<&Prop> = self
            .request
            .props
            .iter()
            .copied()
            .filter(|it| self.moved.iter().all(|moved| moved.prop != it.name))
            .collect();
        let request = Request {
            prompt,
            frames,
            guides,
            props: &props,
            embedding: self.request.embedding.filter(|_| is_whole),
            noise: self.request.noise.filter(|_| is_whole),
            seed: self.request.seed.wrapping_add((self.phases.len() as u64) << 32),
            after: self.previous(),
            before: self.request.before.filter(|_| ends),
            heading: self.request.heading.filter(|_| self.previous().is_none()),
            ..*self.request
        };
        match self.examples(prompt)? {
            // A model that takes a prompt as a whole is too slow to ask for half a second.
            Some(answers) if answers.character().humanoid.is_some() && self.model.walk(None)?.is_some() => {
                let model = self.model;
                direct_alone(&Bridged { answers, model }, &request, self.monitor)
            }
            Some(examples) => direct_alone(&examples, &request, self.monitor),
            None if request.after.is_some_and(|it| it.character.creature.is_some()) => Err(crate::Error::Unsuitable(
                "`after` is a creature's clip, and the motion models make only human motion. Give Diffuse a Library of the creature's own clips".into(),
            )),
            None => direct_alone(self.model, &request, self.monitor),
        }
    }

    pub fn act(&mut self, what: &str, prompt: &str, seconds: f32, guides: Vec<Kind>) -> Result<()> {
        let guides: Vec<Guide> = guides.into_iter().map(Guide::new).collect();
        let generated = self.generate(prompt, (seconds * RATE).round() as usize, &guides, false)?;
        self.reports
            .extend(generated.reports.into_iter().filter(|it| !it.is_met()));
        self.push(what, generated.clip);
        Ok(())
    }

    /// Phases that are called the same are listed as one.
    pub fn push(&mut self, what: &str, mut clip: Clip) {
        let start = self.frames();
        let end = start + clip.frame_count();
        match self.reading.last_mut() {
            Some((last, frames)) if last == what || what.is_empty() => frames.end = end,
            _ => self.reading.push((what.into(), start..end)),
        }
        clip.marks.handovers.clone_from(&self.moved);
        self.phases.push(self.gripping(clip));
    }

    /// The reaches that hold the body, for the first seconds of a phase.
    pub fn holding(&self, seconds: f32) -> Vec<Kind> {
        self.held
            .iter()
            .map(|it| {
                Kind::Reach(Reach {
                    start: 0.0,
                    end: seconds.into(),
                    ..it.clone()
                })
            })
            .collect()
    }

    /// Stands up, or lets go.
    pub fn rise(&mut self) -> Result<()> {
        if self.resting.is_none() {
            return Err(crate::Error::Unsuitable(
                "nothing can follow lying on a prop or climbing a ladder in the same beat".into(),
            ));
        }
        if self.is_seated() {
            self.act("stand up", "stand up", 1.6, self.holding(0.2))?;
        }
        self.held.clear();
        self.resting = Some(STANDING);
        Ok(())
    }

    /// A line that uses no prop. The last one fills the beat.
    pub fn plain(&mut self, line: &Line, is_last: bool) -> Result<()> {
        let steps = self.read(&line.text)?;
        let length = |step: &Step<()>| match (step.amounts.seconds, step.amounts.distance, step.timing) {
            (Some(seconds), ..) => seconds + 0.1,
            (_, Some(metres), _) => metres / step.velocity().length().max(0.3) + 0.8,
            (.., Timing::Event { seconds }) => 1.15 * seconds * step.amounts.count.unwrap_or(1) as f32,
            _ => ONGOING_SECONDS,
        };
        let mut frames = (steps.iter().map(length).sum::<f32>().min(60.0) * RATE) as usize;
        if is_last {
            frames = if self.phases.is_empty() {
                self.request.frames
            } else {
                (frames * 3 / 4).max(self.request.frames.saturating_sub(self.frames()))
            };
        }
        let seconds = frames as f32 / RATE;

        let leaves = line.rises()
            || !self.is_seated()
            || steps.iter().any(|step| {
                step.timing != Timing::Ongoing
                    && !step.description.contains("seated")
                    && !step.description.starts_with("sit")
            });
        let held = self.holding(if leaves { 0.15 } else { seconds });
        let own = self
            .request
            .guides
            .iter()
            .filter(|_| self.phases.is_empty() && is_last)
            .cloned();
        let mut guides: Vec<Guide> = own.collect();
        if guides.is_empty() {
            guides.extend(held.into_iter().map(Guide::new));
        }
        let mut generated = self.generate(&line.text, frames, &guides, is_last)?;
        if let Some(path) = self.detour(&generated.clip).filter(|_| self.request.guides.is_empty()) {
            guides.push(Guide::new(path));
            generated = self.generate(&line.text, frames, &guides, is_last)?;
        }
        if leaves {
            self.held.clear();
            self.resting = Some(STANDING);
        }
        self.warnings.extend(generated.warnings);
        self.reports.extend(generated.reports);
        let what = if self.phases.is_empty() {
            generated.reading
        } else {
            Vec::from_iter(steps.iter().map(|it| it.summary())).join(", then ")
        };
        self.push(&what, generated.clip);
        self.has_ended = is_last;
        Ok(())
    }

    /// Stays as it is until the beat's end.
    pub fn rest(&mut self, frames: usize) -> Result<()> {
        let clip = match (self.resting, self.previous()) {
            (None, Some(last)) => {
                let end = last.frame_count();
                let mut still = cut(last, end - 1..=end - 1);
                still.locals = still.locals.repeat(frames);
                still.contacts = still.contacts.map(|it| it.repeat(frames));
                let goes_on = |guide: &Guide| match &guide.kind {
                    Kind::Reach(reach) if reach.end > last.last_seconds() - 0.01 => {
                        Some(Guide::new(Kind::Reach(Reach {
                            start: 0.0,
                            end: (frames - 1) as f64 / FPS,
                            ..reach.clone()
                        })))
                    }
                    _ => None,
                };
                still.guides = last.guides.iter().filter_map(goes_on).collect();
                still
            }
            (prompt, _) => {
                let guides = Vec::from_iter(self.holding(frames as f32 / RATE).into_iter().map(Guide::new));
                self.generate(prompt.unwrap_or(STANDING), frames, &guides, true)?.clip
            }
        };
        self.push("", clip);
        Ok(())
    }

    /// The model standing still at the origin, to give a keyed move its upper body.
    fn base(&mut self) -> Result<&Clip> {
        let base = match self.base.take() {
            Some(base) => base,
            None => {
                let request = Request {
                    recipe: self.request.recipe,
                    ..Request::new(STANDING, 60, self.request.seed)
                };
                direct_alone(self.model, &request, self.monitor)?.clip
            }
        };
        Ok(self.base.insert(base))
    }

    /// Puts a beat that follows no other somewhere else than at the origin.
    pub fn begin_at(&mut self, at: Vec3, heading: f32) -> Result<()> {
        let standing = cut(self.base()?, 0..=7);
        self.phases
            .push(moved(&standing, Transform::new(at, Quat::from_rotation_y(heading))));
        self.leads_with_after = true;
        Ok(())
    }

    /// Adds a move that is keyed in `space`.
    pub fn keyed(&mut self, what: &str, space: Transform, block: impl FnOnce(&mut Choreography)) -> Result<()> {
        match self.request.after.filter(|_| self.phases.is_empty()) {
            Some(after) => {
                let end = after.frame_count();
                let tail =
                    kinegraph_motion::resample(&cut(after, end.saturating_sub(after.fps as usize / 4)..=end - 1), FPS);
                let mut lead = retarget(&tail, &self.model.performer())?;
                let shift = level(hips(&tail, tail.frame_count() - 1) - hips(&lead, tail.frame_count() - 1));
                move_body(&mut lead, |_| Transform::new(shift, Quat::IDENTITY));
                lead.guides.clear();
                self.phases.push(lead);
                self.leads_with_after = true;
            }
            None if self.phases.is_empty() => self.begin_at(Vec3::ZERO, self.spot()?.heading)?,
            None => {}
        }
        let mut choreography = Choreography::after(&self.phases[self.phases.len() - 1], space)?;
        block(&mut choreography);
        let clip = choreography.perform(self.base()?)?;
        self.push(what, clip);
        Ok(())
    }
}
