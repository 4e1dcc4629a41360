//! The threads of one evaluation. It begins on the caller's, and more start only when there is slow work to share.
//!
//! They are not rayon's. Nodes use rayon themselves, and a thread that waits there takes up other tasks of its pool.
//! It could then start a node that waits for the very result that this thread has reserved.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope};

use crossbeam::channel::{self, Receiver, Sender};

use super::schedule::Task;

/// Parsers and inference runtimes go deeper than a spawned thread's default allows.
pub(super) const STACK_BYTES: usize = 16 << 20;

/// Called at slow work. It starts another thread if tasks are waiting.
pub(super) type AddWorker<'a> = &'a dyn Fn();

/// Does one task and returns those that it made ready, or `None` when the evaluation is over.
type Perform<'a> = &'a (dyn Fn(Task, AddWorker) -> Option<Vec<Task>> + Sync);

struct Workers<'a> {
    perform: Perform<'a>,
    sender: Sender<Option<Task>>,
    receiver: Receiver<Option<Task>>,
    size: AtomicUsize,
    /// Counting the cores reads files, so it waits until it matters.
    max_size: OnceLock<usize>,
}

pub(super) fn run(threads: Option<NonZero<usize>>, first: Vec<Task>, perform: Perform) {
    let (sender, receiver) = channel::unbounded();
    let max_size = threads.map(|threads| threads.get().into()).unwrap_or_default();
    let workers = Workers {
        perform,
        sender,
        receiver,
        size: AtomicUsize::new(1),
        max_size,
    };
    workers.share(first);
    thread::scope(|scope| workers.work(scope));
}

impl Workers<'_> {
    /// Each worker goes on with one of the tasks that it made ready and shares the rest. A chain thus costs no
    /// hand-overs, and values are consumed, and freed, soon after they are made.
    fn work<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let _stop = StopOnDrop(&self.sender);
        let perform = |task| (self.perform)(task, &|| self.add_worker(scope));
        let mut own = None;
        while let Some(ready) = own.take().or_else(|| self.receiver.recv().ok()?).and_then(perform) {
            let mut ready = ready.into_iter();
            own = ready.next();
            self.share(ready);
        }
    }

    fn add_worker<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        if self.receiver.is_empty() {
            return;
        }
        let max_size = *self
            .max_size
            .get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get));
        if self
            .size
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |size| {
                (size < max_size).then_some(size + 1)
            })
            .is_ok()
        {
            // If the system has no thread to give, those at work do it all.
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || self.work(scope))
                .ok();
        }
    }

    fn share(&self, tasks: impl IntoIterator<Item = Task>) {
        for task in tasks {
            self.sender.send(Some(task)).expect("the receiver outlives the workers");
        }
    }
}

/// However a worker leaves, it tells the next one to.
struct StopOnDrop<'a>(&'a Sender<Option<Task>>);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.send(None).ok();
    }
}
