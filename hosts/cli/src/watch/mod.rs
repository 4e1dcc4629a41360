//! `kinegraph run --watch`.

mod edits;

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use edits::Edits;
use kinegraph_engine::{Cache, Cancel, Event, Graph, GraphFile, MayRun, Request, Result, evaluate};

use crate::Exit;
use crate::console::{self, Console};
use crate::run::{self, Arguments};

/// How soon Ctrl-C is noticed. A change ends the wait at once.
const IDLE_TICK: Duration = Duration::from_millis(100);
/// How soon the end of an evaluation is noticed.
const BUSY_TICK: Duration = Duration::from_millis(5);

/// Evaluates after every edit, until Ctrl-C.
pub fn watch(arguments: &Arguments) -> Result<Exit> {
    // A graph that is invalid may be put right, but one that is not there is a wrong call.
    if !arguments.graph.graph.exists() {
        GraphFile::open(&arguments.graph.graph)?;
    }
    let mut session = Session {
        arguments,
        cache: Cache::of_user(),
        interrupt: run::cancel_on_interrupt(),
        edits: Edits::new(&arguments.graph),
    };
    let mut next = session.edits.first();
    while !session.interrupt.is_cancelled() {
        next = match next {
            Some(graph) => session.evaluate(&graph),
            None => session.edits.wait(IDLE_TICK).map(|edit| edit.graph),
        };
    }
    Ok(Exit::Cancelled)
}

struct Session<'a> {
    arguments: &'a Arguments,
    cache: Cache,
    interrupt: Cancel,
    edits: Edits<'a>,
}

impl Session<'_> {
    /// Gives the graph to evaluate next, if there was an edit meanwhile.
    fn evaluate(&mut self, graph: &Graph) -> Option<Graph> {
        let Self {
            arguments,
            cache,
            interrupt,
            edits,
        } = self;
        let started = SystemTime::now();
        let console = Console::new(graph, arguments.json);
        let running = Mutex::new(HashSet::<String>::new());
        let running = || running.lock().unwrap_or_else(PoisonError::into_inner);
        let observer = |event: Event| {
            match event {
                Event::Started(node) | Event::Progress(node, _) => running().insert(node.into()),
                Event::Finished(report) => running().remove(&report.node),
                _ => false,
            };
            console.observe(event);
        };
        let targets = &arguments.targets;
        let may_run = MayRun::NoExternal;
        let request = Request {
            targets,
            may_run,
            observer: Some(&observer),
            ..Request::default()
        };
        let mut next = None;
        let evaluated = thread::scope(|scope| {
            let worker = scope.spawn(|| evaluate(graph, cache, &request));
            while !worker.is_finished() {
                if interrupt.is_cancelled() {
                    request.cancel.cancel();
                }
                if let Some(edit) = edits.wait(BUSY_TICK) {
                    // Long work that the edit does not touch would only be started again.
                    let nodes = running().clone();
                    let spared: Vec<String> = nodes.into_iter().filter(|node| edit.spares(graph, node)).collect();
                    request.cancel.cancel_except(spared.clone());
                    if !spared.is_empty() {
                        console::tell(&format!(
                            "waiting for {}, which the edit does not touch",
                            spared.join(", ")
                        ));
                    }
                    next = Some(edit.graph);
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        match evaluated {
            Ok(evaluation) => {
                run::warn_of_fault(cache);
                let json = || format!("{}\n", run::report(&evaluation));
                console::print(&if arguments.json {
                    json()
                } else {
                    console.summary(&evaluation)
                });
                let missed = edits.learn(&evaluation, started);
                next = next.or(missed);
            }
            Err(error) => console::show_error(&error),
        }
        if next.is_none() && !interrupt.is_cancelled() {
            console::tell("watching for changes; Ctrl-C stops");
        }
        next
    }
}
