//! Kimodo's `constraints.json`, as keys for its sampler and as guides for everything else.

use std::collections::BTreeMap;

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use kinegraph_motion::Side;
use kinegraph_motion::guide::{Guide, Kind, Part, Parts, Path, Reach, take_pose};
use kinegraph_motion::heading::ground_frame;
use kinegraph_motion::smooth::ease;
use serde::Deserialize;
use serde_json::Value;

use super::FPS;
use super::features::{self, on_floor};
use super::observed::{Demand, Key};
use super::soma::{self, FULL_JOINTS, JOINTS, Posture};

const MAX_BYTES: usize = 32 << 20;
/// An hour.
const MAX_FRAMES: f64 = 108_000.0;
const MAX_METRES: f32 = 1e5;
const MAX_POSES: usize = 2000;
/// Over this many frames each way, the path bends to pass under a pose's hips.
const BEND_FRAMES: f32 = 15.0;
const PARTS: [(&str, &str, Part); 5] = [
    ("left-hand", "LeftHand", Part::Hand(Side::Left)),
    ("right-hand", "RightHand", Part::Hand(Side::Right)),
    ("left-foot", "LeftFoot", Part::Foot(Side::Left)),
    ("right-foot", "RightFoot", Part::Foot(Side::Right)),
    ("", "Hips", Part::Hips),
];

/// The guides that a file's text asks for. The error follows the file's name.
///
/// Root constraints become one timed Path, full-body ones placed Poses, and hands, feet and hips Reaches.
pub fn read_constraints(text: &str) -> Result<Vec<Guide>, String> {
    let keys = keys(text)?;
    let mut kinds: Vec<Kind> = path(&keys).map(Kind::Path).into_iter().collect();
    let parts = Parts::of(soma::character()).map_err(|error| error.to_string())?;
    for key in &keys {
        let seconds = key.frame as f64 / FPS;
        match &key.demand {
            Demand::Root(_) => {}
            Demand::FullBody(posture) => {
                // Held for two frames, it is planted wherever it is low.
                let clip = features::decode_clip(&features::encode(&[posture.clone(), posture.clone()]));
                let mut pose = take_pose(&clip, 0.0, seconds).map_err(|error| error.to_string())?;
                pose.place = Some(ground_frame(&clip.character, &clip.pose_world(0)));
                kinds.push(Kind::Pose(pose));
            }
            Demand::Parts(posture, placed) => {
                let world = soma::character().skeleton.to_world(&posture.full());
                let reach = |&part: &Part| Reach::new(part, parts.frame(part, &world).translation, seconds, seconds);
                kinds.extend(placed.iter().map(reach).map(Kind::Reach));
            }
        }
    }
    // The first carries the file, so that Kimodo gets it exactly. The others add nothing to that.
    let natives = std::iter::once(text).chain(std::iter::repeat("[]"));
    Ok(kinds
        .into_iter()
        .zip(natives)
        .map(|(kind, it)| Guide {
            native: Some(it.into()),
            ..Guide::new(kind)
        })
        .collect())
}

/// The smooth root strays a few centimetres from the hips, which is all that a guide knows.
fn path(keys: &[Key]) -> Option<Path> {
    let mut points = BTreeMap::new();
    let mut headings = BTreeMap::new();
    for key in keys {
        if let Demand::Root(heading) = key.demand {
            points.insert(key.frame, key.root);
            headings.extend(heading.map(|heading| (key.frame, heading.to_angle())));
        }
    }
    let span = *points.first_key_value()?.0..=*points.last_key_value()?.0;
    let posed = keys
        .iter()
        .filter(|key| span.contains(&key.frame))
        .filter_map(|key| match &key.demand {
            Demand::FullBody(posture) => Some((key.frame, posture.hips().xz())),
            _ => None,
        });
    let posed: BTreeMap<usize, Vec2> = posed.collect();
    for (&at, &hips) in &posed {
        let gap = hips - *points.entry(at).or_insert(hips);
        for (&frame, point) in points.range_mut(at.saturating_sub(BEND_FRAMES as usize)..at + BEND_FRAMES as usize) {
            *point += gap * ease(1.0 - frame.abs_diff(at) as f32 / BEND_FRAMES);
        }
    }
    points.extend(posed);
    let times = points.keys().map(|&frame| frame as f64 / FPS).collect();
    let headings = if headings.len() == points.len() {
        headings.into_values().collect()
    } else {
        Vec::new()
    };
    Some(Path {
        headings,
        ..Path::timed(points.into_values().map(on_floor).collect(), times)
    })
}

/// In the order of the file.
pub(super) fn keys(text: &str) -> Result<Vec<Key>, String> {
    if text.len() > MAX_BYTES {
        return Err("it is larger than the limit of 32 MB".into());
    }
    crate::runtime::json_limit::check_json(text.as_bytes())?;
    let json: Value = serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let list = json
        .as_array()
        .ok_or("it must be a list of constraints, each with `type` and `frame_indices`")?;
    let mut keys = Vec::new();
    for (number, constraint) in (1..).zip(list) {
        keys.extend(parse(constraint).map_err(|why| format!("constraint {number}: {why}"))?);
    }
    if keys.iter().filter(|key| !matches!(key.demand, Demand::Root(_))).count() > MAX_POSES {
        return Err(format!(
            "it has more than {MAX_POSES} poses. Kimodo does best with under 20 of each type"
        ));
    }
    Ok(keys)
}

