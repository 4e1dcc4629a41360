//! Keeping elbows and hands out of the floor.

use glam::{Quat, Vec3};

use crate::body::{Body, CollisionPoints, Shape};
use crate::humanoid::Arm;
use crate::ik::two_bone;
use crate::rotation::arc;
use crate::smooth::envelope;
use crate::{Clip, Side, Transform};

/// Metres below the floor that are left alone.
const SHALLOW: f32 = 0.002;

/// Raises the hands, then the elbows, of a clip of carried poses. Each can move the other, so it goes round again.
pub(super) fn clear_floor(body: &Body, carried: &mut Clip) {
    let branch = body
        .carriers
        .branch(body.shape.arms().flat_map(CollisionPoints::joints));
    let sunk = carried.map_poses(|_, pose| {
        let world = branch.to_world(pose);
        let Shape { hands, elbows, .. } = &body.shape;
        [0, 1].map(|side| hands[side].depth(&world).max(elbows[side].depth(&world)) >= SHALLOW)
    });
    for side in Side::BOTH
        .into_iter()
        .filter(|&side| sunk.iter().any(|sides| sides[side as usize]))
    {
        let index = side as usize;
        let hinge = body.elbow_hinge(side);
        let arm = &body.humanoid.arms[index];
        for _ in 0..4 {
            let hand = |world: &[Transform], lift| raise_hand(arm, world, lift, body.turn(world, arm.upper) * hinge);
            let hand_moved = raise(body, carried, &body.shape.hands[index], hand);
            let elbow_moved = raise(body, carried, &body.shape.elbows[index], |world, lift| {
                raise_elbow(arm, world, lift)
            });
            if !hand_moved && !elbow_moved {
                break;
            }
        }
    }
}

/// Applies a smooth lift wherever a part is below the floor. Returns whether it was anywhere.
fn raise(
    body: &Body,
    carried: &mut Clip,
    part: &CollisionPoints,
    rotations: impl Fn(&[Transform], f32) -> [(usize, Quat); 3] + Sync,
) -> bool {
    let branch = body.carriers.branch(part.joints());
    let depths = carried.map_poses(|_, pose| part.depth(&branch.to_world(pose)));
    if depths.iter().all(|&depth| depth < SHALLOW) {
        return false;
    }
    let lifts = envelope(&depths, 0.08 * carried.fps as f32);
    carried.edit_poses(|frame, pose| {
        if lifts[frame] > 0.0 {
            let mut world = body.carriers.to_world(pose);
            let rotations = rotations(&world, lifts[frame]);
            body.carriers.set_rotations(pose, &mut world, &rotations);
        }
    });
    true
}

fn raise_hand(arm: &Arm, world: &[Transform], lift: f32, hinge_world: Vec3) -> [(usize, Quat); 3] {
    let joints = arm.joints().map(|joint| world[joint].translation);
    let turns = two_bone(joints, joints[2] + Vec3::Y * lift, hinge_world);
    [
        (arm.upper, turns.upper),
        (arm.lower, turns.lower),
        (arm.hand, Quat::IDENTITY),
    ]
    .map(|(joint, turn)| (joint, turn * world[joint].rotation))
}

/// Swings the upper arm up and out, and keeps the forearm aimed at where the hand was.
fn raise_elbow(arm: &Arm, world: &[Transform], lift: f32) -> [(usize, Quat); 3] {
    let [shoulder, elbow, wrist] = arm.joints().map(|joint| world[joint].translation);
    let bone = elbow - shoulder;
    let height = (bone.y + lift).min(bone.length());
    let outwards = bone.with_y(0.0).normalize_or(Vec3::X) * (bone.length_squared() - height * height).max(0.0).sqrt();
    let raised = outwards.with_y(height);
    let forearm = arc(wrist - elbow, wrist - shoulder - raised);
    [
        (arm.upper, arc(bone, raised)),
        (arm.lower, forearm),
        (arm.hand, Quat::IDENTITY),
    ]
    .map(|(joint, turn)| (joint, turn * world[joint].rotation))
}
