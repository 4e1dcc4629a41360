//! Taking a pose from one clip, and fitting it to any character.

use std::sync::Arc;

use super::Pose;
use crate::body::{Body, Carriers};
use crate::edit::mirror;
use crate::heading::ground_frame;
use crate::retarget::retarget_body;
use crate::{Appearance, Character, Clip, Contacts, NotHumanoid, Transform, contact};

/// The pose that `clip` has at `from` seconds, to be met at `at` seconds.
pub fn take_pose(clip: &Clip, from: f64, at: f64) -> Result<Pose, NotHumanoid> {
    let body = Body::of_clip(clip)?;
    let frame = ((from * clip.fps).round() as usize).min(clip.frame_count() - 1);
    let labels = contact::label(clip)?;
    let mut locals = clip.sample(from);
    let world = body.skeleton.to_world(&locals);
    let stands = labels[frame].heel.contains(&true) || labels[frame].toe.contains(&true);
    let height = if stands {
        0.0
    } else {
        body.lowest(&world) - contact::ground(clip, &body, &labels)[frame]
    };
    moved(
        &body.carriers,
        &mut locals,
        ground_frame(&clip.character, &world).inverse(),
    );
    let skeleton = body.skeleton.clone();
    let humanoid = Some(body.humanoid.clone());
    Ok(Pose {
        at,
        place: None,
        character: Arc::new(Character {
            creature: None,
            skeleton,
            humanoid,
            appearance: Appearance::default(),
        }),
        locals,
        contacts: labels[frame],
        levels: body.levels,
        clearance: height.max(0.0) / body.leg_length,
    })
}

/// The pose on `character` as a clip of one labelled frame, above the origin, facing +Z, with the ground on y = 0.
pub fn fit_pose(pose: &Pose, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
    let contacts = Some(vec![pose.contacts]);
    let own = Clip {
        contacts,
        ..Clip::new(pose.character.clone(), 30.0, pose.locals.clone())
    };
    let is_own = character.skeleton == pose.character.skeleton && character.humanoid == pose.character.humanoid;
    let (mut clip, body) = match is_own {
        true => (
            Clip {
                character: character.clone(),
                ..own
            },
            Body::levelled(character, pose.levels)?,
        ),
        false => {
            let source = Body::levelled(&pose.character, pose.levels)?;
            (retarget_body(&own, &source, character)?, Body::new(character)?)
        }
    };
    let world = clip.pose_world(0);
    let mut home = ground_frame(character, &world).inverse();
    home.translation.y = pose.clearance * body.leg_length - body.lowest(&world);
    moved(&body.carriers, &mut clip.locals, home);
    Ok(clip)
}

/// The same pose with left and right swapped.
pub(super) fn mirrored(pose: &Pose) -> Result<Pose, NotHumanoid> {
    let locals = mirror(&Clip::new(pose.character.clone(), 30.0, pose.locals.clone()))?.locals;
    let [heel, toe] = [pose.contacts.heel, pose.contacts.toe].map(|[left, right]| [right, left]);
    let reflect = |it: Transform| Transform::new(it.translation.with_x(-it.translation.x), it.rotation.conjugate());
    Ok(Pose {
        place: pose.place.map(reflect),
        locals,
        contacts: Contacts { heel, toe },
        ..pose.clone()
    })
}

/// Moves the whole body of a local pose.
fn moved(carriers: &Carriers, pose: &mut [Transform], by: Transform) {
    carriers.carry(pose);
    (0..pose.len())
        .filter(|&joint| carriers.of[joint].is_none())
        .for_each(|joint| pose[joint] = by * pose[joint]);
    carriers.release(pose);
}
