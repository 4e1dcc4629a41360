//! Shortcuts. `docs/viewer.md` lists them.

use eframe::egui::{Context, Key, Modifiers};

use super::Window;
use super::timeline::next_prompt_id;
use crate::edit::Change;
use crate::worker::Command;

impl Window {
    pub(super) fn obey_keys(&mut self, context: &Context) {
        if context.text_edit_focused() || self.export.is_some() || self.state.question.is_some() {
            return;
        }
        let with = |modifiers: Modifiers, key: Key| context.input_mut(|input| input.consume_key(modifiers, key));
        let pressed = |key: Key| with(Modifiers::NONE, key);
        let (end, fps) = self.timing();
        let index = self
            .state
            .beats
            .iter()
            .position(|it| Some(&it.beat.id) == self.selected.as_ref());
        let index = index.unwrap_or(0);

        if with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || with(Modifiers::COMMAND, Key::Y) {
            self.link.send(Command::Redo);
        } else if with(Modifiers::COMMAND, Key::Z) {
            self.link.send(Command::Undo);
        } else if with(Modifiers::COMMAND, Key::E) {
            self.ask_for_export();
        } else if pressed(Key::Space) {
            self.playback.toggle(end);
        } else if pressed(Key::ArrowLeft) {
            self.playback.step(-1.0, fps);
        } else if pressed(Key::ArrowRight) {
            self.playback.step(1.0, fps);
        } else if pressed(Key::Home) {
            self.playback.pause_at(0.0);
        } else if pressed(Key::End) {
            self.playback.pause_at(end);
        } else if pressed(Key::ArrowUp) {
            self.select(index.saturating_sub(1));
        } else if pressed(Key::ArrowDown) {
            self.select(index + 1);
        } else if pressed(Key::L) {
            self.playback.loops ^= true;
        } else if pressed(Key::F) {
            self.stage.frame();
        } else if pressed(Key::Enter) {
            context.memory_mut(|memory| memory.request_focus(next_prompt_id()));
        } else if pressed(Key::R) {
            self.change(Change::Reroll);
        } else if pressed(Key::A) {
            self.audition();
        } else if pressed(Key::K) {
            self.toggle_lock();
        } else if pressed(Key::Delete) {
            self.change(Change::Remove);
        } else if self.state.audition.is_some() && pressed(Key::Escape) {
            self.link.send(Command::Reload);
        } else if let Some(take) = [Key::Num1, Key::Num2, Key::Num3, Key::Num4]
            .into_iter()
            .position(pressed)
        {
            self.keep(take);
        }
    }
}
