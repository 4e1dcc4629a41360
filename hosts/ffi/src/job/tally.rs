//! An evaluation's events as one fraction and one line of text.

use std::collections::BTreeMap;

use kinegraph_engine::{Event, Progress};

/// A generated beat takes about this many times as long as another node.
const BEAT_WEIGHT: f64 = 20.0;

struct Share {
    weight: f64,
    done: f64,
}

#[derive(Default)]
pub struct Tally {
    nodes: BTreeMap<String, Share>,
    pub label: String,
}

impl Tally {
    pub fn observe(&mut self, event: Event) {
        let (node, done) = match event {
            Event::Pending(node, params) => {
                let is_beat = params.node_type().lock_param().is_some() && !params.is_locked();
                self.nodes.insert(
                    node.into(),
                    Share {
                        weight: if is_beat { BEAT_WEIGHT } else { 1.0 },
                        done: 0.0,
                    },
                );
                return;
            }
            Event::Started(node) => {
                self.label = node.into();
                (node, 0.0)
            }
            // A download comes before the node's own work.
            Event::Progress(
                node,
                Progress {
                    stage,
                    done,
                    total,
                    bytes: true,
                },
            ) => {
                let of = if total > 0 {
                    format!(" of {}", total / 1_000_000)
                } else {
                    String::new()
                };
                self.label = format!("{node}: {stage}, {}{of} MB", done / 1_000_000);
                (node, 0.0)
            }
            Event::Progress(node, Progress { stage, done, total, .. }) => {
                self.label = format!("{node}: {stage}");
                (
                    node,
                    if total > 0 {
                        0.95 * done.min(total) as f64 / total as f64
                    } else {
                        0.0
                    },
                )
            }
            Event::Finished(report) => (&*report.node, 1.0),
            _ => return,
        };
        if let Some(share) = self.nodes.get_mut(node) {
            share.done = share.done.max(done);
        }
    }

    /// It never falls.
    pub fn fraction(&self) -> f64 {
        let total: f64 = self.nodes.values().map(|share| share.weight).sum();
        self.nodes.values().map(|share| share.weight * share.done).sum::<f64>() / total.max(1.0)
    }
}
