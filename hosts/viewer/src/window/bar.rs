//! The bar along the top, and the two questions that the window may ask.

use eframe::egui::{Align, Button, ComboBox, Context, Id, Key, Label, Layout, Modal, RichText, TextEdit, Ui};

use super::{Window, theme};
use crate::edit::{Edit, Role};
use crate::worker::Command;

impl Window {
    pub(super) fn bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let state = &self.state;
            ui.label(RichText::new(state.name.as_deref().unwrap_or("New shot")).size(16.0));
            ui.add_space(8.0);
            let [can_undo, can_redo] = state.can_undo_and_redo;
            if ui.add_enabled(can_undo, Button::new("Undo")).clicked() {
                self.link.send(Command::Undo);
            }
            if ui.add_enabled(can_redo, Button::new("Redo")).clicked() {
                self.link.send(Command::Redo);
            }
            let shown = state.results.iter().position(|it| *it == state.result);
            if let Some(chosen) = choice(ui, "Node", &state.results, shown.unwrap_or(0)) {
                self.link.send(Command::Show(state.results[chosen].clone()));
            }
            if let Some(chosen) = choice(ui, "Take", &state.takes, state.take) {
                self.link.send(Command::Take(chosen));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let export = Button::new("Export…").fill(theme::ACCENT);
                if ui
                    .add_enabled(self.state.played.is_some(), export)
                    .on_hover_text("Ctrl+E")
                    .clicked()
                {
                    self.ask_for_export();
                }
                let said = match &self.state.message {
                    _ if self.state.pending > 0 => RichText::new("Working…").color(theme::FAINT),
                    Some(Ok(text)) => RichText::new(text).color(theme::GOOD),
                    Some(Err(text)) => RichText::new(text).color(theme::ERROR),
                    None => return,
                };
                ui.add(Label::new(said).truncate());
            });
        });
    }

    pub(super) fn ask_for_export(&mut self) {
        self.export = self.state.played.is_some().then(|| self.state.export.clone());
    }

    pub(super) fn dialogs(&mut self, context: &Context) {
        if let Some(path) = &mut self.export {
            let modal = Modal::new(Id::unique("export")).show(context, |ui| {
                theme::heading(ui, "Export");
                let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
                ui.add(TextEdit::singleline(path).desired_width(380.0).margin(6))
                    .request_focus();
                let formats = "Beside the graph: .glb, .fbx, .bvh, .npz or .vrma, or a .gif, .mp4 or .png";
                ui.label(RichText::new(formats).color(theme::FAINT));
                ui.add(Button::new("Write").fill(theme::ACCENT)).clicked() || is_entered
            });
            if modal.inner {
                self.link.send(Command::Edit(Edit::Export(path.trim().into())));
            }
            self.export.take_if(|_| modal.inner || modal.should_close());
        }
        if let Some((path, roles)) = &self.state.question {
            let modal = Modal::new(Id::unique("drop")).show(context, |ui| {
                ui.label(format!("{} has a body and motion.", path.display()));
                let offer = |role: &&Role| {
                    let text = if **role == Role::Clip {
                        "Add its motion"
                    } else {
                        "Use the character"
                    };
                    ui.button(text).clicked()
                };
                Vec::from_iter(roles.iter().filter(offer)).first().copied()
            });
            if let Some(&role) = modal.inner {
                self.link.send(Command::Edit(Edit::Use(path.clone(), role)));
            }
            self.link
                .state()
                .question
                .take_if(|_| modal.inner.is_some() || modal.should_close());
        }
    }
}

/// A menu, if there is a choice to make. Gives a new one.
fn choice(ui: &mut Ui, title: &str, names: &[String], old: usize) -> Option<usize> {
    let mut chosen = old;
    if names.len() > 1 {
        ui.add_space(8.0);
        ui.label(RichText::new(title).color(theme::FAINT));
        let menu = ComboBox::from_id_salt(title).height(420.0);
        menu.show_index(ui, &mut chosen, names.len(), |index| {
            names.get(index).cloned().unwrap_or_default()
        });
    }
    (chosen != old).then_some(chosen)
}
