//! A humanoid character measured for the kernels that move its body.

mod carriers;
mod collision;
mod level;
mod palm;
mod shape;
mod sole;
mod touch;
mod volume;

pub use carriers::Carriers;
pub use collision::CollisionPoints;
use glam::{Quat, Vec3};
pub use palm::Palm;
pub use shape::Shape;
pub use sole::{FootPose, Sole};
pub use touch::Touch;
pub use volume::{ArmPart, ArmPoint, Hull, Volume};

use crate::fk::Branch;
use crate::rotation::{angle_between, arc};
use crate::smooth::ease;
use crate::{BodyPlan, Character, Clip, Humanoid, NotHumanoid, Side, Skeleton, Transform};

/// A humanoid with its proportions, joint axes and outer shape.
pub struct Body<'a> {
    /// Its joints.
    pub skeleton: &'a Skeleton,
    /// Which joint is which part.
    pub humanoid: &'a Humanoid,
    /// What it has in common with any body.
    pub plan: BodyPlan,
    /// Its anatomical hierarchy.
    pub carriers: Carriers<'a>,
    /// The legs and the base of the spine.
    pub legs: Branch,
    /// Those, and all that moves the trunk's shape.
    pub trunk: Branch,
    /// The standing pose in world space, with both feet flat.
    pub rest: Vec<Transform>,
    /// Thigh plus shin, in metres.
    pub leg_length: f32,
    /// Left, then right.
    pub soles: [Sole; 2],
    /// Its surface above the ankles.
    pub shape: Shape,
    /// What turns each foot of the skeleton's rest pose flat.
    pub levels: [Quat; 2],
}

impl<'a> Body<'a> {
    /// Measures a character whose rest pose has flat feet.
    pub fn new(character: &'a Character) -> Result<Self, NotHumanoid> {
        Self::levelled(character, [Quat::IDENTITY; 2])
    }

    /// The clip's own body. A bare skeleton's rest pose seldom has flat feet, so they are read from the motion.
    pub fn of_clip(clip: &'a Clip) -> Result<Self, NotHumanoid> {
        let about = |error: NotHumanoid| error.about("the clip's rig");
        let humanoid = clip.character.require_humanoid().map_err(about)?;
        let is_bare = clip.character.appearance.meshes.is_empty();
        let levels = if is_bare {
            level::flat_feet(clip, humanoid)
        } else {
            [Quat::IDENTITY; 2]
        };
        Self::levelled(&clip.character, levels).map_err(about)
    }

    /// Measures a character whose feet these turns make flat.
    pub fn levelled(character: &'a Character, levels: [Quat; 2]) -> Result<Self, NotHumanoid> {
        let skeleton = &character.skeleton;
        let humanoid = character.require_humanoid()?;
        let carriers = Carriers::new(character);
        let mut rest = skeleton.rest_world();
        let leg_length = humanoid.leg_length(&rest);
        if !leg_length.is_normal() {
            return Err(NotHumanoid::new("its legs have no length"));
        }
        let skin = shape::Skin::new(character, humanoid, &carriers);
        let soles = [0, 1].map(|side| Sole::new(skeleton, &humanoid.legs[side], &skin, levels[side], leg_length));
        let shape = Shape::new(&skin, humanoid, &rest, leg_length);
        let mut carried = skeleton.rest_local();
        carriers.carry(&mut carried);
        let feet = [0, 1].map(|side| {
            (
                humanoid.legs[side].foot,
                levels[side] * rest[humanoid.legs[side].foot].rotation,
            )
        });
        carriers.set_rotations(&mut carried, &mut rest, &feet);
        let limbs = humanoid
            .legs
            .iter()
            .flat_map(|leg| leg.joints().into_iter().chain(leg.toes));
        let low = limbs.chain([humanoid.hips]).chain(humanoid.spine.first().copied());
        let legs = carriers.branch(low.clone());
        let trunk = carriers.branch(low.chain(shape.trunk.joints()));
        Ok(Self {
            skeleton,
            humanoid,
            plan: BodyPlan::of_humanoid(humanoid, skeleton),
            carriers,
            legs,
            trunk,
            rest,
            leg_length,
            soles,
            shape,
            levels,
        })
    }

    /// How much larger this body is than an adult's. Thresholds in metres are multiplied by it.
    pub fn size(&self) -> f32 {
        self.plan.size()
    }

    /// A joint's rotation away from rest, in world space.
    pub fn turn(&self, pose_world: &[Transform], joint: usize) -> Quat {
        pose_world[joint].rotation * self.rest[joint].rotation.conjugate()
    }

