//! Inertialization: a difference of pose and velocity that fades out along a quintic.

use glam::{Quat, Vec3};

use crate::Transform;
use crate::rotation::log;

/// One joint's difference as a translation and a rotation vector, in its parent's space.
type Difference = [Vec3; 2];

pub(crate) fn difference(wanted: Transform, actual: Transform) -> Difference {
    [
        wanted.translation - actual.translation,
        log(wanted.rotation * actual.rotation.conjugate()),
    ]
}

/// What must be added to a motion to give it another's pose and velocity at one instant.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseOffset {
    /// For each joint, the difference and its rate a second.
    joints: Vec<(Difference, Difference)>,
}

impl PoseOffset {
    /// The offset from `actual` to `wanted`. Each is a local pose at the instant, then the one `step_seconds` later.
    ///
    /// With a negative step, the second poses come from before the instant.
    pub fn between(wanted: [&[Transform]; 2], actual: [&[Transform]; 2], step_seconds: f32) -> Self {
        let joint = |joint: usize| {
            let [now, next] = [0, 1].map(|instant| difference(wanted[instant][joint], actual[instant][joint]));
            let turn = nearest_equivalent(next[1], now[1]) - now[1];
            (now, [(next[0] - now[0]) / step_seconds, turn / step_seconds])
        };
        Self {
            joints: (0..wanted[0].len()).map(joint).collect(),
        }
    }

    /// The offset half way between two frames of a join, from the last three poses before it and the first three after.
    ///
    /// As much of it as the two motions' own acceleration explains is left out, so that one motion cut in two is
    /// joined unchanged.
    pub(crate) fn across_seam(before: [&[Transform]; 3], after: [&[Transform]; 3], step_seconds: f32) -> Self {
        let leaving = [0.5, 1.0].map(|steps| extrapolate(before[1], before[2], steps));
        let arriving = [0.5, 0.0].map(|steps| extrapolate(after[1], after[0], steps));
        let mut offset = Self::between(
            [&leaving[0], &leaving[1]],
            [&arriving[0], &arriving[1]],
            step_seconds / 2.0,
        );
        let shrunk = |vector: Vec3, by: f32| vector.normalize_or_zero() * (vector.length() - by).max(0.0);
        for (joint, (gap, rate)) in offset.joints.iter_mut().enumerate() {
            for part in 0..2 {
                let [leaving, arriving] = [before, after].map(|poses| {
                    let [first, second] = [0, 1].map(|at| difference(poses[at + 1][joint], poses[at][joint])[part]);
                    first.distance(second)
                });
                gap[part] = shrunk(gap[part], 0.5 * leaving.max(arriving));
                rate[part] = shrunk(rate[part], 2.0 * leaving.max(arriving) / step_seconds);
            }
        }
        offset
    }

    /// Adds `weight` of what is left of the offset `seconds` after its instant, or before it if negative.
    ///
    /// Nothing is left from `blend_seconds` away.
    pub fn apply(&self, pose_local: &mut [Transform], seconds: f32, blend_seconds: f32, weight: f32) {
        if seconds.abs() >= blend_seconds {
            return;
        }
        let progress = seconds.abs() / blend_seconds;
        // A quintic, which adds no acceleration at either end.
        let fade = weight * (1.0 - progress).powi(3);
        let of_offset = 1.0 + 3.0 * progress + 6.0 * progress * progress;
        let of_rate = seconds * (1.0 + 3.0 * progress);
        for (local, (offset, rate)) in pose_local.iter_mut().zip(&self.joints) {
            let [shift, turn] = [0, 1].map(|part| fade * (of_offset * offset[part] + of_rate * rate[part]));
            local.translation += shift;
            local.rotation = (Quat::from_scaled_axis(turn) * local.rotation).normalize();
        }
    }
}

/// The pose `steps` beyond `last`, going on at the speed from `previous` to it.
pub fn extrapolate(previous: &[Transform], last: &[Transform], steps: f32) -> Vec<Transform> {
    let onwards = |(&previous, &last): (&Transform, &Transform)| {
        let [shift, turn] = difference(last, previous).map(|step| step * steps);
        Transform::new(last.translation + shift, Quat::from_scaled_axis(turn) * last.rotation)
    };
    previous.iter().zip(last).map(onwards).collect()
}

/// `turn`, or the same rotation the long way round if that lies nearer to `reference`.
fn nearest_equivalent(turn: Vec3, reference: Vec3) -> Vec3 {
    let long_way = turn - turn.normalize_or_zero() * std::f32::consts::TAU;
    if long_way.distance(reference) < turn.distance(reference) {
        long_way
    } else {
        turn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pose(x: f32, angle: f32) -> [Transform; 1] {
        [Transform::new(Vec3::X * x, Quat::from_rotation_z(angle))]
    }

    #[test]
    fn starts_with_the_wanted_pose_and_velocity_and_ends_at_nothing() {
        let offset = PoseOffset::between(
            [&pose(1.0, 3.135), &pose(1.02, 3.145)],
            [&pose(0.0, 0.0); 2].map(|p| &p[..]),
            0.01,
        );
        for (seconds, expected) in [
            (0.0, pose(1.0, 3.135)),
            (0.001, pose(1.002, 3.136)),
            (0.5, pose(0.0, 0.0)),
        ] {
            let mut actual = pose(0.0, 0.0);
            offset.apply(&mut actual, seconds, 0.5, 1.0);
            assert!(
                difference(expected[0], actual[0])
                    .iter()
                    .all(|part| part.length() < 1e-4),
                "{seconds}"
            );
        }
    }

    #[test]
    fn a_blend_of_no_length_changes_nothing() {
        let wanted = pose(1.0, 1.0);
        let mut actual = pose(0.0, 0.0);
        PoseOffset::between([&wanted, &wanted], [&actual, &actual], 0.1).apply(&mut actual, 0.0, 0.0, 1.0);
        assert_eq!(actual, pose(0.0, 0.0));
    }
}
