//! One frame's features as rotations that can be edited. `models/train/augment/posing.py` edits training data likewise.

use glam::{Mat3, Quat, Vec3};
use kinegraph_motion::Side;
use kinegraph_motion::ik::two_bone;

use super::super::FPS;
use super::super::body::{self, DRIVEN_JOINTS, FEET, HANDS, HIPS};
use super::super::features::{CONTACTS, Frame, HIPS_OFFSET, TRAJECTORY, axes_of, nearest_rotation};
use super::super::hands::Hand;
use super::Curls;

/// All in the root's space.
#[derive(Clone)]
pub(super) struct Posed {
    /// Radians that the root has turned since the frame before.
    pub turn: f32,
    pub hips: Vec3,
    /// A hand's own means nothing: `hands` has its wrist.
    pub rotations: [Quat; DRIVEN_JOINTS],
    pub hands: [Hand; 2],
    pub contacts: [f32; 4],
}

impl Posed {
    pub fn read(frame: &Frame) -> Self {
        Self {
            turn: frame[TRAJECTORY.end - 1] / FPS as f32,
            hips: Vec3::from_slice(&frame[HIPS_OFFSET..]),
            rotations: std::array::from_fn(|joint| nearest_rotation(&frame[axes_of(joint)])),
            hands: HANDS.map(|joint| std::array::from_fn(|at| frame[axes_of(joint).start + at])),
            contacts: std::array::from_fn(|at| frame[CONTACTS.start + at]),
        }
    }

    pub fn write(&self, frame: &mut Frame) {
        self.hips.write_to_slice(&mut frame[HIPS_OFFSET..]);
        for (joint, &rotation) in self.rotations.iter().enumerate() {
            frame[axes_of(joint)].copy_from_slice(&Mat3::from_quat(rotation).to_cols_array()[..6]);
        }
        for (joint, hand) in HANDS.into_iter().zip(&self.hands) {
            frame[axes_of(joint)].copy_from_slice(hand);
        }
        frame[CONTACTS].copy_from_slice(&self.contacts);
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        let own = &body::character().skeleton.joints[joint];
        own.parent.map_or(self.hips, |parent| {
            self.position(parent) + self.rotations[parent] * own.rest.translation
        })
    }

    /// Turns a joint and all that it carries. The hips leave the feet where they are.
    pub fn bend(&mut self, joint: usize, turn: Quat) {
        let joints = &body::character().skeleton.joints;
        let ankles = FEET.map(|foot| self.position(foot));
        let last = if joint == HIPS { FEET[0] - 2 } else { DRIVEN_JOINTS };
        for other in joint..last {
            if std::iter::successors(Some(other), |&at| joints[at].parent).any(|at| at == joint) {
                self.rotations[other] = turn * self.rotations[other];
            }
        }
        if joint == HIPS {
            self.place_ankles(ankles);
        }
    }

    pub fn place_ankles(&mut self, ankles: [Vec3; 2]) {
        for (foot, ankle) in FEET.into_iter().zip(ankles) {
            let leg = [foot - 2, foot - 1, foot].map(|joint| self.position(joint));
            let turns = two_bone(leg, ankle, self.rotations[foot - 1] * Vec3::X);
            self.rotations[foot - 2] = turns.upper * self.rotations[foot - 2];
            self.rotations[foot - 1] = turns.lower * self.rotations[foot - 1];
        }
    }

    pub fn curl(&mut self, side: Side, curls: Curls, share: f32) {
        for (own, wanted) in self.hands[side as usize][3..].iter_mut().zip(curls) {
            *own += share * (wanted - *own);
        }
    }
}
