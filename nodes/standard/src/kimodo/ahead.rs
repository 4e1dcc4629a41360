//! Encoding the prompts of many graphs together. Diffuse's own hook would make a pass over Llama for each graph.

use std::collections::BTreeMap;

use kinegraph_engine::{Cache, Graph, MayRun, Params, Request, Result, evaluate};
use kinegraph_models::kimodo::Options;
use kinegraph_models::kimodo::embeddings::{encode, saved_path};
use kinegraph_models::{Monitor, hub};

use super::saved::{self, wanted};

/// A pass holds each prompt's states, about 0.4 MB, and keeps nothing if it is interrupted.
const MAX_PROMPTS_A_PASS: usize = 256;

/// By encoder, backend and text.
type Pending = BTreeMap<[String; 3], Params>;

/// Caches the embeddings that Kimodo will need to evaluate these graphs. It only saves time: a node meets any fault
/// again, and reports it.
pub fn encode_prompts(graphs: impl IntoIterator<Item = Graph>, cache: &Cache, monitor: &dyn Monitor) {
    let mut pending = Pending::new();
    for graph in graphs.into_iter().take_while(|_| !monitor.is_cancelled()) {
        gather(&graph, cache, &mut pending).ok();
        if pending.len() >= MAX_PROMPTS_A_PASS {
            pass(&std::mem::take(&mut pending), cache, monitor).ok();
        }
    }
    pass(&pending, cache, monitor).ok();
}

fn gather(graph: &Graph, cache: &Cache, pending: &mut Pending) -> Result<()> {
    for node in graph.needed(&[])? {
        let Some((params, text)) = saved::prompt_of(graph, node) else {
            continue;
        };
        let options = Options::of(params)?;
        let needs_none = params.is_locked() || options.ignores_text() || params.locate(saved_path(&text)).is_file();
        if !needs_none && wanted(params, &text, cache)?.cached().is_none() && !is_done(graph, node, cache)? {
            pending.insert(
                [options.encoder.name(), options.backend.to_string(), text],
                params.clone(),
            );
        }
    }
    Ok(())
}

fn is_done(graph: &Graph, node: &str, cache: &Cache) -> Result<bool> {
    let request = Request {
        targets: &[node.into()],
        may_run: MayRun::Nothing,
        ..Request::default()
    };
    Ok(evaluate(graph, cache, &request)?.succeeded())
}

fn pass(pending: &Pending, cache: &Cache, monitor: &dyn Monitor) -> Result<()> {
    let mut all = Vec::new();
    for ([.., text], params) in pending {
        // Both downloads come under one consent, and before the encoder is identified by its files.
        let options = Options::of(params)?;
        let repositories = [options.source.repositories(), options.encoder.repositories()];
        if hub::obtain(&repositories.concat(), monitor).is_err() {
            break;
        }
        all.push(wanted(params, text, cache)?);
    }
    encode(&all, monitor)
}
