//! Hands and fingers.

use glam::Quat;

use super::Turns;
use crate::body::{Body, Palm};
use crate::hand_shape::{HandShape, rest_direction};
use crate::rotation::arc;
use crate::{Clip, Side, Transform};

/// Each target joint of one hand, the source joint whose turn it takes, and the alignment of their rest poses.
pub(super) struct Hand {
    bones: Vec<(usize, usize, Quat)>,
    /// Whether the source's fingers bend.
    posed: bool,
}

impl Hand {
    pub fn new(clip: &Clip, source: &Body, target: &Body, side: Side) -> Self {
        let from = &source.humanoid.arms[side as usize];
        let to = &target.humanoid.arms[side as usize];
        let palm = Palm::new(target, side);
        let alignment = Palm::new(source, side).rotation() * palm.rotation().conjugate();
        let posed = has_finger_poses(clip, &from.fingers);
        let mut bones = vec![(to.hand, from.hand, alignment)];
        // An arm with no wrist has a knuckle for its hand, which must not turn away from the other fingers.
        let mut knuckles = to.fingers.iter().filter_map(|finger| finger.first());
        if knuckles.any(|&joint| target.skeleton.ancestors(joint).all(|above| above != to.hand)) {
            bones.clear();
            return Self { bones, posed: true };
        }
        for (finger, joints) in to.fingers.iter().enumerate() {
            // A mitten's one finger drives all four, but no finger drives a thumb.
            let candidates = if finger == 0 { 0..1 } else { 1..5 };
            let driver = candidates
                .filter(|&own| posed && !from.fingers[own].is_empty())
                .min_by_key(|own| own.abs_diff(finger));
            let mut bend = Quat::IDENTITY;
            for (bone, &joint) in joints.iter().enumerate() {
                let own = rest_direction(target, to.hand, joints, bone);
                let (leader, wanted) = match driver.map(|driver| &from.fingers[driver]) {
                    Some(chain) => {
                        let bone = bone.min(chain.len() - 1);
                        (
                            chain[bone],
                            alignment.conjugate() * rest_direction(source, from.hand, chain, bone),
                        )
                    }
                    None => (from.hand, HandShape::Relaxed.direction(&palm, finger, bone, own)),
                };
                bend = arc(bend * own, wanted) * bend;
                bones.push((joint, leader, alignment * bend));
            }
        }
        Self { bones, posed }
    }

    /// Gives up the fingers if they keep one pose, and returns their joints.
    pub fn take_still_fingers(&mut self) -> Vec<usize> {
        if self.posed {
            Vec::new()
        } else {
            self.bones.drain(1..).map(|bone| bone.0).collect()
        }
    }

    pub fn apply(&self, source: &Body, source_world: &[Transform], turns: &mut Turns) {
        for &(joint, from, alignment) in &self.bones {
            turns[joint] = Some(source.turn(source_world, from) * alignment);
        }
    }
}

/// Motion capture skeletons often have stubs of fingers, or whole ones that were never recorded.
fn has_finger_poses(clip: &Clip, fingers: &[Vec<usize>; 5]) -> bool {
    let joints: Vec<usize> = fingers
        .iter()
        .filter(|finger| finger.len() >= 2)
        .flatten()
        .copied()
        .collect();
    let is_bent = |pose: &[Transform], joint: usize| {
        let bend = pose[joint].rotation * clip.character.skeleton.joints[joint].rest.rotation.conjugate();
        2.0 * bend.xyz().length() > 0.02
    };
    clip.poses()
        .any(|pose| joints.iter().any(|&joint| is_bent(pose, joint)))
}
