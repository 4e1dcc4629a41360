//! Joining clips end to end.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Quat;

use crate::body::{Body, Carriers, has_root_motion};
use crate::guide::{self, Guide};
use crate::heading::ground_frame;
use crate::inertialize::{PoseOffset, difference, extrapolate};
use crate::rotation::log;
use crate::{Beat, Clip, Contacts, NotHumanoid, Transform, contact, resample, retarget};

/// A clip that starts within this many metres and radians of where the last one ends was made to follow it.
const IN_PLACE_ALREADY: (f32, f32) = (0.03, 0.1);

/// The gap that a seam hides: metres for each second of its blend, and radians.
const HIDDEN: (f32, f32) = (0.45, 0.8);

/// A guided clip that ends on its feet this many metres above the next one's has climbed onto something.
const LOWEST_PLATFORM: f32 = 0.08;

/// Accelerations that no one sees, in metres and in radians a second squared.
const UNNOTICED: [f32; 2] = [1.0, 20.0];

/// Why clips could not be joined.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StitchError {
    /// There were none.
    #[error("there are no clips to join")]
    Empty,
    /// Two rigs differ, and one of them is no humanoid.
    #[error("clip {number} is on another rig than the first, so it must be retargeted, but {source}")]
    Rigs {
        /// Counted from 1.
        number: usize,
        /// Which rig is at fault.
        source: NotHumanoid,
    },
}

/// The clips one after another, on the first one's character and at its frame rate.
///
/// Each clip's first frame follows the previous clip's last, so frame counts add. A clip is moved and turned to start
/// where the previous one ends, and the difference in pose and velocity fades out over its first `blend_seconds`.
/// Earlier clips never change. A clip with no markers becomes one beat. A clip with a guide that names a place in the
/// shot is never moved: the gap fades out with the rest.
pub fn stitch(clips: &[&Clip], blend_seconds: f32) -> Result<Clip, StitchError> {
    stitch_and_warn(clips, blend_seconds, &mut Vec::new())
}

/// As [`stitch`], with a warning for each guided clip that starts too far off for its seam to hide.
pub fn stitch_and_warn(clips: &[&Clip], blend_seconds: f32, warnings: &mut Vec<String>) -> Result<Clip, StitchError> {
    let first = clips.first().ok_or(StitchError::Empty)?;
    let carriers = Carriers::new(&first.character);
    let most_frames = |clip: &&Clip| (clip.frame_count() as f64 * first.fps / clip.fps) as usize + 2;
    let locals = Vec::with_capacity(clips.iter().map(most_frames).sum::<usize>() * first.joint_count());
    let mut joined = Clip::new(first.character.clone(), first.fps, locals);
    let mut labels = Some(Vec::new());
    for (number, clip) in (1..).zip(clips) {
        let clip = conformed(clip, first).map_err(|source| StitchError::Rigs { number, source })?;
        labels = labels.zip(contact::label(&clip).ok()).map(|(mut all, own)| {
            all.extend(own);
            all
        });
        let start = joined.frame_count();
        let whole = [Beat::new(format!("clip {number}"), 0..clip.frame_count())];
        let beats = if clip.beats.is_empty() { &whole } else { &clip.beats[..] };
        joined.beats.extend(beats.iter().map(|beat| Beat {
            start: start + beat.start,
            end: start + beat.end,
            ..beat.clone()
        }));
        let follower = match start == 0 || continues(&joined, &clip) {
            true => clip,
            false => Cow::Owned(following(
                &joined,
                clip.into_owned(),
                &carriers,
                blend_seconds,
                warnings,
            )),
        };
        let seconds = start as f64 / joined.fps;
        joined
            .guides
            .extend(follower.guides.iter().map(|guide| guide.delayed(seconds, &follower)));
        joined.style.append(seconds, &follower.style);
        joined.locals.extend_from_slice(&follower.locals);
    }
    Ok(Clip {
        contacts: labels,
        ..joined
    })
}

/// The clip on the character and at the frame rate of `first`.
fn conformed<'a>(clip: &'a Clip, first: &Clip) -> Result<Cow<'a, Clip>, NotHumanoid> {
    if clip.fps == first.fps && Arc::ptr_eq(&clip.character, &first.character) {
        return Ok(Cow::Borrowed(clip));
    }
    let is_same_rig = clip.character.skeleton == first.character.skeleton;
    let resampled = resample(clip, first.fps);
    match is_same_rig {
        true => Ok(Cow::Owned(Clip {
            character: first.character.clone(),
            ..resampled
        })),
        false => retarget(&resampled, &first.character).map(Cow::Owned),
    }
}

/// Whether `next` carries on as it is, with no joint jolted at the seam much more than just before or after it.
fn continues(previous: &Clip, next: &Clip) -> bool {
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

/// `next`, placed and blended to follow `previous`.
fn following(
    previous: &Clip,
    mut next: Clip,
    carriers: &Carriers,
    blend_seconds: f32,
    warnings: &mut Vec<String>,
) -> Clip {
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
    if let Some(guide) = placed.filter(|_| gap > IN_PLACE_ALREADY.0.max(HIDDEN.0 * blend_seconds) || turn > HIDDEN.1) {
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
    let humanoid = previous.character.humanoid.as_ref();
    let held: Vec<usize> = humanoid
        .filter(|_| !travels_on_root)
        .iter()
        .flat_map(|map| previous.character.skeleton.ancestors(map.hips))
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
    if is_placed && gap > IN_PLACE_ALREADY.0 / 3.0 {
        guide::join_paths_late(&mut next, f64::from(blend_seconds));
    }
    next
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
    let (metres, radians) = IN_PLACE_ALREADY;
    let agrees = end.translation.distance(start.translation) < metres && log(turn).length() < radians;
    if agrees {
        Transform::IDENTITY
    } else {
        end * start.inverse()
    }
}
