//! The skeleton on which a library keeps its clips.

use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};
use kinegraph_motion::edit::with_root_at_rest;
use kinegraph_motion::guide::with_travel;
use kinegraph_motion::humanoid::{detect, skin_centres};
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Character, Clip, Joint, NotHumanoid, Skeleton, Transform, contact, resample, retarget};

use crate::director::FPS;

/// Leg lengths above its place at rest, beyond which a foot carries nothing.
const TUCKED: f32 = 0.15;

/// Whether a clip moves skin that the common skeleton has no bones for, as a creature's or a tail's does.
pub fn keeps_own_rig(clip: &Clip) -> bool {
    let character = &clip.character;
    let Some(humanoid) = &character.humanoid else {
        return character.creature.is_some();
    };
    let centres = skin_centres(clip.joint_count(), &character.appearance.meshes);
    let roles = humanoid.roles();
    let is_beyond = |joint: usize| {
        roles
            .iter()
            .all(|role| character.skeleton.ancestors(role.1).all(|it| it != joint))
    };
    let turns = |joint: usize| {
        clip.poses()
            .any(|pose| pose[joint].rotation.angle_between(clip.pose(0)[joint].rotation) > 0.05)
    };
    let extras = humanoid.unmapped(&character.skeleton);
    extras
        .into_iter()
        .any(|joint| centres[joint].is_some() && is_beyond(joint) && turns(joint))
}

/// A clip as a library keeps it: at the models' rate, labelled, and travelling if its feet do. It is on one
/// common skeleton, unless it [`keeps_own_rig`].
pub fn prepared(clip: &Clip) -> Result<Clip, NotHumanoid> {
    let unguided = Clip {
        guides: Vec::new(),
        ..resample(clip, FPS)
    };
    if !keeps_own_rig(clip) {
        let planted = contact::plant(&retarget(&unguided, &mannequin())?)?.clip;
        return retarget(&with_travel(&planted)?, humanoid());
    }
    let mut grounded = match clip.character.creature {
        Some(_) => unguided,
        None => contact::plant(&unguided)?.clip,
    };
    take_flight(&mut grounded)?;
    let mut travelling = with_root_at_rest(with_travel(&grounded)?)?;
    travelling.contacts = Some(contact::label(&travelling)?);
    Ok(Clip {
        character: Arc::new(clip.character.bare()),
        ..travelling
    })
}

/// Packs key a flying take at the height of the rest pose. This lifts it until the wings can beat clear of the floor.
fn take_flight(clip: &mut Clip) -> Result<(), NotHumanoid> {
    let plan = clip.character.body_plan()?;
    let rest = clip.character.skeleton.rest_world();
    let wings = clip
        .character
        .creature
        .iter()
        .flat_map(|it| &it.wings)
        .flatten()
        .flatten();
    let Some(span) = wings.map(|&joint| rest[joint].translation.x.abs()).reduce(f32::max) else {
        return Ok(());
    };
    // Trailing toes may brush the floor, but the ankles stay up.
    let stands = (0..clip.frame_count())
        .map(|frame| clip.pose_world(frame))
        .any(|world| {
            let rise = |foot: usize| world[foot].translation.y - rest[foot].translation.y;
            let mut feet = plan.legs.iter().filter_map(|leg| leg.last());
            feet.any(|&foot| rise(foot) < TUCKED * plan.leg_length)
        });
    let lies = plan
        .hips_track(clip)
        .iter()
        .any(|it| it.y < 0.5 * rest[plan.hips].translation.y);
    if !stands && !lies {
        let lowest = plan.hips_track(clip).iter().map(|it| it.y).fold(f32::MAX, f32::min);
        let lift = Vec3::Y * (span - lowest).max(0.0);
        plan.displace(clip, |_| Transform::new(lift, Quat::IDENTITY));
    }
    Ok(())
}

/// The mannequin's pelvis and all that hangs from it.
pub(super) fn humanoid() -> &'static Arc<Character> {
    static BODY: LazyLock<Arc<Character>> = LazyLock::new(|| {
        let whole = mannequin();
        let hips = whole.humanoid.as_ref().map_or(0, |it| it.hips);
        let is_kept = |&joint: &usize| joint == hips || whole.skeleton.ancestors(joint).any(|above| above == hips);
        let kept: Vec<usize> = (0..whole.skeleton.joints.len()).filter(is_kept).collect();
        let joint = |&index: &usize| {
            let own = &whole.skeleton.joints[index];
            Joint {
                parent: own.parent.and_then(|it| kept.binary_search(&it).ok()),
                ..own.clone()
            }
        };
        let skeleton = Skeleton {
            joints: kept.iter().map(joint).collect(),
        };
        Arc::new(Character {
            humanoid: detect(&skeleton).ok(),
            skeleton,
            ..Character::default()
        })
    });
    &BODY
}
