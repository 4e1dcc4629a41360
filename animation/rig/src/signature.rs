//! Poses as JSON, with the rest pose that tells whose they are.

use glam::{Quat, Vec3};
use kinegraph_motion::humanoid::joint_labels;
use kinegraph_motion::rotation::log;
use kinegraph_motion::{Skeleton, Transform};
use serde::{Deserialize, Serialize};

use crate::fields::LARGEST_NUMBER;

/// Rest poses nearer than this, in metres or radians, differ only by a trip through another file format.
pub(crate) const SAME_REST: f32 = 0.002;

/// A position, then a quaternion `x, y, z, w`.
pub(crate) type Seven = [f32; 7];

pub(crate) fn to_seven(transform: Transform) -> Seven {
    let [x, y, z] = transform.translation.to_array();
    let [i, j, k, w] = transform.rotation.to_array();
    [x, y, z, i, j, k, w]
}

pub(crate) fn from_seven(numbers: Seven) -> Transform {
    Transform::new(Vec3::from_slice(&numbers), Quat::from_slice(&numbers[3..]))
}

/// The pose with unit rotations, or what is wrong with it.
pub(crate) fn sound_pose(skeleton: &Skeleton, pose_local: &[Transform]) -> Result<Vec<Transform>, String> {
    if pose_local.len() != skeleton.joints.len() {
        return Err(format!(
            "the pose has {} joints, and the character {}",
            pose_local.len(),
            skeleton.joints.len()
        ));
    }
    let sound = |(local, joint): (&Transform, &kinegraph_motion::Joint)| {
        let length = local.rotation.length();
        match local.translation.length() <= LARGEST_NUMBER as f32 && length.is_normal() {
            true if (length - 1.0).abs() < 1e-5 => Ok(*local),
            true => Ok(Transform::new(local.translation, local.rotation / length)),
            false => Err(format!("joint `{}` has no valid position and rotation", joint.name)),
        }
    };
    pose_local.iter().zip(&skeleton.joints).map(sound).collect()
}

/// Each joint's name and its rest pose relative to its parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signature(Vec<(String, Seven)>);

impl Signature {
    pub fn of(skeleton: &Skeleton) -> Self {
        Self(
            joint_labels(skeleton)
                .into_iter()
                .zip(skeleton.rest_local().into_iter().map(to_seven))
                .collect(),
        )
    }

    /// How this skeleton differs from the one that was signed, if it does.
    pub fn difference(&self, skeleton: &Skeleton) -> Option<String> {
        let here = Self::of(skeleton).0;
        if here.len() != self.0.len() {
            return Some(format!(
                "that one has {} joints, and this one {}",
                self.0.len(),
                here.len()
            ));
        }
        self.0
            .iter()
            .zip(here)
            .find_map(|((name, rest), (name_here, rest_here))| {
                let rest = from_seven(*rest);
                let rest_here = from_seven(rest_here);
                let is_alike = rest.translation.distance(rest_here.translation) <= SAME_REST
                    && log(rest.rotation * rest_here.rotation.conjugate()).length() <= SAME_REST;
                match *name == name_here {
                    true => (!is_alike).then(|| format!("joint `{name}` has another rest pose")),
                    false => Some(format!("that one has joint `{name}` where this one has `{name_here}`")),
                }
            })
    }
}
