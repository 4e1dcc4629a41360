//! Finding an animal's parts from its shape and its skin. Names are a hint.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::{Creature, Pair};
use crate::humanoid::names::Name;
use crate::humanoid::skin_centres;
use crate::humanoid::tree::least;
use crate::{Mesh, Side, Skeleton};

/// Shares of the body's extent: a joint this near to the mirror plane is on it, and one this near to another's
/// reflection is its partner.
const MIDLINE: f32 = 0.004;
const MIRRORED: f32 = 0.06;
/// Shares of a limb's length: it stands if it comes this near to the floor, and a joint this near is part of the foot.
const STANDING: f32 = 0.15;
const IN_FOOT: f32 = 0.06;
/// A first bone shorter than this share of a leg only holds it to the body.
const STUB: f32 = 0.12;
/// Fangs and feelers are shorter than this share of the longest leg.
const SHORTEST_LIMB: f32 = 0.4;
const GIRDLE: &[&str] = &["shoulder", "pelvis", "clavicle", "scapula", "collar", "anchor"];
/// Every joint is compared with every other.
const MAX_JOINTS: usize = 2000;

/// The parts of a rig that `to_y_up` stands on its feet. `None` if it is no animal.
pub fn detect(skeleton: &Skeleton, meshes: &[Mesh], to_y_up: Quat) -> Option<Creature> {
    if !(4..=MAX_JOINTS).contains(&skeleton.joints.len()) {
        return None;
    }
    let survey = |quarter: u8| {
        Survey::new(
            skeleton,
            meshes,
            Quat::from_rotation_y(f32::from(quarter) * FRAC_PI_2) * to_y_up,
        )
    };
    let survey = least((0..4).map(survey), |it| -it.merit())?;
    survey.creature().filter(|it| it.conflict(skeleton).is_none())
}

/// A rig, supposed to face +Z.
struct Survey {
    /// A foot that hangs from the root is hung from its leg here.
    parents: Vec<Option<usize>>,
    names: Vec<Name>,
    /// From the floor, and from the mirror plane.
    positions: Vec<Vec3>,
    /// The height of each joint or of its skin, whichever is lower.
    lows: Vec<f32>,
    /// The joints that move skin, with all above them and their tips. Controls are left out.
    body: Vec<usize>,
    partners: Vec<Option<usize>>,
    extent: f32,
}

