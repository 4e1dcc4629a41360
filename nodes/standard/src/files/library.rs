//! Library: a file or a folder of clips, for Diffuse to draw on.

use std::fs;
use std::path::{Path, PathBuf};

use kinegraph_engine::{Context, NodeType, Params, Result, ValueType, parameters};
use kinegraph_formats::{ReadOptions, decode_text, read};
use kinegraph_models::library::{caption_of, prepared};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::stored;

const EXTENSIONS: [&str; 7] = ["bvh", "fbx", "glb", "gltf", "npz", "vrm", "vrma"];
const TABLE: &str = "captions.csv";
const MAX_DEPTH: usize = 8;
/// A shorter take is a pose.
const MIN_SECONDS: f64 = 0.2;

pub(crate) static LIBRARY: ValueType = ValueType::serde::<Library>("library");

/// Each clip's caption, and the clip as a stored value, so that only those in use are unpacked.
#[derive(Serialize, Deserialize)]
pub(crate) struct Library(pub Vec<(String, ByteBuf)>);

parameters! {
    struct Settings {
        /// A file with any number of takes, or a folder of such files.
        path: String,
    }
}

pub(super) fn declare() -> NodeType {
    NodeType::typed(
        "Library",
        "Reads your own clips, so that Diffuse answers prompts from them.",
        run,
    )
    .fingerprint(|params| {
        Ok(format!(
            "files {}",
            &blake3::hash(format!("{:?}", files(params)?).as_bytes()).to_hex()[..12]
        ))
    })
    .side_files(|params| files(params).unwrap_or_default())
    .output("library", &LIBRARY, "For Diffuse.")
}

/// Relative to the graph, in order of name.
fn files(params: &Params) -> Result<Vec<PathBuf>> {
    let top = PathBuf::from(params.get::<Settings>()?.path);
    let mut files = Vec::new();
    let mut pending = vec![(top.clone(), 0)];
    while let Some((path, depth)) = pending.pop() {
        let is_clip = || {
            EXTENSIONS
                .iter()
                .any(|it| path.extension().unwrap_or_default().eq_ignore_ascii_case(it))
        };
        match fs::read_dir(params.locate(&path)) {
            Ok(entries) => {
                let names = entries.flatten().map(|entry| entry.file_name());
                let shown = names.filter(|name| depth < MAX_DEPTH && !name.as_encoded_bytes().starts_with(b"."));
                pending.extend(shown.map(|name| (path.join(name), depth + 1)));
            }
            Err(_) if path == top || is_clip() => files.push(path),
            Err(_) => {}
        }
    }
    files.sort();
    Ok(files)
}

fn run(context: &Context, settings: Settings) -> Result<()> {
    let top = Path::new(&settings.path);
    let files = files(context)?;
    let table = table(
        context,
        &if files == [top] {
            top.with_file_name(TABLE)
        } else {
            top.join(TABLE)
        },
    )?;
    let mut clips = Vec::new();
    for (done, path) in (0..).zip(&files) {
        context.check_cancelled()?;
        context.progress("reading", done, files.len() as u64);
        let takes = match takes(context, path) {
            Ok(takes) => takes,
            Err(why) if files.len() == 1 => return Err(why),
            Err(why) => {
                context.warn(format!("{why}. It was left out"));
                continue;
            }
        };
        let [name, stem] = [path.file_name(), path.file_stem()].map(|it| it.unwrap_or_default().to_string_lossy());
        let has_several = takes.len() > 1;
        for (take, clip) in takes {
            let listed = |key: &str| {
                table
                    .iter()
                    .find(|(own, _)| own.eq_ignore_ascii_case(key))
                    .map(|it| it.1.clone())
            };
            let own = Some(caption_of(&take)).filter(|it| has_several && !it.is_empty());
            let caption = listed(&take)
                .or(listed(&name))
                .or(listed(&stem))
                .or(own)
                .unwrap_or_else(|| caption_of(&stem));
            if caption.is_empty() {
                context.warn(format!(
                    "{}: its name has no words, so no prompt will find it. Caption it in {TABLE}",
                    path.display()
                ));
            }
            clips.push((caption, clip));
        }
    }
    if clips.is_empty() {
        return Err(format!("{} holds no humanoid clip", top.display()).into());
    }
    let mut captions = Vec::from_iter(clips.iter().map(|it| it.0.as_str()));
    captions.dedup();
    let more = if captions.len() > 12 { ", ..." } else { "" };
    context.note(format!(
        "{} clips: {}{more}",
        clips.len(),
        captions[..captions.len().min(12)].join(", ")
    ));
    context.output("library", Library(clips))
}

/// Each take's name and clip. A file that has not changed is not read again.
fn takes(context: &Context, path: &Path) -> Result<Vec<(String, ByteBuf)>> {
    let bytes = context.read(path)?;
    let name = path.to_string_lossy();
    let folder = path.parent().unwrap_or(Path::new(""));
    let open = |take: Option<&str>| {
        read(
            &name,
            &bytes,
            &ReadOptions {
                take,
                ..ReadOptions::default()
            },
            &mut |it| context.read_within(folder, it),
        )
    };
    let pack = || {
        let mut takes = Vec::new();
        for (number, take) in (1..)
            .zip(open(None)?.report.takes)
            .filter(|(_, take)| take.seconds >= MIN_SECONDS)
        {
            let Some(clip) = open(Some(&format!("{number}")))?.clip else {
                continue;
            };
            let clip = prepared(&clip).map_err(|why| format!("{name}: a library holds only humanoids, and {why}"))?;
            takes.push((take.name, ByteBuf::from(stored::write_clip(&clip)?)));
        }
        let mut packed = Vec::new();
        ciborium::into_writer(&takes, &mut packed)?;
        Ok(packed)
    };
    // A glTF's keys lie in another file, which must be read to be tracked.
    let packed = match name.to_lowercase().ends_with(".gltf") {
        true => pack()?,
        false => context.remember(blake3::hash(&bytes).as_bytes(), pack)?,
    };
    Ok(ciborium::from_reader(&packed[..])?)
}

/// Rows of a file's or a take's name, and its caption.
fn table(context: &Context, path: &Path) -> Result<Vec<(String, String)>> {
    let Ok(bytes) = context.read(path) else {
        return Ok(Vec::new());
    };
    let text = decode_text(&bytes);
    let delimiter = text.bytes().find(|it| b",;\t".contains(it)).unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new();
    let rows = reader
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let rows: Vec<csv::StringRecord> = rows
        .into_records()
        .collect::<std::result::Result<_, _>>()
        .map_err(|why| format!("{}: {why}", path.display()))?;
    let pair = |row: &csv::StringRecord| {
        Some((
            row.get(0)?.into(),
            row.get(1).filter(|it| !it.is_empty())?.to_lowercase(),
        ))
    };
    Ok(rows.iter().filter_map(pair).collect())
}
