//! Giving a beat a new seed.

use std::collections::HashSet;

use kinegraph_engine::{GraphFile, Params, Registry, Result};

use super::params_if;

/// What [`reroll`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rerolled {
    /// The seed that the node now has.
    pub seed: i64,
    /// A locked beat that comes `after` this one, which this one's `before` now names.
    pub follower: Option<String>,
}

/// Writes the next seed that no node of the graph has. It refuses a locked beat, and leads into a locked follower.
pub fn reroll(file: &mut GraphFile, registry: &Registry, node: &str) -> Result<Rerolled> {
    let graph = file.compile(registry, &[])?;
    let params = params_if(&graph, node, "be re-rolled", |params| params.integer("seed").is_ok())?;
    if params.is_locked() {
        return Err(format!("`{node}` is locked, so it cannot be re-rolled; unlock it first").into());
    }
    if params.path("noise").is_ok() {
        return Err(format!("`{node}` takes its noise from a file, so a seed changes nothing; remove `noise`").into());
    }
    // Two beats with one prompt and one seed would be the same performance.
    let taken: HashSet<i64> = graph
        .names()
        .filter_map(|name| graph.params(name)?.integer("seed").ok())
        .collect();
    let declared = params
        .node_type()
        .params
        .iter()
        .find(|param| param.name == "seed")
        .and_then(|param| param.range);
    let (least, most) = declared.map_or((0, i64::MAX), |(least, most)| {
        (least.max(0.0).ceil() as i64, most as i64)
    });
    let old = params.integer("seed")?;
    let seed = (old..=most).chain(least..old).find(|seed| !taken.contains(seed));
    let seed = seed.ok_or_else(|| format!("every seed that `{node}` allows is in use"))?;
    file.set(node, "seed", seed)?;

    let follows =
        |name: &&str| graph.params(name).is_some_and(Params::is_locked) && graph.links(name, "after") == [node];
    let follower = graph
        .names()
        .find(follows)
        .filter(|_| graph.links(node, "before").is_empty());
    if let Some(follower) = follower {
        file.set(node, "before", follower)?;
    }
    Ok(Rerolled {
        seed,
        follower: follower.map(Into::into),
    })
}
