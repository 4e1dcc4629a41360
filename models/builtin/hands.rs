//! A hand as the network sees it: three angles of the wrist and three curls, the same on either side.
//!
//! `models/train/body.py` and `arms.py` do the same for wrists and elbows.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::rotation::{arc, log, twist_angle};
use kinegraph_motion::{Side, Transform};

use super::body::{self, FINGERS, HANDS};

/// Radians of twist, flexion and deviation, then the curls of the thumb, the index and the other fingers.
pub(super) type Hand = [f32; 6];

const LEAST: Hand = [-1.7, -1.3, -0.6, 0.0, 0.0, 0.0];
const MOST: Hand = [1.7, 1.2, 0.4, 1.0, 1.0, 1.0];
/// Radians at each joint of a finger in a fist.
const FIST: [f32; 3] = [1.45, 1.75, 1.0];
/// A slack hand curls more towards the little finger.
const CASCADE: f32 = 0.25;
/// Where the left thumb's bones point at three curls: open, relaxed, and over a fist.
const THUMB: [(f32, [Vec3; 3]); 3] = [
    (
        0.0,
        [vec3(0.55, -0.1, 0.83), vec3(0.35, 0.0, 0.93), vec3(0.15, 0.05, 0.98)],
    ),
    (
        0.35,
        [vec3(0.72, -0.42, 0.55), vec3(0.87, -0.42, 0.26), vec3(0.9, -0.42, 0.08)],
    ),
    (
        1.0,
        [
            vec3(0.62, -0.7, 0.35),
            vec3(0.72, -0.68, -0.15),
            vec3(0.45, -0.25, -0.85),
        ],
    ),
];
const THUMB_SAMPLES: u8 = 50;

/// Poses the wrist and the fingers, within human limits.
pub(super) fn pose(pose_local: &mut [Transform], side: Side, hand: &[f32]) {
    let [twist, flexion, deviation, thumb, index, others] =
        std::array::from_fn(|at| hand[at].clamp(LEAST[at], MOST[at]));
    let outward = side.sign();
    let bend = Quat::from_scaled_axis(-outward * vec3(0.0, deviation, flexion));
    pose_local[HANDS[side as usize]].rotation = Quat::from_rotation_x(twist) * bend;
    let mut parent = Quat::IDENTITY;
    for (joint, wanted) in body::finger(side, 0).zip(thumb_bones(thumb, side)) {
        let turned = arc(parent * thumb_at_rest(side), wanted) * parent;
        pose_local[joint].rotation = parent.conjugate() * turned;
        parent = turned;
    }
    for finger in 1..FINGERS.len() {
        let cascade = CASCADE * finger.saturating_sub(2) as f32 * others * (1.0 - others);
        let curl = if finger == 1 { index } else { others + cascade };
        for (joint, angle) in body::finger(side, finger).zip(FIST) {
            pose_local[joint].rotation = Quat::from_rotation_z(-outward * angle * curl);
        }
    }
}

/// Measures a hand. It first rolls the upper arm until the elbow is a hinge, and leaves all other twist to the wrist.
pub(super) fn measure(pose_world: &mut [Transform], side: Side) -> Hand {
    let outward = side.sign();
    let wrist = HANDS[side as usize];
    let forearm = pose_world[wrist - 1].rotation * Vec3::X;
    let seen = outward * (pose_world[wrist - 2].rotation.conjugate() * forearm);
    // A straight arm shows no hinge, so there the clip's own roll stands.
    let upper = pose_world[wrist - 2].rotation * Quat::from_rotation_x((-seen.y).atan2(seen.z.max(-0.05) + 0.15));
    pose_world[wrist - 2].rotation = upper;
    pose_world[wrist - 1].rotation = arc(upper * Vec3::X, forearm) * upper;

    let palm = pose_world[wrist].rotation;
    let [twist, flexion, deviation] = wrist_angles(pose_world[wrist - 1].rotation, palm, side);
    let curl = |finger: usize| {
        let mut parent = palm;
        let angles = body::finger(side, finger).map(|joint| {
            let before = std::mem::replace(&mut parent, pose_world[joint].rotation);
            -outward * twist_angle(before.conjugate() * parent, Vec3::Z)
        });
        angles.sum::<f32>() / FIST.iter().sum::<f32>()
    };
    let thumb = Vec::from_iter(
        body::finger(side, 0).map(|at| palm.conjugate() * pose_world[at].rotation * thumb_at_rest(side)),
    );
    let likeness = |curl: f32| {
        thumb_bones(curl, side)
            .iter()
            .zip(&thumb)
            .map(|(a, b)| a.dot(*b))
            .sum::<f32>()
    };
    let curls = (0..=THUMB_SAMPLES).map(|at| f32::from(at) / f32::from(THUMB_SAMPLES));
    let thumb = curls
        .max_by(|&a, &b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default();
    let hand = [twist, flexion, deviation, thumb, curl(1), curl(2)];
    std::array::from_fn(|at| hand[at].clamp(LEAST[at], MOST[at]))
}

/// The twist, flexion and deviation that come nearest to `palm`, within human limits.
pub(super) fn wrist_angles(forearm: Quat, palm: Quat, side: Side) -> [f32; 3] {
    let local = forearm.conjugate() * palm;
    let twist = twist_angle(local, Vec3::X);
    let bend = -side.sign() * log(Quat::from_rotation_x(-twist) * local);
    // Folding a twist back at the limit, rather than clipping it, leaves no jump where it wraps round.
    let folded = twist.abs().min(MOST[0] * (PI - twist.abs()) / (PI - MOST[0]));
    let angles = [folded.copysign(twist), bend.z, bend.y];
    std::array::from_fn(|at| angles[at].clamp(LEAST[at], MOST[at]))
}

fn thumb_at_rest(side: Side) -> Vec3 {
    body::on_side(FINGERS[0].direction.normalize(), side)
}

fn thumb_bones(curl: f32, side: Side) -> [Vec3; 3] {
    let first = usize::from(curl > THUMB[1].0);
    let (from, to) = (THUMB[first], THUMB[first + 1]);
    let share = (curl - from.0) / (to.0 - from.0);
    std::array::from_fn(|bone| body::on_side(from.1[bone].lerp(to.1[bone], share).normalize(), side))
}

#[cfg(test)]
mod tests {
    use kinegraph_motion::Clip;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_posed_hand_measures_as_it_was_posed() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for side in Side::BOTH.repeat(50) {
            let hand: Hand = std::array::from_fn(|at| random.random_range(LEAST[at]..MOST[at]));
            let mut locals = body::character().skeleton.rest_local();
            pose(&mut locals, side, &hand);
            let measured = measure(
                &mut Clip::new(body::character().clone(), 30.0, locals).pose_world(0),
                side,
            );
            assert!(
                hand.iter().zip(measured).all(|(a, b)| (a - b).abs() < 0.02),
                "{hand:?} {measured:?}"
            );
        }
    }
}
