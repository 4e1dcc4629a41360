//! What a finished job gave.

use std::sync::Arc;

use kinegraph_engine::{Report, Status as Fared};
use kinegraph_models::hub::CONSENT_NEEDED;
use kinegraph_motion::{Character, Clip};
use serde_json::{Value, json};

use super::{Job, Outcome, Work};
use crate::edge::{Handle, Object, Out, OutText, Result, Status, Text, guard};

impl Work {
    /// A target's output, or the first cause of its having none.
    fn value<T: Object>(&self, link: &str) -> Result<Arc<T>> {
        let Outcome {
            evaluation, cancelled, ..
        } = self.outcome()?;
        if let Some(value) = evaluation.value(link) {
            return Ok(value);
        }
        let node = link.split('.').next().unwrap_or(link);
        Err(match evaluation.cause(node) {
            _ if !self.targets.is_empty() && !self.targets.iter().any(|target| target == node) => {
                format!("`{node}` was not one of the job's targets, so its value was not kept")
            }
            None if evaluation.reports().all(|report| report.node != node) => {
                format!("the job has no node named `{node}`")
            }
            Some(_) if *cancelled => "the evaluation was cancelled".into(),
            Some(cause) => format!("{}: {}", cause.node, cause.why),
            None => format!("`{link}` does not give {}", T::KIND),
        }
        .into())
    }
}

/// Without the message's last sentence, which names the command line's ways to consent.
fn consent_request(report: &Report) -> Option<&str> {
    report.why[report.why.find(CONSENT_NEEDED)?..]
        .split(" To accept")
        .next()
}

fn as_json(report: &Report) -> (&str, Value) {
    let Report {
        node,
        status,
        why,
        seconds,
        warnings,
        notes,
        ..
    } = report;
    let files = Value::from_iter(report.files.iter().map(|path| path.to_string_lossy()));
    (
        node,
        json!({ "status": status, "why": why, "seconds": seconds, "warnings": warnings, "notes": notes, "files": files }),
    )
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_report(job: Handle<Job>, out: OutText) -> Status {
    guard(|| {
        let job = job.get()?;
        let Outcome {
            evaluation,
            cancelled,
            cache_fault,
        } = job.0.outcome()?;
        let mut failures = evaluation.reports().filter(|report| report.status == Fared::Failed);
        out.json(&json!({
            "succeeded": evaluation.succeeded(),
            "cancelled": cancelled,
            "consent": failures.find_map(consent_request),
            "warnings": cache_fault.as_slice(),
            "nodes": Value::from_iter(evaluation.reports().map(as_json)),
        }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_clip(job: Handle<Job>, link: Text, out: Out<Handle<Clip>>) -> Status {
    guard(|| out.give(job.get()?.0.value::<Clip>(link.get("link")?)?))
}

#[unsafe(no_mangle)]
extern "C" fn kg_job_character(job: Handle<Job>, link: Text, out: Out<Handle<Character>>) -> Status {
    guard(|| out.give(job.get()?.0.value::<Character>(link.get("link")?)?))
}
