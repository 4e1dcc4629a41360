//! Wavefront OBJ with its MTL file. ufbx reads both.

use std::borrow::Cow;
use std::fmt::Write;

use kinegraph_motion::Appearance;

use crate::error::{Result, ensure, error};
use crate::raw::Space;
use crate::read::{Request, plain_text};
use crate::{Report, fbx, limits};

/// OBJ declares no units or axes, and is taken to be in ours.
pub(crate) fn read_prop(request: Request, report: &mut Report) -> Result<(Appearance, Space)> {
    let bytes = request.bytes;
    let mut folder = request.folder;
    limits::check_memory(3 * bytes.len())?;
    let (text, library) = checked(&plain_text(bytes))?;
    let materials = library.and_then(|name| {
        folder
            .read(&name)
            .map_err(|why| report.warn(format!("{why}; it is drawn without materials")))
            .ok()
    });
    let materials = plain_text(materials.as_deref().unwrap_or_default());
    let options = ufbx::LoadOpts {
        obj_mtl_data: materials.as_bytes().into(),
        // To ufbx, a face without texture coordinates among faces with them has a bad index.
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        ..fbx::load_options(ufbx::FileFormat::Obj, folder.budget)
    };
    let file = ufbx::load_memory(text.as_bytes(), options).map_err(|cause| {
        fbx::explain(&cause, folder.budget, |reason| {
            error!("it is not valid OBJ ({reason}); export it again")
        })
    })?;
    Ok((fbx::static_appearance(&file, &mut folder, report)?, Space::OURS))
}

/// The text with its keywords in lower case, and the name of its MTL file. ufbx gives no line for a fault, so the
/// usual ones are found here.
fn checked(text: &str) -> Result<(String, Option<String>)> {
    const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];
    let mut plain = String::new();
    let mut library = None;
    let mut counts = [0; 3];
    let mut highest = [(0, 0); 3];
    for (number, line) in statements(text) {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let keyword = keyword.to_ascii_lowercase();
        let words = || rest.split('#').next().unwrap_or_default().split_whitespace();
        match keyword.as_str() {
            "mtllib" => library = library.or(Some(rest.trim().to_owned())),
            "v" => {
                let numbers = words()
                    .take(3)
                    .filter(|word| word.parse::<f32>().is_ok_and(f32::is_finite))
                    .count();
                ensure!(numbers == 3, "line {number}: a vertex needs three finite numbers");
                counts[0] += 1;
                limits::check_vertices(counts[0] as usize)?;
            }
            "vt" => counts[1] += 1,
            "vn" => counts[2] += 1,
            "f" => {
                for word in words() {
                    for (kind, index) in (0..3)
                        .zip(word.split('/'))
                        .filter(|&(kind, it)| kind == 0 || !it.is_empty())
                    {
                        let index = index
                            .parse::<i64>()
                            .ok()
                            .filter(|&index| index != 0 && index >= -counts[kind]);
                        let wrong = || error!("line {number}: `{word}` is no {}; they count from 1", KINDS[kind]);
                        highest[kind] = highest[kind].max((index.ok_or_else(wrong)?, number));
                    }
                }
            }
            _ => {}
        }
        _ = writeln!(plain, "{keyword} {rest}");
    }
    for ((kind, count), (index, number)) in KINDS.into_iter().zip(counts).zip(highest) {
        ensure!(
            index <= count,
            "line {number}: there is no {kind} {index}, only {count}; the file may be cut short"
        );
    }
    Ok((plain, library))
}

/// Each line with its number, joined to the next if it ends in a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines());
    std::iter::from_fn(move || {
        let (number, mut statement) = lines
            .next()
            .map(|(number, line)| (number, Cow::from(line.trim_end())))?;
        while statement.ends_with('\\') && !statement.starts_with('#') {
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(_, line)| line.trim_end())]);
        }
        Some((number, statement))
    })
}
