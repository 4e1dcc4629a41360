//! Mapping by what each joint moves: copies of a skeleton, twin chains, and things on bones of their own.

use glam::Vec3;

use super::tree::{Tree, least};
use super::{Follower, Humanoid};
use crate::{Mesh, Skeleton};

/// Joints within this many leg lengths of each other are in one place.
const SAME_PLACE: f32 = 0.025;
/// A marker that moves no skin belongs to a bone within this many leg lengths.
const MARKER_REACH: f32 = 0.15;
/// A weight below this moves nothing that shows.
const MIN_WEIGHT: f32 = 0.1;

/// For each joint, the middle of the vertices that it moves, if it moves any.
pub fn skin_centres(joints: usize, meshes: &[Mesh]) -> Vec<Option<Vec3>> {
    let mut sums = vec![(Vec3::ZERO, 0.0); joints];
    for mesh in meshes {
        for ((&position, owners), weights) in mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights) {
            for (&joint, &weight) in owners.iter().zip(weights).filter(|(_, weight)| **weight > MIN_WEIGHT) {
                if let Some((sum, total)) = sums.get_mut(usize::from(joint)) {
                    *sum += weight * position;
                    *total += weight;
                }
            }
        }
    }
    let centre = |(sum, total): (Vec3, f32)| (total > 0.0).then(|| sum / total);
    sums.into_iter().map(centre).collect()
}

impl Humanoid {
    /// Attaches each joint whose skin the body would otherwise leave behind or leave stiff, and each marker on the body.
    pub fn attach_skin(&mut self, skeleton: &Skeleton, meshes: &[Mesh]) {
        if !meshes.is_empty() {
            let strays = self.strays(skeleton, meshes);
            self.attached
                .retain(|old| strays.iter().all(|new| new.joint != old.joint));
            self.attached.extend(strays);
            self.attached.sort_by_key(|follower| follower.joint);
        }
    }

    /// What [`Humanoid::attach_skin`] would add.
    pub fn strays(&self, skeleton: &Skeleton, meshes: &[Mesh]) -> Vec<Follower> {
        let survey = Survey::new(self, skeleton, meshes);
        let tree = &survey.tree;
        // The body joint that each joint moves with.
        let mut leaders: Vec<Option<usize>> = vec![None; skeleton.joints.len()];
        survey.body.iter().for_each(|&joint| leaders[joint] = Some(joint));
        for follower in self.ik.iter().chain(&self.attached) {
            leaders[follower.joint] = Some(follower.leader);
        }
        let mut strays = Vec::new();
        for joint in tree.joints() {
            if leaders[joint].is_some() || tree.is_below(self.hips, joint) {
                continue;
            }
            let inherited = skeleton.joints[joint].parent.and_then(|parent| leaders[parent]);
            let own = match inherited {
                _ if self.twists.contains(&joint) => None,
                Some(carrier) => survey.twin(joint).filter(|&twin| survey.is_stiff(joint, twin, carrier)),
                None => survey.twin(joint).or_else(|| survey.bearer(joint)),
            };
            strays.extend(own.map(|leader| Follower { joint, leader }));
            leaders[joint] = own.or(inherited);
        }
        strays
    }
}

struct Survey<'a> {
    tree: Tree<'a>,
    humanoid: &'a Humanoid,
    /// The hips, and every joint of [`Humanoid::links`].
    body: Vec<usize>,
    links: Vec<(usize, usize)>,
    centres: Vec<Option<Vec3>>,
    leg_length: f32,
}

impl<'a> Survey<'a> {
    fn new(humanoid: &'a Humanoid, skeleton: &'a Skeleton, meshes: &[Mesh]) -> Self {
        let links = humanoid.links();
        Self {
            tree: Tree::new(skeleton),
            humanoid,
            body: links.iter().map(|link| link.0).chain([humanoid.hips]).collect(),
            links,
            centres: skin_centres(skeleton.joints.len(), meshes),
            leg_length: humanoid.leg_length(&skeleton.rest_world()),
        }
    }

