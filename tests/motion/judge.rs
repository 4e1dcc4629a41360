//! Measurements made from joints and skinned vertices alone, as a reader of an exported file would make them.

use glam::Vec3;
use kinegraph_motion::rotation::angle_between;
use kinegraph_motion::{Clip, Contacts, Humanoid};

pub fn map(clip: &Clip) -> &Humanoid {
    clip.character.humanoid.as_ref().unwrap()
}

pub fn path(clip: &Clip, joint: usize) -> Vec<Vec3> {
    clip.poses()
        .map(|pose| clip.character.skeleton.joint_world(pose, joint).translation)
        .collect()
}

pub fn peak(values: impl IntoIterator<Item = f32>) -> f32 {
    values
        .into_iter()
        .inspect(|value| assert!(value.is_finite()))
        .fold(0.0, f32::max)
}

/// Degrees between like limb segments: the median over time of the worst segment.
pub fn limb_error(source: &Clip, result: &Clip) -> f32 {
    let directions = |clip: &Clip, (start, end): (usize, usize)| {
        path(clip, end)
            .into_iter()
            .zip(path(clip, start))
            .map(|(a, b)| a - b)
            .collect::<Vec<_>>()
    };
    peak(
        map(source)
            .segments()
            .into_iter()
            .zip(map(result).segments())
            .map(|(from, to)| {
                let pairs = directions(source, from).into_iter().zip(directions(result, to));
                let mut errors: Vec<f32> = pairs.map(|(a, b)| angle_between(a, b).to_degrees()).collect();
                errors.sort_by(f32::total_cmp);
                errors[errors.len() / 2]
            }),
    )
}

/// The mean speed in cm/s of ankle and ball joints while they are labelled, against a floor that moves at `treadmill`.
pub fn slide(clip: &Clip, labels: &[Contacts], treadmill: Vec3) -> f32 {
    let mut speeds = Vec::new();
    for (side, leg) in map(clip).legs.iter().enumerate() {
        for (joint, is_toe) in [(leg.foot, false)].into_iter().chain(leg.toes.map(|toes| (toes, true))) {
            let planted = |frame: &Contacts| if is_toe { frame.toe[side] } else { frame.heel[side] };
            let path = path(clip, joint);
            let steps = path
                .windows(2)
                .zip(labels.windows(2))
                .filter(|(_, pair)| pair.iter().all(planted));
            speeds.extend(steps.map(|(step, _)| ((step[1] - step[0]) * clip.fps as f32 - treadmill).length()));
        }
    }
    100.0 * speeds.iter().sum::<f32>() / speeds.len().max(1) as f32
}

/// The peak acceleration of either knee: of its position, and of its angle.
pub fn knee_accelerations(clip: &Clip) -> [f32; 2] {
    let curvature = |track: &[Vec3]| {
        peak(track.windows(3).map(|at| (at[2] - at[1]).distance(at[1] - at[0]))) * (clip.fps * clip.fps) as f32
    };
    let [left, right] = map(clip).legs.each_ref().map(|leg| {
        let [hip, knee, ankle] = leg.joints().map(|joint| path(clip, joint));
        let angles: Vec<Vec3> = (0..knee.len())
            .map(|at| Vec3::X * angle_between(knee[at] - hip[at], ankle[at] - knee[at]))
            .collect();
        [curvature(&knee), curvature(&angles)]
    });
    [0, 1].map(|kind| left[kind].max(right[kind]))
}

/// In each frame, the height of the lowest body joint or of the lowest vertex whose main joint passes `counts`.
pub fn lowest(clip: &Clip, counts: impl Fn(usize) -> bool) -> Vec<f32> {
    let unbind: Vec<_> = clip
        .character
        .skeleton
        .rest_world()
        .into_iter()
        .map(|rest| rest.inverse())
        .collect();
    let meshes = clip.character.appearance.meshes.iter();
    let vertices = meshes.flat_map(|mesh| mesh.positions.iter().zip(mesh.joints.iter().zip(&mesh.weights)));
    let is_counted =
        |joints: &[u16; 4], weights: &[f32; 4]| (0..4).any(|at| weights[at] > 0.5 && counts(joints[at].into()));
    let vertices: Vec<_> = vertices
        .filter(|(_, (joints, weights))| is_counted(joints, weights))
        .collect();
    let in_frame = |frame: usize| {
        let world = clip.pose_world(frame);
        let skin: Vec<_> = world
            .iter()
            .zip(&unbind)
            .map(|(&world, &unbind)| world * unbind)
            .collect();
        let heights = vertices.iter().map(|&(&point, (joints, weights))| {
            (0..4)
                .filter(|&at| weights[at] > 0.0)
                .map(|at| weights[at] * skin[usize::from(joints[at])].transform_point(point).y)
                .sum()
        });
        let joints = map(clip)
            .links()
            .into_iter()
            .filter(|link| vertices.is_empty() && counts(link.0));
        heights
            .chain(joints.map(|link| world[link.0].translation.y))
            .fold(f32::MAX, f32::min)
    };
    (0..clip.frame_count()).map(in_frame).collect()
}

/// The farthest that any body joint is from its place in another clip on the same rig.
pub fn farthest(a: &Clip, b: &Clip) -> f32 {
    assert_eq!(a.frame_count(), b.frame_count());
    peak(map(a).links().into_iter().flat_map(|(joint, _)| {
        path(a, joint)
            .into_iter()
            .zip(path(b, joint))
            .map(|(a, b)| a.distance(b))
    }))
}
