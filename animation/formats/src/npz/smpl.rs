//! SMPL, SMPL-H and SMPL-X motion: a rotation vector for each joint, and the travel of the pelvis.
//!
//! The file holds no skeleton, and the body model that would give one is not ours to fetch. So it gets an average adult's,
//! in the models' T-pose, and `betas` is not used.

use glam::{Quat, Vec3};
use kinegraph_motion::{Joint, Side, Skeleton, Transform};

use super::arrays::Archive;
use crate::error::{Result, ensure, error};
use crate::raw::{Motion, Raw};
use crate::{Finding, Report, Take, dropouts, limits, rate};

/// The spellings of each array, in the tools that write them.
const WHOLE: &[&str] = &["poses", "pose", "smpl_poses", "fullpose"];
const PELVIS: &[&str] = &["root_orient", "global_orient"];
const BODY: &[&str] = &["pose_body", "body_pose"];
const TRAVEL: &[&str] = &["trans", "transl", "smpl_trans"];
const RATE: &[&str] = &["mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate"];

const BODY_JOINTS: usize = 22;
const HAND_JOINTS: usize = 15;
const USUAL_FPS: f64 = 30.0;
/// From the models' origin to the pelvis, which `trans` does not include.
const PELVIS_DROP: f32 = 0.22;
const PELVIS_DROP_OF_X: f32 = 0.35;
const PELVIS_HEIGHT: f32 = 0.94;

/// A name, its parent's, its column or the left and right ones, and its offset on the left in centimetres.
const SPINE: [(&str, &str, usize, [f32; 3]); 5] = [
    ("spine1", "pelvis", 3, [0.0, 11.0, -2.5]),
    ("spine2", "spine1", 6, [0.0, 13.5, 0.0]),
    ("spine3", "spine2", 9, [0.0, 5.5, 2.5]),
    ("neck", "spine3", 12, [0.0, 21.0, -4.0]),
    ("head", "neck", 15, [0.0, 7.0, 5.0]),
];
const LIMBS: [(&str, &str, [usize; 2], [f32; 3]); 8] = [
    ("thigh", "pelvis", [1, 2], [7.0, -9.0, -0.5]),
    ("shin", "thigh", [4, 5], [3.5, -38.0, -0.5]),
    ("foot", "shin", [7, 8], [-1.5, -40.0, -4.0]),
    ("toes", "foot", [10, 11], [2.5, -5.5, 12.0]),
    ("collar", "spine3", [13, 14], [8.0, 12.0, -3.5]),
    ("upper_arm", "collar", [16, 17], [9.5, 3.0, -1.0]),
    ("forearm", "upper_arm", [18, 19], [26.0, -1.5, -2.5]),
    ("hand", "forearm", [20, 21], [25.0, 1.0, 0.0]),
];
/// In the order of their columns: the knuckle's offset, and that of each joint after it.
const FINGERS: [(&str, [f32; 3], [f32; 3]); 5] = [
    ("index", [9.5, -0.5, 2.0], [2.8, 0.0, 0.2]),
    ("middle", [10.0, -0.3, -0.3], [2.8, 0.0, -0.2]),
    ("pinky", [8.0, -1.2, -4.0], [1.6, 0.0, -1.1]),
    ("ring", [9.0, -0.6, -2.5], [2.6, 0.0, -0.5]),
    ("thumb", [3.5, -1.5, 2.5], [2.0, -0.2, 1.8]),
];

