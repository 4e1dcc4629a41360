//! Keeping knees from popping.
//!
//! Once a foot is pinned, any jitter of the hips must go somewhere, and a nearly straight knee magnifies it. So the leg
//! joints of all frames are relaxed together, as points joined by bones, until no knee jerks much harder than one did
//! in the input. Unlike a knee's angle as a function of reach, that stays well conditioned on a straight leg.

use glam::{Quat, Vec3};

use super::tracks::{Labels, LegTrack, Point, Tracks};
use crate::body::Body;
use crate::ik::two_bone;
use crate::rotation::{angle_between, arc};
use crate::{Clip, Side, Transform};

/// How many times the input's peak acceleration a knee may reach untouched.
const ALLOWANCE: f32 = 1.35;
/// The share of that to which a pop is brought down. The margin lets the relaxation end.
const EASED: f32 = 0.9;
/// How readily each point gives way, beside a knee's 1. An ankle over a planted heel never does.
const HIP_MOBILITY: f32 = 0.3;
const SWINGING_MOBILITY: f32 = 0.5;
const TIPTOE_MOBILITY: f32 = 0.2;
/// From an adult's ankle to the ball, in leg lengths.
const FOOT_LENGTH: f32 = 0.16;
/// The error in a bone's length that is left alone, as a share of the leg's length.
const TOLERANCE: f32 = 2e-6;
/// A [`jerk`] that is rounding noise in a still pose.
pub(super) const NOISE: [f32; 2] = [2e-6, 2e-5];
const MAX_SWEEPS: usize = 600;
const MAX_ROUNDS: usize = 4;

/// Calms the knees of a clip of carried poses, which repeats after `period` frames. Planted feet stay where they are.
///
/// A [`jerk`] of up to `allowed` is no pop, however still the input was.
pub(super) fn calm(
    body: &Body,
    carried: &mut Clip,
    tracks: &Tracks,
    labels: &Labels,
    period: usize,
    allowed: [f32; 2],
) {
    let limits = limits(&tracks.legs, period, allowed);
    for _ in 0..MAX_ROUNDS {
        let mut frames = carried.map_poses(|frame, pose| Frame::new(body, pose, |point| labels.of(point)[frame]));
        let moved = relax(&mut frames, &limits, TOLERANCE * body.leg_length);
        if !moved.contains(&true) {
            return;
        }
        carried.edit_poses(|frame, pose| moved[frame].then(|| frames[frame].pose(body, pose)));
    }
}

fn bend([hip, knee, ankle]: [Vec3; 3]) -> f32 {
    angle_between(knee - hip, ankle - knee)
}

/// The second differences of the knee's position and of its angle.
fn jerk([before, now, after]: [[Vec3; 3]; 3]) -> (Vec3, f32) {
    (
        (after[1] - now[1]) - (now[1] - before[1]),
        bend(after) - 2.0 * bend(now) + bend(before),
    )
}

/// The largest [`jerk`] allowed in each frame. A jolt at a loop's seam is kept, but excuses no other.
fn limits(input: &[LegTrack; 2], period: usize, allowed: [f32; 2]) -> Vec<[f32; 2]> {
    let larger = |a: [f32; 2], b: [f32; 2]| [a[0].max(b[0]), a[1].max(b[1])];
    let mut own = vec![[0.0; 2]; input[0].len()];
    for leg in input {
        for (own, three) in own.iter_mut().skip(1).zip(leg.windows(3)) {
            let (position, angle) = jerk([three[0], three[1], three[2]]);
            *own = larger(*own, [position.length(), angle.abs()]);
        }
    }
    let peaks = own.iter().take(period).copied().fold(allowed, larger);
    own.into_iter()
        .map(|own| larger(own, peaks).map(|peak| ALLOWANCE * peak))
        .collect()
}

/// Sweeps over the frames that are still unsettled. Returns which frames moved.
fn relax(frames: &mut [Frame], limits: &[[f32; 2]], tolerance: f32) -> Vec<bool> {
    let count = frames.len();
    let mut moved = vec![false; count];
    let mut open = Vec::from_iter(0..count);
    for sweep in 0..MAX_SWEEPS {
        let mut next = Vec::new();
        for &frame in &open {
            // The last sweeps only restore the bones, so that the legs can be posed even if a pop is left.
            let may_ease = sweep + 20 < MAX_SWEEPS && frame > 0 && frame + 1 < count;
            let eased =
                may_ease && [0, 1].map(|side| ease(&mut frames[frame - 1..], side, limits[frame])) != [false; 2];
            if frames[frame].settle(tolerance) || eased {
                moved[frame - usize::from(eased)..=frame + usize::from(eased)].fill(true);
                let first = next.last().map_or(0, |last| last + 1).max(frame.saturating_sub(2));
                next.extend(first..(frame + 3).min(count));
            }
        }
        open = next;
    }
    moved
}

