//! Skinned points, arranged so that the lowest is found quickly.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};

use crate::Transform;

/// A skinned point, or a ball around a joint.
#[derive(Clone)]
pub(super) struct Probe {
    /// One to four joints, each with the point in its space and its weight.
    pub influences: Vec<(usize, Vec3, f32)>,
    pub radius: f32,
    pub part: usize,
}

impl Probe {
    pub fn position(&self, pose_world: &[Transform]) -> Vec3 {
        self.influences
            .iter()
            .map(|&(joint, local, weight)| weight * pose_world[joint].transform_point(local))
            .sum()
    }
}

/// Probes of one part that the same joints move.
struct Patch {
    part: usize,
    radius: f32,
    /// Each joint, and the distance from it to its farthest point.
    joints: Vec<(usize, f32)>,
    /// For every four points and then each joint: their x, y and z times their weights, and those weights.
    blocks: Vec<[Vec4; 4]>,
}

/// The outermost points of some skin.
pub struct CollisionPoints {
    /// Lowest at rest first, since those usually rule out the others.
    patches: Vec<Patch>,
}

impl CollisionPoints {
    pub(super) fn new(probes: &[Probe], rest_world: &[Transform]) -> Self {
        let mut groups: BTreeMap<_, Vec<Probe>> = BTreeMap::new();
        for mut probe in probes.iter().filter(|probe| !probe.influences.is_empty()).cloned() {
            probe.influences.sort_by_key(|influence| influence.0);
            let joints: Vec<usize> = probe.influences.iter().map(|influence| influence.0).collect();
            groups
                .entry((probe.part, probe.radius.to_bits(), joints))
                .or_default()
                .push(probe);
        }
        let patches = groups.values().map(|probes| Patch::new(probes));
        let mut patches: Vec<_> = patches.map(|patch| (patch.lowest(rest_world), patch)).collect();
        patches.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            patches: patches.into_iter().map(|(_, patch)| patch).collect(),
        }
    }

    /// The joints that move it, with repeats.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        self.patches.iter().flat_map(|patch| &patch.joints).map(|joint| joint.0)
    }

    /// The height of the lowest point.
    pub fn lowest(&self, pose_world: &[Transform]) -> f32 {
        self.lowest_under(f32::MAX, pose_world).0
    }

    /// How far the lowest point is below y = 0, or zero.
    pub fn depth(&self, pose_world: &[Transform]) -> f32 {
        0.0 - self.lowest_under(0.0, pose_world).0
    }

    /// The height of the lowest point and its part, or `ceiling` if that is lower. A low ceiling saves most of the work.
    pub fn lowest_under(&self, ceiling: f32, pose_world: &[Transform]) -> (f32, usize) {
        let mut lowest = (ceiling, 0);
        for patch in &self.patches {
            let may_be_lower =
                |&(joint, reach): &(usize, f32)| pose_world[joint].translation.y - reach - patch.radius < lowest.0;
            if patch.joints.iter().any(may_be_lower) {
                let height = patch.lowest(pose_world);
                if height < lowest.0 {
                    lowest = (height, patch.part);
                }
            }
        }
        lowest
    }
}

impl Patch {
    fn new(probes: &[Probe]) -> Self {
        let Probe {
            influences,
            radius,
            part,
        } = &probes[0];
        let reach = |at: usize| {
            probes
                .iter()
                .map(|probe| probe.influences[at].1.length())
                .fold(0.0, f32::max)
        };
        let block = |four: &[Probe], at: usize| {
            let weighted = [0, 1, 2, 3].map(|lane: usize| {
                let (_, local, weight) = four[lane.min(four.len() - 1)].influences[at];
                local.extend(1.0) * weight
            });
            [0, 1, 2, 3].map(|axis| Vec4::from(weighted.map(|point| point[axis])))
        };
        Self {
            part: *part,
            radius: *radius,
            joints: influences
                .iter()
                .enumerate()
                .map(|(at, influence)| (influence.0, reach(at)))
                .collect(),
            blocks: probes
                .chunks(4)
                .flat_map(|four| (0..influences.len()).map(move |at| block(four, at)))
                .collect(),
        }
    }

    fn lowest(&self, pose_world: &[Transform]) -> f32 {
        let lowest = match self.joints.len() {
            1 => self.lowest_of::<1>(pose_world),
            2 => self.lowest_of::<2>(pose_world),
            3 => self.lowest_of::<3>(pose_world),
            _ => self.lowest_of::<4>(pose_world),
        };
        lowest - self.radius
    }

    #[inline]
    fn lowest_of<const JOINTS: usize>(&self, pose_world: &[Transform]) -> f32 {
        // The row of each joint's matrix that gives height.
        let mut rows = [[Vec4::ZERO; 4]; JOINTS];
        for (row, &(joint, _)) in rows.iter_mut().zip(&self.joints) {
            let [x, y, z, w] = pose_world[joint].rotation.to_array();
            let height = pose_world[joint].translation.y;
            let up = [
                2.0 * (x * y + w * z),
                1.0 - 2.0 * (x * x + z * z),
                2.0 * (y * z - w * x),
            ];
            *row = [
                Vec4::splat(up[0]),
                Vec4::splat(up[1]),
                Vec4::splat(up[2]),
                Vec4::splat(height),
            ];
        }
        let mut lowest = Vec4::MAX;
        for block in self.blocks.as_chunks::<JOINTS>().0 {
            let mut heights = Vec4::ZERO;
            for ([x, y, z, weight], row) in block.iter().zip(&rows) {
                heights += (*x * row[0] + *y * row[1]) + (*z * row[2] + *weight * row[3]);
            }
            lowest = lowest.min(heights);
        }
        lowest.min_element()
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn near(random: &mut ChaCha8Rng, within: f32) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|_| random.random_range(-within..within)))
    }

    #[test]
    fn the_lowest_point_is_that_of_plain_skinning() {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let probe = |index: usize| {
            let count = 1 + index % 4;
            let influences = (0..count)
                .map(|at| ((index + at) % 7, near(random, 0.2), 1.0 / count as f32))
                .collect();
            Probe {
                influences,
                radius: 0.05 * (index % 2) as f32,
                part: index % 7,
            }
        };
        let probes: Vec<Probe> = (0..150).map(probe).collect();
        let points = CollisionPoints::new(&probes, &[Transform::IDENTITY; 7]);
        for _ in 0..200 {
            let pose = [(); 7].map(|()| Transform::new(near(random, 1.0), Quat::from_scaled_axis(near(random, 3.0))));
            let lowest = probes
                .iter()
                .map(|probe| probe.position(&pose).y - probe.radius)
                .fold(f32::MAX, f32::min);
            assert!((points.lowest(&pose) - lowest).abs() < 1e-5);
            assert!((points.depth(&pose) - (-lowest).max(0.0)).abs() < 1e-5);
        }
    }
}
