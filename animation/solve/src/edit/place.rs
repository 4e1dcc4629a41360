//! Moving a whole clip along the ground.

use glam::{Quat, Vec3};

use super::facing::facings;
use crate::body::{Carriers, has_root_motion};
use crate::heading::ground_frame;
use crate::{Clip, Transform};

/// The clip with its hips over `position` in the first frame, facing `heading` radians from +Z towards +X. Its ground is
/// raised by the position's y.
pub fn place(clip: &Clip, position: Vec3, heading: f32) -> Clip {
    let below = ground_frame(&clip.character, &clip.pose_world(0)).translation;
    let start = Transform::new(below, Quat::from_rotation_y(facings(clip, 0.3)[0]));
    let wanted = Transform::new(position, Quat::from_rotation_y(heading));
    let mut placed = moved(clip, wanted * start.inverse());
    if position.y > 0.0 {
        placed.marks.supported.push([0.0, clip.last_seconds()]);
    }
    placed
}

/// The clip and its guides after a move that keeps them upright. A root bone goes along only if it carries travel.
pub fn moved(clip: &Clip, by: Transform) -> Clip {
    if by == Transform::IDENTITY {
        return clip.clone();
    }
    let character = &clip.character;
    let carriers = Carriers::new(character);
    let still = character.hips().filter(|_| !has_root_motion(clip));
    let stays = |joint: usize| still.is_some_and(|hips| character.skeleton.ancestors(hips).any(|up| up == joint));
    let is_top = |&joint: &usize| carriers.of[joint].is_none() && !stays(joint);
    let tops: Vec<usize> = (0..clip.joint_count()).filter(is_top).collect();
    let mut moved = clip.clone();
    moved.edit_poses(|_, pose| {
        carriers.carry(pose);
        tops.iter().for_each(|&joint| pose[joint] = by * pose[joint]);
        carriers.release(pose);
    });
    moved.guides = clip.guides.iter().map(|guide| guide.moved(by)).collect();
    moved
}
