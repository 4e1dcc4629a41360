//! A T-pose for a rig that has no standing pose, built from its motion.
//!
//! Bone offsets say where each bone points but not how it is rolled. The motion says that: knees and elbows bend
//! about their hinges, planted feet are flat, and a standing body holds its spine and head in a neutral way.

use glam::{Quat, Vec3, Vec4};
use kinegraph_motion::rotation::{arc, basis};
use kinegraph_motion::{Humanoid, Side, Skeleton, Transform};

use super::body::Body;
use crate::raw::Raw;

/// A local pose, standing along +Y and facing +Z. The motion must already be Y up.
pub(super) fn t_pose(raw: &Raw, humanoid: &Humanoid) -> Vec<Transform> {
    let skeleton = &raw.skeleton;
    let mut frames: Vec<_> = raw.sampled_poses(400).map(|pose| skeleton.to_world(pose)).collect();
    if frames.is_empty() {
        frames.push(skeleton.rest_world());
    }
    let uprightness = |world: &[Transform]| {
        let body = Body::new(humanoid, world);
        body.trunk().normalize_or_zero().y + (body.at(humanoid.head).y - lowest_ankle(humanoid, world)) / body.stature()
    };
    let upright = best(&frames, 0.2, uprightness);
    let mut rig = Poser {
        skeleton,
        humanoid,
        frames: &frames,
        pose: mean_pose(skeleton, &upright),
    };
    rig.raise_trunk(&upright);
    for side in Side::BOTH {
        let arm = &humanoid.arms[side as usize];
        let leg = &humanoid.legs[side as usize];
        rig.straighten([leg.upper, leg.lower, leg.foot], Vec3::NEG_Y, Vec3::X);
        rig.flatten_foot(side);
        let outward = Vec3::X * side.sign();
        rig.straighten([arm.upper, arm.lower, arm.hand], outward, outward.cross(Vec3::Z));
        if let Some(knuckle) = arm.fingers[2].first().copied().or_else(|| rig.only_child(arm.hand)) {
            rig.aim(arm.hand, knuckle, outward);
        }
    }
    rig.pose
}

/// Turns a joint, with everything below it, by a rotation in world space.
pub(super) fn turn(skeleton: &Skeleton, pose_local: &mut [Transform], joint: usize, by: Quat) {
    let world = skeleton.joint_world(pose_local, joint).rotation;
    pose_local[joint].rotation = (pose_local[joint].rotation * world.conjugate() * by * world).normalize();
}

struct Poser<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    /// World poses from the motion.
    frames: &'a [Vec<Transform>],
    pose: Vec<Transform>,
}

