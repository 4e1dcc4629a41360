//! Locking, unlocking and re-rolling.

use kinegraph_engine::{MayRun, Request};
use kinegraph_standard::locks;

use super::Graph;
use crate::edge::{Handle, Out, Status, Text, guard};

#[unsafe(no_mangle)]
extern "C" fn kg_graph_lock(graph: Handle<Graph>, node: Text, generate: bool) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let node = node.get("node")?;
        let request = Request {
            may_run: if generate { MayRun::All } else { MayRun::Nothing },
            ..Request::default()
        };
        let cache = &graph.engine.cache;
        graph.change(|state, registry| {
            // A session records what it last showed only when it ends.
            super::lock(&graph.warm).forget();
            Ok(locks::lock(&mut state.file, registry, cache, node, &[], &request).map(drop)?)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_unlock(graph: Handle<Graph>, node: Text) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let node = node.get("node")?;
        graph.change(|state, registry| Ok(locks::unlock(&mut state.file, registry, node).map(drop)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_graph_reroll(graph: Handle<Graph>, node: Text, seed: Out<i64>) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let node = node.get("node")?;
        graph.change(|state, registry| seed.set(locks::reroll(&mut state.file, registry, node)?.seed))
    })
}
