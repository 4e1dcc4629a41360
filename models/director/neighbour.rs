//! The end of the clip that a beat continues or the start of the one that it leads into, and the seams to them.

use glam::Quat;
use kinegraph_motion::contact::{self, Soles};
use kinegraph_motion::edit::with_root_at_rest;
use kinegraph_motion::inertialize::{PoseOffset, extrapolate};
use kinegraph_motion::{Clip, Contacts, Side, Transform, retarget};

use super::take::{hips, level, move_body, slice};
use super::{FPS, MotionModel, RATE, Root, SEAM_FRAMES, Take};
use crate::Result;

/// Enough for a smoothed root to settle.
const EDGE_FRAMES: usize = 60;
/// How many planted frames nearest the seam tell the height of the ground.
const FLOOR_FRAMES: usize = 10;
/// A floor within these metres of zero is zero. Otherwise each beat of a chain would add its error to the next.
const LEVEL_TOLERANCE: f32 = 0.03;
/// How long it takes to fade out what a model missed of the frames before.
const LEAD_IN_BLEND_FRAMES: usize = 10;
/// It misses the frames after by more.
const LEAD_OUT_BLEND_FRAMES: usize = 16;
/// About one step of a jog.
const EASE_IN_FRAMES: usize = 16;

pub(super) struct Neighbour {
    /// The frames beside the seam, for the model.
    pub lead: Take,
    /// The [`SEAM_FRAMES`] nearest to it, on the performer, with the fingers that the model's skeleton may lack.
    pub edge: Clip,
}

impl Neighbour {
    pub fn preceding(model: &impl MotionModel, clip: &Clip) -> Result<Self> {
        let start = clip.last_seconds() - (EDGE_FRAMES - 1) as f64 / FPS;
        Self::new(model, clip, start, EDGE_FRAMES - 1)
    }

    pub fn following(model: &impl MotionModel, clip: &Clip) -> Result<Self> {
        Self::new(model, clip, 0.0, 0)
    }

    fn new(model: &impl MotionModel, clip: &Clip, start_seconds: f64, seam: usize) -> Result<Self> {
        // A seam blends joint by joint, and a generated take has no travel on its root bone.
        let own = with_root_at_rest(excerpt(clip, start_seconds)?)?;
        let placed = |source: &Clip, character| -> Result<Clip> {
            let mut clip = retarget(source, character)?;
            // Retargeting scales travel about the origin, but beats meet in shot space.
            let shift = level(hips(source, seam) - hips(&clip, seam));
            move_body(&mut clip, |_| Transform::new(shift, Quat::IDENTITY));
            Ok(clip)
        };
        let performer = model.performer();
        let edge = placed(&own, &performer)?;
        let on_model = placed(&edge, model.character())?;
        let floor = floor_height(&on_model, seam)?;
        let roots = model.roots(&on_model);
        let take = Take {
            roots: roots
                .iter()
                .map(|it| Root::new(it.at.with_y(floor), it.heading))
                .collect(),
            clip: on_model,
        };
        let nearest = |count: usize| {
            if seam == 0 {
                0..count
            } else {
                EDGE_FRAMES - count..EDGE_FRAMES
            }
        };
        Ok(Self {
            lead: take.slice(nearest(model.limits().context_frames.min(EDGE_FRAMES))),
            edge: slice(&edge, nearest(SEAM_FRAMES)),
        })
    }

    /// Carries it, rigidly, to where a beat has arrived.
    pub fn move_to(&mut self, first: Root) {
        let motion = first.transform() * self.lead.roots[0].transform().inverse();
        move_body(&mut self.edge, |_| motion);
        self.lead.move_to(first);
    }
}

