//! Hands and fingers.

use glam::{Quat, Vec3};

use super::Turns;
use crate::body::{Body, Palm};
use crate::rotation::arc;
use crate::{Clip, Side, Transform};

/// Degrees by which each bone of a relaxed finger points below the back of the hand, index to little.
const RELAXED_CURL: [[f32; 3]; 4] = [
    [12.0, 32.0, 44.0],
    [16.0, 42.0, 56.0],
    [20.0, 50.0, 65.0],
    [24.0, 55.0, 70.0],
];
/// Where each bone of a relaxed thumb points: along the hand, away from the little finger, and out of the palm.
const RELAXED_THUMB: [[f32; 3]; 3] = [[0.72, 0.55, 0.42], [0.87, 0.26, 0.42], [0.9, 0.08, 0.42]];

/// Where a bone that points along `direction` at rest points when relaxed. Fingers keep half of their spread.
fn relaxed(palm: &Palm, finger: usize, bone: usize, direction: Vec3) -> Vec3 {
    let [along, thumbward, normal] = match finger.checked_sub(1) {
        None => RELAXED_THUMB[bone],
        Some(finger) => {
            let (sine, cosine) = RELAXED_CURL[finger][bone].to_radians().sin_cos();
            [cosine, 0.5 * direction.normalize_or_zero().dot(palm.thumbward), sine]
        }
    };
    palm.along * along + palm.thumbward * thumbward + palm.normal * normal
}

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
        for (finger, joints) in to.fingers.iter().enumerate() {
            // A mitten's one finger drives all four, but no finger drives a thumb.
            let candidates = if finger == 0 { 0..1 } else { 1..5 };
            let driver = candidates
                .filter(|&own| posed && !from.fingers[own].is_empty())
                .min_by_key(|own| own.abs_diff(finger));
            let mut bend = Quat::IDENTITY;
            for (bone, &joint) in joints.iter().enumerate() {
                let own = direction(target, to.hand, joints, bone);
                let (leader, wanted) = match driver.map(|driver| &from.fingers[driver]) {
                    Some(chain) => {
                        let bone = bone.min(chain.len() - 1);
                        (
                            chain[bone],
                            alignment.conjugate() * direction(source, from.hand, chain, bone),
                        )
                    }
                    None => (from.hand, relaxed(&palm, finger, bone, own)),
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

/// Where one bone of a finger points at rest. A last bone with no tip goes straight on.
fn direction(body: &Body, hand: usize, finger: &[usize], bone: usize) -> Vec3 {
    let joint = finger[bone];
    let straight_on = body.bone(bone.checked_sub(1).map_or(hand, |previous| finger[previous]), joint);
    let is_tip = |&child: &usize| {
        let offset = body.bone(joint, child);
        body.skeleton.joints[child].parent == Some(joint)
            && offset.dot(straight_on) > 0.5 * offset.length() * straight_on.length()
    };
    let next = finger
        .get(bone + 1)
        .copied()
        .or_else(|| (0..body.rest.len()).find(is_tip));
    next.map_or(straight_on, |next| body.bone(joint, next))
}
