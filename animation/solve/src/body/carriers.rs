//! The anatomical hierarchy, and forward kinematics of only the joints that a kernel looks at.

use glam::Quat;

use crate::{Character, Skeleton, Transform};

/// A hierarchy in which every body joint moves with its anatomical parent, whatever its file says.
///
/// In a *carried* pose each joint is relative to its carrier, and the hips are in world space. Turning a shin there
/// moves the foot even if the file hangs it from the root, and Unreal's IK bones with it.
pub(crate) struct Carriers<'a> {
    skeleton: &'a Skeleton,
    pub of: Vec<Option<usize>>,
    /// Every joint, after its carrier.
    pub order: Vec<usize>,
    whole: Branch,
    /// The joints whose carrier is not their parent.
    rehung: Vec<usize>,
    /// What places those and their carriers in a local pose, and those and their parents in a carried one.
    around_rehung: [Branch; 2],
}

/// Some joints of a hierarchy with all that are above them. In its world poses, every other joint is meaningless.
pub(crate) struct Branch(Vec<(usize, Option<usize>)>);

impl Branch {
    /// `order` lists every joint after the one `above` it.
    fn new(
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
        let mut world = pose.to_vec();
        self.place(pose, &mut world);
        world
    }

    /// [`Branch::to_world`], into a pose that exists.
    pub fn place(&self, pose: &[Transform], world: &mut [Transform]) {
        for &(joint, above) in &self.0 {
            world[joint] = match above {
                Some(above) => world[above] * pose[joint],
                None => pose[joint],
            };
        }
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
fn newly_marked(joint: usize, above: &[Option<usize>], marks: &mut [bool]) -> impl Iterator<Item = usize> {
    let upwards = std::iter::successors(Some(joint), |&joint| above[joint]);
    upwards.take_while(|&joint| !std::mem::replace(&mut marks[joint], true))
}

impl<'a> Carriers<'a> {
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
