//! Keeping a creature's tail, wings, head and trunk above the floor.

use glam::{Quat, Vec3};

use super::animal::{Animal, Region};
use crate::smooth::envelope;
use crate::{Clip, Transform};

pub(super) const EASING_SECONDS: f32 = 0.2;
/// The radians by which one joint gives way.
const MAX_BEND: f32 = 1.0;

/// Raises the body of a carried clip until these regions are above the floor.
pub(super) fn raise(animal: &Animal, clip: &mut Clip, counts: impl Fn(Region) -> bool + Sync) {
    let depths = clip.map_poses(|_, pose| {
        let lows = animal.hide.lows(&animal.carriers.to_world(pose));
        let counted = lows.into_iter().zip(&animal.regions).filter(|it| counts(*it.1));
        counted.map(|it| -it.0).fold(0.0, f32::max)
    });
    let rises = envelope(&depths, EASING_SECONDS * clip.fps as f32);
    clip.edit_poses(|frame, pose| pose[animal.plan.hips].translation.y += rises[frame]);
}

/// Bends each loose chain of a carried clip upwards, from its base on, so that it lies along the floor.
pub(super) fn drape(animal: &Animal, clip: &mut Clip) {
    let at_rest = animal.hide.lows(&animal.rest);
    let girth = |joint: usize| (animal.rest[joint].translation.y - at_rest[joint]).max(0.0);
    let is_buried = |chain: &&Vec<usize>, clip: &Clip| {
        clip.poses().any(|pose| {
            let lows = animal.hide.lows(&animal.carriers.to_world(pose));
            chain.iter().any(|&joint| animal.low(&lows, Region::Loose(joint)) < 0.0)
        })
    };
    for chain in Vec::from_iter(animal.loose.iter().filter(|chain| is_buried(chain, clip))) {
        for (at, &joint) in chain.iter().enumerate() {
            let next = chain.get(at + 1).copied();
            let child = next.or_else(|| animal.carriers.of.iter().position(|&it| it == Some(joint)));
            let Some(child) = child else { continue };
            let bone = |world: &[Transform]| world[child].translation - world[joint].translation;
            let needs = clip.map_poses(|_, pose| {
                let world = animal.carriers.to_world(pose);
                let own = animal.low(&animal.hide.lows(&world), Region::Loose(joint));
                let bone = bone(&world);
                let ahead = next.map_or(f32::MAX, |it| world[it].translation.y - girth(it).min(bone.length()));
                let pitch = |height: f32| (height / bone.length().max(1e-6)).clamp(-1.0, 1.0).asin();
                (pitch(bone.y - own.min(ahead).min(0.0)) - pitch(bone.y)).min(MAX_BEND)
            });
            let angles = envelope(&needs, EASING_SECONDS * clip.fps as f32);
            clip.edit_poses(|frame, pose| {
                let mut world = animal.carriers.to_world(pose);
                // Where the bone hangs straight down, it gives the way that it points at rest.
                let hips = animal.plan.hips;
                let usual = world[hips].rotation * animal.rest[hips].rotation.conjugate() * bone(&animal.rest);
                let axis = (bone(&world) + 0.2 * usual).cross(Vec3::Y).normalize_or_zero();
                let rotation = Quat::from_scaled_axis(axis * angles[frame]) * world[joint].rotation;
                animal.carriers.set_rotations(pose, &mut world, &[(joint, rotation)]);
            });
        }
    }
}
