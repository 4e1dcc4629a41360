//! Turns the director's conditions into Kimodo's constraints.
//!
//! The model was trained on keys cut from whole motions: a hand always comes with the root, the height and the heading
//! that go with it. So they are cut from the director's draft.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::guide::Parts;

use super::constraints;
use super::observed::{Demand, Key};
use super::soma::{self, Posture};
use crate::director::{Conditions, EffectorKey};
use crate::{Error, Result};

/// The model follows few keys better than many.
const FRAMES_BETWEEN_KEYS: usize = 15;
const MAX_KEYS_A_REACH: usize = 8;

/// Later keys win. The model knows only a level floor, so each frame's ground is brought to zero.
pub(super) fn keys(given: &Conditions) -> Result<Vec<Key>> {
    let root_key = |frame: usize, heading: Option<f32>| Key {
        frame,
        root: given.root[frame].at.xz(),
        demand: Demand::Root(heading.map(Vec2::from_angle)),
    };
    // Its heading is the pelvis's own, which must be free to swing between keys.
    let turned = (0..given.root.len()).filter(|frame| frame % FRAMES_BETWEEN_KEYS == 0 || frame + 1 == given.frames);
    let mut keys: Vec<Key> = turned.map(|at| root_key(at, Some(given.root[at].heading))).collect();
    if let Some(draft) = &given.draft {
        let posture =
            |frame: usize, shift: Vec3| Posture::of(draft.pose(frame)).moved(shift - Vec3::Y * ground(given, frame));
        for key in &given.poses {
            let posture = posture(key.frame, Vec3::ZERO);
            keys.push(Key {
                frame: key.frame,
                root: posture.hips().xz(),
                demand: Demand::FullBody(posture),
            });
        }
        let parts = Parts::of(soma::character())?;
        for key in thinned(&given.effectors) {
            let missed = key.position - parts.frame(key.part, &draft.pose_world(key.frame)).translation;
            let posture = posture(key.frame, missed.with_y(0.0));
            keys.push(Key {
                frame: key.frame,
                root: posture.hips().xz(),
                demand: Demand::Parts(posture, vec![key.part]),
            });
        }
    }
    keys.extend((0..given.root.len()).map(|frame| root_key(frame, None)));
    for native in given.native {
        keys.extend(constraints::keys(native).map_err(Error::Unsuitable)?);
    }
    Ok(keys)
}

/// The height of the ground in a new frame.
pub(super) fn ground(given: &Conditions, frame: usize) -> f32 {
    let before = given.lead_in.as_ref().and_then(|lead| lead.roots.last());
    given.root.get(frame).or(before).map_or(0.0, |root| root.at.y)
}

/// A few keys of each hold, from its first frame to its last.
fn thinned(effectors: &[EffectorKey]) -> impl Iterator<Item = &EffectorKey> {
    let holds = effectors.chunk_by(|a, b| a.part == b.part && a.frame + 1 == b.frame);
    holds.flat_map(|hold| {
        let span = hold.len() - 1;
        let gaps = span.div_ceil(FRAMES_BETWEEN_KEYS).min(MAX_KEYS_A_REACH - 1);
        (0..=gaps).map(move |key| &hold[span * key / gaps.max(1)])
    })
}