/// Takes a pop out of the first three frames by the least movement. Returns whether there was one.
fn ease(frames: &mut [Frame], side: usize, [most_position, most_angle]: [f32; 2]) -> bool {
    const STENCIL: [f32; 3] = [1.0, -2.0, 1.0];
    let (position, angle) = jerk([0, 1, 2].map(|at| frames[at].legs[side].joints));
    let pops = [position.length() > most_position, angle.abs() > most_angle];
    if pops[0] {
        let excess = position - position.clamp_length_max(EASED * most_position);
        for (frame, weight) in frames.iter_mut().zip(STENCIL) {
            frame.legs[side].joints[1] -= excess * weight / 6.0;
        }
    }
    if pops[1] {
        let excess = angle - (EASED * most_angle).copysign(angle);
        frames
            .iter_mut()
            .zip(STENCIL)
            .for_each(|(frame, weight)| frame.legs[side].flex(-excess * weight / 6.0));
    }
    pops.contains(&true)
}

/// Hip, knee and ankle as points.
struct Leg {
    joints: [Vec3; 3],
    mobility: [f32; 3],
    /// The height below which each joint would press something into the floor.
    floors: [f32; 3],
    bones: [f32; 2],
    /// The farthest that the ankle may be from the hip, so that the knee never passes through straight.
    longest: f32,
    hinge: Vec3,
    /// The ball of a foot that stands on its toes alone, and how far the ankle is from it.
    pivot: Option<(Vec3, f32)>,
}

impl Leg {
    /// The distance from hip to ankle that true bones would have at this bend.
    fn span(&self) -> f32 {
        let [thigh, shin] = self.bones;
        (thigh * thigh + shin * shin + 2.0 * thigh * shin * bend(self.joints).cos())
            .max(0.0)
            .sqrt()
    }

    /// Bends the knee further by a small angle.
    fn flex(&mut self, angle: f32) {
        let [hip, knee, ankle] = self.joints;
        let thigh = (knee - hip).normalize_or_zero();
        let shin = (ankle - knee).normalize_or_zero();
        let hinge = (thigh.cross(shin) + 0.01 * self.hinge).normalize_or_zero();
        let at_hip = hinge.cross(thigh) / self.bones[0];
        let at_ankle = hinge.cross(shin) / self.bones[1];
        let gradients = [at_hip, -at_hip - at_ankle, at_ankle];
        let total: f32 = gradients
            .iter()
            .zip(self.mobility)
            .map(|(slope, free)| free * slope.length_squared())
            .sum();
        if total.is_normal() {
            for ((joint, slope), free) in self.joints.iter_mut().zip(gradients).zip(self.mobility) {
                *joint += slope * (free * angle / total);
            }
        }
    }

    /// Brings two joints to a distance within `least..=most`. Returns the error from before.
    fn hold(&mut self, [a, b]: [usize; 2], least: f32, most: f32) -> f32 {
        let span = self.joints[b] - self.joints[a];
        let error = span.length() - span.length().max(least).min(most);
        let step = span.normalize_or_zero() * error / (self.mobility[a] + self.mobility[b]);
        self.joints[a] += step * self.mobility[a];
        self.joints[b] -= step * self.mobility[b];
        error.abs()
    }

    /// Returns the largest error from before.
    fn settle(&mut self) -> f32 {
        let mut error = 0.0_f32;
        for (joint, floor) in self.joints.iter_mut().zip(self.floors) {
            error = error.max(floor - joint.y);
            joint.y = joint.y.max(floor);
        }
        if let Some((ball, radius)) = self.pivot {
            let ankle = ball + (self.joints[2] - ball).normalize_or_zero() * radius;
            error = error.max(ankle.distance(self.joints[2]));
            self.joints[2] = ankle;
        }
        let [thigh, shin] = self.bones;
        let spans = [
            ([1, 2], shin, shin),
            ([0, 1], thigh, thigh),
            ([0, 2], 0.0, self.longest),
        ];
        spans
            .into_iter()
            .map(|(ends, least, most)| self.hold(ends, least, most))
            .fold(error, f32::max)
    }
}

struct Frame {
    legs: [Leg; 2],
    hip_width: f32,
}

