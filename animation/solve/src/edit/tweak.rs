//! An eased rotation of one joint over a time range.

use glam::{EulerRot, Quat, Vec3};

use super::{EditError, Span};
use crate::body::Carriers;
use crate::contact::follow_edit;
use crate::heading::headings;
use crate::humanoid::Arm;
use crate::{Character, Clip, Transform};

/// What to turn, how far and when.
#[derive(Clone, Copy, Debug)]
pub struct Tweak<'a> {
    /// A joint's name, or a body part such as `left_forearm`.
    pub joint: &'a str,
    /// About X, then Y, then Z: the character's rest axes, as the joint's parent carries them.
    pub degrees: Vec3,
    /// When it begins to ease in. `None` applies it fully from the first frame.
    pub start_seconds: Option<f64>,
    /// When it has eased out. `None` applies it fully to the last frame.
    pub end_seconds: Option<f64>,
    /// How long each ease takes, if the range has room.
    pub ease_seconds: f64,
}

/// Turns a joint, and with it all that it carries. Frames outside the range are untouched.
pub fn tweak(clip: &Clip, tweak: &Tweak) -> Result<Clip, EditError> {
    let character = &clip.character;
    let skeleton = &clip.character.skeleton;
    let joint = find_joint(character, tweak.joint)?;
    let span = Span {
        start: tweak.start_seconds,
        end: tweak.end_seconds,
        ease_seconds: tweak.ease_seconds,
    };
    let weighted = span
        .weights(clip)?
        .into_iter()
        .enumerate()
        .filter(|&(_, weight)| weight > 0.0);
    let humanoid = character.humanoid.as_ref();
    let is_above_hips = humanoid.is_some_and(|it| skeleton.ancestors(it.hips).any(|above| above == joint));
    let carriers = (!is_above_hips).then(|| Carriers::new(character));
    let carrier = carriers
        .as_ref()
        .map_or(skeleton.joints[joint].parent, |carriers| carriers.of[joint]);
    // Nothing in the body carries the hips, so their axes turn with its heading.
    let headings = humanoid
        .filter(|it| is_above_hips || it.hips == joint)
        .map(|_| headings(clip));
    let rest_world = skeleton.rest_world();

    let mut edited = clip.clone();
    for (frame, weight) in weighted {
        let rotation_in = |world: &[Transform]| carrier.map_or(Quat::IDENTITY, |carrier| world[carrier].rotation);
        let axes_in_carrier = match &headings {
            Some(headings) => rotation_in(&clip.pose_world(frame)).conjugate() * Quat::from_rotation_y(headings[frame]),
            None => rotation_in(&rest_world).conjugate(),
        };
        let [x, y, z] = (tweak.degrees * weight).to_array().map(f32::to_radians);
        let turn = axes_in_carrier * Quat::from_euler(EulerRot::XYZEx, x, y, z) * axes_in_carrier.conjugate();
        let pose = &mut edited.locals[frame * rest_world.len()..][..rest_world.len()];
        carriers.iter().for_each(|carriers| carriers.carry(pose));
        pose[joint].rotation = (turn * pose[joint].rotation).normalize();
        carriers.iter().for_each(|carriers| carriers.release(pose));
    }
    follow_edit(Some(clip), &mut edited);
    if let Some(humanoid) = humanoid {
        let is_in_arm = |arm: &Arm| arm.collar == Some(joint) || arm.joints().contains(&joint);
        span.release_hands(&mut edited, humanoid.arms.each_ref().map(is_in_arm));
    }
    Ok(edited)
}

/// The joint with this name, or failing that the one with this name or part in any case and without its namespace.
pub(super) fn find_joint(character: &Character, name: &str) -> Result<usize, EditError> {
    let plain = |name: &str| {
        name.rsplit(':')
            .next()
            .unwrap_or(name)
            .trim()
            .to_lowercase()
            .replace([' ', '-'], "_")
    };
    let mut known: Vec<_> = character
        .skeleton
        .joints
        .iter()
        .map(|joint| joint.name.clone())
        .zip(0..)
        .collect();
    known.extend(character.roles());
    let wanted = plain(name);
    let nearest = known
        .into_iter()
        .min_by_key(|(known, _)| strsim::damerau_levenshtein(&plain(known), &wanted));
    let (nearest, joint) = nearest.unwrap_or_default();
    let found = character
        .skeleton
        .find(name)
        .or((plain(&nearest) == wanted).then_some(joint));
    found.ok_or_else(|| EditError::UnknownJoint {
        name: name.to_owned(),
        nearest,
    })
}
