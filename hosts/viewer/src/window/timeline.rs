//! The transport, the ruler and the row of beats.

use eframe::egui::{
    Align2, Button, CursorIcon, FontId, Id, Key, Rect, RichText, Sense, Stroke, StrokeKind, TextEdit, Ui, pos2, vec2,
};

use super::{Window, theme};
use crate::edit::{Change, Edit};
use crate::state::BeatState;
use crate::worker::Command;

const RULER_HEIGHT: f32 = 24.0;
const ROW_HEIGHT: f32 = 46.0;
/// This near to a beat's edge, a drag takes that edge.
const EDGE_WIDTH: f32 = 9.0;
const SHORTEST_SECONDS: f64 = 0.2;

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Start,
    Whole,
    End,
}

/// A beat that is being dragged, and by how many seconds.
#[derive(Clone, Copy)]
pub(super) struct Drag {
    beat: usize,
    grip: Grip,
    seconds: f64,
}

pub(super) fn next_prompt_id() -> Id {
    Id::unique("next prompt")
}

/// Between seconds and the screen.
#[derive(Clone, Copy)]
struct Scale {
    left: f32,
    points_a_second: f64,
}

impl Scale {
    fn x(self, seconds: f64) -> f32 {
        self.left + (seconds * self.points_a_second) as f32
    }

    fn seconds(self, x: f32) -> f64 {
        f64::from(x - self.left) / self.points_a_second
    }
}