    /// From a point to the bone that a body joint turns. One with no child goes straight on for a while.
    fn distance_to_bone(&self, point: Vec3, joint: usize) -> f32 {
        let start = self.tree.positions[joint];
        let child = self.links.iter().find(|link| link.1 == joint);
        let parent = self.links.iter().find(|link| link.0 == joint);
        let onwards = parent.map_or(Vec3::ZERO, |link| 0.4 * (start - self.tree.positions[link.1]));
        let bone = child.map_or(onwards, |link| self.tree.positions[link.0] - start);
        let along = ((point - start).dot(bone) / bone.length_squared().max(1e-12)).clamp(0.0, 1.0);
        point.distance(start + along * bone)
    }

    /// The body joint that a skinned joint is a copy of.
    fn twin(&self, joint: usize) -> Option<usize> {
        let centre = self.centres[joint]?;
        let tree = &self.tree;
        let near = |other: &usize| tree.distance(joint, *other) < SAME_PLACE * self.leg_length;
        let is_namesake = |other: &usize| *other != joint && tree.names[joint].says_all_of(&tree.names[*other]);
        let twists = self.humanoid.twists.iter().copied().filter(is_namesake);
        least(self.body.iter().copied().chain(twists).filter(near), |&other| {
            let apart = tree.distance(joint, other) + 0.1 * self.distance_to_bone(centre, other);
            apart - f32::from(is_namesake(&other)) * self.leg_length
        })
    }

    /// Whether a joint that rides on `carrier` has the skin of `twin`'s bone, and is no kneecap or other helper.
    fn is_stiff(&self, joint: usize, twin: usize, carrier: usize) -> bool {
        let Some(centre) = self.centres[joint].filter(|_| twin != carrier && !self.tree.is_below(carrier, twin)) else {
            return false;
        };
        let is_in_chain = self.tree.children[joint].iter().any(|&child| {
            let follows = |next: usize| self.links.contains(&(next, twin));
            self.twin(child).is_some_and(follows)
        });
        let has_its_skin = self.distance_to_bone(centre, twin) < 0.5 * centre.distance(self.tree.positions[twin]);
        let is_under_copy = self.tree.skeleton.joints[joint]
            .parent
            .is_some_and(|parent| !self.body.contains(&parent));
        let is_copy = is_under_copy && self.tree.names[joint].says_all_of(&self.tree.names[twin]);
        is_in_chain || has_its_skin || is_copy || self.humanoid.twists.contains(&twin) || self.centres[twin].is_none()
    }

    /// The body joint that carries a thing which hangs outside the body's hierarchy.
    fn bearer(&self, joint: usize) -> Option<usize> {
        let tree = &self.tree;
        let Humanoid { arms, legs, .. } = self.humanoid;
        let is_finger = |other: &usize| arms.iter().any(|arm| tree.is_below(*other, arm.hand));
        let bones = || self.body.iter().copied().filter(|other| !is_finger(other));
        let nearest = |point: Vec3| {
            // A grip is as near to the end of the forearm as to the hand.
            let bias = |bone: usize| f32::from(arms.iter().any(|arm| arm.hand == bone)) * 0.05 * self.leg_length;
            least(bones(), |&bone| self.distance_to_bone(point, bone) - bias(bone))
        };
        let place = tree.positions[joint];
        let is_on_body = |bone: &usize| self.distance_to_bone(place, *bone) < MARKER_REACH * self.leg_length;
        let is_low = |bone: &usize| legs.iter().any(|leg| leg.foot == *bone || leg.toes == Some(*bone));
        match self.centres[joint] {
            // A bone on the ground between the feet says less than its skin does.
            Some(centre) => nearest(place)
                .filter(|it| is_on_body(it) && !is_low(it))
                .or_else(|| nearest(centre)),
            None => {
                let name = &tree.names[joint];
                let is_marker = tree.children[joint].is_empty() && (!name.is_machinery() || name.is_held());
                nearest(place).filter(|bone| is_marker && is_on_body(bone) && !is_low(bone))
            }
        }
    }
}
