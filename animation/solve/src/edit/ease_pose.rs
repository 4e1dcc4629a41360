//! Keying a pose into a clip, with no spike.

use glam::{Quat, Vec3};

use super::pose::move_foot;
use crate::body::Body;
use crate::inertialize::PoseOffset;
use crate::rotation::log;
use crate::smooth::{ease, runs};
use crate::{Clip, NotHumanoid, Side, Transform, contact};

/// The clip with a local pose at `frame`, eased in and out over `frames` on each side.
///
/// A foot goes only where the pose itself has moved it, and is back before it is next planted.
pub fn ease_pose(clip: &Clip, frame: usize, pose: &[Transform], frames: f32) -> Result<Clip, NotHumanoid> {
    let body = Body::of_clip(clip)?;
    let labels = contact::label(clip)?;
    let [wanted, own] = [pose, clip.pose(frame)].map(|pose| {
        let mut carried = pose.to_vec();
        body.carriers.carry(&mut carried);
        carried
    });
    let offset = PoseOffset::between([&wanted, &wanted], [&own, &own], 1.0);
    let foot = |pose: &[Transform], side: usize| body.skeleton.joint_world(pose, body.humanoid.legs[side].foot);
    let stances = [0, 1].map(|side| runs(labels.len(), |at| labels[at].heel[side] || labels[at].toe[side]));
    let goal = |at: usize, side: usize| {
        let others = stances[side]
            .iter()
            .filter(|it| !it.contains(&frame) && (it.start > frame) == (at > frame));
        let room = others
            .map(|it| it.start.abs_diff(frame).min((it.end - 1).abs_diff(frame)) as f32)
            .fold(frames, f32::min);
        let share = 1.0 - ease(at.abs_diff(frame) as f32 / room);
        let [to, from, own] = [pose, clip.pose(frame), clip.pose(at)].map(|it| foot(it, side));
        let turn = Quat::from_scaled_axis(share * log(to.rotation * from.rotation.conjugate()));
        Transform::new(
            own.translation + share * (to.translation - from.translation),
            turn * own.rotation,
        )
    };
    let mut eased = clip.clone();
    for at in (0..labels.len()).filter(|at| (at.abs_diff(frame) as f32) < frames) {
        let pose = eased.pose_mut(at);
        body.carriers.carry(pose);
        offset.apply(pose, at.abs_diff(frame) as f32, frames, 1.0);
        let goals = [0, 1].map(|side| goal(at, side));
        // The hips give way to a planted foot that could not reach.
        let world = body.carriers.to_world(pose);
        let sinking = |side: usize| {
            let [hip, knee, ankle] = body.humanoid.legs[side].joints().map(|it| world[it].translation);
            let span = hip - goals[side].translation;
            let reach = hip.distance(knee) + knee.distance(ankle);
            span.y - (reach * reach - span.with_y(0.0).length_squared()).max(0.0).sqrt()
        };
        let standing = (0..2).filter(|&side| labels[at].heel[side] || labels[at].toe[side]);
        pose[body.humanoid.hips].translation -= Vec3::Y * standing.map(sinking).fold(0.0, f32::max);
        body.carriers.release(pose);
        for (side, goal) in Side::BOTH.into_iter().zip(goals).filter(|_| at != frame) {
            let now = foot(pose, side as usize);
            move_foot(
                &body,
                pose,
                side,
                goal.translation - now.translation,
                goal.rotation * now.rotation.conjugate(),
            );
        }
    }
    Ok(eased)
}
