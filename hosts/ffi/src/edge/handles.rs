//! Objects that a host holds by number. No number is used twice, so a stale one is always noticed.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use super::{Failure, Out, Result, Status, guard, lock};

/// Something that a host can hold. One that changes keeps its own mutex.
pub trait Object: Any + Send + Sync {
    /// For messages, with its article: `a clip`.
    const KIND: &'static str;
}

type Shared = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
struct Entry {
    kind: &'static str,
    object: Shared,
    /// What is known of this handle's object but is no part of its value, such as how it was made.
    remark: Option<Shared>,
}

struct Table {
    last: u64,
    objects: BTreeMap<u64, Entry>,
}

static TABLE: Mutex<Table> = Mutex::new(Table {
    last: 0,
    objects: BTreeMap::new(),
});

/// `KgHandle`, and what it should refer to.
#[repr(transparent)]
pub struct Handle<T>(u64, PhantomData<T>);

impl<T> Handle<T> {
    /// One that a host named in JSON.
    pub fn numbered(number: u64) -> Self {
        Self(number, PhantomData)
    }

    pub fn is_null(&self) -> bool {
        self.0 == 0
    }

    /// The same number, taken as another kind.
    pub fn cast<U>(&self) -> Handle<U> {
        Handle(self.0, PhantomData)
    }

    fn unknown(&self, wanted: &str) -> Failure {
        let fault = if self.is_null() {
            "is null"
        } else {
            "was released, or never existed"
        };
        Failure::new(Status::BadHandle, format!("{wanted} is needed, but the handle {fault}"))
    }
}

impl<T: Object> Handle<T> {
    pub(super) fn new(object: Arc<T>, remark: Option<Shared>) -> Self {
        let mut table = lock(&TABLE);
        table.last += 1;
        let number = table.last;
        table.objects.insert(
            number,
            Entry {
                kind: T::KIND,
                object,
                remark,
            },
        );
        Self(number, PhantomData)
    }

    /// The object, which outlives the call even if another thread releases the handle meanwhile.
    pub fn get(&self) -> Result<Arc<T>> {
        let Entry { kind, object, .. } = lock(&TABLE)
            .objects
            .get(&self.0)
            .cloned()
            .ok_or_else(|| self.unknown(T::KIND))?;
        let wrong_kind = |_| {
            Failure::new(
                Status::BadHandle,
                format!("{} is needed, but the handle is {kind}", T::KIND),
            )
        };
        object.downcast().map_err(wrong_kind)
    }

    /// What [`Out::give_with`] attached.
    pub fn remark<R: Any + Send + Sync>(&self) -> Option<Arc<R>> {
        lock(&TABLE).objects.get(&self.0)?.remark.clone()?.downcast().ok()
    }
}

#[unsafe(no_mangle)]
extern "C" fn kg_release(handle: Handle<()>) -> Status {
    guard(|| {
        // Dropped after the table is unlocked, since an engine waits for its jobs.
        let removed = lock(&TABLE).objects.remove(&handle.0);
        removed.map(drop).ok_or_else(|| handle.unknown("an object"))
    })
}

#[unsafe(no_mangle)]
extern "C" fn kg_handle_count(count: Out<usize>) -> Status {
    guard(|| count.set(lock(&TABLE).objects.len()))
}
