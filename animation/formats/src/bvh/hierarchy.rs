//! The HIERARCHY section.

use glam::{DVec3, Quat, Vec3};
use kinegraph_motion::{Joint, Skeleton, Transform};

use super::cursor::Cursor;
use crate::error::Result;
use crate::limits;
use crate::raw::UniqueNames;

/// One column of the motion, with the index of its axis.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Position(usize),
    Rotation(usize),
    Scale,
}

impl Channel {
    /// Adds a value to a joint's transform. Returns whether it could: a scale cannot be kept.
    #[inline]
    pub fn apply(self, value: f32, local: &mut Transform) -> bool {
        match self {
            Self::Position(axis) => local.translation[axis] = value,
            Self::Rotation(_) if value == 0.0 => {}
            Self::Rotation(axis) => local.rotation *= Quat::from_axis_angle(Vec3::AXES[axis], value.to_radians()),
            Self::Scale => return (value - 1.0).abs() <= 1e-3,
        }
        true
    }
}

#[derive(Default)]
pub(super) struct Hierarchy {
    /// In the zero pose. An End Site with any length is a joint, since it shows where its parent points.
    pub skeleton: Skeleton,
    /// Each joint's channels, in the file's order.
    pub channels: Vec<Vec<Channel>>,
    /// The joint of each column of a row. A joint may declare its channels after its children.
    pub columns: Vec<(usize, Channel)>,
}

impl Hierarchy {
    fn push(&mut self, name: String, parent: Option<usize>, offset: Vec3) -> Result<usize> {
        self.skeleton.joints.push(Joint {
            name,
            parent,
            rest: Transform::new(offset, Quat::IDENTITY),
        });
        self.channels.push(Vec::new());
        limits::check_joints(self.channels.len())?;
        Ok(self.channels.len() - 1)
    }
}

/// Reads up to and including the word MOTION, or to the end of a file that has only a skeleton.
pub(super) fn parse(cursor: &mut Cursor) -> Result<Hierarchy> {
    cursor.expect("HIERARCHY")?;
    let mut hierarchy = Hierarchy::default();
    let mut names = UniqueNames::default();
    let mut open: Option<usize> = None;
    loop {
        let word = cursor.word();
        match (word.to_ascii_uppercase().as_str(), open) {
            ("ROOT", None) | ("JOINT", Some(_)) => {
                open = Some(hierarchy.push(names.claim(cursor.name()), open, Vec3::ZERO)?);
                cursor.expect("{")?;
            }
            ("OFFSET", Some(joint)) => hierarchy.skeleton.joints[joint].rest.translation = offset(cursor)?,
            ("CHANNELS", Some(joint)) if hierarchy.channels[joint].is_empty() => {
                hierarchy.channels[joint] = channels(cursor)?;
                hierarchy
                    .columns
                    .extend(hierarchy.channels[joint].iter().map(|&channel| (joint, channel)));
            }
            ("END", Some(joint)) => {
                let tip = end_site(cursor)?;
                if tip != Vec3::ZERO {
                    hierarchy.push(
                        names.claim(&super::end_site_name(&hierarchy.skeleton, joint)),
                        open,
                        tip,
                    )?;
                }
            }
            ("}", Some(joint)) => open = hierarchy.skeleton.joints[joint].parent,
            ("MOTION" | "", None) if !hierarchy.channels.is_empty() => return Ok(hierarchy),
            (_, None) => return Err(cursor.unexpected(word, "`ROOT` or `MOTION`")),
            (_, Some(joint)) => {
                let name = &hierarchy.skeleton.joints[joint].name;
                return Err(cursor.unexpected(word, &format!("`JOINT`, `End Site` or the `}}` that closes `{name}`")));
            }
        }
    }
}

fn offset(cursor: &mut Cursor) -> Result<Vec3> {
    Ok(DVec3::new(cursor.number()?, cursor.number()?, cursor.number()?).as_vec3())
}

fn end_site(cursor: &mut Cursor) -> Result<Vec3> {
    cursor.name();
    cursor.expect("{")?;
    let tip = if cursor.accept("OFFSET") {
        offset(cursor)?
    } else {
        Vec3::ZERO
    };
    cursor.expect("}")?;
    Ok(tip)
}

fn channels(cursor: &mut Cursor) -> Result<Vec<Channel>> {
    let count = cursor.count()?;
    if count > 9 {
        return Err(cursor.error(format!("a joint has at most 9 channels, not {count}")));
    }
    (0..count).map(|_| channel(cursor)).collect()
}

fn channel(cursor: &mut Cursor) -> Result<Channel> {
    let word = cursor.word();
    match word.to_ascii_lowercase().as_bytes().split_first() {
        Some((letter @ b'x'..=b'z', b"position")) => Ok(Channel::Position(usize::from(letter - b'x'))),
        Some((letter @ b'x'..=b'z', b"rotation")) => Ok(Channel::Rotation(usize::from(letter - b'x'))),
        Some((b'x'..=b'z', b"scale")) => Ok(Channel::Scale),
        _ => Err(cursor.unexpected(word, "a channel such as `Xposition` or `Zrotation`")),
    }
}