pub(super) fn is_smpl(archive: &mut Archive) -> Result<bool> {
    for name in WHOLE.iter().chain(BODY) {
        if archive.shape(name)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Rows of vectors, one row a frame.
struct Rows {
    frames: usize,
    vectors: Vec<Vec3>,
}

impl Rows {
    fn read(archive: &mut Archive, names: &[&str]) -> Result<Option<Self>> {
        for name in names {
            let Some(array) = archive.array(name)? else { continue };
            let frames = if array.shape.len() > 1 { array.shape[0] } else { 1 };
            let is_vectors =
                array.shape.len() < 4 && !array.values.is_empty() && array.values.len().is_multiple_of(3 * frames);
            ensure!(
                is_vectors,
                "`{name}` has the shape {:?}, not three numbers for each joint of each frame",
                array.shape
            );
            let vectors = array.values.chunks_exact(3).map(Vec3::from_slice).collect();
            return Ok(Some(Self { frames, vectors }));
        }
        Ok(None)
    }

    fn width(&self) -> usize {
        self.vectors.len() / self.frames
    }

    fn at(&self, frame: usize, column: usize) -> Vec3 {
        self.vectors[frame * self.width() + column]
    }

    /// The first `width` columns of each, side by side.
    fn beside(parts: &[(&Self, usize)]) -> Result<Self> {
        let frames = parts[0].0.frames;
        let fits = parts
            .iter()
            .all(|(rows, width)| rows.frames == frames && rows.width() >= *width);
        ensure!(fits, "its arrays differ in their frames, or lack some of SMPL's joints");
        let row = |frame| {
            parts
                .iter()
                .flat_map(move |&(rows, width)| (0..width).map(move |it| rows.at(frame, it)))
        };
        let vectors = (0..frames).flat_map(row).collect();
        Ok(Self { frames, vectors })
    }
}

fn rotations(archive: &mut Archive) -> Result<Rows> {
    if let Some(whole) = Rows::read(archive, WHOLE)? {
        return Ok(whole);
    }
    let pelvis = Rows::read(archive, PELVIS)?.ok_or_else(|| error!("it has no `global_orient`"))?;
    let body = Rows::read(archive, BODY)?.ok_or_else(|| error!("it has no `body_pose`"))?;
    let both = Rows::read(archive, &["pose_hand"])?;
    let [left, right] = ["left_hand_pose", "right_hand_pose"].map(|name| Rows::read(archive, &[name]).ok().flatten());
    let mut parts = vec![(&pelvis, 1), (&body, BODY_JOINTS - 1)];
    match (&both, &left, &right) {
        (Some(both), _, _) => parts.push((both, 2 * HAND_JOINTS)),
        // A hand of fewer numbers is in the model's own basis, which we lack.
        (_, Some(left), Some(right)) if left.width() == HAND_JOINTS => {
            parts.extend([(left, HAND_JOINTS), (right, HAND_JOINTS)])
        }
        _ => {}
    }
    Rows::beside(&parts)
}

pub(super) fn read(archive: &mut Archive, take: Option<&str>, report: &mut Report) -> Result<Raw> {
    let rotations = rotations(archive)?;
    let (model, first_finger, drop) = match rotations.width() {
        22 | 24 => ("SMPL", None, PELVIS_DROP),
        52 => ("SMPL-H", Some(22), PELVIS_DROP),
        55 => ("SMPL-X", Some(25), PELVIS_DROP_OF_X),
        other => {
            return Err(error!(
                "its poses have {other} joints, where SMPL has 24, SMPL-H 52 and SMPL-X 55"
            ));
        }
    };
    report.format = format!("NPZ ({model})");
    let frames = rotations.frames;
    let travel = Rows::read(archive, TRAVEL)?;
    ensure!(
        travel.as_ref().is_none_or(|it| it.frames == frames && it.width() == 1),
        "its travel does not have one position for each of its {frames} frames"
    );
    let fps = frame_rate(archive, report)?;
    report.takes = vec![Take {
        name: "motion".into(),
        seconds: (frames - 1) as f64 / fps,
    }];
    report.choose_take(take)?;

    let (skeleton, columns) = skeleton(first_finger);
    limits::check_frames(frames, columns.len())?;
    let mut locals = limits::pose_buffer(frames, columns.len())?;
    for frame in 0..frames {
        let turned = |(joint, &column): (&Joint, &usize)| {
            let shift = travel
                .as_ref()
                .filter(|_| column == 0)
                .map(|it| it.at(frame, 0) - Vec3::Y * drop);
            let vector = rotations.at(frame, column);
            let rotation = if vector.is_finite() {
                Quat::from_scaled_axis(vector)
            } else {
                Quat::NAN
            };
            Transform::new(shift.unwrap_or(joint.rest.translation), rotation)
        };
        locals.extend(skeleton.joints.iter().zip(&columns).map(turned));
    }
    dropouts::bridge(&skeleton, &mut locals, fps, report)?;
    Ok(Raw {
        skeleton,
        rest_pose: Finding::new("zero pose", "an average adult in SMPL's T-pose"),
        motion: Some(Motion {
            fps,
            locals,
            contacts: None,
            labels: None,
        }),
        ..Raw::default()
    })
}

fn frame_rate(archive: &mut Archive, report: &mut Report) -> Result<f64> {
    for name in RATE {
        if let Some(&fps) = archive.array(name)?.as_ref().and_then(|array| array.values.first()) {
            ensure!(
                rate::RANGE.contains(&f64::from(fps)),
                "`{name}` is {fps}, which is no frame rate"
            );
            return Ok(rate::from_frame_time(1.0 / f64::from(fps), 1e-7));
        }
    }
    report.warn(format!(
        "it states no frame rate, so {USUAL_FPS} was used; if that is wrong, add a Retime"
    ));
    Ok(USUAL_FPS)
}

/// With each joint's column.
fn skeleton(first_finger: Option<usize>) -> (Skeleton, Vec<usize>) {
    let mut skeleton = Skeleton::default();
    let mut columns = Vec::new();
    let mut add = |name: String, parents: [&str; 2], column: usize, offset: Vec3| {
        let parent = parents.iter().find_map(|name| skeleton.find(name));
        let rest = Transform::new(offset / 100.0, Quat::IDENTITY);
        skeleton.joints.push(Joint { name, parent, rest });
        columns.push(column);
    };
    add("pelvis".into(), [""; 2], 0, Vec3::Y * 100.0 * PELVIS_HEIGHT);
    for (name, parent, column, offset) in SPINE {
        add(name.into(), [parent; 2], column, offset.into());
    }
    for side in Side::BOTH {
        let sided = |name: &str| format!("{}_{name}", side.name());
        let mirrored = |[x, y, z]: [f32; 3]| Vec3::new(x * side.sign(), y, z);
        for (name, parent, own, offset) in LIMBS {
            add(
                sided(name),
                [&sided(parent), parent],
                own[side as usize],
                mirrored(offset),
            );
        }
        let Some(first) = first_finger else { continue };
        for (column, (finger, knuckle, bone)) in (first + HAND_JOINTS * side as usize..).step_by(3).zip(FINGERS) {
            for at in 0..3 {
                let parents = [sided(&format!("{finger}{at}")), sided("hand")];
                let offset = mirrored(if at == 0 { knuckle } else { bone });
                add(
                    sided(&format!("{finger}{}", at + 1)),
                    [&parents[0], &parents[1]],
                    column + at,
                    offset,
                );
            }
        }
    }
    (skeleton, columns)
}
