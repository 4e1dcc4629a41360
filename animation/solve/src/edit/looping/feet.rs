//! Moving the feet of a cycle without locking a knee, which would then snap.

use glam::{Quat, Vec3};

use crate::body::Body;
use crate::edit::pose::move_foot;
use crate::smooth::envelope;
use crate::{Clip, Side, Transform};

/// Shares of a leg's length: to which it straightens freely, and the most.
const FREE: f32 = 0.94;
const LONGEST: f32 = 0.985;
const DIP_SECONDS: f32 = 0.15;

/// Moves each foot by its shift in each frame. The pelvis dips for a planted foot, and a swinging one gives way.
pub(super) fn shift_feet(body: &Body, cycle: &mut Clip, shifts: &[[Vec3; 2]]) {
    let period = cycle.frame_count() - 1;
    let swings = swings(cycle);
    let needs = cycle.map_poses(|frame, pose| {
        let need = |leg: usize| overreach(body, pose, leg, shifts[frame][leg]).0.length() * (1.0 - swings[leg][frame]);
        need(0).max(need(1))
    });
    let dips = envelope(&needs[..period].repeat(3), DIP_SECONDS * cycle.fps as f32);
    let dip = |frame: usize| Vec3::Y * dips[period + frame];
    body.plan
        .displace(cycle, |frame| Transform::new(-dip(frame), Quat::IDENTITY));
    cycle.edit_poses(|frame, pose| {
        for (leg, side) in Side::BOTH.into_iter().enumerate() {
            let shift = shifts[frame][leg] + dip(frame);
            let (excess, slack) = overreach(body, pose, leg, shift);
            let kept = excess.normalize_or_zero() * slack * (1.0 - (-excess.length() / slack).exp());
            move_foot(
                body,
                pose,
                side,
                shift - (excess - kept) * swings[leg][frame],
                Quat::IDENTITY,
            );
        }
    });
}

/// How far a shifted foot lies beyond where its leg goes freely, and how much further the leg could go.
fn overreach(body: &Body, pose: &[Transform], leg: usize, shift: Vec3) -> (Vec3, f32) {
    let [hip, knee, ankle] = body.humanoid.legs[leg]
        .joints()
        .map(|it| body.skeleton.joint_world(pose, it).translation);
    let length = hip.distance(knee) + knee.distance(ankle);
    let free = hip.distance(ankle).max(FREE * length);
    let out = ankle + shift - hip;
    (out - out.clamp_length_max(free), (LONGEST * length - free).max(1e-6))
}

/// For each foot and frame of a cycle, from 0 while it is planted to 1 once it swings.
fn swings(cycle: &Clip) -> [Vec<f32>; 2] {
    let period = cycle.frame_count() - 1;
    [0, 1].map(|side| {
        let stands = |frame: usize| {
            cycle
                .contacts
                .as_ref()
                .is_some_and(|it| it[frame % period].heel[side] || it[frame % period].toe[side])
        };
        let margin = (0.07 * cycle.fps).ceil() as usize;
        let near =
            |frame: usize| (0..margin).find(|away| stands(frame + away) || stands(frame + period * margin - away));
        (0..=period)
            .map(|frame| near(frame).map_or(1.0, |away| away as f32 / margin as f32))
            .collect()
    })
}
