//! One panel per file: a small state and a `ui` method.

mod bars;
mod bottom;
mod grid;
mod last_run;
mod preview;
mod sample;
mod shapes;
mod start;
mod toolbar;
pub mod transaction_actions;
mod tree;

pub use bars::{before_detection, has_notices, menus, notices, status_bar};
pub use bottom::{Bottom, BottomTab};
pub use grid::FieldGrid;
pub use last_run::{LastRun, copy_command};
pub use sample::SamplePanel;
pub use start::StartScreen;
pub use toolbar::Toolbar;
pub use tree::Tree;

use eframe::egui::{Frame, Margin, Ui};

/// The strip at the top of a panel.
fn heading(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    Frame::new()
        .inner_margin(Margin { left: 14, right: 10, top: 8, bottom: 0 })
        .show(ui, |ui| ui.horizontal(content));
}
