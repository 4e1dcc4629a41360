//! Reading a take that a person may have edited.

use glam::{Vec3, Vec4};
use kinegraph_motion::contact::Footprint;
use kinegraph_motion::{Beat, Contacts};
use toml_edit::Value;

use super::write::{CONTACT_NAMES, contact, point};
use super::{Curve, KIND, SMOOTH_FORMAT, Take, Track};
use crate::control::read_controls;
use crate::fields::{self, Fields, count};
use crate::{Control, Result, Rig, Role};

const KEYS: [&str; 14] = [
    "kind",
    "format",
    "id",
    "name",
    "active",
    "source",
    "fps",
    "start",
    "frames",
    "beats",
    "controls",
    "contacts",
    "footprints",
    "joints",
];
const MAX_FRAMES: usize = 1_000_000;

impl Take {
    /// Reads a take file.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = fields::decode_toml(bytes)?;
        let document = fields::parse(&text)?;
        let top = Fields::top(&document);
        if top.text("kind").ok().flatten().as_deref() != Some(KIND) {
            return Err(top.error(
                "kind",
                format!("this is not a take, which begins with `kind = \"{KIND}\"`"),
            ));
        }
        top.check_format("take", SMOOTH_FORMAT)?;
        top.allow(&KEYS)?;
        let length = |value| count(value).filter(|frames| (1..=MAX_FRAMES).contains(frames));
        let frames = top.require("frames", &format!("a whole number from 1 to {MAX_FRAMES}"), length)?;
        let rate = |value| fields::number(value).filter(|fps| (0.001..=10_000.0).contains(fps));
        let mut controls = Vec::new();
        let mut tracks = Vec::new();
        for (control, table) in read_controls(&top, &["location", "rotation", "ik"])? {
            tracks.push(read_track(&control, &table)?);
            controls.push(control);
        }
        Ok(Self {
            id: top.text("id")?.unwrap_or_default(),
            name: top.text("name")?.unwrap_or_default(),
            active: top.flag("active")?.unwrap_or(false),
            source: top.text("source")?.unwrap_or_default(),
            fps: top.require("fps", "a positive number of frames a second, at most 10000", rate)?,
            start: top
                .get("start", "a whole number of frames", Value::as_integer)?
                .unwrap_or(0),
            frames,
            beats: read_beats(&top, frames)?,
            contacts: top
                .table("contacts")?
                .map(|table| read_contacts(&table, frames))
                .transpose()?,
            footprints: read_footprints(&top, frames)?,
            joints: read_joints(&top)?,
            rig: Rig { controls },
            tracks,
        })
    }
}

fn read_track(control: &Control, table: &Fields) -> Result<Track> {
    let name = &control.name;
    let rotation: &[&str] = if control.rotation_mode.width() == 4 {
        &["x", "y", "z", "w"]
    } else {
        &["x", "y", "z"]
    };
    let track = Track {
        location: read_curve(table, "location", &["x", "y", "z"])?,
        rotation: read_curve(table, "rotation", rotation)?,
        ik: read_curve(table, "ik", &["weight"])?,
    };
    if control.role != Role::Ik && !track.ik.keys.is_empty() {
        return Err(table.error(
            "ik",
            format!("`{name}` is not an IK control; key `ik` on its limb's hand or foot"),
        ));
    }
    if track.ik.keys.iter().any(|key| !(0.0..=1.0).contains(&key.1.x)) {
        return Err(table.error("ik", format!("the `ik` weights of `{name}` must be from 0 to 1")));
    }
    Ok(track)
}

