//! A manual bake: which RigBake nodes to run on results that exist, or why not.

use kinegraph_engine::{Cache, Graph, GraphFile, MayRun, Registry, Request, Result, Status, evaluate};
use kinegraph_motion::Clip;
use kinegraph_rig::{Error, folder};

use super::rig_bake::NAME;
use crate::values::CLIP;

/// Evaluate `targets` with [`MayRun::Effects`], which generates nothing.
pub struct BakePlan {
    /// The user's graph, with any RigBake nodes that it lacked.
    pub graph: Graph,
    /// Its RigBake nodes to run.
    pub targets: Vec<String>,
}

/// Plans to bake every beat, or only `node`, which is a RigBake node or one that gives a clip.
///
/// A refusal is a [`kinegraph_rig::Error`]. Any other error is a wrong call or an invalid graph.
pub fn plan_bake(
    file: &GraphFile,
    registry: &Registry,
    assignments: &[String],
    cache: &Cache,
    node: Option<&str>,
) -> Result<BakePlan> {
    let graph = file.compile(registry, assignments)?;
    let mut file = file.clone();
    let is_bake = |name: &&str| is_type(&graph, name, NAME);
    graph.needed(&Vec::from_iter(node.map(str::to_owned)))?;
    if let Some(node) = node.filter(|node| !is_bake(node) && !gives_clip(&graph, node)) {
        return Err(format!("`{node}` gives no clip; name a beat, a RigBake node or nothing").into());
    }
    if cache.is_computing(file.path()) {
        return Err(refusal(format!(
            "a generation of {} is running; bake when it has finished",
            file.path().display()
        )));
    }
    let follows =
        |name: &&str| node.is_none_or(|node| graph.needed(&[(*name).into()]).is_ok_and(|it| it.contains(&node)));
    let mut targets: Vec<String> = graph.names().filter(is_bake).filter(follows).map(Into::into).collect();
    let is_direct = |bake: &String| node.is_some_and(|node| bake == node || graph.links(bake, "clip") == [node]);
    let beat = match node {
        Some(_) if targets.iter().any(is_direct) => {
            targets.retain(is_direct);
            None
        }
        Some(node) => only_beat(&*result(&graph, cache, node)?),
        None => None,
    };
    if targets.is_empty() {
        let mut clips: Vec<&str> = final_clips(&graph).into_iter().filter(follows).collect();
        if let Some(node) = node {
            // A beat that only comes `after` this one holds none of it.
            let has_beat = |clip: &Clip| {
                beat.as_ref()
                    .is_none_or(|name| clip.beats.iter().any(|it| it.name == *name))
            };
            clips.retain(|&clip| clip == node || !is_type(&graph, clip, "Diffuse"));
            clips.retain(|clip| result(&graph, cache, clip).is_ok_and(|it| has_beat(&it)));
            clips.extend(clips.is_empty().then_some(node));
        }
        for clip in clips {
            let mut name = format!("bake_{clip}");
            while graph.params(&name).is_some() {
                name += "_";
            }
            file.add_node(&name, NAME, [("clip", clip.into()), ("split", true.into())])?;
            targets.push(name);
        }
    }
    if let Some(beat) = beat {
        targets.iter().try_for_each(|target| file.set(target, "beat", &beat))?;
    }
    let graph = file.compile(registry, assignments)?;
    let targets = ready(&graph, cache, targets)?;
    Ok(BakePlan { graph, targets })
}

/// Refuses if no target has a result or one cannot write. If only some have none, evaluating says which.
fn ready(graph: &Graph, cache: &Cache, targets: Vec<String>) -> Result<Vec<String>> {
    let mut results = targets
        .iter()
        .flat_map(|target| graph.links(target, "clip"))
        .map(|it| result(graph, cache, it));
    let first = results
        .next()
        .ok_or_else(|| refusal("the graph has no clip to bake".into()))?;
    if first.is_err() && results.all(|result| result.is_err()) {
        first?;
    }
    for params in targets.iter().filter_map(|target| graph.params(target)) {
        folder::check_writable(&params.locate(params.path("folder")?))?;
    }
    Ok(targets)
}

fn result(graph: &Graph, cache: &Cache, node: &str) -> Result<std::sync::Arc<Clip>> {
    let request = Request {
        targets: &[node.into()],
        keep_values: true,
        may_run: MayRun::Nothing,
        unseen: true,
        ..Request::default()
    };
    let evaluation = evaluate(graph, cache, &request)?;
    evaluation.value(node).ok_or_else(|| {
        let failed = evaluation.reports().find(|report| report.status == Status::Failed);
        let cause = failed.map_or(String::new(), |report| {
            format!(" (`{}` failed: {})", report.node, report.why)
        });
        refusal(format!(
            "`{node}` has no result yet{cause}; run the graph first, since baking never generates"
        ))
    })
}

fn only_beat(clip: &Clip) -> Option<String> {
    clip.beats
        .first()
        .filter(|_| clip.beats.len() == 1)
        .map(|beat| beat.name.clone())
}

/// What a graph with no RigBake node is for: the clips that it exports, or else those that no other is made from.
fn final_clips(graph: &Graph) -> Vec<&str> {
    let exports = graph.names().filter(|name| is_type(graph, name, "Export"));
    let exported: Vec<&str> = exports.flat_map(|name| graph.links(name, "clip")).collect();
    let inputs = |name| {
        let ports = graph
            .params(name)
            .into_iter()
            .flat_map(|params| &params.node_type().inputs);
        ports.flat_map(move |port| graph.links(name, &port.name))
    };
    let clips = || graph.names().filter(|name| gives_clip(graph, name));
    let used: Vec<&str> = clips().flat_map(inputs).collect();
    clips()
        .filter(|name| {
            if exported.is_empty() {
                !used.contains(name)
            } else {
                exported.contains(name)
            }
        })
        .collect()
}

fn is_type(graph: &Graph, node: &str, name: &str) -> bool {
    graph.params(node).is_some_and(|params| params.node_type().name == name)
}

fn gives_clip(graph: &Graph, node: &str) -> bool {
    let first = graph.params(node).and_then(|params| params.node_type().outputs.first());
    first.is_some_and(|port| port.value_type.name == CLIP.name)
}

fn refusal(reason: String) -> kinegraph_engine::Error {
    Error::Refused(reason).into()
}
