//! From a request to a clip: its segments, noise, neighbours and guides.

use glam::Vec2;
use kinegraph_motion::Clip;
use kinegraph_motion::guide::{Guide, Options};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use super::direction::{direct, needs_draft};
use super::features::{self, FEATURES, Frame, HEADING};
use super::neighbour::{Edge, Neighbour};
use super::observed::{Key, observe, pin};
use super::timeline::{OVERLAP, Segment, Start};
use super::{Model, Request, Settings, constraints};
use crate::{Error, Monitor, Result};

/// The longest clip that the model was trained on.
const MOST_SEGMENT_FRAMES: usize = 300;
const DRAFT_STEPS: usize = 10;

struct Plan<'a> {
    model: &'a Model,
    request: &'a Request<'a>,
    after: Option<Neighbour>,
    before: Option<Neighbour>,
    floor: f32,
    /// The new frames of each segment. The last has those that it shares with `before` too.
    lengths: Vec<usize>,
}

impl Model {
    /// Samples a clip of [`super::character`]. One request gives the same bytes every time on one machine and runner.
    ///
    /// The model only comes near to its guides: `guide::solve` makes them exact.
    pub fn generate(&self, request: &Request, monitor: &dyn Monitor) -> Result<Clip> {
        let _span = tracing::info_span!("kimodo", frames = request.frames, seed = request.seed).entered();
        request.check(&self.checkpoint)?;
        let after = request.after.map(|clip| Neighbour::new(clip, Edge::Tail)).transpose()?;
        let before = request
            .before
            .map(|clip| Neighbour::new(clip, Edge::Head))
            .transpose()?;
        let floor = after
            .as_ref()
            .or(before.as_ref())
            .map_or(0.0, |neighbour| neighbour.floor);
        let plan = Plan {
            model: self,
            request,
            after,
            before,
            floor,
            lengths: request.lengths(),
        };

        let mut keys = Vec::new();
        for native in request.guides.iter().filter_map(|guide| guide.native.as_deref()) {
            keys.extend(constraints::keys(native).map_err(Error::Unsuitable)?);
        }
        let drafted: Vec<Guide> = request
            .guides
            .iter()
            .filter(|guide| needs_draft(guide))
            .cloned()
            .collect();
        let draft = Settings {
            steps: request.settings.steps.min(DRAFT_STEPS),
            ..request.settings
        };
        let steps = request.settings.steps + if drafted.is_empty() { 0 } else { draft.steps };
        let mut done = 0;
        let total = (steps * plan.lengths.len()) as u64;
        let mut stepped = || {
            done += 1;
            monitor.sampled(done, total);
            if monitor.is_cancelled() {
                Err(Error::Cancelled)
            } else {
                Ok(())
            }
        };
        let mut start = None;
        if !drafted.is_empty() {
            let keep_start = plan.after.is_some();
            let keep_end = plan.before.is_some();
            let options = Options {
                keep_start,
                keep_end,
                ..Options::default()
            };
            let direction = direct(
                plan.sample(&keys, None, &draft, &mut stepped)?,
                drafted,
                &options,
                floor,
            )?;
            keys.extend(direction.keys);
            start = direction.start;
        }
        plan.sample(&keys, start, &request.settings, &mut stepped)
    }
}

