//! Playing a clip on another body.
//!
//! Everything here is a *turn*: a joint's world rotation times the inverse of its world rest rotation. Turns do not
//! depend on bone axes, so they carry over from one rig to another once the two rest poses are aligned.

mod column;
mod creature;
mod hand;
mod limb;
mod same_rig;
mod twist;

use std::sync::Arc;

use glam::{Quat, Vec3};

pub(crate) use self::same_rig::is_still;
use crate::body::{Body, has_root_motion};
use crate::clearance::find_self_contacts;
use crate::fk::Branch;
use crate::humanoid::Follower;
use crate::rotation::twist_angle;
use crate::smooth::{ease, gaussian};
use crate::{Character, Clip, NotHumanoid, Side, Transform, contact, guide};

/// Seconds over which the height correction is blurred, to hide the change from one support to the next.
const HEIGHT_BLUR_SECONDS: f32 = 0.04;

/// The turn of each target joint. `None` stays at rest on its carrier.
type Turns = [Option<Quat>];

/// What [`retarget`] multiplies distances along the ground by: the ratio of the two leg lengths.
pub fn travel_scale(from: &Character, to: &Character) -> Result<f32, NotHumanoid> {
    Ok(to.body_plan()?.leg_length / from.body_plan()?.leg_length)
}

/// The clip on another character, with the same heading, contacts and beats. A clip with no contact labels gains them.
///
/// Limbs point where the source's do. The point between the hip joints has its x and z multiplied by
/// [`travel_scale`], and its height set so that whatever supported the source on y = 0 supports the target.
/// Up to the end of the last guide that names a place in the shot, the hips keep their x and z instead.
pub fn retarget(clip: &Clip, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
    let is_own = clip.character.skeleton == character.skeleton && clip.character.humanoid == character.humanoid;
    let is_keyed = |it: &Follower| !is_still(clip, it.joint);
    if is_own && character.humanoid.iter().flat_map(|it| &it.attached).all(is_keyed) {
        return Ok(Clip {
            character: character.clone(),
            ..clip.clone()
        });
    }
    if clip.character.creature.is_some() || character.creature.is_some() {
        return creature::retarget(clip, character);
    }
    if let Some(copy) = same_rig::copied(clip, character) {
        return Ok(copy);
    }
    retarget_body(clip, &Body::of_clip(clip)?, character)
}

/// As [`retarget`], with the hands that rest on the source's own body marked, for Contact to keep them there.
pub fn retarget_with_self_contacts(clip: &Clip, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
    let mut retargeted = retarget(clip, character)?;
    let is_new_body = retargeted.locals != clip.locals && !character.appearance.meshes.is_empty();
    if is_new_body && character.humanoid.is_some() && clip.marks.self_contacts.is_empty() {
        retargeted.marks.self_contacts = find_self_contacts(clip, &Body::of_clip(clip)?);
    }
    Ok(retargeted)
}

/// [`retarget`], for a clip whose body has been measured.
pub(crate) fn retarget_body(clip: &Clip, source: &Body, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
    let target = Body::new(character).map_err(|error| error.about("the character"))?;
    let transfer = Transfer::new(clip, source, &target);
    let joints = target.rest.len();
    let mut retargeted = Clip {
        character: character.clone(),
        // Other proportions make feet slide, so contacts are far easier to see on the source.
        contacts: Some(clip.contacts.clone().unwrap_or_else(|| contact::detect(clip, source))),
        ..clip.with_locals(bytemuck::zeroed_vec(clip.frame_count() * joints))
    };
    let every_joint = Branch::local(source.skeleton, 0..source.rest.len());
    let solve = |frame: usize, carried: &mut [Transform], mut rolls: twist::Rolls| {
        let source_world = every_joint.to_world(clip.pose(frame));
        transfer.pose(&source_world, carried, &mut rolls);
        (transfer.lift(&source_world, carried), rolls)
    };
    // A frame seldom depends on the one before, so each is solved alone, and those that do are solved again.
    let alone = retargeted.edit_poses(|frame, pose| solve(frame, pose, Default::default()));
    let mut lifts = Vec::with_capacity(alone.len());
    let mut previous = twist::Rolls::default();
    for (frame, (pose, alone)) in retargeted.poses_mut().zip(alone).enumerate() {
        let lift;
        (lift, previous) = if twist::follows(&previous, &alone.1) {
            alone
        } else {
            solve(frame, pose, previous)
        };
        lifts.push(lift);
    }
    let lifts = gaussian(&lifts, HEIGHT_BLUR_SECONDS * clip.fps as f32);
    retargeted.edit_poses(|frame, pose| {
        pose[target.humanoid.hips].translation.y += lifts[frame];
        target.carriers.release(pose);
    });
    guide::hold_places(source, clip, &target, &mut retargeted);
    Ok(retargeted)
}

/// What is worked out once for a pair of bodies.
struct Transfer<'a> {
    source: &'a Body<'a>,
    target: &'a Body<'a>,
    scale: f32,
    fps: f32,
    column: Vec<column::Blend>,
    limbs: Vec<limb::Limb>,
    hands: [hand::Hand; 2],
    twists: Vec<twist::Segment>,
    /// The source's and the target's root bones, if the source's carries travel.
    roots: Option<(usize, usize)>,
    /// With any fingers that keep one pose in it.
    rest_carried: Vec<Transform>,
    /// The target joints that take a turn.
    turned: Branch,
}

