//! Makes a beat of any length from windows of the lengths that the model was trained on.

use std::cell::Cell;
use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::features::{CONTACTS, FEATURES, Frame, TRAJECTORY};
use super::sampler::{FRAMES_A_TOKEN, Given, Sampler};
use super::script::Phrase;
use super::{Model, Request, gestures};
use crate::{Error, Monitor, Result};

/// How many frames of a neighbour a window is given.
pub(super) const CONTEXT_FRAMES: usize = 8;
const SHORTEST_WINDOW: usize = 32;
const LONGEST_WINDOW: usize = 160;
/// How long it takes to fade out what the network missed of the frames before, and of those after.
const SEAM_FRAMES: [usize; 2] = [10, 16];

/// One phrase, ready to sample.
struct Part<'a> {
    sampler: Sampler<'a>,
    is_gesture: bool,
    layer: Option<(Sampler<'a>, &'a [usize])>,
    windows: Vec<Range<usize>>,
}

/// A beat's frames are counted from the start of the context that it goes on from.
pub(super) struct Windows<'a> {
    parts: Vec<Part<'a>>,
    beat: Range<usize>,
    request: &'a Request<'a>,
    monitor: &'a dyn Monitor,
    steps_done: Cell<u64>,
    steps: u64,
}

impl<'a> Windows<'a> {
    /// `spans` are the phrases' frames. The beat will be sampled `passes` times.
    pub fn new(
        model: &'a Model,
        phrases: &'a [Phrase],
        spans: &[Range<usize>],
        passes: usize,
        request: &'a Request,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let sampler = |phrase: &Phrase| Sampler::new(model, &phrase.text, request.steps, request.guidance);
        let room = LONGEST_WINDOW - CONTEXT_FRAMES * (1 + usize::from(request.before.is_some()));
        let part = |(phrase, span): (&'a Phrase, &Range<usize>)| {
            let count = span.len().div_ceil(room);
            let edge = |window: usize| span.start + span.len() * window / count;
            let layer = phrase
                .layer
                .as_deref()
                .map(|it| sampler(it).map(|sampler| (sampler, &it.action.joints[..])));
            let windows = (0..count).map(|window| edge(window)..edge(window + 1)).collect();
            let is_gesture = !phrase.action.joints.is_empty();
            Ok(Part {
                sampler: sampler(phrase)?,
                is_gesture,
                layer: layer.transpose()?,
                windows,
            })
        };
        let parts: Vec<Part> = phrases.iter().zip(spans).map(part).collect::<Result<_>>()?;
        let windows: usize = parts
            .iter()
            .map(|it| it.windows.len() * (1 + usize::from(it.layer.is_some())))
            .sum();
        let beat = spans[0].start..spans[spans.len() - 1].end;
        let steps = (passes * windows * request.steps) as u64;
        monitor.sampled(0, steps);
        Ok(Self {
            parts,
            beat,
            request,
            monitor,
            steps_done: Cell::new(0),
            steps,
        })
    }

    /// The context and the beat. `given` covers those, and then the start of the clip that follows, if there is one.
    pub fn sample(&self, given: &[Given]) -> Result<Vec<Frame>> {
        let mut random = ChaCha8Rng::seed_from_u64(self.request.seed);
        let mut frames: Vec<Frame> = given[..self.beat.start].iter().map(|it| it.features).collect();
        for Part {
            sampler,
            is_gesture,
            layer,
            windows,
        } in &self.parts
        {
            let start = frames.len();
            for window in windows {
                frames.extend(self.window(sampler, &frames, window, given, &mut random)?);
            }
            if *is_gesture && start > 0 && !given[start..].iter().any(|it| it.pose || it.trajectory) {
                gestures::keep_low_stance(&mut frames[start - 1..]);
            }
            let Some((sampler, joints)) = layer else { continue };
            let mut gesture = Vec::new();
            for window in windows {
                gesture.extend(self.window(sampler, &gesture, window, &[], &mut random)?);
            }
            let has_future = frames.len() == self.beat.end && given.len() > self.beat.end;
            gestures::layer(&mut frames[start..], &gesture, joints, [start > 0, has_future]);
        }
        Ok(frames)
    }

