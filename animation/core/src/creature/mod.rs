//! Which joint of a skeleton is which part of an animal.

mod detect;
mod map;

pub use detect::detect;
use glam::{Quat, Vec3};
pub use map::{parse_map, write_map};
use serde::{Deserialize, Serialize};

use crate::{Side, Skeleton, Transform};

/// A left chain of joints and its right one, each from the body outwards.
pub type Pair = [Vec<usize>; 2];

/// Joint indices by body part. Unmapped joints may lie between mapped ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Creature {
    /// The bone above the hips that game engines read root motion from.
    pub root: Option<usize>,
    /// The joint that carries the spine, the tail and all limbs.
    pub hips: usize,
    /// From just after the hips to just before the head.
    pub spine: Vec<usize>,
    /// The skull.
    pub head: usize,
    /// From its base to its tip. May be empty.
    pub tail: Vec<usize>,
    /// From the front to the back. Each has at least two joints, and ends in the one that stands on the ground.
    pub legs: Vec<Pair>,
    /// Wings, and any other limbs that do not reach the ground.
    pub wings: Vec<Pair>,
}

impl Creature {
    /// Such as `4 legs`, or `2 legs and 2 wings`. Motion carries over between bodies for which this is the same.
    pub fn limb_counts(&self) -> String {
        match [self.legs.len(), self.wings.len()].map(|pairs| 2 * pairs) {
            [0, 0] => "no limbs".into(),
            [legs, 0] => format!("{legs} legs"),
            [legs, wings] => format!("{legs} legs and {wings} wings"),
        }
    }

    /// The mean length of a leg in metres. With no legs, it is a third of the body's.
    pub fn leg_length(&self, pose_world: &[Transform]) -> f32 {
        let length = |chain: &[usize]| -> f32 {
            let bone = |ends: &[usize]| {
                pose_world[ends[0]]
                    .translation
                    .distance(pose_world[ends[1]].translation)
            };
            chain.windows(2).map(bone).sum()
        };
        if self.legs.is_empty() {
            let front = [&[self.hips], &self.spine[..], &[self.head]].concat();
            return (length(&front) + length(&[&[self.hips], &self.tail[..]].concat())) / 3.0;
        }
        self.legs.iter().flatten().map(|leg| length(leg)).sum::<f32>() / (2 * self.legs.len()) as f32
    }

    /// The turn about Y from +Z to the way that a pose faces.
    pub fn facing(&self, pose_world: &[Transform]) -> Quat {
        let at = |joint: usize| pose_world[joint].translation;
        let across = |[left, right]: &Pair| at(left[left.len() - 1]) - at(right[right.len() - 1]);
        let left: Vec3 = self.legs.iter().chain(&self.wings).map(across).sum();
        let along = at(self.head) - at(self.tail.last().copied().unwrap_or(self.hips));
        let forward = left.cross(Vec3::Y).try_normalize().unwrap_or(along);
        Quat::from_rotation_y(forward.x.atan2(forward.z))
    }

    /// Each chain with the name of its part, such as `left_leg_1`.
    pub fn chains(&self) -> Vec<(String, &[usize])> {
        let mut chains = vec![("spine".into(), &self.spine[..]), ("tail".into(), &self.tail[..])];
        for (part, pairs) in [("leg", &self.legs), ("wing", &self.wings)] {
            for (number, pair) in (1..).zip(pairs) {
                chains.extend(
                    Side::BOTH.map(|side| (format!("{}_{part}_{number}", side.name()), &pair[side as usize][..])),
                );
            }
        }
        chains
    }

    /// Every mapped joint with the name of its part, such as `tail_2` or `left_leg_1_3`.
    pub fn roles(&self) -> Vec<(String, usize)> {
        let mut roles = Vec::from_iter(self.root.map(|root| ("root".to_owned(), root)));
        roles.extend([("hips".into(), self.hips), ("head".into(), self.head)]);
        for (part, chain) in self.chains() {
            roles.extend(
                (1..)
                    .zip(chain)
                    .map(|(number, &joint)| (format!("{part}_{number}"), joint)),
            );
        }
        roles
    }

