//! Locking, unlocking and re-rolling beats. Each changes a line or two of a graph in memory, which the host then saves.

pub(crate) mod anchors;
mod declaration;
mod reroll;

use std::fmt;

pub(crate) use declaration::lockable;
use kinegraph_engine::{Cache, Graph, GraphFile, Params, Registry, Request, Result, Status, evaluate};
use kinegraph_motion::Clip;
pub use reroll::{Rerolled, reroll};

use crate::stored;

/// The parameter that names a beat's lock file.
pub const PARAMETER: &str = "locked";

/// What [`lock`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Locked {
    /// The file that holds the beat, relative to the graph file.
    pub file: String,
    /// Whether the beat had to be generated, and so may not be one that anybody has seen.
    pub generated: bool,
    /// Whether it was locked before, in which case nothing was changed.
    pub already: bool,
    /// The assignments that the beat depends on, which are now written in the graph.
    pub assigned: Vec<String>,
    /// Why the take that those name is not the one last run, if it is not.
    pub differs: Option<String>,
}

/// The error for a beat that could not be evaluated, as opposed to a wrong call.
#[derive(Debug)]
pub struct NoResult(String);

impl fmt::Display for NoResult {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for NoResult {}

/// Stores a beat's motion beside the graph, and names that file in the node. `request` says how the beat may be
/// evaluated; its targets are not used. A take other than the one that the graph last ran is refused, unless
/// `assignments` name it.
pub fn lock(
    file: &mut GraphFile,
    registry: &Registry,
    cache: &Cache,
    node: &str,
    assignments: &[String],
    request: &Request,
) -> Result<Locked> {
    refuse_in_group(file, node)?;
    let graph = file.compile(registry, assignments)?;
    if let Ok(kept) = beat(&graph, node)?.text(PARAMETER) {
        return Ok(Locked {
            file: kept.into(),
            generated: false,
            already: true,
            assigned: Vec::new(),
            differs: None,
        });
    }
    let targets = [node.to_owned()];
    let sources = graph.needed(&targets)?;
    let assigned: Vec<String> = assignments
        .iter()
        .filter(|assignment| {
            assignment
                .split_once('.')
                .is_some_and(|(name, _)| sources.contains(&name))
        })
        .cloned()
        .collect();
    let evaluation = evaluate(
        &graph,
        cache,
        &Request {
            targets: &targets,
            keep_values: true,
            unseen: true,
            ..request.clone()
        },
    )?;
    let with_status = |status| evaluation.reports().filter(move |report| report.status == status);
    let Some(clip) = evaluation.value::<Clip>(node) else {
        let fault = with_status(Status::Failed).chain(with_status(Status::Skipped)).next();
        let why = fault
            .map(|report| format!(": `{}`: {}", report.node, report.why))
            .unwrap_or_default();
        return Err(NoResult(format!("`{node}` has no motion to lock{why}")).into());
    };
    let report = evaluation.reports().find(|report| report.node == node);
    let differs = report.and_then(|report| report.differs.clone());
    if let Some(why) = &differs
        && assigned.is_empty()
    {
        return Err(format!(
            "`{node}` was not locked: the graph makes another take than the one last run, because {why}. To lock the \
             take that you saw, repeat that run's `--set` here. To lock the graph's own take, run the graph first"
        )
        .into());
    }
    let shots = anchors::shots_around(&graph, cache, node, request)?;
    let bytes = stored::write_approved(&clip, graph.origin(node)?, shots)?;
    let kept = file.keep(node, stored::EXTENSION, &bytes)?;
    file.assign(registry, &assigned)?;
    file.set(node, PARAMETER, &kept)?;
    Ok(Locked {
        file: kept,
        generated: with_status(Status::Ran).any(|report| report.node == node),
        already: false,
        differs,
        assigned,
    })
}

/// Undoes [`lock`], and gives the lock file, which is never deleted. `None` if the beat was not locked.
pub fn unlock(file: &mut GraphFile, registry: &Registry, node: &str) -> Result<Option<String>> {
    let graph = file.compile(registry, &[])?;
    let Ok(kept) = beat(&graph, node)?.text(PARAMETER) else {
        return Ok(None);
    };
    if let Some(bridge) = graph.bridge_to(node)? {
        return Err(format!(
            "`{node}` cannot be unlocked while `{bridge}` leads into it, since each would then be made from the other. \
             Lock `{bridge}` first, or remove its link to `{node}`"
        )
        .into());
    }
    file.unset(node, PARAMETER)?;
    Ok(Some(kept.into()))
}

fn beat<'a>(graph: &'a Graph, node: &str) -> Result<&'a Params> {
    params_if(graph, node, "be locked", |params| {
        params.node_type().lock_param().is_some()
    })
}

/// The node's parameters, or an error that lists the nodes that would do.
fn params_if<'a>(graph: &'a Graph, node: &str, action: &str, fits: fn(&Params) -> bool) -> Result<&'a Params> {
    const MAX_LISTED: usize = 12;
    graph.needed(&[node.into()])?;
    graph.params(node).filter(|params| fits(params)).ok_or_else(|| {
        let others = graph
            .names()
            .filter(|name| graph.params(name).is_some_and(fits))
            .take(MAX_LISTED);
        let others = Some(Vec::from_iter(others).join(", ")).filter(|names| !names.is_empty());
        let others = others.map_or("this graph has none".into(), |names| format!("try one of: {names}"));
        format!("`{node}` cannot {action}: it is not a generated beat; {others}").into()
    })
}

/// A lock and a seed are written into the node's own table, and a group's is shared by every use of it.
fn refuse_in_group(file: &GraphFile, node: &str) -> Result<()> {
    match file.is_in_group(node) {
        true => Err(format!(
            "`{node}` comes from a group; move it out, or make its `seed` one of the group's parameters"
        )
        .into()),
        false => Ok(()),
    }
}
