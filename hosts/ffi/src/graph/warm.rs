//! Keeping a graph evaluated between jobs, so that a new value for a parameter costs only what it reaches.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use kinegraph_engine::{GraphFile, Registry, Session};
use toml_edit::Value;

use crate::edge::{Result, lock};

/// Where a session waits between jobs, with the node types that it was compiled against.
type SessionSlot = Mutex<Option<(Session, Registry)>>;

#[derive(Default)]
pub struct Warm {
    slot: Arc<SessionSlot>,
    /// Edits that the session has and the text has not, by node and key, each with its turn.
    unwritten: HashMap<(String, String), (usize, Value)>,
}

/// A session that a job is using.
pub struct Loan {
    pub session: Session,
    registry: Registry,
    slot: Weak<SessionSlot>,
}

impl Warm {
    /// Whether the session took the edit.
    pub fn try_set(&mut self, node: &str, key: &str, value: &Value) -> bool {
        let taken = lock(&self.slot)
            .as_mut()
            .is_some_and(|(session, _)| session.try_set(node, key, value));
        if taken {
            let turn = self.unwritten.len();
            self.unwritten
                .entry((node.into(), key.into()))
                .or_insert((turn, false.into()))
                .1 = value.clone();
        }
        taken
    }

    /// Brings the text up to date.
    pub fn write(&mut self, file: &mut GraphFile) {
        let mut edits = Vec::from_iter(self.unwritten.drain());
        edits.sort_by_key(|&(_, (turn, _))| turn);
        if !edits.is_empty() {
            let fields = edits
                .iter()
                .map(|((node, key), (_, value))| (&**node, &**key, value.clone()));
            file.set_all(fields)
                .expect("the session was compiled from this text, and has these nodes");
        }
    }

    /// After an edit that the session did not see. One that is on loan is not taken back.
    pub fn forget(&mut self) {
        self.slot = Arc::default();
    }

    /// The waiting session, unless a plugin was reloaded since it was compiled.
    pub fn lend(&mut self, registry: &Registry) -> Option<Loan> {
        let (session, known) = lock(&self.slot).take()?;
        let is_current = known
            .types()
            .map(std::ptr::from_ref)
            .eq(registry.types().map(std::ptr::from_ref));
        is_current.then(|| Loan {
            session,
            registry: known,
            slot: Arc::downgrade(&self.slot),
        })
    }

    pub fn lend_new(&mut self, registry: Registry, compile: impl FnOnce(&Registry) -> Result<Session>) -> Result<Loan> {
        self.forget();
        Ok(Loan {
            session: compile(&registry)?,
            registry,
            slot: Arc::downgrade(&self.slot),
        })
    }
}

impl Loan {
    pub fn give_back(self) {
        if let Some(slot) = self.slot.upgrade() {
            *lock(&slot) = Some((self.session, self.registry));
        }
    }
}
