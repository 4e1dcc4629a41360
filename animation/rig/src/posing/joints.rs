//! The joints that posing turns, with their limits and their shares of the learned angles.

use glam::{Quat, Vec3};
use kinegraph_motion::rotation::basis;
use kinegraph_motion::whole_body::{FREE, Kind, Limits, Mix, Model, Segment};
use kinegraph_motion::{Anatomy, Humanoid, Side, Transform};

use super::prior;

// For the left side.
const SPINE: Limits = [[-35.0, 75.0], [-50.0, 50.0], [-35.0, 35.0]];
const NECK: Limits = [[-30.0, 35.0], [-35.0, 35.0], [-25.0, 25.0]];
const HEAD: Limits = [[-35.0, 30.0], [-45.0, 45.0], [-20.0, 20.0]];
const COLLAR: Limits = [[-10.0, 10.0], [-25.0, 20.0], [-10.0, 35.0]];
const SHOULDER: Limits = [[-140.0, 85.0], [-135.0, 75.0], [-105.0, 95.0]];
const WRIST: Limits = [[-120.0, 120.0], [-35.0, 35.0], [-75.0, 75.0]];
const HIP: Limits = [[-130.0, 35.0], [-50.0, 50.0], [-30.0, 70.0]];
const ANKLE: Limits = [[-45.0, 55.0], [-35.0, 35.0], [-30.0, 30.0]];
const ELBOW: [f64; 2] = [0.0, 150.0];
const KNEE: [f64; 2] = [0.0, 155.0];

pub(super) fn model(humanoid: &Humanoid, anatomy: &Anatomy, rest: &[Transform]) -> Model {
    let mut segments = trunk(humanoid);
    for side in Side::BOTH {
        segments.extend(limbs(humanoid, anatomy, rest, side));
    }
    let learned = prior::covariance();
    Model::new(anatomy, rest, &segments, |a, b| learned[a][b])
}

fn upright(joint: usize, limits: Limits, share: f64, mix: Mix) -> Segment {
    Segment::upright(joint, limits.map(|range| range.map(|degrees| degrees * share)), mix)
}

/// The learned spine has two joints and its neck one. Each real joint takes the share that its place covers.
fn trunk(humanoid: &Humanoid) -> Vec<Segment> {
    let mut segments = vec![upright(humanoid.hips, FREE, 1.0, vec![(prior::HIPS, 1.0)])];
    let share = 1.0 / humanoid.spine.len() as f64;
    for (place, &joint) in humanoid.spine.iter().enumerate() {
        let lower = (0.5 - place as f64 * share).clamp(0.0, share);
        let mix = vec![(prior::SPINE, 2.0 * lower), (prior::CHEST, 2.0 * (share - lower))];
        segments.push(upright(joint, SPINE, share, mix));
    }
    let share = 1.0 / humanoid.neck.len() as f64;
    segments.extend(
        humanoid
            .neck
            .iter()
            .map(|&joint| upright(joint, NECK, share, vec![(prior::NECK, share)])),
    );
    let neck = f64::from(humanoid.neck.is_empty());
    segments.push(upright(
        humanoid.head,
        HEAD,
        1.0 + 0.5 * neck,
        vec![(prior::HEAD, 1.0), (prior::NECK, neck)],
    ));
    segments
}

fn limbs(humanoid: &Humanoid, anatomy: &Anatomy, rest: &[Transform], side: Side) -> Vec<Segment> {
    let index = side as usize;
    let arm = &humanoid.arms[index];
    let leg = &humanoid.legs[index];
    let [collar, shoulder, elbow, wrist] = prior::ARMS[index];
    let segment = |joint, kind, to_rest, [x, y, z]: Limits, learned| {
        let sided = |[least, most]: [f64; 2]| {
            if side == Side::Left {
                [least, most]
            } else {
                [-most, -least]
            }
        };
        Segment {
            joint,
            kind,
            to_rest,
            limits: [x, sided(y), sided(z)],
            mix: vec![(learned, 1.0)],
        }
    };
    let bones = |[upper, lower, end]: [usize; 3], along: Vec3, about: Vec3, rest_hinge: Vec3| {
        let to_rest = |from: usize, to: usize| {
            basis(rest[to].translation - rest[from].translation, rest_hinge) * basis(along, about).conjugate()
        };
        (
            to_rest(upper, lower),
            to_rest(lower, end),
            Kind::Hinge {
                along: along.as_dvec3(),
                about: about.as_dvec3(),
            },
        )
    };
    let sign = side.sign();
    let (upper, forearm, flex) = bones(
        arm.joints(),
        Vec3::X * sign,
        Vec3::NEG_Y * sign,
        anatomy.elbow_hinges[index],
    );
    let (thigh, shin, bend) = bones(leg.joints(), Vec3::NEG_Y, Vec3::X, anatomy.knee_hinges[index]);
    let [hip, knee, ankle] = prior::LEGS[index];
    let mut segments = vec![
        segment(arm.upper, Kind::Ball(0), upper, SHOULDER, shoulder),
        segment(arm.lower, flex, forearm, [ELBOW; 3], elbow),
        segment(arm.hand, Kind::Ball(0), forearm, WRIST, wrist),
        segment(leg.upper, Kind::Ball(1), thigh, HIP, hip),
        segment(leg.lower, bend, shin, [KNEE; 3], knee),
        segment(leg.foot, Kind::Ball(1), Quat::IDENTITY, ANKLE, ankle),
    ];
    segments.extend(
        arm.collar
            .map(|joint| segment(joint, Kind::Ball(0), Quat::IDENTITY, COLLAR, collar)),
    );
    segments
}
