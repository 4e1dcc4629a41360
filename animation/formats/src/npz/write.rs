//! Writing Kimodo's arrays for any rig.

use glam::{Mat3, Quat};
use kinegraph_motion::{Clip, Contacts, contact};

use super::arrays::{Entry, archive};
use super::{CONTACTS, FPS, POSITIONS, ROTATIONS, StoredJoint};
use crate::Delivery;
use crate::error::Result;
use crate::labels::{self, Labels, contact_flags};

pub(crate) fn write(delivery: &Delivery, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    let clip = delivery.first();
    if clip.fps != FPS {
        warnings.push(format!(
            "it runs at {} fps, but Kimodo will play it at 30; set `fps = 30` for Kimodo",
            clip.fps
        ));
    }
    let skeleton = &clip.character.skeleton;
    let frames = clip.frame_count();
    let joints = clip.joint_count();
    let order = hips_first(clip);
    let rest_world = skeleton.rest_world();
    let [mut positions, mut globals, mut locals, mut roots] =
        [3 * joints, 9 * joints, 9 * joints, 3].map(|width| Vec::<f32>::with_capacity(frames * width));
    let rows = |rotation: Quat| Mat3::from_quat(rotation.normalize()).transpose().to_cols_array();
    for pose in clip.poses() {
        let world = skeleton.to_world(pose);
        // Kimodo's joints have the world's axes at rest.
        let turn = |joint: usize| world[joint].rotation * rest_world[joint].rotation.conjugate();
        for &joint in &order {
            let parent = skeleton.joints[joint].parent.filter(|_| joint != order[0]);
            positions.extend(world[joint].translation.to_array());
            globals.extend(rows(turn(joint)));
            locals.extend(rows(parent.map_or(Quat::IDENTITY, turn).conjugate() * turn(joint)));
        }
        roots.extend(world[order[0]].translation.to_array());
    }
    let description = describe(clip, &order).into_bytes();
    let mut entries = vec![
        floats(POSITIONS, vec![frames, joints, 3], &positions),
        floats(ROTATIONS, vec![frames, joints, 3, 3], &globals),
        floats("local_rot_mats", vec![frames, joints, 3, 3], &locals),
        floats("root_positions", vec![frames, 3], &roots),
        Entry(CONTACTS, "|b1".into(), vec![frames, 4], contact_bytes(clip).into()),
        Entry("fps", "<f8".into(), Vec::new(), clip.fps.to_le_bytes().to_vec().into()),
        Entry(labels::KEY, "|u1".into(), vec![description.len()], description.into()),
    ];
    entries.extend(names_and_parents(clip, &order));
    archive(entries)
}

fn floats<'a>(name: &'static str, shape: Vec<usize>, values: &'a [f32]) -> Entry<'a> {
    Entry(name, "<f4".into(), shape, bytemuck::cast_slice(values).into())
}

/// The hips and all below them, then any root bone and its other children.
fn hips_first(clip: &Clip) -> Vec<usize> {
    let skeleton = &clip.character.skeleton;
    let hips = clip.character.humanoid.as_ref().map_or(0, |it| it.hips);
    let mut order: Vec<_> = (0..clip.joint_count()).collect();
    order.sort_by_cached_key(|&joint| joint != hips && !skeleton.ancestors(joint).any(|above| above == hips));
    order
}

fn columns(order: &[usize]) -> Vec<usize> {
    let mut columns = vec![0; order.len()];
    order
        .iter()
        .enumerate()
        .for_each(|(column, &joint)| columns[joint] = column);
    columns
}

/// A clip without labels has them detected, since readers of this layout rely on them.
fn contact_bytes(clip: &Clip) -> Vec<u8> {
    let contacts = clip.contacts.clone().or_else(|| contact::label(clip).ok());
    let contacts = contacts.unwrap_or_else(|| vec![Contacts::default(); clip.frame_count()]);
    contacts.into_iter().flat_map(contact_flags).map(u8::from).collect()
}

/// For scripts. The hips have no parent here, as their local rotation is their world rotation.
fn names_and_parents(clip: &Clip, order: &[usize]) -> [Entry<'static>; 2] {
    let joints = &clip.character.skeleton.joints;
    let columns = columns(order);
    let width = joints
        .iter()
        .map(|joint| joint.name.chars().count())
        .max()
        .unwrap_or(0)
        .max(1);
    let padded = |&joint: &usize| joints[joint].name.chars().chain(std::iter::repeat('\0')).take(width);
    let names = order
        .iter()
        .flat_map(padded)
        .flat_map(|letter| u32::from(letter).to_le_bytes());
    let parent = |&joint: &usize| {
        joints[joint]
            .parent
            .filter(|_| joint != order[0])
            .map_or(-1, |it| columns[it] as i32)
    };
    [
        Entry("joint_names", format!("<U{width}"), vec![order.len()], names.collect()),
        Entry(
            "parents",
            "<i4".into(),
            vec![order.len()],
            order.iter().map(parent).flat_map(i32::to_le_bytes).collect(),
        ),
    ]
}

fn describe(clip: &Clip, order: &[usize]) -> String {
    let joints = clip
        .character
        .skeleton
        .joints
        .iter()
        .zip(columns(order))
        .map(|(joint, column)| StoredJoint {
            name: joint.name.clone(),
            parent: joint.parent,
            column,
            translation: joint.rest.translation.into(),
            rotation: joint.rest.rotation.into(),
        });
    let mut json = Labels::json_of(clip);
    json["skeleton"] = serde_json::json!(joints.collect::<Vec<_>>());
    json.to_string()
}
