//! The underside of a foot.

use glam::{Quat, Vec2, Vec3};

use super::collision::{CollisionPoints, Probe};
use super::shape::{Skin, extremes};
use crate::humanoid::Leg;
use crate::{Skeleton, Transform};

/// Where a foot is. The turns are from the flat rest pose, in world space.
#[derive(Clone, Copy, Debug)]
pub struct FootPose {
    /// The foot joint.
    pub ankle: Vec3,
    /// Of the foot.
    pub turn: Quat,
    /// Of the toes.
    pub toe_turn: Quat,
    /// The skin of a heel often follows the shin a little.
    pub shin_turn: Quat,
}

impl FootPose {
    /// The foot after a rigid move.
    pub fn moved(self, by: Transform) -> Self {
        let [turn, toe_turn, shin_turn] = [self.turn, self.toe_turn, self.shin_turn].map(|turn| by.rotation * turn);
        Self {
            ankle: by.transform_point(self.ankle),
            turn,
            toe_turn,
            shin_turn,
        }
    }
}

/// One foot's shape, relative to its ankle while it stands flat.
pub struct Sole {
    /// From the floor up to the ankle.
    pub depth: f32,
    /// What stays still as the heel rises: the toe joint, or the front of a foot that cannot bend.
    pub ball: Vec3,
    /// Whether there is a toe joint at the ball.
    pub bends: bool,
    /// Which way the foot points, in radians from +Z.
    pub yaw: f32,
    /// Its outermost points, each with the shares of it that the toes and the shin move.
    points: Vec<(Vec3, Vec2)>,
    /// The same points, on three joints: the foot, the toes at the ball, and the shin at the ankle.
    collision: CollisionPoints,
}

impl Sole {
    /// From the mesh if it covers the foot, and otherwise from the joints. `level` turns the rest pose flat.
    pub(super) fn new(skeleton: &Skeleton, leg: &Leg, skin: &Skin, level: Quat, leg_length: f32) -> Self {
        let rest = skeleton.rest_world();
        let ankle = rest[leg.foot].translation;
        let is_in = |joint: usize, top: usize| joint == top || skeleton.ancestors(joint).any(|above| above == top);
        let offset = |joint: usize| level * (rest[joint].translation - ankle);
        let joints: Vec<usize> = (0..rest.len()).filter(|&joint| is_in(joint, leg.foot)).collect();
        // Some skeletons put a "forefoot" joint straight below the ankle, where it is no ball.
        let toes = leg
            .toes
            .filter(|&toes| offset(toes).with_y(0.0).length() > 0.02 * leg_length);
        let tip = joints
            .iter()
            .map(|&joint| offset(joint))
            .fold(Vec3::ZERO, |far, next| if next.z > far.z { next } else { far });
        let pointing = toes.map_or(tip, offset);
        let yaw = if pointing.z > 0.05 * leg_length {
            pointing.x.atan2(pointing.z)
        } else {
            0.0
        };

        let in_toes: Vec<bool> = (0..rest.len())
            .map(|joint| toes.is_some_and(|toes| is_in(joint, toes)))
            .collect();
        let vertices = skin.vertices.iter().filter(|vertex| {
            let is_low_shin = vertex.part == leg.lower && vertex.position.y < ankle.y;
            vertex.part == leg.foot || Some(vertex.part) == leg.toes || is_low_shin
        });
        let in_shin: Vec<bool> = (0..rest.len())
            .map(|joint| is_in(joint, leg.lower) && !is_in(joint, leg.foot))
            .collect();
        let shares = |(joint, weight): (usize, f32)| weight * Vec2::new(in_toes[joint].into(), in_shin[joint].into());
        let skinned: Vec<(Vec3, Vec2)> = vertices
            .map(|vertex| (vertex.position - ankle, vertex.influences().map(shares).sum()))
            .collect();
        if skinned.len() >= 4 {
            return Self::from_mesh(&skinned, toes.map(offset), yaw);
        }
        let lowest =
            |heights: &dyn Fn(usize) -> f32| joints.iter().map(|&joint| heights(joint)).fold(f32::MAX, f32::min);
        let lowest_at_rest = lowest(&|joint| rest[joint].translation.y);
        let below_ankle = -lowest(&|joint| offset(joint).y);
        let (usual_flesh, most_flesh) = if joints.len() == 1 { (0.08, 0.2) } else { (0.0, 0.06) };
        let stands_on_zero = (0.0..most_flesh * leg_length).contains(&lowest_at_rest);
        let flesh = if stands_on_zero {
            lowest_at_rest
        } else {
            usual_flesh * leg_length
        };
        // Some skeletons keep their foot joints level with the ankle, but no ankle is on the floor.
        let depth = (below_ankle + flesh).max(0.06 * leg_length);
        let has_tip = tip.z > 0.05 * leg_length;
        let ball = toes
            .map(offset)
            .or(has_tip.then_some(tip))
            .unwrap_or(Vec3::new(0.0, -depth, 0.15 * leg_length));
        let mut points = vec![
            (Vec3::NEG_Y * depth, 0.0),
            (ball.with_y(-depth), 1.0),
            (tip.with_y(-depth), f32::from(has_tip)),
        ];
        points.extend(joints.iter().map(|&joint| (offset(joint), f32::from(in_toes[joint]))));
        let points = points
            .into_iter()
            .map(|(point, toe_share)| (point, Vec2::X * toe_share))
            .collect();
        Self::from_points(points, depth, ball, toes.is_some(), yaw)
    }

