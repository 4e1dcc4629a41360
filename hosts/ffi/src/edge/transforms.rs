//! Transforms as flat floats: x, y, z in metres, then a quaternion's x, y, z, w.

use glam::{Quat, Vec3};
use kinegraph_motion::{Skeleton, Transform};

use super::{Failure, Items, Result};

/// Beyond this many metres, single precision cannot place a joint.
pub const FARTHEST: f32 = 1e6;

/// `KgSpace`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Space(i32);

impl Space {
    fn is_world(self) -> Result<bool> {
        match self.0 {
            0 | 1 => Ok(self.0 == 1),
            other => Err(Failure::argument(format!(
                "the space must be KG_LOCAL or KG_WORLD, not {other}"
            ))),
        }
    }

    /// Whole poses in this space, made local.
    pub fn localise(self, skeleton: &Skeleton, poses: Vec<Transform>) -> Result<Vec<Transform>> {
        let local = |pose| skeleton.to_local(pose);
        Ok(if self.is_world()? {
            poses.chunks(skeleton.joints.len()).flat_map(local).collect()
        } else {
            poses
        })
    }

    /// Whole local poses, flat and in this space.
    pub fn express(self, skeleton: &Skeleton, locals: &[Transform]) -> Result<Vec<f32>> {
        let world = |pose| flatten(&skeleton.to_world(pose));
        Ok(if self.is_world()? {
            locals.chunks(skeleton.joints.len()).flat_map(world).collect()
        } else {
            flatten(locals)
        })
    }
}

/// Reads `count` transforms, and refuses any that is not finite or has no rotation.
pub fn read(floats: &Items<f32>, name: &str, count: usize) -> Result<Vec<Transform>> {
    let one = |(index, row): (usize, &[f32; 7])| {
        let translation = Vec3::from_slice(row);
        let rotation = Quat::from_slice(&row[3..]);
        if !(translation.length() < FARTHEST && (0.5..2.0).contains(&rotation.length())) {
            let rule = "a position in metres and a unit quaternion";
            return Err(Failure::argument(format!(
                "transform {index} of `{name}` must be {rule}, not {row:?}"
            )));
        }
        // Normalising what is already of unit length would change its last bits on each round trip.
        let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-6;
        Ok(Transform::new(
            translation,
            if is_unit { rotation } else { rotation.normalize() },
        ))
    };
    floats.rows(name, count)?.iter().enumerate().map(one).collect()
}

pub fn flatten(transforms: &[Transform]) -> Vec<f32> {
    let row = |Transform {
                   translation: at,
                   rotation: turn,
               }: &Transform| [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w];
    transforms.iter().flat_map(row).collect()
}
