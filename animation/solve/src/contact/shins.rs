//! Keeping the legs of a lying body out of the floor, where lifting the pelvis does not lift them.

use glam::{Quat, Vec3};

use super::tracks::{Labels, Point};
use crate::body::Body;
use crate::smooth::envelope;
use crate::{Clip, Transform};

/// Metres below the floor that are left alone.
const SHALLOW: f32 = 0.006;
/// In the first rounds a planted foot stays. After those it is let go, since a thick calf holds it off the floor.
const PLANTED_ROUNDS: usize = 2;
const ROUNDS: usize = 6;
/// Radians in one round.
const MAX_TURN: f32 = 0.25;
const EASING_SECONDS: f32 = 0.12;

/// Raises the knees of a clip of carried poses.
pub(super) fn clear_floor(body: &Body, carried: &mut Clip, labels: &mut Labels) {
    let easing = EASING_SECONDS * carried.fps as f32;
    for round in 0..ROUNDS {
        let lowest = carried.map_poses(|_, pose| body.shape.trunk.lowest_under(-SHALLOW, &body.trunk.to_world(pose)));
        let mut is_clear = true;
        for (side, leg) in body.humanoid.legs.iter().enumerate() {
            let depth = |&(height, part): &(f32, usize)| -height * f32::from(height < -SHALLOW && part == leg.lower);
            let depths = Vec::from_iter(lowest.iter().map(depth));
            if depths.iter().all(|&depth| depth <= 0.0) {
                continue;
            }
            is_clear = false;
            let lifts = envelope(&depths, easing);
            for frame in (0..lifts.len()).filter(|&frame| round >= PLANTED_ROUNDS && lifts[frame] > 0.0) {
                [Point::heel(side), Point::toe(side)]
                    .into_iter()
                    .for_each(|point| labels.of_mut(point)[frame] = false);
            }
            let stands = Vec::from_iter((0..lifts.len()).map(|frame| f32::from(labels.stands(side, frame))));
            let stands = envelope(&stands, easing);
            carried.edit_poses(|frame, pose| raise_knee(body, pose, side, lifts[frame], stands[frame].min(1.0)));
        }
        if is_clear {
            break;
        }
    }
}

/// A leg that `stands` swivels between its hip and its ankle, and any other swings from the hip.
fn raise_knee(body: &Body, pose_carried: &mut [Transform], side: usize, lift: f32, stands: f32) {
    if lift <= 0.0 {
        return;
    }
    let leg = &body.humanoid.legs[side];
    let mut world = body.legs.to_world(pose_carried);
    let [hip, knee, ankle] = leg.joints().map(|joint| world[joint].translation);
    let damping = (0.05 * body.leg_length).powi(2);
    let about = |axis: Vec3| {
        let rise = axis.cross(knee - hip).y;
        axis * (lift * rise / (rise * rise + damping)).clamp(-MAX_TURN, MAX_TURN)
    };
    let [swing, swivel] = [(knee - hip).cross(Vec3::Y), ankle - hip].map(|axis| about(axis.normalize_or_zero()));
    let turn = Quat::from_scaled_axis(swing.lerp(swivel, stands));
    let turns = [(leg.upper, turn), (leg.lower, turn), (leg.foot, Quat::IDENTITY)];
    let rotations = turns.map(|(joint, turn)| (joint, turn * world[joint].rotation));
    body.legs.set_rotations(pose_carried, &mut world, &rotations);
}
