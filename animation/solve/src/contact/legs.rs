//! Moving the pelvis and bending the legs so that the feet meet their goals.

use glam::Vec3;

use super::tracks::{Labels, Tracks};
use crate::body::{Body, FootPose};
use crate::fk::Branch;
use crate::ik::two_bone;
use crate::smooth::{average, bridged, envelope};
use crate::{Clip, Side, Transform};

/// The share of its length to which a leg is freely straightened. Past it the knee's angle changes too fast.
const STRAIGHTEST: f32 = 0.996;
/// The most that the pelvis is lowered, as a share of the leg's length.
pub(super) const DEEPEST_DIP: f32 = 0.2;
const DIP_SECONDS: f32 = 0.07;

/// The slow part of what was done to the planted feet. The pelvis follows it, to stay over them.
pub(super) fn sway(tracks: &Tracks, goals: &[Vec<FootPose>], labels: &Labels) -> Vec<Vec3> {
    let mean_shift = |frame: usize| {
        let standing = (0..2).filter(|&side| labels.stands(side, frame));
        let shifts = standing.map(|side| goals[side][frame].ankle - tracks.feet[side][frame].ankle);
        shifts.reduce(Vec3::midpoint)
    };
    average(
        &bridged(&(0..tracks.len()).map(mean_shift).collect::<Vec<_>>()),
        0.6 * tracks.fps,
    )
}

/// Poses the legs of a clip of carried poses. Returns how far each planted foot falls short in each frame.
///
/// `give` is how far the pelvis may be lowered in each frame, in leg lengths. Where it is zero the pelvis stays put.
pub(super) fn reach(
    body: &Body,
    carried: &mut Clip,
    tracks: &Tracks,
    goals: &[Vec<FootPose>],
    labels: &Labels,
    give: &[f32],
) -> Vec<[f32; 2]> {
    let legs = Legs {
        body,
        tracks,
        goals,
        labels,
        hinges: Side::BOTH.map(|side| body.knee_hinge(side)),
    };
    let dips = carried.map_poses(|frame, pose| legs.dip_needed(pose, frame).min(give[frame] * body.leg_length));
    let mut rises: Vec<f32> = envelope(&dips, DIP_SECONDS * tracks.fps)
        .into_iter()
        .map(|dip| -dip)
        .collect();
    // A knee rises only part of the way with the pelvis, so this takes more than one round.
    for _ in 0..4 {
        let depths = carried.map_poses(|frame, pose| legs.rehearse(pose, frame, rises[frame]));
        if depths.iter().all(|&depth| depth < 0.001) {
            break;
        }
        rises
            .iter_mut()
            .zip(envelope(&depths, 0.12 * tracks.fps))
            .for_each(|(rise, lift)| *rise += lift);
    }
    rises
        .iter_mut()
        .zip(give)
        .for_each(|(rise, give)| *rise *= (give / DEEPEST_DIP).min(1.0));
    carried.edit_poses(|frame, pose| legs.solve(&body.legs, pose, frame, rises[frame]).1)
}

struct Legs<'a> {
    body: &'a Body<'a>,
    tracks: &'a Tracks,
    goals: &'a [Vec<FootPose>],
    labels: &'a Labels,
    hinges: [Vec3; 2],
}

impl Legs<'_> {
    /// How deep in the floor this rise of the pelvis would leave the trunk.
    fn rehearse(&self, pose_carried: &[Transform], frame: usize, rise: f32) -> f32 {
        self.body
            .shape
            .trunk
            .depth(&self.solve(&self.body.trunk, &mut pose_carried.to_vec(), frame, rise).0)
    }

    /// A leg's full length, and how far it may extend: no straighter than it was, unless that is well bent.
    fn limits(&self, [hip, knee, ankle]: [Vec3; 3], side: usize, frame: usize) -> (f32, f32) {
        let length = hip.distance(knee) + knee.distance(ankle);
        let [old_hip, _, old_ankle] = self.tracks.legs[side][frame];
        (length, old_hip.distance(old_ankle).max(STRAIGHTEST * length))
    }

    fn dip_needed(&self, pose_carried: &[Transform], frame: usize) -> f32 {
        let world = self.body.legs.to_world(pose_carried);
        let for_leg = |side: usize| {
            let joints = self.body.humanoid.legs[side]
                .joints()
                .map(|joint| world[joint].translation);
            let (_, longest) = self.limits(joints, side, frame);
            let to_hip = joints[0] - self.goals[side][frame].ankle;
            let highest = (longest.powi(2) - to_hip.with_y(0.0).length_squared()).max(0.0).sqrt();
            to_hip.y - highest
        };
        (0..2)
            .filter(|&side| self.labels.stands(side, frame))
            .map(for_leg)
            .fold(0.0, f32::max)
    }

    /// Raises the pelvis and poses both legs. Returns the branch's world pose, and how far a planted foot falls short.
    fn solve(
        &self,
        branch: &Branch,
        pose_carried: &mut [Transform],
        frame: usize,
        rise: f32,
    ) -> (Vec<Transform>, [f32; 2]) {
        let body = self.body;
        pose_carried[body.humanoid.hips].translation.y += rise;
        let mut rotations = Vec::with_capacity(8);
        let mut world = body.legs.to_world(pose_carried);
        let mut missed = [0.0; 2];
        for (side, leg) in body.humanoid.legs.iter().enumerate() {
            let goal = &self.goals[side][frame];
            let stands = self.labels.stands(side, frame);
            let joints = leg.joints().map(|joint| world[joint].translation);
            let (length, longest) = self.limits(joints, side, frame);
            let out = goal.ankle - joints[0];
            let excess = out.length() - longest;
            // A swinging foot gives way before the knee locks.
            let slack = (length - longest).max(1e-6);
            let shortfall = if stands || excess <= 0.0 {
                0.0
            } else {
                excess - slack * (1.0 - (-excess / slack).exp())
            };
            let hinge = body.turn(&world, leg.upper) * self.hinges[side];
            let turns = two_bone(joints, goal.ankle - out.normalize_or_zero() * shortfall, hinge);
            rotations.push((leg.upper, turns.upper * world[leg.upper].rotation));
            rotations.push((leg.lower, turns.lower * world[leg.lower].rotation));
            rotations.push((leg.foot, goal.turn * body.rest[leg.foot].rotation));
            let toes = leg.toes.filter(|_| body.soles[side].bends);
            rotations.extend(toes.map(|toes| (toes, goal.toe_turn * body.rest[toes].rotation)));
            if stands {
                missed[side] = turns.residual;
            }
        }
        branch.set_rotations(pose_carried, &mut world, &rotations);
        (world, missed)
    }
}