    /// Each body joint but the hips, with the one that it hangs from.
    pub fn links(&self, skeleton: &Skeleton) -> Vec<(usize, usize)> {
        let front = [&self.spine[..], &[self.head]].concat();
        let limbs = self.legs.iter().chain(&self.wings).flatten();
        let mut links = Vec::new();
        for chain in [&front, &self.tail].into_iter().chain(limbs) {
            let Some(&first) = chain.first() else { continue };
            let base = skeleton.ancestors(first).find(|above| front.contains(above));
            links.push((first, base.unwrap_or(self.hips)));
            links.extend(chain.windows(2).map(|bone| (bone[1], bone[0])));
        }
        links
    }

    /// The same map for a skeleton whose joints have been renumbered.
    pub fn reindexed(&self, new_index: impl Fn(usize) -> usize) -> Self {
        let all = |joints: &Vec<usize>| joints.iter().map(|&joint| new_index(joint)).collect::<Vec<_>>();
        let pairs = |pairs: &[Pair]| pairs.iter().map(|pair| pair.each_ref().map(all)).collect();
        Self {
            root: self.root.map(&new_index),
            hips: new_index(self.hips),
            spine: all(&self.spine),
            head: new_index(self.head),
            tail: all(&self.tail),
            legs: pairs(&self.legs),
            wings: pairs(&self.wings),
        }
    }

    /// A joint that makes this map impossible on the skeleton, and why.
    pub fn conflict(&self, skeleton: &Skeleton) -> Option<(usize, String)> {
        let roles = self.roles();
        if roles.iter().any(|role| role.1 >= skeleton.joints.len()) {
            return Some((0, "the bone map names a joint that the character does not have".into()));
        }
        let name = |joint: usize| &skeleton.joints[joint].name;
        let is_below = |joint: usize, top: usize| skeleton.ancestors(joint).any(|above| above == top);
        for (at, (part, joint)) in roles.iter().enumerate() {
            if let Some((other, _)) = roles[..at].iter().find(|role| role.1 == *joint) {
                let name = name(*joint);
                return Some((
                    *joint,
                    format!("\"{name}\" is both {other} and {part}; a joint can be only one part"),
                ));
            }
        }
        if let Some(short) = self.legs.iter().chain(&self.wings).flatten().find(|it| it.len() < 2) {
            let why = "each leg and each wing needs at least two joints, on the left and on the right";
            return Some((short.first().copied().unwrap_or(self.hips), why.into()));
        }
        if let Some((joint, parent)) = self.links(skeleton).into_iter().find(|it| is_below(it.1, it.0)) {
            let why = format!(
                "\"{}\" should hang from \"{}\" but is above it; swap them",
                name(joint),
                name(parent)
            );
            return Some((joint, why));
        }
        let rest = skeleton.rest_world();
        let span = |from: usize, to: usize| rest[to].translation - rest[from].translation;
        let is_swapped = |[left, right]: &&Pair| {
            let feet = [left, right].map(|leg| leg[leg.len() - 1]);
            let ahead = span(feet[1], feet[0]).cross(span(feet[0], left[0]) + span(feet[1], right[0]));
            ahead
                .normalize_or_zero()
                .dot(span(self.hips, self.head).normalize_or_zero())
                < -0.3
        };
        if let Some([left, _]) = self.legs.iter().find(is_swapped) {
            return Some((
                left[0],
                format!("\"{}\" is on the right; swap the left leg and the right", name(left[0])),
            ));
        }
        let root = self.root.filter(|&root| !is_below(self.hips, root))?;
        Some((
            root,
            format!(
                "the root \"{}\" must be above the hips \"{}\"",
                name(root),
                name(self.hips)
            ),
        ))
    }
}
