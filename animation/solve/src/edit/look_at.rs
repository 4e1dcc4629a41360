//! Turning the eyes, the head or the chest towards a point, or aiming an arm at it.

use glam::{Quat, Vec2, Vec3};

use super::pose::bend_chain;
use super::{EditError, Span};
use crate::body::{Body, Palm};
use crate::ik::two_bone;
use crate::rotation::{arc, log};
use crate::smooth::{average, ease};
use crate::{Clip, NotHumanoid, Side, Transform};

/// The most yaw and pitch, in radians from where the hips point.
const HEAD_RANGE: Vec2 = Vec2::new(1.8, 1.05);
const CHEST_RANGE: Vec2 = Vec2::new(1.0, 0.7);
/// The same for the head on the chest.
const NECK_RANGE: Vec2 = Vec2::new(1.25, 0.9);
/// An arm's yaw on the chest, across the body and outwards.
const ARM_ACROSS: f32 = 0.6;
const ARM_OUTWARDS: f32 = 1.9;
const EYE_RANGE: f32 = 0.4;
/// The share of the head's turn, or of an arm's, that the chest takes.
const CHEST_SHARE: f32 = 0.25;
/// As a target passes behind it, the body changes sides over twice this many seconds.
const CROSSING_SECONDS: f32 = 0.5;

/// What is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Looker {
    /// With the eyes, the neck and a little of the chest.
    Head,
    /// With all that it carries.
    Chest,
    /// The whole arm, nearly straight.
    Hand(Side),
}

/// What [`look_at`] made.
pub struct Looked {
    /// With its labels.
    pub clip: Clip,
    /// The frame in which the target is farthest out of range, and by how many degrees.
    pub miss: (usize, f32),
}

/// The point between the eyes at each of another clip's frames. A shorter clip holds its last.
pub fn head_track(target: &Clip, clip: &Clip) -> Result<Vec<Vec3>, NotHumanoid> {
    let body = Body::new(&target.character)?;
    let at = |frame: usize| eyes(&body, &body.skeleton.to_world(&target.sample(frame as f64 / clip.fps)));
    Ok((0..clip.frame_count()).map(at).collect())
}

fn eyes(body: &Body, world: &[Transform]) -> Vec3 {
    let head = body.humanoid.head;
    world[head].translation + body.turn(world, head) * Vec3::new(0.0, 0.06, 0.05) * body.size()
}

fn angles(direction: Vec3) -> Vec2 {
    Vec2::new(
        direction.x.atan2(direction.z),
        direction.y.atan2(direction.with_y(0.0).length()),
    )
}

fn facing(angles: Vec2) -> Quat {
    Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(-angles.y)
}

/// Turns a part towards one target a frame, within a human's range.
pub fn look_at(clip: &Clip, targets: &[Vec3], part: Looker, span: &Span) -> Result<Looked, EditError> {
    let body = Body::of_clip(clip)?;
    let humanoid = body.humanoid;
    let weights = span.weights(clip)?;
    let origin = |world: &[Transform]| match part {
        Looker::Head => eyes(&body, world),
        Looker::Chest => world[humanoid.chest()].translation,
        Looker::Hand(side) => world[humanoid.arms[side as usize].upper].translation,
    };
    let (least, most) = match part {
        Looker::Head => (-HEAD_RANGE, HEAD_RANGE),
        Looker::Chest => (-CHEST_RANGE, CHEST_RANGE),
        Looker::Hand(side) => {
            let [across, outwards] = [-ARM_ACROSS - CHEST_RANGE.x, ARM_OUTWARDS].map(|it| it * side.sign());
            (
                Vec2::new(across.min(outwards), -1.55),
                Vec2::new(across.max(outwards), 1.55),
            )
        }
    };
    let seen = |frame: usize, world: &[Transform]| {
        angles(body.turn(world, humanoid.hips).conjugate() * (targets[frame] - origin(world)))
    };
    let wanted = clip.map_poses(|frame, pose| seen(frame, &body.skeleton.to_world(pose)));
    let limited: Vec<Vec2> = wanted.iter().map(|it| it.clamp(least, most)).collect();
    let is_out: Vec<f32> = wanted.iter().zip(&limited).map(|(a, b)| f32::from(a != b)).collect();
    let radius = CROSSING_SECONDS * clip.fps as f32;
    let [eased, outness] = [
        average(&limited, radius),
        average(&Vec::from_iter(is_out.iter().map(|&it| Vec2::splat(it))), radius),
    ];
    let eye_joints = eye_joints(&body);

    let mut result = clip.clone();
    body.edit(&mut result, |frame, pose, world| {
        if weights[frame] == 0.0 {
            return;
        }
        let before = pose.to_vec();
        // Each turn moves the point that it looks from.
        for round in 0..3 {
            let own = seen(frame, world).clamp(least, most);
            let aim = own.lerp(eased[frame], ease(outness[frame].x * 1.5));
            let direction = body.turn(world, humanoid.hips) * facing(aim) * Vec3::Z;
            turn_part(&body, part, direction, round == 0, pose, world);
        }
        if part == Looker::Head {
            let head = body.turn(world, humanoid.head);
            let turn = log(arc(head * Vec3::Z, targets[frame] - origin(world))).clamp_length_max(EYE_RANGE);
            let turned = |&eye: &usize| (eye, Quat::from_scaled_axis(turn) * head * body.rest[eye].rotation);
            body.carriers
                .set_rotations(pose, world, &Vec::from_iter(eye_joints.iter().map(turned)));
        }
        pose.iter_mut()
            .zip(before)
            .for_each(|(new, old)| *new = old.lerp(*new, weights[frame]));
    });
    if let Looker::Hand(side) = part {
        span.release_hands(&mut result, Side::BOTH.map(|it| it == side));
    }
    let misses = (0..wanted.len()).map(|it| (it, weights[it] * (wanted[it] - limited[it]).length().to_degrees()));
    Ok(Looked {
        clip: result,
        miss: misses.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default(),
    })
}

