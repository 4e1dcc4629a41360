//! Taking the whole body through a pose, with its feet stepping or staying as the pose needs.

use glam::{Quat, Vec3};

use super::plan::{Pinned, Plan};
use crate::body::Body;
use crate::contact::{FootPin, Footing};
use crate::heading::ground_frame;
use crate::inertialize::difference;
use crate::smooth::eased_out;
use crate::{Clip, Contacts, Transform};

/// A carried pose in shot space that one frame must have.
pub(super) struct Key {
    pub frame: usize,
    pose: Vec<Transform>,
    contacts: Contacts,
}

impl Key {
    /// One frame of a labelled clip as it is.
    pub fn kept(body: &Body, clip: &Clip, frame: usize) -> Self {
        let mut pose = clip.pose(frame).to_vec();
        body.carriers.carry(&mut pose);
        Self {
            frame,
            pose,
            contacts: clip.contacts.as_ref().map(|labels| labels[frame]).unwrap_or_default(),
        }
    }

    /// A pinned pose where the clip then stands, on the ground at `level`. A seated body stays on its seat.
    pub fn placed(body: &Body, clip: &Clip, plan: &Plan, pinned: &Pinned, level: f32) -> Self {
        let frame = pinned.frame;
        let hips = body.humanoid.hips;
        let mut key = Self::kept(body, &pinned.pose, 0);
        let world = clip.pose_world(frame);
        let mut place = pinned
            .guide
            .place
            .unwrap_or_else(|| ground_frame(&clip.character, &world));
        place.translation.y = if plan.is_seated(frame) {
            world[hips].translation.y - key.pose[hips].translation.y
        } else {
            level
        };
        key.pose[hips] = place * key.pose[hips];
        Self { frame, ..key }
    }
}

/// The farthest that a body joint is from a pinned pose, both seen from their own hips and heading.
pub(super) fn error(body: &Body, clip: &Clip, pinned: &Pinned) -> f32 {
    let actual = clip.pose_world(pinned.frame);
    let wanted = pinned.pose.pose_world(0);
    let hips = body.humanoid.hips;
    let mut place = pinned
        .guide
        .place
        .unwrap_or_else(|| ground_frame(&clip.character, &actual));
    place.translation.y = actual[hips].translation.y - wanted[hips].translation.y;
    let off = |joint: usize| {
        actual[joint]
            .translation
            .distance(place.transform_point(wanted[joint].translation))
    };
    body.humanoid
        .links()
        .into_iter()
        .map(|link| off(link.0))
        .fold(0.0, f32::max)
}

/// Bends the clip through the keys, each over a time that grows with its distance from the clip.
pub(super) fn pass_through(body: &Body, clip: &mut Clip, footing: &mut Footing, keys: &[Key]) {
    if keys.is_empty() {
        return;
    }
    let fps = clip.fps as f32;
    let count = clip.frame_count();
    let farthest = |key: &Key| {
        let actual = clip.pose_world(key.frame);
        let wanted = body.carriers.to_world(&key.pose);
        let off = |joint: usize| actual[joint].translation.distance(wanted[joint].translation);
        body.humanoid
            .links()
            .into_iter()
            .map(|link| off(link.0))
            .fold(0.0, f32::max)
            / body.size()
    };
    let fade_seconds = (0.3 + 0.6 * keys.iter().map(farthest).fold(0.0, f32::max)).min(0.9);
    for key in keys {
        let world = body.carriers.to_world(&key.pose);
        for side in 0..2 {
            let frames = key.frame..key.frame + 1;
            let planted = [key.contacts.heel[side], key.contacts.toe[side]];
            let foot = body.foot_pose(&world, side);
            let flies = key.contacts == Contacts::default();
            footing.pin(&FootPin {
                side,
                frames,
                foot,
                planted,
                fade_seconds,
                flies,
            });
        }
    }
    let own: Vec<Key> = keys.iter().map(|key| Key::kept(body, clip, key.frame)).collect();
    let offsets = |joint: usize, part: usize| {
        let mut pins: Vec<Option<Vec3>> = vec![None; count];
        for (key, own) in keys.iter().zip(&own) {
            pins[key.frame] = Some(difference(key.pose[joint], own.pose[joint])[part]);
        }
        eased_out(&pins, |_| fade_seconds * fps)
    };
    let is_in_body = |&joint: &usize| {
        std::iter::successors(Some(joint), |&joint| body.carriers.of[joint]).any(|above| above == body.humanoid.hips)
            && body.humanoid.ik.iter().all(|follower| follower.joint != joint)
    };
    let joints = (0..clip.joint_count()).filter(is_in_body);
    let tracks: Vec<_> = joints
        .map(|joint| (joint, offsets(joint, 0), offsets(joint, 1)))
        .collect();
    body.edit(clip, |frame, pose, _| {
        for (joint, shifts, turns) in &tracks {
            pose[*joint].translation += shifts[frame];
            pose[*joint].rotation = (Quat::from_scaled_axis(turns[frame]) * pose[*joint].rotation).normalize();
        }
    });
}
