//! Flow matching: Euler steps from noise to motion. `models/train/sampler.py` is the reference.

use glam::Vec3;
use kinegraph_motion::smooth::ease;

use super::features::{FEATURES, Frame, TRAJECTORY, mirrored};
use super::weights::Manifest;
use crate::Result;
use crate::runtime::{Input, Network};

pub(super) const WIDTH: usize = 192;
pub(super) const FRAMES_A_TOKEN: usize = 4;
pub(super) const MODULATIONS: usize = 39;
/// Late steps only add detail, which guidance would exaggerate.
const GUIDED_UNTIL: f32 = 0.5;
/// Beside a given pose, guidance would yank the body into the action.
const GUIDANCE_RAMP_FRAMES: usize = 24;
/// The network all but ignores a lone pose that the text does not call for. So until this time its predictions are drawn
/// to that pose over some frames, and the last steps are left to make that natural.
const PULLED_UNTIL: f32 = 0.7;
const PULL_FRAMES: f32 = 20.0;
/// What the network sees in a mask channel that is set.
const MASK: f32 = 4.0;
/// Where the wrists, the ankles and the hips are when standing. The network sees a given place relative to these.
const USUAL_REACHES: [[f32; 3]; 5] = [
    [0.2, 0.9, 0.0],
    [-0.2, 0.9, 0.0],
    [0.1, 0.1, 0.0],
    [-0.1, 0.1, 0.0],
    [0.0, 0.9, 0.0],
];
const REACH_SCALE: f32 = 8.0;
/// For each frame: the features, two masks, and a mask and a place for each reaching joint.
pub(super) const INPUTS: usize = FEATURES + 2 + 4 * USUAL_REACHES.len();

/// Values that one frame must have.
#[derive(Clone, Copy)]
pub(super) struct Given {
    pub features: Frame,
    pub trajectory: bool,
    pub pose: bool,
    /// Relative to the root, in the order of `Part::ALL`.
    pub reaches: [Option<Vec3>; USUAL_REACHES.len()],
}

impl Given {
    pub const NOTHING: Self = Self {
        features: [0.0; FEATURES],
        trajectory: false,
        pose: false,
        reaches: [None; _],
    };

    pub fn mirrored(&self) -> Self {
        let [left_hand, right_hand, left_foot, right_foot, hips] = self.reaches.map(|it| Some(it?.with_x(-it?.x)));
        Self {
            features: mirrored(&self.features),
            reaches: [right_hand, left_hand, right_foot, left_foot, hips],
            ..*self
        }
    }

    pub fn whole(features: Frame) -> Self {
        Self {
            features,
            trajectory: true,
            pose: true,
            ..Self::NOTHING
        }
    }
}

/// The denoiser, set up for one action.
pub(super) struct Sampler<'a> {
    denoiser: &'a dyn Network,
    manifest: &'a Manifest,
    guidance: f32,
    /// From 0, which is noise, to 1.
    times: Vec<f32>,
    /// For each step, with the text and then without.
    modulations: Vec<f32>,
}

impl<'a> Sampler<'a> {
    pub fn new(model: &'a super::Model, terms: &[f32], steps: usize, guidance: f32) -> Result<Self> {
        // Short steps first, where the action is decided.
        let times: Vec<f32> = (0..=steps).map(|step| (step as f32 / steps as f32).powi(2)).collect();
        let paired_terms = [terms, &vec![0.0; terms.len()]].concat().repeat(steps);
        let paired_times: Vec<f32> = times[..steps].iter().flat_map(|&time| [time; 2]).collect();
        let terms_shape = [2 * steps, terms.len()];
        let time_shape = [2 * steps, 1];
        let inputs = [
            Input::floats("terms", &terms_shape, &paired_terms),
            Input::floats("time", &time_shape, &paired_times),
        ];
        let modulations = model
            .conditioner
            .run(&inputs, "modulation", 2 * steps * MODULATIONS * WIDTH)?;
        Ok(Self {
            denoiser: &*model.denoiser,
            manifest: &model.manifest,
            guidance,
            times,
            modulations,
        })
    }

    /// One window, as long as `noise` and `given`: a whole number of tokens.
    pub fn sample(
        &self,
        noise: Vec<Frame>,
        given: &[Given],
        mut stepped: impl FnMut() -> Result<()>,
    ) -> Result<Vec<Frame>> {
        let mut state = noise;
        for (step, times) in self.times.windows(2).enumerate() {
            let mut clean = self.predict(&state, given, step)?;
            if times[0] < PULLED_UNTIL {
                self.pull_to_lone_poses(&mut clean, given);
            }
            let share = (times[1] - times[0]) / (1.0 - times[0]);
            for (value, target) in state.as_flattened_mut().iter_mut().zip(clean.as_flattened()) {
                *value += share * (target - *value);
            }
            stepped()?;
        }
        let Manifest { mean, scale, .. } = self.manifest;
        Ok(state
            .iter()
            .map(|frame| std::array::from_fn(|index| frame[index] / scale[index] + mean[index]))
            .collect())
    }

