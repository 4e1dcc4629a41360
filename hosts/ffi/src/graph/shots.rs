//! A graph as a list of beats.

use kinegraph_shot::{Shot, Supply, document, release_bridges};
use kinegraph_standard::locks;

use super::Graph;
use crate::edge::{Failure, Handle, OutText, Status, Text, guard};

#[unsafe(no_mangle)]
extern "C" fn kg_shot_read(graph: Handle<Graph>, out: OutText) -> Status {
    guard(|| {
        let graph = graph.get()?;
        let shot = Shot::read(&graph.state().file, &graph.engine.registry())?;
        out.json(&shot)
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_shot_write(graph: Handle<Graph>, shot: Text, out: OutText) -> Status {
    guard(|| {
        let mut shot: Shot = shot.json("shot")?;
        graph.get()?.change(|state, registry| {
            document::nodes(&state.file, registry)?;
            let supplies = shot.write(&mut state.file, registry);
            for Supply { node, value } in supplies.map_err(|error| Failure::argument(error.to_string()))? {
                state.supply(registry, &node, &Handle::numbered(value.unwrap_or(0)))?;
            }
            out.json(&shot)
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_shot_unlock(graph: Handle<Graph>, beat: Text) -> Status {
    guard(|| {
        let beat = beat.get("beat")?;
        graph.get()?.change(|state, registry| {
            release_bridges(&mut state.file, registry, beat)?;
            Ok(locks::unlock(&mut state.file, registry, beat).map(drop)?)
        })
    })
}
