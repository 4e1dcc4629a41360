//! Reading from motion capture what a flat foot is on its skeleton.

use glam::{Quat, Vec3};

use crate::rotation::{angle_between, arc, log};
use crate::smooth::{ease, quantile};
use crate::{Clip, Humanoid, Transform};

/// A foot tilted further than this from its rest pose is on tiptoe, not badly calibrated.
const MAX_TILT_DEGREES: f32 = 28.0;
/// The slope from the ankle down to the ball of a flat foot. A rest pose with less is likely to be tilted by the rest.
const USUAL_PITCH_DEGREES: f32 = 25.0;
/// Radians a second below which a foot is not rolling.
const STEADY_TURN_RATE: f32 = 0.8;

/// For each foot, the turn that takes its rest pose to the pose in which it stands in this clip.
pub(super) fn flat_feet(clip: &Clip, humanoid: &Humanoid) -> [Quat; 2] {
    let skeleton = &clip.character.skeleton;
    let rest = skeleton.rest_world();
    let leg_length = humanoid.leg_length(&rest);
    let track = |joint| {
        clip.poses()
            .map(|pose| skeleton.joint_world(pose, joint))
            .collect::<Vec<Transform>>()
    };
    let feet = humanoid.legs.each_ref().map(|leg| track(leg.foot));
    let step = (clip.fps / 30.0).round().max(1.0) as usize;
    [0, 1].map(|side| {
        let foot = &feet[side];
        let knees = track(humanoid.legs[side].lower);
        let leg = &humanoid.legs[side];
        let pitch = leg.toes.map_or(USUAL_PITCH_DEGREES, |toes| {
            let bone = rest[toes].translation - rest[leg.foot].translation;
            angle_between(bone, Vec3::Y).to_degrees() - 90.0
        });
        let max_tilt = MAX_TILT_DEGREES + (USUAL_PITCH_DEGREES - 2.0 * pitch).clamp(0.0, USUAL_PITCH_DEGREES);
        // Where up lies on the foot as it is at rest.
        let up = |frame: usize| rest[humanoid.legs[side].foot].rotation * (foot[frame].rotation.conjugate() * Vec3::Y);
        let stands = |&frame: &usize| {
            let before = frame.saturating_sub(step);
            let after = (frame + step).min(foot.len() - 1);
            let turn = log(foot[after].rotation * foot[before].rotation.conjugate()).length();
            turn * clip.fps as f32 <= STEADY_TURN_RATE * (after - before) as f32
                && clip.contacts.as_ref().is_none_or(|labels| labels[frame].heel[side])
                && angle_between(up(frame), Vec3::Y).to_degrees() < max_tilt
                && angle_between(knees[frame].translation - foot[frame].translation, Vec3::Y).to_degrees() < 35.0
                && foot[frame].translation.y < feet[1 - side][frame].translation.y + 0.03 * leg_length
        };
        let mut frames: Vec<usize> = (0..foot.len()).filter(stands).collect();
        let Some(low) = quantile(frames.iter().map(|&frame| foot[frame].translation.y), 0.2) else {
            return Quat::IDENTITY;
        };
        frames.retain(|&frame| foot[frame].translation.y < low + 0.03 * leg_length);
        let median = |axis: usize| quantile(frames.iter().map(|&frame| up(frame)[axis]), 0.5).unwrap_or_default();
        let tilt = log(arc(Vec3::from_array([0, 1, 2].map(median)), Vec3::Y));
        // A rest pose that is nearly right is taken to be right, so that clean clips of one rig agree exactly.
        Quat::from_scaled_axis(tilt * ease(tilt.length().to_degrees() / 2.0 - 1.0))
    })
}
