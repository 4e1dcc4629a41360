//! The selected beat, and what is wrong with the shot.

use eframe::egui::{Button, DragValue, Grid, Key, Label, RichText, ScrollArea, Sense, TextEdit, Ui};
use kinegraph_shot::Guide;

use super::{Window, theme};
use crate::edit::Change;
use crate::state::BeatState;

impl Window {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if let Some(own) = self.beat().cloned() {
                self.wording(ui, &own);
                self.lengths(ui, &own);
                self.actions(ui, &own);
                ui.add_space(10.0);
            }
            self.faults(ui);
        });
    }

    fn wording(&mut self, ui: &mut Ui, own: &BeatState) {
        if own.beat.clip.is_some() {
            theme::heading(ui, "Clip");
            ui.label(&own.title);
        } else {
            theme::heading(ui, "Prompt");
            let field = TextEdit::multiline(&mut self.prompt).desired_rows(2).return_key(None);
            let field = ui.add_enabled(!own.beat.locked, field.desired_width(f32::INFINITY).margin(6));
            let is_entered = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            let is_given_up = ui.input(|input| input.key_pressed(Key::Escape));
            let text = self.prompt.trim();
            if (is_entered || field.lost_focus() && !is_given_up) && !text.is_empty() && text != own.beat.text {
                self.change(Change::Text(text.into()));
            } else if !field.has_focus() && self.state.pending == 0 || self.prompt.is_empty() && !field.has_focus() {
                self.prompt.clone_from(&own.beat.text);
            }
            if is_entered {
                field.surrender_focus();
            }
        }
        if let Some(reading) = &own.reading {
            ui.label(RichText::new(format!("Read as: {reading}")).color(theme::FAINT));
        }
        for warning in &own.warnings {
            ui.colored_label(theme::WARNING, warning);
        }
        if let Some(error) = &own.error {
            ui.colored_label(theme::ERROR, error);
        }
    }

    /// A number is sent when it is let go, so that one drag is one edit.
    fn lengths(&mut self, ui: &mut Ui, own: &BeatState) {
        let beat = &own.beat;
        let saved = [own.length, beat.trim_start, beat.trim_end.unwrap_or(own.length)];
        let mut numbers = self.numbers.unwrap_or(saved);
        let mut is_held = false;
        let mut field = |ui: &mut Ui, value: &mut f64, is_enabled: bool| {
            let field = DragValue::new(value).speed(0.02).range(0.0..=600.0).fixed_decimals(2);
            let field = ui.add_enabled(is_enabled, field.suffix(" s").clamp_existing_to_range(false));
            is_held |= field.dragged() || field.has_focus();
        };
        Grid::new("lengths").min_col_width(56.0).show(ui, |ui| {
            let [length, start, end] = &mut numbers;
            ui.colored_label(theme::FAINT, "Length");
            field(ui, length, beat.clip.is_none() && !beat.locked);
            ui.end_row();
            ui.colored_label(theme::FAINT, "Trim");
            field(ui, start, true);
            field(ui, end, true);
            ui.end_row();
        });
        self.numbers = is_held.then_some(numbers);
        let [length, start, end] = numbers.map(|seconds| (seconds * 100.0).round() / 100.0);
        if !is_held && numbers[0] != saved[0] {
            self.change(Change::Seconds(length));
        } else if !is_held && numbers != saved {
            self.change(Change::Trim(start, (numbers[2] < own.length).then_some(end)));
        }
    }

    fn actions(&mut self, ui: &mut Ui, own: &BeatState) {
        let beat = &own.beat;
        let is_free = beat.clip.is_none() && !beat.locked;
        let button = |ui: &mut Ui, is_enabled: bool, text: &str, hint: &str| {
            let button = Button::new(text).min_size([90.0, 28.0].into());
            ui.add_enabled(is_enabled, button).on_hover_text(hint).clicked()
        };
        ui.horizontal(|ui| {
            if button(ui, is_free, "Audition", "Four seeds side by side (A)") {
                self.audition();
            }
            let seed = format!("The next seed after {} (R)", beat.seed.unwrap_or(0));
            if button(ui, is_free, "Re-roll", &seed) {
                self.change(Change::Reroll);
            }
            let lock = if beat.locked { "Unlock" } else { "Lock" };
            if button(
                ui,
                beat.clip.is_none(),
                lock,
                "A locked beat is kept in a file beside the graph (K)",
            ) {
                self.toggle_lock();
            }
        });
        ui.horizontal(|ui| {
            if beat.guides.iter().any(|guide| matches!(guide, Guide::Path { .. })) {
                if button(ui, is_free, "Drop path", "Leave the way to the model") {
                    self.change(Change::Path(Vec::new()));
                }
            } else if let Some(played) = &self.state.played
                && button(ui, is_free, "Add path", "Points on the floor, which you can drag")
            {
                let point = |share: f64| {
                    let place = played.place_at(own.span.start + share * (own.span.end - own.span.start));
                    [place.x, place.z]
                        .map(|it| (f64::from(it) * 100.0).round() / 100.0)
                        .to_vec()
                };
                self.change(Change::Path([0.0, 0.5, 1.0].map(point).into()));
            }
            if button(ui, !beat.locked, "Remove", "Take the beat out of the shot (Delete)") {
                self.change(Change::Remove);
            }
        });
    }

    fn faults(&mut self, ui: &mut Ui) {
        if let Some(findings) = &self.state.findings {
            theme::heading(ui, "Check");
            if findings.is_empty() {
                ui.colored_label(theme::GOOD, "No sliding, pops or limbs inside the body.");
            }
            for finding in findings {
                let text = RichText::new(finding.measured()).color(theme::WARNING);
                let label = ui.add(Label::new(text).sense(Sense::click()).selectable(false));
                if let Some(frame) = finding.frame.filter(|_| label.on_hover_text(finding.remedy).clicked()) {
                    self.playback.pause_at(frame as f64 / self.timing().1);
                }
            }
            ui.add_space(10.0);
        }
        if !self.state.warnings.is_empty() {
            theme::heading(ui, "Warnings");
        }
        for warning in &self.state.warnings {
            ui.colored_label(theme::WARNING, warning);
        }
    }
}
