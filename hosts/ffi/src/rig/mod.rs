//! Posing, Record and takes. `include/kinegraph_rig.h` documents each call.

mod keys;
mod posers;
mod rigs;
mod takes;

use kinegraph_rig::Error;

use crate::edge::{Failure, Handle, Object, Result, Status};

/// Keeps a refusal apart from a failure, so that a host can tell a rule from a fault.
fn failure(error: impl Into<kinegraph_engine::Error>) -> Failure {
    let error = error.into();
    match error.downcast_ref() {
        Some(Error::Refused(reason)) => Failure::new(Status::Refused, reason),
        _ => error.into(),
    }
}

fn optional<T: Object>(handle: &Handle<T>) -> Result<Option<std::sync::Arc<T>>> {
    (!handle.is_null()).then(|| handle.get()).transpose()
}
