//! How the body carries itself: the depth of a crouch or a guard, and the reel of a stagger.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::super::FPS;
use super::super::body::{CHEST, FEET, HIPS, NECK, SPINE};
use super::posed::Posed;
use super::{Clock, trend};

/// Metres. The hips of a crouch are no higher, apart from the bounce of its steps.
const CROUCHED_HIPS: f32 = 0.7;
/// Metres, for a guard: the hips' height and the feet's distance. Then the metres and the seconds of its bob.
const READY_HIPS: f32 = 0.86;
const READY_WIDTH: f32 = 0.56;
const BOB: (f32, f32) = (0.009, 0.9);
/// Radians.
const MAX_LEAN: f32 = 0.08;
const SINKING_FRAMES: f32 = 16.0;
const TREND_FRAMES: f32 = 6.0;
/// The radians and the seconds of two slow rolls of the trunk, which never fall in step.
const REELS: [(f32, f32); 2] = [(0.15, 1.9), (0.08, 1.15)];

pub(super) fn crouch(poses: &mut [Posed], clock: &Clock) {
    keep_low(poses, CROUCHED_HIPS, clock);
}

/// A fighter stands wide on bent knees, and keeps moving on them.
pub(super) fn stand_ready(poses: &mut [Posed], clock: &Clock) {
    keep_low(poses, READY_HIPS, clock);
    for (frame, pose) in poses.iter_mut().enumerate() {
        let [left, right] = FEET.map(|foot| pose.position(foot));
        let apart = (left - right).with_y(0.0);
        // Feet that another step has planted would have to slide.
        let lack = f32::from(!clock.has_lead_in) * (READY_WIDTH - apart.length()).max(0.0) * clock.share(frame, 0.0);
        let out = apart.normalize_or(Vec3::X) * lack / 2.0;
        let bob = BOB.0 * (1.0 - (TAU * clock.since(frame) / FPS as f32 / BOB.1).cos());
        pose.hips.y -= bob * clock.held_share(frame, SINKING_FRAMES);
        pose.place_ankles([left + out, right - out]);
    }
}

/// Takes out a stoop that nothing asked for. The few recorded single steps are watchful ones.
pub(super) fn stand_tall(poses: &mut [Posed], clock: &Clock) {
    let lean = |pose: &Posed| (pose.position(NECK) - pose.hips).normalize_or(Vec3::Y).z.asin() - MAX_LEAN;
    let leans = trend(&Vec::from_iter(poses.iter().map(lean)), TREND_FRAMES);
    for (frame, (pose, lean)) in poses.iter_mut().zip(leans).enumerate() {
        let turn = Quat::from_rotation_x(-0.55 * lean.max(0.0) * clock.held_share(frame, SINKING_FRAMES));
        [HIPS, SPINE].into_iter().for_each(|joint| pose.bend(joint, turn));
    }
}

fn keep_low(poses: &mut [Posed], highest: f32, clock: &Clock) {
    let excess = Vec::from_iter(poses.iter().map(|pose| pose.hips.y - highest));
    for (frame, (pose, excess)) in poses.iter_mut().zip(trend(&excess, TREND_FRAMES)).enumerate() {
        let ankles = FEET.map(|foot| pose.position(foot));
        let sink = excess.max(0.0) * clock.held_share(frame, SINKING_FRAMES);
        pose.hips.y -= sink;
        pose.place_ankles(ankles);
        // The chest goes over the knees, or it would topple backwards.
        pose.bend(SPINE, Quat::from_rotation_x(sink));
        pose.bend(NECK, Quat::from_rotation_x(-sink));
    }
}

pub(super) fn reel(poses: &mut [Posed], clock: &Clock) {
    // Where it begins is the sample's own, so that each seed reels differently.
    let phase = if clock.has_lead_in { 0.0 } else { 1e3 * poses[0].hips.x };
    for (frame, pose) in poses.iter_mut().enumerate() {
        let seconds = clock.since(frame) / FPS as f32;
        let roll: f32 = REELS
            .iter()
            .map(|(size, period)| size * (TAU * seconds / period + phase).sin())
            .sum();
        let turn = Vec3::Z * roll * clock.held_share(frame, SINKING_FRAMES);
        for (joint, share) in [(HIPS, 0.3), (SPINE, 0.4), (CHEST, 0.3), (NECK, -0.4)] {
            pose.bend(joint, Quat::from_scaled_axis(share * turn));
        }
    }
}