    fn window(
        &self,
        sampler: &Sampler,
        past: &[Frame],
        window: &Range<usize>,
        given: &[Given],
        random: &mut ChaCha8Rng,
    ) -> Result<Vec<Frame>> {
        let context = &past[past.len().saturating_sub(CONTEXT_FRAMES)..];
        let ending = given
            .get(self.beat.end..)
            .filter(|_| window.end == self.beat.end)
            .unwrap_or_default();
        let new = context.len()..context.len() + window.len();
        let length = (new.end + ending.len().min(CONTEXT_FRAMES))
            .next_multiple_of(FRAMES_A_TOKEN)
            .max(SHORTEST_WINDOW);
        let mut seen: Vec<_> = context.iter().map(|&features| Given::whole(features)).collect();
        seen.extend(given.iter().skip(window.start).take(length - context.len()));
        // A trajectory goes on steadily into the spare frames at the end.
        let spare = seen
            .last()
            .filter(|_| seen.len() > context.len())
            .map(|&last| Given { pose: false, ..last });
        seen.resize(length, spare.unwrap_or(Given::NOTHING));

        let mut noise: Vec<Frame> = (0..length)
            .map(|_| [(); FEATURES].map(|()| random.sample(StandardNormal)))
            .collect();
        if let Some(chosen) = self.request.noise {
            let chosen = chosen.as_chunks().0.iter().cycle().skip(window.start - self.beat.start);
            noise[new.start..]
                .iter_mut()
                .zip(chosen)
                .for_each(|(frame, chosen)| *frame = *chosen);
            noise[..new.start].fill([0.0; FEATURES]);
        }
        let mut sampled = sampler.sample(noise, &seen, || {
            self.steps_done.set(self.steps_done.get() + 1);
            self.monitor.sampled(self.steps_done.get(), self.steps);
            if self.monitor.is_cancelled() {
                Err(Error::Cancelled)
            } else {
                Ok(())
            }
        })?;
        if let [first, second, ..] = ending {
            sampled[new.start..new.end + 2].reverse();
            close_seam(
                &mut sampled[new.start..new.end + 2],
                [&second.features, &first.features],
                SEAM_FRAMES[1],
            );
            sampled[new.start..new.end + 2].reverse();
        }
        if let [.., before, last] = context {
            close_seam(&mut sampled[new.start - 2..new.end], [before, last], SEAM_FRAMES[0]);
        }
        for (frame, given) in sampled.iter_mut().zip(&seen).filter(|(_, given)| given.trajectory) {
            frame[TRAJECTORY].copy_from_slice(&given.features[TRAJECTORY]);
        }
        Ok(sampled[new].to_vec())
    }
}

/// The network reproduces what it is given closely, not exactly. `sampled` begins with its version of the two `wanted`
/// frames, and this fades out what is left, in value and in slope.
fn close_seam(sampled: &mut [Frame], [before, last]: [&Frame; 2], frames: usize) {
    let (overlap, new) = sampled.split_at_mut(2);
    let frames = frames.min(new.len() + 1);
    // A foot may land in the first new frame, but one that was planted is not dropped there.
    CONTACTS.for_each(|index| new[0][index] = new[0][index].max(last[index]));
    for index in 0..CONTACTS.start {
        let gap = last[index] - overlap[1][index];
        let slope = gap - (before[index] - overlap[0][index]);
        for (elapsed, frame) in (1..frames).map(|step| step as f32).zip(new.iter_mut()) {
            let progress = elapsed / frames as f32;
            frame[index] += (1.0 - progress).powi(2) * ((1.0 + 2.0 * progress) * gap + elapsed * slope);
        }
    }
}
