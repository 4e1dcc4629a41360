//! What Import, Character and Prop share: the overrides, tracked reading, and telling the user what was inferred.

use std::path::Path;

use kinegraph_engine::{Context, NodeType, Param, Params, Result};
use kinegraph_formats::{Error, Positions, ReadOptions, Report, Siblings, parse_units};

/// Adds the parameters that override what is inferred from a file.
pub(super) fn with_overrides(node: NodeType) -> NodeType {
    let map = "A bone map, as `kinegraph inspect --write-map` writes it. Default: bones are found automatically.";
    with_space(node, "inferred").param(Param::input_file("map", map).optional())
}

/// Adds the parameters for a file's unit and up axis.
pub(super) fn with_space(node: NodeType, default: &str) -> NodeType {
    let units = format!("One unit of the file: m, dm, cm, mm, in, ft, cmu, or a number of metres. Default: {default}.");
    let axes = ["x", "y", "z", "-x", "-y", "-z"];
    node.param(Param::text("units", &units).or_number().optional())
        .param(Param::choice("up", &axes, &format!("The file's up axis. Default: {default}.")).optional())
        .validate("units", |params| Ok(overrides(params).map(drop)?))
        .side_files(crate::side_files::list)
}

fn overrides(params: &Params) -> std::result::Result<ReadOptions<'_>, Error> {
    let positions = |word| {
        if word == "add" {
            Positions::Add
        } else {
            Positions::Replace
        }
    };
    Ok(ReadOptions {
        take: params.text("take").ok(),
        meters_per_unit: params.text("units").ok().map(parse_units).transpose()?,
        up: params.text("up").ok().map(str::parse).transpose()?,
        positions: params.text("positions").ok().map(positions),
        map: None,
    })
}

/// `read_clip`, `read_character` or `read_prop`.
type Reader<T> = fn(&str, &[u8], &ReadOptions, Siblings) -> std::result::Result<(T, Report), Error>;

/// Reads the file that `path` names. Its buffers, textures and bone map are tracked like the file itself.
pub(super) fn read<T>(context: &Context, reader: Reader<T>) -> Result<(T, Report)> {
    let path = context.path("path")?;
    let bytes = context.read(path)?;
    let map = context
        .path("map")
        .ok()
        .map(|map| context.read(map).map(|bytes| (map.to_string_lossy(), bytes)));
    let map = map.transpose()?;
    let options = ReadOptions {
        map: map.as_ref().map(|(name, bytes)| (&**name, &**bytes)),
        ..overrides(context)?
    };
    let folder = path.parent().unwrap_or(Path::new(""));
    let (value, report) = reader(&path.to_string_lossy(), &bytes, &options, &mut |it| {
        context.read_within(folder, it)
    })?;
    tell(context, path, &report);
    Ok((value, report))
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
