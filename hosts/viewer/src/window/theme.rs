//! Colours and spacing. The greys are those of the stage's backdrop, so that the picture sits in the window.

use eframe::egui::{Color32, Context, CornerRadius, FontId, Frame, RichText, Stroke, TextStyle, Theme, Ui, vec2};

pub const PANEL: Color32 = Color32::from_rgb(31, 34, 41);
pub const WELL: Color32 = Color32::from_rgb(22, 24, 29);
pub const RAISED: Color32 = Color32::from_rgb(52, 58, 70);
pub const BACKDROP: Color32 = Color32::from_rgb(59, 64, 73);
pub const TEXT: Color32 = Color32::from_rgb(226, 230, 238);
pub const FAINT: Color32 = Color32::from_rgb(148, 156, 172);
pub const ACCENT: Color32 = Color32::from_rgb(56, 112, 200);
pub const PLAYHEAD: Color32 = Color32::from_rgb(250, 225, 130);
pub const GOOD: Color32 = Color32::from_rgb(110, 210, 150);
pub const WARNING: Color32 = Color32::from_rgb(240, 180, 90);
pub const ERROR: Color32 = Color32::from_rgb(255, 130, 125);

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        // Nothing that is typed or chosen should be seen late.
        style.animation_time = 0.0;
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(10.0, 5.0);
        style.spacing.interact_size.y = 26.0;
        for kind in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(kind, FontId::proportional(14.0));
        }
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, TEXT);
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = WELL;
        widgets.inactive.weak_bg_fill = RAISED;
        for widget in [
            &mut widgets.noninteractive,
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
        ] {
            widget.corner_radius = CornerRadius::same(5);
            widget.fg_stroke.color = TEXT;
        }
    });
}

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(10)
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(11.5).color(FAINT));
}
