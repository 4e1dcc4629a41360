//! Whether position channels stand in place of a joint's OFFSET or add to it. Files do both and say neither.

use glam::Vec3;
use kinegraph_motion::Transform;

use super::hierarchy::{Channel, Hierarchy};
use crate::{Positions, Report};

/// Takes poses in which channels have replaced offsets, and adds the offsets back where that was meant.
pub(super) fn resolve(hierarchy: &Hierarchy, locals: &mut [Transform], told: Option<Positions>, report: &mut Report) {
    let joints = hierarchy.channels.len();
    for roots in [false, true] {
        let offsets = replaced_offsets(hierarchy, roots);
        let inferred = || {
            if roots {
                root_adds(hierarchy, &offsets, locals)
            } else {
                joints_add(&offsets, locals)
            }
        };
        if offsets.is_empty() || !told.map_or_else(inferred, |told| told == Positions::Add) {
            continue;
        }
        for pose in locals.chunks_exact_mut(joints) {
            offsets
                .iter()
                .for_each(|&(joint, offset)| pose[joint].translation += offset);
        }
        let whose = if roots { "the root's" } else { "the joints'" };
        report.notes.push(format!(
            "{whose} position channels add to OFFSET; `positions` overrides this"
        ));
    }
}

/// The part of each OFFSET that position channels cover, where it is not zero.
fn replaced_offsets(hierarchy: &Hierarchy, roots: bool) -> Vec<(usize, Vec3)> {
    let joints = hierarchy.skeleton.joints.iter().zip(&hierarchy.channels).enumerate();
    let covered = joints
        .filter(|(_, (joint, _))| joint.parent.is_none() == roots)
        .map(|(index, (joint, channels))| {
            let mask = [0, 1, 2].map(|axis| f32::from(channels.contains(&Channel::Position(axis))));
            (index, joint.rest.translation * Vec3::from(mask))
        });
    covered.filter(|&(_, offset)| offset != Vec3::ZERO).collect()
}

/// Bones keep their length, so channels that replace stay near the offsets and channels that add stay near zero.
/// A lone joint with such channels is usually travelling hips, which say nothing either way unless at zero.
fn joints_add(offsets: &[(usize, Vec3)], first_pose: &[Transform]) -> bool {
    let is_small =
        |&&(joint, offset): &&(usize, Vec3)| first_pose[joint].translation.dot(offset).abs() < 0.1 * offset.dot(offset);
    2 * offsets.iter().filter(is_small).count() > offsets.len()
}

/// The offset adds if the body would otherwise hang below the floor, and adding it brings the body to the floor.
fn root_adds(hierarchy: &Hierarchy, offsets: &[(usize, Vec3)], locals: &[Transform]) -> bool {
    let (root, offset) = offsets[0];
    let poses = locals.chunks_exact(hierarchy.channels.len());
    let step = poses.len().div_ceil(25);
    let worlds: Vec<_> = poses
        .step_by(step)
        .map(|pose| hierarchy.skeleton.to_world(pose))
        .collect();
    let reach = worlds[0]
        .iter()
        .map(|it| it.translation.distance(worlds[0][root].translation))
        .fold(0.0, f32::max);
    let [y, z] = [1, 2].map(|axis| {
        let lowest = |world: &Vec<Transform>| world.iter().map(|it| it.translation[axis]).fold(f32::MAX, f32::min);
        worlds.iter().map(lowest).sum::<f32>() / worlds.len() as f32
    });
    let lands = |lowest: f32, lift: f32| lowest < -0.5 * reach && (lowest + lift).abs() < 0.2 * reach;
    // A single pose is often centred on its hips, and has no floor.
    worlds.len() > 1 && (lands(y, offset.y) || (y.abs() > 0.2 * reach && lands(z, offset.z)))
}
