//! Samples a step of any length in windows that the model can take, each going on from the one before.

use std::cell::Cell;
use std::ops::Range;

use kinegraph_motion::Clip;

use super::neighbour::leave;
use super::plan::Keys;
use super::take::slice;
use super::{Conditions, EffectorKey, MotionModel, Noise, PoseKey, Request, Root, SEAM_FRAMES, Sampling, Step, Take};
use crate::{Error, Monitor, Result};

/// One go at a step. Frames count from the start of the lead-in that the beat goes on from.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    /// Sampling steps.
    pub steps: usize,
    /// The root in every frame, or empty.
    pub route: &'a [Root],
    pub keys: &'a Keys,
    /// What follows the beat.
    pub lead_out: Option<&'a Take>,
    /// Which take of the step it is, from 0. Each has its own noise.
    pub number: u64,
}

pub(super) struct Windows<'a, Model> {
    pub model: &'a Model,
    pub request: &'a Request<'a>,
    pub beat: Range<usize>,
    pub native: &'a [&'a str],
    pub progress: Progress<'a>,
}

impl<Model: MotionModel> Windows<'_, Model> {
    /// Replaces all of `take` from the start of `span` on. The beat's last step also gives the seam to a lead-out.
    pub fn sample(&self, take: &mut Take, step: &Step<Model::Action>, span: &Range<usize>, pass: Pass) -> Result<()> {
        *take = take.slice(0..span.start);
        let limits = self.model.limits();
        for window in split(span, limits.longest_window) {
            let given = Conditions {
                elapsed: window.start - span.start,
                flows: step.follow_through.is_some(),
                ..self.conditions(take, &window, pass)
            };
            let sampling = Sampling {
                steps: pass.steps,
                guidance: self.request.guidance.unwrap_or(limits.guidance),
                noise: Noise::new(self.request, window.start - self.beat.start, pass.number),
            };
            self.progress.begin(pass.steps);
            let sampled = self.model.sample(step, &given, &sampling, &self.progress)?;
            take.append(fitted(sampled, &given)?);
        }
        Ok(())
    }

    fn conditions<'a>(&'a self, past: &Take, window: &Range<usize>, pass: Pass<'a>) -> Conditions<'a> {
        let context = window.start.saturating_sub(self.model.limits().context_frames)..window.start;
        let within = |frame: usize| window.contains(&frame).then(|| frame - window.start);
        let pose = |key: &PoseKey| {
            within(key.frame).map(|frame| PoseKey {
                frame,
                pose: key.pose.clone(),
            })
        };
        let effector = |key: &EffectorKey| within(key.frame).map(|frame| EffectorKey { frame, ..*key });
        let in_beat = window.start - self.beat.start..window.end - self.beat.start;
        Conditions {
            frames: window.len(),
            elapsed: 0,
            flows: false,
            lead_in: (!context.is_empty()).then(|| past.slice(context)),
            lead_out: pass.lead_out.filter(|_| window.end == self.beat.end).cloned(),
            heading: self.request.heading,
            root: pass.route.get(window.clone()).unwrap_or_default(),
            poses: pass.keys.poses.iter().filter_map(pose).collect(),
            effectors: pass.keys.effectors.iter().filter_map(effector).collect(),
            draft: pass.keys.draft.as_ref().map(|draft: &Clip| slice(draft, in_beat)),
            native: self.native,
        }
    }
}

/// Equal parts, as few as will do.
pub(super) fn split(span: &Range<usize>, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let count = span.len().div_ceil(longest);
    let edge = move |window: usize| span.start + span.len() * window / count;
    (0..count).map(move |window| edge(window)..edge(window + 1))
}

/// A model only comes near to its conditions. This puts its sample on the route and on its lead-in exactly.
fn fitted(mut sampled: Take, given: &Conditions) -> Result<Take> {
    let first = given.lead_in.as_ref().map_or(0, |_| SEAM_FRAMES);
    let count = first + given.frames + given.lead_out.as_ref().map_or(0, |_| SEAM_FRAMES);
    let labels = sampled.clip.contacts.as_ref().map_or(0, Vec::len);
    if [sampled.clip.frame_count(), sampled.roots.len(), labels] != [count; 3] {
        let why = format!("the model did not give {count} frames, each with its root and contact labels");
        return Err(Error::Inference(why));
    }
    if !given.root.is_empty() {
        let before = given
            .lead_in
            .iter()
            .flat_map(|it| &it.roots[it.roots.len() - SEAM_FRAMES..]);
        let after = given.lead_out.iter().flat_map(|it| &it.roots[..SEAM_FRAMES]);
        sampled.lay_on(before.chain(given.root).chain(after).copied().collect());
    }
    if let Some(lead_in) = &given.lead_in {
        leave(&lead_in.clip, &mut sampled.clip, first, given.frames);
    }
    Ok(sampled.slice(first..count))
}

/// Adds up the sampling steps of all windows.
pub(super) struct Progress<'a> {
    monitor: &'a dyn Monitor,
    total: u64,
    /// The steps of the window that is being sampled.
    current: Cell<(u64, u64)>,
}

impl<'a> Progress<'a> {
    pub fn new(monitor: &'a dyn Monitor, total: usize) -> Self {
        monitor.sampled(0, total as u64);
        Self {
            monitor,
            total: total as u64,
            current: Cell::new((0, 0)),
        }
    }

    fn begin(&self, steps: usize) {
        let (_, end) = self.current.get();
        self.current.set((end, end + steps as u64));
    }

    /// A draft that needed no change leaves steps unspent.
    pub fn finish(&self) {
        if self.current.get().1 < self.total {
            self.monitor.sampled(self.total, self.total);
        }
    }
}

impl Monitor for Progress<'_> {
    fn sampled(&self, done: u64, total: u64) {
        let (start, end) = self.current.get();
        // A retake has steps that were not counted on.
        let done = (start + (end - start) * done / total.max(1)).min(self.total);
        self.monitor.sampled(done, self.total);
    }

    fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }
}
