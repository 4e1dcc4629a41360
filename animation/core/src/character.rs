//! A skeleton with its bone map and its looks.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Appearance, BodyPlan, Creature, Humanoid, NotHumanoid, Skeleton};

/// What a clip plays on. Its rest pose stands upright and faces +Z.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Character {
    /// Its joints and rest pose.
    pub skeleton: Skeleton,
    /// Which joint is which body part. `None` for a rig that is no humanoid.
    pub humanoid: Option<Humanoid>,
    /// Its meshes and materials.
    pub appearance: Appearance,
    /// Which joint is which part of an animal. A humanoid has none.
    #[serde(default)]
    pub creature: Option<Creature>,
}

impl Character {
    /// The same rig with no meshes.
    pub fn bare(&self) -> Self {
        Self {
            skeleton: self.skeleton.clone(),
            humanoid: self.humanoid.clone(),
            creature: self.creature.clone(),
            appearance: Appearance::default(),
        }
    }

    /// The joint that carries its body, if it has one.
    pub fn hips(&self) -> Option<usize> {
        let of_creature = self.creature.as_ref().map(|it| it.hips);
        self.humanoid.as_ref().map(|it| it.hips).or(of_creature)
    }

    /// The bone that game engines read root motion from, if it has one.
    pub fn root(&self) -> Option<usize> {
        let of_creature = self.creature.as_ref().and_then(|it| it.root);
        self.humanoid.as_ref().and_then(|it| it.root).or(of_creature)
    }

    /// Every mapped joint with the name of its part.
    pub fn roles(&self) -> Vec<(String, usize)> {
        let of_creature = self.creature.iter().flat_map(Creature::roles);
        self.humanoid
            .iter()
            .flat_map(Humanoid::roles)
            .chain(of_creature)
            .collect()
    }

    /// The parts of a humanoid or a creature, or an error that says how to name them.
    pub fn body_plan(&self) -> Result<BodyPlan, NotHumanoid> {
        match &self.creature {
            Some(creature) => Ok(BodyPlan::of_creature(creature, &self.skeleton)),
            None => Ok(BodyPlan::of_humanoid(self.require_humanoid()?, &self.skeleton)),
        }
    }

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
        self.humanoid.as_ref().ok_or_else(|| match &self.creature {
            Some(creature) => NotHumanoid::new(format!(
                "it is a creature with {}, and this works only on humanoids",
                creature.limb_counts()
            )),
            None => NotHumanoid::new(
                "hips, a head, two arms and two legs were not all found. `kinegraph inspect` on its file says what \
                 is missing, and a bone map can name the joints",
            ),
        })
    }
}
