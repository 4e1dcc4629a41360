//! Motion as the network sees it. `models/train/body.py` does the same arithmetic.
//!
//! Everything is relative to a smoothed root on the ground, so no feature knows where the clip is.

use std::ops::Range;

use glam::{Mat3, Quat, Vec3, Vec3Swizzles};
use kinegraph_motion::rotation::wrap_angle;
use kinegraph_motion::smooth::{ease, gaussian};
use kinegraph_motion::{Clip, Contacts, Side, Transform};

use super::body::{self, CHEST, DRIVEN_JOINTS, FEET, HANDS, HIPS, SOLE, TOES};
use super::{FPS, hands};
use crate::director::{Root, Take};

/// How many numbers describe a frame.
pub const FEATURES: usize = 124;
/// Sideways and forward metres a second, and radians a second, since the frame before.
pub(super) const TRAJECTORY: Range<usize> = 0..3;
pub(super) const HIPS_OFFSET: usize = 3;
/// Each joint's X axis, then its Y axis. A hand has its [`hands::Hand`] there instead.
const ROTATIONS: usize = 6;
/// Left heel, left ball, right heel, right ball.
pub(super) const CONTACTS: Range<usize> = 120..FEATURES;
const ROOT_SMOOTHING_FRAMES: f32 = 4.0;
/// Metres. With the ball of the foot lower than this, the floor bends the toes.
const TOE_REACH: f32 = 0.1;
const MAX_TOE_BEND: f32 = 1.1;
const TOE_SMOOTHING_FRAMES: f32 = 1.2;

pub(super) type Frame = [f32; FEATURES];

/// The smoothed root in each frame of a clip on the model's skeleton.
pub(super) fn roots(clip: &Clip) -> Vec<Root> {
    let poses: Vec<_> = (0..clip.frame_count()).map(|frame| clip.pose_world(frame)).collect();
    let hips: Vec<Vec3> = poses.iter().map(|pose| pose[HIPS].translation.with_y(0.0)).collect();
    let grounds = gaussian(&hips, ROOT_SMOOTHING_FRAMES);
    grounds
        .into_iter()
        .zip(headings(&poses))
        .map(|(at, yaw)| Root::new(at, yaw))
        .collect()
}

/// The [`TRAJECTORY`] features of a frame, among at least two.
pub(super) fn trajectory(roots: &[Root], frame: usize) -> [f32; TRAJECTORY.end] {
    let root = roots[frame.max(1)];
    let before = roots[frame.max(1) - 1];
    let step = Quat::from_rotation_y(-root.heading) * (root.at - before.at);
    [step.x, step.z, root.heading - before.heading].map(|step| step * FPS as f32)
}

/// The features of a labelled clip of at least two frames on the model's skeleton.
pub(super) fn encode(clip: &Clip, roots: &[Root]) -> Vec<Frame> {
    let encode_frame = |index: usize| {
        let mut frame = [0.0; FEATURES];
        frame[TRAJECTORY].copy_from_slice(&trajectory(roots, index));
        let mut pose_world = clip.pose_world(index);
        let hands = Side::BOTH.map(|side| hands::measure(&mut pose_world, side));
        let to_root = roots[index].transform().inverse();
        to_root
            .transform_point(pose_world[HIPS].translation)
            .write_to_slice(&mut frame[HIPS_OFFSET..]);
        for (joint, axes) in pose_world
            .iter()
            .zip(frame[ROTATIONS..CONTACTS.start].chunks_exact_mut(6))
        {
            axes.copy_from_slice(&Mat3::from_quat(to_root.rotation * joint.rotation).to_cols_array()[..6]);
        }
        for (joint, hand) in HANDS.into_iter().zip(hands) {
            frame[axes_of(joint)].copy_from_slice(&hand);
        }
        let Contacts { heel, toe } = clip
            .contacts
            .as_ref()
            .map_or_else(Contacts::default, |labels| labels[index]);
        frame[CONTACTS].copy_from_slice(&[heel[0], toe[0], heel[1], toe[1]].map(f32::from));
        frame
    };
    (0..roots.len()).map(encode_frame).collect()
}

/// The trunk's twist about the vertical. It must be the very measure that training used.
fn headings(poses_world: &[Vec<Transform>]) -> Vec<f32> {
    let twist = |pose: &Vec<Transform>| {
        let trunk = Mat3::from_quat(pose[HIPS].rotation) + Mat3::from_quat(pose[CHEST].rotation);
        // Upside down it means nothing, so the frames before and after decide.
        let confidence = (trunk.y_axis.y + 0.8).clamp(0.0, 2.0).powi(2);
        Vec3::new(trunk.z_axis.x - trunk.x_axis.z, 0.0, trunk.x_axis.x + trunk.z_axis.z) * confidence
    };
    let twists: Vec<Vec3> = poses_world.iter().map(twist).collect();
    let mut unwrapped = 0.0;
    let unwrap = |(near, wide): (Vec3, Vec3)| {
        let [x, z] = (near + 0.05 * wide).xz().to_array();
        unwrapped += wrap_angle(x.atan2(z) - unwrapped);
        unwrapped
    };
    let angles: Vec<f32> = gaussian(&twists, 1.5)
        .into_iter()
        .zip(gaussian(&twists, 10.0))
        .map(unwrap)
        .collect();
    gaussian(&angles, ROOT_SMOOTHING_FRAMES)
}