fn read_curve(table: &Fields, channel: &str, columns: &[&str]) -> Result<Curve> {
    let mut keys = Vec::new();
    // An `ik` weight must not overshoot.
    let has_slopes = columns.len() > 1;
    let lengths = [1, 1 + usize::from(has_slopes)].map(|it| 1 + it * columns.len());
    for row in table.list(channel)? {
        let numbers = fields::numbers(row).filter(|numbers| lengths.contains(&numbers.len()));
        let wrong = || {
            table.error_in(
                row,
                format!(
                    "each `{channel}` key must be [frame, {}]{}",
                    columns.join(", "),
                    if has_slopes {
                        ", with or without as many slopes after them"
                    } else {
                        ""
                    }
                ),
            )
        };
        let numbers = numbers.ok_or_else(wrong)?;
        let mut vectors = numbers[1..].chunks(columns.len()).map(|numbers| {
            let mut vector = Vec4::ZERO;
            vector.as_mut()[..numbers.len()].copy_from_slice(numbers);
            vector
        });
        let value = vectors.next().unwrap_or_default();
        if columns.len() == 4 && value.length() < 1e-3 {
            return Err(table.error_in(row, "a quaternion cannot be all zeros; no rotation is 0, 0, 0, 1"));
        }
        keys.push((numbers[0], value, row, vectors.next()));
    }
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A key that was typed with no slope eases in and out.
    let is_smooth = keys.iter().any(|key| key.3.is_some());
    match keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(table.error_in(pair[1].2, format!("frame {} has two keys; remove one", pair[1].0))),
        None => Ok(Curve {
            slopes: keys
                .iter()
                .filter(|_| is_smooth)
                .map(|key| key.3.unwrap_or_default())
                .collect(),
            keys: keys.into_iter().map(|(frame, value, ..)| (frame, value)).collect(),
        }),
    }
}

/// The first two numbers of a row, cut to the take's length, since a user may have shortened it.
fn span(row: &Value, frames: usize) -> Option<(usize, usize)> {
    let row = row.as_array()?;
    let start = count(row.get(0)?)?;
    let end = count(row.get(1)?)?;
    (start <= end).then_some((start.min(frames), end.min(frames)))
}

fn read_beats(top: &Fields, frames: usize) -> Result<Vec<Beat>> {
    let beat = |row: &Value| {
        let (start, end) = span(row, frames)?;
        Some(Beat::new(row.as_array()?.get(2)?.as_str()?, start..end))
    };
    let wrong = |row| top.error_in(row, "a beat must be [first frame, one past the last, \"name\"]");
    top.list("beats")?
        .into_iter()
        .map(|row| beat(row).ok_or_else(|| wrong(row)))
        .collect()
}

fn read_contacts(table: &Fields, frames: usize) -> Result<Vec<Contacts>> {
    table.allow(&CONTACT_NAMES)?;
    let mut labels = vec![Contacts::default(); frames];
    for (index, name) in CONTACT_NAMES.iter().enumerate() {
        let wrong = |row| table.error_in(row, "a contact must be [first frame, one past the last]");
        let rows = table
            .list(name)?
            .into_iter()
            .map(|row| span(row, frames).ok_or_else(|| wrong(row)));
        let mut spans = rows.collect::<Result<Vec<_>>>()?;
        let mut done = 0;
        spans.sort_unstable();
        for (start, end) in spans {
            (start.max(done)..end).for_each(|frame| *contact(&mut labels[frame], index) = true);
            done = done.max(end);
        }
    }
    Ok(labels)
}

fn read_footprints(top: &Fields, frames: usize) -> Result<Vec<Footprint>> {
    let Some(table) = top.table("footprints")? else {
        return Ok(Vec::new());
    };
    table.allow(&CONTACT_NAMES)?;
    let mut footprints = Vec::new();
    for (index, name) in CONTACT_NAMES.iter().enumerate() {
        let (side, is_toe) = point(index);
        let mut done = 0;
        for row in table.list(name)? {
            let read = span(row, frames).zip(fields::array::<4>(row));
            let Some(((start, end), [.., height, slide])) = read.filter(|((start, _), _)| *start >= done) else {
                let rule = "footprints must be [first frame, one past the last, height, slide], in order of time";
                return Err(table.error_in(row, rule));
            };
            done = end;
            footprints.push(Footprint {
                side,
                is_toe,
                frames: start..end,
                height,
                slide,
            });
        }
    }
    Ok(footprints)
}

fn read_joints(top: &Fields) -> Result<Vec<(String, Vec3)>> {
    let Some(table) = top.table("joints")? else {
        return Err(top.error(
            "joints",
            "the table `[joints]` that ends a take is missing; was the file cut short?",
        ));
    };
    table
        .keys()
        .map(|name| Ok((name.into(), table.require(name, "[x, y, z]", fields::array)?.into())))
        .collect()
}
