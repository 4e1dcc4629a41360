//! A key on every frame, and how well the rig then follows the clip.

use glam::Vec4;
use kinegraph_motion::{Clip, Transform};

use super::BakeOptions;
use crate::control::Bound;
use crate::{Error, Result};

/// A joint's rotation is judged by a point of skin this many metres from it.
pub(super) const SKIN: f32 = 0.1;
/// On an adult, a rig that misses a controlled joint by more metres than this does not play the clip.
const MAX_MISS: f32 = 0.03;
/// Less than this is rounding.
const LEAST_MISS: f32 = 2e-4;

/// Metres between two placings of a joint, or of the skin around it if that is more.
pub(super) fn gap(a: Transform, b: Transform) -> f32 {
    let b_rotation = if a.rotation.dot(b.rotation) < 0.0 {
        -b.rotation
    } else {
        b.rotation
    };
    let turn = (a.rotation - b_rotation).length_squared() * (2.0 * SKIN).powi(2);
    a.translation.distance_squared(b.translation).max(turn).sqrt()
}

pub(super) struct Dense {
    /// By frame, each control's location and rotation.
    pub values: Vec<Vec<[Vec4; 2]>>,
    /// By frame, the joints that those give in FK, followed by those in IK.
    pub joints: Vec<Vec<Transform>>,
    /// For each joint, how far it comes from the clip's, and in which frame.
    misses: Vec<(f32, usize)>,
}

impl Dense {
    pub fn solve(bound: &Bound, clip: &Clip, options: &BakeOptions) -> Result<Self> {
        let mut values = bound.rest_values();
        let mut solved = bound.at_rest();
        let mut dense = Self {
            values: Vec::new(),
            joints: Vec::new(),
            misses: vec![(0.0, 0); bound.rest.len()],
        };
        let whole = bound.section(&vec![true; bound.rest.len()]);
        for frame in 0..clip.frame_count() {
            if (options.is_cancelled)() {
                return Err(Error::Cancelled);
            }
            let wanted = clip.pose_world(frame);
            let mut joints = Vec::with_capacity(2 * bound.rest.len());
            bound.backward(&wanted, &mut values, &mut solved);
            let channels: Vec<Transform> = (0..values.len()).map(|it| bound.channels(it, values[it])).collect();
            bound.both_ways(&whole, &channels, &mut solved, &mut joints);
            joints.extend_from_slice(&solved.joints);
            for played in joints.chunks(wanted.len()) {
                for ((miss, played), wanted) in dense.misses.iter_mut().zip(played).zip(&wanted) {
                    let apart = played.translation.distance(wanted.translation);
                    if apart > miss.0 || apart.is_nan() {
                        *miss = (apart, frame);
                    }
                }
            }
            dense.values.push(values.clone());
            dense.joints.push(joints);
        }
        Ok(dense)
    }

    /// What is left of `tolerance` for dropping keys. A rig that misses by more anyway still gets half of it.
    pub fn allowance(&self, tolerance: f32) -> f32 {
        let used = self
            .misses
            .iter()
            .map(|miss| miss.0)
            .filter(|&miss| miss < tolerance)
            .fold(0.0, f32::max);
        0.98 * (tolerance - used.min(0.5 * tolerance))
    }

    /// Fails if the controls cannot put their own joints where the clip has them. Otherwise gives warnings.
    pub fn judge(&self, bound: &Bound, tolerance: f32) -> Result<Vec<String>> {
        let mut missed: Vec<usize> = bound.anatomy.order.clone();
        missed.retain(|&joint| self.misses[joint].0.is_nan() || self.misses[joint].0 > tolerance.max(LEAST_MISS));
        let describe = |joint: usize| {
            let (miss, frame) = self.misses[joint];
            format!("`{}` by {:.1} mm in frame {frame}", bound.labels[joint], miss * 1000.0)
        };
        let is_lost =
            |joint: usize| self.misses[joint].0.is_nan() || self.misses[joint].0 > MAX_MISS * bound.anatomy.size;
        if let Some((joint, control)) = missed
            .iter()
            .find_map(|&it| Some((it, bound.drivers[it].filter(|_| is_lost(it))?)))
        {
            return Err(Error::Unsolvable(format!(
                "control `{}` misses {}. It needs `moves = true`, another parent, or a control for each moving joint \
                 above it",
                bound.rig.controls[control].name,
                describe(joint)
            )));
        }
        let (driven, free): (Vec<usize>, Vec<usize>) = missed.iter().partition(|&&it| bound.drivers[it].is_some());
        let warning = |joints: Vec<usize>, kind: &str| {
            let worst = *joints
                .iter()
                .max_by(|&&a, &&b| self.misses[a].0.total_cmp(&self.misses[b].0))?;
            Some(format!(
                "the rig misses {} of the joints {kind}, and most of all {}",
                joints.len(),
                describe(worst)
            ))
        };
        Ok([
            warning(driven, "that it controls"),
            warning(free, "that have no control"),
        ]
        .into_iter()
        .flatten()
        .collect())
    }
}
