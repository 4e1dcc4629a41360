//! Where a body touches things: its palms and its seat.

use glam::{Quat, Vec3};

use super::shape::Skin;
use super::{Body, Palm};
use crate::rotation::basis;
use crate::{Character, Side, Transform};

/// The palms and the seat of one body.
pub struct Touch {
    /// The middle of each palm's skin, in its hand joint's space. In a T-pose with the palms down, its axes are the
    /// world's.
    pub palms: [Transform; 2],
    /// From the hips joint down to what a seated body rests on.
    pub seat_drop: f32,
}

impl Touch {
    /// Measures them from the mesh, or from the joints if there is none.
    pub fn new(body: &Body, character: &Character) -> Self {
        let skin = Skin::new(character, body.humanoid, &body.carriers);
        Self {
            palms: Side::BOTH.map(|side| palm(body, &skin, side)),
            seat_drop: seat_drop(body, &skin),
        }
    }
}

fn palm(body: &Body, skin: &Skin, side: Side) -> Transform {
    let arm = &body.humanoid.arms[side as usize];
    let axes = Palm::new(body, side);
    let wrist = body.rest[arm.hand];
    let forearm = body.bone(arm.lower, arm.hand).length();
    let flesh = skin.vertices.iter().filter(|vertex| vertex.part == arm.hand);
    let flesh: Vec<Vec3> = flesh.map(|vertex| vertex.position - wrist.translation).collect();
    let knuckles = arm.fingers[1..]
        .iter()
        .filter_map(|finger| Some(body.bone(arm.hand, *finger.first()?)));
    let tip = flesh.iter().map(|point| point.dot(axes.along)).reduce(f32::max);
    let to_knuckles = knuckles.map(|knuckle| knuckle.dot(axes.along)).reduce(f32::max);
    let length = to_knuckles
        .or(tip.map(|tip| 0.6 * tip.min(forearm)))
        .unwrap_or_default()
        .max(0.25 * forearm);
    // Anything farther out than this is being held, or is the thumb.
    let is_palm = |point: &&Vec3| {
        let widest = if arm.fingers[0].is_empty() {
            length
        } else {
            0.15 * length
        };
        (0.0..1.1 * length).contains(&point.dot(axes.along)) && (-length..widest).contains(&point.dot(axes.thumbward))
    };
    let thickness = flesh
        .iter()
        .filter(is_palm)
        .map(|point| point.dot(axes.normal))
        .reduce(f32::max);
    let thickness = thickness
        .unwrap_or(0.02 * body.leg_length)
        .clamp(0.1 * length, 0.6 * forearm.max(length));
    let middle = wrist.translation + axes.along * (0.65 * length) + axes.normal * thickness;
    let from_t_pose: Quat = axes.rotation() * basis(Vec3::X * side.sign(), Vec3::Z).conjugate();
    wrist.inverse() * Transform::new(middle, from_t_pose)
}

/// What lies behind the hip joints of a standing body lies below them when it sits.
fn seat_drop(body: &Body, skin: &Skin) -> f32 {
    let humanoid = body.humanoid;
    let centre = body.hip_centre(&body.rest);
    let thighs = skin
        .vertices
        .iter()
        .filter(|vertex| humanoid.legs.iter().any(|leg| leg.upper == vertex.part));
    let upper = thighs.filter(|vertex| vertex.position.y > centre.y - 0.3 * body.leg_length);
    let behind = upper.map(|vertex| centre.z - vertex.position.z).reduce(f32::max);
    let flesh = behind
        .unwrap_or(0.11 * body.leg_length)
        .clamp(0.07 * body.leg_length, 0.3 * body.leg_length);
    body.rest[humanoid.hips].translation.y - centre.y + flesh
}
