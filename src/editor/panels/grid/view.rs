//! The field grid: its header, order and keyboard. `grid_row` draws each row.

use eframe::egui::{Align, Button, Event, Key, Modifiers, Rect, Role, ScrollArea, Ui};

use super::row::{example_place, type_menu};
use super::state::{Cell, Editing, FieldGrid, grid_id, move_selected};
use crate::base::words::counted;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::pacing;
use crate::editor::panels::{heading, shapes};
use crate::editor::theme::{ROW_HEIGHT, icon, palette, strong};
use crate::editor::widgets::{
    self, area, at_right, dropdown, keyboard_focus, moved_by_keys, paint_rule, paint_text, pressed,
    text_edit, weak,
};
use crate::project::Field;

const COLUMNS: [(Cell, &str); 6] = [
    (Cell::Name, "Field name"),
    (Cell::Path, "JSON path"),
    (Cell::Type, "Type"),
    (Cell::Relative, "Relative"),
    (Cell::Key, "Key"),
    (Cell::Filled, "Filled"),
];

impl FieldGrid {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        self.header(ui, cx);
        let mut reveal = cx.selection.is_new(&mut self.seen_selection);
        self.update_order(cx);
        if reveal && cx.selection.field.is_some_and(|field| !self.order.contains(&field)) {
            self.filter.clear();
            self.update_order(cx);
        }
        let has_focus = keyboard_focus(ui, grid_id(), "Field grid");
        if has_focus && self.editing.is_none() {
            self.keys(ui, cx);
            reveal |= cx.selection.is_new(&mut self.seen_selection);
        }
        self.editing.take_if(|editing| cx.selected().number_of(editing.field).is_none());
        if self.editing.as_ref().is_some_and(|editing| editing.starting.is_some()) {
            // The text box exists only once its row is in sight.
            reveal = true;
            pacing::hold(cx.egui);
        }
        self.has_drawn_editing = false;
        let width = ui.available_width().max(560.0);
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.set_width(width);
            self.table(ui, cx, reveal, has_focus);
        });
        // A text box that is scrolled out of sight is left, like one that loses the focus.
        let is_out_of_sight = |it: &mut Editing| it.starting.is_none() && !self.has_drawn_editing;
        if let Some(Editing { field, column, text, .. }) = self.editing.take_if(is_out_of_sight) {
            self.commit(cx, field, column, text);
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Context) {
        let (own, is_wide) = (cx.selected(), ui.available_width() > 860.0);
        let mut tools = |ui: &mut Ui, cx: &mut Context| {
            ui.button("Add field").clicked().then(|| cx.command(Command::AddField));
            ui.add_enabled_ui(!cx.selection.fields.is_empty(), |ui| {
                ui.button("Delete").clicked().then(|| cx.command(Command::DeleteFields));
                dropdown(ui, "Set type", "Set type", |ui| type_menu(ui, cx, None));
            });
            let width =
                (ui.available_width() - if is_wide { 360.0 } else { 16.0 }).clamp(70.0, 180.0);
            ui.add(
                text_edit(&mut self.filter, "Filter fields")
                    .id(grid_id().with("filter"))
                    .desired_width(width),
            )
            .accessible_name("Filter fields");
        };
        heading(ui, |ui| {
            at_right(ui, |ui| {
                is_wide.then(|| tools(ui, cx));
                dropdown(ui, "Read as", "Read as", |ui| {
                    shapes::menu(ui, cx, cx.selection.transaction)
                });
                ui.with_layout(eframe::egui::Layout::left_to_right(Align::Center), |ui| {
                    ui.add(
                        eframe::egui::Label::new(
                            eframe::egui::RichText::new(&own.name).font(strong(15.0)),
                        )
                        .truncate(),
                    );
                    (ui.available_width() > 60.0)
                        .then(|| weak(ui, counted(own.fields.len(), "field")));
                    let path = Button::new(
                        eframe::egui::RichText::new(own.path.to_string())
                            .monospace()
                            .color(palette(ui).weak),
                    )
                    .frame_when_inactive(false)
                    .truncate();
                    let is_clicked = ui.available_width() > 50.0
                        && ui
                            .add(path)
                            .accessible_name("Edit transaction")
                            .on_hover_text("Rename it or edit its path")
                            .clicked();
                    is_clicked.then(|| cx.command(Command::EditTransaction));
                });
            });
        });
        (!is_wide)
            .then(|| ui.horizontal(|ui| at_right(ui, |ui| (ui.add_space(10.0), tools(ui, cx)))));
    }

    fn table(&mut self, ui: &mut Ui, cx: &mut Context, reveal: bool, has_focus: bool) {
        let is_wide = ui.available_width() > 700.0;
        let fixed = if is_wide { [26.0, 108.0, 66.0, 42.0] } else { [22.0, 104.0, 62.0, 38.0] };
        let text =
            (ui.available_width() - fixed.iter().sum::<f32>()) * if is_wide { 0.265 } else { 0.33 };
        let x = ui.available_rect_before_wrap().x_range();
        let rest = x.span() - fixed.iter().sum::<f32>() - 2.0 * text - 1.0;
        let widths = [fixed[0], text, text, fixed[1], fixed[2], fixed[3], rest];
        let mut table = widgets::table(ui, &widths)
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .max_scroll_height(f32::INFINITY);
        if let Some(row) =
            self.order.iter().position(|at| reveal && Some(*at) == cx.selection.field)
        {
            table = table.scroll_to_row(row, None).animate_scrolling(false);
        }
        let table = table.header(ROW_HEIGHT, |mut row| {
            row.col(|ui| paint_rule(ui, x.into(), ui.max_rect().bottom()));
            COLUMNS.into_iter().for_each(|(column, label)| {
                drop(row.col(|ui| self.heading_cell(ui, column, label)))
            });
        });
        table.body(|body| {
            body.rows(ROW_HEIGHT, self.order.len(), |mut row| {
                let at = self.order[row.index()];
                row.col(|ui| {
                    self.handle(ui, cx, Rect::from_x_y_ranges(x, ui.max_rect().y_range()), at)
                });
                COLUMNS.into_iter().for_each(|(column, _)| {
                    drop(row.col(|ui| self.cell(ui, cx, at, column, has_focus)))
                });
            });
        });
    }

    fn heading_cell(&mut self, ui: &Ui, column: Cell, label: &str) {
        let arrow = self
            .sort
            .filter(|(by, _)| *by == column)
            .map_or("", |(_, down)| if down { icon::DOWN } else { icon::UP });
        let rect = ui.max_rect().with_min_x(ui.max_rect().left() + 6.0);
        paint_text(
            ui,
            rect,
            Align::Min,
            &format!("{label} {arrow}"),
            strong(12.0),
            palette(ui).weak,
        );
        if column == Cell::Filled
            && let Some(example) = example_place(rect)
        {
            paint_text(ui, example, Align::Min, "Example", strong(12.0), palette(ui).weak);
        }
        if area(ui, rect, grid_id().with(column), Role::ColumnHeader, || format!("Sort by {label}"))
            .on_hover_text("Sort the view; the table's order stays")
            .clicked()
        {
            self.sort = match self.sort {
                Some((by, down)) if by == column => (!down).then_some((column, true)),
                _ => Some((column, false)),
            };
        }
    }

    fn update_order(&mut self, cx: &Context) {
        let basis = Some((cx.selection.transaction, cx.revision(), self.filter.clone(), self.sort));
        if self.ordered == basis {
            return;
        }
        (self.ordered, self.known) = (basis, Default::default());
        let (fields, filter) = (&cx.selected().fields, self.filter.to_lowercase());
        let matches = |field: &Field| {
            filter.is_empty()
                || format!("{}\n{}\n{}", field.name, field.path, field.ty)
                    .to_lowercase()
                    .contains(&filter)
        };
        self.order = (0..fields.len()).filter(|at| matches(&fields[*at])).collect();
        let Some((by, down)) = self.sort else { return };
        self.order.sort_by_cached_key(|&at| match (by, &fields[at]) {
            (Cell::Name, field) => (field.name.to_lowercase(), 0),
            (Cell::Path, field) => (field.path.to_string().to_lowercase(), 0),
            (Cell::Type, field) => (field.ty.to_string(), 0),
            (Cell::Relative, field) => (String::new(), field.relative.into()),
            (Cell::Key, field) => (String::new(), (!field.key).into()),
            (Cell::Filled, field) => (
                String::new(),
                cx.sample
                    .findings(cx.selection.transaction, at, field)
                    .map_or(0, |(found, _)| found.filled),
            ),
        });
        down.then(|| self.order.reverse());
    }

    fn keys(&mut self, ui: &Ui, cx: &mut Context) {
        let modifiers = ui.input(|input| input.modifiers);
        let held = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        if held(Modifiers::COMMAND, Key::A) {
            cx.selection.fields = self.order.iter().copied().collect();
        }
        if let (Some(first), Some(last), true) = (
            cx.selection.fields.first().copied(),
            cx.selection.fields.last().copied(),
            self.can_reorder(),
        ) {
            if held(Modifiers::ALT, Key::ArrowUp) {
                move_selected(cx, first.saturating_sub(1));
            }
            if held(Modifiers::ALT, Key::ArrowDown) {
                move_selected(cx, last + 2);
            }
        }
        let row = self.order.iter().position(|at| Some(*at) == cx.selection.field);
        if let Some(to) = moved_by_keys(ui, row.unwrap_or(0), self.order.len()) {
            self.select(
                cx,
                self.order[if row.is_some() { to } else { 0 }],
                Modifiers { shift: modifiers.shift, ..Modifiers::NONE },
            );
        }
        let column = self.column as usize;
        if pressed(ui, Key::ArrowLeft) {
            self.column = COLUMNS[column.saturating_sub(1)].0;
        }
        if pressed(ui, Key::ArrowRight) {
            self.column = COLUMNS[(column + 1).min(COLUMNS.len() - 1)].0;
        }
        if pressed(ui, Key::Delete) {
            cx.command(Command::DeleteFields);
        }
        let Some(at) = cx.selection.field else { return };
        let typed = take_typed_text(ui);
        if [Key::Enter, Key::F2, Key::Space].into_iter().any(|key| pressed(ui, key)) {
            self.activate(cx, at, self.column);
        } else if !typed.trim().is_empty() && matches!(self.column, Cell::Name | Cell::Path) {
            self.editing = Some(Editing {
                field: cx.selected().fields[at].id,
                column: self.column,
                text: typed,
                starting: Some(false),
            });
        }
    }
}

/// Takes it out of the frame's input, so that a text box which it opens does not get it twice.
fn take_typed_text(ui: &Ui) -> String {
    let mut typed = String::new();
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Text(text) = event else { return true };
            typed += text;
            false
        })
    });
    typed
}
