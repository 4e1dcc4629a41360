//! The clip that a beat follows or leads into, brought onto SOMA.

use glam::Vec3;
use kinegraph_motion::inertialize::PoseOffset;
use kinegraph_motion::{Clip, Contacts, contact, retarget};

use super::FPS;
use super::features::{self, Frame};
use super::soma::{self, FEET, Posture};
use super::timeline::OVERLAP;
use crate::Result;

/// Enough for the smooth root to settle.
const CONTEXT_FRAMES: usize = 60;
/// A floor that seems this near to zero is zero. Otherwise each beat of a chain would add its error to the next.
const LEVEL_TOLERANCE: f32 = 0.03;
const BLEND_SECONDS: f32 = 0.35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    /// The last frames of the clip before the beat.
    Tail,
    /// The first frames of the clip after it.
    Head,
}

pub(super) struct Neighbour {
    edge: Edge,
    /// In shot space, at the model's frame rate.
    context: Clip,
    /// The height of its ground. Mocap is seldom at zero, and the model knows no other floor.
    pub floor: f32,
}

impl Neighbour {
    pub fn new(clip: &Clip, edge: Edge) -> Result<Self> {
        let labels = contact::label(clip)?;
        let last = clip.last_seconds();
        let frames = ((last * FPS) as usize + 1).clamp(OVERLAP, CONTEXT_FRAMES);
        let start = if edge == Edge::Tail {
            last - (frames - 1) as f64 / FPS
        } else {
            0.0
        };
        let times: Vec<f64> = (0..frames)
            .map(|frame| (start + frame as f64 / FPS).clamp(0.0, last))
            .collect();
        let contacts = Some(
            times
                .iter()
                .map(|seconds| labels[(seconds * clip.fps).round() as usize])
                .collect(),
        );
        let locals = times.iter().flat_map(|&seconds| clip.sample(seconds)).collect();
        let own = Clip {
            contacts,
            ..Clip::new(clip.character.clone(), FPS, locals)
        };
        let mut context = retarget(&own, soma::character())?;
        // Retargeting scales travel about the origin, but the seam must stay where it is in the shot.
        let seam = if edge == Edge::Tail { frames - 1 } else { 0 };
        let shift = (between_thighs(&own, seam)? - between_thighs(&context, seam)?).with_y(0.0);
        context.poses_mut().for_each(|pose| pose[0].translation += shift);
        Ok(Self {
            edge,
            floor: floor(&context),
            context,
        })
    }

    /// The raw frames at the seam, with `floor` brought to zero.
    pub fn frames(&self, floor: f32) -> Vec<Frame> {
        let postures: Vec<_> = self
            .context
            .poses()
            .map(|pose| Posture::of(pose).moved(Vec3::NEG_Y * floor))
            .collect();
        let first = if self.edge == Edge::Tail {
            postures.len() - OVERLAP
        } else {
            0
        };
        features::encode(&postures)[first..][..OVERLAP].to_vec()
    }

    /// Drops the frames that `clip` shares with this neighbour. The model only comes near to those, so what it missed
    /// by, and the fingers, fade out over the frames next to them.
    pub fn join(&self, clip: &mut Clip) {
        let frames = clip.frame_count();
        let joints = clip.joint_count();
        let (own, seam, kept, outwards) = match self.edge {
            Edge::Tail => (self.context.frame_count() - 1, OVERLAP - 1, OVERLAP..frames, -1),
            Edge::Head => (0, frames - OVERLAP, 0..frames - OVERLAP, 1),
        };
        let wanted = [own, own.saturating_add_signed(outwards)].map(|frame| self.context.pose(frame));
        let actual = [seam, seam.saturating_add_signed(outwards)].map(|frame| clip.pose(frame));
        let offset = PoseOffset::between(wanted, actual, outwards as f32 / FPS as f32);
        // It must not reach the other seam.
        let blend_seconds = BLEND_SECONDS.min(kept.len().saturating_sub(1).max(1) as f32 / FPS as f32);
        for (frame, pose) in clip.poses_mut().enumerate() {
            offset.apply(pose, (frame as f32 - seam as f32) / FPS as f32, blend_seconds, 1.0);
        }
        clip.locals = clip.locals[kept.start * joints..kept.end * joints].to_vec();
        clip.contacts = clip.contacts.take().map(|labels| labels[kept].to_vec());
    }
}

/// Rigs put the hips bone itself anywhere.
fn between_thighs(clip: &Clip, frame: usize) -> Result<Vec3> {
    let world = clip.pose_world(frame);
    let legs = &clip.character.require_humanoid()?.legs;
    Ok(legs.iter().map(|leg| world[leg.upper].translation).sum::<Vec3>() / 2.0)
}

/// How far above their rest height the planted toes are, as a median.
fn floor(clip: &Clip) -> f32 {
    let rest = Posture::of(&clip.character.skeleton.rest_local());
    let mut heights = Vec::new();
    for (pose, Contacts { toe, .. }) in clip.poses().zip(clip.contacts.iter().flatten()) {
        let planted = [FEET[1], FEET[3]]
            .into_iter()
            .zip(toe)
            .filter(|(_, is_planted)| **is_planted);
        heights.extend(planted.map(|(toe, _)| Posture::of(pose).0[toe].translation.y - rest.0[toe].translation.y));
    }
    heights.sort_by(f32::total_cmp);
    heights
        .get(heights.len() / 2)
        .copied()
        .filter(|height| height.abs() > LEVEL_TOLERANCE)
        .unwrap_or(0.0)
}
