//! Changing a clip's frame rate.

use glam::{Quat, Vec3};

use crate::body::Body;
use crate::ik::two_bone;
use crate::inertialize::difference;
use crate::smooth::ease;
use crate::{Beat, Clip, Contacts, Side, Transform};

/// How many of the last frames share the fraction of a frame by which a new rate misses the clip's end.
const CATCH_UP_FRAMES: usize = 8;

/// A point is planted between two frames only if it is planted in both.
fn contacts_at(clip: &Clip, labels: &[Contacts], seconds: f64) -> Contacts {
    let (before, after, _) = clip.frames_around(seconds);
    let both = |a: [bool; 2], b: [bool; 2]| [a[0] && b[0], a[1] && b[1]];
    Contacts {
        heel: both(labels[before].heel, labels[after].heel),
        toe: both(labels[before].toe, labels[after].toe),
    }
}

/// How poses between two frames are found.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Curve {
    /// As players do.
    Straight,
    /// With no corner at the frames, which slow motion would show.
    Cubic,
}

/// Bends a pose that lies `fraction` of the way from frame `before` to the next onto the spline through the frames.
fn round_corners(clip: &Clip, pose: &mut [Transform], before: usize, fraction: f32) {
    let last = clip.frame_count() - 1;
    for (joint, local) in pose.iter_mut().enumerate() {
        let step = |from: usize| difference(clip.pose(from + 1)[joint], clip.pose(from)[joint]);
        let [earlier, own, later] = [before.saturating_sub(1), before, (before + 1).min(last - 1)].map(step);
        let [shift, turn] = [0, 1].map(|part| {
            let bulge = (1.0 - fraction) * (earlier[part] - own[part]) - fraction * (later[part] - own[part]);
            0.5 * fraction * (1.0 - fraction) * bulge
        });
        *local = Transform::new(
            local.translation + shift,
            (Quat::from_scaled_axis(turn) * local.rotation).normalize(),
        );
    }
}

/// A clip at `fps` of the poses at these rising times. `new_frame` says where each old frame has gone. Guides and marks
/// keep their times.
pub(crate) fn at_times(clip: &Clip, times: &[f64], fps: f64, curve: Curve, new_frame: impl Fn(usize) -> usize) -> Clip {
    let body = clip
        .contacts
        .as_ref()
        .and_then(|labels| Some((Body::new(&clip.character).ok()?, labels)));
    let pose_at = |seconds: f64| {
        let mut pose = clip.sample(seconds);
        let (before, after, fraction) = clip.frames_around(seconds);
        if curve == Curve::Cubic && before != after {
            round_corners(clip, &mut pose, before, fraction);
        }
        if let Some((body, labels)) = body.as_ref().filter(|_| before != after) {
            let around = [before, after].map(|frame| clip.pose_world(frame));
            steady_feet(body, &mut pose, &around, fraction, contacts_at(clip, labels, seconds));
            let held = clip
                .guides
                .iter()
                .filter_map(|guide| guide.hand_held(clip, before..after + 1));
            held.for_each(|side| steady_hand(body, &mut pose, &around, fraction, side));
        }
        pose
    };
    let locals = bytemuck::zeroed_vec(times.len() * clip.joint_count());
    let mut resampled = Clip::new(clip.character.clone(), fps, locals);
    resampled.edit_poses(|frame, pose| pose.copy_from_slice(&pose_at(times[frame])));
    let labels_at_times = |labels| {
        times
            .iter()
            .map(|&seconds| contacts_at(clip, labels, seconds))
            .collect()
    };
    let boundary = |frame: usize| match frame < clip.frame_count() {
        true => new_frame(frame).min(times.len()),
        false => times.len(),
    };
    let retime = |beat: &Beat| {
        let start = boundary(beat.start).min(times.len() - 1);
        Beat {
            start,
            end: boundary(beat.end).max(start + 1),
            ..beat.clone()
        }
    };
    Clip {
        contacts: clip.contacts.as_deref().map(labels_at_times),
        beats: clip.beats.iter().map(retime).collect(),
        guides: clip.guides.clone(),
        style: clip.style.clone(),
        marks: clip.marks.retimed(|time| time.min((times.len() - 1) as f64 / fps)),
        ..resampled
    }
}