impl<'a> Transfer<'a> {
    fn new(clip: &Clip, source: &'a Body, target: &'a Body) -> Self {
        let mut rest_carried = target.skeleton.rest_local();
        target.carriers.carry(&mut rest_carried);
        target
            .humanoid
            .ik
            .iter()
            .for_each(|follower| rest_carried[follower.joint] = Transform::IDENTITY);
        let mut transfer = Self {
            source,
            target,
            scale: target.leg_length / source.leg_length,
            fps: clip.fps as f32,
            column: column::blends(source, target),
            limbs: Side::BOTH
                .into_iter()
                .flat_map(|side| limb::Limb::arm_and_leg(source, target, side))
                .collect(),
            hands: Side::BOTH.map(|side| hand::Hand::new(clip, source, target, side)),
            twists: twist::segments(source, target),
            roots: source
                .humanoid
                .root
                .zip(target.humanoid.root)
                .filter(|_| has_root_motion(clip)),
            rest_carried,
            turned: target.carriers.branch(0..target.rest.len()),
        };
        let mut carried = transfer.rest_carried.clone();
        transfer.pose(&source.rest, &mut carried, &mut Default::default());
        for finger in transfer.hands.iter_mut().flat_map(hand::Hand::take_still_fingers) {
            transfer.rest_carried[finger] = carried[finger];
        }
        let turns = transfer.turns(&source.rest, &mut Default::default());
        transfer.turned = target
            .carriers
            .branch((0..turns.len()).filter(|&joint| turns[joint].is_some()));
        transfer
    }

    fn turns(&self, source_world: &[Transform], rolls: &mut twist::Rolls) -> Vec<Option<Quat>> {
        let source = self.source;
        let mut turns = vec![None; self.target.rest.len()];
        self.column
            .iter()
            .for_each(|blend| blend.apply(source, source_world, &mut turns));
        self.limbs
            .iter()
            .for_each(|limb| limb.apply(source, source_world, &mut turns));
        self.hands
            .iter()
            .for_each(|hand| hand.apply(source, source_world, &mut turns));
        twist::spread(&self.twists, &mut turns, rolls, self.fps);
        turns
    }

    /// Makes the target's carried pose, with the hips at the source's scaled height.
    fn pose(&self, source_world: &[Transform], carried: &mut [Transform], rolls: &mut twist::Rolls) {
        let source = self.source;
        let target = self.target;
        let turns = self.turns(source_world, rolls);
        carried.copy_from_slice(&self.rest_carried);
        let mut rotations_world = vec![Quat::IDENTITY; carried.len()];
        for &(joint, carrier) in self.turned.links() {
            let carrier = carrier.map_or(Quat::IDENTITY, |carrier| rotations_world[carrier]);
            rotations_world[joint] = match turns[joint] {
                Some(turn) => {
                    let rotation = turn * target.rest[joint].rotation;
                    carried[joint].rotation = (carrier.conjugate() * rotation).normalize();
                    rotation
                }
                None => carrier * carried[joint].rotation,
            };
        }
        let hip_centre = target.hip_centre(&target.legs.to_world(carried));
        carried[target.humanoid.hips].translation += source.hip_centre(source_world) * self.scale - hip_centre;
        if let Some((from, to)) = self.roots {
            let heading = Quat::from_rotation_y(twist_angle(source.turn(source_world, from), Vec3::Y));
            let travel = (source_world[from].translation - source.rest[from].translation) * self.scale;
            let root = Transform::new(target.rest[to].translation + travel, heading * target.rest[to].rotation);
            carried[to] = target.carriers.of[to].map_or(root, |parent| target.rest[parent].inverse() * root);
        }
    }

    /// How far to raise the target so that its lowest point is as far from the floor as the source's.
    fn lift(&self, source_world: &[Transform], carried: &[Transform]) -> f32 {
        let source = self.source;
        let target = self.target;
        let target_world = &target.trunk.to_world(carried);
        // A bare skeleton's flesh is a guess, so whatever comes near the floor is taken to lie on it.
        let doubt = if source.shape.is_measured {
            0.0
        } else {
            0.06 * source.size()
        };
        let settled = |height: f32| height - height.clamp(0.0, doubt);
        let from_feet = source.tread_heights(source_world);
        let to_feet = target.tread_heights(target_world);
        let lower_foot = from_feet[0].min(from_feet[1]);
        // The foot that bears the weight decides, even if larger toes on the other one then brush the floor.
        let on_right = ease(0.5 + (from_feet[0] - from_feet[1]) / (0.04 * source.size()));
        let on_feet = [(0, 1.0 - on_right), (1, on_right)]
            .map(|(side, share)| share * (from_feet[side] * self.scale - to_feet[side]));
        // A cartoon's head or cape may sink into the floor, which is no reason for the target to.
        let from_trunk = settled(source.shape.trunk.lowest(source_world)).max(lower_foot.min(0.0));
        let from_body = from_trunk.min(lower_foot);
        let feet_clear = on_feet[0] + on_feet[1] - (lower_foot - from_body) * self.scale;
        let (to_trunk, _) = target
            .shape
            .trunk
            .lowest_under(from_body * self.scale - feet_clear, target_world);
        let on_body = feet_clear.max(from_body * self.scale - to_trunk);
        // Long arms must not lift a crouch off its feet, so hands count only once they alone can be the support.
        let from_arms = source.shape.lowest_arm(source_world);
        let hands_alone = ease((from_body - from_arms.max(0.0)) / (0.15 * source.size()) - 0.3);
        if hands_alone == 0.0 {
            return on_body;
        }
        let to_arms = target.shape.lowest_arm(&target.carriers.to_world(carried));
        let on_hands = settled(from_arms).max(lower_foot.min(0.0)) * self.scale - to_arms;
        on_body + hands_alone * (on_hands - on_body)
    }
}
