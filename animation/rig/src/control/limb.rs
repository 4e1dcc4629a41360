//! The geometry of an arm or a leg under an IK goal and a pole.

use glam::{Quat, Vec3};
use kinegraph_motion::ik::two_bone;
use kinegraph_motion::rotation::{angle_between, arc};
use kinegraph_motion::smooth::ease;

/// Metres by which a limb may miss its goal. A straight knee would turn the rounding of keys into millimetres.
const SLACK: f32 = 2e-5;

/// A limb in one pose, in world space.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    /// Hip, knee and ankle, or shoulder, elbow and wrist.
    pub joints: [Vec3; 3],
    /// The axis, carried by the upper bone, about which the limb should flex.
    pub hinge: Vec3,
}

impl Chain {
    pub fn axis(&self) -> Vec3 {
        let [root, middle, end] = self.joints;
        (end - root).normalize_or((middle - root).normalize_or(Vec3::NEG_Y))
    }

    fn lengths(&self) -> (f32, f32) {
        (
            self.joints[0].distance(self.joints[1]),
            self.joints[1].distance(self.joints[2]),
        )
    }

    /// From the line between the ends to the middle joint.
    fn offset(&self) -> Vec3 {
        (self.joints[1] - self.joints[0]).reject_from_normalized(self.axis())
    }

    /// Where the knee or elbow points. As the limb straightens, its own bend becomes noise and the hinge decides.
    fn pointing(&self) -> Vec3 {
        let axis = self.axis();
        let offset = self.offset();
        let (upper, lower) = self.lengths();
        let usual = axis.cross(self.hinge).normalize_or(axis.any_orthonormal_vector());
        let own = offset.normalize_or(usual);
        // A limb that is locked a little backwards must not send its pole round behind it.
        let doubt = 0.004 + 0.05 * (1.0 - own.dot(usual)).powi(2) / 2.0;
        let trust = ease((offset.length() / (upper + lower) - doubt) / 0.05);
        Quat::from_axis_angle(axis, trust * turn_about(axis, usual, own)) * usual
    }

    /// The turn about the upper bone that brings its hinge to the plane in which the limb really bends.
    pub fn roll(&self) -> Quat {
        let bone = (self.joints[1] - self.joints[0]).normalize_or(self.axis());
        let [from, to] = [self.hinge, self.pointing().cross(self.axis())].map(|it| it.reject_from_normalized(bone));
        Quat::from_axis_angle(bone, turn_about(bone, from, to))
    }

    /// Where the pole belongs, turned about the limb by `angle` radians.
    pub fn pole(&self, angle: f32) -> Vec3 {
        let offset = self.offset();
        let (upper, lower) = self.lengths();
        let direction = Quat::from_axis_angle(self.axis(), angle) * self.pointing();
        self.joints[1] - offset + direction * (offset.length() + 0.5 * (upper + lower))
    }

    /// The world turns of the upper and the lower bone that put the end on `target`, and the limb `weight` of the way
    /// towards `pole`. They are the least that do, so a pose that already agrees keeps its twist and sideways bend.
    pub fn solve(&self, target: Vec3, pole: Option<(Vec3, f32)>, weight: f32) -> [Quat; 2] {
        let [root, middle, end] = self.joints;
        let [upper, lower] = self.bend(root.distance(target));
        let knee = upper * (middle - root);
        let bent = Self {
            joints: [Vec3::ZERO, knee, knee + lower * (end - middle)],
            hinge: upper * self.hinge,
        };
        let swing = arc(bent.axis(), target - root);
        let axis = swing * bent.axis();
        let swivel = pole.map_or(0.0, |(pole, angle)| {
            let pointing = Quat::from_axis_angle(axis, angle) * swing * bent.pointing();
            turn_about(axis, pointing, (pole - root).reject_from_normalized(axis))
        });
        let whole = Quat::from_axis_angle(axis, weight * swivel) * swing;
        [whole * upper, whole * lower]
    }

    /// The turns that make the limb span `distance` along its present axis.
    fn bend(&self, distance: f32) -> [Quat; 2] {
        let [root, middle, end] = self.joints;
        let (upper, lower) = self.lengths();
        let now = root.distance(end);
        let slack = SLACK + 4e-7 * root.length();
        if (distance - now).abs() <= slack {
            return [Quat::IDENTITY; 2];
        }
        let span = (distance - slack.copysign(distance - now))
            .min(upper + lower)
            .max((upper - lower).abs() + 1e-4);
        let axis = self.axis();
        let offset = self.offset();
        let pointing = self.pointing();
        // Any further bend goes where the limb points, so a straight or locked knee bends forwards.
        let further = (offset.length_squared() + (now * now - span * span).max(0.0) / 4.0).sqrt() - offset.length();
        let direction = (offset + pointing * 3.0 * further).normalize_or(pointing);
        let turns = two_bone(
            [Vec3::ZERO, middle - root, end - root],
            axis * span,
            direction.cross(axis),
        );
        [turns.upper, turns.lower]
    }
}

/// The signed angle about `axis` between two vectors that are perpendicular to it.
fn turn_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    angle_between(from, to).copysign(from.cross(to).dot(axis))
}
