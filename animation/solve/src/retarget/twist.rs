//! Spreading the roll of each limb segment along it. Twist bones roll and never bend.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::Turns;
use crate::body::Body;
use crate::rotation::{twist_angle, wrap_angle};
use crate::smooth::ease;

/// An upper arm, forearm, thigh or shin of the target.
pub(super) struct Segment {
    /// The joint above the segment, the segment's own, and the one below it.
    joints: [usize; 3],
    axis: Vec3,
    /// Upper bones take their roll from the shoulder or hip, lower ones from the wrist or ankle.
    is_upper: bool,
    /// Each joint that rolls, with the share of the roll that it takes.
    shares: Vec<(usize, f32)>,
    /// Whether the segment's own roll is first passed on to its twist bones.
    unrolls: bool,
}

/// Radians a second at which a roll that has gone well past half a turn goes back the short way round.
const UNWINDING: f32 = 1.0;

/// A roll in one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Roll {
    /// From -π to π.
    angle: f32,
    /// What is added to that to go on from the frame before: a whole turn, or less as it unwinds.
    surplus: f32,
}

/// Each segment's roll, and the one that it passes on to its twist bones.
pub(super) type Rolls = [[Roll; 2]; 8];

/// Whether rolls that were found without the frame before would be the same with it.
pub(super) fn follows(previous: &Rolls, alone: &Rolls) -> bool {
    let mut pairs = previous.as_flattened().iter().zip(alone.as_flattened());
    pairs.all(|(previous, alone)| previous.surplus == 0.0 && (alone.angle - previous.angle).abs() <= PI)
}

fn twist_joints(body: &Body, (start, end): (usize, usize)) -> Vec<usize> {
    let is_below = |joint: usize, top: usize| body.skeleton.ancestors(joint).any(|above| above == top);
    body.humanoid
        .twists
        .iter()
        .copied()
        .filter(|&joint| is_below(joint, start) && !is_below(joint, end))
        .collect()
}

pub(super) fn segments(source: &Body, target: &Body) -> Vec<Segment> {
    let links = target.humanoid.links();
    let sources = source.humanoid.segments();
    let targets = target.humanoid.segments();
    let segment = |index: usize| {
        let from = sources[index];
        let (start, end) = targets[index];
        let bone = target.bone(start, end);
        let is_upper = index.is_multiple_of(2);
        let place = |joint: usize| (target.bone(start, joint).dot(bone) / bone.length_squared()).clamp(0.0, 1.0);
        let twists = twist_joints(target, (start, end));
        let mut chain: Vec<usize> = target
            .skeleton
            .ancestors(end)
            .filter(|joint| twists.contains(joint))
            .collect();
        chain.reverse();
        let mut shares: Vec<(usize, f32)> = twists.iter().map(|&joint| (joint, place(joint))).collect();
        if is_upper && !chain.is_empty() {
            // Each link takes the roll of its far end, so that the last one keeps the elbow's hinge true.
            let chain = [vec![start], chain, vec![end]].concat();
            shares.retain(|share| !chain.contains(&share.0));
            shares.extend(chain.windows(2).map(|link| (link[0], place(link[1]))));
        } else if !is_upper && twists.is_empty() && !twist_joints(source, from).is_empty() {
            // The source left the whole roll at the wrist, which would wring a wrist that has no twist bones.
            shares.push((start, 0.5));
        }
        let above = links.iter().find(|link| link.0 == start)?.1;
        let unrolls = !is_upper && !twists.is_empty();
        let axis = bone.normalize_or_zero();
        (!shares.is_empty()).then_some(Segment {
            joints: [above, start, end],
            axis,
            is_upper,
            shares,
            unrolls,
        })
    };
    (0..targets.len()).filter_map(segment).collect()
}

/// `rolls` are those of the frame before, and become this frame's.
pub(super) fn spread(segments: &[Segment], turns: &mut Turns, rolls: &mut Rolls, fps: f32) {
    let read = |segment: &Segment| segment.joints.map(|joint| turns[joint].unwrap_or_default());
    let before: Vec<[Quat; 3]> = segments.iter().map(read).collect();
    for ((segment, [above, mut own, below]), [previous, passed_on]) in segments.iter().zip(before).zip(rolls) {
        if segment.unrolls {
            own *= Quat::from_axis_angle(
                segment.axis,
                -roll(above.conjugate() * own, segment.axis, passed_on, fps),
            );
            turns[segment.joints[1]] = Some(own);
        }
        let relative = if segment.is_upper {
            above.conjugate() * own
        } else {
            own.conjugate() * below
        };
        let angle = roll(relative, segment.axis, previous, fps);
        for &(joint, share) in &segment.shares {
            let share = if segment.is_upper { share - 1.0 } else { share };
            turns[joint] = Some(own * Quat::from_axis_angle(segment.axis, share * angle));
        }
    }
}

/// The twist of a rotation, carried on from `previous` past half a turn, and faded out where a swing of half a turn
/// leaves it undefined.
fn roll(rotation: Quat, axis: Vec3, previous: &mut Roll, fps: f32) -> f32 {
    let angle = twist_angle(rotation, axis);
    let step = angle - previous.angle;
    let mut surplus = previous.surplus + (wrap_angle(step) - step);
    let is_unwinding = (surplus.abs() - TAU).abs() > 1e-3;
    if is_unwinding || (angle + surplus).abs() > 1.25 * PI {
        surplus -= surplus.clamp(-UNWINDING / fps, UNWINDING / fps);
    }
    let defined = ease(((rotation * axis).dot(axis) + 0.97) / 0.4);
    let surplus = if defined == 0.0 { 0.0 } else { surplus };
    *previous = Roll { angle, surplus };
    (angle + surplus) * defined
}
