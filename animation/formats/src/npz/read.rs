//! Reading Kimodo's files and our own.

use glam::{Mat3, Quat, Vec3, Vec4};
use kinegraph_motion::{Contacts, Joint, Skeleton, Transform};
use serde::Deserialize;
use serde_json::Value;

use super::arrays::{Archive, Array};
use super::{CONTACTS, FPS, POSITIONS, ROTATIONS, StoredJoint, smpl, soma};
use crate::error::{Result, ensure, error};
use crate::labels::{self, Labels, contacts_from_flags};
use crate::raw::{Motion, Raw, Space, UniqueNames};
use crate::read::Request;
use crate::{Finding, Report, Take, limits};

pub(crate) fn read(request: Request, report: &mut Report) -> Result<Raw> {
    report.format = "NPZ".into();
    let mut archive = Archive::open(request.bytes, request.budget)?;
    if archive.shape(POSITIONS)?.is_none() && smpl::is_smpl(&mut archive)? {
        return smpl::read(&mut archive, request.options.take, report);
    }
    let tracks = Tracks::read(&mut archive)?;
    let text = archive
        .array(labels::KEY)?
        .map(|array| array.values.iter().map(|&byte| byte as u8).collect::<Vec<_>>());
    text.iter().try_for_each(|text| limits::check_json(text))?;
    let json = text.map(|text| serde_json::from_slice::<Value>(&text)).transpose();
    let json = json.map_err(|cause| error!("its description of the rig is damaged: {cause}"))?;
    let (skeleton, columns) = match &json {
        Some(json) => stored_skeleton(&json["skeleton"], tracks.joints)?,
        None => (soma_skeleton(&tracks)?, (0..tracks.joints).collect()),
    };
    let is_own_export = json.is_some();
    let labels = json.and_then(|json| Labels::parse(&json, report));
    let fps = labels.as_ref().map_or(FPS, |labels| labels.fps);
    report.takes = vec![
        Take {
            name: "motion".into(),
            seconds: (tracks.frames - 1) as f64 / fps
        };
        tracks.samples
    ];
    if tracks.samples > 1 {
        (1..)
            .zip(&mut report.takes)
            .for_each(|(number, take)| take.name = format!("sample {number}"));
    }
    let first = report.choose_take(request.options.take)?.unwrap_or(0) * tracks.frames;

    let mut locals = limits::pose_buffer(tracks.frames, tracks.joints)?;
    let rest_world = skeleton.rest_world();
    for frame in first..first + tracks.frames {
        let with_own_axes = |(&column, rest): (&usize, &Transform)| {
            tracks.at(frame, column) * Transform::new(Vec3::ZERO, rest.rotation)
        };
        locals.extend(skeleton.to_local(&columns.iter().zip(&rest_world).map(with_own_axes).collect::<Vec<_>>()));
    }
    let contacts = archive
        .array(CONTACTS)?
        .map(|array| contacts(&array, &tracks))
        .transpose()?;
    let contacts = contacts.map(|all| all[first..][..tracks.frames].to_vec());
    Ok(Raw {
        skeleton,
        rest_pose: Finding::new("zero pose", "every rotation at the identity"),
        space: Some(Space::OURS),
        is_own_export,
        motion: Some(Motion {
            fps,
            locals,
            contacts,
            labels,
        }),
        ..Raw::default()
    })
}

/// World transforms. Kimodo's Python interface gives several samples of one prompt along an extra first axis.
struct Tracks {
    samples: usize,
    frames: usize,
    joints: usize,
    positions: Vec<f32>,
    rotations: Vec<f32>,
}