fn parse(constraint: &Value) -> Result<Vec<Key>, String> {
    let kind = constraint["type"]
        .as_str()
        .ok_or("it has no `type`")?
        .trim()
        .to_lowercase()
        .replace('_', "-");
    let is_frame = |frame: &f64| frame.fract() == 0.0 && (0.0..=MAX_FRAMES).contains(frame);
    let frames = Vec::<f64>::deserialize(&constraint["frame_indices"])
        .ok()
        .filter(|all| all.iter().all(is_frame));
    let frames = frames.map(|frames| frames.into_iter().map(|frame| frame as usize).collect::<Vec<_>>());
    let frames = frames.ok_or(format!(
        "`frame_indices` must be a list of whole numbers from 0 to {MAX_FRAMES}"
    ))?;
    let fields = Fields {
        constraint,
        frames: frames.len(),
    };
    let roots = fields.optional::<[f32; 2]>("smooth_root_2d", "[x, z]")?;
    if kind == "root2d" {
        let roots = roots.ok_or("it has no `smooth_root_2d`")?;
        let headings = fields.optional::<[f32; 2]>("global_root_heading", "[cos, sin]")?;
        let demand = |index: usize| Demand::Root(headings.as_ref().map(|headings| headings[index].into()));
        let key = |(index, frame): (usize, usize)| Key {
            frame,
            root: roots[index].into(),
            demand: demand(index),
        };
        return Ok(frames.into_iter().enumerate().map(key).collect());
    }
    let parts = if kind == "fullbody" {
        None
    } else {
        Some(parts(&kind, constraint)?)
    };
    let hips = fields
        .optional::<[f32; 3]>("root_positions", "[x, y, z]")?
        .ok_or("it has no `root_positions`")?;
    let turns = fields.optional::<Vec<[f32; 3]>>("local_joints_rot", "list of rotation vectors, [x, y, z],")?;
    let turns = turns.ok_or("it has no `local_joints_rot`")?;
    let key = |(index, frame): (usize, usize)| {
        let rotations: Vec<Quat> = turns[index]
            .iter()
            .map(|&turn| Quat::from_scaled_axis(turn.into()))
            .collect();
        if ![JOINTS, FULL_JOINTS].contains(&rotations.len()) {
            return Err(format!(
                "frame {frame} has {} joints, and SOMA has 30 or 77",
                rotations.len()
            ));
        }
        let posture = Posture::new(Vec3::from(hips[index]), &rotations);
        let root = roots.as_ref().map_or(posture.hips().xz(), |roots| roots[index].into());
        let demand = match &parts {
            Some(parts) => Demand::Parts(posture, parts.clone()),
            None => Demand::FullBody(posture),
        };
        Ok(Key { frame, root, demand })
    };
    frames.into_iter().enumerate().map(key).collect()
}

fn parts(kind: &str, constraint: &Value) -> Result<Vec<Part>, String> {
    if kind != "end-effector" {
        let known = PARTS
            .iter()
            .find(|(name, ..)| !name.is_empty() && *name == kind)
            .map(|&(.., part)| vec![part]);
        let types = "root2d, fullbody, left-hand, right-hand, left-foot, right-foot or end-effector";
        return known.ok_or_else(|| format!("its type is `{kind}`, and must be {types}"));
    }
    let names = Vec::<String>::deserialize(&constraint["joint_names"])
        .ok()
        .filter(|names| !names.is_empty());
    let part = |name: &String| {
        let known = PARTS
            .iter()
            .find(|(_, joint, _)| joint.eq_ignore_ascii_case(name.trim()))
            .map(|&(.., part)| part);
        known.ok_or_else(|| format!("`{name}` is not one of LeftHand, RightHand, LeftFoot, RightFoot and Hips"))
    };
    names
        .ok_or("it needs a list of `joint_names`")?
        .iter()
        .map(part)
        .collect()
}

/// The lists of one constraint that have an item for each of its frames.
struct Fields<'a> {
    constraint: &'a Value,
    frames: usize,
}

impl<'a> Fields<'a> {
    fn optional<Item: Deserialize<'a>>(&self, name: &str, form: &str) -> Result<Option<Vec<Item>>, String> {
        let field = &self.constraint[name];
        if field.is_null() {
            return Ok(None);
        }
        if !is_moderate(field) {
            return Err(format!(
                "`{name}` has a number beyond {MAX_METRES}. Use metres and radians"
            ));
        }
        let items = Vec::<Item>::deserialize(field)
            .ok()
            .filter(|items| items.len() == self.frames);
        items
            .map(Some)
            .ok_or_else(|| format!("`{name}` must have one {form} for each of its {} frames", self.frames))
    }
}

fn is_moderate(json: &Value) -> bool {
    match json {
        Value::Array(items) => items.iter().all(is_moderate),
        other => other.as_f64().is_none_or(|number| number.abs() <= MAX_METRES.into()),
    }
}
