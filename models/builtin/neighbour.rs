//! The end of the clip that a beat continues, or the start of the one that it leads into.

use glam::{Quat, Vec3};
use kinegraph_motion::contact::{self, Soles};
use kinegraph_motion::guide::Guide;
use kinegraph_motion::inertialize::PoseOffset;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_motion::{Clip, Contacts, Side, Transform, retarget};

use super::features::{self, Frame};
use super::windows::CONTEXT_FRAMES;
use super::{FPS, body};
use crate::Result;

/// Enough for the root's smoothing to settle.
const EDGE_FRAMES: usize = 48;
/// Enough to fill the shortest window.
const ENDING_FRAMES: usize = 24;
/// How many planted frames nearest the seam tell the height of the ground.
const FLOOR_FRAMES: usize = 10;
const BLEND_SECONDS: f32 = 0.3;

pub(super) struct Neighbour {
    /// The frames beside the seam in order of time, on the model's skeleton, standing on y = 0.
    pub frames: Vec<Frame>,
    /// The root in the first of them, at the height of the ground.
    pub root: Transform,
    /// Whether Stitch must leave it where it is.
    pub is_guided: bool,
    /// The frames from the seam outwards, on the mannequin, where the clip itself has its hips at the seam.
    edge: Clip,
    /// Seconds from the seam to the next frame outwards.
    outwards: f32,
}

impl Neighbour {
    pub fn preceding(clip: &Clip) -> Result<Self> {
        Self::new(clip, clip.last_seconds(), -1.0)
    }

    pub fn following(clip: &Clip) -> Result<Self> {
        Self::new(clip, 0.0, 1.0)
    }

    fn new(clip: &Clip, seam_seconds: f64, direction: f64) -> Result<Self> {
        // A short clip seems to stand in its farthest pose.
        let times =
            (0..EDGE_FRAMES).map(|at| (seam_seconds + direction * at as f64 / FPS).clamp(0.0, clip.last_seconds()));
        let own = excerpt(clip, &times.collect::<Vec<_>>())?;
        let mut edge = retarget(&own, &mannequin())?;
        // Retargeting scales travel about the origin, but beats meet in shot space.
        let shift = (first_hips(&own)? - first_hips(&edge)?).with_y(0.0);
        move_rigidly(&mut edge, Transform::new(shift, Quat::IDENTITY));

        let mut on_body = retarget(&edge, body::character())?;
        // Mocap is seldom at zero, and the model knows no other floor.
        let floor = floor_height(&on_body)?;
        move_rigidly(&mut on_body, Transform::new(Vec3::NEG_Y * floor, Quat::IDENTITY));
        let mut kept = 0..ENDING_FRAMES;
        if direction < 0.0 {
            on_body = excerpt(
                &on_body,
                &(0..EDGE_FRAMES).rev().map(|at| at as f64 / FPS).collect::<Vec<_>>(),
            )?;
            kept = EDGE_FRAMES - CONTEXT_FRAMES..EDGE_FRAMES;
        }
        let (frames, roots) = features::encode(&on_body);
        let root = Transform::new(roots[kept.start].translation.with_y(floor), roots[kept.start].rotation);
        let is_guided = clip.guides.iter().any(Guide::is_in_shot);
        Ok(Self {
            frames: frames[kept].to_vec(),
            root,
            is_guided,
            edge,
            outwards: (direction / FPS) as f32,
        })
    }

    /// Carries it, rigidly, to where a beat has arrived.
    pub fn move_by(&mut self, motion: Transform) {
        move_rigidly(&mut self.edge, motion);
    }

    /// Makes `clip`, whose frame `seam` stands for this one's nearest, meet it exactly in pose and velocity.
    ///
    /// The model's skeleton has no fingers and few spine joints, so their poses are blended in here.
    pub fn meet(&self, clip: &mut Clip, seam: usize) {
        let next = if self.outwards < 0.0 { seam - 1 } else { seam + 1 };
        let wanted = [self.edge.pose(0), self.edge.pose(1)];
        let actual = [clip.pose(seam), clip.pose(next)];
        let offset = PoseOffset::between(wanted, actual, self.outwards);
        for (frame, pose) in clip.poses_mut().enumerate() {
            let seconds = (frame as f32 - seam as f32) / FPS as f32;
            if seconds * self.outwards < 0.0 {
                offset.apply(pose, seconds, BLEND_SECONDS, 1.0);
            }
        }
    }
}

/// The labelled poses at some times, as the frames of a clip.
fn excerpt(clip: &Clip, times: &[f64]) -> Result<Clip> {
    let labels = contact::label(clip)?;
    let label = |seconds: &f64| labels[((seconds * clip.fps).round() as usize).min(labels.len() - 1)];
    let locals = times.iter().flat_map(|&seconds| clip.sample(seconds)).collect();
    Ok(Clip {
        contacts: Some(times.iter().map(label).collect()),
        ..Clip::new(clip.character.clone(), FPS, locals)
    })
}

/// The median height of the lower planted sole in the first frames that have one, or zero if none has.
fn floor_height(clip: &Clip) -> Result<f32> {
    let soles = Soles::of(&clip.character)?;
    let lower_sole = |(frame, Contacts { heel, toe }): (usize, &Contacts)| {
        let pose_world = clip.pose_world(frame);
        let planted = Side::BOTH
            .into_iter()
            .filter(|&side| heel[side as usize] || toe[side as usize]);
        planted
            .map(|side| soles.heel(side, &pose_world).y.min(soles.toe(side, &pose_world).y))
            .reduce(f32::min)
    };
    let mut heights: Vec<f32> = clip
        .contacts
        .iter()
        .flatten()
        .enumerate()
        .filter_map(lower_sole)
        .take(FLOOR_FRAMES)
        .collect();
    heights.sort_by(f32::total_cmp);
    Ok(heights.get(heights.len() / 2).copied().unwrap_or_default())
}

/// Midway between the hip joints, since rigs put the hips bone itself anywhere.
fn first_hips(clip: &Clip) -> Result<Vec3> {
    let pose_world = clip.pose_world(0);
    let [left, right] = &clip.character.require_humanoid()?.legs;
    Ok(pose_world[left.upper]
        .translation
        .midpoint(pose_world[right.upper].translation))
}

/// Moves the hips and leaves the joints above them, as retargeting does, so that the two can be compared.
fn move_rigidly(clip: &mut Clip, motion: Transform) {
    let character = clip.character.clone();
    let hips = character.humanoid.as_ref().map_or(0, |humanoid| humanoid.hips);
    for pose in clip.poses_mut() {
        let parent = character.skeleton.joints[hips].parent;
        let above = parent.map_or(Transform::IDENTITY, |parent| {
            character.skeleton.joint_world(pose, parent)
        });
        pose[hips] = above.inverse() * motion * above * pose[hips];
    }
}
