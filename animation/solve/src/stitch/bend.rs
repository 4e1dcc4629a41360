//! Bending the frames on one side of a seam, after the frames on the other have been replaced.
//!
//! A difference in place and heading is spread over the steps nearest the seam. A difference in pose fades out. Planted
//! feet are then put back, so that they do not slide while the body moves over them.

use glam::{Quat, Vec3};

use crate::body::{Body, Carriers};
use crate::edit::move_foot;
use crate::heading::heading;
use crate::inertialize::PoseOffset;
use crate::rotation::{twist_angle, wrap_angle};
use crate::smooth::{ease, eased_out, gaussian, runs};
use crate::{Clip, Side, Transform};

/// How long a difference in pose takes to fade out.
const BLEND_SECONDS: f32 = 0.35;

/// A gap is spread over this many times its size of stepping, if there is that much.
const EASY_STRETCH: f32 = 5.0;

/// With less than this many times its size of stepping, the rest of a gap shows as sliding.
const MAX_STRETCH: f32 = 2.0;

/// A turn of one radian takes as much stepping as a gap of this many metres.
const TURN_RADIUS: f32 = 0.3;

/// The speed, in metres a second, at which a standing body may shift unseen.
const UNSEEN_DRIFT: f32 = 0.05;

/// How far a planted foot may be held from where the body would take it, in leg lengths.
const MAX_FOOT_OFFSET: f32 = 0.15;

/// The frames that may be bent on one side of a seam.
pub(super) struct Run {
    /// The fixed frame at the seam, and the next fixed one.
    pub seam: [usize; 2],
    /// From the seam outwards.
    pub frames: Vec<usize>,
    /// Whether it reaches an end of the clip. Otherwise it must still meet what lies beyond it.
    pub is_open: bool,
    /// Whether nothing ties it to its place.
    pub is_movable: bool,
}

/// A move along the ground, and a turn about the point that is moved.
struct Shift {
    pivot: Vec3,
    offset: Vec3,
    turn: f32,
}

impl Shift {
    fn part(&self, share: f32) -> Transform {
        Transform::new(
            self.pivot + share * self.offset,
            Quat::from_rotation_y(share * self.turn),
        ) * Transform::new(-self.pivot, Quat::IDENTITY)
    }

    fn metres(&self) -> f32 {
        self.offset.length() + TURN_RADIUS * self.turn.abs()
    }
}

/// Makes the run meet the clip's frames at the seam as it met `own`'s. Returns the metres that it slides to get there.
/// A run that is open and movable is moved whole rather than slide more than `max_glide`.
pub(super) fn bend(clip: &mut Clip, own: &Clip, run: &Run, max_glide: f32) -> f32 {
    if run.seam.iter().all(|&frame| clip.pose(frame) == own.pose(frame)) {
        return 0.0;
    }
    let character = &own.character;
    let carriers = Carriers::new(character);
    let hips = character.hips().unwrap_or(0);
    let carried = |clip: &Clip, frame: usize| {
        let mut pose = clip.pose(frame).to_vec();
        carriers.carry(&mut pose);
        pose
    };
    let wanted = run.seam.map(|frame| carried(clip, frame));
    let mut actual = run.seam.map(|frame| carried(own, frame));
    // The hips and a root bone each travel by themselves in a carried pose.
    let shift_of = |joint: usize| {
        let [to, from] = [&wanted[0], &actual[0]];
        let turn = match joint == hips {
            true => heading(character, &carriers.to_world(to)) - heading(character, &carriers.to_world(from)),
            false => twist_angle(to[joint].rotation * from[joint].rotation.conjugate(), Vec3::Y),
        };
        Shift {
            pivot: from[joint].translation,
            offset: (to[joint].translation - from[joint].translation).with_y(0.0),
            turn: wrap_angle(turn),
        }
    };
    let ankles = ankle_tracks(clip, run);
    let stepped = stepped(&ankles, clip.fps as f32);
    let glide = shift_of(hips).metres() - stepped[run.frames.len()] / MAX_STRETCH;
    let moves_whole = run.is_open && run.is_movable && glide > max_glide;
    let spread = |joint: usize| {
        let shift = shift_of(joint);
        let shares = match moves_whole {
            true => vec![1.0; run.frames.len()],
            false => shares(&stepped, shift.metres(), clip.fps as f32),
        };
        (joint, shift, shares)
    };
    let tops = (0..own.joint_count()).filter(|&joint| carriers.of[joint].is_none());
    let shifts: Vec<(usize, Shift, Vec<f32>)> = tops.map(spread).collect();
    if moves_whole && run.frames[0] < run.seam[0] {
        let by = shift_of(hips).part(1.0);
        let begins = run.seam[0] as f64 / clip.fps;
        for guide in clip.guides.iter_mut().filter(|guide| guide.start() < begins) {
            *guide = guide.moved(by);
        }
    }
    for (joint, shift, _) in &shifts {
        for pose in &mut actual {
            pose[*joint] = shift.part(1.0) * pose[*joint];
        }
    }

    let step_seconds = (1.0 / clip.fps) as f32;
    let blend_seconds = BLEND_SECONDS.min((run.frames.len() + 1) as f32 * step_seconds);
    let offset = PoseOffset::between([&wanted[0], &wanted[1]], [&actual[0], &actual[1]], step_seconds);
    for (index, &frame) in run.frames.iter().enumerate() {
        let seconds = (index + 1) as f32 * step_seconds;
        if seconds >= blend_seconds && shifts.iter().all(|(_, _, shares)| shares[index] == 0.0) {
            break;
        }
        let pose = clip.pose_mut(frame);
        carriers.carry(pose);
        for (joint, shift, shares) in &shifts {
            pose[*joint] = shift.part(shares[index]) * pose[*joint];
        }
        offset.apply(pose, -seconds, blend_seconds, 1.0);
        carriers.release(pose);
    }
    if moves_whole {
        // The feet go along, and only the change of pose drags them.
        let by = shifts
            .iter()
            .find(|it| it.0 == hips)
            .map_or(Transform::IDENTITY, |it| it.1.part(1.0));
        steady_feet(clip, own, run, &ankles, by);
        return 0.0;
    }
    steady_feet(clip, own, run, &ankles, Transform::IDENTITY);
    glide
}

