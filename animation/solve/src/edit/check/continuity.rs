//! Jumps from one frame to the next, within a clip and across its loop seam.

use std::ops::Range;

use glam::Vec3;

use super::{Finding, worst};
use crate::contact::Worst;
use crate::edit::seam::{pose_gap, stride};
use crate::humanoid::skin_centres;
use crate::rotation::log;
use crate::smooth::{noise, quantile};
use crate::{BodyPlan, Clip, Transform};

/// A shift of the whole body shows more than a turn of one joint, so this many leg lengths count as a degree.
const SHIFT_PER_DEGREE: f32 = 0.003;

/// How one joint turns or shifts from each frame to the next, in degrees.
struct Steps {
    joint: usize,
    steps: Vec<Vec3>,
    /// Whether they are in world space, and so turn with a loop's stride.
    is_world: bool,
}

/// The turns of the main joints on their parents, and the turn and the shift of the hips in the world.
fn steps(clip: &Clip, plan: &BodyPlan) -> impl Iterator<Item = Steps> {
    steps_of(clip, plan, plan.joints.clone())
}

fn steps_of(clip: &Clip, plan: &BodyPlan, joints: Vec<usize>) -> impl Iterator<Item = Steps> {
    let hips = plan.hips;
    let track = move |joint: usize| -> Vec<Transform> {
        let at = |pose: &[Transform]| {
            if joint == hips {
                clip.character.skeleton.joint_world(pose, hips)
            } else {
                pose[joint]
            }
        };
        clip.poses().map(at).collect()
    };
    let turn = |pair: &[Transform]| log(pair[1].rotation * pair[0].rotation.conjugate()) * 1f32.to_degrees();
    let degree = SHIFT_PER_DEGREE * plan.leg_length;
    let shifts = track(hips)
        .windows(2)
        .map(|pair| (pair[1].translation - pair[0].translation) / degree)
        .collect();
    let turns = move |joint| Steps {
        joint,
        steps: track(joint).windows(2).map(turn).collect(),
        is_world: joint == hips,
    };
    joints.into_iter().map(turns).chain([Steps {
        joint: hips,
        steps: shifts,
        is_world: true,
    }])
}

/// How far a step lies from the line between its neighbours. An impact lies on it; a jump or a spike does not.
fn surprise(before: Vec3, step: Vec3, after: Vec3) -> f32 {
    let along = (step - before).dot(after - before) / before.distance_squared(after).max(1e-12);
    step.distance(before.lerp(after, along.clamp(0.0, 1.0)))
}

pub(super) fn pops(clip: &Clip, plan: &BodyPlan, limit: f32) -> Finding {
    let remedy = "Trim the frame out, Smooth the clip, or join the parts with Stitch";
    Finding::limited("pops", clip, worst_pop(clip, plan), (limit, "degrees"), remedy)
}

/// The degrees by which any joint jumps furthest from the way that it was going.
pub fn worst_pop(clip: &Clip, plan: &BodyPlan) -> Worst {
    let worst_of = |Steps { joint, steps, is_world }| {
        let step = |at: Option<usize>| steps.get(at?).copied();
        worst((0..steps.len()).filter_map(|at| {
            let before = step(at.checked_sub(1));
            let after = step(Some(at + 1));
            // An end has one neighbour, and may be slowing to a stop.
            let nearest = before.or(after)?;
            let after = before.and(after).unwrap_or_default();
            let before = nearest;
            // A whipping limb is fast on both sides of its fastest step. The body's own speed excuses less.
            let whip = before.length().min(after.length()) * if is_world { 0.5 } else { 1.0 };
            Some(Worst {
                value: surprise(before, steps[at], after) - whip,
                frame: at + 1,
                joint,
            })
        }))
    };
    let mut joints = plan.joints.clone();
    let centres = skin_centres(clip.joint_count(), &clip.character.appearance.meshes);
    let moves = |joint: usize| {
        clip.poses()
            .any(|pose| pose[joint].rotation != clip.pose(0)[joint].rotation)
    };
    // A bare skeleton's twist bones will move skin once it has one.
    let shows = |&joint: &usize| (centres[joint].is_some() || plan.twists.contains(&joint)) && moves(joint);
    joints.extend(Vec::from_iter(
        (0..centres.len()).filter(|it| !joints.contains(it)).filter(shows),
    ));
    worst(steps_of(clip, plan, joints).map(worst_of))
}