fn eye_joints(body: &Body) -> Vec<usize> {
    let is_eye = |&joint: &usize| {
        let own = &body.skeleton.joints[joint];
        let name = own.name.to_lowercase();
        own.parent == Some(body.humanoid.head)
            && name.contains("eye")
            && !["lid", "brow", "lash", "target"]
                .iter()
                .any(|other| name.contains(other))
    };
    (0..body.rest.len()).filter(is_eye).collect()
}

fn turn_part(
    body: &Body,
    part: Looker,
    direction: Vec3,
    is_first: bool,
    pose: &mut [Transform],
    world: &mut [Transform],
) {
    let humanoid = body.humanoid;
    let chest = humanoid.chest();
    // Yaw and then pitch about the axes of `base`, which keeps the roll that the part had.
    let towards = |world: &[Transform], base: usize, joint: usize, change: &dyn Fn(Vec2, Vec2) -> Vec2| {
        let axes = body.turn(world, base);
        let [now, wanted] = [body.turn(world, joint) * Vec3::Z, direction].map(|it| angles(axes.conjugate() * it));
        axes * facing(change(now, wanted)) * facing(now).conjugate() * axes.conjugate()
    };
    let of_chest = |now: Vec2, wanted: Vec2| {
        let (own_least, own_most) = match part {
            Looker::Chest => return wanted,
            Looker::Head => (-NECK_RANGE, NECK_RANGE),
            Looker::Hand(Side::Left) => (Vec2::new(-ARM_ACROSS, -3.0), Vec2::new(ARM_OUTWARDS, 3.0)),
            Looker::Hand(Side::Right) => (Vec2::new(-ARM_OUTWARDS, -3.0), Vec2::new(ARM_ACROSS, 3.0)),
        };
        let share = if is_first {
            CHEST_SHARE * Vec2::new(1.0, 0.4)
        } else {
            Vec2::ZERO
        };
        (now + share * (wanted - now)).clamp(wanted - own_most, wanted - own_least)
    };
    let turn = towards(world, humanoid.hips, chest, &of_chest);
    bend_chain(body, &humanoid.spine, turn, pose, world);
    match part {
        Looker::Chest => {}
        Looker::Head => {
            let turn = towards(world, chest, humanoid.head, &|_, wanted| {
                wanted.clamp(-1.1 * NECK_RANGE, 1.1 * NECK_RANGE)
            });
            bend_chain(
                body,
                &[&humanoid.neck[..], &[humanoid.head]].concat(),
                turn,
                pose,
                world,
            );
        }
        Looker::Hand(side) => aim_arm(body, side, direction, pose, world),
    }
}

fn aim_arm(body: &Body, side: Side, direction: Vec3, pose: &mut [Transform], world: &mut [Transform]) {
    const EXTENSION: f32 = 0.996;
    let arm = &body.humanoid.arms[side as usize];
    let [shoulder, elbow, wrist] = arm.joints().map(|joint| world[joint].translation);
    // The arm is raised from hanging with its elbow behind, so that the elbow ends below and the swing never flips.
    let chest = body.turn(world, body.humanoid.chest());
    let raised = chest * facing(angles(chest.conjugate() * direction)) * Quat::from_rotation_z(0.5 * side.sign());
    let bone = body.bone(arm.upper, arm.lower);
    let hinge = body.elbow_hinge(side);
    let upper = raised * crate::rotation::basis(Vec3::Z, Vec3::NEG_X) * crate::rotation::basis(bone, hinge).conjugate();
    let joints = [
        shoulder,
        shoulder + upper * bone,
        shoulder + upper * body.bone(arm.upper, arm.hand),
    ];
    let length = EXTENSION * (shoulder.distance(elbow) + elbow.distance(wrist));
    let turns = two_bone(joints, shoulder + direction * length, upper * hinge);
    let lower = turns.lower * upper;
    let hand = arc(lower * Palm::new(body, side).along, direction) * lower;
    let turns = [(arm.upper, turns.upper * upper), (arm.lower, lower), (arm.hand, hand)];
    body.carriers.set_rotations(
        pose,
        world,
        &turns.map(|(joint, turn)| (joint, turn * body.rest[joint].rotation)),
    );
}
