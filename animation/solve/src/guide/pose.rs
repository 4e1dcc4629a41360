//! A full-body pose at one moment.

use std::sync::Arc;

use glam::Quat;
use serde::{Deserialize, Serialize};

use crate::body::{Body, Carriers};
use crate::edit::mirror;
use crate::heading::ground_frame;
use crate::retarget::retarget_body;
use crate::{Appearance, Character, Clip, Contacts, NotHumanoid, Transform, contact};

/// A pose of any humanoid, which the guided clip passes through wherever it then stands and however it faces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Seconds into the guided clip.
    pub at: f64,
    /// Where the point below the hips must be, and the heading. `None` leaves both to the guided clip.
    pub place: Option<Transform>,
    /// Whose pose it is, without meshes.
    pub(super) character: Arc<Character>,
    /// Above the origin and facing +Z.
    pub(super) locals: Vec<Transform>,
    pub(super) contacts: Contacts,
    /// What turns each foot of the rest pose flat. One frame is too little to tell it from.
    pub(super) levels: [Quat; 2],
    /// From the ground up to the lowest point of the body, in leg lengths.
    pub(super) clearance: f32,
}

impl Pose {
    /// The pose that `clip` has at `from` seconds, to be met at `at` seconds.
    pub fn new(clip: &Clip, from: f64, at: f64) -> Result<Self, NotHumanoid> {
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
        Ok(Self {
            at,
            place: None,
            character: Arc::new(Character {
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

    /// The character that it was taken from, and its local pose there.
    pub fn source(&self) -> (&Character, &[Transform]) {
        (&self.character, &self.locals)
    }

    /// The pose on `character` as a clip of one labelled frame, above the origin, facing +Z, with the ground on y = 0.
    pub fn on(&self, character: &Arc<Character>) -> Result<Clip, NotHumanoid> {
        let contacts = Some(vec![self.contacts]);
        let own = Clip {
            contacts,
            ..Clip::new(self.character.clone(), 30.0, self.locals.clone())
        };
        let is_own = character.skeleton == self.character.skeleton && character.humanoid == self.character.humanoid;
        let (mut clip, body) = match is_own {
            true => (
                Clip {
                    character: character.clone(),
                    ..own
                },
                Body::levelled(character, self.levels)?,
            ),
            false => {
                let source = Body::levelled(&self.character, self.levels)?;
                (retarget_body(&own, &source, character)?, Body::new(character)?)
            }
        };
        let world = clip.pose_world(0);
        let mut home = ground_frame(character, &world).inverse();
        home.translation.y = self.clearance * body.leg_length - body.lowest(&world);
        moved(&body.carriers, &mut clip.locals, home);
        Ok(clip)
    }

    /// The same pose with left and right swapped.
    pub(super) fn mirrored(&self) -> Result<Self, NotHumanoid> {
        let locals = mirror(&Clip::new(self.character.clone(), 30.0, self.locals.clone()))?.locals;
        let [heel, toe] = [self.contacts.heel, self.contacts.toe].map(|[left, right]| [right, left]);
        let reflect = |it: Transform| Transform::new(it.translation.with_x(-it.translation.x), it.rotation.conjugate());
        Ok(Self {
            place: self.place.map(reflect),
            locals,
            contacts: Contacts { heel, toe },
            ..self.clone()
        })
    }
}

/// Moves the whole body of a local pose.
fn moved(carriers: &Carriers, pose: &mut [Transform], by: Transform) {
    carriers.carry(pose);
    (0..pose.len())
        .filter(|&joint| carriers.of[joint].is_none())
        .for_each(|joint| pose[joint] = by * pose[joint]);
    carriers.release(pose);
}
