//! Dragging a path's points and a prop over the floor.

use eframe::egui::{Color32, CursorIcon, Id, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::{Vec2, Vec3};
use kinegraph_preview::Orbit;
use toml_edit::Value;

use super::{Window, theme};
use crate::edit::Edit;
use crate::state::Handle;
use crate::worker::Command;

const RADIUS: f32 = 7.0;

fn place(numbers: &[f64]) -> Vec3 {
    match *numbers {
        [x, y, z] => Vec3::new(x as f32, y as f32, z as f32),
        [x, z] => Vec3::new(x as f32, 0.0, z as f32),
        _ => Vec3::ZERO,
    }
}

impl Handle {
    /// To the centimetre, and at the height that it had.
    fn moved(&self, point: usize, to: Vec3) -> Edit {
        let mut points = self.points.clone();
        if let [x, .., z] = &mut points[point][..] {
            [*x, *z] = [to.x, to.z].map(|it| (f64::from(it) * 100.0).round() / 100.0 + 0.0);
        }
        let mut values = points.into_iter().map(Value::from_iter);
        match self.is_prop.then(|| values.next()).flatten() {
            Some(position) => Edit::Set(self.node.clone(), "position", position),
            None => Edit::Set(self.node.clone(), "points", values.collect()),
        }
    }
}

impl Window {
    pub(super) fn handles(&mut self, ui: &Ui, area: Rect, orbit: &Orbit) {
        let half = area.height() / 2.0;
        let to_screen = |point: Vec3| Some(area.center() + orbit.project(point).map(|it| vec2(it.x, -it.y))? * half);
        let to_picture = |at: Pos2| Vec2::new(at.x - area.center().x, area.center().y - at.y) / half;
        let painter = ui.painter_at(area);
        for (index, handle) in self.state.handles.iter().enumerate() {
            for (point, saved) in handle.points.iter().map(|numbers| place(numbers)).enumerate() {
                let dragged = self.stage.dragged.filter(|it| (it.0, it.1) == (index, point));
                let Some(at) = to_screen(dragged.map_or(saved, |it| it.2)) else {
                    continue;
                };
                let reach = Rect::from_center_size(at, vec2(3.0, 3.0) * RADIUS).intersect(area);
                let response = ui.interact(reach, Id::unique(("handle", index, point)), Sense::drag());
                let response = response.on_hover_cursor(CursorIcon::Move);
                let pointer = response.interact_pointer_pos().filter(|_| response.dragged());
                if let Some(to) = pointer.and_then(|pointer| orbit.unproject(to_picture(pointer), saved.y)) {
                    self.stage.dragged = Some((index, point, to));
                } else if let Some((.., to)) = self.stage.dragged.take_if(|_| response.drag_stopped()) {
                    self.link.send(Command::Edit(handle.moved(point, to)));
                }
                let colour = if handle.is_prop { theme::WARNING } else { theme::GOOD };
                if let Some(from) = to_screen(saved).filter(|_| dragged.is_some()) {
                    painter.line_segment([from, at], Stroke::new(1.5, colour));
                }
                let rim = if response.hovered() {
                    Color32::WHITE
                } else {
                    theme::WELL
                };
                painter.circle(at, RADIUS, colour, Stroke::new(2.0, rim));
            }
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.stage.dragged = None;
        }
    }
}