impl Plan<'_> {
    fn sample(
        &self,
        keys: &[Key],
        start: Option<(Vec2, f32)>,
        settings: &Settings,
        stepped: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Clip> {
        let mut observed = observe(keys, self.request.frames);
        let first = &observed[0];
        let keyed_heading = (first.mask[HEADING] == 1.0).then(|| Vec2::from_slice(&first.values[HEADING..]).to_angle());
        let heading = self
            .request
            .heading
            .or(keyed_heading)
            .or(start.map(|start| start.1))
            .unwrap_or(0.0);
        let tail = self.after.as_ref().map(|after| after.frames(self.floor));
        let start = match &tail {
            Some(tail) => Start::After(tail),
            None => Start::At {
                origin: start.map_or(Vec2::ZERO, |start| start.0),
                heading,
            },
        };
        observed.extend(self.before.iter().flat_map(|before| pin(&before.frames(self.floor))));
        let mut rest = &observed[..];
        let segment = |(&length, noise): (&usize, Vec<Frame>)| Segment {
            text: self.request.text,
            observed: rest.split_off(..length).unwrap_or_default(),
            noise,
        };
        let segments = self
            .lengths
            .iter()
            .zip(self.request.noise_by_segment())
            .map(segment)
            .collect();
        let mut clip = features::decode_clip(&self.model.sample_timeline(segments, &start, settings, stepped)?);
        clip.poses_mut().for_each(|pose| pose[0].translation.y += self.floor);
        self.after
            .iter()
            .chain(&self.before)
            .for_each(|neighbour| neighbour.join(&mut clip));
        Ok(clip)
    }
}

impl Request<'_> {
    /// Fails if `checkpoint` cannot do this. It is quick, so can come before any loading.
    pub fn check(&self, checkpoint: &super::Checkpoint) -> Result<()> {
        let config = &checkpoint.config;
        let steps = self.settings.steps;
        let frames = self.frames;
        let fault = if frames < 2 {
            "Kimodo needs a beat of at least two frames".into()
        } else if !(2..=config.base_steps).contains(&steps) {
            format!(
                "Kimodo takes 2 to {} `steps`, not {steps}. It is meant for 50 to 200",
                config.base_steps
            )
        } else if let Some(text) = self.text.filter(|text| text.len() != config.text_width) {
            let found = text.len();
            let wanted = config.text_width;
            format!("the embedding has {found} numbers, and this model takes {wanted}. Use one from its own encoder")
        } else if let Some(noise) = self.noise.filter(|it| ![frames, self.rows()].contains(&it.len())) {
            let shared = Some(self.rows()).filter(|&rows| rows != frames);
            let or = shared
                .map(|rows| format!(", or {rows} with the frames that segments share"))
                .unwrap_or_default();
            format!(
                "`noise` has {} rows, and must have one for each of the beat's {frames} frames{or}",
                noise.len()
            )
        } else {
            return Ok(());
        };
        Err(Error::Unsuitable(fault))
    }

    /// Equal parts, as few as will do.
    fn lengths(&self) -> Vec<usize> {
        let count = self.frames.div_ceil(MOST_SEGMENT_FRAMES);
        let mut lengths: Vec<_> = (0..count)
            .map(|segment| (self.frames + count - 1 - segment) / count)
            .collect();
        lengths[count - 1] += if self.before.is_some() { OVERLAP } else { 0 };
        lengths
    }

    /// How many frames each segment shares with what comes before it.
    fn overlaps(&self) -> impl Iterator<Item = usize> {
        std::iter::once(if self.after.is_some() { OVERLAP } else { 0 }).chain(std::iter::repeat(OVERLAP))
    }

    /// All the frames that are sampled.
    fn rows(&self) -> usize {
        self.lengths()
            .into_iter()
            .zip(self.overlaps())
            .map(|(length, overlap)| length + overlap)
            .sum()
    }

    /// The seed gives whatever `noise` does not.
    fn noise_by_segment(&self) -> Vec<Vec<Frame>> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let mut given = self.noise.unwrap_or_default().iter().copied();
        let covers_overlaps = given.len() == self.rows();
        let segment = |(length, overlap): (usize, usize)| {
            let row = |row: usize| {
                let given = if row >= overlap || covers_overlaps {
                    given.next()
                } else {
                    None
                };
                given.unwrap_or_else(|| [(); FEATURES].map(|()| StandardNormal.sample(&mut random)))
            };
            (0..overlap + length).map(row).collect()
        };
        self.lengths().into_iter().zip(self.overlaps()).map(segment).collect()
    }
}
