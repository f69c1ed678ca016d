//! The frame of the field grid: its heading, its tools and its columns.

use eframe::egui::{
    Button, CursorIcon, Label, Rect, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo,
};

use super::column::{GridColumn, filter_id, grid_id};
use super::conditions;
use super::findings::example_room;
use super::menus::type_menu;
use super::state::{Editing, FieldGrid};
use crate::base::words::counted;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::panels::shapes;
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::{
    self, Pen, area, at_left, at_right, dropdown, heading, icon_button, keyboard_focus, paint_rule,
    text_edit, weak,
};
use crate::editor::{meanings, pacing};

const LEAST_TEXT_WIDTH: f32 = 60.0;
/// A narrower panel scrolls sideways.
const LEAST_WIDTH: f32 = 560.0;
/// From this width on, the columns are more generous.
const WIDTH_FOR_WIDE_COLUMNS: f32 = 700.0;
/// From this width on, the tools share a line with the title.
const WIDTH_FOR_ONE_LINE: f32 = 860.0;
/// A name takes this much of what is its due, and leaves the rest to a path or a formula.
const NAME_SHARE: f32 = 0.85;
/// What the tools then leave to the title.
const TITLE_WIDTH: f32 = 330.0;

impl FieldGrid {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.header(ui, cx);
        conditions::line(ui, cx);
        let mut reveals = cx.selection.is_new(&mut self.seen_selection);
        self.update_rows(cx);
        if reveals && cx.selection.field.is_some_and(|number| self.row_of(number).is_none()) {
            self.arrangement.filter.clear();
            self.update_rows(cx);
        }
        let has_focus = keyboard_focus(ui, grid_id(), "Field grid");
        if has_focus && self.editing.is_none() {
            self.keys(ui, cx);
            reveals |= cx.selection.is_new(&mut self.seen_selection);
        }
        self.editing.take_if(|editing| cx.selected().number_of(editing.field).is_none());
        if self.editing.as_ref().is_some_and(|editing| editing.starting.is_some()) {
            // The text box exists only once its row is in sight.
            reveals = true;
            pacing::hold(cx.egui);
        }
        self.has_drawn_editing = false;
        let width = ui.available_width().max(LEAST_WIDTH) + self.widened.iter().sum::<f32>();
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            self.table(ui, cx, reveals, has_focus);
        });
        // A text box that is scrolled out of sight is left, like one that loses the focus.
        if !self.has_drawn_editing
            && let Some(editing) = self.editing.take_if(|editing| editing.starting.is_none())
        {
            let Editing { field, column, text, .. } = editing;
            self.commit(cx, field, column, text);
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Context) {
        let is_one_line = ui.available_width() > WIDTH_FOR_ONE_LINE;
        heading(ui, |ui| {
            at_right(ui, |ui| {
                if is_one_line {
                    self.tools(ui, cx, TITLE_WIDTH);
                }
                let transaction = cx.selection.transaction;
                dropdown(ui, "Read as", "Read as", |ui| shapes::menu(ui, cx, transaction));
                at_left(ui, |ui| transaction_title(ui, cx));
            });
        });
        if !is_one_line {
            ui.horizontal(|ui| {
                at_right(ui, |ui| {
                    ui.add_space(10.0);
                    self.tools(ui, cx, 16.0);
                });
            });
        }
    }

    /// From right to left. The filter shrinks to keep `spare_width` free.
    fn tools(&mut self, ui: &mut Ui, cx: &mut Context, spare_width: f32) {
        if ui.button("Add field").clicked() {
            cx.command(Command::AddField);
        }
        if ui.button("Add formula").clicked() {
            cx.command(Command::AddFormula);
        }
        if ui.button(Command::ChooseFields.label()).clicked() {
            cx.command(Command::ChooseFields);
        }
        ui.add_enabled_ui(!cx.selection.fields.is_empty(), |ui| {
            if icon_button(ui, icon::TRASH, "Delete").clicked() {
                cx.command(Command::DeleteFields);
            }
            dropdown(ui, "Set type", "Set type", |ui| type_menu(ui, cx, None));
        });
        let width = (ui.available_width() - spare_width).clamp(70.0, 180.0);
        let filter = text_edit(&mut self.arrangement.filter, "Filter fields");
        ui.add(filter.id(filter_id()).desired_width(width)).accessible_name("Filter fields");
    }

    fn table(&mut self, ui: &mut Ui, cx: &mut Context, reveals: bool, has_focus: bool) {
        let x = ui.available_rect_before_wrap().x_range();
        let mut widths = column_widths(x.span() - self.widened.iter().sum::<f32>());
        for (width, more) in widths[1..].iter_mut().zip(&mut self.widened) {
            *more = more.max(LEAST_TEXT_WIDTH - *width);
            *width += *more;
        }
        let mut table = widgets::table(ui, &widths)
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .max_scroll_height(f32::INFINITY);
        if reveals && let Some(row) = cx.selection.field.and_then(|number| self.row_of(number)) {
            table = table.scroll_to_row(row, None).animate_scrolling(false);
        }
        let table = table.header(size::ROW, |mut row| {
            row.col(|ui| paint_rule(ui, x.into(), ui.max_rect().bottom()));
            for column in GridColumn::ALL {
                row.col(|ui| self.column_heading(ui, column));
            }
        });
        table.body(|body| {
            body.rows(size::ROW, self.rows.len(), |mut row| {
                let number = self.rows[row.index()];
                row.col(|ui| {
                    self.row(ui, cx, Rect::from_x_y_ranges(x, ui.max_rect().y_range()), number);
                });
                for column in GridColumn::ALL {
                    row.col(|ui| self.cell(ui, cx, number, column, has_focus));
                }
            });
        });
    }

    fn column_heading(&mut self, ui: &Ui, column: GridColumn) {
        let arrow = match self.arrangement.sort {
            Some(sort) if sort.column == column && sort.is_descending => icon::DOWN,
            Some(sort) if sort.column == column => icon::UP,
            _ => "",
        };
        let label = column.label();
        let rect = ui.max_rect().with_min_x(ui.max_rect().left() + size::PADDING);
        let pen = Pen::new(font::column_heading(), palette(ui).weak);
        pen.write(ui, rect, &format!("{label} {arrow}"));
        if column == GridColumn::Filled
            && let Some(room) = example_room(rect)
        {
            pen.write(ui, room, "Example");
        }
        let name = || format!("Sort by {label}");
        let response = area(ui, rect, grid_id().with(column), Role::ColumnHeader, name);
        let meaning = match column {
            GridColumn::Relative => meanings::RELATIVE,
            GridColumn::Key => meanings::KEY,
            _ => "Sort the view; the table's order stays",
        };
        if response.on_hover_text(meaning).clicked() {
            self.arrangement.cycle_sort(column);
        }
        if let Some(more) = self.widened.get_mut(column as usize) {
            let edge = rect.with_min_x(rect.right() - size::PADDING);
            let handle = ui.interact(edge, grid_id().with((column, "edge")), Sense::DRAG);
            handle.widget_info(|| {
                WidgetInfo::labeled(Role::Splitter, true, format!("Width of {label}"))
            });
            *more += handle.on_hover_cursor(CursorIcon::ResizeColumn).drag_delta().x;
            let y = edge.shrink(size::PADDING).y_range();
            ui.painter().vline(edge.center().x, y, (size::HAIRLINE, palette(ui).border));
        }
    }
}

