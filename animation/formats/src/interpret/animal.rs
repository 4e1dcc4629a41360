//! Telling a creature from a humanoid, and standing it on the floor.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::{angle_between, twist_angle};
use kinegraph_motion::{Creature, Humanoid, Transform, creature};

use super::placement::move_rest;
use crate::raw::Raw;
use crate::{Axis, Finding, ReadOptions, Report};

/// The degrees between a standing person's trunk and legs are more than this.
const UPRIGHT: f32 = 130.0;

/// A dog has the joints of a person on all fours, so `humanoid` may have been found in one.
pub(super) fn detect(raw: &Raw, humanoid: Option<&Humanoid>, options: &ReadOptions) -> Option<Creature> {
    let meshes = &raw.appearance.meshes;
    if let Some(humanoid) = humanoid {
        let world = raw.skeleton.rest_world();
        let way = |from: usize, to: usize| world[to].translation - world[from].translation;
        let legs: Vec3 = humanoid.legs.iter().map(|leg| way(leg.upper, leg.foot)).sum();
        if angle_between(way(humanoid.hips, humanoid.head), legs).to_degrees() > UPRIGHT {
            return None;
        }
    }
    let declared = raw.space.map_or(Quat::IDENTITY, |space| space.to_y_up);
    let found = creature::detect(&raw.skeleton, meshes, options.up.map_or(declared, Axis::to_y_up))?;
    // A capture's rest pose may be any heap.
    let is_clear = found.legs.len() > 1 && !meshes.is_empty() || !found.legs.is_empty() && found.tail.len() > 1;
    (humanoid.is_none() || is_clear).then_some(found)
}

/// Leaves alone whatever is nearly right, so that a well-made creature keeps its exact transforms.
pub(super) fn stand_at_origin(raw: &mut Raw, creature: &Creature, report: &mut Report) {
    report.note(format!("the rig is a creature with {}", creature.limb_counts()));
    let angle = twist_angle(creature.facing(&raw.skeleton.rest_world()), Vec3::Y);
    let facing = Quat::from_rotation_y((angle / FRAC_PI_2).round() * FRAC_PI_2);
    let to_file = raw.space.map_or(Quat::IDENTITY, |space| space.to_y_up.conjugate());
    report.facing = Finding::new(Axis::nearest(to_file * facing * Vec3::Z), "from the limbs and the head");
    if !facing.is_near_identity() {
        move_rest(raw, Transform::new(Vec3::ZERO, facing.conjugate()), 1.0);
    }
    let world = raw.skeleton.rest_world();
    let skin = raw
        .appearance
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.positions)
        .map(|it| it.y);
    let feet = creature
        .legs
        .iter()
        .flatten()
        .flatten()
        .map(|&joint| world[joint].translation.y);
    let sole = skin.reduce(f32::min).or(feet.reduce(f32::min)).unwrap_or_default();
    if !creature.legs.is_empty() && sole.abs() > 0.05 * creature.leg_length(&world) {
        move_rest(raw, Transform::new(Vec3::NEG_Y * sole, Quat::IDENTITY), 1.0);
    }
}
