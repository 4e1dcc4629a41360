//! A skeleton with its humanoid map and its looks.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Appearance, Humanoid, NotHumanoid, Skeleton};

/// What a clip plays on. Its rest pose stands upright and faces +Z.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// Its joints and rest pose.
    pub skeleton: Skeleton,
    /// Which joint is which body part. `None` for a rig that is no humanoid.
    pub humanoid: Option<Humanoid>,
    /// Its meshes and materials.
    pub appearance: Appearance,
}

impl Character {
    /// From the floor to the top of its meshes at rest, or to its highest joint if it has none.
    pub fn height(&self) -> f32 {
        let top = self
            .appearance
            .meshes
            .iter()
            .flat_map(|mesh| &mesh.positions)
            .map(|point| point.y)
            .reduce(f32::max);
        top.unwrap_or_else(|| {
            self.skeleton
                .rest_world()
                .iter()
                .map(|joint| joint.translation.y)
                .fold(0.0, f32::max)
        })
    }

    /// The same character, `factor` times as large.
    pub fn scaled(mut self, factor: f32) -> Self {
        self.skeleton
            .joints
            .iter_mut()
            .for_each(|joint| joint.rest.translation *= factor);
        for mesh in &mut self.appearance.meshes {
            let offsets = mesh
                .morphs
                .iter_mut()
                .flat_map(|morph| &mut morph.offsets)
                .map(|offset| &mut offset.1);
            mesh.positions
                .iter_mut()
                .chain(offsets)
                .for_each(|vector| *vector *= factor);
        }
        if let Some(original) = &mut self.appearance.original {
            original.placement = DAffine3::from_scale(DVec3::splat(factor.into())) * original.placement;
        }
        self
    }

    /// Its humanoid map, or an error that says how to give it one.
    pub fn require_humanoid(&self) -> Result<&Humanoid, NotHumanoid> {
        self.humanoid.as_ref().ok_or_else(|| {
            NotHumanoid::new(
                "hips, a head, two arms and two legs were not all found. `kinegraph inspect` on its file says what \
                 is missing, and a bone map can name the joints",
            )
        })
    }
}
