//! Keeping two threads from computing one key.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, PoisonError};

use foldhash::fast::RandomState;

use crate::digest::Digest;
use crate::lock;

#[derive(Default)]
pub(super) struct Reservations {
    /// The keys being computed, and whether another thread waits for each.
    keys: Mutex<HashMap<Digest, bool, RandomState>>,
    released: Condvar,
}

impl Reservations {
    pub fn reserve(&self, key: Digest) -> Reservation<'_> {
        let mut keys = lock(&self.keys);
        while let Some(is_awaited) = keys.get_mut(&key) {
            *is_awaited = true;
            keys = self.released.wait(keys).unwrap_or_else(PoisonError::into_inner);
        }
        keys.insert(key, false);
        Reservation { owner: self, key }
    }
}

pub(crate) struct Reservation<'a> {
    owner: &'a Reservations,
    key: Digest,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        // Waking costs a system call even when nobody waits.
        if lock(&self.owner.keys).remove(&self.key) == Some(true) {
            self.owner.released.notify_all();
        }
    }
}
