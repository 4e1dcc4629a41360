//! Kimodo as a [`MotionModel`]. It takes a whole prompt as one step, and chains its own segments as the reference does.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::{Character, Clip};

use super::features::{self, Frame, HEADING};
use super::keys::{ground, keys};
use super::observed::{Observed, observe, pin};
use super::smooth_root::smooth_root;
use super::soma::{self, Posture};
use super::timeline::{OVERLAP, Segment, Start};
use super::{Checkpoint, FEATURES, Model, Settings};
use crate::director::{
    Conditions, Limits, MotionModel, Reading, Request, Root, SEAM_FRAMES, Sampling, Step, Take, Timing, read_amounts,
};
use crate::{Error, Monitor, Result};

/// The longest clip that the model was trained on.
const MAX_SEGMENT_FRAMES: usize = 300;
const DRAFT_STEPS: usize = 10;
/// Metres a second, for a stated distance that the draft does not set out on.
const WALKING_SPEED: f32 = 1.2;

/// A loaded model, set up for one prompt.
#[derive(Clone, Copy)]
pub struct Kimodo<'a> {
    /// The networks.
    pub model: &'a Model,
    /// The prompt's embedding. Without one, only the constraints steer.
    pub text: Option<&'a [f32]>,
    /// How to sample, where the request does not say.
    pub settings: Settings,
}

impl MotionModel for Kimodo<'_> {
    type Action = ();

    fn character(&self) -> &Arc<Character> {
        soma::character()
    }

    fn limits(&self) -> Limits {
        Limits {
            longest_window: usize::MAX,
            context_frames: OVERLAP,
            steps: self.settings.steps,
            draft_steps: DRAFT_STEPS,
            guidance: self.settings.text_weight,
            needs_whole_poses: true,
            reads_native: true,
        }
    }

    fn read(&self, prompt: &str) -> Result<Reading<()>> {
        read(prompt)
    }

    fn roots(&self, clip: &Clip) -> Vec<Root> {
        let hips: Vec<Vec2> = clip.poses().map(|pose| pose[0].translation.xz()).collect();
        let root = |(at, root): (Vec2, Root)| Root::new(features::on_floor(at), root.heading);
        smooth_root(&hips)
            .into_iter()
            .zip(Root::track(clip))
            .map(root)
            .collect()
    }

    fn sample(&self, _: &Step<()>, given: &Conditions, sampling: &Sampling, monitor: &dyn Monitor) -> Result<Take> {
        let mut observed = observe(&keys(given)?, given.frames);
        match &given.lead_out {
            // Its keys are places in the shot, so it cannot be given a lead-out whose place is open.
            Some(_) if given.root.is_empty() => observed.extend([Observed::NOTHING; OVERLAP]),
            Some(lead_out) => observed.extend(pin(&raw_frames(lead_out))),
            None => {}
        }
        let tail = given.lead_in.as_ref().map(raw_frames);
        let first = &observed[0];
        let keyed_heading = (first.mask[HEADING] == 1.0).then(|| Vec2::from_slice(&first.values[HEADING..]).to_angle());
        let start = match &tail {
            Some(tail) => Start::After(tail),
            None => Start::At {
                origin: given.root.first().map_or(Vec2::ZERO, |root| root.at.xz()),
                heading: given.heading.or(keyed_heading).unwrap_or(0.0),
            },
        };
        let segments = self.segments(given, &observed, sampling);
        let settings = Settings {
            steps: sampling.steps,
            text_weight: sampling.guidance,
            ..self.settings
        };
        let total = (sampling.steps * segments.len()) as u64;
        let mut done = 0;
        let raw = self.model.sample_timeline(segments, &start, &settings, &mut || {
            done += 1;
            monitor.sampled(done, total);
            if monitor.is_cancelled() {
                Err(Error::Cancelled)
            } else {
                Ok(())
            }
        })?;

        let lead = tail.as_ref().map_or(0, Vec::len);
        let mut clip = features::decode_clip(&raw);
        let mut roots = Root::track(&clip);
        for (frame, (pose, root)) in clip.poses_mut().zip(&mut roots).enumerate() {
            let ground = ground(given, frame.saturating_sub(lead).min(given.frames - 1));
            pose[0].translation.y += ground;
            root.at = features::on_floor(features::root(&raw[frame])).with_y(ground);
        }
        let end = lead + given.frames + given.lead_out.as_ref().map_or(0, |_| SEAM_FRAMES);
        Ok(Take { clip, roots }.slice(lead.saturating_sub(SEAM_FRAMES)..end))
    }
}

