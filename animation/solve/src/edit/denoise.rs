//! Taking jitter and spikes out of a capture, with no lag.
//!
//! Each track is split into bands of frequency. A band is dropped wherever it holds no more than the noise would put
//! there, and kept wherever it holds much more, as it does in the snap of a punch.

use glam::{Quat, Vec3};

use super::pose::move_foot;
use super::seam::is_loop;
use crate::body::{Body, Carriers};
use crate::rotation::log;
use crate::smooth::{average, eased_out, gaussian, noise};
use crate::{Clip, Side};

/// The widest blur that is taken out, in seconds.
const COARSEST_SECONDS: f32 = 0.07;
/// A band is kept where its energy is over this many times the noise's.
const MARGIN: f32 = 2.5;
/// Radians of noise below which a track is clean.
const NEGLIGIBLE: f32 = 2e-4;
/// A spike stands out by these radians, and by this many times what the frames beside it do.
const MIN_SPIKE: f32 = 0.03;
const SPIKE_RATIO: f32 = 4.0;
/// A shift of this many leg lengths counts as a turn of one radian.
const LEVER: f32 = 0.25;

/// What [`denoise`] made.
pub struct Denoised {
    /// With its labels.
    pub clip: Clip,
    /// The deviation of the worst joint's noise, in degrees.
    pub noise_degrees: f32,
    /// How many spikes were removed, counting each joint's.
    pub spikes: usize,
}

/// `strength` is the deviation of the noise to remove, in degrees. By default it is measured, joint by joint.
pub fn denoise(clip: &Clip, strength: Option<f32>) -> Denoised {
    let mut result = Denoised {
        clip: clip.clone(),
        noise_degrees: 0.0,
        spikes: 0,
    };
    if strength == Some(0.0) || clip.frame_count() < 5 {
        return result;
    }
    let carriers = Carriers::new(&clip.character);
    let plan = clip.character.body_plan();
    let lever = LEVER * plan.map_or(clip.character.height().max(1e-3), |it| it.leg_length);
    let filter = Filter::new(clip, strength.map(f32::to_radians));
    let mut carried = clip.clone();
    carried.poses_mut().for_each(|pose| carriers.carry(pose));
    let mut has_changed = false;
    for joint in 0..clip.joint_count() {
        let mut turns: Vec<Quat> = carried.poses().map(|pose| pose[joint].rotation).collect();
        let mut shifts: Vec<Vec3> = carried.poses().map(|pose| pose[joint].translation / lever).collect();
        let between = |a: Quat, b: Quat| log(a * b.conjugate());
        let turned = |turn: Quat, by: Vec3| (Quat::from_scaled_axis(by) * turn).normalize();
        let spikes = despike(&mut turns, between, turned) + despike(&mut shifts, |a, b| a - b, |a, by| a + by);
        let (noise, clean_turns) = filter.cleaned(&turns, between, turned);
        let (_, clean_shifts) = filter.cleaned(&shifts, |a, b| a - b, |a, by| a + by);
        result.noise_degrees = result.noise_degrees.max(noise.to_degrees());
        result.spikes += spikes;
        if spikes > 0 || clean_turns.is_some() || clean_shifts.is_some() {
            has_changed = true;
            let locals = clean_turns
                .unwrap_or(turns)
                .into_iter()
                .zip(clean_shifts.unwrap_or(shifts));
            for (pose, (turn, shift)) in carried.poses_mut().zip(locals) {
                pose[joint] = crate::Transform::new(shift * lever, turn);
            }
        }
    }
    if has_changed {
        carried.poses_mut().for_each(|pose| carriers.release(pose));
        keep_planted_feet(clip, &mut carried);
        result.clip = carried;
    }
    result
}

