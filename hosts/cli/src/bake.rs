//! `kinegraph bake`.

use kinegraph_engine::{Cache, MayRun, Result};
use kinegraph_standard::rig::plan_bake;

use crate::run::{GraphArguments, execute_with};
use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    graph: GraphArguments,
    /// Bake only this beat or RigBake node
    node: Option<String>,
    /// Print a report of every node as JSON
    #[arg(long)]
    json: bool,
}

pub fn bake(arguments: &Arguments) -> Result<Exit> {
    let Arguments { graph, node, json } = arguments;
    let file = graph.open()?;
    let registry = graph.registry()?;
    match plan_bake(
        &file,
        &registry,
        &graph.assignments.set,
        &Cache::of_user(),
        node.as_deref(),
    ) {
        Ok(plan) => execute_with(&plan.graph, &plan.targets, MayRun::Effects, *json),
        Err(refusal) if refusal.is::<kinegraph_rig::Error>() => Ok(console::fail(&refusal, Exit::Failed)),
        Err(error) => Err(error),
    }
}
