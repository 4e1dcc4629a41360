//! Sharing a kernel's frames between cores. Each result depends on its index alone, and so not on the thread count.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

/// The least work that pays for starting a thread. Work is counted in steps as costly as posing one joint.
const WORK_A_HELPER: usize = 20_000;
/// Kernels wait on memory, and more threads than this only add their start-up.
const MOST_THREADS: usize = 8;
/// Enough to even out threads that start late or are interrupted.
const BLOCKS: usize = 64;

static LIMIT: AtomicUsize = AtomicUsize::new(MOST_THREADS);
static BUSY_HELPERS: AtomicUsize = AtomicUsize::new(0);

/// Holds every kernel in the process to this many threads, its caller's included.
pub fn limit_threads(threads: usize) {
    LIMIT.store(threads.clamp(1, MOST_THREADS), Relaxed);
}

/// `each` of `0..count`, in order. `work` estimates the whole.
pub fn map<R: Send>(count: usize, work: usize, each: impl Fn(usize) -> R + Sync) -> Vec<R> {
    map_chunks(&mut vec![(); count], 1, work, |index, _| each(index))
}

/// `each` of every `width` items, with their index, in order. `work` estimates the whole.
pub fn map_chunks<T: Send, R: Send>(
    items: &mut [T],
    width: usize,
    work: usize,
    each: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let count = items.len() / width;
    let run = |first: usize, items: &mut [T]| -> Vec<R> {
        items
            .chunks_exact_mut(width)
            .enumerate()
            .map(|(index, chunk)| each(first + index, chunk))
            .collect()
    };
    let helpers = Helpers::hire((work / WORK_A_HELPER).min(count.saturating_sub(1)));
    if helpers.0 == 0 {
        return run(0, items);
    }
    let size = count.div_ceil(BLOCKS);
    let mut parts: Vec<Vec<R>> = (0..BLOCKS).map(|_| Vec::new()).collect();
    let queue = Mutex::new(items.chunks_mut(size * width).zip(&mut parts).enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).for_each(|(block, (items, part))| *part = run(block * size, items));
    thread::scope(|scope| {
        // If no thread can be started, this one does it all.
        (0..helpers.0).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, drain)));
        drain();
    });
    let mut results = Vec::with_capacity(count);
    parts.into_iter().for_each(|part| results.extend(part));
    results
}

/// A claim on some of the process's spare cores, so that kernels that run at once do not each take all.
struct Helpers(usize);

impl Helpers {
    fn hire(wanted: usize) -> Self {
        static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
        if wanted == 0 {
            return Self(0);
        }
        let spare = LIMIT.load(Relaxed).min(*CORES) - 1;
        let granted = |busy: usize| wanted.min(spare.saturating_sub(busy));
        Self(
            BUSY_HELPERS
                .fetch_update(Relaxed, Relaxed, |busy| Some(busy + granted(busy)))
                .map_or(0, granted),
        )
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        BUSY_HELPERS.fetch_sub(self.0, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chunk_is_visited_once_and_results_keep_their_order() {
        for (count, work) in [0, 1, 2, 63, 64, 65, 1000]
            .into_iter()
            .flat_map(|count| [(count, 0), (count, 1 << 30)])
        {
            let mut items = vec![0; 3 * count];
            let results = map_chunks(&mut items, 3, work, |index, chunk| {
                chunk.iter_mut().for_each(|item| *item += index + 1);
                index
            });
            assert_eq!(results, Vec::from_iter(0..count));
            assert!(items.iter().enumerate().all(|(at, &item)| item == at / 3 + 1));
        }
    }
}