/// Replaces each lone frame that lies far off the curve through its neighbours. Returns how many.
fn despike<T: Copy>(track: &mut [T], between: impl Fn(T, T) -> Vec3, moved: impl Fn(T, Vec3) -> T) -> usize {
    let last = track.len() - 1;
    let mut count = 0;
    for frame in 0..=last {
        // Four other frames around it, or beside it at an end.
        let first = frame.saturating_sub(2).min(last - 4);
        let others: [usize; 4] = std::array::from_fn(|at| first + at + usize::from(first + at >= frame));
        let base = track[others[1]];
        let times = others.map(|other| other as f32 - frame as f32);
        let offsets = others.map(|other| between(track[other], base));
        let slopes = [0, 1, 2].map(|at| (offsets[at + 1] - offsets[at]) / (times[at + 1] - times[at]));
        let roughness = slopes[0].distance(slopes[1]).max(slopes[1].distance(slopes[2]));
        let weight = |at: usize| {
            let factors = (0..4).filter(|&other| other != at);
            factors
                .map(|other| times[other] / (times[other] - times[at]))
                .product::<f32>()
        };
        let expected = match frame {
            0 => offsets[0] - slopes[0],
            _ if frame == last => offsets[3] + slopes[2],
            _ => (0..4).map(|at| offsets[at] * weight(at)).sum(),
        };
        // At an end, a quick start looks the same, so it takes more.
        let caution = if frame == 0 || frame == last { 3.0 } else { 1.0 };
        let least = caution * MIN_SPIKE.max(SPIKE_RATIO * roughness).max(slopes[1].length());
        if between(track[frame], base).distance(expected) > least {
            track[frame] = moved(base, expected);
            count += 1;
        }
    }
    count
}

struct Filter {
    /// Each band's blur in frames, and the energy that noise of deviation 1 has in it.
    bands: Vec<(f32, f32)>,
    /// The noise, if it is not to be measured.
    given: Option<f32>,
    window: usize,
    keeps_ends: bool,
}

impl Filter {
    fn new(clip: &Clip, given: Option<f32>) -> Self {
        let coarsest = (COARSEST_SECONDS * clip.fps as f32).max(1.7);
        let blurs = std::iter::successors(Some(0.8_f32), |blur| Some(2.0 * blur)).take_while(|&blur| blur <= coarsest);
        let reach = (12.0 * coarsest) as usize;
        let mut impulse: Vec<f32> = (0..=2 * reach).map(|at| f32::from(at == reach)).collect();
        let band = |blur: f32| {
            let smoother = low_pass(&impulse, blur);
            let energy: f32 = impulse.iter().zip(&smoother).map(|(a, b)| (a - b).powi(2)).sum();
            impulse = smoother;
            (blur, 3.0 * energy)
        };
        Self {
            bands: blurs.map(band).collect(),
            given,
            window: (clip.fps as usize).max(24),
            keeps_ends: is_loop(clip),
        }
    }

    /// The noise of a track, and the track without it unless it has none.
    fn cleaned<T: Copy>(
        &self,
        track: &[T],
        between: impl Fn(T, T) -> Vec3,
        moved: impl Fn(T, Vec3) -> T,
    ) -> (f32, Option<Vec<T>>) {
        let mut path = vec![Vec3::ZERO];
        track
            .windows(2)
            .for_each(|at| path.push(path[path.len() - 1] + between(at[1], at[0])));
        let overall = noise(&path);
        let noises = self
            .given
            .map_or_else(|| self.noises(&path, overall), |given| vec![given; path.len()]);
        if noises.iter().all(|&noise| noise < NEGLIGIBLE) || path.iter().all(|&at| at == Vec3::ZERO) {
            return (overall, None);
        }
        let mut coarse = path.clone();
        if !self.keeps_ends {
            settle_ends(&mut coarse, 3.0 * noises[0].max(noises[path.len() - 1]));
        }
        let mut kept = vec![Vec3::ZERO; path.len()];
        for &(blur, gain) in &self.bands {
            let coarser = low_pass(&coarse, blur);
            let band: Vec<Vec3> = coarse
                .iter()
                .zip(&coarser)
                .map(|(fine, smooth)| *fine - *smooth)
                .collect();
            let energies = average(&Vec::from_iter(band.iter().map(|it| it.length_squared())), 2.0 * blur);
            for (frame, energy) in energies.into_iter().enumerate() {
                let noise_share = MARGIN * gain * noises[frame].powi(2) / energy.max(1e-20);
                kept[frame] += band[frame] * (1.0 - noise_share * noise_share).max(0.0);
            }
            coarse = coarser;
        }
        let cleaned = (0..path.len()).map(|frame| moved(track[frame], coarse[frame] + kept[frame] - path[frame]));
        (overall, Some(cleaned.collect()))
    }