impl Window {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| self.transport(ui));
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), RULER_HEIGHT + ROW_HEIGHT), Sense::hover());
        ui.painter().rect_filled(area, 5, theme::WELL);
        let (ruler, row) = area.split_top_bottom_at_y(area.top() + RULER_HEIGHT);
        let end = self.state.beats.last().map_or(self.timing().0, |it| it.span.end);
        // There is room to make the last beat longer.
        let shown = if self.state.beats.is_empty() && end > 0.0 {
            end.max(0.5)
        } else {
            (1.15 * end).max(5.0)
        };
        let scale = Scale {
            left: area.left() + 4.0,
            points_a_second: f64::from(area.width() - 8.0) / shown,
        };
        let has_beats = !self.state.beats.is_empty();
        self.ruler(ui, if has_beats { ruler } else { area }, scale, shown);
        for index in 0..self.state.beats.len() {
            self.block(ui, row.shrink2(vec2(0.0, 4.0)), scale, index);
        }
        let x = scale.x(self.playback.seconds);
        ui.painter().vline(x, area.y_range(), Stroke::new(2.0, theme::PLAYHEAD));
    }

    fn transport(&mut self, ui: &mut Ui) {
        let (end, fps) = self.timing();
        let label = if self.playback.is_playing { "Pause" } else { "Play" };
        if ui
            .add(Button::new(label).min_size(vec2(60.0, 28.0)))
            .on_hover_text("Space")
            .clicked()
        {
            self.playback.toggle(end);
        }
        ui.toggle_value(&mut self.playback.loops, "Loop").on_hover_text("L");
        ui.toggle_value(&mut self.stage.follows, "Follow")
            .on_hover_text("The camera travels with the character");
        let seconds = self.playback.seconds;
        let time = format!("{seconds:6.2} s  frame {:<5}", (seconds * fps).round());
        ui.label(RichText::new(time).monospace().color(theme::FAINT));

        let is_new = self.state.results.is_empty() && self.state.pending == 0 && self.state.error.is_none();
        let hint = if is_new {
            "What does the character do?"
        } else {
            "And then? Type a prompt, and press Enter"
        };
        let field = TextEdit::singleline(&mut self.next_prompt).id(next_prompt_id());
        let field = ui.add(field.hint_text(hint).desired_width(f32::INFINITY).margin(6));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_entered && !self.next_prompt.trim().is_empty() {
            let text = std::mem::take(&mut self.next_prompt);
            self.link.send(Command::Edit(Edit::Add(text.trim().into())));
            self.playback.is_playing = true;
        } else if is_new && !self.state.can_undo_and_redo[1] && self.link.state().pending == 0 {
            field.request_focus();
        }
    }

    fn ruler(&mut self, ui: &mut Ui, area: Rect, scale: Scale, shown: f64) {
        let (end, fps) = self.timing();
        let scrub = ui.interact(area, Id::unique("ruler"), Sense::click_and_drag());
        if let Some(pointer) = scrub.interact_pointer_pos() {
            self.playback
                .pause_at(((scale.seconds(pointer.x) * fps).round() / fps).min(end));
        }
        let steps = (-1..5).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10_f64.powi(power)));
        let step = steps
            .into_iter()
            .find(|step| step * scale.points_a_second > 70.0)
            .unwrap_or(shown);
        let painter = ui.painter_at(area);
        for seconds in (0..=(shown / step) as usize).map(|tick| (tick as f64 * step * 10.0).round() / 10.0) {
            let x = scale.x(seconds);
            painter.vline(
                x,
                area.top() + 6.0..=area.top() + RULER_HEIGHT,
                Stroke::new(1.0, theme::RAISED),
            );
            let place = pos2(x + 5.0, area.top() + 6.0);
            painter.text(
                place,
                Align2::LEFT_TOP,
                format!("{seconds} s"),
                FontId::proportional(11.5),
                theme::FAINT,
            );
        }
        for frame in self.state.findings.iter().flatten().filter_map(|finding| finding.frame) {
            let place = pos2(scale.x(frame as f64 / fps), area.top() + RULER_HEIGHT - 4.0);
            painter.circle_filled(place, 4.0, theme::WARNING);
        }
    }

    fn block(&mut self, ui: &mut Ui, row: Rect, scale: Scale, index: usize) {
        let own = self.state.beats[index].clone();
        let between =
            |start: f64, end: f64| Rect::from_x_y_ranges(scale.x(start) + 1.0..=scale.x(end) - 1.0, row.y_range());
        let area = between(own.span.start, own.span.end);
        let response = ui.interact(area, Id::unique(("beat", index)), Sense::click_and_drag());
        let grip_at = |x: f32| match x {
            _ if x > area.right() - EDGE_WIDTH => Grip::End,
            _ if x < area.left() + EDGE_WIDTH => Grip::Start,
            _ => Grip::Whole,
        };
        if response
            .hover_pos()
            .is_some_and(|pointer| grip_at(pointer.x) != Grip::Whole)
        {
            ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        if response.clicked() || response.drag_started() {
            self.select(index);
        }
        let origin = ui.input(|input| input.pointer.press_origin());
        if let (true, Some(origin), Some(pointer)) = (response.dragged(), origin, response.interact_pointer_pos()) {
            self.drag = Some(Drag {
                beat: index,
                grip: grip_at(origin.x),
                seconds: scale.seconds(pointer.x) - scale.seconds(origin.x),
            });
        }
        if let Some(drag) = self.drag.take_if(|_| response.drag_stopped()) {
            self.change(drag.change(&self.state.beats));
        }

        let drag = self.drag.filter(|drag| drag.beat == index);
        let moved = |unless: Grip| drag.filter(|drag| drag.grip != unless).map_or(0.0, |drag| drag.seconds);
        let area = between(own.span.start + moved(Grip::End), own.span.end + moved(Grip::Start));
        let is_selected = self.selected.as_ref() == Some(&own.beat.id);
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 5, if is_selected { theme::ACCENT } else { theme::RAISED });
        let (state, colour) = match (&own.error, own.warnings.is_empty(), own.beat.seed) {
            (Some(_), ..) => ("failed".into(), theme::ERROR),
            _ if own.beat.locked => ("locked".into(), theme::TEXT),
            (_, false, _) => ("see the warning".into(), theme::WARNING),
            (_, _, Some(seed)) => (format!("seed {seed}"), theme::TEXT.gamma_multiply(0.65)),
            _ => ("clip".into(), theme::TEXT.gamma_multiply(0.65)),
        };
        if own.error.is_some() {
            painter.rect_stroke(area, 5, Stroke::new(2.0, theme::ERROR), StrokeKind::Inside);
        }
        let corner = area.left_top() + vec2(10.0, 4.0);
        painter.text(
            corner,
            Align2::LEFT_TOP,
            &own.title,
            FontId::proportional(14.0),
            theme::TEXT,
        );
        painter.text(
            corner + vec2(0.0, 18.0),
            Align2::LEFT_TOP,
            state,
            FontId::proportional(11.0),
            colour,
        );
    }
}

impl Drag {
    /// The end of a prompt that is still free makes it longer or shorter. Any other edge trims.
    fn change(self, beats: &[BeatState]) -> Change {
        let BeatState { beat, length, span, .. } = &beats[self.beat];
        let moved = |seconds: f64| ((seconds + self.seconds) * 10.0).round() / 10.0;
        let end = beat.trim_end.unwrap_or(*length);
        match self.grip {
            Grip::Whole => {
                let middle = |span: &std::ops::Range<f64>| span.start.midpoint(span.end);
                let is_earlier =
                    |other: &&BeatState| other.span != *span && middle(&other.span) < middle(span) + self.seconds;
                Change::MoveTo(beats.iter().filter(is_earlier).count())
            }
            Grip::Start => Change::Trim(
                moved(beat.trim_start).min(end - SHORTEST_SECONDS).max(0.0),
                beat.trim_end,
            ),
            Grip::End if beat.clip.is_none() && !beat.locked && beat.trim_end.is_none() => {
                Change::Seconds(moved(end).max(beat.trim_start + SHORTEST_SECONDS))
            }
            Grip::End => {
                let end = moved(end).max(beat.trim_start + SHORTEST_SECONDS);
                Change::Trim(beat.trim_start, (end < *length).then_some(end))
            }
        }
    }
}
