//! Embeddings that are saved beside a graph, so that it runs where there is no Llama.

use std::path::PathBuf;

use kinegraph_engine::{Cache, Graph, Params, Result, write_atomically};
use kinegraph_models::kimodo::embeddings::{Wanted, encode, saved_path};
use kinegraph_models::kimodo::{Options, sanitise};
use kinegraph_models::{Monitor, provider_of};

/// The node's parameters and its sanitised text, if it gives Kimodo a prompt that has no `embedding`.
pub(super) fn prompt_of<'a>(graph: &'a Graph, node: &str) -> Option<(&'a Params, String)> {
    let params = graph.params(node).filter(|params| {
        params.node_type().name == "Diffuse" && provider_of(params).is_ok_and(|it| it.name() == "Kimodo")
    })?;
    let prompt = graph
        .links(node, "prompt")
        .into_iter()
        .find_map(|prompt| graph.params(prompt))?;
    let text = sanitise(prompt.text("text").ok()?);
    (prompt.path("embedding").is_err() && !text.is_empty()).then_some((params, text))
}

pub(super) fn wanted<'a>(params: &'a Params, text: &str, cache: &'a Cache) -> Result<Wanted<'a>> {
    Wanted::new(
        &Options::of(params)?,
        text.into(),
        Box::new(|key, value| params.remember(cache, key, || value)),
    )
}

/// Saves the embedding of each prompt that Kimodo gets, unless it has one already, in the folder `embeddings` beside
/// the graph. Diffuse finds them there. Gives every file, with whether it is new.
pub fn save_embeddings(graph: &Graph, cache: &Cache, monitor: &dyn Monitor) -> Result<Vec<(PathBuf, bool)>> {
    let mut files = Vec::<(PathBuf, bool)>::new();
    let mut wanted = Vec::new();
    for node in graph.names() {
        let Some((params, text)) = prompt_of(graph, node) else {
            continue;
        };
        let file = params.locate(saved_path(&text));
        if files.iter().all(|(other, _)| *other != file) {
            let is_new = !file.is_file();
            if is_new {
                graph.check_write(&file)?;
                wanted.push(self::wanted(params, &text, cache)?);
            }
            files.push((file, is_new));
        }
    }
    encode(&wanted, monitor)?;
    for ((file, _), one) in files.iter().filter(|(_, is_new)| *is_new).zip(&wanted) {
        let bytes = one.cached().ok_or("the cache lost an embedding. Run this again")?;
        write_atomically(file, &bytes)?;
    }
    Ok(files)
}
