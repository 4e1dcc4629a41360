//! The curves of a bake, and what an error in each can do.

use kinegraph_motion::Clip;

use super::dense::SKIN;
use crate::control::Bound;

pub(super) const LOCATION: usize = 0;
pub(super) const ROTATION: usize = 1;
/// The part of the tolerance that one curve may use at first.
pub(super) const FIRST_SHARE: f32 = 0.3;

/// One curve.
pub(super) struct Channel {
    pub control: usize,
    /// [`LOCATION`] or [`ROTATION`].
    pub kind: usize,
    /// The frames that have keys, in order.
    pub keys: Vec<usize>,
    /// Frames whose keys stay.
    pub fixed: Vec<usize>,
    /// Metres that a joint moves for each metre or radian of error.
    pub lever: f32,
    /// How many tolerances its own error may come to, so that curves do not hide large errors in each other.
    pub leeway: f32,
    /// Which joints it can move.
    pub influence: Vec<bool>,
}

pub(super) fn channels(bound: &Bound, clip: &Clip) -> Vec<Channel> {
    let mut channels = Vec::new();
    for (index, control) in bound.rig.controls.iter().enumerate() {
        let influence = bound.influence(index);
        let pivot = bound.controls[index].rest.translation;
        // A control that drives nothing here does in the user's own rig, so it is held to its joint's reach.
        let driver = bound.controls[index].joint.and_then(|joint| bound.drivers[joint]);
        let reached = driver
            .filter(|_| !influence.contains(&true))
            .map_or(influence.clone(), |it| bound.influence(it));
        let moved = bound.rest.iter().zip(reached).filter(|(_, is_moved)| *is_moved);
        let leeway = if influence.contains(&true) { 3.0 } else { FIRST_SHARE };
        let reach = moved
            .map(|(joint, _)| joint.translation.distance(pivot))
            .fold(SKIN, f32::max);
        let foot = bound.limbs.iter().find(|limb| limb.is_leg && limb.goal == index);
        let fixed = foot.map_or(Vec::new(), |limb| contact_ends(clip, limb.side));
        for (kind, lever) in [(LOCATION, 1.0), (ROTATION, reach)] {
            if [control.moves, control.turns()][kind] {
                let keys = Vec::new();
                let fixed = fixed.clone();
                let influence = influence.clone();
                channels.push(Channel {
                    control: index,
                    kind,
                    keys,
                    fixed,
                    lever,
                    leeway,
                    influence,
                });
            }
        }
    }
    channels
}

/// The first and last frame of each of a foot's contacts. Without keys there, a planted foot would creep.
fn contact_ends(clip: &Clip, side: usize) -> Vec<usize> {
    let Some(labels) = &clip.contacts else {
        return Vec::new();
    };
    let planted = |frame: usize| labels.get(frame).map_or([false; 2], |it| [it.heel[side], it.toe[side]]);
    let is_end = |&frame: &usize| {
        (0..2).any(|part| planted(frame)[part] && !(planted(frame.wrapping_sub(1))[part] && planted(frame + 1)[part]))
    };
    (0..labels.len()).filter(is_end).collect()
}
