//! The bounded, in-memory side of the cache.

use std::any::Any;
use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::disk::Shelf;
use crate::digest::Digest;
use crate::value::Shared;

/// Roughly what an item costs beyond its encoded size.
const OVERHEAD_BYTES: usize = 256;

type Generation = HashMap<(Shelf, Digest), (Shared, usize), RandomState>;

/// Two generations of half the limit each: when the young one fills, whatever was not used meanwhile is dropped.
/// That approximates least-recently-used eviction with no bookkeeping on a hit.
pub(super) struct Memory {
    young: Generation,
    old: Generation,
    young_bytes: usize,
    generation_bytes: usize,
}

impl Memory {
    pub fn new(limit_bytes: usize) -> Self {
        Self {
            young: HashMap::default(),
            old: HashMap::default(),
            young_bytes: 0,
            generation_bytes: limit_bytes / 2,
        }
    }

    pub fn get<T: Any + Send + Sync>(&mut self, shelf: Shelf, name: Digest) -> Option<Arc<T>> {
        if let Some((item, _)) = self.young.get(&(shelf, name)) {
            return item.clone().downcast().ok();
        }
        let (item, bytes) = self.old.remove(&(shelf, name))?;
        self.insert(shelf, name, item.clone(), bytes);
        item.downcast().ok()
    }

    pub fn insert(&mut self, shelf: Shelf, name: Digest, item: Shared, bytes: usize) {
        self.old.remove(&(shelf, name));
        if let Some((_, replaced)) = self.young.remove(&(shelf, name)) {
            self.young_bytes -= replaced + OVERHEAD_BYTES;
        }
        let cost = bytes + OVERHEAD_BYTES;
        if cost > self.generation_bytes {
            return;
        }
        if self.young_bytes + cost > self.generation_bytes {
            self.old = mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young.insert((shelf, name), (item, bytes));
        self.young_bytes += cost;
    }
}