impl Tracks {
    fn read(archive: &mut Archive) -> Result<Self> {
        let missing = |name| error!("it has no `{name}`, so is not in Kimodo's layout, and no `poses`, as SMPL has");
        let mut shape_of = |name| archive.shape(name)?.ok_or_else(|| missing(name));
        let shape = shape_of(POSITIONS)?;
        let rotations_shape = shape_of(ROTATIONS)?;
        let (samples, frames, joints) = match shape[..] {
            [frames @ (1..), joints @ (1..), 3] => (1, frames, joints),
            [samples @ (1..), frames @ (1..), joints @ (1..), 3] => (samples, frames, joints),
            _ => return Err(error!("`{POSITIONS}` has the shape {shape:?}, not [frames, joints, 3]")),
        };
        let needed = [&shape[..], &[3]].concat();
        ensure!(
            rotations_shape == needed,
            "`{ROTATIONS}` has the shape {rotations_shape:?}, not {needed:?}"
        );
        limits::check_joints(joints)?;
        limits::check_frames(samples * frames, joints)?;
        // The larger first, so that a file which unpacks too far is refused before any work.
        let mut required = |name| archive.array(name)?.ok_or_else(|| missing(name));
        let rotations = required(ROTATIONS)?;
        let positions = required(POSITIONS)?;
        for (name, values, width) in [(POSITIONS, &positions.values, 3), (ROTATIONS, &rotations.values, 9)] {
            if let Some(at) = values.iter().position(|value| !value.is_finite()).map(|at| at / width) {
                return Err(error!(
                    "`{name}` of joint {} at frame {} is not a number",
                    at % joints,
                    at / joints % frames
                ));
            }
        }
        Ok(Self {
            samples,
            frames,
            joints,
            positions: positions.values,
            rotations: rotations.values,
        })
    }

    fn at(&self, frame: usize, column: usize) -> Transform {
        let index = frame * self.joints + column;
        let rotation = Quat::from_mat3(&Mat3::from_cols_slice(&self.rotations[9 * index..]).transpose());
        Transform::new(Vec3::from_slice(&self.positions[3 * index..]), rotation.normalize())
    }
}

fn stored_skeleton(json: &Value, joints: usize) -> Result<(Skeleton, Vec<usize>)> {
    let stored = Vec::<StoredJoint>::deserialize(json).unwrap_or_default();
    let fits =
        |(index, joint): (usize, &StoredJoint)| joint.column < joints && joint.parent.is_none_or(|it| it < index);
    ensure!(
        stored.len() == joints && stored.iter().enumerate().all(fits),
        "its rig does not match its arrays"
    );
    let mut names = UniqueNames::default();
    let joint = |stored: &StoredJoint| {
        let rotation = Quat::from_vec4(Vec4::from(stored.rotation).normalize_or(Vec4::W));
        Joint {
            name: names.claim(&stored.name),
            parent: stored.parent,
            rest: Transform::new(stored.translation.into(), rotation),
        }
    };
    Ok((
        Skeleton {
            joints: stored.iter().map(joint).collect(),
        },
        stored.iter().map(|joint| joint.column).collect(),
    ))
}

fn soma_skeleton(tracks: &Tracks) -> Result<Skeleton> {
    let foreign = || {
        error!(
            "its {} joints are not Kimodo's SOMA skeleton of 30 or 77",
            tracks.joints
        )
    };
    let mut skeleton = soma::skeleton(tracks.joints).ok_or_else(foreign)?;
    for (index, joint) in skeleton.joints.iter_mut().enumerate() {
        let Some(parent) = joint.parent else { continue };
        let offset = |frame: usize| (tracks.at(frame, parent).inverse() * tracks.at(frame, index)).translation;
        joint.rest.translation = offset(0);
        // Under the wrong parent, a bone would stretch as the body moved.
        if offset(0).distance(offset(tracks.frames / 2)) > 0.1 * offset(0).length() + 0.05 {
            return Err(foreign());
        }
    }
    // Kimodo rests its toe joints 2 cm above the floor.
    let lowest = skeleton
        .rest_world()
        .iter()
        .map(|joint| joint.translation.y)
        .fold(0.0, f32::min);
    skeleton.joints[0].rest.translation.y = 0.02 - lowest;
    Ok(skeleton)
}

fn contacts(array: &Array, tracks: &Tracks) -> Result<Vec<Contacts>> {
    let width = array.shape.last().copied().unwrap_or(0);
    let rows = tracks.samples * tracks.frames;
    let fits = matches!(width, 4 | 6) && array.values.len() == rows * width;
    ensure!(
        fits,
        "`{CONTACTS}` has the shape {:?}, not [{}, 4]",
        array.shape,
        tracks.frames
    );
    // Six columns add the tips of the toes.
    let row = |row: &[f32]| contacts_from_flags([0, 1, width / 2, width / 2 + 1].map(|column| row[column] > 0.5));
    Ok(array.values.chunks(width).map(row).collect())
}
