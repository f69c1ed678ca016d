//! Ways to place other widgets.

use eframe::egui::{Align, Frame, Layout, Margin, Ui, Vec2};
use egui_extras::{Column, TableBuilder};

use crate::editor::theme::size;

/// Lays `content` out from the right edge.
pub fn at_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), content).inner
}

/// Inside `at_right`, lays `content` out from the left edge of the room that is left.
pub fn at_left<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::left_to_right(Align::Center), content).inner
}

/// The strip at the top of a panel.
pub fn heading(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let margin = Margin { left: size::PANEL_MARGIN as i8, right: 10, top: 8, bottom: 0 };
    Frame::new().inner_margin(margin).show(ui, |ui| ui.horizontal(content));
}

/// A table of fixed columns whose cells draw their own padding and rules.
pub fn table<'a>(ui: &'a mut Ui, widths: &[f32]) -> TableBuilder<'a> {
    ui.spacing_mut().item_spacing = Vec2::ZERO;
    let mut table =
        TableBuilder::new(ui).cell_margin(0).cell_layout(Layout::left_to_right(Align::Center));
    for &width in widths {
        // Not clipped, so that a row's first cell can paint the ground for all of it.
        table = table.column(Column::exact(width).clip(false));
    }
    table
}
