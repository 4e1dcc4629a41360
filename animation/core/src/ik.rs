//! Inverse kinematics of an arm or a leg.

use glam::{Quat, Vec3};

use crate::rotation::arc;

/// What [`two_bone`] found. Each turn is in world space: multiply the joint's world rotation by it from the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoBone {
    /// The turn of the thigh or upper arm.
    pub upper: Quat,
    /// The turn of the shin or forearm, the upper bone's included.
    pub lower: Quat,
    /// Metres from the end to the target afterwards.
    pub residual: f32,
}

/// Bends the middle joint of `[hip, knee, ankle]`, then swings the limb so that its end lies on the target.
///
/// A bent limb keeps its own plane. `hinge_world` is the axis about which a positive turn flexes the middle joint
/// (+X for a knee at rest), and decides the plane as the limb nears straight or when it is bent backwards.
pub fn two_bone(joints_world: [Vec3; 3], target_world: Vec3, hinge_world: Vec3) -> TwoBone {
    let [root, middle, end] = joints_world;
    let upper = middle - root;
    let lower = end - middle;
    let own_hinge = upper.normalize_or_zero().cross(lower.normalize_or_zero());
    let own_hinge = own_hinge * crate::smooth::ease(own_hinge.dot(hinge_world) / 0.3);
    let hinge = (own_hinge + 0.3 * (1.0 - crate::smooth::ease(own_hinge.length() / 0.5)) * hinge_world)
        .normalize_or(hinge_world);
    let bend = Quat::from_axis_angle(hinge, bend_angle(upper, lower, hinge, root.distance(target_world)));
    // About the hinge alone, a limb that is also bent sideways cannot straighten fully.
    let bent_hinge = upper.cross(bend * lower).normalize_or(hinge);
    let bend = Quat::from_axis_angle(
        bent_hinge,
        bend_angle(upper, bend * lower, bent_hinge, root.distance(target_world)),
    ) * bend;
    let reach = upper + bend * lower;
    let swing = arc(reach, target_world - root);
    TwoBone {
        upper: swing,
        lower: swing * bend,
        residual: (root + swing * reach).distance(target_world),
    }
}

/// The turn of `lower` about `hinge` that makes the limb span `distance`, or come as near to it as it can.
fn bend_angle(upper: Vec3, lower: Vec3, hinge: Vec3, distance: f32) -> f32 {
    // Doubles, because the arc cosine loses half of its digits at a straight limb.
    let upper = upper.as_dvec3();
    let lower = lower.as_dvec3();
    let hinge = hinge.as_dvec3().normalize_or_zero();
    let upper_flat = upper - hinge * upper.dot(hinge);
    let lower_flat = lower - hinge * lower.dot(hinge);
    let product = upper_flat.length() * lower_flat.length();
    if product < 1e-12 {
        return 0.0;
    }
    let flat_distance_squared = f64::from(distance).powi(2) - (upper + lower).dot(hinge).powi(2);
    let cosine = (flat_distance_squared - upper_flat.length_squared() - lower_flat.length_squared()) / (2.0 * product);
    let now = upper_flat
        .cross(lower_flat)
        .dot(hinge)
        .atan2(upper_flat.dot(lower_flat));
    (cosine.clamp(-1.0, 1.0).acos() - now) as f32
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const STRAIGHT: [Vec3; 3] = [Vec3::Y, Vec3::new(0.0, 0.5, 0.0), Vec3::ZERO];

    fn solved(joints: [Vec3; 3], target: Vec3) -> (Vec3, Vec3, f32) {
        let turns = two_bone(joints, target, Vec3::X);
        let knee = joints[0] + turns.upper * (joints[1] - joints[0]);
        (knee, knee + turns.lower * (joints[2] - joints[1]), turns.residual)
    }

    #[test]
    fn reachable_targets_are_met() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut near = || Vec3::from_array(std::array::from_fn(|_| random.random_range(-0.1..0.1)));
        for _ in 0..500 {
            let target = Vec3::Y * 0.3 + 2.0 * near();
            let (_, ankle, residual) = solved([STRAIGHT[0], STRAIGHT[1] + near(), near()], target);
            assert!((ankle.distance(target) - residual).abs() < 1e-5);
            assert!(residual < 1e-5 || target.distance(Vec3::Y) > 0.85, "{residual}");
        }
    }

    #[test]
    fn a_straight_leg_bends_its_knee_forwards() {
        assert!(solved(STRAIGHT, Vec3::Y * 0.2).0.z > 0.25);
    }

    #[test]
    fn a_far_target_reports_the_shortfall() {
        assert!((solved(STRAIGHT, Vec3::Y * -0.25).2 - 0.25).abs() < 1e-5);
    }

    #[test]
    fn zero_lengths_give_finite_turns() {
        for (joints, target) in [([Vec3::ZERO; 3], Vec3::X), (STRAIGHT, Vec3::Y)] {
            let (knee, ankle, residual) = solved(joints, target);
            assert!(knee.is_finite() && ankle.is_finite() && residual.is_finite());
        }
    }
}
