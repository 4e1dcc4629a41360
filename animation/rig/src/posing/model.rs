//! A humanoid as the angles that posing changes, with their limits.
//!
//! Angles are those of a T-pose whose joints all have the world's axes, so one prior and one table of limits serve
//! every rig, whatever its rest pose and bone axes.

use glam::{DQuat, DVec3, Quat, Vec3};
use kinegraph_motion::rotation::basis;
use kinegraph_motion::{Anatomy, Humanoid, Side, Transform};

use super::matrix::Matrix;
use super::prior::{self, Mix};

/// The least and most degrees about X, Y and Z, on the left side. About the bone it is twist, and otherwise swing.
type Limits = [[f64; 2]; 3];

const FREE: Limits = [[-1e9, 1e9]; 3];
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

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Three angles: a twist about the axis of this index, then a swing.
    Ball(usize),
    /// One angle, by which a bone that points `along` flexes `about` an axis.
    Hinge { along: DVec3, about: DVec3 },
}

/// A joint that posing turns.
pub(super) struct Link {
    pub joint: usize,
    /// The nearest link that carries it. Only the hips have none.
    pub parent: Option<usize>,
    pub kind: Kind,
    /// The index of its first angle.
    pub first: usize,
    /// Multiply the joint's world rotation by this, from the right, for its turn away from the T-pose.
    pub to_turn: DQuat,
    /// Every angle that moves it, in order, with the link that the angle belongs to.
    pub movers: Vec<(usize, usize)>,
}

/// The first three variables are the travel of the hips, and the rest are the links' angles.
pub(super) struct Model {
    /// Parents first.
    pub links: Vec<Link>,
    /// The least and most of each variable.
    pub limits: Vec<[f64; 2]>,
    /// The inverse of their covariance.
    pub stiffness: Matrix,
    /// How each tends to change when both knees bend by a radian.
    pub squat: Vec<f64>,
    /// How much larger the body is than an adult's.
    pub size: f64,
}

/// What is known of a link before they are put in order.
struct Part {
    joint: usize,
    kind: Kind,
    /// Takes the T-pose to the rest pose.
    to_rest: Quat,
    limits: Limits,
    /// The learned angles that it takes a share of.
    mix: Mix,
}

impl Part {
    fn upright(joint: usize, limits: Limits, share: f64, mix: Mix) -> Self {
        let limits = limits.map(|range| range.map(|degrees| degrees * share));
        Self {
            joint,
            kind: Kind::Ball(1),
            to_rest: Quat::IDENTITY,
            limits,
            mix,
        }
    }
}

impl Model {
    pub fn new(humanoid: &Humanoid, anatomy: &Anatomy, rest: &[Transform]) -> Self {
        let mut parts = trunk(humanoid);
        Side::BOTH
            .into_iter()
            .for_each(|side| parts.extend(limbs(humanoid, anatomy, rest, side)));
        let mut mixes: Vec<Mix> = (0..3).map(|axis| vec![(prior::TRAVEL + axis, 1.0)]).collect();
        let mut links = Vec::<Link>::new();
        let mut limits = FREE.to_vec();
        for part in anatomy
            .order
            .iter()
            .filter_map(|&joint| parts.iter().find(|part| part.joint == joint))
        {
            let Part { joint, kind, .. } = *part;
            let mut above = std::iter::successors(anatomy.carriers[joint], |&joint| anatomy.carriers[joint]);
            let parent = above.find_map(|joint| links.iter().position(|link| link.joint == joint));
            let mut movers = parent.map_or(Vec::new(), |parent| links[parent].movers.clone());
            let first = limits.len();
            for axis in 0..if matches!(kind, Kind::Ball(_)) { 3 } else { 1 } {
                movers.push((first + axis, links.len()));
                limits.push(part.limits[axis].map(f64::to_radians));
                mixes.push(
                    part.mix
                        .iter()
                        .map(|&(learned, share)| (learned + axis, share))
                        .collect(),
                );
            }
            let to_turn = (rest[joint].rotation.conjugate() * part.to_rest).as_dquat().normalize();
            links.push(Link {
                joint,
                parent,
                kind,
                first,
                to_turn,
                movers,
            });
        }
        let covariance = prior::covariance(&mixes);
        let is_knee = |link: &&Link| humanoid.legs.iter().any(|leg| leg.lower == link.joint);
        let knees: Vec<usize> = links.iter().filter(is_knee).map(|link| link.first).collect();
        let with_knees = |variable: usize| knees.iter().map(|&knee| covariance.row(knee)[variable]).sum::<f64>();
        let squat = (0..mixes.len())
            .map(|variable| with_knees(variable) / with_knees(knees[0]))
            .collect();
        Self {
            links,
            limits,
            squat,
            stiffness: covariance.inverse(),
            size: anatomy.size.into(),
        }
    }

    /// The link of a joint that has one.
    pub fn link(&self, joint: usize) -> usize {
        self.links
            .iter()
            .position(|link| link.joint == joint)
            .expect("handles are on links")
    }
}

/// The learned spine has two joints and its neck one. Each real joint takes the share that its place covers.
fn trunk(humanoid: &Humanoid) -> Vec<Part> {
    let mut parts = vec![Part::upright(humanoid.hips, FREE, 1.0, vec![(prior::HIPS, 1.0)])];
    let share = 1.0 / humanoid.spine.len() as f64;
    for (place, &joint) in humanoid.spine.iter().enumerate() {
        let lower = (0.5 - place as f64 * share).clamp(0.0, share);
        let mix = vec![(prior::SPINE, 2.0 * lower), (prior::CHEST, 2.0 * (share - lower))];
        parts.push(Part::upright(joint, SPINE, share, mix));
    }
    let share = 1.0 / humanoid.neck.len() as f64;
    parts.extend(
        humanoid
            .neck
            .iter()
            .map(|&joint| Part::upright(joint, NECK, share, vec![(prior::NECK, share)])),
    );
    let neck = f64::from(humanoid.neck.is_empty());
    parts.push(Part::upright(
        humanoid.head,
        HEAD,
        1.0 + 0.5 * neck,
        vec![(prior::HEAD, 1.0), (prior::NECK, neck)],
    ));
    parts
}

fn limbs(humanoid: &Humanoid, anatomy: &Anatomy, rest: &[Transform], side: Side) -> Vec<Part> {
    let index = side as usize;
    let arm = &humanoid.arms[index];
    let leg = &humanoid.legs[index];
    let [collar, shoulder, elbow, wrist] = prior::ARMS[index];
    let part = |joint, kind, to_rest, [x, y, z]: Limits, learned| {
        let sided = |[least, most]: [f64; 2]| {
            if side == Side::Left {
                [least, most]
            } else {
                [-most, -least]
            }
        };
        Part {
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
    let mut parts = vec![
        part(arm.upper, Kind::Ball(0), upper, SHOULDER, shoulder),
        part(arm.lower, flex, forearm, [ELBOW; 3], elbow),
        part(arm.hand, Kind::Ball(0), forearm, WRIST, wrist),
        part(leg.upper, Kind::Ball(1), thigh, HIP, hip),
        part(leg.lower, bend, shin, [KNEE; 3], knee),
        part(leg.foot, Kind::Ball(1), Quat::IDENTITY, ANKLE, ankle),
    ];
    parts.extend(
        arm.collar
            .map(|joint| part(joint, Kind::Ball(0), Quat::IDENTITY, COLLAR, collar)),
    );
    parts
}