/// Each ankle along the run. A rig that is no humanoid has its hips for both.
fn ankle_tracks(clip: &Clip, run: &Run) -> [Vec<Vec3>; 2] {
    [0, 1].map(|side| run.frames.iter().map(|&frame| ankle(clip, frame, side)).collect())
}

fn ankle(clip: &Clip, frame: usize, side: usize) -> Vec3 {
    let humanoid = clip.character.humanoid.as_ref();
    let joint = humanoid.map_or(clip.character.hips().unwrap_or(0), |humanoid| humanoid.legs[side].foot);
    clip.character.skeleton.joint_world(clip.pose(frame), joint).translation
}

/// How far the feet have stepped between the seam and each frame of the run, and then one frame more.
fn stepped([left, right]: &[Vec<Vec3>; 2], fps: f32) -> Vec<f32> {
    let last = left.len() - 1;
    let step = |index: usize| {
        let to = index.max(1).min(last);
        let length = |track: &[Vec3]| (track[to] - track[to.saturating_sub(1)]).with_y(0.0).length();
        (length(left) + length(right)) / 2.0
    };
    let steps = gaussian(&Vec::from_iter((0..=left.len()).map(step)), 0.15 * fps);
    let add = |sum: &mut f32, step: f32| {
        *sum += step.max(0.0) + UNSEEN_DRIFT / fps;
        Some(*sum)
    };
    steps.into_iter().scan(0.0, add).collect()
}

/// How much of a gap each frame of the run takes: nearly all at the seam, and none once there has been enough stepping.
fn shares(stepped: &[f32], gap: f32, fps: f32) -> Vec<f32> {
    let frames = stepped.len() - 1;
    let shortest = stepped[frames.min((BLEND_SECONDS * fps) as usize)];
    let span = (EASY_STRETCH * gap).max(shortest).min(stepped[frames]);
    stepped[..frames]
        .iter()
        .map(|so_far| 1.0 - ease(so_far / span))
        .collect()
}

/// Moves each stance as one piece. `unbent` has the ankles as they were before the run was moved `by` and bent.
fn steady_feet(clip: &mut Clip, own: &Clip, run: &Run, unbent: &[Vec<Vec3>; 2], by: Transform) {
    let (Some(labels), Ok(body)) = (&own.contacts, Body::new(&own.character)) else {
        return;
    };
    let bent = ankle_tracks(clip, run);
    for side in Side::BOTH {
        let foot = side as usize;
        let at_seam = ankle(clip, run.seam[0], foot) - by.transform_point(ankle(own, run.seam[0], foot));
        let moves: Vec<Vec3> = bent[foot]
            .iter()
            .zip(&unbent[foot])
            .map(|(new, old)| *new - by.transform_point(*old))
            .collect();
        let is_planted = |index: usize| labels[run.frames[index]].heel[foot] || labels[run.frames[index]].toe[foot];
        let offsets = foot_offsets(&moves, at_seam, run.is_open, is_planted);
        for (&frame, offset) in run.frames.iter().zip(offsets) {
            if offset.length() > 1e-5 {
                let offset = offset.clamp_length_max(MAX_FOOT_OFFSET * body.leg_length);
                move_foot(&body, clip.pose_mut(frame), side, offset, Quat::IDENTITY);
            }
        }
    }
}

/// What to add to a foot's `moves` so that they are the same throughout each stance, and still right at both ends.
fn foot_offsets(moves: &[Vec3], at_seam: Vec3, is_open: bool, is_planted: impl Fn(usize) -> bool) -> Vec<Vec3> {
    let count = moves.len();
    let mut known = vec![None; count + 2];
    known[0] = Some(Vec3::ZERO);
    known[count + 1] = (!is_open).then_some(Vec3::ZERO);
    for stance in runs(count, is_planted) {
        for index in stance.clone() {
            let steady = match (stance.start == 0, stance.end == count && !is_open) {
                // A foot that never lifts has to creep.
                (true, true) => at_seam * (1.0 - ease((index + 1) as f32 / (count + 1) as f32)),
                (true, false) => at_seam,
                (false, true) => Vec3::ZERO,
                (false, false) => moves[stance.start.midpoint(stance.end)],
            };
            known[index + 1] = Some((steady - moves[index]).with_y(0.0));
        }
    }
    eased_out(&known, |_| count as f32)[1..=count].to_vec()
}
