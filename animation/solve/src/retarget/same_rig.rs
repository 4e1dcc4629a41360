//! A clip that was made for the very skeleton that it is put on, though its file may rest in another pose.

use std::sync::Arc;

use crate::body::Carriers;
use crate::humanoid::Follower;
use crate::{Character, Clip, Transform};

/// Bones that differ by less than this share of a leg are the same.
const TOLERANCE: f32 = 1e-3;

/// Whether nothing animates a joint. A file's constant keys come back with a little rounding.
pub(crate) fn is_still(clip: &Clip, joint: usize) -> bool {
    let first = clip.pose(0)[joint];
    let is_same = |now: Transform| {
        now.translation.abs_diff_eq(first.translation, 1e-5) && now.rotation.abs_diff_eq(first.rotation, 1e-5)
    };
    clip.poses().all(|pose| is_same(pose[joint]))
}

/// The clip with its own local transforms, if every body joint has the same name, parent and offset on the character.
pub(super) fn copied(clip: &Clip, character: &Arc<Character>) -> Option<Clip> {
    let [source, target] = [&clip.character, character].map(|it| &it.skeleton);
    let [from, to] = [clip.character.humanoid.as_ref()?, character.humanoid.as_ref()?];
    let tolerance = TOLERANCE * to.leg_length(&target.rest_world());
    let own: Vec<Option<usize>> = target.joints.iter().map(|joint| source.find(&joint.name)).collect();
    let is_same = |joint: usize| {
        let wanted = &target.joints[joint];
        own[joint].map(|it| &source.joints[it]).is_some_and(|found| {
            found.parent == wanted.parent.and_then(|parent| own[parent])
                && found.rest.translation.distance(wanted.rest.translation) < tolerance
        })
    };
    let is_in_body = |joint: &usize| target.ancestors(*joint).any(|above| above == to.hips);
    let body = to.links().into_iter().map(|link| link.0);
    let mut chains = body
        .flat_map(|joint| target.ancestors(joint).chain([joint]))
        .filter(is_in_body);
    if own[to.hips] != Some(from.hips) || !chains.all(is_same) {
        return None;
    }
    let is_copied: Vec<bool> = (0..own.len()).map(is_same).collect();
    let carriers = Carriers::new(character);
    let mut rest = target.rest_local();
    carriers.carry(&mut rest);
    let followers = to.attached.iter().map(|it| (it, rest[it.joint]));
    let followers = followers.chain(to.ik.iter().map(|it| (it, Transform::IDENTITY)));

    let lacks_motion = |it: &(&Follower, Transform)| own[it.0.joint].is_none_or(|own| is_still(clip, own));
    let left_behind: Vec<_> = followers.filter(lacks_motion).collect();
    let mut copy = Clip {
        character: character.clone(),
        ..clip.with_locals(target.rest_local().repeat(clip.frame_count()))
    };
    copy.edit_poses(|frame, pose| {
        let given = clip.pose(frame);
        for (joint, own) in own.iter().enumerate().filter(|(joint, _)| is_copied[*joint]) {
            pose[joint] = own.map_or(pose[joint], |own| given[own]);
        }
        // The two files may have different joints above the hips.
        let above = target.joints[to.hips]
            .parent
            .map_or(Transform::IDENTITY, |it| target.joint_world(pose, it));
        pose[to.hips] = above.inverse() * source.joint_world(given, from.hips);
        if !left_behind.is_empty() {
            carriers.carry(pose);
            left_behind
                .iter()
                .for_each(|&(follower, offset)| pose[follower.joint] = offset);
            carriers.release(pose);
        }
    });
    Some(copy)
}
