//! Which joint mirrors which, and how far the rest pose is from symmetric.

use glam::{Quat, Vec3};

use super::{reflect_point, reflect_turn};
use crate::rotation::arc;
use crate::{BodyPlan, Skeleton};

/// In leg lengths: a bone shorter than this has no direction, and two joints nearer than this are at one place.
const NEGLIGIBLE: f32 = 0.02;

pub(super) struct Symmetry {
    /// The joint on the other side. One on the midline is its own partner.
    pub partners: Vec<Option<usize>>,
    /// The world turn that lays each bone at rest along the reflection of its partner.
    ///
    /// Each is the inverse of its partner's reflection, which is what makes mirroring twice exact.
    pub corrections: Vec<Quat>,
}

struct Survey<'a> {
    skeleton: &'a Skeleton,
    plan: &'a BodyPlan,
    positions: Vec<Vec3>,
    children: Vec<Vec<usize>>,
    negligible: f32,
    partners: Vec<Option<usize>>,
}

impl Symmetry {
    pub fn of(skeleton: &Skeleton, plan: &BodyPlan) -> Self {
        let rest_world = skeleton.rest_world();
        let count = skeleton.joints.len();
        let mut children = vec![Vec::new(); count];
        for (index, joint) in skeleton.joints.iter().enumerate() {
            joint.parent.into_iter().for_each(|parent| children[parent].push(index));
        }
        let positions = rest_world.iter().map(|joint| joint.translation).collect();
        let negligible = NEGLIGIBLE * plan.leg_length;
        let mut survey = Survey {
            skeleton,
            plan,
            positions,
            children,
            negligible,
            partners: vec![None; count],
        };
        survey.pair_body();
        let is_body: Vec<bool> = survey.partners.iter().map(Option::is_some).collect();

        let mut corrections = vec![Quat::IDENTITY; count];
        for joint in 0..count {
            let inherited = skeleton.joints[joint]
                .parent
                .map_or(Quat::IDENTITY, |parent| corrections[parent]);
            survey.pair_extra(joint, inherited);
            corrections[joint] = match survey.partners[joint] {
                Some(partner) if partner < joint => reflect_turn(corrections[partner]).conjugate(),
                Some(partner) => survey.correction(joint, partner, inherited, &is_body),
                None => inherited,
            };
        }
        Self {
            partners: survey.partners,
            corrections,
        }
    }
}

