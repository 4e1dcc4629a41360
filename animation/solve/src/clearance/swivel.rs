//! Clearing an arm whose hand a guide holds in place. All that it can still do is swing its elbow round.

use std::ops::Range;

use glam::{Quat, Vec3};

use crate::body::{ArmPart, Body, Volume};
use crate::smooth::{envelope, runs};
use crate::{Clip, Transform};

/// Radians between the swivels that are tried, and how many there are each way.
const STEP: f32 = 0.1;
const STEPS: u8 = 14;
/// Metres of depth that a radian of swivel is worth.
const RELUCTANCE: f32 = 0.004;
const EASING_SECONDS: f32 = 0.2;

/// `holds` are the frames in which one side's hand is held. `freedom` is by frame, and 0 where a pose is pinned.
pub(crate) fn swivel(body: &Body, clip: &mut Clip, side: usize, holds: &[Range<usize>], freedom: &[f32]) {
    if holds.is_empty() || !body.shape.is_measured {
        return;
    }
    let character = clip.character.clone();
    let volume = Volume::new(body, &character);
    let margin = (EASING_SECONDS * clip.fps as f32) as usize;
    let is_near = |frame: usize| {
        holds
            .iter()
            .any(|it| frame + margin >= it.start && frame < it.end + margin)
    };
    let [upper, lower, hand] = body.humanoid.arms[side].joints();
    let axis = |world: &[Transform]| (world[hand].translation - world[upper].translation).normalize_or(Vec3::X);
    let depth = |world: &[Transform], angle: f32| {
        let (shoulder, turn) = (world[upper].translation, Quat::from_axis_angle(axis(world), angle));
        let mut deepest = 0.0_f32;
        for hull in &volume.hulls {
            let space = hull.space(world);
            for point in volume.arms[side].iter().filter(|it| it.kind == ArmPart::Forearm) {
                let at = world[point.joint].transform_point(point.local);
                let at = space.transform_point(shoulder + turn * (at - shoulder));
                if hull.may_hold(at, deepest) {
                    deepest = deepest.max(-hull.distance(at).0);
                }
            }
        }
        deepest
    };
    let mut angles = vec![0.0; freedom.len()];
    for held in runs(freedom.len(), is_near) {
        let deep = held.map(|frame| (frame, clip.pose_world(frame)));
        let deep = Vec::from_iter(deep.filter(|it| depth(&it.1, 0.0) > super::SHALLOW));
        // One way for the whole hold, so that the elbow never flips.
        let [one, other] = [1.0, -1.0].map(|sign| {
            let mut needs = vec![0.0; freedom.len()];
            let mut total = 0.0;
            for (frame, world) in &deep {
                let tries = (0..=STEPS).map(|step| f32::from(step) * STEP);
                let costs = tries.map(|angle| (depth(world, sign * angle) + RELUCTANCE * angle, angle));
                let (cost, angle) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
                (needs[*frame], total) = (angle, total + cost);
            }
            (total, sign, needs)
        });
        let (_, sign, needs) = if one.0 <= other.0 { one } else { other };
        for (angle, need) in angles
            .iter_mut()
            .zip(envelope(&needs, EASING_SECONDS * clip.fps as f32))
        {
            *angle += sign * need;
        }
    }
    clip.edit_poses(|frame, pose| {
        if angles[frame] != 0.0 {
            body.carriers.carry(pose);
            let mut world = body.carriers.to_world(pose);
            let turn = Quat::from_axis_angle(axis(&world), angles[frame] * freedom[frame]);
            let turns = [(upper, turn), (lower, turn), (hand, Quat::IDENTITY)];
            let rotations = turns.map(|(joint, turn)| (joint, turn * world[joint].rotation));
            body.carriers.set_rotations(pose, &mut world, &rotations);
            body.carriers.release(pose);
        }
    });
}
