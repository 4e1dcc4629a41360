//! Finding the joints that assist the main ones: root, twist, palm and IK bones.

use super::names::Limb;
use super::tree::{Tree, least};
use super::{Follower, Humanoid};
use crate::Skeleton;

impl Humanoid {
    /// Fills in whatever a map of only the main joints lacks: the root, twist, palm and IK bones, and the spine
    /// and neck joints that lie between mapped ones.
    pub fn complete(&mut self, skeleton: &Skeleton) {
        let tree = Tree::new(skeleton);
        self.fill_column(&tree);
        self.root = self.root.or_else(|| self.find_root(&tree));
        for arm in &mut self.arms {
            let knuckles: Vec<usize> = arm
                .fingers
                .iter()
                .filter_map(|finger| finger.first().copied())
                .collect();
            for (metacarpal, finger) in arm.metacarpals.iter_mut().zip(&arm.fingers).skip(1) {
                let carries_one = |&joint: &usize| knuckles.iter().filter(|&&k| tree.is_below(k, joint)).count() == 1;
                let palm = finger
                    .first()
                    .and_then(|&knuckle| tree.between(arm.hand, knuckle).pop());
                *metacarpal = metacarpal.or(palm.filter(carries_one));
            }
        }
        if self.twists.is_empty() {
            self.twists = self.find_twists(&tree);
        }
        if self.ik.is_empty() {
            self.ik = self.find_ik(&tree);
        }
        if self.attached.is_empty() {
            self.attached = self.find_attached(&tree);
        }
    }

    fn fill_column(&mut self, tree: &Tree) {
        if let (Some(&first), Some(&chest)) = (self.spine.first(), self.spine.last())
            && tree.is_below(chest, first)
        {
            self.spine = [vec![first], tree.between(first, chest), vec![chest]].concat();
        }
        if let Some(&first) = self.neck.first().filter(|&&first| tree.is_below(self.head, first)) {
            self.neck = [vec![first], tree.between(first, self.head)].concat();
        }
    }

    fn find_root(&self, tree: &Tree) -> Option<usize> {
        let above = || tree.skeleton.ancestors(self.hips);
        let leg_length = tree.distance(self.legs[0].upper, self.legs[0].foot);
        let named = above()
            .filter(|&joint| tree.names[joint].has(&["root", "reference"]))
            .find(|&joint| !tree.names[joint].has(&["node", "scene"]) && !tree.names[joint].is_machinery());
        named.or_else(|| above().find(|&joint| tree.distance(joint, self.hips) > 0.5 * leg_length))
    }

    fn find_twists(&self, tree: &Tree) -> Vec<usize> {
        let mut twists = Vec::new();
        for (start, end) in self.segments() {
            let links = tree.between(start, end);
            let names_speak = [Limb::Arm, Limb::Leg]
                .iter()
                .any(|&limb| tree.names[start].fit(limb) != [0.0; 3]);
            let on_line = |joint: usize| {
                let (fraction, off_line) = tree.along(joint, start, end);
                (-0.02..0.95).contains(&fraction) && off_line < 0.03
            };
            let is_twist = |&joint: &usize| match () {
                () if joint == end || tree.is_below(joint, end) => false,
                () if links.contains(&joint) => true,
                () if tree.names[joint].is_twist() => !tree.names[joint].has(&["cor", "share"]),
                () => !names_speak && on_line(joint) && tree.descendants(joint).into_iter().all(on_line),
            };
            twists.extend(tree.descendants(start).into_iter().filter(is_twist));
        }
        twists.sort_unstable();
        twists.dedup();
        twists
    }

    fn find_ik(&self, tree: &Tree) -> Vec<Follower> {
        let leaders = [
            (["ik", "foot", "l"], self.legs[0].foot),
            (["ik", "foot", "r"], self.legs[1].foot),
            (["ik", "hand", "gun"], self.arms[1].hand),
            (["ik", "hand", "l"], self.arms[0].hand),
            (["ik", "hand", "r"], self.arms[1].hand),
        ];
        let follower = |joint: usize| {
            let &(_, leader) = leaders.iter().find(|(words, _)| tree.names[joint].ends_with(words))?;
            let mut branch = [joint].into_iter().chain(tree.descendants(joint));
            // Blender rigs use the same names for controls, which sit below other controls or above skinned bones.
            let below_control = tree.skeleton.joints[joint]
                .parent
                .is_some_and(|parent| tree.names[parent].is_machinery() && !tree.names[parent].has(&["ik"]));
            (!below_control && branch.all(|below| below != leader)).then_some(Follower { joint, leader })
        };
        tree.joints().filter_map(follower).collect()
    }

    /// Joints that no body joint carries, yet which hold a limb or are marked as skinned.
    fn find_attached(&self, tree: &Tree) -> Vec<Follower> {
        let body: Vec<usize> = self
            .links()
            .into_iter()
            .map(|(joint, _)| joint)
            .chain([self.hips])
            .collect();
        let mut carried = vec![false; tree.positions.len()];
        body.iter().for_each(|&joint| carried[joint] = true);
        let mut attached = Vec::new();
        let limb_tops = || {
            self.legs
                .iter()
                .map(|leg| leg.upper)
                .chain(self.arms.iter().map(|arm| arm.collar.unwrap_or(arm.upper)))
        };
        for joint in tree.joints() {
            carried[joint] |= tree.skeleton.joints[joint].parent.is_some_and(|parent| carried[parent]);
            let name = &tree.names[joint];
            let is_flesh =
                name.is_deform() || (!name.is_machinery() && limb_tops().any(|top| tree.is_below(top, joint)));
            if carried[joint] || !is_flesh || tree.is_below(self.hips, joint) {
                continue;
            }
            // Limbs count as farther away, so that a breast goes with the chest and not with an arm.
            let is_limb = |leader: usize| self.segments().iter().any(|segment| segment.0 == leader);
            let cost = |&leader: &usize| tree.distance(joint, leader) * if is_limb(leader) { 3.0 } else { 1.0 };
            attached.extend(least(body.iter().copied(), cost).map(|leader| Follower { joint, leader }));
            carried[joint] = true;
        }
        attached
    }
}