    /// From one joint to another at rest.
    pub fn bone(&self, from: usize, to: usize) -> Vec3 {
        self.rest[to].translation - self.rest[from].translation
    }

    /// The axis about which a positive turn flexes the elbow at rest.
    pub fn elbow_hinge(&self, side: Side) -> Vec3 {
        let arm = &self.humanoid.arms[side as usize];
        let from_t_pose = arc(Vec3::X * side.sign(), self.bone(arm.upper, arm.lower));
        self.hinge(arm.joints(), from_t_pose * Vec3::NEG_Y * side.sign())
    }

    /// The axis about which a positive turn flexes the knee at rest.
    pub fn knee_hinge(&self, side: Side) -> Vec3 {
        let leg = &self.humanoid.legs[side as usize];
        // Toes that point out do so partly from the hip and partly from the ankle.
        let outwards = Quat::from_rotation_y(0.5 * self.soles[side as usize].yaw);
        self.hinge(
            leg.joints(),
            arc(Vec3::NEG_Y, self.bone(leg.upper, leg.lower)) * outwards * Vec3::X,
        )
    }

    /// A clearly bent limb shows its own hinge. A nearly straight one has the usual hinge.
    fn hinge(&self, [upper, lower, end]: [usize; 3], usual: Vec3) -> Vec3 {
        let upper = self.bone(upper, lower);
        let lower = self.bone(lower, end);
        let own = upper.cross(lower).normalize_or(usual);
        let trust = ease((angle_between(upper, lower).to_degrees() - 15.0) / 20.0);
        usual
            .lerp(if own.dot(usual) < -0.5 { usual } else { own }, trust)
            .normalize_or(usual)
    }

    /// Where one foot is in a world pose.
    pub fn foot_pose(&self, pose_world: &[Transform], side: usize) -> FootPose {
        let leg = &self.humanoid.legs[side];
        let toes = leg.toes.filter(|_| self.soles[side].bends).unwrap_or(leg.foot);
        FootPose {
            ankle: pose_world[leg.foot].translation,
            turn: self.turn(pose_world, leg.foot),
            toe_turn: self.turn(pose_world, toes),
            shin_turn: self.turn(pose_world, leg.lower),
        }
    }

    /// For each foot, the height of its heel or its ball, whichever is lower.
    pub fn tread_heights(&self, pose_world: &[Transform]) -> [f32; 2] {
        [0, 1].map(|side| {
            let sole = &self.soles[side];
            let foot = self.foot_pose(pose_world, side);
            // A foot that is not sole down rests on whatever is lowest.
            let upright = ease(((foot.turn * Vec3::Y).y - 0.1) / 0.4);
            let tread = sole.heel_world(&foot).y.min(sole.ball_height(&foot));
            if upright < 1.0 {
                upright * tread + (1.0 - upright) * sole.lowest(&foot)
            } else {
                tread
            }
        })
    }

    /// Changes every frame as a carried pose, given with its world pose.
    pub fn edit(&self, clip: &mut Clip, mut change: impl FnMut(usize, &mut [Transform], &mut [Transform])) {
        for (frame, pose) in clip.poses_mut().enumerate() {
            self.carriers.carry(pose);
            let mut world = self.carriers.to_world(pose);
            change(frame, pose, &mut world);
            self.carriers.release(pose);
        }
    }

    /// The height of the lowest point of the whole body.
    pub fn lowest(&self, pose_world: &[Transform]) -> f32 {
        let feet = (0..2).map(|side| self.soles[side].lowest(&self.foot_pose(pose_world, side)));
        feet.fold(
            self.shape
                .trunk
                .lowest(pose_world)
                .min(self.shape.lowest_arm(pose_world)),
            f32::min,
        )
    }

    /// Half way between the two hip joints, which rigs place more alike than they do the pelvis bone.
    pub fn hip_centre(&self, pose_world: &[Transform]) -> Vec3 {
        let [left, right] = self
            .humanoid
            .legs
            .each_ref()
            .map(|leg| pose_world[leg.upper].translation);
        left.midpoint(right)
    }
}

/// Whether the clip's root bone moves or turns.
pub fn has_root_motion(clip: &Clip) -> bool {
    let Some(root) = clip.character.root() else {
        return false;
    };
    let at = |pose| clip.character.skeleton.joint_world(pose, root);
    let first = at(clip.pose(0));
    clip.poses().map(at).any(|now| {
        now.translation.distance(first.translation) > 1e-4
            || crate::rotation::log(now.rotation * first.rotation.conjugate()).length() > 1e-3
    })
}
