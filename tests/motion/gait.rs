//! Motions made by formula, whose feet are known to be planted.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::ik::two_bone;
use kinegraph_motion::smooth::ease;
use kinegraph_motion::{Character, Clip, Contacts, Side, Transform};

use super::rigs::{MIXAMO_RIG, T_POSE};

/// Metres a second, with one stride a second.
pub const WALK_SPEED: f32 = 1.1;
/// From the ankle, on the test rigs.
const BALL: Vec3 = vec3(0.0, -0.06, 0.14);

/// Turns a joint about itself in world space.
pub fn turn(character: &Character, pose: &mut [Transform], joint: usize, by: Quat) {
    let world = character.skeleton.joint_world(pose, joint).rotation;
    pose[joint].rotation = (pose[joint].rotation * world.conjugate() * by * world).normalize();
}

/// A clip made by editing the rest pose at each time.
pub fn posed(character: &Arc<Character>, fps: f64, frames: usize, edit: impl Fn(&mut [Transform], f32)) -> Clip {
    let mut clip = Clip::new(character.clone(), fps, character.skeleton.rest_local().repeat(frames));
    clip.poses_mut()
        .enumerate()
        .for_each(|(frame, pose)| edit(pose, (frame as f64 / fps) as f32));
    clip
}

/// Puts an ankle somewhere with its heel raised by `pitch`. Toes stay flat while the heel is up.
fn place_foot(character: &Character, pose: &mut [Transform], side: usize, ankle: Vec3, pitch: f32) {
    let leg = &character.humanoid.as_ref().unwrap().legs[side];
    let world = character.skeleton.to_world(pose);
    let turns = two_bone(leg.joints().map(|joint| world[joint].translation), ankle, Vec3::X);
    assert!(turns.residual < 1e-4);
    turn(character, pose, leg.upper, turns.upper);
    turn(character, pose, leg.lower, turns.lower * turns.upper.conjugate());
    let [now, flat] = [&*pose, &character.skeleton.rest_local()[..]]
        .map(|pose| character.skeleton.joint_world(pose, leg.foot).rotation);
    turn(
        character,
        pose,
        leg.foot,
        Quat::from_rotation_x(pitch) * flat * now.conjugate(),
    );
    turn(
        character,
        pose,
        leg.toes.unwrap(),
        Quat::from_rotation_x(-pitch.max(0.0)),
    );
}

/// The ankle and the pitch of a foot that lands at z = 0 at phase 0, lifts its heel from 0.4 and leaves at 0.62.
fn step(phase: f32) -> (Vec3, f32) {
    let heel_lift = 0.9 * ease((phase - 0.4) / 0.3) * (1.0 - ease((phase - 0.7) / 0.22));
    let toe_lift = 0.3 * (ease((phase - 0.85) / 0.15) - ease(phase / 0.12) * f32::from(phase < 0.5))
        + 0.3 * f32::from(phase < 0.5);
    let swing = ((phase - 0.62) / 0.38).max(0.0);
    let lifted = vec3(0.0, 0.08 + 0.06 * (PI * swing).sin().powi(2), WALK_SPEED * ease(swing));
    (
        lifted + BALL - Quat::from_rotation_x(heel_lift) * BALL,
        heel_lift - toe_lift,
    )
}

fn phase(seconds: f32, side: usize) -> (f32, f32) {
    let strides = seconds + 0.25 + 0.5 * side as f32 + 1e-4;
    (strides.floor(), strides.fract())
}

/// A straight walk along +Z on a Mixamo skeleton, with its true contact labels. Each whole second is a loop.
pub fn walk(fps: f64, frames: usize) -> Clip {
    let character = MIXAMO_RIG.character(T_POSE);
    let map = character.humanoid.clone().unwrap();
    let clip = posed(&character, fps, frames, |pose, seconds| {
        let swing = (TAU * seconds).sin();
        pose[map.hips].translation += vec3(
            0.015 * (TAU * seconds).cos(),
            -0.05 + 0.012 * (2.0 * TAU * seconds).cos(),
            WALK_SPEED * seconds,
        );
        turn(&character, pose, map.hips, Quat::from_rotation_y(0.08 * swing));
        turn(&character, pose, map.spine[1], Quat::from_rotation_y(-0.15 * swing));
        for side in Side::BOTH {
            let index = side as usize;
            let arm = &map.arms[side as usize];
            turn(&character, pose, arm.lower, Quat::from_rotation_y(-0.5 * side.sign()));
            turn(
                &character,
                pose,
                arm.upper,
                Quat::from_rotation_x(-0.4 * swing * side.sign()) * Quat::from_rotation_z(-1.35 * side.sign()),
            );
            let (strides, phase) = phase(seconds, index);
            let (ankle, pitch) = step(phase);
            let landing = vec3(
                0.09 * side.sign(),
                0.0,
                WALK_SPEED * (strides - 0.5 * index as f32) - 0.03,
            );
            place_foot(&character, pose, index, landing + ankle, pitch);
        }
    });
    let labels = |frame: usize| {
        let phases = [0, 1].map(|side| phase((frame as f64 / fps) as f32, side).1);
        Contacts {
            heel: phases.map(|phase| phase < 0.4),
            toe: phases.map(|phase| (0.12..0.62).contains(&phase)),
        }
    };
    Clip {
        contacts: Some((0..frames).map(labels).collect()),
        ..clip
    }
}

/// Crouches, is in the air from 0.7 s to 1.3 s with a peak of 0.44 m, and lands. No labels.
pub fn jump() -> Clip {
    let character = MIXAMO_RIG.character(T_POSE);
    let hips = character.humanoid.as_ref().unwrap().hips;
    posed(&character, 30.0, 60, |pose, seconds| {
        let flight = (4.9 * (0.09 - (seconds - 1.0).powi(2))).max(0.0);
        let crouch = 0.25 * (PI * (((seconds - 1.0).abs() - 0.3) / 0.5).clamp(0.0, 1.0)).sin();
        pose[hips].translation.y += flight - crouch - 0.02;
        for side in Side::BOTH {
            place_foot(
                &character,
                pose,
                side as usize,
                vec3(0.09 * side.sign(), 0.08 + flight, -0.02),
                0.0,
            );
        }
    })
}

/// The clip with its hips moved, and the rest of the body with them. The hips must be the top joint.
pub fn displaced(clip: &Clip, by: impl Fn(Transform, f32) -> Transform) -> Clip {
    let mut moved = clip.clone();
    moved
        .poses_mut()
        .enumerate()
        .for_each(|(frame, pose)| pose[0] = by(pose[0], (frame as f64 / clip.fps) as f32));
    moved
}

pub fn unlabelled(clip: &Clip) -> Clip {
    Clip {
        contacts: None,
        ..clip.clone()
    }
}
