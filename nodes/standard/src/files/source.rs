//! What Import, Character and Prop share: the overrides, tracked reading, and telling the user what was inferred.

use std::path::Path;

use kinegraph_engine::{Context, InputFile, NodeType, Result, parameters};
use kinegraph_formats::{Error, ReadOptions, Report, Siblings, parse_units};

use super::side_files;

parameters! {
    /// Overrides for a file's unit and up axis.
    pub(super) struct Space {
        /// One unit of the file: m, dm, cm, mm, in, ft, cmu, or a number of metres. Default: inferred; m for OBJ.
        #[param(or_number())]
        units: Option<String>,
        /// The file's up axis. Default: inferred; y for OBJ.
        up: Option<&'static str> as ["x", "y", "z", "-x", "-y", "-z"].map(|axis| (axis, axis)),
    }
}

parameters! {
    /// An override for a rig's body parts.
    pub(super) struct Bones {
        /// A bone map, as `kinegraph inspect --write-map` writes it. Default: bones are found automatically.
        map: Option<InputFile>,
        /// In a file with several bodies: one's topmost joint, or its number from 1. Default: the one that moves most.
        #[param(or_number())]
        body: Option<String>,
    }
}

impl Space {
    fn options(&self) -> Result<ReadOptions<'static>> {
        Ok(ReadOptions {
            meters_per_unit: self.units.as_deref().map(parse_units).transpose()?,
            up: self.up.map(str::parse).transpose()?,
            ..ReadOptions::default()
        })
    }
}

/// Adds [`Space`], and protects the files that the node's file refers to.
pub(super) fn with_space(node: NodeType) -> NodeType {
    node.parameters::<Space>()
        .check("units", |space: &Space| space.options().map(drop))
        .side_files(side_files::list)
}

/// `read_clip`, `read_character` or `read_prop`.
type Reader<T> = fn(&str, &[u8], &ReadOptions, Siblings) -> std::result::Result<(T, Report), Error>;

/// Reads a file with the node's [`Space`]. Its buffers and textures are tracked like the file itself.
pub(super) fn read<T>(context: &Context, path: &Path, options: ReadOptions, reader: Reader<T>) -> Result<(T, Report)> {
    let bytes = context.read(path)?;
    let space = context.get::<Space>()?.options()?;
    let options = ReadOptions {
        meters_per_unit: space.meters_per_unit,
        up: space.up,
        ..options
    };
    let folder = path.parent().unwrap_or(Path::new(""));
    let (value, report) = reader(&path.to_string_lossy(), &bytes, &options, &mut |it| {
        context.read_within(folder, it)
    })?;
    tell(context, path, &report);
    Ok((value, report))
}

/// Like [`read`], with the node's [`Bones`] too.
pub(super) fn read_rig<T>(
    context: &Context,
    path: &Path,
    options: ReadOptions,
    reader: Reader<T>,
) -> Result<(T, Report)> {
    let Bones { map, body } = context.get()?;
    let body = body.as_deref();
    let options = ReadOptions { body, ..options };
    let Some(map) = map else {
        return read(context, path, options, reader);
    };
    let name = map.to_string_lossy();
    let bytes = context.read(&map)?;
    let map = Some((&*name, &*bytes));
    read(context, path, ReadOptions { map, ..options }, reader)
}

fn tell(context: &Context, path: &Path, report: &Report) {
    let Report {
        format,
        units,
        up,
        rest_pose,
        ..
    } = report;
    // A prop has no rig to infer anything from.
    if !rest_pose.value.is_empty() {
        context.note(format!(
            "{format}; units {} ({}); up {} ({})",
            units.value, units.basis, up.value, up.basis
        ));
        context.note(format!("rest pose: {} ({})", rest_pose.value, rest_pose.basis));
    }
    if report.calibration_frame {
        context.note("the first frame is a calibration pose, and is no part of the clip");
    }
    report.notes.iter().for_each(|note| context.note(note));
    if let Some(reason) = &report.not_humanoid {
        context.warn(format!("{}: the rig is not a humanoid: {reason}", path.display()));
    }
    report
        .warnings
        .iter()
        .for_each(|warning| context.warn(format!("{}: {warning}", path.display())));
}