/// Where a joint's rotation is among the features.
pub(super) fn axes_of(joint: usize) -> Range<usize> {
    ROTATIONS + 6 * joint..ROTATIONS + 6 * (joint + 1)
}

/// The mirror image.
pub(super) fn mirrored(frame: &Frame) -> Frame {
    let mut image = *frame;
    for (left, right) in [
        (HANDS[0] - 3..=HANDS[0], HANDS[1] - 3),
        (FEET[0] - 2..=FEET[0], FEET[1] - 2),
    ] {
        let (before, after) = image.split_at_mut(axes_of(right).start);
        let left = &mut before[axes_of(*left.start()).start..axes_of(*left.end()).end];
        left.swap_with_slice(&mut after[..left.len()]);
    }
    image[CONTACTS].rotate_left(2);
    let rotated = (0..DRIVEN_JOINTS).filter(|joint| !HANDS.contains(joint));
    let flipped = rotated.flat_map(|joint| [1, 2, 3].map(|at| axes_of(joint).start + at));
    for index in flipped.chain([0, 2, HIPS_OFFSET]) {
        image[index] = -image[index];
    }
    image
}

/// How the root moves from the frame before to this one.
pub(super) fn root_step(frame: &Frame) -> Transform {
    let step = Vec3::from_slice(frame) / FPS as f32;
    let turn = Quat::from_rotation_y(step.z);
    Transform::new(turn * Vec3::new(step.x, 0.0, step.y), turn)
}

/// Every joint relative to its parent, and the hips relative to the root.
pub(super) fn decode_pose(frame: &Frame) -> Vec<Transform> {
    let skeleton = &body::character().skeleton;
    let rotations: Vec<Quat> = frame[ROTATIONS..CONTACTS.start]
        .chunks_exact(6)
        .map(nearest_rotation)
        .collect();
    let mut pose = skeleton.rest_local();
    pose[HIPS].translation = Vec3::from_slice(&frame[HIPS_OFFSET..]);
    for joint in 0..DRIVEN_JOINTS {
        let parent = skeleton.joints[joint]
            .parent
            .map_or(Quat::IDENTITY, |parent| rotations[parent]);
        pose[joint].rotation = parent.conjugate() * rotations[joint];
    }
    for side in Side::BOTH {
        hands::pose(&mut pose, side, &frame[axes_of(HANDS[side as usize])]);
    }
    pose
}

/// Bends the toes against the floor. They spring back over a few frames, however fast the foot leaves it.
fn bend_toes(clip: &mut Clip) {
    for (foot, toes) in FEET.into_iter().zip(TOES) {
        let bend = |pose: &[Transform]| {
            let ankle = pose[HIPS] * pose[foot - 2] * pose[foot - 1] * pose[foot];
            let pitch = (-(ankle.rotation * Vec3::Z).y).atan2((ankle.rotation * Vec3::Y).y.abs());
            (1.0 - ease(ankle.transform_point(SOLE[1]).y / TOE_REACH)) * pitch.clamp(0.0, MAX_TOE_BEND)
        };
        let bends = gaussian(&Vec::from_iter(clip.poses().map(bend)), TOE_SMOOTHING_FRAMES);
        for (pose, bend) in clip.poses_mut().zip(bends) {
            pose[toes].rotation = Quat::from_rotation_x(-bend);
        }
    }
}

/// The rotation nearest to two rough axes, favouring neither.
pub(super) fn nearest_rotation(axes: &[f32]) -> Quat {
    let x = Vec3::from_slice(axes).normalize_or(Vec3::X);
    let y = Vec3::from_slice(&axes[3..]).normalize_or(Vec3::Y);
    let between = (x + y).normalize_or(x.any_orthonormal_vector());
    let across = (x - y).normalize_or(x.any_orthonormal_vector());
    let x = (between + across).normalize();
    let y = (between - across).normalize();
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize()
}

pub(super) fn decode_contacts(frame: &Frame) -> Contacts {
    let [left_heel, left_toe, right_heel, right_toe] = [0, 1, 2, 3].map(|point| frame[CONTACTS.start + point] > 0.5);
    Contacts {
        heel: [left_heel, right_heel],
        toe: [left_toe, right_toe],
    }
}

/// The motion on the model's skeleton, whose first root is `root`.
pub(super) fn decode(frames: &[Frame], mut root: Root) -> Take {
    let mut locals = Vec::new();
    let mut roots = Vec::new();
    for frame in frames {
        if !roots.is_empty() {
            let at = root.transform().transform_point(root_step(frame).translation);
            root = Root::new(at, root.heading + frame[TRAJECTORY.end - 1] / FPS as f32);
        }
        locals.extend(decode_pose(frame));
        roots.push(root);
    }
    let mut clip = Clip {
        contacts: Some(frames.iter().map(decode_contacts).collect()),
        ..Clip::new(body::character().clone(), FPS, locals)
    };
    bend_toes(&mut clip);
    for (pose, root) in clip.poses_mut().zip(&roots) {
        pose[HIPS] = root.transform() * pose[HIPS];
    }
    Take { clip, roots }
}
