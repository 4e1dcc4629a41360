//! One frame as the model sees it, and the way to and from poses.

use std::array;

use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::Clip;

use super::FPS;
use super::smooth_root::smooth_root;
use super::soma::{self, FEET, JOINTS, Posture};

/// The numbers in one frame, and so in one row of noise.
pub const FEATURES: usize = 369;
/// The smooth root's position comes first, then the cosine and sine of the heading.
pub(super) const ROOT: usize = 5;
pub(super) const HEADING: usize = 3;
/// From the point on the floor below the smooth root.
pub(super) const POSITIONS: usize = ROOT;
/// The first two columns of each world rotation.
pub(super) const ROTATIONS: usize = POSITIONS + 3 * JOINTS;
const VELOCITIES: usize = ROTATIONS + 6 * JOINTS;
const CONTACTS: usize = VELOCITIES + 3 * JOINTS;
const PLANTED_SPEED: f32 = 0.15;
const PLANTED_HEIGHT: f32 = 0.10;

pub(super) type Frame = [f32; FEATURES];

/// What the model's values are measured against.
pub(super) struct Statistics<const WIDTH: usize> {
    mean: [f32; WIDTH],
    spread: [f32; WIDTH],
}

impl<const WIDTH: usize> Statistics<WIDTH> {
    pub fn new(mean: &[f32], deviation: &[f32]) -> Self {
        Self {
            mean: array::from_fn(|at| mean[at]),
            spread: array::from_fn(|at| (deviation[at].powi(2) + 1e-5).sqrt()),
        }
    }

    pub fn normalise(&self, raw: &[f32; WIDTH]) -> [f32; WIDTH] {
        array::from_fn(|at| (raw[at] - self.mean[at]) / self.spread[at])
    }

    /// Of a whole row, or of its first columns.
    pub fn restore<const COLUMNS: usize>(&self, normalised: &[f32; COLUMNS]) -> [f32; COLUMNS] {
        array::from_fn(|at| normalised[at] * self.spread[at] + self.mean[at])
    }
}

/// The smooth root's x and z.
pub(super) fn root(frame: &Frame) -> Vec2 {
    Vec2::new(frame[0], frame[2])
}

pub(super) fn on_floor(point: Vec2) -> Vec3 {
    Vec3::new(point.x, 0.0, point.y)
}

pub(super) fn translate(frame: &mut Frame, by: Vec2) {
    frame[0] += by.x;
    frame[2] += by.y;
}

pub(super) fn rotation_columns(rotation: Quat) -> [f32; 6] {
    let columns = Mat3::from_quat(rotation).to_cols_array();
    array::from_fn(|at| columns[at])
}

/// Raw features of at least two poses.
pub(super) fn encode(postures: &[Posture]) -> Vec<Frame> {
    let hips: Vec<Vec2> = postures.iter().map(|posture| posture.hips().xz()).collect();
    encode_over(postures, &smooth_root(&hips))
}

/// The same, over a smooth root that is already known.
pub(super) fn encode_over(postures: &[Posture], roots: &[Vec2]) -> Vec<Frame> {
    let encode = |(index, posture): (usize, &Posture)| {
        let mut frame = [0.0; FEATURES];
        let below = on_floor(roots[index]);
        below.with_y(posture.hips().y).write_to_slice(&mut frame);
        Vec2::from_angle(posture.heading()).write_to_slice(&mut frame[HEADING..]);
        let step = &postures[index.min(postures.len() - 2)..];
        let velocity = |joint: usize| (step[1].0[joint].translation - step[0].0[joint].translation) * FPS as f32;
        for (joint, world) in posture.0.iter().enumerate() {
            (world.translation - below).write_to_slice(&mut frame[POSITIONS + 3 * joint..]);
            frame[ROTATIONS + 6 * joint..][..6].copy_from_slice(&rotation_columns(world.rotation));
            velocity(joint).write_to_slice(&mut frame[VELOCITIES + 3 * joint..]);
        }
        for (flag, joint) in frame[CONTACTS..].iter_mut().zip(FEET) {
            let is_low = posture.0[joint].translation.y < PLANTED_HEIGHT;
            *flag = f32::from(is_low && velocity(joint).length() < PLANTED_SPEED);
        }
        frame
    };
    postures.iter().enumerate().map(encode).collect()
}

/// Only the rotations and the hips decide the pose, so bones keep their lengths.
pub(super) fn decode(raw: &Frame) -> Posture {
    let rotations: [Quat; JOINTS] = array::from_fn(|joint| {
        let [first, second] = [0, 3].map(|at| Vec3::from_slice(&raw[ROTATIONS + 6 * joint + at..]));
        let x = first.normalize_or(Vec3::X);
        let z = x
            .cross(second)
            .try_normalize()
            .unwrap_or_else(|| x.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize()
    });
    Posture::from_world_rotations(on_floor(root(raw)) + Vec3::from_slice(&raw[POSITIONS..]), &rotations)
}

pub(super) fn decode_clip(raw: &[Frame]) -> Clip {
    soma::clip(
        raw.iter()
            .map(|frame| (decode(frame), array::from_fn(|foot| frame[CONTACTS + foot] > 0.5))),
    )
}
