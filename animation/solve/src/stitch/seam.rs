//! One seam: whether a clip carries on from another as it is, and placing and blending one that does not.

use glam::Quat;

use crate::body::{Body, Carriers, has_root_motion};
use crate::guide::{self, Guide};
use crate::heading::ground_frame;
use crate::inertialize::{PoseOffset, difference, extrapolate};
use crate::rotation::log;
use crate::{Clip, Contacts, Transform, contact};

/// A clip that starts within this many metres and radians of where the last one ends was made to follow it.
const IN_PLACE_METRES: f32 = 0.03;
const IN_PLACE_RADIANS: f32 = 0.1;

/// The gap that a seam hides: metres for each second of its blend, and radians.
const HIDDEN_SPEED: f32 = 0.45;
const HIDDEN_RADIANS: f32 = 0.8;

/// Clips that meet within this many metres and radians were made in one space. A sprint's frame is nearly as long.
const MEETING_METRES: f32 = 0.3;
const MEETING_RADIANS: f32 = 0.5;

/// A guided clip that ends on its feet this many metres above the next one's has climbed onto something.
const LOWEST_PLATFORM: f32 = 0.08;

/// Accelerations that no one sees, in metres and in radians a second squared.
const UNNOTICED: [f32; 2] = [1.0, 20.0];

/// Whether `next` starts about where `previous` ends, whatever their rigs.
pub(super) fn meets(previous: &Clip, next: &Clip) -> bool {
    let end = ground_frame(&previous.character, &previous.pose_world(previous.frame_count() - 1));
    let start = ground_frame(&next.character, &next.pose_world(0));
    end.translation.distance(start.translation) < MEETING_METRES
        && end.rotation.angle_between(start.rotation) < MEETING_RADIANS
}

/// Whether `next` carries on as it is, with no joint jolted at the seam much more than just before or after it.
pub(super) fn continues(previous: &Clip, next: &Clip) -> bool {
    let window = (0.25 * next.fps).ceil() as usize + 2;
    let end = previous.frame_count();
    let tail = (end.saturating_sub(window)..end).map(|frame| previous.pose_world(frame));
    let poses: Vec<Vec<Transform>> = tail
        .chain((0..window.min(next.frame_count())).map(|frame| next.pose_world(frame)))
        .collect();
    let seam = window.min(end);
    let is_smooth = |joint: usize| {
        let mut peaks = [[0.0_f32; 2]; 2];
        for (start, three) in poses.windows(3).enumerate() {
            let [first, second] = [0, 1].map(|at| difference(three[at + 1][joint], three[at][joint]));
            let peaks = &mut peaks[usize::from(start < seam && seam <= start + 2)];
            (0..2).for_each(|part| peaks[part] = peaks[part].max(first[part].distance(second[part])));
        }
        let [nearby, at_seam] = peaks;
        (0..2).all(|part| at_seam[part] <= 2.0 * nearby[part] + UNNOTICED[part] / (next.fps * next.fps) as f32)
    };
    poses.len() > 2 && (0..next.joint_count()).all(is_smooth)
}

/// `next`, placed and blended to follow `previous`, and how it was moved.
pub(super) fn following(
    previous: &Clip,
    mut next: Clip,
    carriers: &Carriers,
    blend_seconds: f32,
    warnings: &mut Vec<String>,
) -> (Clip, Transform) {
    let travels_on_root = has_root_motion(&next);
    let rise = rise(previous, &next);
    next.poses_mut().for_each(|pose| carriers.carry(pose));
    let tail = [3, 2, 1].map(|back| {
        let mut pose = previous.pose(previous.frame_count().saturating_sub(back)).to_vec();
        carriers.carry(&mut pose);
        pose
    });
    let frames = [0, 1, 2].map(|frame| frame.min(next.frame_count() - 1));
    // Both clips are compared at one instant, half way between their two frames.
    let ground = |away: &[Transform], near: &[Transform]| {
        ground_frame(&previous.character, &carriers.to_world(&extrapolate(away, near, 0.5)))
    };
    let end = ground(&tail[1], &tail[2]);
    let start = ground(next.pose(frames[1]), next.pose(0));
    let placed = next.guides.iter().find(|guide| guide.is_in_shot());
    let gap = end.translation.distance(start.translation);
    let turn = end.rotation.angle_between(start.rotation);
    if let Some(guide) =
        placed.filter(|_| gap > IN_PLACE_METRES.max(HIDDEN_SPEED * blend_seconds) || turn > HIDDEN_RADIANS)
    {
        warnings.push(format!(
            "the clip from frame {} stays where {} puts it, {gap:.2} m and {:.0} degrees from where the one before \
             ends, so the body glides across that seam. Generate it with `after`, or move the guide",
            previous.frame_count(),
            guide.name,
            turn.to_degrees()
        ));
    }
    let is_placed = placed.is_some();
    let mut placement = if is_placed {
        Transform::IDENTITY
    } else {
        placement(end, start)
    };
    placement.translation.y += if is_placed { 0.0 } else { rise };
    next.guides = next.guides.iter().map(|guide| guide.moved(placement)).collect();
    let held: Vec<usize> = previous
        .character
        .hips()
        .filter(|_| !travels_on_root)
        .iter()
        .flat_map(|&hips| previous.character.skeleton.ancestors(hips))
        .collect();
    for pose in next.poses_mut() {
        for joint in 0..pose.len() {
            if held.contains(&joint) {
                pose[joint] = tail[2][joint];
            } else if carriers.of[joint].is_none() {
                pose[joint] = placement * pose[joint];
            }
        }
    }
    let step_seconds = (1.0 / next.fps) as f32;
    let offset = PoseOffset::across_seam(
        tail.each_ref().map(|pose| &pose[..]),
        frames.map(|frame| next.pose(frame)),
        step_seconds,
    );
    for (frame, pose) in next.poses_mut().enumerate() {
        offset.apply(pose, (frame as f32 + 0.5) * step_seconds, blend_seconds, 1.0);
        carriers.release(pose);
    }
    if is_placed && gap > IN_PLACE_METRES / 3.0 {
        guide::join_paths_late(&mut next, f64::from(blend_seconds));
    }
    (next, placement)
}

/// How far to raise `next` so that it stands where guides have taken `previous` up to, such as the top of a climb.
fn rise(previous: &Clip, next: &Clip) -> f32 {
    let height = |clip: &Clip, last: bool| {
        let body = Body::of_clip(clip).ok()?;
        let labels = contact::label(clip).ok()?;
        let mut standing = (0..labels.len()).filter(|&frame| labels[frame] != Contacts::default());
        Some(body.lowest(&clip.pose_world(if last { standing.next_back()? } else { standing.next()? })))
    };
    let rise = || Some(height(previous, true)? - height(next, false)?).filter(|&rise| rise > LOWEST_PLATFORM);
    previous
        .guides
        .iter()
        .any(Guide::is_in_shot)
        .then(rise)
        .flatten()
        .unwrap_or_default()
}

/// What takes the ground frame `start` to `end`, or nothing if they nearly agree.
fn placement(end: Transform, start: Transform) -> Transform {
    let turn: Quat = end.rotation * start.rotation.conjugate();
    let agrees = end.translation.distance(start.translation) < IN_PLACE_METRES && log(turn).length() < IN_PLACE_RADIANS;
    if agrees {
        Transform::IDENTITY
    } else {
        end * start.inverse()
    }
}