impl Frame {
    fn new(body: &Body, pose_carried: &[Transform], is_planted: impl Fn(Point) -> bool) -> Self {
        let world = body.trunk.to_world(pose_carried);
        let trunk_room = body.shape.trunk.lowest(&world).max(0.0);
        let legs = Side::BOTH.map(|which| {
            let side = which as usize;
            let leg = &body.humanoid.legs[side];
            let joints @ [hip, knee, ankle] = leg.joints().map(|joint| world[joint].translation);
            let bones = [hip.distance(knee), knee.distance(ankle)];
            let sole = &body.soles[side];
            let foot = body.foot_pose(&world, side);
            let on_heel = is_planted(Point::heel(side));
            let ball = sole.ball_world(&foot);
            let pivot = (is_planted(Point::toe(side)) && !on_heel).then(|| (ball, ball.distance(ankle)));
            let (ankle_mobility, sole_room) = match pivot {
                // A raised heel may come down a little of the way.
                Some((_, radius)) => {
                    // A stub of a foot would have to spin to move its ankle at all.
                    let lever = (radius / (FOOT_LENGTH * body.leg_length)).min(1.0);
                    (TIPTOE_MOBILITY * lever.powi(4), 0.2 * sole.heel_world(&foot).y)
                }
                None => (if on_heel { 0.0 } else { SWINGING_MOBILITY }, sole.lowest(&foot)),
            };
            Leg {
                joints,
                mobility: [HIP_MOBILITY, 1.0, ankle_mobility],
                pivot,
                floors: [
                    hip.y - trunk_room,
                    (knee.y - trunk_room).min(0.25 * body.leg_length),
                    ankle.y - sole_room.max(0.0),
                ],
                bones,
                longest: hip.distance(ankle).max(0.9995 * (bones[0] + bones[1])),
                hinge: body.turn(&world, leg.upper) * body.knee_hinge(which),
            }
        });
        Self {
            hip_width: legs[0].joints[0].distance(legs[1].joints[0]),
            legs,
        }
    }

    /// Draws the joints towards their bones' lengths and out of the floor. Returns whether any was off.
    fn settle(&mut self, tolerance: f32) -> bool {
        let is_off = |_: &u8| {
            let [left, right] = &mut self.legs;
            let across = left.joints[0] - right.joints[0];
            let error = across.length() - self.hip_width;
            left.joints[0] -= across.normalize_or_zero() * error / 2.0;
            right.joints[0] += across.normalize_or_zero() * error / 2.0;
            error.abs().max(left.settle()).max(right.settle()) > tolerance
        };
        (0..3).take_while(is_off).count() > 0
    }

    /// Moves the pelvis and legs onto the points. The spine and the toes keep their rotations in the world.
    fn pose(&self, body: &Body, pose_carried: &mut [Transform]) {
        let humanoid = body.humanoid;
        let before = body.legs.to_world(pose_carried);
        let [old_left, old_right] = humanoid.legs.each_ref().map(|leg| before[leg.upper].translation);
        let [left, right] = self.legs.each_ref().map(|leg| leg.joints[0]);
        let roll = arc(old_left - old_right, left - right);
        let shift = left.midpoint(right) - roll * old_left.midpoint(old_right);
        pose_carried[humanoid.hips] = Transform::new(shift, roll) * pose_carried[humanoid.hips];
        let mut world = body.legs.to_world(pose_carried);
        let slack = 5.0 * TOLERANCE * body.leg_length;
        let kept = |joint: usize| (joint, before[joint].rotation);
        let mut rotations = Vec::from_iter(humanoid.spine.first().copied().map(kept));
        for ((leg, sole), points) in humanoid.legs.iter().zip(&body.soles).zip(&self.legs) {
            let joints @ [hip, knee, _] = leg.joints().map(|joint| world[joint].translation);
            let mut ankle = points.joints[2];
            let mut rock = Quat::IDENTITY;
            if let Some((ball, _)) = points.pivot {
                let from_ball = before[leg.foot].translation - ball;
                rock = arc(from_ball, ankle - ball);
                ankle = ball + rock * from_ball;
            }
            // The points' bones are microns off, which would show in a straight knee's angle. The ankle takes that up.
            let surplus = (points.span() - hip.distance(ankle)).clamp(-slack, slack);
            let axis = (ankle - hip).normalize_or(Vec3::NEG_Y);
            let turns = two_bone(joints, ankle + axis * surplus, roll * points.hinge);
            let [from, to] = [turns.upper * (knee - hip), points.joints[1] - hip].map(|out| out - axis * out.dot(axis));
            // A nearly straight leg's knee points nowhere, and must not spin the thigh.
            let damping = (0.025 * body.leg_length).powi(2);
            let swivel = Quat::from_axis_angle(axis, from.cross(to).dot(axis).atan2(from.dot(to).max(0.0) + damping));
            rotations.push((leg.upper, swivel * turns.upper * world[leg.upper].rotation));
            rotations.push((leg.lower, swivel * turns.lower * world[leg.lower].rotation));
            rotations.push((leg.foot, rock * before[leg.foot].rotation));
            rotations.extend(leg.toes.filter(|_| sole.bends).map(kept));
        }
        body.legs.set_rotations(pose_carried, &mut world, &rotations);
    }
}