/// The name, and as much more as there is room for.
fn transaction_title(ui: &mut Ui, cx: &mut Context) {
    let transaction = cx.selected();
    ui.add(Label::new(RichText::new(&transaction.name).font(font::page_title())).truncate());
    if ui.available_width() > 60.0 {
        let fields = counted(transaction.fields.len(), "field");
        weak(ui, if transaction.hidden { "hidden".to_owned() } else { fields });
    }
    if ui.available_width() > 50.0 {
        let path = RichText::new(transaction.path.to_string()).monospace().color(palette(ui).weak);
        let button = ui.add(Button::new(path).frame_when_inactive(false).truncate());
        let button = button.accessible_name("Edit transaction");
        if button.on_hover_text("Rename it or edit its path").clicked() {
            cx.command(Command::EditTransaction);
        }
    }
}

/// The grip's, and then each column's.
fn column_widths(total: f32) -> [f32; 7] {
    let (fixed, text_share) = if total > WIDTH_FOR_WIDE_COLUMNS {
        ([26.0, 108.0, 66.0, 42.0], 0.265)
    } else {
        ([22.0, 104.0, 62.0, 38.0], 0.33)
    };
    let [grip, ty, relative, key] = fixed;
    let flexible = total - fixed.iter().sum::<f32>();
    let text = flexible * text_share;
    // A point is left over, so that rounding cannot make the table scroll sideways.
    [
        grip,
        text * NAME_SHARE,
        text * (2.0 - NAME_SHARE),
        ty,
        relative,
        key,
        flexible - 2.0 * text - 1.0,
    ]
}
