//! Wavefront OBJ with its MTL file. ufbx reads both.

use std::fmt::Write;

use kinegraph_motion::Appearance;

use crate::error::{Result, ensure, error};
use crate::siblings::Folder;
use crate::{Report, fbx, limits, text};

pub(crate) fn read(bytes: &[u8], folder: &mut Folder, report: &mut Report) -> Result<Appearance> {
    limits::check_memory(3 * bytes.len())?;
    let (text, library) = checked(&text::decode(bytes))?;
    let materials = library.and_then(|name| {
        folder.read(&name).map_err(|why| report.warn(format!("{why}; it is drawn without materials"))).ok()
    });
    let materials = text::decode(materials.as_deref().unwrap_or_default());
    let options = ufbx::LoadOpts {
        obj_mtl_data: materials.as_bytes().into(),
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        ..fbx::load_options(ufbx::FileFormat::Obj, folder.budget)
    };
    let file = ufbx::load_memory(text.as_bytes(), options).map_err(|cause| {
        fbx::explain(&cause, folder.budget, |reason| error!("it is not valid OBJ ({reason}); export it again"))
    })?;
    fbx::static_appearance(&file, folder, report)
}

/// The text with its keywords in lower case, and the name of its MTL file. ufbx gives no line for a fault, so the
/// usual ones are found here.
fn checked(text: &str) -> Result<(String, Option<String>)> {
    let (mut plain, mut library, mut vertices, mut highest) = (String::new(), None, 0, (0, 0));
    for (number, line) in (1..).zip(text.lines()) {
        let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let keyword = keyword.to_ascii_lowercase();
        let words = || rest.split('#').next().unwrap_or_default().split_whitespace().filter(|word| *word != "\\");
        match keyword.as_str() {
            "mtllib" => library = library.or(Some(rest.trim().to_owned())),
            "v" => {
                let numbers = words().take(3).filter(|word| word.parse::<f32>().is_ok_and(f32::is_finite)).count();
                ensure!(numbers == 3 || rest.ends_with('\\'), "line {number}: a vertex needs three finite numbers");
                vertices += 1;
                limits::check_vertices(vertices as usize)?;
            }
            "f" => {
                for word in words() {
                    let index = word.split('/').next().and_then(|index| index.parse::<i64>().ok());
                    let index = index.filter(|&index| index != 0 && index >= -vertices);
                    let index =
                        index.ok_or_else(|| error!("line {number}: `{word}` is no vertex; they count from 1"))?;
                    highest = highest.max((index, number));
                }
            }
            _ => {}
        }
        _ = writeln!(plain, "{keyword} {rest}");
    }
    let (index, number) = highest;
    ensure!(index <= vertices, "line {number}: there is no vertex {index}, only {vertices}; the file may be cut short");
    Ok((plain, library))
}