/// The deviation of the noise on the joints.
///
/// Noise is on most joints at once, or on one for a long time. A moment of it on one joint is usually an impact, or a
/// marker that was hidden, so that counts for less.
pub(super) fn jitter(clip: &Clip, plan: &BodyPlan, limit: f32) -> Finding {
    const MIN_FRAMES: usize = 12;
    const LASTING_FRAMES: usize = 48;
    const LASTING_SHARE: f32 = 0.6;
    const PASSING_SHARE: f32 = 0.1;
    let path = |Steps { joint, steps, .. }| {
        let advance = |sum: &mut Vec3, step: &Vec3| {
            *sum += *step;
            Some(*sum)
        };
        (joint, steps.iter().scan(Vec3::ZERO, advance).collect::<Vec<Vec3>>())
    };
    let is_toes = |joint: usize| plan.toes.contains(&joint);
    let paths: Vec<_> = steps(clip, plan).filter(|it| !is_toes(it.joint)).map(path).collect();
    let count = clip.frame_count() - 1;
    let measured = |frames: Range<usize>, share: f32| {
        let frame = frames.start.midpoint(frames.end);
        let of_joint = |&(joint, ref path): &(usize, Vec<Vec3>)| Worst {
            value: noise(&path[frames.clone()]),
            frame,
            joint,
        };
        let each: Vec<Worst> = paths.iter().map(of_joint).collect();
        let usual = quantile(each.iter().map(|it| it.value), 0.5).unwrap_or_default();
        let loudest = worst(each.into_iter());
        Worst {
            value: usual.max(share * loudest.value),
            ..loudest
        }
    };
    let window = (clip.fps as usize).max(2 * MIN_FRAMES).min(count);
    let starts = (0..=count - window)
        .step_by(window / 2 + 1)
        .filter(|_| window >= MIN_FRAMES);
    let lasting = (count >= LASTING_FRAMES).then(|| measured(0..count, LASTING_SHARE));
    let found = worst(
        starts
            .map(|start| measured(start..start + window, PASSING_SHARE))
            .chain(lasting),
    );
    Finding::limited(
        "jitter",
        clip,
        found,
        (limit, "degrees"),
        "Put a Smooth node before Contact",
    )
}

pub(super) fn seam(clip: &Clip, plan: &BodyPlan, limit: f32) -> [Finding; 2] {
    let frame = clip.frame_count() - 1;
    let (value, joint) = pose_gap(clip, plan);
    let onwards = stride(clip).rotation;
    let sharpest = |steps: &[Vec3]| {
        steps
            .windows(2)
            .map(|pair| pair[0].distance(pair[1]))
            .fold(0.0, f32::max)
    };
    let is_leg = |joint: usize| plan.toes.contains(&joint) || plan.legs.iter().any(|leg| leg.contains(&joint));
    let in_legs = steps(clip, plan)
        .filter(|it| is_leg(it.joint))
        .map(|it| sharpest(&it.steps))
        .fold(0.0, f32::max);
    // Only a change of velocity that is sharper than any within the cycle is the seam's doing. A footfall may lie on
    // the seam, so a leg is compared with both legs.
    let kink = |Steps { joint, steps, is_world }| {
        let (&first, &last) = steps.first().zip(steps.last())?;
        let usual = if is_leg(joint) { in_legs } else { sharpest(&steps) };
        Some(Worst {
            value: last.distance(if is_world { onwards * first } else { first }) - 2.0 * usual,
            frame,
            joint,
        })
    };
    let kink = worst(steps(clip, plan).filter_map(kink));
    let remedy = "Close it with a Loop node";
    [
        Finding::limited(
            "loop seam",
            clip,
            Worst { value, frame, joint },
            (limit, "degrees"),
            remedy,
        ),
        Finding::limited("loop seam velocity", clip, kink, (limit, "degrees a frame"), remedy),
    ]
}
