//! The thread that edits the graph, evaluates it and follows its files.

mod survey;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use eframe::egui::Context;
use kinegraph_engine::{Cache, Evaluation, Graph, GraphFile, MayRun, Request, Result, Watcher, evaluate};
use kinegraph_motion::edit::{Checklist, check};
use kinegraph_standard::locks;

use self::survey::Survey;
use crate::document::Document;
use crate::edit::{Change, Edit, roles, writer_of};
use crate::state::{Audition, State};

pub(crate) const AUDITIONED: usize = 4;
/// How soon a changed file is noticed, and during an evaluation a command.
const IDLE_TICK: Duration = Duration::from_millis(40);
const BUSY_TICK: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(crate) enum Command {
    Edit(Edit),
    Undo,
    Redo,
    /// A beat, and how many sets of takes to pass over.
    Audition(String, usize),
    Drop(PathBuf),
    Show(String),
    /// By its number from 0.
    Take(usize),
    Reload,
}

/// The window's end.
pub(crate) struct Link {
    commands: Sender<(Command, Instant)>,
    state: Arc<Mutex<State>>,
}

impl Link {
    pub fn start(document: Document, context: Context) -> Result<Self> {
        let (commands, received) = channel();
        let state = Arc::<Mutex<State>>::default();
        let mut worker = Worker {
            document,
            cache: Cache::of_user(),
            watcher: Watcher::default(),
            received,
            queue: VecDeque::new(),
            chosen: None,
            state: state.clone(),
            context,
        };
        let builder = thread::Builder::new().stack_size(8 << 20);
        builder.spawn(move || while worker.take_turn() {})?;
        let link = Self { commands, state };
        link.send(Command::Reload);
        Ok(link)
    }

    pub fn send(&self, command: Command) {
        self.state().pending += 1;
        self.commands.send((command, Instant::now())).ok();
    }

