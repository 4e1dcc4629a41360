//! The way in for every format.

use std::borrow::Cow;
use std::sync::Arc;

use kinegraph_motion::{Appearance, Character, Clip};

use crate::budget::Budget;
use crate::error::{Result, ensure, error};
use crate::format::recognise;
use crate::siblings::Folder;
use crate::{Axis, Error, Format, ReadOptions, Report, Siblings, interpret, limits};

/// What a file holds, in metres with Y up.
#[derive(Clone, Debug)]
pub struct Contents {
    /// Its rig, standing at the origin and facing +Z.
    pub character: Arc<Character>,
    /// One of its takes, with the heading that the file gave it.
    pub clip: Option<Clip>,
    /// How it was read.
    pub report: Report,
}

/// What a reader is given.
pub(crate) struct Request<'a> {
    pub bytes: &'a [u8],
    pub options: &'a ReadOptions<'a>,
    pub folder: Folder<'a>,
    pub budget: &'a Budget,
    /// A character's animations are not read, so that a broken one does not matter.
    pub wants_motion: bool,
}

impl<'a> Request<'a> {
    fn new(bytes: &'a [u8], options: &'a ReadOptions<'a>, siblings: Siblings<'a>, budget: &'a Budget) -> Self {
        Self {
            bytes,
            options,
            folder: Folder::new(siblings, budget),
            budget,
            wants_motion: false,
        }
    }
}

/// Reads the character and, if the file has any animation, one take. `file_name` is for messages.
pub fn read(file_name: &str, bytes: &[u8], options: &ReadOptions, siblings: Siblings) -> Result<Contents> {
    read_contents(file_name, bytes, options, siblings, true)
}

/// Reads one take, on the file's own character.
pub fn read_clip(file_name: &str, bytes: &[u8], options: &ReadOptions, siblings: Siblings) -> Result<(Clip, Report)> {
    let Contents { clip, mut report, .. } = read(file_name, bytes, options, siblings)?;
    let clip = clip.ok_or_else(|| error!("{file_name}: it has no animation; load its rig with a Character node"))?;
    if let (None, Some(take), 2..) = (options.take, &report.take, report.takes.len()) {
        let count = report.takes.len();
        let names = report.take_names(6);
        report.warn(format!(
            "read `{take}`, one of {count} takes ({names}); set `take` to choose"
        ));
    }
    Ok((clip, report))
}

/// Reads the character alone.
pub fn read_character(
    file_name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    siblings: Siblings,
) -> Result<(Character, Report)> {
    let contents = read_contents(file_name, bytes, options, siblings, false)?;
    drop(contents.clip);
    Ok((Arc::unwrap_or_clone(contents.character), contents.report))
}

/// Reads every mesh of a glTF, GLB, FBX or OBJ file where the file has it, in metres with Y up, and without skin.
///
/// OBJ declares no units or axes, and is taken to be in metres with Y up.
pub fn read_prop(
    file_name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    siblings: Siblings,
) -> Result<(Appearance, Report)> {
    let mut attempt = || {
        let mut report = Report::default();
        let budget = Budget::for_file(bytes.len());
        let (_, read) = recognise(file_name, bytes, |row| row.read_prop)?;
        let (mut appearance, space) = read(Request::new(bytes, options, siblings, &budget), &mut report)?;
        ensure!(
            appearance.meshes.iter().any(|mesh| !mesh.triangles.is_empty()),
            "it has no mesh with faces"
        );
        let scale = options.meters_per_unit.unwrap_or(space.meters_per_unit) as f32;
        let turn = options.up.map_or(space.to_y_up, Axis::to_y_up);
        for mesh in &mut appearance.meshes {
            let is_sane = mesh
                .positions
                .iter()
                .all(|position| position.length() < limits::COORDINATE);
            ensure!(is_sane, "mesh `{}` has a vertex that is not a usable number", mesh.name);
            mesh.positions
                .iter_mut()
                .for_each(|position| *position = turn * *position * scale);
            mesh.normals.iter_mut().for_each(|normal| *normal = turn * *normal);
        }
        Ok((appearance, report))
    };
    attempt().map_err(|cause: Error| cause.within(file_name))
}

fn read_contents(
    file_name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    siblings: Siblings,
    wants_motion: bool,
) -> Result<Contents> {
    let mut attempt = || {
        let mut report = Report::default();
        let budget = &Budget::for_file(bytes.len());
        let request = Request {
            wants_motion,
            ..Request::new(bytes, options, siblings, budget)
        };
        let (format, read) = recognise(file_name, bytes, |row| row.read_rig)?;
        ensure!(
            format == Format::Bvh || options.positions.is_none(),
            "`positions` applies only to BVH files"
        );
        let raw = read(request, &mut report)?;
        raw.check_numbers()?;
        interpret::interpret(raw, options, report)
    };
    attempt().map_err(|cause| cause.within(file_name))
}

/// The text of a BVH, OBJ or bone map, with plain line feeds. A lone NUL is dropped, but a run of them is a hole in the
/// file, and is left for the parser to find.
pub(crate) fn plain_text(bytes: &[u8]) -> Cow<'_, str> {
    let mut text = kinegraph_text::decode(bytes);
    if text.contains('\0') {
        let pieces = text
            .split('\0')
            .map(|piece| if piece.is_empty() { "\0" } else { piece });
        text = pieces.collect::<String>().trim_end_matches('\0').to_owned().into();
    }
    kinegraph_text::with_line_feeds(text)
}