impl<'a> Kimodo<'a> {
    /// Equal parts, as few as will do. The last also has the frames of any lead-out.
    fn segments(&self, given: &Conditions, mut observed: &'a [Observed], sampling: &Sampling) -> Vec<Segment<'a>> {
        let count = given.frames.div_ceil(MAX_SEGMENT_FRAMES);
        let mut noise = sampling.noise.clone();
        let segment = |index: usize| {
            let new = (given.frames + count - 1 - index) / count;
            let before = if index > 0 || given.lead_in.is_some() {
                OVERLAP
            } else {
                0
            };
            let after = if index + 1 == count { observed.len() - new } else { 0 };
            Segment {
                text: self.text,
                observed: observed.split_off(..new + after).unwrap_or_default(),
                noise: [noise.shared_rows(before), noise.new_rows(new), noise.shared_rows(after)].concat(),
            }
        };
        (0..count).map(segment).collect()
    }
}

/// With the ground brought to zero.
pub(super) fn raw_frames(lead: &Take) -> Vec<Frame> {
    let posture = |(pose, root): (_, &Root)| Posture::of(pose).moved(Vec3::NEG_Y * root.at.y);
    let postures: Vec<Posture> = lead.clip.poses().zip(&lead.roots).map(posture).collect();
    let roots: Vec<Vec2> = lead.roots.iter().map(|root| root.at.xz()).collect();
    features::encode_over(&postures, &roots)
}

/// The encoder takes the words, so only the numbers are read here.
fn read(prompt: &str) -> Result<Reading<()>> {
    let stated = read_amounts(prompt);
    if stated.has_several {
        return Err(Error::Prompt(
            "Kimodo takes a prompt as a whole, so it can hold only one distance, one speed and one angle. \
             Give each action its own beat"
                .into(),
        ));
    }
    let mut step = Step::new((), format!("\"{prompt}\" as a whole"), Timing::Unknown, WALKING_SPEED);
    step.amounts = stated.amounts;
    step.amounts.turn.take_if(|_| stated.is_turn_named);
    Ok(Reading {
        steps: vec![step],
        warnings: Vec::new(),
    })
}

impl Checkpoint {
    /// Fails if it cannot do this. It is quick, so can come before any loading.
    pub fn check(&self, request: &Request, text: Option<&[f32]>) -> Result<()> {
        read(request.prompt)?;
        let config = &self.config;
        if let Some(steps) = request.steps.filter(|steps| !(2..=config.base_steps).contains(steps)) {
            return Err(Error::Unsuitable(format!(
                "Kimodo takes 2 to {} `steps`, not {steps}. It is meant for 50 to 200",
                config.base_steps
            )));
        }
        if let Some(text) = text.filter(|text| text.len() != config.text_width) {
            return Err(Error::Unsuitable(format!(
                "the embedding has {} numbers, and this model takes {}. Use one from its own encoder",
                text.len(),
                config.text_width
            )));
        }
        let neighbours = request.after.iter().chain(&request.before).count();
        let shared = OVERLAP * (request.frames.div_ceil(MAX_SEGMENT_FRAMES).saturating_sub(1) + neighbours);
        request
            .noise
            .map_or(Ok(()), |it| it.check(request.frames, FEATURES, shared))
    }
}
