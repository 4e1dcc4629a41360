//! A take: keys on a control rig, and playing them forwards.

mod curve;
mod read;
mod write;

use std::sync::Arc;

pub use curve::{Curve, Track};
pub(crate) use curve::{between, hermite};
use glam::{Vec3, Vec4};
use kinegraph_motion::contact::{Footprint, release_moved_feet};
use kinegraph_motion::{Beat, Character, Clip, Contacts, Transform};

use crate::control::{Bound, Solved};
use crate::signature::SAME_REST;
use crate::{Error, Result, Rig, fields};

/// The value of `kind`, by which a file is known to be a take.
pub(crate) const KIND: &str = "kinegraph take";
/// The format that has slopes. A take with none is written in the first.
const SMOOTH_FORMAT: i64 = 2;
/// Frames times joints, as for any other clip.
const MAX_TRANSFORMS: usize = 100_000_000;
/// Metres between a limb's FK and IK poses beyond which one of them must have been edited.
const AGREEMENT: f32 = 0.01;

/// One bake. It holds its rig, so it plays without the rig file.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// What editors know it by. It survives renaming and editing.
    pub id: String,
    /// The user's to change.
    pub name: String,
    /// Whether an editor plays it in place of the generated clip. A new take is inactive.
    pub active: bool,
    /// The hash of the clip, rig and tolerance that it was baked from.
    pub source: String,
    /// Frames a second.
    pub fps: f64,
    /// The frame of the shot at which its frame 0 belongs.
    pub start: i64,
    /// Its length.
    pub frames: usize,
    /// The source's markers.
    pub beats: Vec<Beat>,
    /// The source's contact labels, one a frame.
    pub contacts: Option<Vec<Contacts>>,
    /// Where each of those contacts was when it was baked, so that an edit to a foot can be told from a staircase.
    pub footprints: Vec<Footprint>,
    /// Where each controlled joint rests, by which its character is recognised.
    pub joints: Vec<(String, Vec3)>,
    /// Its controls.
    pub rig: Rig,
    /// The keys of each control.
    pub tracks: Vec<Track>,
}

/// Which controls move the arms and legs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limbs {
    /// Each limb's `ik` curve decides.
    #[default]
    AsKeyed,
    /// The FK controls, where the rig has them.
    Fk,
    /// The IK controls and poles, where the rig has them.
    Ik,
}

/// What [`Take::play`] gives.
pub struct Played {
    /// The animation.
    pub clip: Clip,
    /// One for each limb whose FK and IK keys disagree, saying which were played.
    pub notes: Vec<String>,
}

impl Take {
    /// The number of keys in all its curves.
    pub fn key_count(&self) -> usize {
        self.tracks
            .iter()
            .map(|track| track.location.keys.len() + track.rotation.keys.len())
            .sum()
    }

    /// Runs the rig forwards on the character that the take was baked for.
    ///
    /// A foot that has been keyed off its place loses its contact labels there.
    pub fn play(&self, character: &Arc<Character>, limbs: Limbs) -> Result<Played> {
        let bound = self.bind(character)?;
        let mut solved = bound.at_rest();
        let mut locals = fields::reserve(self.frames * bound.rest.len())?;
        let mut gaps = vec![(0.0, 0, 0.0); bound.limbs.len()];
        for frame in 0..self.frames {
            bound.forward(&self.channels(&bound, frame as f32), &mut solved);
            for (limb, gap) in bound.limbs.iter().zip(&mut gaps).filter(|(limb, _)| limb.has_fk) {
                let weight = match limbs {
                    Limbs::AsKeyed => self.tracks[limb.goal]
                        .ik
                        .at(frame as f32, false)
                        .map_or(0.0, |value| value.x),
                    Limbs::Fk => 0.0,
                    Limbs::Ik => 1.0,
                };
                let apart = bound
                    .target(limb, &solved)
                    .translation
                    .distance(solved.joints[limb.joints[2]].translation);
                if apart > gap.0 {
                    *gap = (apart, frame, weight);
                }
                if weight > 0.0 {
                    bound.reach(limb, weight.min(1.0), &mut solved);
                }
            }
            locals.extend(local_pose(character, &solved));
        }
        let note = |(limb, (apart, frame, weight)): (&crate::control::Limb, (f32, usize, f32))| {
            let name = &self.rig.controls[limb.goal].name;
            let played = if weight < 0.5 { "FK" } else { "IK" };
            (apart > AGREEMENT * bound.anatomy.size).then(|| {
                format!(
                    "at frame {frame}, `{name}` is {:.0} cm from where the FK controls put it. The {played} keys are \
                     played; its `ik` curve chooses, from 0 for FK to 1 for IK",
                    apart * 100.0
                )
            })
        };
        let mut clip = Clip {
            contacts: self.contacts.clone(),
            beats: self.beats.clone(),
            ..Clip::new(character.clone(), self.fps, locals)
        };
        release_moved_feet(&mut clip, &self.footprints);
        Ok(Played {
            clip,
            notes: bound.limbs.iter().zip(gaps).filter_map(note).collect(),
        })
    }

    fn channels(&self, bound: &Bound, frame: f32) -> Vec<Transform> {
        let sample = |(index, track): (usize, &Track)| {
            let mode = self.rig.controls[index].rotation_mode;
            let rotation = track.rotation.at(frame, mode.width() == 4).unwrap_or(mode.rest());
            bound.channels(index, [track.location.at(frame, false).unwrap_or(Vec4::ZERO), rotation])
        };
        self.tracks.iter().enumerate().map(sample).collect()
    }

    fn bind(&self, character: &Character) -> Result<Bound> {
        let skeleton = &character.skeleton;
        let rest = character.skeleton.rest_world();
        if self.frames.saturating_mul(rest.len()) > MAX_TRANSFORMS {
            let message = format!(
                "{} frames of {} joints are past the limit for one clip",
                self.frames,
                rest.len()
            );
            return Err(Error::Invalid(message));
        }
        let labels = kinegraph_motion::humanoid::joint_labels(skeleton);
        let difference = self.joints.iter().find_map(|(name, position)| {
            let Some(joint) = labels.iter().position(|label| label == name) else {
                return Some(format!("this one has no joint `{name}`"));
            };
            let apart = rest[joint].translation.distance(*position);
            (apart > SAME_REST).then(|| format!("this one's `{name}` rests {:.1} cm away", apart * 100.0))
        });
        if let Some(difference) = difference {
            return Err(Error::Invalid(format!(
                "the take was baked for another character: {difference}. Play it on its own character, then Retarget"
            )));
        }
        self.rig.bind(character).map_err(|error| match error {
            Error::Unsolvable(reason) => Error::Invalid(reason),
            other => other,
        })
    }
}

fn local_pose(character: &Character, solved: &Solved) -> impl Iterator<Item = Transform> + use<> {
    let unit = |world: &Transform| Transform::new(world.translation, world.rotation.normalize());
    let world: Vec<Transform> = solved.joints.iter().map(unit).collect();
    character
        .skeleton
        .to_local(&world)
        .into_iter()
        .map(move |local| unit(&local))
}
