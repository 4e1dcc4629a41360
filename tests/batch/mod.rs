//! Batches and the cache commands.
