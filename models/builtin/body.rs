//! The skeleton that the model was trained on. `models/train/body.py` has the same table.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use kinegraph_motion::humanoid::{Arm, Leg};
pub(super) use kinegraph_motion::mannequin::FINGERS;
use kinegraph_motion::mannequin::PHALANGES;
use kinegraph_motion::{Character, Humanoid, Joint, Side, Skeleton, Transform};

/// The joints that features describe. The toes come after them, and then the mannequin's fingers.
pub(super) const DRIVEN_JOINTS: usize = 19;
pub(super) const HIPS: usize = 0;
pub(super) const SPINE: usize = 1;
pub(super) const CHEST: usize = 2;
pub(super) const NECK: usize = 3;
pub(super) const HEAD: usize = 4;
pub(super) const COLLARS: [usize; 2] = [5, 9];
pub(super) const HANDS: [usize; 2] = [8, 12];
pub(super) const TOES: [usize; 2] = [19, 20];
pub(super) const FEET: [usize; 2] = [15, 18];
/// The heel and the ball of the sole, from the ankle.
pub(super) const SOLE: [Vec3; 2] = [Vec3::new(0.0, -0.08, 0.0), Vec3::new(0.0, -0.08, 0.14)];

const JOINTS: [(&str, Option<usize>, [f32; 3]); DRIVEN_JOINTS + 2] = [
    ("hips", None, [0.0, 0.94, 0.0]),
    ("spine", Some(0), [0.0, 0.16, 0.0]),
    ("chest", Some(1), [0.0, 0.15, 0.0]),
    ("neck", Some(2), [0.0, 0.26, -0.02]),
    ("head", Some(3), [0.0, 0.10, 0.01]),
    ("left_collar", Some(2), [0.03, 0.21, -0.01]),
    ("left_upper_arm", Some(5), [0.15, -0.01, -0.01]),
    ("left_lower_arm", Some(6), [0.28, 0.0, 0.0]),
    ("left_hand", Some(7), [0.26, 0.0, 0.0]),
    ("right_collar", Some(2), [-0.03, 0.21, -0.01]),
    ("right_upper_arm", Some(9), [-0.15, -0.01, -0.01]),
    ("right_lower_arm", Some(10), [-0.28, 0.0, 0.0]),
    ("right_hand", Some(11), [-0.26, 0.0, 0.0]),
    ("left_upper_leg", Some(0), [0.09, 0.0, 0.0]),
    ("left_lower_leg", Some(13), [0.0, -0.43, 0.0]),
    ("left_foot", Some(14), [0.0, -0.43, 0.0]),
    ("right_upper_leg", Some(0), [-0.09, 0.0, 0.0]),
    ("right_lower_leg", Some(16), [0.0, -0.43, 0.0]),
    ("right_foot", Some(17), [0.0, -0.43, 0.0]),
    ("left_toes", Some(15), [0.0, -0.06, 0.14]),
    ("right_toes", Some(18), [0.0, -0.06, 0.14]),
];

/// A vector of the left side, mirrored if need be.
pub(super) fn on_side(vector: Vec3, side: Side) -> Vec3 {
    vector.with_x(side.sign() * vector.x)
}

/// The joints of one of [`FINGERS`].
pub(super) fn finger(side: Side, finger: usize) -> Range<usize> {
    let first = JOINTS.len() + (side as usize * FINGERS.len() + finger) * PHALANGES.len();
    first..first + PHALANGES.len()
}

fn add_fingers(joints: &mut Vec<Joint>, side: Side) {
    let hand = HANDS[side as usize];
    for finger in FINGERS {
        for (bone, along) in PHALANGES.into_iter().enumerate() {
            let (parent, offset) = match bone.checked_sub(1) {
                None => (hand, finger.knuckle),
                Some(last) => {
                    let length = finger.length * (along - PHALANGES[last]);
                    (joints.len() - 1, finger.direction.normalize() * length)
                }
            };
            joints.push(Joint {
                name: format!("{}_{}_{}", JOINTS[hand].0, finger.name, bone + 1),
                parent: Some(parent),
                rest: Transform::new(on_side(offset, side), Quat::IDENTITY),
            });
        }
    }
}

/// A T-pose with every joint's axes parallel to the world's.
pub(super) fn character() -> &'static Arc<Character> {
    static CHARACTER: LazyLock<Arc<Character>> = LazyLock::new(|| {
        let mut joints = Vec::from(JOINTS.map(|(name, parent, offset)| Joint {
            name: name.into(),
            parent,
            rest: Transform::new(offset.into(), Quat::IDENTITY),
        }));
        Side::BOTH.into_iter().for_each(|side| add_fingers(&mut joints, side));
        let arm = |side: Side| Arm {
            collar: Some(COLLARS[side as usize]),
            upper: HANDS[side as usize] - 2,
            lower: HANDS[side as usize] - 1,
            hand: HANDS[side as usize],
            fingers: std::array::from_fn(|index| finger(side, index).collect()),
            ..Arm::default()
        };
        let leg = |upper: usize, toes| Leg {
            upper,
            lower: upper + 1,
            foot: upper + 2,
            toes: Some(toes),
        };
        let humanoid = Humanoid {
            hips: HIPS,
            spine: vec![SPINE, CHEST],
            neck: vec![NECK],
            head: HEAD,
            arms: Side::BOTH.map(arm),
            legs: [leg(13, 19), leg(16, 20)],
            ..Humanoid::default()
        };
        Arc::new(Character {
            skeleton: Skeleton { joints },
            humanoid: Some(humanoid),
            ..Character::default()
        })
    });
    &CHARACTER
}
