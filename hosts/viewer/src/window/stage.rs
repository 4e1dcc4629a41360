//! The picture, or an audition's four, and the camera.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use eframe::egui::{
    Align2, Color32, Context, FontId, Id, PointerButton, Rect, Response, Sense, Stroke, StrokeKind, TextureHandle,
    TextureOptions, Ui, pos2, vec2,
};
use glam::Vec3;
use kinegraph_engine::Result;
use kinegraph_preview::Orbit;

use super::{Window, theme};
use crate::painter::{Order, Painter};
use crate::state::Played;
use crate::worker::AUDITIONED;

/// Radians for each point that the pointer moves.
const ORBIT_RATE: f32 = 0.008;
/// How far off the camera starts, in the character's sizes.
const FRAMING: f32 = 3.3;

pub(super) struct Stage {
    painter: Painter,
    /// While it follows, its target counts from the character's place. `None` until there is something to frame.
    orbit: Option<Orbit>,
    pub follows: bool,
    /// Where it stopped following.
    anchor: Vec3,
    /// What the pictures are of.
    shown: Option<Order>,
    textures: Vec<TextureHandle>,
    fault: Option<String>,
    /// Which handle's point is being dragged, and where it is.
    pub dragged: Option<(usize, usize, Vec3)>,
}

impl Stage {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            painter: Painter::start(context.clone())?,
            orbit: None,
            follows: true,
            anchor: Vec3::ZERO,
            shown: None,
            textures: Vec::new(),
            fault: None,
            dragged: None,
        })
    }

    /// Looks at the character again.
    pub fn frame(&mut self) {
        self.orbit = None;
        self.follows = true;
    }

    fn camera(&mut self, played: &Played, seconds: f64, follows: bool) -> Orbit {
        let character = &played.clip.character;
        let orbit = *self.orbit.get_or_insert_with(|| {
            let joints = character.skeleton.rest_world();
            let length = 1.2 * joints.iter().map(|it| it.translation.z.abs()).fold(0.0, f32::max);
            Orbit {
                target: Vec3::Y * 0.5 * character.height(),
                azimuth: -0.7,
                elevation: 0.24,
                distance: FRAMING * character.height().max(length).max(0.01),
            }
        });
        // The floor must hold still under a handle.
        if follows && self.dragged.is_none() {
            self.anchor = played.place_at(seconds);
        }
        Orbit {
            target: orbit.target + self.anchor,
            ..orbit
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response, height: f32) {
        let Some(orbit) = &mut self.orbit else { return };
        let moved = response.drag_delta();
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            orbit.azimuth -= ORBIT_RATE * moved.x;
            orbit.elevation = (orbit.elevation + ORBIT_RATE * moved.y).clamp(-0.05, FRAC_PI_2);
        } else {
            orbit.target += orbit.rotation() * Vec3::new(-moved.x, moved.y, 0.0) * 2.0 * orbit.half_height() / height;
        }
        if response.contains_pointer() {
            let zoom = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 300.0).exp());
            orbit.distance = (orbit.distance / zoom).clamp(0.02, 2000.0);
        }
    }

    fn take_pictures(&mut self, context: &Context) {
        let Some((order, pictures)) = self.painter.newest() else {
            return;
        };
        self.fault = pictures.as_ref().err().map(ToString::to_string);
        let pictures = pictures.unwrap_or_default();
        self.textures.truncate(pictures.len());
        for (index, picture) in pictures.into_iter().enumerate() {
            match self.textures.get_mut(index) {
                Some(texture) => texture.set(picture, TextureOptions::LINEAR),
                None => self
                    .textures
                    .push(context.load_texture("stage", picture, TextureOptions::LINEAR)),
            }
        }
        if let ([(played, _)], true) = (
            &order.views[..],
            self.shown.as_ref().is_none_or(|it| !it.has_cast_of(&order)),
        ) {
            let waited_ms = played.asked.elapsed().as_secs_f64() * 1e3;
            tracing::info!(
                waited_ms,
                evaluation_ms = played.evaluation.as_secs_f64() * 1e3,
                "first frame"
            );
        }
        self.shown = Some(order);
    }
}

impl Window {
    pub(super) fn stage(&mut self, ui: &mut Ui) {
        let area = ui.max_rect();
        self.stage.take_pictures(ui.ctx());
        let response = ui.interact(area, Id::unique("stage"), Sense::click_and_drag());
        let audition = self.state.audition.clone();
        let tiles = match audition {
            Some(_) => Vec::from_iter((0..AUDITIONED).map(|index| quarter(area, index))),
            None => vec![area],
        };
        self.stage.steer(ui, &response, tiles[0].height());
        let casts: Vec<Option<Arc<Played>>> = match &audition {
            Some(audition) => audition.takes.iter().map(|take| take.1.clone().ok()).collect(),
            None => vec![self.state.played.clone()],
        };
        let seconds = self.playback.seconds;
        let follows = self.stage.follows || audition.is_some();
        let view = |played: &Arc<Played>| (played.clone(), self.stage.camera(played, seconds, follows));
        let views = casts.iter().flatten().map(view).collect();
        let pixels = tiles[0].size() * ui.pixels_per_point();
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(16, 4096));
        // An old result is not drawn again just before a new one comes.
        if self.state.pending == 0 || audition.is_some() || response.dragged() || self.is_unseen() {
            self.stage.painter.order(Order { views, seconds, size });
        }

