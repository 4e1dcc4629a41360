//! The pose at the start of a solve, and where other angles would put its links.
//!
//! Positions here are measured from the hips of that pose, and scaled to an adult's size.

use glam::{DQuat, DVec3, Quat, Vec3};

use super::model::{Kind, Model};
use crate::Transform;

/// Beyond this sine, an elbow or a knee is bent enough to show its own hinge.
const CLEARLY_BENT: f64 = 0.35;

/// What a solve leaves unchanged in one link.
struct Fixed {
    kind: Kind,
    /// From its parent, in the parent's axes.
    offset: DVec3,
    /// What its angles do not describe, such as a forearm's twist.
    residue: DQuat,
}

/// The pose that a solve starts from.
pub struct Stance {
    /// The variables of the starting pose.
    pub start: Vec<f64>,
    /// The model's limits, widened to include the start, so that nothing moves before a goal pulls.
    pub limits: Vec<[f64; 2]>,
    fixed: Vec<Fixed>,
    origin: DVec3,
    heading: DQuat,
    size: f64,
}

/// The links under some variables.
pub struct Placed {
    /// Of each link's joint.
    pub positions: Vec<DVec3>,
    /// Each link's rotation away from the T-pose.
    pub turns: Vec<DQuat>,
    /// The world direction in which each variable moves, or about which it turns.
    pub axes: Vec<DVec3>,
}

impl Stance {
    /// Reads the angles of a pose. Travel and the turn of the hips are measured along `heading`.
    pub fn new(model: &Model, pose_world: &[Transform], heading: f32) -> Self {
        let heading = DQuat::from_rotation_y(heading.into());
        let size = model.size;
        let position = |link: usize| pose_world[model.links[link].joint].translation.as_dvec3();
        let turn = |link: usize| {
            (pose_world[model.links[link].joint].rotation.as_dquat() * model.links[link].to_turn).normalize()
        };
        let mut start = vec![0.0; 3];
        let mut fixed = Vec::new();
        for (index, link) in model.links.iter().enumerate() {
            let Some(parent) = link.parent else {
                start.extend([0.0; 3]);
                fixed.push(Fixed {
                    kind: link.kind,
                    offset: DVec3::ZERO,
                    residue: heading.conjugate() * turn(index),
                });
                continue;
            };
            let local = turn(parent).conjugate() * turn(index);
            let kind = match link.kind {
                Kind::Ball(axis) => {
                    start.extend(swing_twist(local, axis).to_array());
                    link.kind
                }
                Kind::Hinge { along, about } => {
                    let own = along.cross(local * along);
                    let cosine = along.dot(local * along);
                    let shows = own.length() > CLEARLY_BENT && own.dot(about) > -0.2 * own.length();
                    let about = if shows { own.normalize() } else { about };
                    start.push(own.dot(about).atan2(cosine));
                    Kind::Hinge { along, about }
                }
            };
            let residue = rotation(kind, &start[link.first..]).conjugate() * local;
            let offset = turn(parent).conjugate() * (position(index) - position(parent)) / size;
            fixed.push(Fixed { kind, offset, residue });
        }
        let widened = |(&[least, most], &start): (&[f64; 2], &f64)| [least.min(start), most.max(start)];
        let limits = model.limits.iter().zip(&start).map(widened).collect();
        Self {
            start,
            limits,
            fixed,
            origin: position(0),
            heading,
            size,
        }
    }

    /// Where these variables put the links.
    pub fn place(&self, model: &Model, variables: &[f64]) -> Placed {
        let mut positions = Vec::with_capacity(self.fixed.len());
        let mut turns = Vec::with_capacity(self.fixed.len());
        let mut axes = Vec::with_capacity(variables.len());
        axes.extend(DVec3::AXES.map(|axis| self.heading * axis));
        for (link, fixed) in model.links.iter().zip(&self.fixed) {
            let hips = || (self.heading * DVec3::from_slice(variables), self.heading);
            let (origin, parent): (DVec3, DQuat) = link.parent.map_or_else(hips, |it| (positions[it], turns[it]));
            let angles = &variables[link.first..];
            match fixed.kind {
                Kind::Ball(axis) => axes.extend(ball_axes(DVec3::from_slice(angles), axis).map(|it| parent * it)),
                Kind::Hinge { about, .. } => axes.push(parent * about),
            }
            positions.push(origin + parent * fixed.offset);
            turns.push(parent * rotation(fixed.kind, angles) * fixed.residue);
        }
        Placed { positions, turns, axes }
    }

    /// A point of the shot, as goals name it.
    pub fn position_from_world(&self, position: Vec3) -> DVec3 {
        (position.as_dvec3() - self.origin) / self.size
    }

    /// A link's joint in world space.
    pub fn world(&self, model: &Model, placed: &Placed, link: usize) -> Transform {
        let rotation: Quat = (placed.turns[link] * model.links[link].to_turn.conjugate()).as_quat();
        Transform::new(
            (self.origin + placed.positions[link] * self.size).as_vec3(),
            rotation.normalize(),
        )
    }
}

/// The rotation vector of the shorter arc.
pub(super) fn log(rotation: DQuat) -> DVec3 {
    let sine = rotation.xyz().length();
    rotation.xyz() * (2.0 * sine.atan2(rotation.w.abs()) / sine.max(1e-300)).copysign(rotation.w)
}

/// The swing's rotation vector, with the twist angle in the place of `axis`.
fn swing_twist(rotation: DQuat, axis: usize) -> DVec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let twist = DVec3::AXES[axis] * 2.0 * rotation.xyz()[axis].atan2(rotation.w);
    log(rotation * DQuat::from_scaled_axis(-twist)) + twist
}

fn rotation(kind: Kind, angles: &[f64]) -> DQuat {
    match kind {
        Kind::Ball(axis) => {
            let twist = DVec3::AXES[axis] * angles[axis];
            DQuat::from_scaled_axis(DVec3::from_slice(angles) - twist) * DQuat::from_scaled_axis(twist)
        }
        Kind::Hinge { about, .. } => DQuat::from_axis_angle(about, angles[0]),
    }
}

/// What each of a ball joint's angles turns it about: the swung bone for the twist, and the left Jacobian for the swing.
fn ball_axes(angles: DVec3, twist: usize) -> [DVec3; 3] {
    let swing = angles - DVec3::AXES[twist] * angles[twist];
    let angle = swing.length().max(1e-4);
    let (sine, cosine) = angle.sin_cos();
    let series = [
        sine / angle,
        (1.0 - cosine) / angle.powi(2),
        (angle - sine) / angle.powi(3),
    ];
    std::array::from_fn(|index| {
        let axis = DVec3::AXES[index];
        let terms = &series[usize::from(index != twist)..];
        axis + terms[0] * swing.cross(axis) + terms[1] * swing.cross(swing.cross(axis))
    })
}