    /// Noise comes and goes as markers are hidden, so it is also measured a second at a time.
    fn noises(&self, path: &[Vec3], overall: f32) -> Vec<f32> {
        let length = self.window.min(path.len());
        let mut noises = vec![overall; path.len()];
        for start in (0..path.len())
            .step_by(length.div_ceil(2))
            .map(|it| it.min(path.len() - length))
        {
            let local = noise(&path[start..start + length]);
            noises[start..start + length]
                .iter_mut()
                .for_each(|it| *it = it.max(local));
        }
        noises
    }
}

/// A blur that, unlike one Gaussian, leaves a parabola as it is, and so takes nothing off the top of a swing.
fn low_pass<T: crate::smooth::Sample>(track: &[T], blur: f32) -> Vec<T> {
    let once = gaussian(track, blur);
    let twice = gaussian(&once, blur);
    once.into_iter()
        .zip(twice)
        .map(|(once, twice)| once * 2.0 - twice)
        .collect()
}

/// A blur keeps a track's ends, noise and all, so they are first drawn to the line through their neighbours.
fn settle_ends(path: &mut [Vec3], farthest: f32) {
    for _ in 0..2 {
        let on_line = 0.6 * path[0] + 0.4 * path[1] + 0.2 * path[2] - 0.2 * path[4];
        path[0] += (on_line - path[0]).clamp_length_max(farthest);
        path.reverse();
    }
}

/// Puts back each foot that is labelled and was really still.
fn keep_planted_feet(original: &Clip, smoothed: &mut Clip) {
    const STILL: f32 = 0.01;
    let (Some(labels), Ok(body)) = (&original.contacts, Body::new(&original.character)) else {
        return;
    };
    let feet = |clip: &Clip| {
        clip.map_poses(|_, pose| {
            let world = body.skeleton.to_world(pose);
            [0, 1].map(|side| body.foot_pose(&world, side))
        })
    };
    let [old, new] = [feet(original), feet(smoothed)];
    for side in Side::BOTH {
        let foot = side as usize;
        let ball = |frame: usize| body.soles[foot].ball_world(&old[frame][foot]);
        let step = |a: usize, b: usize| {
            ball(a)
                .distance(ball(b))
                .min(old[a][foot].ankle.distance(old[b][foot].ankle))
        };
        let is_still = |frame: usize| {
            let beside = [frame.wrapping_sub(1), frame + 1]
                .into_iter()
                .filter(|&it| it < old.len());
            (labels[frame].heel[foot] || labels[frame].toe[foot])
                && beside
                    .map(|other| step(frame, other))
                    .any(|it| it * (original.fps as f32) < STILL * body.size())
        };
        let pins = |change: &dyn Fn(usize) -> Vec3| {
            let pins: Vec<Option<Vec3>> = (0..old.len()).map(|it| is_still(it).then(|| change(it))).collect();
            eased_out(&pins, |_| 0.1 * original.fps as f32)
        };
        let shifts = pins(&|frame| old[frame][foot].ankle - new[frame][foot].ankle);
        let turns = pins(&|frame| log(old[frame][foot].turn * new[frame][foot].turn.conjugate()));
        smoothed.edit_poses(|frame, pose| {
            move_foot(&body, pose, side, shifts[frame], Quat::from_scaled_axis(turns[frame]))
        });
    }
}
