//! The shapes of a hand, for any rig: where each bone of each finger points, in the axes of the palm.

use glam::Vec3;

use crate::body::{Body, Palm};

/// A pose of the fingers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum HandShape {
    Relaxed,
    Open,
    Fist,
    Point,
    ThumbsUp,
    Pinch,
    /// Round a handle, or round a prop's mesh where one is given.
    Grip,
}

/// Degrees by which each bone of a finger points below the back of the hand.
type Curl = [f32; 3];
/// Where each bone of a thumb points: along the hand, away from the little finger, and out of the palm.
type Thumb = [[f32; 3]; 3];

const RELAXED: [Curl; 4] = [
    [12.0, 32.0, 44.0],
    [16.0, 42.0, 56.0],
    [20.0, 50.0, 65.0],
    [24.0, 55.0, 70.0],
];
const STRAIGHT: Curl = [2.0, 5.0, 7.0];
const CLOSED: Curl = [82.0, 178.0, 238.0];
const ROUND_A_HANDLE: Curl = [55.0, 130.0, 175.0];
const PINCHING: Curl = [42.0, 85.0, 108.0];

const RELAXED_THUMB: Thumb = [[0.72, 0.55, 0.42], [0.87, 0.26, 0.42], [0.9, 0.08, 0.42]];
const SPREAD_THUMB: Thumb = [[0.62, 0.76, 0.2], [0.66, 0.74, 0.1], [0.6, 0.8, 0.0]];
const TUCKED_THUMB: Thumb = [[0.66, 0.35, 0.66], [0.75, -0.2, 0.62], [0.45, -0.88, 0.15]];
const RAISED_THUMB: Thumb = [[0.55, 0.8, 0.22], [0.25, 0.96, 0.08], [-0.05, 1.0, 0.0]];
const PINCHING_THUMB: Thumb = [[0.66, 0.36, 0.66], [0.84, 0.0, 0.54], [0.92, -0.2, 0.33]];

impl HandShape {
    /// `finger` is 1 for the index, up to 4.
    pub(crate) fn curl(self, finger: usize) -> Curl {
        match (self, finger) {
            (Self::Open, _) | (Self::Point, 1) => STRAIGHT,
            (Self::Pinch, 1) => PINCHING,
            (Self::Relaxed | Self::Pinch, _) => RELAXED[finger - 1],
            (Self::Fist | Self::Point | Self::ThumbsUp, _) => CLOSED,
            (Self::Grip, _) => ROUND_A_HANDLE,
        }
    }

    /// Where a bone that points along `direction` at rest points in this shape. `finger` is 0 for the thumb.
    pub(crate) fn direction(self, palm: &Palm, finger: usize, bone: usize, direction: Vec3) -> Vec3 {
        if finger > 0 {
            let spread = if self == Self::Open { 1.0 } else { 0.5 };
            return curled(
                palm,
                self.curl(finger)[bone],
                spread * direction.normalize_or_zero().dot(palm.thumbward),
            );
        }
        let [along, thumbward, normal] = match self {
            Self::Relaxed => RELAXED_THUMB,
            Self::Open => SPREAD_THUMB,
            Self::Fist | Self::Point | Self::Grip => TUCKED_THUMB,
            Self::ThumbsUp => RAISED_THUMB,
            Self::Pinch => PINCHING_THUMB,
        }[bone];
        palm.along * along + palm.thumbward * thumbward + palm.normal * normal
    }
}

/// Fingers come together as they close.
fn curled(palm: &Palm, degrees: f32, spread: f32) -> Vec3 {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let spread = if cosine > 0.0 { spread } else { 0.0 };
    palm.along * cosine + palm.thumbward * spread + palm.normal * sine
}

/// Where one bone of a finger points at rest. A last bone with no tip goes straight on.
pub(crate) fn rest_direction(body: &Body, hand: usize, finger: &[usize], bone: usize) -> Vec3 {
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
