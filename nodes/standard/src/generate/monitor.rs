//! Showing a model's progress as its node's.

use kinegraph_engine::Context;
use kinegraph_models::Monitor;

pub(crate) struct NodeMonitor<'a>(pub &'a Context<'a>);

impl Monitor for NodeMonitor<'_> {
    fn downloaded(&self, what: &str, done: u64, total: u64) {
        self.0.progress_bytes(&format!("downloading {what}"), done, total);
    }

    fn encoded(&self, done: u64, total: u64) {
        self.0.progress("encoding text", done, total);
    }

    fn sampled(&self, done: u64, total: u64) {
        self.0.progress("sampling", done, total);
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
