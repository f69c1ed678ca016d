//! The header of the preview's own table: each column's name and chart, its menu, and its dragging.

use eframe::egui::{
    Id, Popup, PopupCloseBehavior, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, vec2,
};

use super::chart::{self, Chart};
use super::column_menu::{ColumnMenu, Subject};
use super::layout::{CELL_PADDING, Sort};
use super::tables::PreviewTables;
use crate::changes;
use crate::editor::context::Context;
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::Pen;

pub const HEIGHT: f32 = size::PREVIEW_ROW + chart::HEIGHT;

#[derive(Default)]
pub struct Header {
    pub sort: Option<Sort>,
    /// Of the column whose menu is open, or was last.
    menu: Option<ColumnMenu>,
}

struct DraggedColumn(usize);

fn column_id(column: usize) -> Id {
    Id::unique(("preview column", column))
}

impl Header {
    pub fn is_busy(&self) -> bool {
        self.menu.as_ref().is_some_and(ColumnMenu::is_busy)
    }

    pub fn open_menu(&mut self, ui: &Ui, column: usize) {
        self.menu = None;
        Popup::open_id(ui.ctx(), column_id(column).with("menu"));
    }

    /// Stops any counting for a menu that has closed.
    pub fn tidy(&mut self, ui: &Ui) {
        if !Popup::is_any_open(ui.ctx()) {
            self.menu = None;
        }
    }

    pub fn column(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        tables: &PreviewTables,
        (column, rect): (usize, Rect),
        chart: Option<&Chart>,
    ) {
        let name = tables.column_name(tables.top, column);
        let id = tables.field_id(cx, column);
        let mut response = ui.interact(rect, column_id(column), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| {
            WidgetInfo::labeled(Role::ColumnHeader, true, format!("Column {name}"))
        });
        let colours = palette(ui);
        let field = tables.rows[tables.top].table.columns[column].field;
        if response.hovered() || tables.selected_field(cx) == Some(field) {
            let ground = if response.hovered() { colours.hover } else { colours.related };
            ui.painter().rect_filled(rect, 0.0, ground);
        }
        let room = rect.shrink2(vec2(CELL_PADDING, 0.0));
        let (title, below) = room.split_top_bottom_at_y(room.top() + size::PREVIEW_ROW);
        let (title, arrow) = title.split_left_right_at_x(title.right() - size::CARET + 4.0);
        Pen::new(font::SMALL_ICON, colours.weak).write(ui, arrow, icon::DOWN);
        let sorted = match self.sort {
            Some(sort) if sort.field == id && sort.is_descending => "↓ ",
            Some(sort) if sort.field == id => "↑ ",
            _ => "",
        };
        Pen::new(font::column_heading(), colours.text).write_name(
            ui,
            title,
            &format!("{sorted}{name}"),
        );
        if let Some(chart) = chart {
            chart.paint(ui, below);
            let caption = ui.interact(below, response.id.with("chart"), Sense::hover());
            let label = || format!("Values of {name}: {}", chart.caption);
            caption.widget_info(|| WidgetInfo::labeled(Role::Label, true, label()));
            response = response.on_hover_ui(|ui| _ = ui.label(format!("{name}\n{}", chart.tip)));
        }

        // A column that a run adds is not the project's to change.
        let Some(subject) = Subject::find(cx, id) else { return };
        if response.clicked() || response.secondary_clicked() {
            cx.selection.set(subject.index.transaction, Some(subject.index.field));
            self.open_menu(ui, column);
        }
        let menu = Popup::menu(&response).id(response.id.with("menu")).open_memory(None);
        menu.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let menu = self.menu.get_or_insert_with(|| ColumnMenu::new(cx, &subject));
            // An edit's rows may have come since it opened, with another column in this place.
            if menu.field == id {
                menu.ui(ui, cx, tables, &subject, &mut self.sort);
            } else {
                ui.close();
            }
        });
        drag_and_drop(ui, cx, tables, &response, column);
    }
}

fn drag_and_drop(
    ui: &Ui,
    cx: &mut Context,
    tables: &PreviewTables,
    cell: &Response,
    column: usize,
) {
    cell.dnd_set_drag_payload(DraggedColumn(column));
    let Some(dragged) = cell.dnd_hover_payload::<DraggedColumn>() else { return };
    if dragged.0 == column {
        return;
    }
    // It takes the place of the column that it is dropped on.
    let moves_right = dragged.0 < column;
    let x = if moves_right { cell.rect.right() } else { cell.rect.left() };
    ui.painter().vline(x, cell.rect.y_range(), Stroke::new(size::MARKER, palette(ui).accent));
    if cell.dnd_release_payload::<DraggedColumn>().is_some() {
        move_column(cx, tables, dragged.0, column);
    }
}

/// Moves the column `from` so that it becomes the column `to`.
pub fn move_column(cx: &mut Context, tables: &PreviewTables, from: usize, to: usize) {
    let columns = tables.own_columns(cx);
    // Until the last edit shows, the columns on the screen are not the project's.
    if cx.sample.is_current
        && from.max(to) < columns.len()
        && columns.len() == tables.column_count(tables.top)
    {
        let before = to + usize::from(from < to);
        cx.edit("Move column", changes::move_column(cx.placed, &columns, from, before));
    }
}
