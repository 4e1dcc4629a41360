//! Giving a beat a new seed.

use std::collections::HashSet;

use kinegraph_engine::{Graph, GraphFile, Params, Registry, Result};

use super::params_if;

/// What [`reroll`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rerolled {
    /// The seed that the node now has.
    pub seed: i64,
    /// The next locked beat, if the beat before it has just been given a `before` that leads there.
    pub follower: Option<String>,
}

/// Writes the next seed that no node of the graph has. It refuses a locked beat, and leads into a locked follower.
pub fn reroll(file: &mut GraphFile, registry: &Registry, node: &str) -> Result<Rerolled> {
    super::refuse_in_group(file, node)?;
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

    let mut follower = None;
    for (beat, locked) in open_ends(&graph, node) {
        file.set(beat, "before", as_stitched(&graph, locked))?;
        follower = follower.or(Some(locked.into()));
    }
    Ok(Rerolled { seed, follower })
}

/// Each beat that changes with `node`, has no `before`, and is followed by a locked beat; with that locked beat.
fn open_ends<'a>(graph: &'a Graph, node: &'a str) -> Vec<(&'a str, &'a str)> {
    let follows = |next: &str, beat: &str| {
        let after = graph.links(next, "after").pop().map(|link| graph.first_maker(link));
        // A guided beat may go on from a Stitch of all the beats before it.
        let last = after.and_then(|after| graph.links(after, "clips").pop());
        last.map(|link| graph.first_maker(link)).or(after) == Some(beat)
    };
    let mut changing = vec![node];
    let mut ends = Vec::new();
    while let Some(beat) = changing.pop() {
        let (locked, free): (Vec<_>, Vec<_>) = (graph.names().filter(|next| follows(next, beat)))
            .partition(|next| graph.params(next).is_some_and(Params::is_locked));
        changing.extend(free);
        let end = locked.first().filter(|_| graph.links(beat, "before").is_empty());
        ends.extend(end.map(|&locked| (beat, locked)));
    }
    ends
}

/// The node that gives a beat to a Stitch, with its trims and tweaks.
fn as_stitched<'a>(graph: &'a Graph, beat: &'a str) -> &'a str {
    let mut stitched = graph.names().flat_map(|name| graph.links(name, "clips"));
    stitched.find(|link| graph.first_maker(link) == beat).unwrap_or(beat)
}