impl Survey {
    fn new(skeleton: &Skeleton, meshes: &[Mesh], turn: Quat) -> Self {
        let count = skeleton.joints.len();
        let mut positions = Vec::from_iter(skeleton.rest_world().iter().map(|it| turn * it.translation));
        let mut lows = Vec::from_iter(positions.iter().map(|it| it.y));
        for mesh in meshes {
            for ((&position, joints), weights) in mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights) {
                for (&joint, _) in joints.iter().zip(weights).filter(|it| *it.1 > 0.5) {
                    if let Some(low) = lows.get_mut(usize::from(joint)) {
                        *low = low.min((turn * position).y);
                    }
                }
            }
        }
        let names = Vec::from_iter(skeleton.joints.iter().map(|joint| Name::new(&joint.name)));
        let centres = skin_centres(count, meshes);
        let has_skin = centres.iter().any(Option::is_some);
        let mut is_body = vec![false; count];
        for (joint, own) in skeleton.joints.iter().enumerate() {
            let is_tip = own
                .parent
                .is_some_and(|it| centres[it].is_some() && skeleton.joints[it].parent.is_some());
            if centres[joint].is_some() || !names[joint].is_machinery() && (is_tip || !has_skin) {
                skeleton
                    .ancestors(joint)
                    .chain([joint])
                    .for_each(|it| is_body[it] = true);
            }
        }
        let body = Vec::from_iter((0..count).filter(|&it| is_body[it]));
        // A root bone may be anywhere.
        let shaping = || body.iter().copied().filter(|&it| skeleton.joints[it].parent.is_some());
        let bounds = |(low, high): (Vec3, Vec3), joint: usize| (low.min(positions[joint]), high.max(positions[joint]));
        let (low, high) = shaping().fold((Vec3::MAX, Vec3::MIN), bounds);
        let floor = shaping().map(|it| lows[it]).fold(f32::MAX, f32::min);
        let origin = low.midpoint(high).with_y(floor);
        positions.iter_mut().for_each(|it| *it -= origin);
        lows.iter_mut().for_each(|it| *it -= floor);
        let mut survey = Self {
            parents: skeleton.joints.iter().map(|joint| joint.parent).collect(),
            names,
            positions,
            lows,
            body,
            partners: vec![None; count],
            extent: (high - low).max_element(),
        };
        survey.hang_feet();
        survey.pair();
        survey
    }

    /// From the joint's root down to the joint itself.
    fn path(&self, joint: usize) -> Vec<usize> {
        let mut path = Vec::from_iter(std::iter::successors(Some(joint), |&it| self.parents[it]));
        path.reverse();
        path
    }

    /// How many joints two paths begin with alike.
    fn shared(&self, a: usize, b: usize) -> usize {
        std::iter::zip(self.path(a), self.path(b))
            .take_while(|(a, b)| a == b)
            .count()
    }

    fn length(&self, chain: &[usize]) -> f32 {
        chain
            .windows(2)
            .map(|it| self.positions[it[0]].distance(self.positions[it[1]]))
            .sum()
    }

    fn children(&self, joint: usize) -> impl Iterator<Item = usize> {
        self.body
            .iter()
            .copied()
            .filter(move |&it| self.parents[it] == Some(joint))
    }

    fn leaves(&self) -> impl Iterator<Item = usize> {
        self.body
            .iter()
            .copied()
            .filter(|&it| self.children(it).next().is_none())
    }

    fn is_aside(&self, joint: usize) -> bool {
        self.positions[joint].x.abs() > MIDLINE * self.extent
    }

    /// Rigs made for IK hang each foot from the root.
    fn hang_feet(&mut self) {
        let is_loose = |joint: usize| {
            let is_top = self.parents[joint].is_none_or(|parent| self.parents[parent].is_none());
            is_top
                && self.is_aside(joint)
                && self.positions[joint].y < 0.1 * self.extent
                && self.children(joint).count() < 2
        };
        let feet = Vec::from_iter(self.body.iter().copied().filter(|&it| is_loose(it)));
        let ends = Vec::from_iter(
            self.leaves()
                .filter(|&leaf| self.path(leaf).iter().all(|it| !feet.contains(it))),
        );
        for foot in feet {
            let nearest = least(ends.iter().copied(), |&it| {
                self.positions[it].distance(self.positions[foot])
            });
            let is_at_foot = |end: usize| self.positions[end].distance(self.positions[foot]) < MIRRORED * self.extent;
            // A shin's tip is where its foot is, and no link of the leg.
            let shin = nearest.and_then(|end| if is_at_foot(end) { self.parents[end] } else { Some(end) });
            if shin != nearest {
                self.body.retain(|&it| Some(it) != nearest);
            }
            self.parents[foot] = shin.or(self.parents[foot]);
        }
    }

    fn pair(&mut self) {
        let depths = Vec::from_iter((0..self.parents.len()).map(|it| self.path(it).len()));
        let aside = Vec::from_iter(self.body.iter().copied().filter(|&it| self.is_aside(it)));
        for &left in aside.iter().filter(|&&it| self.positions[it].x > 0.0) {
            let miss = |&it: &usize| self.positions[it].distance(self.positions[left] * Vec3::new(-1.0, 1.0, 1.0));
            let is_like = |it: &usize| {
                self.positions[*it].x < 0.0 && depths[*it] == depths[left] && miss(it) < MIRRORED * self.extent
            };
            if let Some(right) = least(aside.iter().copied().filter(is_like), miss) {
                self.partners[left] = Some(right);
                self.partners[right] = Some(left);
            }
        }
    }

    /// How well the rig fits being symmetric about x = 0, and then facing +Z.
    fn merit(&self) -> f32 {
        let fits = |&&it: &&usize| self.partners[it].is_some() || !self.is_aside(it);
        let named = |joint: usize| {
            let (name, at) = (&self.names[joint], self.positions[joint]);
            let end = f32::from(name.has(&["head", "neck", "jaw"])) - f32::from(name.has(&["tail"]));
            end * at.z.signum() + name.side().map_or(0.0, Side::sign) * at.x.signum()
        };
        let named: f32 = self.body.iter().map(|&it| named(it)).sum();
        // Ears, eyes and jaws fork from the front end, and a tail is a single chain.
        let is_small = |&leaf: &usize| self.lows[leaf] > 0.1 * self.extent;
        let forks: f32 = self
            .leaves()
            .filter(is_small)
            .map(|it| self.positions[it].z / self.extent)
            .sum();
        // Where neither end forks, the head is the one that is carried higher.
        let midline = self.leaves().filter(|&it| !self.is_aside(it));
        let ends = Vec::from_iter(midline.map(|it| self.positions[it] / self.extent));
        let level = ends.iter().map(|it| it.y).sum::<f32>() / ends.len().max(1) as f32;
        let rise: f32 = ends.iter().map(|it| (it.y - level) * it.z.signum()).sum();
        let symmetric = self.body.iter().filter(fits).count() as f32 / self.body.len() as f32;
        symmetric + 0.05 * (named + 0.5 * (forks + rise).tanh()).tanh()
    }

    /// Each left limb from where it parts from its right one, to its farthest tip.
    fn limbs(&self) -> Vec<Pair> {
        let of_leaf = |leaf: usize| {
            let partner = self.partners[leaf].filter(|_| self.positions[leaf].x > 0.0)?;
            let shared = self.shared(leaf, partner);
            Some([leaf, partner].map(|it| self.path(it).split_off(shared)))
        };
        let mut found: Vec<Pair> = self.leaves().filter_map(of_leaf).collect();
        found.sort_by(|a, b| self.length(&b[0]).total_cmp(&self.length(&a[0])));
        let mut limbs: Vec<Pair> = Vec::new();
        for pair in found {
            let common = |other: &Pair| std::iter::zip(&other[0], &pair[0]).take_while(|(a, b)| a == b).count();
            let common = limbs.iter().map(common).max().unwrap_or(0);
            // Toes and feathers share most of the way out. A spider's legs share only the bone that they hang from.
            if self.length(&pair[0][..common]) < STUB * self.length(&pair[0]) {
                limbs.push(pair);
            }
        }
        let is_shared = |joint: &usize| limbs.iter().filter(|pair| pair[0].contains(joint)).count() > 1;
        let own = |pair: &Pair| {
            let skipped = pair[0]
                .iter()
                .take_while(|it| is_shared(it) || !self.is_aside(**it))
                .count();
            pair.each_ref().map(|chain| chain[skipped..].to_vec())
        };
        limbs.iter().map(own).filter(|pair| pair[0].len() >= 2).collect()
    }

    /// A limb from its hip to the joint that it stands on.
    fn leg(&self, limb: &Pair) -> Pair {
        let chain = &limb[0];
        let length = self.length(chain);
        let in_foot = chain
            .iter()
            .rev()
            .take_while(|&&it| self.positions[it].y < IN_FOOT * length);
        let end = (chain.len() + 1 - in_foot.count().max(1)).max(3).min(chain.len());
        let bone = |at: usize| self.positions[chain[at + 1]] - self.positions[chain[at]];
        let drop = |at: usize| -bone(at).normalize_or_zero().y;
        let is_girdle = |&at: &usize| {
            let is_blade = end - at > 4 && drop(at) < 0.7 && drop(at + 1) > 0.7;
            end - at > 3 && (is_blade || bone(at).length() < STUB * length || self.names[chain[at]].has(GIRDLE))
        };
        let start = (0..end).take_while(is_girdle).count();
        limb.each_ref().map(|chain| chain[start..end].to_vec())
    }

    fn creature(&self) -> Option<Creature> {
        let limbs = self.limbs();
        let stands = |pair: &&Pair| {
            let low = pair[0].iter().map(|&it| self.lows[it]).fold(f32::MAX, f32::min);
            low < STANDING * self.length(&pair[0]) && self.positions[pair[0][0]].y > low
        };
        let longest = limbs
            .iter()
            .filter(stands)
            .map(|it| self.length(&it[0]))
            .fold(0.0, f32::max);
        let is_long = |pair: &&Pair| self.length(&pair[0]) > (SHORTEST_LIMB * longest).max(0.08 * self.extent);
        let (legs, others): (Vec<&Pair>, Vec<&Pair>) = limbs.iter().filter(is_long).partition(stands);
        let mut legs = Vec::from_iter(legs.into_iter().map(|it| self.leg(it)));
        let ahead = |pair: &Pair| pair[0].iter().map(|&it| self.positions[it].z).sum::<f32>() / pair[0].len() as f32;
        legs.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));

        let midline = || {
            self.body
                .iter()
                .copied()
                .filter(|&it| self.partners[it].is_none() && self.parents[it].is_some())
        };
        let snout = least(midline(), |&it| -self.positions[it].z - 0.5 * self.positions[it].y)?;
        let rear = least(midline(), |&it| self.positions[it].z)?;
        let front = self.path(snout);
        let forks = || legs.iter().map(|leg| self.shared(leg[0][0], snout));
        let hips_at = forks().chain([self.shared(rear, snout)]).min()?.checked_sub(1)?;
        let head_at = self.head_in(&front, forks().max().unwrap_or(0).max(hips_at + 1))?;
        let is_wing = |pair: &&Pair| (hips_at + 1..=head_at).contains(&self.shared(pair[0][0], snout));
        let mut wings = Vec::from_iter(others.into_iter().filter(is_wing).cloned());
        wings.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
        let tail_at = legs.iter().map(|leg| self.shared(leg[0][0], rear));
        let creature = Creature {
            root: front[..hips_at].first().copied(),
            hips: front[hips_at],
            spine: front[hips_at + 1..head_at].to_vec(),
            head: front[head_at],
            tail: self
                .path(rear)
                .split_off(tail_at.fold(self.shared(rear, snout), usize::max)),
            legs,
            wings,
        };
        // A person with a part missing is better told so.
        let trunk = self.positions[creature.head] - self.positions[creature.hips];
        let is_level = trunk.z > 0.7 * trunk.y.abs();
        let is_animal = match creature.legs.len() {
            0 => {
                is_level && creature.spine.len() + creature.tail.len() >= 5 && self.names[creature.head].has(&["head"])
            }
            1 => is_level || creature.tail.len() > 2,
            _ => is_level || !creature.tail.is_empty(),
        };
        is_animal.then_some(creature)
    }

    /// Which joint of the way to the snout is the skull. It is none before `first`.
    fn head_in(&self, front: &[usize], first: usize) -> Option<usize> {
        let last = front.len() - 1;
        let named = (first..=last).find(|&at| self.names[front[at]].has(&["head", "skull"]));
        let forked = || (first..=last).find(|&at| self.children(front[at]).count() > 1);
        let before_tip = (first <= last).then(|| last.saturating_sub(1).max(first));
        named.or_else(forked).or(before_tip)
    }
}
