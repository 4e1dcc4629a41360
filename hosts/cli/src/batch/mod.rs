//! `kinegraph batch`: `table` reads the rows, `plan` turns each into a graph, `claims` keeps their files apart, and
//! `work` runs them here or `slurm` on a cluster.

mod cells;
mod claims;
mod columns;
mod folder;
mod plan;
mod report;
mod shard;
mod slurm;
mod table;
mod work;

use std::num::NonZero;
use std::path::PathBuf;

use kinegraph_engine::{Cache, Result};

use self::plan::Plan;
use self::shard::Shard;
use crate::Exit;
use crate::run::GraphArguments;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    graph: GraphArguments,
    /// A CSV file whose columns are headed NODE.PARAM. An empty cell keeps the graph's value. Or a folder of clips, each of
    /// which is imported in turn, with its name added to every output's
    #[arg(value_parser = crate::paths::parser())]
    table: PathBuf,
    /// The Import node that reads a folder's clips, if the graph has several
    #[arg(long, value_name = "NODE", conflicts_with = "slurm")]
    import: Option<String>,
    /// Print a report of every row as JSON
    #[arg(long, conflicts_with = "slurm")]
    json: bool,
    /// How many cores to use, and so how many rows run at once [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u16>>,
    /// Run only every Nth row, starting with the Ith. I counts from 1
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,
    #[command(flatten)]
    submission: slurm::Submission,
}

pub fn batch(arguments: &Arguments) -> Result<Exit> {
    let cache = Cache::of_user().for_batch();
    let plan = Plan::read(&arguments.graph, &arguments.table, arguments.import.as_deref())?;
    let survey = plan.survey(&cache)?;
    match arguments.submission.slurm {
        Some(tasks) => slurm::submit(arguments, tasks.get().min(plan.rows.len()), &survey.faults, &cache),
        None => work::run(arguments, &plan, survey.claims, &cache),
    }
}