    fn from_mesh(skinned: &[(Vec3, Vec2)], toe_joint: Option<Vec3>, yaw: f32) -> Self {
        // The toes bend, so the hull of the whole foot would miss the points at the ball.
        let hull = |of_toes: bool| {
            let part: Vec<(Vec3, Vec2)> = skinned
                .iter()
                .copied()
                .filter(|point| (point.1.x > 0.5) == of_toes)
                .collect();
            extremes(&part, |point| point.0, 3)
        };
        let points = [hull(false), hull(true)].concat();
        let depth = points.iter().map(|point| -point.0.y).fold(f32::MIN, f32::max);
        let front_edge = points
            .iter()
            .map(|point| point.0)
            .max_by(|a, b| (a.z - 2.0 * a.y).total_cmp(&(b.z - 2.0 * b.y)));
        Self::from_points(
            points,
            depth,
            toe_joint.or(front_edge).unwrap_or_default(),
            toe_joint.is_some(),
            yaw,
        )
    }

    fn from_points(points: Vec<(Vec3, Vec2)>, depth: f32, ball: Vec3, bends: bool, yaw: f32) -> Self {
        let probe = |&(point, shares): &(Vec3, Vec2)| {
            let influences = [
                (0, point, 1.0 - shares.x - shares.y),
                (1, point - ball, shares.x),
                (2, point, shares.y),
            ];
            Probe {
                influences: influences.into_iter().filter(|it| it.2.abs() > 1e-6).collect(),
                radius: 0.0,
                part: 0,
            }
        };
        let flat = [Vec3::ZERO, ball, Vec3::ZERO].map(|place| Transform::new(place, Quat::IDENTITY));
        let collision = CollisionPoints::new(&points.iter().map(probe).collect::<Vec<_>>(), &flat);
        Self {
            depth,
            ball,
            bends,
            yaw,
            points,
            collision,
        }
    }

    /// Where [`Sole::ball`] is.
    pub fn ball_world(&self, foot: &FootPose) -> Vec3 {
        foot.ankle + foot.turn * self.ball
    }

    /// The point of the sole below the ankle.
    pub fn heel_world(&self, foot: &FootPose) -> Vec3 {
        foot.ankle + foot.turn * (Vec3::NEG_Y * self.depth)
    }

    /// The point of the flat sole that is `share` of the way from the heel to the ball, from the ankle.
    pub fn tread(&self, share: f32) -> Vec3 {
        (self.ball * share).with_y(-self.depth)
    }

    /// The middle of the sole.
    pub fn middle_world(&self, foot: &FootPose) -> Vec3 {
        foot.ankle + foot.turn * self.tread(0.5)
    }

    /// Its outermost points.
    pub fn points_world(&self, foot: &FootPose) -> Vec<Vec3> {
        let place = |&(point, shares): &(Vec3, Vec2)| {
            let bend = foot.toe_turn * (point - self.ball) - foot.turn * (point - self.ball);
            foot.ankle + foot.turn * point + shares.x * bend
        };
        self.points.iter().map(place).collect()
    }

    /// How far the ball is above the height that it has when the foot stands on y = 0.
    pub fn ball_height(&self, foot: &FootPose) -> f32 {
        self.ball_world(foot).y - (self.depth + self.ball.y)
    }

    /// The height of the lowest point.
    pub fn lowest(&self, foot: &FootPose) -> f32 {
        let joints = [
            Transform::new(Vec3::ZERO, foot.turn),
            Transform::new(foot.turn * self.ball, foot.toe_turn),
            Transform::new(Vec3::ZERO, foot.shin_turn),
        ];
        foot.ankle.y + self.collision.lowest(&joints)
    }
}
