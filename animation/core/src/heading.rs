//! Which way a body faces on the ground: radians about +Y, zero when it faces +Z.

use glam::{Quat, Vec2, Vec3};

use crate::rotation::wrap_angle;
use crate::smooth::ease;
use crate::{Character, Clip, Transform};

/// The hips, or the first joint of a rig that has none, with its rest rotation in world space.
fn pelvis(character: &Character) -> (usize, Quat) {
    let joint = character.hips().unwrap_or(0);
    (joint, character.skeleton.rest_world()[joint].rotation)
}

/// The heading of a body turned by `turn` from rest, and the height of its up axis.
fn heading_of_turn(turn: Quat) -> (f32, f32) {
    let left = turn * Vec3::X;
    let up = turn * Vec3::Y;
    let forward = turn * Vec3::Z;
    // The sum of both estimates is the twist about Y. Upside down they cancel, so only the left axis counts there,
    // which a somersault leaves alone.
    let direction = Vec2::new(left.x, -left.z) + ease((up.y + 0.8) / 0.5) * Vec2::new(forward.z, forward.x);
    (direction.to_angle(), up.y)
}

/// The heading of one pose. Lying down or somersaulting keeps the heading that the body had when it stood.
pub fn heading(character: &Character, pose_world: &[Transform]) -> f32 {
    let (joint, rest) = pelvis(character);
    heading_of_turn(pose_world[joint].rotation * rest.conjugate()).0
}

/// The point on y = 0 below the hips, turned to the pose's [`heading`].
pub fn ground_frame(character: &Character, pose_world: &[Transform]) -> Transform {
    let below_hips = pose_world[pelvis(character).0].translation.with_y(0.0);
    Transform::new(below_hips, Quat::from_rotation_y(heading(character, pose_world)))
}

/// The heading of every frame, with no jumps of a whole turn, and interpolated across upside-down frames.
pub fn headings(clip: &Clip) -> Vec<f32> {
    let (joint, rest) = pelvis(&clip.character);
    let turn = |pose| clip.character.skeleton.joint_world(pose, joint).rotation * rest.conjugate();
    let (mut angles, ups): (Vec<f32>, Vec<f32>) = clip.poses().map(|pose| heading_of_turn(turn(pose))).unzip();
    let mut reliable: Vec<usize> = (0..angles.len()).filter(|&frame| ups[frame] > -0.3).collect();
    if reliable.is_empty() {
        reliable.extend(0..angles.len());
    }
    for pair in reliable.windows(2) {
        let start = angles[pair[0]];
        let change = wrap_angle(angles[pair[1]] - angles[pair[0]]);
        let span = pair[1] - pair[0];
        (1..=span).for_each(|step| angles[pair[0] + step] = start + change * step as f32 / span as f32);
    }
    let first = reliable[0];
    let last = reliable[reliable.len() - 1];
    (0..angles.len())
        .map(|frame| angles[frame.clamp(first, last)])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn somersaults_and_lying_on_a_side_keep_the_heading() {
        let somersault = (0..24).map(|step| Quat::from_rotation_x((step as f32 * 15.0).to_radians()));
        for tilt in somersault.chain([Quat::from_rotation_z(1.57), Quat::from_rotation_z(-1.57)]) {
            let (angle, _) = heading_of_turn(Quat::from_rotation_y(2.0) * tilt);
            assert!((angle - 2.0).abs() < 1e-3, "{tilt}: {angle}");
        }
    }
}