        let shown = self.stage.shown.clone().filter(|_| self.state.played.is_some());
        for (played, tile) in casts
            .iter()
            .zip(&tiles)
            .filter_map(|(cast, tile)| Some((cast.as_ref()?, tile)))
        {
            let is_its = |view: &(Arc<Played>, Orbit)| audition.is_none() || Arc::ptr_eq(&view.0, played);
            let index = shown.as_ref().and_then(|order| order.views.iter().position(is_its));
            if let Some(texture) = index.and_then(|index| self.stage.textures.get(index)) {
                let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                ui.painter().image(texture.id(), *tile, whole, Color32::WHITE);
            }
        }
        match (audition, shown) {
            (Some(_), _) => self.label_takes(ui, &response, &tiles),
            (None, Some(order)) => self.handles(ui, area, &order.views[0].1),
            (None, None) if self.state.results.is_empty() && self.state.pending == 0 => welcome(ui, area),
            _ => {}
        }
        let failed = self
            .state
            .beats
            .iter()
            .find_map(|it| Some(format!("\"{}\": {}", it.title, it.error.as_ref()?)));
        if let Some(error) = self.stage.fault.clone().or(self.state.error.clone()).or(failed) {
            banner(ui, area, error);
        }
    }

    fn is_unseen(&self) -> bool {
        let shown = self.stage.shown.as_ref().map(|order| Arc::as_ptr(&order.views[0].0));
        shown != self.state.played.as_ref().map(Arc::as_ptr)
    }

    fn label_takes(&self, ui: &Ui, response: &Response, tiles: &[Rect]) {
        let Some(audition) = &self.state.audition else { return };
        for (index, &tile) in tiles.iter().enumerate() {
            let is_under = response.hover_pos().is_some_and(|pointer| tile.contains(pointer));
            let stroke = Stroke::new(2.0, if is_under { theme::ACCENT } else { theme::PANEL });
            ui.painter().rect_stroke(tile, 0, stroke, StrokeKind::Inside);
            let number = index + 1;
            let text = match audition.takes.get(index) {
                Some((seed, Ok(_))) if index == 0 => format!("{number}   seed {seed}, as it is"),
                Some((seed, Ok(_))) => format!("{number}   seed {seed}"),
                Some((seed, Err(why))) => format!("{number}   seed {seed} failed: {why}"),
                None => format!("{number}   …"),
            };
            let text = ui
                .painter()
                .layout(text, FontId::proportional(14.0), theme::TEXT, tile.width() - 24.0);
            ui.painter()
                .galley(tile.left_top() + vec2(12.0, 10.0), text, theme::TEXT);
            if is_under && response.clicked() {
                self.keep(index);
            }
        }
        let hint = "Click a take to keep it. A shows more, and Esc leaves.";
        let place = tiles[AUDITIONED - 1].right_bottom() - vec2(12.0, 10.0);
        ui.painter().text(
            place,
            Align2::RIGHT_BOTTOM,
            hint,
            FontId::proportional(13.0),
            theme::TEXT,
        );
    }
}

fn quarter(area: Rect, index: usize) -> Rect {
    let size = area.size() / 2.0;
    Rect::from_min_size(area.min + vec2((index % 2) as f32, (index / 2) as f32) * size, size)
}

fn welcome(ui: &Ui, area: Rect) {
    let lines = [
        (
            "Type a prompt below, such as \"walk forward, then wave\".",
            19.0,
            theme::TEXT,
        ),
        ("Or drop a character, a clip or a prop here.", 15.0, theme::FAINT),
    ];
    for (row, (text, size, colour)) in (0_u8..).zip(lines) {
        let place = area.center() + vec2(0.0, 32.0 * f32::from(row) - 16.0);
        ui.painter()
            .text(place, Align2::CENTER_CENTER, text, FontId::proportional(size), colour);
    }
}

/// Over the picture, which is then of the last result that there was.
fn banner(ui: &Ui, area: Rect, error: String) {
    let text = ui
        .painter()
        .layout(error, FontId::monospace(12.5), theme::ERROR, area.width() - 48.0);
    let behind = Rect::from_min_size(area.min + vec2(12.0, 12.0), text.size() + vec2(24.0, 20.0));
    let painter = ui.painter_at(area);
    painter.rect_filled(behind, 5, theme::WELL);
    painter.galley(behind.min + vec2(12.0, 10.0), text, theme::ERROR);
}
