//! Forward kinematics, of a whole hierarchy or of only the joints that a solver looks at.

use glam::Quat;

use crate::{Skeleton, Transform};

/// A pose in world space. `links` gives each joint with the one above it, from the top down.
pub(crate) fn to_world(links: impl Iterator<Item = (usize, Option<usize>)>, pose: &[Transform]) -> Vec<Transform> {
    let mut world = pose.to_vec();
    for (joint, above) in links {
        if let Some(above) = above {
            world[joint] = world[above] * pose[joint];
        }
    }
    world
}

/// Some joints of a hierarchy with all that are above them. In its world poses, every other joint is meaningless.
pub struct Branch(Vec<(usize, Option<usize>)>);

impl Branch {
    /// `order` lists every joint after the one `above` it.
    pub(crate) fn new(
        order: impl Iterator<Item = usize>,
        above: &[Option<usize>],
        joints: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut is_needed = vec![false; above.len()];
        joints
            .into_iter()
            .for_each(|joint| newly_marked(joint, above, &mut is_needed).for_each(drop));
        let mut links: Vec<_> = order
            .filter(|&joint| is_needed[joint])
            .map(|joint| (joint, above[joint]))
            .collect();
        // Level by level, a joint seldom waits for the one just before it, so the processor works on several at once.
        let mut depths = vec![0_usize; above.len()];
        links
            .iter()
            .for_each(|&(joint, above)| depths[joint] = above.map_or(0, |above| depths[above] + 1));
        links.sort_by_key(|link| depths[link.0]);
        Self(links)
    }

    /// What places these joints in a local pose.
    pub fn local(skeleton: &Skeleton, joints: impl IntoIterator<Item = usize>) -> Self {
        let parents: Vec<Option<usize>> = skeleton.joints.iter().map(|joint| joint.parent).collect();
        Self::new(0..parents.len(), &parents, joints)
    }

    /// Each joint and the one above it, from the top down.
    pub fn links(&self) -> &[(usize, Option<usize>)] {
        &self.0
    }

    /// Forward kinematics.
    pub fn to_world(&self, pose: &[Transform]) -> Vec<Transform> {
        to_world(self.0.iter().copied(), pose)
    }

    /// Gives joints of a pose new world rotations, parents first, and brings `pose_world` up to date.
    pub fn set_rotations(&self, pose: &mut [Transform], pose_world: &mut [Transform], new: &[(usize, Quat)]) {
        for &(joint, above) in &self.0 {
            let above = above.map_or(Transform::IDENTITY, |above| pose_world[above]);
            if let Some(&(_, rotation)) = new.iter().find(|(changed, _)| *changed == joint) {
                pose[joint].rotation = (above.rotation.conjugate() * rotation).normalize();
            }
            pose_world[joint] = above * pose[joint];
        }
    }
}

/// Marks a joint and those above it, and gives the ones that were not marked before.
pub(crate) fn newly_marked(joint: usize, above: &[Option<usize>], marks: &mut [bool]) -> impl Iterator<Item = usize> {
    let upwards = std::iter::successors(Some(joint), |&joint| above[joint]);
    upwards.take_while(|&joint| !std::mem::replace(&mut marks[joint], true))
}
