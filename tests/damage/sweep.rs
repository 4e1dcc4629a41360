//! Giving a reader many damaged copies of one file, the same ones in every run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kinegraph_engine::{Cache, GraphFile, Request, evaluate};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::Project;

/// How the engine reports a panic that it caught.
pub const PANICKED: &str = "panicked";

/// `changes` copies with one byte changed, and a third as many that are cut short, each with its description.
pub fn damaged(bytes: &[u8], changes: usize) -> impl Iterator<Item = (String, Vec<u8>)> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let lengths = (0..bytes.len()).step_by(bytes.len().div_ceil(changes / 3));
    let change = move |number: usize| {
        // Headers are where one byte matters most.
        let at = random.random_range(
            0..if number.is_multiple_of(4) {
                bytes.len().min(128)
            } else {
                bytes.len()
            },
        );
        let mut copy = bytes.to_vec();
        copy[at] = match random.random_range(0..3) {
            _ if bytes[at].is_ascii_digit() => b"0123456789e-"[random.random_range(0..12)],
            // The file's own bytes keep text valid, and so get further.
            0 => bytes[random.random_range(0..bytes.len())],
            1 => bytes[at] ^ (1 << random.random_range(0..8)),
            _ => random.random(),
        };
        (format!("with byte {at} set to {}", copy[at]), copy)
    };
    lengths
        .map(|length| (format!("cut to {length} bytes"), bytes[..length].to_vec()))
        .chain((0..changes).map(change))
}

/// `accepts` must take the sound file, refuse some copy, and never panic.
#[track_caller]
pub fn sweep(name: &str, bytes: &[u8], changes: usize, mut accepts: impl FnMut(&[u8]) -> bool) {
    let mut refused = 0;
    for (damage, copy) in damaged(bytes, changes) {
        let Ok(accepted) = catch_unwind(AssertUnwindSafe(|| accepts(&copy))) else {
            panic!("{name} {damage}")
        };
        refused += usize::from(!accepted);
    }
    assert!(accepts(bytes), "the sound {name} was refused");
    assert!(refused > 0, "no damage to {name} was noticed");
}

/// Sweeps one of a project's files under its `graph.toml`, and leaves it sound.
#[track_caller]
pub fn sweep_project(project: &Project, file: &str, changes: usize) {
    sweep(file, &project.read(file), changes, |bytes| {
        project.write(file, bytes);
        runs(project, &Cache::in_memory())
    });
}

/// Whether `graph.toml` is valid and all its nodes succeed. A node's panic is raised again.
pub fn runs(project: &Project, cache: &Cache) -> bool {
    let file = GraphFile::open(project.path("graph.toml")).unwrap();
    let Ok(graph) = file.compile(&kinegraph_standard::registry(), &[]) else {
        return false;
    };
    let evaluation = evaluate(&graph, cache, &Request::default()).unwrap();
    evaluation
        .reports()
        .for_each(|report| assert!(!report.why.contains(PANICKED), "{}", report.why));
    evaluation.succeeded()
}

#[test]
fn a_panic_in_a_node_can_be_told_from_an_error() {
    let mut registry = kinegraph_engine::Registry::default();
    registry.add(kinegraph_engine::NodeType::new("Faulty", "Never works.", |_| {
        panic!("on purpose")
    }));
    let file = GraphFile::from_text("graph.toml", &super::graph_of("a = { type = 'Faulty' }"));
    let evaluation = evaluate(
        &file.compile(&registry, &[]).unwrap(),
        &Cache::in_memory(),
        &Request::default(),
    );
    assert!(
        evaluation
            .unwrap()
            .reports()
            .any(|report| report.why.contains(PANICKED))
    );
}
