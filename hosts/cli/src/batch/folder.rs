//! A folder of clips as a table: a row for each, which sets an Import's path and names the outputs after it.

use std::fs;
use std::path::{Path, PathBuf};

use kinegraph_engine::{GraphFile, Kind, Registry, Result};

use super::columns::Outline;
use super::table::{Row, Table};

/// `import` is the node that reads each clip. It may be left out if the graph has only one Import.
pub fn table(
    folder: &Path,
    import: Option<&str>,
    (file, outline): (&GraphFile, &Outline),
    registry: &Registry,
    assignments: &[String],
) -> Result<Table> {
    let import = match (import, &outline.of_type("Import")[..]) {
        (None, &[only]) => only,
        (Some(name), all) if all.contains(&name) => name,
        (_, []) => return Err("the graph has no Import node to read the folder's clips with; add one".into()),
        (_, all) => {
            return Err(format!("name the Import that reads the clips with --import: {}", all.join(", ")).into());
        }
    };
    let clips = clips(folder)?;
    let sample = format!("{import}.path={}", toml_edit::Value::from(&*clips[0].to_string_lossy()));
    let graph = file.compile(registry, &[assignments, &[sample]].concat())?;
    let mut outputs = Vec::new();
    for (node, params) in graph.names().filter_map(|node| Some((node, graph.params(node)?))) {
        let files = params
            .node_type()
            .params
            .iter()
            .filter(|param| param.kind == Kind::OutputFile);
        outputs
            .extend(files.filter_map(|param| Some((format!("{node}.{}", param.name), params.path(&param.name).ok()?))));
    }
    let row = |number: usize, cells: Vec<String>| Row {
        number,
        width: cells.len(),
        cells: cells.into_iter().enumerate().collect(),
    };
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut stems = std::collections::HashMap::<String, usize>::new();
    clips
        .iter()
        .for_each(|clip| *stems.entry(stem(clip).to_lowercase()).or_default() += 1);
    let cells = |clip: &PathBuf| {
        let file_name = clip.file_name().unwrap_or_default().to_string_lossy();
        let name = if stems[&stem(clip).to_lowercase()] > 1 {
            file_name.replace('.', "_")
        } else {
            stem(clip)
        };
        let written = outputs.iter().map(|(_, path)| {
            let extension = path.extension().unwrap_or_default().to_string_lossy();
            path.with_file_name(format!("{}_{name}.{extension}", stem(path)))
                .to_string_lossy()
                .into_owned()
        });
        [file_name.to_string(), clip.to_string_lossy().into_owned()]
            .into_iter()
            .chain(written)
            .collect()
    };
    let headings = ["name".into(), format!("{import}.path")]
        .into_iter()
        .chain(outputs.iter().map(|it| it.0.clone()));
    Ok(Table {
        header: row(0, headings.collect()),
        rows: (1..)
            .zip(&clips)
            .map(|(number, clip)| row(number, cells(clip)))
            .collect(),
        delimiter: b',',
        warnings: Vec::new(),
    })
}

/// In order of name. Hidden files, such as macOS leaves beside each copy, are no clips.
fn clips(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(std::path::absolute(folder)?);
    let entries = entries.map_err(|error| format!("cannot read the folder {}: {error}", folder.display()))?;
    let extensions = [kinegraph_formats::Format::clip_extensions(), vec!["kgv"]].concat();
    let is_clip = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && path.is_file() && extensions.iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    let mut clips: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_clip).collect();
    clips.sort();
    match clips.is_empty() {
        true => Err(format!("{} holds no .{} file", folder.display(), extensions.join(", .")).into()),
        false => Ok(clips),
    }
}
