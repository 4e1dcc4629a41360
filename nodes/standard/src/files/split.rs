//! The files of a split Export: naming them after beats, finding those of former beats, and foreseeing them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use kinegraph_engine::{Cache, Graph, MayRun, Params, Request, Result, evaluate, read_input};
use kinegraph_formats::stamp::{self, Role};
use kinegraph_motion::Clip;

use super::export;
use crate::generate::Prompt;

/// Leaves room for the rest of the file's name within every file system's limit.
const MAX_NAME_BYTES: usize = 60;

/// Stitches of stitches can name a source more often than any clip could hold it.
const MAX_STEPS: usize = 1_000_000;

/// A beat's name is free text, so only its letters and digits are used. `taken` ignores case, as many disks do.
pub(super) fn beat_path(sequence: &Path, beat: &str, taken: &mut HashSet<String>) -> PathBuf {
    let words: Vec<_> = beat
        .split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|it| !it.is_empty())
        .collect();
    let words = if words.is_empty() {
        "beat".into()
    } else {
        words.join("_")
    };
    let words = &words[..words.floor_char_boundary(MAX_NAME_BYTES)];
    let mut name = words.to_owned();
    let mut copy = 1;
    while !taken.insert(name.to_lowercase()) {
        copy += 1;
        name = format!("{words}_{copy}");
    }
    let mut file_name = sequence.file_stem().unwrap_or_default().to_owned();
    file_name.push(format!("_{name}."));
    file_name.push(sequence.extension().unwrap_or_default());
    sequence.with_file_name(file_name)
}

/// What the stamp of a beat's file says that it is.
pub(super) fn role(sequence: &Path, beat: &Path) -> Role {
    let [main, name] = [sequence, beat].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    Role::beside(&main, &name)
}

/// The files beside `sequence` that are named like its beats but are not among `current`. Those that Kinegraph wrote as
/// something else, such as another export or a beat that the user then copied, are left out.
pub(super) fn leftovers(params: &Params, sequence: &Path, current: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let is_leftover = |path: &PathBuf| {
        let bytes = read_input(&params.locate(path), None);
        bytes.is_ok_and(|bytes| stamp::verify(&bytes).is_none_or(|found| found == role(sequence, path)))
    };
    let mut paths: Vec<PathBuf> = fs::read_dir(params.locate(sequence).with_file_name("."))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| sequence.with_file_name(entry.file_name()))
        .filter(|path| is_named_like_a_beat(sequence, path) && !current.contains(path))
        .filter(is_leftover)
        .collect();
    paths.sort();
    paths
}

fn is_named_like_a_beat(sequence: &Path, path: &Path) -> bool {
    let [main, name] = [sequence, path].map(|path| path.file_stem().unwrap_or_default().to_string_lossy());
    let beat = name.strip_prefix(&*main).and_then(|rest| rest.strip_prefix('_'));
    let is_spelt_as_ours = |beat: &str| beat.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    path.extension() == sequence.extension() && beat.is_some_and(is_spelt_as_ours)
}

/// The files that a graph's Exports would write for `split`, each with its node's name. Only prompts and sources are
/// evaluated, so a beat that is trimmed away counts, and one that a Loop repeats or a custom node adds does not.
pub fn split_files<'a>(graph: &'a Graph, cache: &Cache) -> Result<Vec<(&'a str, PathBuf)>> {
    let mut files = Vec::new();
    for node in graph.needed(&[])? {
        let Some(params) = graph.params(node).filter(|it| it.node_type().name == export::NAME) else {
            continue;
        };
        let settings: export::Settings = params.get()?;
        if !settings.split {
            continue;
        }
        let targets = &namers(graph, node);
        let request = Request {
            targets,
            keep_values: true,
            unseen: true,
            may_run: MayRun::NoExternal,
            ..Request::default()
        };
        let evaluation = evaluate(graph, cache, &request)?;
        let mut taken = HashSet::new();
        for namer in targets {
            let clip = evaluation.value::<Clip>(namer);
            let prompt = evaluation.value::<Prompt>(namer);
            let beats = clip.iter().flat_map(|clip| &clip.beats).map(|beat| &beat.name);
            for name in beats.chain(prompt.as_ref().map(|prompt| &prompt.name)) {
                files.push((node, params.locate(beat_path(&settings.path, name, &mut taken))));
            }
        }
    }
    Ok(files)
}

/// The prompts and source clips whose names reach `node` as beats, in order.
fn namers(graph: &Graph, node: &str) -> Vec<String> {
    let mut pending = vec![node];
    let mut namers = Vec::new();
    for _ in 0..MAX_STEPS {
        let Some(node) = pending.pop() else { break };
        let links = ["prompt", "clip", "clips"].map(|port| graph.links(node, port)).concat();
        match links.is_empty() || graph.params(node).is_some_and(|params| params.is_locked()) {
            true => namers.push(node.into()),
            false => pending.extend(links.into_iter().rev()),
        }
    }
    namers
}
