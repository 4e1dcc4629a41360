//! Library: a file or a folder of clips, for Diffuse to draw on.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kinegraph_engine::{Context, NodeType, Params, Port, Result, ValueType, parameters};
use kinegraph_formats::{Contents, ReadOptions, decode_text, read};
use kinegraph_models::library::{caption_of, keeps_own_rig, prepared};
use kinegraph_motion::{Character, Clip, Creature};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::stored;
use crate::values::CLIP;

const TABLE: &str = "captions.csv";
const MAX_DEPTH: usize = 8;
/// A shorter take is a pose.
const MIN_SECONDS: f64 = 0.2;

pub(crate) static LIBRARY: ValueType = ValueType::serde::<Library>("library");

#[derive(Serialize, Deserialize)]
pub(crate) struct Library {
    /// Each clip's caption, and the clip as a stored value, so that only those in use are unpacked.
    pub clips: Vec<(String, ByteBuf)>,
    /// The stored character that performs them, if they need its own bones.
    pub performer: Option<ByteBuf>,
}

/// What one file holds.
#[derive(Default, Serialize, Deserialize)]
struct Takes {
    /// Each take's name and clip.
    clips: Vec<(String, ByteBuf)>,
    /// A creature's limbs in words.
    limbs: Option<String>,
    keeps_own_rig: bool,
}

impl Takes {
    fn add(&mut self, name: &str, clip: &Clip) -> Result<()> {
        self.keeps_own_rig |= keeps_own_rig(clip);
        let clip = prepared(clip).map_err(|why| format!("a library holds humanoids and creatures, but {why}"))?;
        self.limbs = clip.character.creature.as_ref().map(Creature::limb_counts);
        self.clips
            .push((name.into(), ByteBuf::from(stored::write_clip(&clip)?)));
        Ok(())
    }
}

parameters! {
    struct Settings {
        /// A file with any number of takes, or a folder of such files.
        path: Option<String>,
    }
}

pub(super) fn declare() -> NodeType {
    NodeType::typed(
        "Library",
        "Reads your own clips, so that Diffuse answers prompts from them.",
        run,
    )
    .input(Port::list(
        "clips",
        &CLIP,
        "More clips, each captioned by the name of its first beat.",
    ))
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
    let Some(top) = params.get::<Settings>()?.path.map(PathBuf::from) else {
        return Ok(Vec::new());
    };
    let mut files = Vec::new();
    let mut pending = vec![(top.clone(), 0)];
    while let Some((path, depth)) = pending.pop() {
        let is_clip = || {
            kinegraph_formats::Format::clip_extensions()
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
    let top = Path::new(settings.path.as_deref().unwrap_or_default());
    let files = files(context)?;
    let table = table(
        context,
        &if files == [top] {
            top.with_file_name(TABLE)
        } else {
            top.join(TABLE)
        },
    )?;
    let mut found = Vec::new();
    for (done, path) in (0..).zip(&files) {
        context.check_cancelled()?;
        context.progress("reading", done, files.len() as u64);
        match takes(context, path) {
            Ok(takes) => found.push((path, takes)),
            Err(why) if files.len() == 1 => return Err(why),
            Err(why) => context.warn(format!("{why}. It was left out")),
        }
    }
    let linked = context.inputs::<Clip>("clips")?;
    let names = linked
        .iter()
        .map(|clip| clip.beats.first().map_or("", |beat| &beat.name));
    // The extension keeps a dot in the name from being taken for one.
    let names = Vec::from_iter(names.map(|name| PathBuf::from(format!("{}.clip", name.replace(['/', '\\'], " ")))));
    for (clip, name) in linked.iter().zip(&names) {
        let mut takes = Takes::default();
        takes.add("", clip).map_err(|why| format!("`clips`: {why}"))?;
        found.push((name, takes));
    }
    let mut counts: BTreeMap<Option<String>, usize> = BTreeMap::new();
    for (_, takes) in &found {
        *counts.entry(takes.limbs.clone()).or_default() += takes.clips.len();
    }
    let limbs = counts.into_iter().rev().max_by_key(|it| it.1).and_then(|it| it.0);
    let mut performer = None;
    let mut clips = Vec::new();
    for (
        path,
        Takes {
            clips: takes,
            limbs: own,
            keeps_own_rig,
        },
    ) in found
    {
        if own != limbs {
            let [own, usual] = [&own, &limbs].map(|it| {
                it.as_ref()
                    .map_or("a humanoid".into(), |it| format!("a creature with {it}"))
            });
            context.warn(format!(
                "{} is of {own}, and most of the library is of {usual}. It was left out",
                path.display()
            ));
            continue;
        }
        if keeps_own_rig && performer.is_none() {
            let character: Arc<Character> = match names.iter().position(|name| name == path) {
                Some(at) => linked[at].character.clone(),
                None => open(context, path, &context.read(path)?, None)?.character,
            };
            performer = Some(stored::write_character(&character)?.into());
        }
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
    if settings.path.is_none() && clips.is_empty() {
        return Err("give it a `path`, or some `clips`".into());
    }
    if clips.is_empty() {
        return Err(format!("{} holds no clip of a humanoid or a creature", top.display()).into());
    }
    let mut captions = Vec::from_iter(clips.iter().map(|it| it.0.as_str()));
    captions.dedup();
    let more = if captions.len() > 30 { ", ..." } else { "" };
    context.note(format!(
        "{} clip{}: {}{more}",
        clips.len(),
        if clips.len() == 1 { "" } else { "s" },
        captions[..captions.len().min(30)].join(", ")
    ));
    context.output("library", Library { clips, performer })
}

fn open(context: &Context, path: &Path, bytes: &[u8], take: Option<&str>) -> Result<Contents> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let options = ReadOptions {
        take,
        ..ReadOptions::default()
    };
    Ok(read(&path.to_string_lossy(), bytes, &options, &mut |it| {
        context.read_within(folder, it)
    })?)
}

/// A file that has not changed is not read again.
fn takes(context: &Context, path: &Path) -> Result<Takes> {
    let bytes = context.read(path)?;
    let name = path.to_string_lossy();
    let open = |take: Option<&str>| open(context, path, &bytes, take);
    let pack = || {
        let mut takes = Takes::default();
        for (number, take) in (1..)
            .zip(open(None)?.report.takes)
            .filter(|(_, take)| take.seconds >= MIN_SECONDS)
        {
            let Some(clip) = open(Some(&format!("{number}")))?.clip else {
                continue;
            };
            takes.add(&take.name, &clip).map_err(|why| format!("{name}: {why}"))?;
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
    let bytes = match context.read(path) {
        Err(_) if !context.locate(path).exists() => return Ok(Vec::new()),
        bytes => bytes?,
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