impl Poser<'_> {
    fn world(&self, joint: usize) -> Transform {
        self.skeleton.joint_world(&self.pose, joint)
    }

    fn turn(&mut self, joint: usize, by: Quat) {
        turn(self.skeleton, &mut self.pose, joint, by);
    }

    fn aim(&mut self, joint: usize, tip: usize, direction: Vec3) {
        self.turn(
            joint,
            arc(self.world(tip).translation - self.world(joint).translation, direction),
        );
    }

    fn only_child(&self, joint: usize) -> Option<usize> {
        let mut children = (0..self.pose.len()).filter(|&child| self.skeleton.joints[child].parent == Some(joint));
        children.next().filter(|_| children.next().is_none())
    }

    fn raise_trunk(&mut self, upright: &[&[Transform]]) {
        let humanoid = self.humanoid;
        let world = self.skeleton.to_world(&self.pose);
        let body = Body::new(humanoid, &world);
        self.turn(humanoid.hips, basis(body.across_hips(), body.trunk()).conjugate());

        let sample = Body::new(humanoid, upright[0]);
        if sample.trunk().normalize_or_zero().y > 0.95 {
            // People hold their heads level, however they lean.
            let level = |world: &&[Transform]| {
                let facing = basis(Body::new(humanoid, world).left().with_y(0.0), Vec3::Y);
                facing.conjugate() * world[humanoid.head].rotation
            };
            let head = mean_rotation(upright.iter().map(level));
            self.square_shoulders();
            return self.turn(humanoid.head, head * self.world(humanoid.head).rotation.conjugate());
        }
        // The motion never stands, so its mean spine is bent.
        let mut chain: Vec<_> = humanoid.spine.iter().chain(&humanoid.neck).copied().collect();
        chain.extend([humanoid.head].into_iter().chain(self.only_child(humanoid.head)));
        self.aim(humanoid.hips, chain[1.min(chain.len() - 1)], Vec3::Y);
        chain.windows(2).for_each(|bone| self.aim(bone[0], bone[1], Vec3::Y));
        self.square_shoulders();
    }

    fn square_shoulders(&mut self) {
        let across = Body::new(self.humanoid, &self.skeleton.to_world(&self.pose)).across_shoulders();
        self.turn(self.humanoid.chest(), arc(across.with_y(0.0), Vec3::X));
    }

    /// Lays a limb along `direction` so that it would bend about `hinge`.
    fn straighten(&mut self, [upper, lower, end]: [usize; 3], direction: Vec3, hinge: Vec3) {
        let bend_in_upper = |world: &Vec<Transform>| {
            let bone = |from: usize, to: usize| (world[to].translation - world[from].translation).normalize_or_zero();
            world[upper].rotation.conjugate() * bone(upper, lower).cross(bone(lower, end))
        };
        let bend = self.frames.iter().map(bend_in_upper).sum::<Vec3>() / self.frames.len() as f32;
        self.aim(upper, lower, direction);
        // A limb that never bends shows no hinge.
        if bend.length() > 0.15 {
            let found = self.world(upper).rotation * bend;
            self.turn(upper, basis(direction, hinge) * basis(direction, found).conjugate());
        }
        self.aim(lower, end, direction);
    }

    /// The foot is flat when its ankle is lowest and the shin stands on it.
    fn flatten_foot(&mut self, side: Side) {
        let leg = &self.humanoid.legs[side as usize];
        let flatness = |world: &[Transform]| {
            let shin = world[leg.lower].translation - world[leg.foot].translation;
            shin.y - 3.0 * world[leg.foot].translation.y
        };
        let planted = best(self.frames, 0.15, flatness);
        let up_in_foot: Vec3 = planted
            .iter()
            .map(|world| world[leg.foot].rotation.conjugate() * Vec3::Y)
            .sum();
        let up = self.world(leg.foot).rotation * up_in_foot;
        if up.normalize_or_zero().y > 0.5 {
            self.turn(leg.foot, arc(up, Vec3::Y));
        }
        if let Some(toes) = leg.toes {
            self.pose[toes].rotation = mean_pose(self.skeleton, &planted)[toes].rotation;
        }
        if let Some(tip) = leg.toes.or_else(|| self.only_child(leg.foot)) {
            let forward = self.world(tip).translation - self.world(leg.foot).translation;
            self.turn(leg.foot, Quat::from_rotation_y(-forward.x.atan2(forward.z)));
        }
    }
}

fn lowest_ankle(humanoid: &Humanoid, world: &[Transform]) -> f32 {
    humanoid
        .legs
        .iter()
        .map(|leg| world[leg.foot].translation.y)
        .fold(f32::MAX, f32::min)
}

/// The share of frames that score highest, best first. Never empty.
fn best(frames: &[Vec<Transform>], share: f32, score: impl Fn(&[Transform]) -> f32) -> Vec<&[Transform]> {
    let mut scored: Vec<_> = frames.iter().map(|world| (score(world), world.as_slice())).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take((frames.len() as f32 * share).ceil() as usize)
        .map(|(_, world)| world)
        .collect()
}

fn mean_pose(skeleton: &Skeleton, worlds: &[&[Transform]]) -> Vec<Transform> {
    let locals: Vec<_> = worlds.iter().map(|world| skeleton.to_local(world)).collect();
    let mean = |joint: usize| {
        let translation = locals.iter().map(|pose| pose[joint].translation).sum::<Vec3>() / locals.len() as f32;
        Transform::new(
            translation,
            mean_rotation(locals.iter().map(|pose| pose[joint].rotation)),
        )
    };
    (0..skeleton.joints.len()).map(mean).collect()
}

fn mean_rotation(rotations: impl Iterator<Item = Quat>) -> Quat {
    let add = |sum: Vec4, next: Vec4| if sum.dot(next) < 0.0 { sum - next } else { sum + next };
    Quat::from_vec4(rotations.map(Vec4::from).fold(Vec4::ZERO, add).normalize_or(Vec4::W))
}
