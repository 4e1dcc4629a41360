//! Pose operations that several edits share.

use glam::{Quat, Vec3};

use crate::body::Body;
use crate::humanoid::Follower;
use crate::ik::two_bone;
use crate::rotation::log;
use crate::{Clip, Side, Skeleton, Transform};

/// Gives each joint the world transform that `world_of` has for it. The others keep their local transforms.
pub(super) fn place(skeleton: &Skeleton, pose_local: &mut [Transform], world_of: impl Fn(usize) -> Option<Transform>) {
    let mut pose_world: Vec<Transform> = Vec::with_capacity(pose_local.len());
    for (index, (joint, local)) in skeleton.joints.iter().zip(pose_local).enumerate() {
        let parent = joint.parent.map_or(Transform::IDENTITY, |parent| pose_world[parent]);
        if let Some(world) = world_of(index) {
            let relative = parent.inverse() * world;
            *local = Transform::new(relative.translation, relative.rotation.normalize());
        }
        pose_world.push(parent * *local);
    }
}

/// For each joint, whether it hangs from `top`, however far down.
pub(super) fn below(skeleton: &Skeleton, top: usize) -> Vec<bool> {
    let mut is_below = Vec::with_capacity(skeleton.joints.len());
    for joint in &skeleton.joints {
        is_below.push(joint.parent.is_some_and(|parent| parent == top || is_below[parent]));
    }
    is_below
}

/// Metres and radians between two transforms.
pub(super) fn gap(a: Transform, b: Transform) -> (f32, f32) {
    (
        a.translation.distance(b.translation),
        log(a.rotation * b.rotation.conjugate()).length(),
    )
}

/// The IK bones that follow their leaders in a clip. One that the clip leaves behind is an ordinary joint.
pub(super) struct Followers(pub Vec<Follower>);

impl Followers {
    pub fn of(clip: &Clip) -> Self {
        let Some(humanoid) = &clip.character.humanoid else {
            return Self(Vec::new());
        };
        let tolerance = 0.03 * humanoid.leg_length(&clip.character.skeleton.rest_world());
        let follows = |follower: &Follower| {
            let offset = |pose| offset(&clip.character.skeleton, pose, follower).translation;
            let first = offset(clip.pose(0));
            clip.poses()
                .step_by(clip.frame_count().div_ceil(200))
                .all(|pose| offset(pose).distance(first) < tolerance)
        };
        Self(humanoid.ik.iter().copied().filter(follows).collect())
    }

    /// Puts each bone of `pose_local` where it is, relative to its leader, in `reference_local`.
    pub fn follow(&self, skeleton: &Skeleton, reference_local: &[Transform], pose_local: &mut [Transform]) {
        let target = |follower: &Follower| {
            let leader = skeleton.joint_world(pose_local, follower.leader);
            (follower.joint, leader * offset(skeleton, reference_local, follower))
        };
        let targets: Vec<_> = self.0.iter().map(target).collect();
        if !targets.is_empty() {
            place(skeleton, pose_local, |joint| {
                targets.iter().find(|target| target.0 == joint).map(|target| target.1)
            });
        }
    }
}

fn offset(skeleton: &Skeleton, pose_local: &[Transform], follower: &Follower) -> Transform {
    skeleton.joint_world(pose_local, follower.leader).inverse() * skeleton.joint_world(pose_local, follower.joint)
}

/// Shifts and turns a foot of a local pose, and bends its leg to follow.
pub(crate) fn move_foot(body: &Body, pose: &mut [Transform], side: Side, shift: Vec3, turn: Quat) {
    if shift == Vec3::ZERO && turn == Quat::IDENTITY {
        return;
    }
    let leg = &body.humanoid.legs[side as usize];
    body.carriers.carry(pose);
    let mut world = body.legs.to_world(pose);
    let hinge = body.turn(&world, leg.upper) * body.knee_hinge(side);
    let joints = leg.joints().map(|joint| world[joint].translation);
    let turns = two_bone(joints, joints[2] + shift, hinge);
    let turned = [(leg.upper, turns.upper), (leg.lower, turns.lower), (leg.foot, turn)];
    let rotations = turned.map(|(joint, turn)| (joint, turn * world[joint].rotation));
    body.legs.set_rotations(pose, &mut world, &rotations);
    body.carriers.release(pose);
}

/// Turns the top of a chain of a carried pose by `turn` in the world, each joint taking an equal share of that.
pub(crate) fn bend_chain(body: &Body, chain: &[usize], turn: Quat, pose: &mut [Transform], world: &mut [Transform]) {
    let share = |(at, &joint): (u16, &usize)| {
        let part = Quat::from_scaled_axis(log(turn) * f32::from(at) / chain.len() as f32);
        (joint, part * world[joint].rotation)
    };
    let rotations: Vec<(usize, Quat)> = (1..).zip(chain).map(share).collect();
    body.carriers.set_rotations(pose, world, &rotations);
}
