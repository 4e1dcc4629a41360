//! Playing a creature's clip on another of the same plan.
//!
//! An animal rests as it stands, so each joint takes its counterpart's turn from rest, and the target keeps its own posture.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::contact::creature::Animal;
use crate::{Character, Clip, Creature, NotHumanoid, Transform};

pub(super) fn retarget(clip: &Clip, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
    let mismatch = |rig: &str, reason: String| {
        Err(NotHumanoid {
            rig: rig.into(),
            reason,
        })
    };
    let (from, to, animal) = match (&clip.character.creature, &character.creature, Animal::of(character)) {
        (Some(from), Some(to), Some(animal)) if from.limb_counts() == to.limb_counts() => (from, to, animal),
        (Some(from), Some(to), _) => {
            let [from, to] = [from, to].map(Creature::limb_counts);
            return mismatch(
                "the character",
                format!("it has {to}, and the clip's body has {from}. Use clips of a creature with {to}"),
            );
        }
        (None, Some(to), _) => {
            let limbs = to.limb_counts();
            return mismatch(
                "the character",
                format!(
                    "it is a creature with {limbs}, and the motion is a human's. To animate it, give Diffuse a Library of a creature's own clips (`--library` for `generate`)"
                ),
            );
        }
        (from, ..) => {
            let limbs = from.as_ref().map(Creature::limb_counts).unwrap_or_default();
            return mismatch(
                "the clip's rig",
                format!("it is a creature with {limbs}, and the character is none. Choose a creature with {limbs}"),
            );
        }
    };
    let source = &clip.character;
    let plan = source.body_plan()?;
    let [source_rest, rest] = [source, character].map(|it| it.skeleton.rest_world());
    let scale = animal.plan.leg_length / plan.leg_length;
    let counterparts = counterparts([source, character], [from, to]);
    let mut rest_carried = character.skeleton.rest_local();
    animal.carriers.carry(&mut rest_carried);
    let mut retargeted = Clip {
        character: character.clone(),
        ..clip.with_locals(rest_carried.repeat(clip.frame_count()))
    };
    // A clip whose guides name places keeps to them.
    let travel = if clip.guides.iter().any(|it| it.is_in_shot()) {
        1.0
    } else {
        scale
    };
    retargeted.edit_poses(|frame, pose| {
        let given = clip.pose_world(frame);
        let turn = |joint: usize| given[joint].rotation * source_rest[joint].rotation.conjugate();
        let rise = |joint: usize| scale * (given[joint].translation.y - source_rest[joint].translation.y);
        for (own, other) in from.root.zip(to.root).into_iter().chain([(from.hips, to.hips)]) {
            let place = (travel * given[own].translation).with_y(rest[other].translation.y + rise(own));
            pose[other] = Transform::new(place, Quat::IDENTITY);
        }
        let mut world = animal.carriers.to_world(pose);
        let turned = |(joint, own): (usize, &Option<usize>)| Some((joint, turn((*own)?) * rest[joint].rotation));
        let rotations = Vec::from_iter(counterparts.iter().enumerate().filter_map(turned));
        animal.carriers.set_rotations(pose, &mut world, &rotations);
        // Other proportions would leave some feet in the air.
        for (leg, (own, other)) in plan.feet().zip(animal.plan.feet()).enumerate() {
            let shift = Vec3::Y * (rest[other].translation.y + rise(own) - world[other].translation.y);
            animal.move_foot(pose, &mut world, leg, shift);
        }
        animal.carriers.release(pose);
    });
    Ok(retargeted)
}

/// For each joint of the target, the source's that it copies: by its part, or by its place in the hierarchy, or by name.
fn counterparts([source, target]: [&Arc<Character>; 2], [from, to]: [&Creature; 2]) -> Vec<Option<usize>> {
    let mut found = vec![None; target.skeleton.joints.len()];
    let singles = from
        .root
        .zip(to.root)
        .into_iter()
        .chain([(from.hips, to.hips), (from.head, to.head)]);
    singles.for_each(|(own, other)| found[other] = Some(own));
    for ((_, own), (_, other)) in from
        .chains()
        .into_iter()
        .zip(to.chains())
        .filter(|it| !it.0.1.is_empty())
    {
        for (at, &joint) in other.iter().enumerate() {
            let along = at as f32 / (other.len() - 1).max(1) as f32;
            found[joint] = Some(own[(along * (own.len() - 1) as f32).round() as usize]);
        }
    }
    let is_free = |joint: &usize, found: &[Option<usize>]| !found.contains(&Some(*joint));
    for (own, other) in std::iter::zip(from.legs.concat(), to.legs.concat()) {
        for (own, other) in source
            .skeleton
            .ancestors(own[0])
            .zip(target.skeleton.ancestors(other[0]))
        {
            if found[other].is_some() || !is_free(&own, &found) {
                break;
            }
            found[other] = Some(own);
        }
    }
    for (joint, own) in target.skeleton.joints.iter().enumerate() {
        if found[joint].is_none() {
            found[joint] = source.skeleton.find(&own.name).filter(|it| is_free(it, &found));
        }
    }
    found
}
