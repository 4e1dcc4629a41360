//! The window: a bar, the stage, an inspector and a timeline.

mod bar;
mod handles;
mod inspector;
mod keys;
mod playback;
mod stage;
mod theme;
mod timeline;

use eframe::egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};
use kinegraph_engine::Result;

use self::playback::Playback;
use self::stage::Stage;
use crate::document::Document;
use crate::edit::Change;
use crate::state::{BeatState, State};
use crate::worker::{Command, Link};

pub(crate) struct Window {
    link: Link,
    /// As the worker last left it.
    state: State,
    playback: Playback,
    stage: Stage,
    /// The beat's node.
    selected: Option<String>,
    /// What is being typed: a new beat, the selected one's prompt, and the file to export.
    next_prompt: String,
    prompt: String,
    export: Option<String>,
    /// The fields of a beat that are being dragged or typed.
    numbers: Option<[f64; 3]>,
    drag: Option<timeline::Drag>,
    title: String,
}

impl Window {
    pub fn new(context: &Context, document: Document) -> Result<Self> {
        theme::apply(context);
        Ok(Self {
            link: Link::start(document, context.clone())?,
            state: State::default(),
            playback: Playback {
                seconds: 0.0,
                is_playing: true,
                loops: true,
            },
            stage: Stage::new(context)?,
            selected: None,
            next_prompt: String::new(),
            prompt: String::new(),
            export: None,
            numbers: None,
            drag: None,
            title: String::new(),
        })
    }

    fn beat(&self) -> Option<&BeatState> {
        let mut beats = self.state.beats.iter();
        beats.find(|it| Some(&it.beat.id) == self.selected.as_ref())
    }

    fn change(&self, change: Change) {
        self.selected
            .iter()
            .for_each(|beat| self.link.change(beat, change.clone()));
    }

    fn select(&mut self, index: usize) {
        if let Some(own) = self.state.beats.get(index) {
            self.selected = Some(own.beat.id.clone());
            if !own.span.contains(&self.playback.seconds) {
                self.playback.seconds = own.span.start;
            }
        }
    }

    /// The next set of takes, if one is showing.
    fn audition(&mut self) {
        let round = self.state.audition.as_ref().map_or(0, |it| it.round + 1);
        if let Some(beat) = &self.selected {
            self.link.send(Command::Audition(beat.clone(), round));
            self.playback.is_playing = true;
        }
    }

    fn keep(&self, take: usize) {
        if let Some(audition) = &self.state.audition
            && let Some((seed, Ok(_))) = audition.takes.get(take)
        {
            self.link.change(&audition.beat, Change::Seed(*seed));
        }
    }

    fn toggle_lock(&self) {
        let is_locked = self.beat().is_some_and(|it| it.beat.locked);
        self.change(if is_locked { Change::Unlock } else { Change::Lock });
    }

    /// The time of the last frame, and the rate.
    fn timing(&self) -> (f64, f64) {
        let clip = self.state.played.as_ref().map(|it| &it.clip);
        clip.map_or((0.0, 30.0), |clip| (clip.last_seconds(), clip.fps))
    }

    /// Takes in what the worker has done, and selects a beat that is new.
    fn catch_up(&mut self, context: &Context) {
        let old = std::mem::replace(&mut self.state, self.link.state().clone());
        let is_new = |own: &BeatState| old.beats.iter().all(|it| it.beat.id != own.beat.id);
        let count = self.state.beats.len();
        match self.state.beats.iter().position(is_new) {
            Some(new) if count == old.beats.len() + 1 && old.name == self.state.name || count == 1 => self.select(new),
            _ if self.beat().is_none() => self.selected = self.state.beats.first().map(|it| it.beat.id.clone()),
            _ => {}
        }
        let doing = match (&self.state.audition, self.state.pending) {
            (_, 1..) => " (working)",
            (Some(_), _) => " (choose a take)",
            _ => "",
        };
        let title = format!(
            "{}{doing} - Kinegraph",
            self.state.name.as_deref().unwrap_or("New shot")
        );
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn play(&mut self, context: &Context) {
        // It waits for a result that is on its way, which leaves the processor to that.
        if self.state.pending > 0 && self.state.audition.is_none() {
            return;
        }
        let (end, _) = self.timing();
        let audition = self.state.audition.as_ref();
        let span = audition
            .and(self.beat())
            .map_or(0.0..end, |it| it.span.start..it.span.end.min(end));
        let is_playing = self.playback.is_playing && self.state.played.is_some();
        let elapsed = f64::from(context.input(|input| input.unstable_dt).min(0.25));
        if self.state.played.is_some() {
            self.playback.advance(elapsed, &span);
        }
        // Each picture that arrives asks for the next, so only a playhead that has just set off needs this.
        if is_playing {
            context.request_repaint_after_secs(0.25);
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        self.catch_up(&context);
        self.obey_keys(&context);
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.link.send(Command::Drop(file.path().into()));
        }
        self.play(&context);
        let framed = |panel: Panel| panel.frame(theme::panel()).resizable(false);
        framed(Panel::top("bar")).show(ui, |ui| self.bar(ui));
        framed(Panel::bottom("timeline")).show(ui, |ui| self.timeline(ui));
        framed(Panel::right("inspector").exact_size(310.0)).show(ui, |ui| self.inspector(ui));
        let backdrop = Frame::new().fill(theme::BACKDROP);
        CentralPanel::no_frame().frame(backdrop).show(ui, |ui| self.stage(ui));
        self.dialogs(&context);
        if self.link.state().pending != self.state.pending {
            context.request_repaint();
        }
    }
}
