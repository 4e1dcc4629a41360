//! Hips, spine, neck, head and collarbones.
//!
//! Their rest poses are not aligned: every rig stands relaxed with its own curve of spine and slope of shoulder.

use glam::Vec3;

use super::Turns;
use crate::Transform;
use crate::body::Body;

/// A target joint whose turn lies between those of two source joints.
pub(super) struct Blend {
    joint: usize,
    between: [usize; 2],
    fraction: f32,
}

impl Blend {
    fn copy(joint: usize, from: usize) -> Self {
        Self {
            joint,
            between: [from; 2],
            fraction: 0.0,
        }
    }

    pub fn apply(&self, source: &Body, source_world: &[Transform], turns: &mut Turns) {
        let [below, above] = self.between.map(|joint| source.turn(source_world, joint));
        turns[self.joint] = Some(if self.fraction == 0.0 {
            below
        } else {
            below.slerp(above, self.fraction)
        });
    }
}

pub(super) fn blends(source: &Body, target: &Body) -> Vec<Blend> {
    let from = source.humanoid;
    let to = target.humanoid;
    // On some rigs the thighs hang from a pelvis bone below the hips, which turns by itself.
    let above = |side: usize| source.skeleton.ancestors(from.legs[side].upper);
    let pelvis = above(0).find(|&joint| above(1).any(|other| other == joint));
    let pelvis = pelvis.filter(|&joint| source.skeleton.ancestors(joint).any(|above| above == from.hips));
    let mut blends = vec![Blend::copy(to.hips, pelvis.unwrap_or(from.hips))];
    blends.extend(spread(&spine(source), &spine(target)));
    blends.extend(spread(&neck(source), &neck(target)));
    for (from_arm, to_arm) in from.arms.iter().zip(&to.arms) {
        blends.extend(
            to_arm
                .collar
                .map(|collar| Blend::copy(collar, from_arm.collar.unwrap_or(from.chest()))),
        );
    }
    blends
}

/// Joints, each with its place along their chain from 0 to 1.
type Knots = Vec<(usize, f32)>;

/// Each bone is placed at its middle, between the hips at 0 and the chest at 1.
fn spine(body: &Body) -> Knots {
    let humanoid = body.humanoid;
    let [left, right] = humanoid.arms.each_ref().map(|arm| body.rest[arm.upper].translation);
    let middles = middles(body, body.hip_centre(&body.rest), &humanoid.spine, left.midpoint(right));
    let chest = middles.last().map_or(1.0, |last| last.1);
    [(humanoid.hips, 0.0)]
        .into_iter()
        .chain(middles.into_iter().map(|(joint, at)| (joint, at / chest)))
        .collect()
}

/// Each bone is placed at its middle, between the chest at 0 and the head at 1.
fn neck(body: &Body) -> Knots {
    let humanoid = body.humanoid;
    let base = body.rest[humanoid.neck.first().copied().unwrap_or(humanoid.head)].translation;
    let middles = middles(body, base, &humanoid.neck, body.rest[humanoid.head].translation);
    [vec![(humanoid.chest(), 0.0)], middles, vec![(humanoid.head, 1.0)]].concat()
}

/// The middle of each bone as a fraction of the path from `start` through the joints to `end`.
fn middles(body: &Body, start: Vec3, joints: &[usize], end: Vec3) -> Knots {
    let points = joints.iter().map(|&joint| body.rest[joint].translation).chain([end]);
    let advance = |(last, total): &mut (Vec3, f32), point: Vec3| {
        // The least step keeps joints that share a place in order.
        *total += last.distance(point).max(1e-4);
        *last = point;
        Some(*total)
    };
    let distances: Vec<f32> = points.scan((start, 0.0), advance).collect();
    let total = distances[distances.len() - 1];
    joints
        .iter()
        .zip(distances.windows(2))
        .map(|(&joint, ends)| (joint, ends[0].midpoint(ends[1]) / total))
        .collect()
}

/// A blend for each target knot but the first. Chains of equal count pair off joint for joint.
fn spread(source: &Knots, target: &Knots) -> Vec<Blend> {
    let blend = |(index, &(joint, at)): (usize, &(usize, f32))| {
        let last = source[source.len() - 1].0;
        match source.windows(2).find(|pair| at < pair[1].1) {
            _ if source.len() == target.len() => Blend::copy(joint, source[index].0),
            Some(&[below, above]) => Blend {
                joint,
                between: [below.0, above.0],
                fraction: (at - below.1) / (above.1 - below.1),
            },
            _ => Blend::copy(joint, last),
        }
    };
    target.iter().enumerate().skip(1).map(blend).collect()
}