    fn predict(&self, state: &[Frame], given: &[Given], step: usize) -> Result<Vec<Frame>> {
        let passes = if self.times[step] < GUIDED_UNTIL && self.guidance != 1.0 {
            2
        } else {
            1
        };
        let motion = self.network_input(state, given);
        let motion_shape = [1, state.len() / FRAMES_A_TOKEN, FRAMES_A_TOKEN * INPUTS];
        let modulation = &self.modulations[2 * step * MODULATIONS * WIDTH..][..passes * MODULATIONS * WIDTH];
        let modulation_shape = [passes, MODULATIONS, WIDTH];
        let inputs = [
            Input::floats("motion", &motion_shape, &motion),
            Input::floats("modulation", &modulation_shape, modulation),
        ];
        let pass_length = state.len() / 2 * FEATURES;
        let points = self.denoiser.run(&inputs, "points", passes * pass_length)?;
        let mut predictions = points
            .chunks_exact(pass_length)
            .map(|pass| subdivide(pass.as_chunks().0));
        let with_text = predictions.next().unwrap_or_default();
        let Some(without) = predictions.next() else {
            return Ok(with_text);
        };
        Ok((0..state.len())
            .map(|at| towards(&without[at], &with_text[at], self.guidance_at(at, given)))
            .collect())
    }

    fn pull_to_lone_poses(&self, clean: &mut [Frame], given: &[Given]) {
        let Manifest { mean, scale, .. } = self.manifest;
        let has_pose = |frame: usize| given.get(frame).is_some_and(|it| it.pose);
        for pin in (0..given.len()).filter(|&at| has_pose(at) && !has_pose(at.wrapping_sub(1)) && !has_pose(at + 1)) {
            for index in TRAJECTORY.end..FEATURES {
                let miss = (given[pin].features[index] - mean[index]) * scale[index] - clean[pin][index];
                for (at, frame) in clean.iter_mut().enumerate() {
                    frame[index] += miss * ease(1.0 - at.abs_diff(pin) as f32 / PULL_FRAMES);
                }
            }
        }
    }

    fn guidance_at(&self, frame: usize, given: &[Given]) -> f32 {
        let distances = given
            .iter()
            .enumerate()
            .filter(|(_, it)| it.pose)
            .map(|(at, _)| at.abs_diff(frame));
        let nearest = distances.fold(GUIDANCE_RAMP_FRAMES, usize::min);
        1.0 + (self.guidance - 1.0) * nearest as f32 / GUIDANCE_RAMP_FRAMES as f32
    }

    fn network_input(&self, state: &[Frame], given: &[Given]) -> Vec<f32> {
        let Manifest { mean, scale, .. } = self.manifest;
        let mut motion = Vec::with_capacity(state.len() * INPUTS);
        for (&(mut seen), given) in state.iter().zip(given) {
            let parts = [(given.trajectory, TRAJECTORY), (given.pose, TRAJECTORY.end..FEATURES)];
            for index in parts
                .into_iter()
                .filter(|(is_given, _)| *is_given)
                .flat_map(|(_, part)| part)
            {
                seen[index] = (given.features[index] - mean[index]) * scale[index];
            }
            motion.extend(seen);
            motion.extend([given.trajectory, given.pose].map(|is_given| MASK * f32::from(is_given)));
            motion.extend(given.reaches.map(|place| MASK * f32::from(place.is_some())));
            for (place, usual) in given.reaches.iter().zip(USUAL_REACHES) {
                motion.extend(
                    place
                        .map_or(Vec3::ZERO, |place| REACH_SCALE * (place - Vec3::from(usual)))
                        .to_array(),
                );
            }
        }
        motion
    }
}

fn towards(from: &Frame, to: &Frame, share: f32) -> Frame {
    std::array::from_fn(|index| from[index] + share * (to[index] - from[index]))
}

/// A quadratic B-spline, two frames a control point, that runs straight on past both ends.
fn subdivide(points: &[Frame]) -> Vec<Frame> {
    let last = points.len() - 1;
    let mut frames = vec![towards(&points[0], &points[1], -0.25)];
    frames.extend(
        points
            .windows(2)
            .flat_map(|pair| [0.25, 0.75].map(|share| towards(&pair[0], &pair[1], share))),
    );
    frames.push(towards(&points[last - 1], &points[last], 1.25));
    frames
}