impl Survey<'_> {
    fn pair(&mut self, a: usize, b: usize) {
        if self.partners[a].is_none() && self.partners[b].is_none() {
            self.partners[a] = Some(b);
            self.partners[b] = Some(a);
        }
    }

    /// Pairs the mapped joints, then the unmapped ones above them.
    fn pair_body(&mut self) {
        let skeleton = self.skeleton;
        let pairs = self.plan.pairs.clone();
        pairs.iter().for_each(|&(a, b)| self.pair(a, b));
        for (a, b) in pairs {
            for (a, b) in skeleton.ancestors(a).zip(skeleton.ancestors(b)) {
                if self.partners[a].is_some() || self.partners[b].is_some() {
                    break;
                }
                self.pair(a, b);
            }
        }
    }

    /// Looks for an unmapped joint's partner below its parent's partner: by name, or else by place.
    fn pair_extra(&mut self, joint: usize, parent_correction: Quat) {
        let joints = &self.skeleton.joints;
        let candidates = match joints[joint].parent.map(|parent| self.partners[parent]) {
            _ if self.partners[joint].is_some() => return,
            Some(None) => return,
            Some(Some(opposite)) => self.children[opposite].clone(),
            None => (0..joints.len())
                .filter(|&other| joints[other].parent.is_none())
                .collect(),
        };
        let free = || {
            candidates
                .iter()
                .copied()
                .filter(|&other| self.partners[other].is_none())
        };
        let expected = reflect_point(parent_correction * self.bone(joint));
        let miss = |other: &usize| self.bone(*other).distance(expected);
        let tolerance = 0.25 * self.negligible + 0.1 * expected.length();
        let by_name = free().find(|&other| are_opposites(&joints[joint].name, &joints[other].name));
        let by_place = || {
            free()
                .filter(|other| miss(other) < tolerance)
                .min_by(|a, b| miss(a).total_cmp(&miss(b)))
        };
        if let Some(partner) = by_name.or_else(by_place) {
            self.pair(joint, partner);
        }
    }

    /// From a joint's parent to the joint.
    fn bone(&self, joint: usize) -> Vec3 {
        self.positions[joint]
            - self.skeleton.joints[joint]
                .parent
                .map_or(Vec3::ZERO, |parent| self.positions[parent])
    }

    fn correction(&self, joint: usize, partner: usize, inherited: Quat, is_body: &[bool]) -> Quat {
        if self.skeleton.ancestors(self.plan.hips).any(|above| above == joint) {
            return Quat::IDENTITY;
        }
        // At rest the trunk is upright and the feet are flat, however the joints above them lean.
        let is_foot = self.plan.feet().any(|foot| foot == joint);
        let start = if is_foot || (is_body[joint] && joint == partner) {
            Quat::IDENTITY
        } else {
            inherited
        };
        let turn = fit(start, &self.landmarks(joint, partner, is_body));
        // A joint that is its own partner can only be corrected about Y and Z.
        if joint == partner {
            Quat::from_xyzw(0.0, turn.y, turn.z, turn.w).normalize()
        } else {
            turn
        }
    }

    /// Vectors fixed in a joint, each with the reflection of its like in the partner.
    fn landmarks(&self, joint: usize, partner: usize, is_body: &[bool]) -> Vec<(Vec3, Vec3)> {
        let body_children = self.children[joint].iter().filter(|&&child| is_body[child]);
        let twins = body_children.filter_map(|&child| Some((child, self.partners[child]?)));
        let mut pairs: Vec<_> = twins
            .map(|(child, twin)| (self.bone(child), self.positions[twin] - self.positions[partner]))
            .collect();
        if let (true, &[tip], &[twin]) = (pairs.is_empty(), &self.children[joint][..], &self.children[partner][..]) {
            let is_alike = (self.bone(tip).length() / self.bone(twin).length() - 1.0).abs() < 0.2;
            let is_partnered = joint != partner || self.bone(tip).x.abs() < 0.2 * self.bone(tip).length();
            pairs.extend((is_alike && is_partnered).then(|| (self.bone(tip), self.bone(twin))));
        }
        pairs.extend(
            self.hinge(joint)
                .zip(self.hinge(partner))
                .map(|(own, other)| (own, -other)),
        );
        pairs.retain(|(own, other)| own.length().min(other.length()) > self.negligible);
        pairs
            .into_iter()
            .map(|(own, other)| (own, reflect_point(other)))
            .collect()
    }

    /// The axis of the elbow or knee below an upper arm or thigh, if it is clearly bent. It fixes the limb's roll.
    fn hinge(&self, joint: usize) -> Option<Vec3> {
        let mut limbs = self.plan.limbs.iter();
        let [top, middle, end] = limbs.find(|limb| limb[0] == joint)?.map(|joint| self.positions[joint]);
        let axis = (middle - top).cross((end - middle).normalize_or_zero());
        (axis.length() > 0.25 * top.distance(middle)).then_some(axis)
    }
}

/// The turn nearest to `start` that best takes the first of each pair of vectors to the second.
fn fit(start: Quat, pairs: &[(Vec3, Vec3)]) -> Quat {
    let Some(&(from, to)) = pairs.first() else { return start };
    if pairs.len() == 1 {
        return (arc(start * from, to) * start).normalize();
    }
    let stiffness: f32 = pairs.iter().map(|(from, to)| from.length() * to.length()).sum();
    (0..300).fold(start, |turn, _| {
        let torque: Vec3 = pairs.iter().map(|&(from, to)| (turn * from).cross(to)).sum();
        (Quat::from_scaled_axis(torque / stiffness) * turn).normalize()
    })
}

/// Whether two names differ only in their side, as `ear_L` and `ear_R`, or `LeftEye` and `RightEye`.
fn are_opposites(a: &str, b: &str) -> bool {
    let short = |name: &str| {
        name.to_lowercase()
            .replace("left", "l")
            .replace("right", "r")
            .replace('左', "l")
            .replace('右', "r")
    };
    let a = short(a);
    let b = short(b);
    let is_swap = |pair: (u8, u8)| pair.0 == pair.1 || matches!(pair, (b'l', b'r') | (b'r', b'l'));
    a != b && a.len() == b.len() && a.bytes().zip(b.bytes()).all(is_swap)
}
