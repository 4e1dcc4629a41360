//! A humanoid as the angles that the solver changes, with their limits.
//!
//! Angles are those of a T-pose whose joints all have the world's axes, so one prior and one table of limits serve
//! every rig, whatever its rest pose and bone axes.

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use glam::{DQuat, DVec3, Quat};

use crate::{Anatomy, Transform};

/// The least and most degrees about X, Y and Z. About the bone it is twist, and otherwise swing.
pub type Limits = [[f64; 2]; 3];

/// One of a body's angles as a weighted sum of the prior's variables, of which the first three are travel.
pub type Mix = Vec<(usize, f64)>;

/// No limits.
pub const FREE: Limits = [[-1e9, 1e9]; 3];
/// Radians by which joints that share one of the prior's angles, as in a long spine, may differ.
const INDEPENDENCE: f64 = 0.02;

/// How a joint turns.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Three angles: a twist about the axis of this index, then a swing.
    Ball(usize),
    /// One angle, by which a knee or an elbow flexes.
    Hinge {
        /// The direction of the bone in the T-pose.
        along: DVec3,
        /// The axis.
        about: DVec3,
    },
}

/// A joint that the solver turns.
pub struct Link {
    /// An index into the skeleton.
    pub joint: usize,
    /// The nearest link that carries it. Only the hips have none.
    pub parent: Option<usize>,
    /// How it turns.
    pub kind: Kind,
    /// The index of its first angle.
    pub first: usize,
    /// Multiply the joint's world rotation by this, from the right, for its turn away from the T-pose.
    pub to_turn: DQuat,
    /// Every angle that moves it, in order, with the link that the angle belongs to.
    pub movers: Vec<(usize, usize)>,
}

/// The first three variables are the travel of the hips, and the rest are the links' angles.
pub struct Model {
    /// Parents first.
    pub links: Vec<Link>,
    /// The least and most of each variable.
    pub limits: Vec<[f64; 2]>,
    /// How they tend to change together.
    pub covariance: Mat<f64>,
    /// The inverse of that: what a change costs.
    pub stiffness: Mat<f64>,
    /// How much larger the body is than an adult's.
    pub size: f64,
}

/// What a [`Link`] is made from.
pub struct Segment {
    /// An index into the skeleton.
    pub joint: usize,
    /// How it turns.
    pub kind: Kind,
    /// Takes the T-pose to the rest pose.
    pub to_rest: Quat,
    /// A hinge reads only the first.
    pub limits: Limits,
    /// The prior's variables that its first angle takes a share of. Its other angles take those that follow.
    pub mix: Mix,
}

impl Segment {
    /// A ball joint that twists about Y, and rests as it does in a T-pose.
    pub fn upright(joint: usize, limits: Limits, mix: Mix) -> Self {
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
    /// `segments` must include the hips. `prior` gives the covariance of any two of its variables.
    pub fn new(
        anatomy: &Anatomy,
        rest: &[Transform],
        segments: &[Segment],
        prior: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let mut mixes: Vec<Mix> = (0..3).map(|axis| vec![(axis, 1.0)]).collect();
        let mut links = Vec::<Link>::new();
        let mut limits = FREE.to_vec();
        for segment in anatomy
            .order
            .iter()
            .filter_map(|&joint| segments.iter().find(|segment| segment.joint == joint))
        {
            let Segment { joint, kind, .. } = *segment;
            let mut above = std::iter::successors(anatomy.carriers[joint], |&joint| anatomy.carriers[joint]);
            let parent = above.find_map(|joint| links.iter().position(|link| link.joint == joint));
            let mut movers = parent.map_or(Vec::new(), |parent| links[parent].movers.clone());
            let first = limits.len();
            for axis in 0..if matches!(kind, Kind::Ball(_)) { 3 } else { 1 } {
                movers.push((first + axis, links.len()));
                limits.push(segment.limits[axis].map(f64::to_radians));
                mixes.push(
                    segment
                        .mix
                        .iter()
                        .map(|&(learned, share)| (learned + axis, share))
                        .collect(),
                );
            }
            let to_turn = (rest[joint].rotation.conjugate() * segment.to_rest)
                .as_dquat()
                .normalize();
            links.push(Link {
                joint,
                parent,
                kind,
                first,
                to_turn,
                movers,
            });
        }
        let covariance = Mat::from_fn(mixes.len(), mixes.len(), |a, b| {
            let with_b = |&(i, x): &(usize, f64)| mixes[b].iter().map(|&(j, y)| x * y * prior(i, j)).sum::<f64>();
            mixes[a].iter().map(with_b).sum::<f64>() + if a == b { INDEPENDENCE.powi(2) } else { 0.0 }
        });
        let factor = covariance.llt(faer::Side::Lower);
        Self {
            links,
            limits,
            stiffness: factor.expect("a covariance is positive definite").inverse(),
            covariance,
            size: anatomy.size.into(),
        }
    }

    /// The link of a joint that has one.
    pub fn link(&self, joint: usize) -> usize {
        self.links
            .iter()
            .position(|link| link.joint == joint)
            .expect("goals are on links")
    }
}
