//! Foreseeing the files of a split Export, which are named after beats, without generating or solving anything.

use std::collections::HashSet;
use std::path::PathBuf;

use kinegraph_engine::{Cache, Graph, MayRun, Request, Result, evaluate};
use kinegraph_motion::Clip;

use crate::files::beat_path;
use crate::generate::Prompt;

/// Stitches of stitches can name a source more often than any clip could hold it.
const MOST_STEPS: usize = 1_000_000;

/// The files that a graph's Exports would write for `split`, each with its node's name. Only prompts and sources are
/// evaluated, so a beat that is trimmed away counts, and one that a Loop repeats or a custom node adds does not.
pub fn split_files<'a>(graph: &'a Graph, cache: &Cache) -> Result<Vec<(&'a str, PathBuf)>> {
    let mut files = Vec::new();
    for node in graph.needed(&[])? {
        let Some(params) = graph.params(node).filter(|it| it.node_type().name == "Export") else {
            continue;
        };
        if !params.flag("split")? {
            continue;
        }
        let targets = &namers(graph, node);
        let request = Request {
            targets,
            keep_values: true,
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
                files.push((node, params.locate(beat_path(params.path("path")?, name, &mut taken))));
            }
        }
    }
    Ok(files)
}

/// The prompts and source clips whose names reach `node` as beats, in order.
fn namers(graph: &Graph, node: &str) -> Vec<String> {
    let mut pending = vec![node];
    let mut namers = Vec::new();
    for _ in 0..MOST_STEPS {
        let Some(node) = pending.pop() else { break };
        let links = ["prompt", "clip", "clips"].map(|port| graph.links(node, port)).concat();
        match links.is_empty() || graph.params(node).is_some_and(|params| params.is_locked()) {
            true => namers.push(node.into()),
            false => pending.extend(links.into_iter().rev()),
        }
    }
    namers
}
