//! One edit to a graph in memory, up to the new value of its last node, beside salsa.
//!
//! cargo bench --manifest-path benches/edits/Cargo.toml

mod ours;
mod peer;
mod shapes;

use std::ops::Range;
use std::thread;
use std::time::Instant;

use kinegraph_engine::Result;
use ours::Ours;
use peer::Peer;
use shapes::Shape;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The first evaluates everything, and the second is the first to keep anything.
const WARM_UP: usize = 2;
/// salsa recurses along a chain.
const STACK_BYTES: usize = 256 << 20;

fn timed<T>(seconds: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    seconds.push(started.elapsed().as_secs_f64());
    result
}

/// In microseconds.
fn median_and_worst(seconds: &mut [f64]) -> (f64, f64) {
    seconds.sort_by(f64::total_cmp);
    (seconds[seconds.len() / 2] * 1e6, seconds[seconds.len() - 1] * 1e6)
}

/// Edits nodes from all over `among`, each to a number that it never had, so nothing comes from a cache.
fn compare(shape: &Shape, edited: &str, among: Range<usize>, edits: usize) -> Result<()> {
    let mut ours = Ours::new(shape)?;
    let mut peer = Peer::new(shape);
    let mut our_seconds = Vec::new();
    let mut peer_seconds = Vec::new();
    for edit in 0..WARM_UP + edits {
        let node = among.start + edit * 7919 % among.len();
        let number = 1000 * (edit as i64 + 1);
        let value = timed(&mut our_seconds, || ours.edit(node, number))?;
        assert_eq!(value, timed(&mut peer_seconds, || peer.edit(node, number)));
    }
    let [(ours, our_worst), (peer, peer_worst)] =
        [our_seconds, peer_seconds].map(|mut seconds| median_and_worst(&mut seconds[WARM_UP..]));
    let name = &shape.name;
    let ratio = peer / ours;
    let verdict = if ratio >= 1.0 { "met" } else { "missed" };
    println!(
        "| {name}, {edited} | {ours:.0} µs | {our_worst:.0} µs | {peer:.0} µs | {peer_worst:.0} µs | {ratio:.2} | 1, {verdict} |"
    );
    Ok(())
}

fn compare_all() -> Result<()> {
    println!("| Work | Ours, median | Worst | Peer, median | Worst | Ratio | Target |\n|---|---|---|---|---|---|---|");
    for shots in [100, 10, 1000] {
        compare(&Shape::shots(shots), "any node", 0..shots * 100, 500)?;
    }
    let chain = Shape::chain(10_000);
    compare(&chain, "one of the last 100", 9_900..10_000, 500)?;
    compare(&chain, "the first", 0..1, 30)?;
    println!();
    Ok(())
}

fn main() -> Result<()> {
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(compare_all)?
        .join()
        .expect("the two sides agree")
}
