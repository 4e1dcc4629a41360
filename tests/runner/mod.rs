//! The command line and graph files.

mod documents;
mod generate;
mod groups;
mod run;

use crate::support::{Run, skip_without_tool};

/// Asserts that a `--json` run succeeded, or failed only for want of a tool. Gives whether it succeeded.
#[track_caller]
pub fn succeeded_or_skipped(run: &Run) -> bool {
    let json = run.json();
    let failures = json["nodes"]
        .as_object()
        .unwrap()
        .values()
        .filter(|node| node["status"] == "failed");
    for why in failures.map(|node| node["why"].as_str().unwrap()) {
        let tool = ["text encoder", "no graphics adapter", "needs ffmpeg"]
            .into_iter()
            .find(|tool| why.contains(tool));
        skip_without_tool(tool.unwrap_or_else(|| panic!("{}", run.stderr)));
    }
    assert!(matches!(run.code, Some(0 | 1)), "{run:?}");
    run.code == Some(0)
}
