//! Reading a bone map file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use super::map_write::{FORMAT, joint_labels};
use super::parts::{FINGER_NAMES, SIDE_NAMES};
use super::{Arm, Follower, Humanoid, Leg};
use crate::Skeleton;

const TOP_KEYS: [&str; 11] = [
    "format", "root", "hips", "spine", "neck", "head", "twist", "left", "right", "ik", "attached",
];
/// Far more than any rig needs.
const MAX_BYTES: usize = 1 << 20;

/// What is wrong with a bone map, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map_or(String::new(), |line| format!("line {line}: ")))]
pub struct MapError {
    /// Counted from 1. `None` for something that is missing.
    pub line: Option<usize>,
    /// The fault and its fix.
    pub message: String,
}

/// Reads a map written by [`super::write_map`] or by hand.
///
/// Where `root`, `twist`, `[ik]` or `[attached]` is left out altogether, those joints are found automatically.
pub fn parse_map(text: &str, skeleton: &Skeleton) -> Result<Humanoid, MapError> {
    Reader::read(text, skeleton, |reader, top| completed(reader, top, skeleton))
}

fn completed(reader: &Reader, top: &Section, skeleton: &Skeleton) -> Result<Humanoid, MapError> {
    reader.check_keys(top, &TOP_KEYS)?;
    let written = reader.humanoid(top)?;
    let check = |humanoid: &Humanoid| reader.refuse(humanoid.conflict(skeleton));
    check(&written)?;
    let mut found = written.clone();
    found.complete(skeleton);
    let taken: Vec<usize> = written.roles().into_iter().map(|role| role.1).collect();
    found.twists.retain(|joint| !taken.contains(joint));
    [&mut found.ik, &mut found.attached]
        .into_iter()
        .for_each(|list| list.retain(|one| !taken.contains(&one.joint)));
    let source = |key: &str| if top.table.contains_key(key) { &written } else { &found };
    let root = source("root").root;
    let twists = source("twist").twists.clone();
    let ik = source("ik").ik.clone();
    let attached = source("attached").attached.clone();
    let humanoid = Humanoid {
        root,
        twists,
        ik,
        attached,
        ..written
    };
    check(&humanoid).map(|()| humanoid)
}

type Span = Option<Range<usize>>;

pub(crate) struct Section<'a> {
    table: &'a dyn TableLike,
    title: String,
    span: Span,
}

pub(crate) struct Reader<'a> {
    text: &'a str,
    labels: Vec<String>,
    /// Where each joint was last named.
    places: RefCell<HashMap<usize, Range<usize>>>,
}

impl Section<'_> {
    pub(crate) fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }
}

