//! `kinegraph view`: a window that plays a shot and edits its beats. It has no animation logic of its own.
//!
//! Three threads share the work, so that the window never waits. `worker` edits the graph and evaluates it, `painter`
//! draws the result with Preview's renderer, and `window` shows what those two last gave.

mod document;
mod edit;
mod painter;
mod state;
mod window;
mod worker;

use eframe::egui::ViewportBuilder;
use kinegraph_engine::{GraphFile, Registry, Result};

use crate::document::Document;
use crate::window::Window;

/// Shows a graph until the window is closed. One that is not saved is saved by its first edit.
pub fn open(file: GraphFile, is_saved: bool, registry: Registry) -> Result<()> {
    if cfg!(all(unix, not(target_os = "macos"))) && std::env::var_os("DISPLAY").is_none_or(|it| it.is_empty()) {
        return Err("there is no display to open a window on".into());
    }
    // The window's own libraries would panic, where they are missing.
    #[cfg(all(unix, not(target_os = "macos")))]
    if xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        return Err("the window needs libxkbcommon-x11 (Debian and Ubuntu: `apt install libxkbcommon-x11-0`)".into());
    }
    let viewport = ViewportBuilder::default()
        .with_title("Kinegraph")
        .with_inner_size([1200.0, 760.0])
        .with_min_inner_size([820.0, 520.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let document = Document::new(file, is_saved, registry);
    let create = |creation: &eframe::CreationContext| -> Result<Box<dyn eframe::App>> {
        Ok(Box::new(Window::new(&creation.egui_ctx, document)?))
    };
    eframe::run_native("Kinegraph", options, Box::new(create)).map_err(|error| match error {
        eframe::Error::Wgpu(_) => kinegraph_preview::Error::NoAdapter.into(),
        other => format!("no window could be opened: {other}").into(),
    })
}
