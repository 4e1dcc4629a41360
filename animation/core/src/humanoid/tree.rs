//! A skeleton laid out for searching.

use glam::Vec3;

use super::names::Name;
use crate::Skeleton;

/// Children, rest positions and parsed names, by joint.
pub(super) struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    pub children: Vec<Vec<usize>>,
    pub positions: Vec<Vec3>,
    pub names: Vec<Name>,
    /// The length of the longest path down from each joint.
    pub reach: Vec<f32>,
}

impl<'a> Tree<'a> {
    pub fn new(skeleton: &'a Skeleton) -> Self {
        let mut children = vec![Vec::new(); skeleton.joints.len()];
        let mut reach = vec![0.0_f32; skeleton.joints.len()];
        for (index, joint) in skeleton.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                children[parent].push(index);
                reach[parent] = reach[parent].max(reach[index] + joint.rest.translation.length());
            }
        }
        children.iter_mut().for_each(|siblings| siblings.reverse());
        let positions = skeleton.rest_world().iter().map(|joint| joint.translation).collect();
        let names = skeleton.joints.iter().map(|joint| Name::new(&joint.name)).collect();
        Self {
            skeleton,
            children,
            positions,
            names,
            reach,
        }
    }

    pub fn joints(&self) -> std::ops::Range<usize> {
        0..self.positions.len()
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn midpoint(&self, [a, b]: [usize; 2]) -> Vec3 {
        self.positions[a].midpoint(self.positions[b])
    }

    pub fn is_below(&self, joint: usize, ancestor: usize) -> bool {
        self.skeleton.ancestors(joint).any(|above| above == ancestor)
    }

    /// The joints strictly between the two, top first. Empty unless `bottom` hangs from `top`.
    pub fn between(&self, top: usize, bottom: usize) -> Vec<usize> {
        let path = self.path_to(bottom);
        path.iter().position(|&joint| joint == top).map_or(Vec::new(), |at| {
            path[at + 1..]
                .iter()
                .copied()
                .filter(|&joint| joint != bottom)
                .collect()
        })
    }

    /// From the joint's root down to the joint itself.
    pub fn path_to(&self, joint: usize) -> Vec<usize> {
        let mut path: Vec<usize> = [joint].into_iter().chain(self.skeleton.ancestors(joint)).collect();
        path.reverse();
        path
    }

    /// The lowest joint that is, or is above, both.
    pub fn fork(&self, a: usize, b: usize) -> Option<usize> {
        self.path_to(a)
            .into_iter()
            .zip(self.path_to(b))
            .take_while(|(a, b)| a == b)
            .last()
            .map(|(joint, _)| joint)
    }

    /// Everything below the joint, parents first.
    pub fn descendants(&self, joint: usize) -> Vec<usize> {
        let mut found = self.children[joint].clone();
        let mut next = 0;
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    /// The joint, and the longest path down from it.
    pub fn longest_chain(&self, joint: usize) -> Vec<usize> {
        let longest = |&parent: &usize| {
            least(self.children[parent].iter().copied(), |&child| {
                -self.reach[child] - self.distance(parent, child)
            })
        };
        std::iter::successors(Some(joint), longest).collect()
    }

    /// How far along the line from `start` to `end` a joint lies, and how far off it, as fractions of its length.
    pub fn along(&self, joint: usize, start: usize, end: usize) -> (f32, f32) {
        let line = self.positions[end] - self.positions[start];
        let offset = self.positions[joint] - self.positions[start];
        let fraction = offset.dot(line) / line.length_squared();
        (fraction, (offset - line * fraction).length() / line.length())
    }
}

/// The first item of least finite cost.
pub(crate) fn least<T>(items: impl IntoIterator<Item = T>, cost: impl Fn(&T) -> f32) -> Option<T> {
    let costed = items
        .into_iter()
        .map(|item| (cost(&item), item))
        .filter(|(cost, _)| cost.is_finite());
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