impl Reader<'_> {
    /// Opens a map of any kind of body, and hands its top to `read`.
    pub(crate) fn read<T>(
        text: &str,
        skeleton: &Skeleton,
        read: impl FnOnce(&Reader, &Section) -> Result<T, MapError>,
    ) -> Result<T, MapError> {
        if text.len() > MAX_BYTES {
            return Err(MapError {
                line: None,
                message: "a bone map can be at most 1 MB; is this another file?".into(),
            });
        }
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let reader = Reader {
            text: &text,
            labels: joint_labels(skeleton),
            places: RefCell::default(),
        };
        let document = Document::parse(&text[..]).map_err(|error| {
            reader.error(
                error.span(),
                format!("this is not valid TOML: {}", error.message().trim()),
            )
        })?;
        let top = Section {
            table: document.as_table(),
            title: "the top of the file".into(),
            span: None,
        };
        reader.check_format(&top)?;
        read(&reader, &top)
    }

    /// A conflict, as an error at the place where its joint is named.
    pub(crate) fn refuse(&self, conflict: Option<(usize, String)>) -> Result<(), MapError> {
        match conflict {
            Some((joint, message)) => Err(self.error(self.places.borrow().get(&joint).cloned(), message)),
            None => Ok(()),
        }
    }

    fn error(&self, span: Span, message: String) -> MapError {
        let line_at = |span: Range<usize>| 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        MapError {
            line: span.map(line_at),
            message,
        }
    }

    fn check_format(&self, top: &Section) -> Result<(), MapError> {
        let Some(format) = top.table.get("format") else {
            return Err(self.error(None, format!("a bone map must start with `format = {FORMAT}`")));
        };
        let message =
            format!("this Kinegraph reads bone maps with `format = {FORMAT}`; a later format needs a later version");
        if format.as_integer() == Some(FORMAT) {
            Ok(())
        } else {
            Err(self.error(format.span(), message))
        }
    }

    pub(crate) fn check_keys(&self, section: &Section, known: &[&str]) -> Result<(), MapError> {
        let Some((key, _)) = section.table.iter().find(|(key, _)| !known.contains(key)) else {
            return Ok(());
        };
        let hint = suggestion(key, known).unwrap_or_else(|| format!("the keys here are {}", known.join(", ")));
        let span = section.table.key(key).and_then(|key| key.span());
        Err(self.error(span, format!("unknown key `{key}` in {}; {hint}", section.title)))
    }

    pub(crate) fn section<'a>(&self, top: &Section<'a>, key: &str) -> Result<Option<Section<'a>>, MapError> {
        let section = |item: &'a Item| match item.as_table_like() {
            Some(table) => Ok(Section {
                table,
                title: format!("[{key}]"),
                span: item.span(),
            }),
            None => Err(self.error(
                item.span(),
                format!("`{key}` must be a table: write [{key}] on a line of its own"),
            )),
        };
        top.table.get(key).map(section).transpose()
    }

    fn find(&self, label: &str, span: Span) -> Result<usize, MapError> {
        let matching = |same: &dyn Fn(&str) -> bool| {
            let mut joints = (0..self.labels.len()).filter(|&joint| same(&self.labels[joint]));
            joints.next().filter(|_| joints.next().is_none())
        };
        let loose = label.trim().to_lowercase();
        let joint = matching(&|own| own == label).or_else(|| matching(&|own| own.to_lowercase() == loose));
        let Some(joint) = joint else {
            let hint = suggestion(label, &self.labels).unwrap_or_else(|| "`kinegraph inspect` lists its joints".into());
            return Err(self.error(span, format!("the rig has no joint called \"{label}\"; {hint}")));
        };
        self.places.borrow_mut().extend(span.map(|span| (joint, span)));
        Ok(joint)
    }

    /// The joints under a key, which holds one name or a list of them.
    pub(crate) fn list(&self, section: &Section, key: &str, most: usize) -> Result<Vec<usize>, MapError> {
        let Some(item) = section.table.get(key) else {
            return Ok(Vec::new());
        };
        let wrong_type = || self.error(item.span(), format!("`{key}` takes joint names in quotes"));
        let value = item.as_value().ok_or_else(wrong_type)?;
        let values: Vec<&Value> = value.as_array().map_or(vec![value], |array| array.iter().collect());
        if values.len() > most {
            return Err(self.error(
                item.span(),
                format!("`{key}` has {} joints but takes at most {most}", values.len()),
            ));
        }
        let named = values.into_iter().filter(|value| value.as_str() != Some(""));
        named
            .map(|value| self.find(value.as_str().ok_or_else(wrong_type)?, value.span()))
            .collect()
    }

    pub(crate) fn optional(&self, section: &Section, key: &str) -> Result<Option<usize>, MapError> {
        Ok(self.list(section, key, 1)?.pop())
    }

    pub(crate) fn required(&self, section: &Section, key: &str) -> Result<usize, MapError> {
        self.optional(section, key)?.ok_or_else(|| {
            let span = section.table.get(key).map_or(section.span.clone(), Item::span);
            self.error(
                span,
                format!("every body has a `{key}`: name its joint in {}", section.title),
            )
        })
    }

    fn humanoid(&self, top: &Section) -> Result<Humanoid, MapError> {
        let mut humanoid = Humanoid {
            root: self.optional(top, "root")?,
            hips: self.required(top, "hips")?,
            spine: self.list(top, "spine", usize::MAX)?,
            neck: self.list(top, "neck", usize::MAX)?,
            head: self.required(top, "head")?,
            twists: self.list(top, "twist", usize::MAX)?,
            ..Humanoid::default()
        };
        for (index, side) in SIDE_NAMES.into_iter().enumerate() {
            let missing = || {
                self.error(
                    None,
                    format!("the map has no [{side}] table, which names that arm and leg"),
                )
            };
            (humanoid.arms[index], humanoid.legs[index]) = self.side(&self.section(top, side)?.ok_or_else(missing)?)?;
        }
        Ok(Humanoid {
            ik: self.followers(top, "ik")?,
            attached: self.followers(top, "attached")?,
            ..humanoid
        })
    }

    fn side(&self, side: &Section) -> Result<(Arm, Leg), MapError> {
        let parts = Humanoid::default().side_parts(0).map(|(part, _)| part);
        self.check_keys(side, &[&parts[..], &FINGER_NAMES].concat())?;
        let joint = |key| self.required(side, key);
        let upper = joint("upper_arm")?;
        let lower = joint("forearm")?;
        let hand = joint("hand")?;
        let mut arm = Arm {
            collar: self.optional(side, "collar")?,
            upper,
            lower,
            hand,
            ..Arm::default()
        };
        for (index, finger) in FINGER_NAMES.into_iter().enumerate() {
            arm.fingers[index] = self.list(side, finger, 3)?;
            arm.metacarpals[index] = self.optional(side, &format!("{finger}_metacarpal"))?;
        }
        let toes = self.optional(side, "toes")?;
        Ok((
            arm,
            Leg {
                upper: joint("thigh")?,
                lower: joint("shin")?,
                foot: joint("foot")?,
                toes,
            },
        ))
    }

    fn followers(&self, top: &Section, key: &str) -> Result<Vec<Follower>, MapError> {
        let Some(section) = self.section(top, key)? else {
            return Ok(Vec::new());
        };
        let mut followers = Vec::new();
        for (label, item) in section.table.iter() {
            let joint = self.find(label, item.span())?;
            followers.extend(self.optional(&section, label)?.map(|leader| Follower { joint, leader }));
        }
        Ok(followers)
    }
}

fn suggestion(word: &str, known: &[impl AsRef<str>]) -> Option<String> {
    let likeness = |known: &str| {
        let bare = known.rsplit(':').next().unwrap_or(known).to_lowercase();
        let word = word.rsplit(':').next().unwrap_or(word).to_lowercase();
        strsim::normalized_damerau_levenshtein(&word, &bare) as f32
    };
    let near = known
        .iter()
        .map(AsRef::as_ref)
        .filter(|known| word.len() < 200 && likeness(known) >= 0.5);
    super::tree::least(near, |known| -likeness(known)).map(|known| format!("did you mean \"{known}\"?"))
}
