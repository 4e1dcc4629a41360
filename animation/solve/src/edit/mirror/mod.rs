//! Swapping left and right, by reflection across the plane x = 0.
//!
//! Each joint takes the reflection of its partner's change from rest in world space, so bone axes do not matter.

mod symmetry;

use glam::{Quat, Vec3};

use self::symmetry::Symmetry;
use super::pose::{Followers, below};
use crate::fk::Branch;
use crate::{Clip, NotHumanoid, Transform, guide};

fn reflect_point(point: Vec3) -> Vec3 {
    point.with_x(-point.x)
}

fn reflect_turn(turn: Quat) -> Quat {
    Quat::from_xyzw(turn.x, -turn.y, -turn.z, turn.w)
}

/// The clip's mirror image on the same character. Mirroring twice restores it.
///
/// Bones keep their own lengths. A joint with no partner, such as a holster, keeps its own motion.
pub fn mirror(clip: &Clip) -> Result<Clip, NotHumanoid> {
    let plan = &clip.character.body_plan()?;
    let skeleton = &clip.character.skeleton;
    let rest_world = skeleton.rest_world();
    let Symmetry { partners, corrections } = Symmetry::of(skeleton, plan);
    let in_body = below(skeleton, plan.hips);
    let followers = Followers::of(clip);
    let parent_of = |joint: usize, world: &[Transform]| {
        skeleton.joints[joint]
            .parent
            .map_or(Transform::IDENTITY, |parent| world[parent])
    };

    let every_joint = Branch::local(skeleton, 0..rest_world.len());
    // Takes the reflection of the partner's world rotation to the joint's own.
    let pairing = |(joint, partner): (usize, Option<usize>)| {
        let undo_rest = reflect_turn(rest_world[partner?].rotation.conjugate());
        Some((
            partner?,
            (undo_rest * corrections[joint] * rest_world[joint].rotation).normalize(),
        ))
    };
    let pairings: Vec<Option<(usize, Quat)>> = partners.into_iter().enumerate().map(pairing).collect();

    let mut mirrored = clip.with_locals(bytemuck::zeroed_vec(clip.locals.len()));
    mirrored.edit_poses(|frame, pose| {
        let source = clip.pose(frame);
        // Within the body, only the rotations of `world` are kept true.
        let source_world = every_joint.to_world(source);
        let mut world = source.to_vec();
        for (joint, local) in pose.iter_mut().enumerate() {
            let parent = parent_of(joint, &world);
            let Some((partner, to_own)) = pairings[joint] else {
                *local = source[joint];
                world[joint] = parent * source[joint];
                continue;
            };
            let rotation = reflect_turn(source_world[partner].rotation) * to_own;
            local.rotation = (parent.rotation.conjugate() * rotation).normalize();
            if in_body[joint] {
                world[joint].rotation = rotation;
                local.translation = skeleton.joints[joint].rest.translation;
                let shift = source[partner].translation - skeleton.joints[partner].rest.translation;
                if shift != Vec3::ZERO {
                    let shift_world = reflect_point(parent_of(partner, &source_world).rotation * shift);
                    local.translation += parent.rotation.conjugate() * shift_world;
                }
            } else {
                local.translation = parent
                    .inverse()
                    .transform_point(reflect_point(source_world[partner].translation));
                world[joint] = parent * *local;
            }
        }
        followers.follow(skeleton, source, pose);
    });
    for label in mirrored.contacts.iter_mut().flatten() {
        label.heel.reverse();
        label.toe.reverse();
    }
    mirrored.guides = clip.guides.iter().map(guide::mirrored).collect::<Result<_, _>>()?;
    mirrored.marks = clip.marks.mirrored();
    Ok(mirrored)
}
