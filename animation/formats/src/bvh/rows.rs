//! The MOTION section.

use kinegraph_motion::Transform;

use super::cursor::{Cursor, parse_number};
use super::hierarchy::Hierarchy;
use super::plain;
use crate::error::{Result, ensure, error};
use crate::read::Request;
use crate::{Report, dropouts, limits, rate};

/// Exporters count with or without the first and last frames, so a count this far out says nothing is missing.
const MISCOUNT_FRAMES: usize = 2;

/// The frame rate and every pose, with position channels in place of offsets. `None` if there are no frames.
pub(super) fn parse(
    cursor: &mut Cursor,
    hierarchy: &Hierarchy,
    request: &Request,
    report: &mut Report,
) -> Result<Option<(f64, Vec<Transform>)>> {
    if cursor.rest.trim().is_empty() {
        return Ok(None);
    }
    let joints = hierarchy.channels.len();
    cursor.expect("Frames")?;
    cursor.accept(":");
    let declared = cursor.count()?;
    limits::check_frames(declared, joints).map_err(|cause| cursor.error(cause))?;
    let fps = frame_rate(cursor)?;

    // The text says how many frames there are, so no memory is set aside on the header's word.
    let held = plain::count_words(cursor.rest)
        .checked_div(hierarchy.columns.len())
        .unwrap_or(0);
    request.budget.spend_poses(held, joints)?;
    let mut locals = limits::pose_buffer(held, joints)?;
    locals.resize(held * joints, Transform::IDENTITY);
    let mut leftover = 0;
    if !plain::read_rows(cursor.rest, hierarchy, &mut locals) {
        locals.clear();
        leftover = read_rows(cursor, hierarchy, &mut locals, report)?;
        dropouts::bridge(&hierarchy.skeleton, &mut locals, fps, report)?;
    }
    let frames = locals.len() / joints;
    ensure!(
        frames > 0 || declared == 0,
        "it declares {declared} frames but holds none; it may have been cut short"
    );
    let rest = if leftover > 0 { " and part of another" } else { "" };
    let count = format!("it declares {declared} frames but holds {frames}{rest}");
    // A character needs only the skeleton.
    ensure!(
        declared <= frames + MISCOUNT_FRAMES || !request.wants_motion,
        "{count}, so it was cut short. Copy or export it again. To take the frames that are there, set `Frames` to \
         {frames} in the file"
    );
    if leftover > 0 || frames.abs_diff(declared) > MISCOUNT_FRAMES {
        report.warn(format!("{count}; read those {frames}"));
    } else if frames != declared {
        report.note(format!("{count}; read those {frames}"));
    }
    Ok((frames > 0).then_some((fps, locals)))
}

fn frame_rate(cursor: &mut Cursor) -> Result<f64> {
    cursor.expect("Frame")?;
    cursor.expect("Time")?;
    cursor.accept(":");
    let written = cursor.clone().word().to_ascii_lowercase();
    let seconds = cursor.number()?;
    if !rate::RANGE.contains(&(1.0 / seconds)) {
        return Err(cursor.error(format!(
            "`Frame Time` is {seconds}; it should be seconds a frame, such as 0.033333"
        )));
    }
    let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
    // Trailing zeros are often padding after the rounding, as in 0.033300.
    let decimals = mantissa
        .split_once(['.', ','])
        .map_or(0, |(_, digits)| digits.trim_end_matches('0').len());
    let last_digit = 10f64.powf(exponent.parse().unwrap_or(0.0) - decimals as f64);
    Ok(rate::from_frame_time(seconds, last_digit.max(seconds * 1e-6)))
}

/// Returns how many values follow the last whole row. A row may run over several lines but must end with one.
fn read_rows(
    cursor: &Cursor,
    hierarchy: &Hierarchy,
    locals: &mut Vec<Transform>,
    report: &mut Report,
) -> Result<usize> {
    let rest = hierarchy.skeleton.rest_local();
    let width = hierarchy.columns.len();
    let mut row = Vec::with_capacity(width);
    let mut row_line = cursor.line;
    let mut lines = (cursor.line..).zip(cursor.rest.trim_end().lines()).peekable();
    while let Some((line, text)) = lines.next() {
        let frame = locals.len() / rest.len();
        let before = row.len();
        row_line = if before == 0 { line } else { row_line };
        let mut words = text.split_whitespace().flat_map(unglued).peekable();
        while let Some(word) = words.next() {
            let Some(&(joint, _)) = hierarchy.columns.get(row.len()) else {
                let found = if before > 0 { before } else { width + 1 + words.count() };
                return Err(error!(
                    "line {row_line}: frame {frame} has {found} values, but there are {width} channels"
                ));
            };
            match parse_number(word) {
                Some(value) => row.push(value as f32),
                None if is_dropout(word) => row.push(f32::NAN),
                // A file cut short may end in half a number.
                None if words.peek().is_none() && lines.peek().is_none() && word.ends_with(['-', '.', 'e', 'E']) => {
                    return Ok(row.len() + 1);
                }
                None => {
                    let number = format!(
                        "a number for `{}` at frame {frame}",
                        hierarchy.skeleton.joints[joint].name
                    );
                    return Err(Cursor { rest: "", line }.unexpected(word, &number));
                }
            }
        }
        if row.len() == width && width > 0 {
            limits::check_frames(frame + 1, rest.len())?;
            locals.extend_from_slice(&rest);
            apply_row(hierarchy, &row, &mut locals[frame * rest.len()..], report);
            row.clear();
        }
    }
    Ok(row.len())
}

/// Columns of a fixed width leave no space before the minus sign of a long number.
fn unglued(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_join = |three: &[u8]| three[0].is_ascii_digit() && three[1] == b'-' && three[2].is_ascii_digit();
        let number;
        (number, word) = word.split_at(
            word.as_bytes()
                .windows(3)
                .position(is_join)
                .map_or(word.len(), |at| at + 1),
        );
        Some(number).filter(|number| !number.is_empty())
    })
}

/// How C libraries print what is not a number.
fn is_dropout(word: &str) -> bool {
    let word = word.trim_start_matches(['-', '+']).to_ascii_lowercase();
    ["nan", "1.#ind", "1.#qnan"].iter().any(|start| word.starts_with(start))
}

fn apply_row(hierarchy: &Hierarchy, row: &[f32], pose: &mut [Transform], report: &mut Report) {
    for (&(joint, channel), &value) in hierarchy.columns.iter().zip(row) {
        if !channel.apply(value, &mut pose[joint]) {
            report.warn("its scale channels were left out");
        }
    }
}