/// Makes the frames of `clip` from `first` on continue `lead` in pose and velocity. Those just before `first` are the
/// clip's own version of the lead's last. The blend ends within `room` frames.
pub(super) fn leave(lead: &Clip, clip: &mut Clip, first: usize, room: usize) {
    let last = lead.frame_count() - 1;
    // The clip's velocity is a central difference, so a jerk on the seam is shared between two frames.
    let last_own = clip.pose(first - 1);
    let onwards = extrapolate(lead.pose(last - 1), lead.pose(last), 1.0);
    let offsets = [
        PoseOffset::between(
            [lead.pose(last), lead.pose(last - 1)],
            [last_own, clip.pose(first - 2)],
            -1.0 / RATE,
        ),
        PoseOffset::between([lead.pose(last), &onwards], [last_own, clip.pose(first)], 1.0 / RATE),
    ];
    let blend_seconds = LEAD_IN_BLEND_FRAMES.min(room) as f32 / RATE;
    for (away, pose) in (1..).zip(clip.poses_mut().skip(first)) {
        for offset in &offsets {
            offset.apply(pose, away as f32 / RATE, blend_seconds, 0.5);
        }
    }
    // A foot may land in the first new frame, but one that was planted is not dropped there.
    if let (Some(before), Some(labels)) = (&lead.contacts, &mut clip.contacts) {
        for side in 0..2 {
            labels[first].heel[side] |= before[last].heel[side];
            labels[first].toe[side] |= before[last].toe[side];
        }
    }
}

/// Lets the acceleration that a beat opens with build up over its first frames, so that a new action does not lurch.
/// A planted foot has none, and so stays where it is.
pub(super) fn ease_in(clip: &mut Clip, first: usize, room: usize) {
    let coasting = extrapolate(clip.pose(first - 1), clip.pose(first), 1.0);
    let braking = PoseOffset::between(
        [clip.pose(first), &coasting],
        [clip.pose(first), clip.pose(first + 1)],
        1.0 / RATE,
    );
    let frames = EASE_IN_FRAMES.min(room) as f32;
    for (away, pose) in (1_u16..)
        .map(f32::from)
        .zip(clip.poses_mut().skip(first).take(EASE_IN_FRAMES))
    {
        // This weight turns the quintic for a velocity into the one for an acceleration.
        let weight = 0.5 * away / (1.0 + 3.0 * away / frames);
        braking.apply(pose, away / RATE, frames / RATE, weight);
    }
}

/// As [`leave`], for the frames before `end`, which stands for the lead's first.
pub(super) fn meet(lead: &Clip, clip: &mut Clip, end: usize, room: usize) {
    let wanted = [lead.pose(0), lead.pose(1)];
    let offset = PoseOffset::between(wanted, [clip.pose(end), clip.pose(end + 1)], 1.0 / RATE);
    let blend_seconds = LEAD_OUT_BLEND_FRAMES.min(room) as f32 / RATE;
    for (away, pose) in (1..).zip(clip.poses_mut().take(end).rev()) {
        offset.apply(pose, -(away as f32) / RATE, blend_seconds, 1.0);
    }
}

/// [`EDGE_FRAMES`] labelled frames. Beyond its ends, a short clip seems to stand in its first or last pose.
fn excerpt(clip: &Clip, start_seconds: f64) -> Result<Clip> {
    let times = (0..EDGE_FRAMES).map(|at| (start_seconds + at as f64 / FPS).clamp(0.0, clip.last_seconds()));
    let labels = contact::label(clip)?;
    let label = |seconds: f64| labels[((seconds * clip.fps).round() as usize).min(labels.len() - 1)];
    let locals = times.clone().flat_map(|seconds| clip.sample(seconds)).collect();
    Ok(Clip {
        contacts: Some(times.map(label).collect()),
        ..Clip::new(clip.character.clone(), FPS, locals)
    })
}

/// The median height of the lower planted sole in the frames nearest to `seam` that have one. Mocap is seldom at zero.
fn floor_height(clip: &Clip, seam: usize) -> Result<f32> {
    if clip.character.creature.is_some() {
        return Ok(0.0);
    }
    let soles = Soles::of(&clip.character)?;
    let lower_sole = |frame: usize| {
        let Contacts { heel, toe } = clip.contacts.as_ref()?[frame];
        let pose_world = clip.pose_world(frame);
        Side::BOTH
            .into_iter()
            .filter(|&side| heel[side as usize] || toe[side as usize])
            .map(|side| soles.heel(side, &pose_world).y.min(soles.toe(side, &pose_world).y))
            .reduce(f32::min)
    };
    let frames = (0..EDGE_FRAMES).map(|away| seam.abs_diff(away));
    let mut heights: Vec<f32> = frames.filter_map(lower_sole).take(FLOOR_FRAMES).collect();
    heights.sort_by(f32::total_cmp);
    let median = heights.get(heights.len() / 2).copied();
    Ok(median.filter(|height| height.abs() > LEVEL_TOLERANCE).unwrap_or(0.0))
}
