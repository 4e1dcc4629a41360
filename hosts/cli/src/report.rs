//! What `--json` prints.

use std::path::PathBuf;

use kinegraph_engine::{Evaluation, Report, Status};
use serde::{Serialize, Serializer};

use crate::console;

/// One evaluation's report. It is written node by node, since a tree of JSON values would cost more than the run.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(serialize_with = "by_name")]
    pub nodes: &'a Evaluation,
}

#[derive(Serialize)]
struct Node<'a> {
    status: Status,
    why: &'a str,
    seconds: f64,
    warnings: &'a [String],
    notes: &'a [String],
    #[serde(serialize_with = "shown")]
    files: &'a [PathBuf],
}

impl<'a> Node<'a> {
    fn of(report: &'a Report) -> Self {
        Self {
            status: report.status,
            why: &report.why,
            seconds: report.seconds,
            warnings: &report.warnings,
            notes: &report.notes,
            files: &report.files,
        }
    }
}

fn by_name<S: Serializer>(evaluation: &Evaluation, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(evaluation.reports().map(|report| (&report.node, Node::of(report))))
}

fn shown<S: Serializer>(files: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(files.iter().map(|path| console::shown(path)))
}
