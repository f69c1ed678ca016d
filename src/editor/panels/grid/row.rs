//! The ground of a row in the field grid, and dragging rows by their grips.

use eframe::egui::{Align, CursorIcon, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo};

use super::column::grid_id;
use super::edits::move_selected;
use super::state::FieldGrid;
use crate::editor::context::Context;
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::{ListRow, Pen, RowShape};

struct DraggedFields;

impl FieldGrid {
    /// `ui` is the row's first cell, which has the grip. `rect` is the whole row.
    pub(super) fn row(&mut self, ui: &Ui, cx: &mut Context, rect: Rect, number: usize) {
        let name = &cx.selected().fields[number].name;
        let is_selected = cx.selection.fields.contains(&number);
        let id = grid_id().with((number, "row"));
        let row = ListRow::new(ui, RowShape::Ruled, rect, id, Sense::hover(), is_selected);
        let can_drag = self.arrangement.is_table_order();
        let sense = if can_drag { Sense::CLICK | Sense::DRAG } else { Sense::CLICK };
        let grip = ui.interact(ui.max_rect(), id.with("grip"), sense);
        grip.widget_info(|| {
            WidgetInfo::selected(Role::RowHeader, true, is_selected, format!("Field {name}"))
        });
        if grip.clicked() || (grip.drag_started() && !is_selected) {
            self.go_to(ui, cx, number, self.column);
        }
        if can_drag {
            let pen = Pen::new(font::BODY, palette(ui).weak).aligned(Align::Max);
            pen.write(ui, grip.rect, icon::GRIP);
            grip.on_hover_cursor(CursorIcon::Grab).dnd_set_drag_payload(DraggedFields);
            take_drop(ui, cx, &row.response, number);
        }
    }
}

fn take_drop(ui: &Ui, cx: &mut Context, row: &Response, number: usize) {
    let pointer = ui.ctx().pointer_interact_pos();
    let is_after = pointer.is_some_and(|pointer| pointer.y > row.rect.center().y);
    if row.dnd_hover_payload::<DraggedFields>().is_some() {
        let inside = row.rect.shrink(size::MARKER / 2.0);
        let y = if is_after { inside.bottom() } else { inside.top() };
        ui.painter().hline(row.rect.x_range(), y, Stroke::new(size::MARKER, palette(ui).accent));
    }
    if row.dnd_release_payload::<DraggedFields>().is_some() {
        move_selected(cx, number + usize::from(is_after));
    }
}
