//! Lets the planted feet carry the root.
//!
//! The network predicts travel and poses side by side, and a small bias in travel adds up to a character that drifts
//! while standing still.

use glam::{Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::smooth::{ease, gaussian};

use super::FPS;
use super::body::{self, FEET, SOLE};
use super::features::{CONTACTS, Frame, TRAJECTORY, decode_pose, root_step};

/// In square metres. One foot is too short a lever to say how far the body turned, and two feet are enough.
const TURN_DAMPING: f32 = 0.02;
const SMOOTHING_FRAMES: f32 = 2.5;
const RESTING_HEIGHT: f32 = 0.03;
/// Metres a second.
const RESTING_SPEED: f32 = 0.2;
const EASING_FRAMES: f32 = 5.0;

/// Takes out a slow veer, and keeps the sway of each step. Planted feet turn by too little to see.
pub(super) fn hold_heading(frames: &mut [Frame]) {
    const TURN: usize = TRAJECTORY.end - 1;
    let shares = Vec::from_iter((1..=frames.len()).map(|at| ease(at as f32 / EASING_FRAMES)));
    let veer = frames.iter().map(|frame| frame[TURN]).sum::<f32>() / shares.iter().sum::<f32>();
    for (frame, share) in frames.iter_mut().zip(shares) {
        frame[TURN] -= share * veer;
    }
}

/// Corrects the trajectory of every frame after the first `fixed`, easing in so that their momentum carries on, and
/// completes their contact labels.
pub(super) fn follow_planted_feet(frames: &mut [Frame], fixed: usize) {
    let soles: Vec<[Vec3; 4]> = frames.iter().map(soles).collect();
    let correction = |index: usize| {
        let before = index.checked_sub(1)?;
        let to_this_root = root_step(&frames[index]).inverse();
        let is_planted = |point: &usize| {
            [before, index]
                .iter()
                .all(|&at| frames[at][CONTACTS.start + point] > 0.5)
        };
        let slip = |point: usize| {
            let now = soles[index][point];
            (
                now.xz(),
                (now - to_this_root.transform_point(soles[before][point])).xz(),
            )
        };
        rigid_fit(&(0..4).filter(is_planted).map(slip).collect::<Vec<_>>())
    };
    let corrections: Vec<Vec3> = (0..frames.len())
        .map(|index| correction(index).unwrap_or_default())
        .collect();
    for (index, slip) in gaussian(&corrections, SMOOTHING_FRAMES)
        .into_iter()
        .enumerate()
        .skip(fixed)
    {
        let share = if fixed == 0 {
            1.0
        } else {
            ease((index + 1 - fixed) as f32 / EASING_FRAMES)
        };
        (Vec3::from_slice(&frames[index]) - share * slip * FPS as f32).write_to_slice(&mut frames[index]);
    }
    label_resting(frames, &soles, fixed);
}

/// The network's labels miss a frame here and there, and an unlabelled foot would be left to slide.
pub(super) fn label_resting_soles(frames: &mut [Frame], fixed: usize) {
    let soles: Vec<[Vec3; 4]> = frames.iter().map(soles).collect();
    label_resting(frames, &soles, fixed);
}

fn label_resting(frames: &mut [Frame], soles: &[[Vec3; 4]], fixed: usize) {
    for index in fixed.max(1)..frames.len() {
        let step = root_step(&frames[index]);
        for (point, (&now, &before)) in soles[index].iter().zip(&soles[index - 1]).enumerate() {
            let speed = step.transform_point(now).distance(before) * FPS as f32;
            let was_planted = frames[index - 1][CONTACTS.start + point] > 0.5;
            if now.y < RESTING_HEIGHT && speed < RESTING_SPEED * if was_planted { 2.0 } else { 1.0 } {
                frames[index][CONTACTS.start + point] = 1.0;
            }
        }
    }
}

/// In the root's space, in the order of the contact features.
fn soles(frame: &Frame) -> [Vec3; 4] {
    let pose_world = body::character().skeleton.to_world(&decode_pose(frame));
    [0, 1, 2, 3].map(|point| pose_world[FEET[point / 2]].transform_point(SOLE[point % 2]))
}

/// The shift in X and Z and the turn about Y that best explain how some points on the ground slipped.
fn rigid_fit(points_and_slips: &[(Vec2, Vec2)]) -> Option<Vec3> {
    let count = (!points_and_slips.is_empty()).then_some(points_and_slips.len() as f32)?;
    let centre = points_and_slips.iter().map(|(point, _)| point).sum::<Vec2>() / count;
    let shift = points_and_slips.iter().map(|(_, slip)| slip).sum::<Vec2>() / count;
    // A turn about Y moves the point (x, z) along (z, -x).
    let lever = |point: Vec2| -point.perp();
    let torque: f32 = points_and_slips
        .iter()
        .map(|&(point, slip)| lever(point - centre).dot(slip))
        .sum();
    let inertia: f32 = points_and_slips
        .iter()
        .map(|(point, _)| point.distance_squared(centre))
        .sum();
    let turn = torque / (inertia + TURN_DAMPING);
    Some((shift - turn * lever(centre)).extend(turn))
}

#[cfg(test)]
mod tests {
    use kinegraph_motion::{Clip, Contacts};

    use super::super::features::{encode, roots};
    use super::*;

    fn drifting_stand(is_planted: bool) -> Vec<Frame> {
        let character = body::character();
        let mut clip = Clip::new(character.clone(), FPS, character.skeleton.rest_local().repeat(20));
        clip.contacts = Some(vec![
            Contacts {
                heel: [is_planted; 2],
                toe: [is_planted; 2]
            };
            20
        ]);
        let mut frames = encode(&clip, &roots(&clip));
        frames
            .iter_mut()
            .for_each(|frame| frame[..3].copy_from_slice(&[0.1, -0.2, 0.3]));
        follow_planted_feet(&mut frames, 0);
        frames
    }

    #[test]
    fn standing_feet_cancel_a_drift() {
        let [sideways, forward, turn, ..] = drifting_stand(true)[12];
        assert!(
            sideways.abs() < 0.01 && forward.abs() < 0.01 && turn.abs() < 0.1,
            "{sideways} {forward} {turn}"
        );
    }

    #[test]
    fn flight_keeps_its_travel() {
        assert_eq!(drifting_stand(false)[12][..3], [0.1, -0.2, 0.3]);
    }
}
