//! The anatomical hierarchy, which may differ from the one in the file.

use glam::Quat;

use crate::fk::{Branch, newly_marked};
use crate::{Character, Skeleton, Transform};

/// A hierarchy in which every body joint moves with its anatomical parent, whatever its file says.
///
/// In a *carried* pose each joint is relative to its carrier, and the hips are in world space. Turning a shin there
/// moves the foot even if the file hangs it from the root, and Unreal's IK bones with it.
pub struct Carriers<'a> {
    skeleton: &'a Skeleton,
    /// The joint that each joint moves with. The hips have none.
    pub of: Vec<Option<usize>>,
    /// Every joint, after its carrier.
    pub order: Vec<usize>,
    whole: Branch,
    /// The joints whose carrier is not their parent.
    rehung: Vec<usize>,
    /// What places those and their carriers in a local pose, and those and their parents in a carried one.
    around_rehung: [Branch; 2],
}

impl<'a> Carriers<'a> {
    /// From the character's bone map. Without one it is the file's hierarchy.
    pub fn new(character: &'a Character) -> Self {
        let skeleton = &character.skeleton;
        let parents: Vec<Option<usize>> = skeleton.joints.iter().map(|joint| joint.parent).collect();
        let mut of = parents.clone();
        if let Some(humanoid) = &character.humanoid {
            let strays = humanoid
                .links()
                .into_iter()
                .filter(|&(joint, parent)| skeleton.ancestors(joint).all(|j| j != parent));
            let followers = humanoid
                .ik
                .iter()
                .chain(&humanoid.attached)
                .map(|one| (one.joint, one.leader));
            strays
                .chain(followers)
                .for_each(|(joint, carrier)| of[joint] = Some(carrier));
            of[humanoid.hips] = None;
        }
        if let Some(creature) = &character.creature {
            let above: Vec<usize> = skeleton.ancestors(creature.hips).collect();
            // Controls beside the body go along with it.
            for joint in (0..of.len()).filter(|joint| !above.contains(joint)) {
                of[joint] = parents[joint].filter(|it| !above.contains(it)).or(Some(creature.hips));
            }
            for (joint, parent) in creature.links(skeleton) {
                if skeleton.ancestors(joint).all(|it| it != parent) {
                    of[joint] = Some(parent);
                }
            }
            of[creature.hips] = None;
        }
        let mut order = Vec::new();
        let mut placed = vec![false; of.len()];
        for joint in 0..of.len() {
            let start = order.len();
            order.extend(newly_marked(joint, &of, &mut placed));
            order[start..].reverse();
        }
        let rehung: Vec<usize> = (0..of.len()).filter(|&joint| of[joint] != parents[joint]).collect();
        let ends = || {
            rehung
                .iter()
                .flat_map(|&joint| [Some(joint), of[joint], parents[joint]])
                .flatten()
        };
        let around_rehung = [
            Branch::local(skeleton, ends()),
            Branch::new(order.iter().copied(), &of, ends()),
        ];
        let whole = Branch::new(order.iter().copied(), &of, 0..of.len());
        Self {
            skeleton,
            of,
            order,
            whole,
            rehung,
            around_rehung,
        }
    }

    /// What places these joints in a carried pose.
    pub fn branch(&self, joints: impl IntoIterator<Item = usize>) -> Branch {
        Branch::new(self.order.iter().copied(), &self.of, joints)
    }

    /// Turns a local pose into a carried one.
    pub fn carry(&self, pose: &mut [Transform]) {
        if self.rehung.is_empty() {
            return;
        }
        let world = self.around_rehung[0].to_world(pose);
        for &joint in &self.rehung {
            pose[joint] = self.of[joint].map_or(world[joint], |carrier| world[carrier].inverse() * world[joint]);
        }
    }

    /// Turns a carried pose back into a local one.
    pub fn release(&self, pose: &mut [Transform]) {
        if self.rehung.is_empty() {
            return;
        }
        let world = self.around_rehung[1].to_world(pose);
        for &joint in &self.rehung {
            let local = self.skeleton.joints[joint]
                .parent
                .map_or(world[joint], |up| world[up].inverse() * world[joint]);
            pose[joint] = Transform::new(local.translation, local.rotation.normalize());
        }
    }

    /// Forward kinematics of a carried pose.
    pub fn to_world(&self, pose_carried: &[Transform]) -> Vec<Transform> {
        self.whole.to_world(pose_carried)
    }

    /// [`Branch::set_rotations`] for every joint of a carried pose.
    pub fn set_rotations(&self, pose_carried: &mut [Transform], pose_world: &mut [Transform], new: &[(usize, Quat)]) {
        self.whole.set_rotations(pose_carried, pose_world, new);
    }
}