    pub fn change(&self, beat: &str, change: Change) {
        self.send(Command::Edit(Edit::Beat(beat.into(), change)));
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Worker {
    document: Document,
    cache: Cache,
    watcher: Watcher,
    received: Receiver<(Command, Instant)>,
    /// Those that came during an evaluation.
    queue: VecDeque<(Command, Instant)>,
    /// The node that the user picked to be shown.
    chosen: Option<String>,
    state: Arc<Mutex<State>>,
    context: Context,
}

impl Worker {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner));
        self.context.request_repaint();
        result
    }

    /// Returns whether the window is still open.
    fn take_turn(&mut self) -> bool {
        if self.queue.is_empty() {
            match self.received.recv_timeout(IDLE_TICK) {
                Ok(command) => self.queue.push_back(command),
                Err(RecvTimeoutError::Timeout) => self.notice_files(),
                Err(RecvTimeoutError::Disconnected) => return false,
            }
        }
        if let Some((command, asked)) = self.queue.pop_front() {
            let is_own = !matches!(command, Command::Reload);
            self.update(|state| {
                state.audition = None;
                state.message.take_if(|_| is_own);
            });
            if let Err(error) = self.obey(command, asked) {
                self.update(|state| state.message = Some(Err(error.to_string())));
                self.refresh(asked);
            }
            self.update(|state| state.pending -= 1);
        }
        true
    }

    /// Our own saves are no news.
    fn notice_files(&mut self) {
        let file = &self.document.file;
        let is_news =
            |path: &PathBuf| path != file.path() || GraphFile::open(path).is_ok_and(|it| it.text() != file.text());
        if self.watcher.poll().iter().any(is_news) {
            self.update(|state| state.pending += 1);
            self.queue.push_back((Command::Reload, Instant::now()));
        }
    }

    fn obey(&mut self, command: Command, asked: Instant) -> Result<()> {
        let result = self.update(|state| state.result.clone());
        let mut export = None;
        match command {
            Command::Edit(edit) => {
                self.document
                    .edit(|file, registry| edit.apply(file, registry, &self.cache, &result))?;
                match edit {
                    Edit::Export(path) => export = Some(path),
                    Edit::Set(..) => {}
                    _ => self.chosen = None,
                }
            }
            Command::Undo => self.document.undo(false)?,
            Command::Redo => self.document.undo(true)?,
            Command::Reload => drop(self.document.reload()?),
            Command::Show(node) => self.chosen = Some(node),
            Command::Take(take) => self
                .document
                .browse(|file, _| file.set(&result, "take", take as i64 + 1))?,
            Command::Audition(beat, round) => return self.audition(beat, round, asked),
            Command::Drop(path) => match &roles(&path)[..] {
                &[role] => return self.obey(Command::Edit(Edit::Use(path, role)), asked),
                several => self.update(|state| state.question = Some((path, several.into()))),
            },
        }
        self.refresh(asked);
        export.map_or(Ok(()), |path| self.export(&path))
    }

    /// Evaluates until it is done or there is something newer to do, and gives `None` then.
    fn evaluate(&mut self, graph: &Graph, request: &Request) -> Result<Option<Evaluation>> {
        let (sender, done) = channel();
        let cache = &self.cache;
        thread::scope(|scope| {
            scope.spawn(move || sender.send(evaluate(graph, cache, request)));
            loop {
                self.queue.extend(self.received.try_iter());
                if !self.queue.is_empty() {
                    request.cancel.cancel();
                }
                match done.recv_timeout(BUSY_TICK) {
                    Ok(evaluation) => return Ok(Some(evaluation?).filter(|_| !request.cancel.is_cancelled())),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(error) => return Err(error.into()),
                }
            }
        })
    }

    fn refresh(&mut self, asked: Instant) {
        let Document { file, registry, .. } = &self.document;
        let name = self.document.name();
        let history = self.document.can_undo_and_redo();
        self.update(|state| (state.name, state.can_undo_and_redo) = (name, history));
        let survey = Survey::new(file, registry, self.chosen.as_deref());
        let own = file.path().to_owned();
        let shown = match survey {
            Ok(survey) => self.show(&survey, own, asked),
            Err(error) => {
                self.watcher.follow([own]);
                Err(error)
            }
        };
        if let Err(error) = shown {
            self.update(|state| state.error = Some(error.to_string()));
        }
    }

    fn show(&mut self, survey: &Survey, own: PathBuf, asked: Instant) -> Result<()> {
        let named = Vec::from_iter(survey.graph.input_files().map(|(_, path)| path).chain([own]));
        self.watcher.follow(named.clone());
        self.update(|state| survey.outline(state));
        let targets = survey.targets();
        if targets.is_empty() {
            return Ok(());
        }
        let started = Instant::now();
        let Some(evaluation) = self.evaluate(&survey.graph, &viewing(&targets, false))? else {
            return Ok(());
        };
        let played = survey.played(&evaluation, asked, started.elapsed());
        self.update(|state| survey.report(state, &evaluation, played.clone().ok()));
        let read = evaluation.reports().flat_map(|report| report.reads.clone());
        self.watcher.follow(named.into_iter().chain(read));

        let (takes, take) = survey.takes();
        let judged = played
            .ok()
            .map(|it| check(&it.clip, &Checklist::scaled_to(&it.clip.character)));
        let findings = judged
            .and_then(Result::ok)
            .map(|all| all.into_iter().filter(|it| !it.passed).collect());
        self.update(|state| (state.takes, state.take, state.findings) = (takes, take, findings));
        Ok(())
    }

    /// The beat as it is, beside the next seeds that a re-roll would give.
    fn audition(&mut self, beat: String, round: usize, asked: Instant) -> Result<()> {
        self.document.reload()?;
        let file = self.document.file.clone();
        let registry = self.document.registry.clone();
        let own = file
            .compile(&registry, &[])?
            .params(&beat)
            .and_then(|it| it.integer("seed").ok());
        let mut rolled = file.clone();
        let rolls = (0..(AUDITIONED - 1) * (round + 1)).map(|_| Ok(locks::reroll(&mut rolled, &registry, &beat)?.seed));
        let rolls = rolls.collect::<Result<Vec<i64>>>()?;
        let audition = Audition {
            beat: beat.clone(),
            round,
            takes: Vec::new(),
        };
        self.update(|state| state.audition = Some(audition));
        for &seed in own.iter().chain(&rolls[(AUDITIONED - 1) * round..]) {
            // The very edit that keeping it makes.
            let mut kept = file.clone();
            Edit::Beat(beat.clone(), Change::Seed(seed)).apply(&mut kept, &registry, &self.cache, "")?;
            let survey = Survey::new(&kept, &registry, None)?;
            let started = Instant::now();
            let Some(evaluation) = self.evaluate(&survey.graph, &viewing(&survey.targets(), true))? else {
                break;
            };
            let played = survey.played(&evaluation, asked, started.elapsed());
            self.update(|state| state.audition.as_mut().map(|it| it.takes.push((seed, played))));
        }
        Ok(())
    }

    /// Nothing interrupts it.
    fn export(&mut self, path: &str) -> Result<()> {
        let Document { file, registry, .. } = &self.document;
        let targets = Vec::from_iter(writer_of(file, registry, path)?);
        let request = Request {
            targets: &targets,
            ..Request::default()
        };
        let evaluation = evaluate(&file.compile(registry, &[])?, &self.cache, &request)?;
        if let Some(cause) = targets.iter().find_map(|node| evaluation.cause(node)) {
            return Err(format!("{path} was not written: {}", cause.why).into());
        }
        let own = evaluation.reports().filter(|report| targets.contains(&report.node));
        let said = [format!("Wrote {path}")]
            .into_iter()
            .chain(own.flat_map(|it| it.warnings.clone()));
        self.update(|state| state.message = Some(Ok(Vec::from_iter(said).join(". "))));
        Ok(())
    }
}

/// An audition's takes are `unseen`, so that none but the one that is kept can be locked.
fn viewing(targets: &[String], unseen: bool) -> Request<'_> {
    Request {
        targets,
        keep_values: true,
        may_run: MayRun::NoExternal,
        unseen,
        ..Request::default()
    }
}
