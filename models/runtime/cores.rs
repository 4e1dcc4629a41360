//! How many threads inference may use.

use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;

/// The built-in model gains nothing from more, and Kimodo little.
const MAX_THREADS: usize = 8;

/// Cores, and callers.
static SHARING: OnceLock<(usize, usize)> = OnceLock::new();

/// Holds this process's inference to `cores`, on which `callers` will generate at once. Results stay the same. Only
/// the first call counts, and it must come before a backend is first used.
pub fn share_cores(cores: NonZero<usize>, callers: usize) {
    SHARING.get_or_init(|| (cores.get(), callers));
}

/// The number of threads that one network runs on.
pub fn inference_threads() -> usize {
    let present = thread::available_parallelism().map_or(1, NonZero::get);
    SHARING
        .get()
        .map_or(present, |&(cores, _)| cores.min(present))
        .min(MAX_THREADS)
}

/// Whether there are too few cores for each caller to have two.
pub(super) fn are_all_taken() -> bool {
    SHARING.get().is_some_and(|&(cores, callers)| cores < 2 * callers)
}
