//! A creature measured for moving its feet.

use glam::{Quat, Vec3};

use super::hide::Hide;
use crate::body::Carriers;
use crate::ik::two_bone;
use crate::{BodyPlan, Character, Creature, Transform};

/// The share of its full length to which a leg is straightened. Nearer to straight, its knee would snap.
const MAX_EXTENSION: f32 = 0.98;

/// What has to move when a joint's skin is under the floor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Region {
    Trunk,
    /// Of this leg, from its third joint down.
    Paw(usize),
    /// This joint of a tail, a wing or a neck.
    Loose(usize),
}

pub(crate) struct Animal<'a> {
    pub plan: BodyPlan,
    pub carriers: Carriers<'a>,
    pub(super) hide: Hide,
    pub(super) regions: Vec<Region>,
    /// The chains that give way to the floor.
    pub(super) loose: Vec<Vec<usize>>,
    pub(super) rest: Vec<Transform>,
    pub(super) has_wings: bool,
}

impl<'a> Animal<'a> {
    /// `None` for a character that is no creature.
    pub fn of(character: &'a Character) -> Option<Self> {
        let creature = character.creature.as_ref()?;
        let plan = character.body_plan().ok()?;
        let carriers = Carriers::new(character);
        let mut loose = vec![creature.tail.clone(), neck(creature, &plan)];
        loose.extend(creature.wings.concat());
        let mut regions = vec![Region::Trunk; carriers.of.len()];
        let mut in_body = vec![false; regions.len()];
        for &joint in &carriers.order {
            let paw = plan.legs.iter().position(|leg| leg[2.min(leg.len() - 1)] == joint);
            let bends = loose
                .iter()
                .flatten()
                .any(|&it| it == joint)
                .then_some(Region::Loose(joint));
            let inherited = carriers.of[joint].map_or(Region::Trunk, |it| regions[it]);
            regions[joint] = paw.map(Region::Paw).or(bends).unwrap_or(inherited);
            in_body[joint] =
                joint == plan.hips || character.skeleton.joints[joint].parent.is_some_and(|it| in_body[it]);
        }
        let joints = (0..regions.len()).filter(|it| in_body[*it] || plan.joints.contains(it));
        Some(Self {
            hide: Hide::new(character, joints),
            rest: character.skeleton.rest_world(),
            has_wings: !creature.wings.is_empty(),
            plan,
            carriers,
            regions,
            loose,
        })
    }

    /// The height of a region, from [`Hide::lows`].
    pub(super) fn low(&self, lows: &[f32], region: Region) -> f32 {
        let own = lows.iter().zip(&self.regions).filter(|it| *it.1 == region);
        own.map(|it| *it.0).fold(f32::MAX, f32::min)
    }

    /// The height of one leg's paw. With no skin of its own, it is as far below its foot as the floor is at rest.
    pub(super) fn sole(&self, lows: &[f32], pose_world: &[Transform], leg: usize) -> f32 {
        let foot = self.foot(leg);
        let of_skin = Some(self.low(lows, Region::Paw(leg))).filter(|&it| it < f32::MAX);
        of_skin.unwrap_or(pose_world[foot].translation.y - self.rest[foot].translation.y)
    }

    /// The height of the lowest point of the whole body.
    pub fn lowest(&self, pose_world: &[Transform]) -> f32 {
        self.hide.lows(pose_world).into_iter().fold(f32::MAX, f32::min)
    }

    pub(super) fn foot(&self, leg: usize) -> usize {
        self.plan.legs[leg][self.plan.legs[leg].len() - 1]
    }

    /// How far the hip must sink for a foot to be shifted with no straighter a leg than is safe, or than it has.
    pub(super) fn sinking(&self, pose_world: &[Transform], leg: usize, shift: Vec3) -> f32 {
        let Some(joints) = self.plan.legs[leg].first_chunk::<3>() else {
            return 0.0;
        };
        let [hip, knee, ankle] = joints.map(|joint| pose_world[joint].translation);
        let reach = (MAX_EXTENSION * (hip.distance(knee) + knee.distance(ankle))).max(hip.distance(ankle));
        let span = hip - ankle - shift;
        let height = (reach * reach - span.with_y(0.0).length_squared()).max(0.0).sqrt();
        (span.y - height).max(0.0)
    }

    /// Shifts a foot of a carried pose, and bends its leg to follow. The paw keeps its angle. Returns the metres missed.
    pub fn move_foot(&self, pose: &mut [Transform], world: &mut [Transform], leg: usize, shift: Vec3) -> f32 {
        let foot = self.foot(leg);
        let goal = world[foot].translation + shift;
        let Some(&joints @ [hip, knee, ankle]) = self.plan.legs[leg].first_chunk::<3>() else {
            // A peg can only be pushed.
            let hip = self.plan.legs[leg][0];
            let above = self.carriers.of[hip].map_or(Quat::IDENTITY, |it| world[it].rotation);
            pose[hip].translation += above.conjugate() * shift;
            self.carriers.set_rotations(pose, world, &[]);
            return 0.0;
        };
        let [top, middle, end] = joints.map(|joint| self.rest[joint].translation);
        let at_rest = (middle - top)
            .normalize_or_zero()
            .cross((end - middle).normalize_or_zero());
        let at_rest = if at_rest.length() > 0.05 {
            at_rest.normalize()
        } else {
            Vec3::X
        };
        let hinge = world[hip].rotation * self.rest[hip].rotation.conjugate() * at_rest;
        let places = joints.map(|joint| world[joint].translation);
        let turns = two_bone(places, places[2] + shift, hinge);
        let turned = [(hip, turns.upper), (knee, turns.lower), (ankle, Quat::IDENTITY)];
        let rotations = turned.map(|(joint, turn)| (joint, turn * world[joint].rotation));
        self.carriers.set_rotations(pose, world, &rotations);
        if turns.residual > 1e-5 && foot != ankle {
            // The third segment reaches for what the first two cannot.
            let places = [hip, ankle, foot].map(|joint| world[joint].translation);
            let own = (places[1] - places[0]).cross(places[2] - places[1]).normalize_or(hinge);
            let turns = two_bone(places, goal, own);
            let turned = [(hip, turns.upper), (ankle, turns.lower), (foot, Quat::IDENTITY)];
            let rotations = turned.map(|(joint, turn)| (joint, turn * world[joint].rotation));
            self.carriers.set_rotations(pose, world, &rotations);
        }
        world[foot].translation.distance(goal)
    }
}

/// The head, and the spine beyond the last limb.
fn neck(creature: &Creature, plan: &BodyPlan) -> Vec<usize> {
    let is_limb = |joint: usize| {
        creature
            .legs
            .iter()
            .chain(&creature.wings)
            .flatten()
            .any(|it| it[0] == joint)
    };
    let carries_limb = |joint: &usize| plan.links.iter().any(|link| link.1 == *joint && is_limb(link.0));
    let free = creature.spine.iter().rposition(carries_limb).map_or(0, |at| at + 1);
    [&creature.spine[free..], &[creature.head]].concat()
}