/// Blended rotations swing a planted foot slightly off its place, so it is put back between its two world poses.
fn steady_feet(
    body: &Body,
    pose: &mut [Transform],
    around_world: &[Vec<Transform>; 2],
    fraction: f32,
    planted: Contacts,
) {
    body.carriers.carry(pose);
    let mut world = body.carriers.to_world(pose);
    let mut rotations = Vec::new();
    for side in Side::BOTH
        .into_iter()
        .filter(|&side| planted.heel[side as usize] || planted.toe[side as usize])
    {
        let index = side as usize;
        let leg = &body.humanoid.legs[side as usize];
        let pivot = if planted.heel[index] {
            Vec3::ZERO
        } else {
            body.soles[index].ball
        };
        let [before, after] = around_world.each_ref().map(|world| body.foot_pose(world, index));
        let turn = before.turn.slerp(after.turn, fraction);
        let ankle =
            (before.ankle + before.turn * pivot).lerp(after.ankle + after.turn * pivot, fraction) - turn * pivot;
        let hinge = body.turn(&world, leg.upper) * body.knee_hinge(side);
        let turns = two_bone(leg.joints().map(|joint| world[joint].translation), ankle, hinge);
        rotations.push((leg.upper, turns.upper * world[leg.upper].rotation));
        rotations.push((leg.lower, turns.lower * world[leg.lower].rotation));
        rotations.push((leg.foot, turn * body.rest[leg.foot].rotation));
    }
    body.carriers.set_rotations(pose, &mut world, &rotations);
    body.carriers.release(pose);
}

/// The same for a hand that a reach holds.
fn steady_hand(body: &Body, pose: &mut [Transform], around_world: &[Vec<Transform>; 2], fraction: f32, side: Side) {
    let arm = &body.humanoid.arms[side as usize];
    body.carriers.carry(pose);
    let mut world = body.carriers.to_world(pose);
    let hand = around_world[0][arm.hand].lerp(around_world[1][arm.hand], fraction);
    let hinge = body.turn(&world, arm.upper) * body.elbow_hinge(side);
    let turns = two_bone(
        arm.joints().map(|joint| world[joint].translation),
        hand.translation,
        hinge,
    );
    let [upper, lower] =
        [(arm.upper, turns.upper), (arm.lower, turns.lower)].map(|(at, turn)| (at, turn * world[at].rotation));
    body.carriers
        .set_rotations(pose, &mut world, &[upper, lower, (arm.hand, hand.rotation)]);
    body.carriers.release(pose);
}

/// The clip at another positive frame rate, with its first and last poses, contacts, beats and guides.
///
/// The duration is rounded to a whole frame. All but the last few frames keep their exact times.
pub fn resample(clip: &Clip, fps: f64) -> Clip {
    if fps == clip.fps {
        return clip.clone();
    }
    let last = ((clip.last_seconds() * fps).round() as usize).max(usize::from(clip.frame_count() > 1));
    let remainder = clip.last_seconds() - last as f64 / fps;
    let catch_up = CATCH_UP_FRAMES.min(last).max(1);
    let time = |frame: usize| {
        let progress = (frame + catch_up).saturating_sub(last) as f32 / catch_up as f32;
        frame as f64 / fps + remainder * f64::from(ease(progress))
    };
    let new_frame = |frame: usize| (frame as f64 * fps / clip.fps).round() as usize;
    at_times(
        clip,
        &(0..=last).map(time).collect::<Vec<_>>(),
        fps,
        Curve::Straight,
        new_frame,
    )
}
