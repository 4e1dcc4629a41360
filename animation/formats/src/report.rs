//! What was found in a file, and what was inferred about it.

use serde::Serialize;

use crate::error::{Result, ensure, error};

/// How a file was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    /// Such as `BVH` or `FBX 7.4 binary`.
    pub format: String,
    /// The length of one of the file's units.
    pub meters_per_unit: f64,
    /// That unit by name.
    pub units: Finding,
    /// The file's up axis.
    pub up: Finding,
    /// The file's axis along which its rest pose faces.
    pub facing: Finding,
    /// Which pose serves as the rest pose.
    pub rest_pose: Finding,
    /// Whether the first frame was a calibration pose, and so was left out of the clip.
    pub calibration_frame: bool,
    /// The topmost joint of each body, if the file has several.
    pub bodies: Vec<String>,
    /// Every animation in the file.
    pub takes: Vec<Take>,
    /// The take that was read.
    pub take: Option<String>,
    /// Why the rig is no humanoid, if it is none.
    pub not_humanoid: Option<String>,
    /// Other decisions that a user may want to know of.
    pub notes: Vec<String>,
    /// What was wrong with the file, or could not be kept.
    pub warnings: Vec<String>,
}

/// A fact about a file, and how it is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Finding {
    /// The fact.
    pub value: String,
    /// Such as `declared by the file`.
    pub basis: String,
}

impl Finding {
    pub(crate) fn new(value: impl ToString, basis: impl Into<String>) -> Self {
        Self {
            value: value.to_string(),
            basis: basis.into(),
        }
    }
}

/// One animation of a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Take {
    /// What selects it.
    pub name: String,
    /// From its first frame to its last.
    pub seconds: f64,
}

impl Report {
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        mention(&mut self.warnings, warning.into());
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        mention(&mut self.notes, note.into());
    }

    /// Picks from `takes` and records the choice. With none asked for, it is the first that lasts any time.
    pub(crate) fn choose_take(&mut self, wanted: Option<&str>) -> Result<Option<usize>> {
        let chosen = match wanted {
            Some(wanted) => Some(self.find_take(wanted)?),
            None if self.takes.is_empty() => None,
            None => Some(self.takes.iter().position(|take| take.seconds > 0.0).unwrap_or(0)),
        };
        self.take = chosen.map(|index| self.takes[index].name.clone());
        Ok(chosen)
    }

    fn find_take(&self, wanted: &str) -> Result<usize> {
        ensure!(
            !self.takes.is_empty(),
            "it has no take `{wanted}`, nor any other animation"
        );
        let find = |matches: &dyn Fn(&str) -> bool| self.takes.iter().position(|take| matches(&take.name));
        let folded = wanted.trim().to_lowercase();
        find(&|name| name == wanted)
            .or_else(|| find(&|name| name.to_lowercase() == folded))
            // Godot's mark of a cycle.
            .or_else(|| find(&|name| name.to_lowercase().strip_suffix("-loop") == Some(&folded)))
            // Blender names a take `Armature|Walk`.
            .or_else(|| find(&|name| name.to_lowercase().rsplit('|').next() == Some(&folded)))
            .or_else(|| {
                folded
                    .parse::<usize>()
                    .ok()?
                    .checked_sub(1)
                    .filter(|&index| index < self.takes.len())
            })
            .ok_or_else(|| error!("it has no take `{wanted}`; its takes are {}", self.take_names(1000)))
    }

    pub(crate) fn take_names(&self, most: usize) -> String {
        let names: Vec<_> = self
            .takes
            .iter()
            .take(most)
            .map(|take| format!("`{}`", take.name))
            .collect();
        names.join(", ") + if self.takes.len() > most { ", ..." } else { "" }
    }
}

/// Adds a message once. A file may have any number of faults of one kind, and nobody reads so many.
fn mention(messages: &mut Vec<String>, message: String) {
    const MAX_MESSAGES: usize = 100;
    if messages.len() <= MAX_MESSAGES && !messages.contains(&message) {
        messages.push(if messages.len() < MAX_MESSAGES {
            message
        } else {
            "there is more, which is not shown".into()
        });
    }
}
