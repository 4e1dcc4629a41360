//! A step towards a point that a standing body cannot lean to.

use glam::{Quat, Vec3};

use super::hold::Hold;
use super::plan::{Plan, middle};
use super::{Parts, lean, lower};
use crate::contact::{FootPin, Footing};
use crate::smooth::eased_out;
use crate::{Clip, Transform};

/// The steps that are tried, in leg lengths.
const STEPS: [f32; 5] = [0.0, 0.3, 0.55, 0.8, 1.05];
const STEP_SECONDS: f32 = 0.95;

/// Takes the shortest step, there and back, that brings each hold within a lean. None is made where `is_firm`.
pub(super) fn step_within_reach(
    parts: &Parts,
    clip: &mut Clip,
    plan: &Plan,
    holds: &[Hold],
    footing: &mut Footing,
    is_firm: &[bool],
) {
    let body = &parts.body;
    for hold in holds.iter().filter(|hold| hold.carrier.is_none()) {
        let is_free = |frame: usize| {
            let stands = (0..2).all(|side| footing.stands(side, frame) && !footing.locked[side][frame]);
            stands && !is_firm[frame] && !plan.is_on_route(frame) && !plan.is_seated(frame)
        };
        if !hold.frames.clone().all(is_free) {
            continue;
        }
        let world = clip.pose_world(middle(&hold.frames));
        let shoulder = world[body.humanoid.arms[hold.side as usize].upper].translation;
        let way = (hold.wrist.translation - shoulder).with_y(0.0).normalize_or_zero();
        let mut steps = STEPS.into_iter().map(|step| way * step * body.leg_length);
        let step = steps.find(|&step| lean::reaches(body, &world, hold.side, hold.wrist.translation - step));
        let Some(step) = step.filter(|&step| step != Vec3::ZERO) else {
            continue;
        };
        for side in 0..2 {
            let foot = footing.goals[side][middle(&hold.frames)].moved(Transform::new(step, Quat::IDENTITY));
            let frames = lower::in_turn(clip, footing, side, &hold.frames);
            footing.pin(&FootPin {
                side,
                frames,
                foot,
                planted: [true; 2],
                fade_seconds: 0.6,
                flies: false,
            });
        }
        let pin = |frame: usize| {
            if hold.frames.contains(&frame) {
                Some(step)
            } else {
                is_firm[frame].then_some(Vec3::ZERO)
            }
        };
        let shifts = eased_out(&(0..is_firm.len()).map(pin).collect::<Vec<_>>(), |_| {
            STEP_SECONDS * clip.fps as f32
        });
        body.edit(clip, |frame, pose, _| {
            pose[body.humanoid.hips].translation += shifts[frame]
        });
    }
}
