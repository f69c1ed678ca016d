//! One cell of the field grid, and what a click on it does.

use eframe::egui::{Modifiers, Popup, Response, Role, Sense, Ui, WidgetInfo, vec2};

use super::column::{GridColumn, grid_id, type_menu_id};
use super::menus::{field_menu, type_menu};
use super::state::{Editing, FieldGrid};
use crate::editor::context::Context;
use crate::editor::problems::{finds_nothing, selected_field};
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::{Pen, context_menu, paint_chip, paint_outline, paint_tick};
use crate::project::Field;

impl FieldGrid {
    pub(super) fn cell(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        number: usize,
        column: GridColumn,
        has_focus: bool,
    ) {
        let field = &cx.selected().fields[number];
        let is_here = |editing: &mut Editing| editing.field == field.id && editing.column == column;
        if let Some(editing) = self.editing.take_if(is_here) {
            self.edit_in_place(ui, cx, field, editing);
            return;
        }
        let response = ui.interact(ui.max_rect(), grid_id().with((number, column)), Sense::CLICK);
        response.widget_info(|| described(field, column));
        let inner = response.rect.shrink2(vec2(size::PADDING, 0.0));
        match column {
            GridColumn::Name | GridColumn::Path => {
                self.text_cell(ui, cx, &response, number, column);
            }
            GridColumn::Type => {
                let label = format!("{} {}", field.ty, icon::DOWN);
                paint_chip(ui, inner, &label, palette(ui).of_type(field.ty));
                // `activate` opens it, for a key as for a click.
                let menu = Popup::menu(&response).id(type_menu_id(number)).open_memory(None);
                menu.show(|ui| type_menu(ui, cx, Some(field.ty)));
            }
            GridColumn::Relative if field.formula().is_some() => {}
            GridColumn::Relative => paint_tick(ui, inner, field.relative, response.hovered()),
            GridColumn::Key => paint_tick(ui, inner, field.key, response.hovered()),
            GridColumn::Filled => self.findings(ui, cx, inner, number),
        }
        if has_focus && self.is_current(cx, number, column) {
            paint_outline(ui, response.rect.shrink(size::HAIRLINE), size::SMALL_CORNER);
        }
        self.take_clicks(ui, cx, &response, number, column);
        context_menu(&response, |ui| field_menu(ui, cx, field));
    }

    fn is_current(&self, cx: &Context, number: usize, column: GridColumn) -> bool {
        cx.selection.field == Some(number) && self.column == column
    }

    fn take_clicks(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        response: &Response,
        number: usize,
        column: GridColumn,
    ) {
        let is_plain_click =
            response.clicked() && ui.input(|input| input.modifiers == Modifiers::NONE);
        let is_second_click = column.is_text() && self.is_current(cx, number, column);
        // A control or a menu that is used inside a selection acts on all of it.
        let keeps_selection = cx.selection.fields.contains(&number)
            && (response.secondary_clicked() || (is_plain_click && column.is_control()));
        if (response.clicked() || response.secondary_clicked()) && !keeps_selection {
            self.go_to(ui, cx, number, column);
        }
        if is_plain_click && (column.is_control() || response.double_clicked() || is_second_click) {
            self.activate(cx, number, column);
        }
    }

    fn text_cell(
        &self,
        ui: &Ui,
        cx: &Context,
        response: &Response,
        number: usize,
        column: GridColumn,
    ) {
        let colours = palette(ui);
        let field = &cx.selected().fields[number];
        let is_name = column == GridColumn::Name;
        let refused = self.refused.get(&(field.id, column));
        let mut colour = if is_name && field.hidden { colours.weak } else { colours.text };
        if refused.is_some() || (!is_name && finds_nothing(cx, selected_field(cx, number))) {
            let ground = response.rect.shrink2(vec2(0.0, size::HAIRLINE));
            ui.painter().rect_filled(ground, 0.0, colours.bad.ground);
            colour = colours.bad.text;
        }
        let mut text = self.text_of(field, column);
        let mut room = response.rect.shrink2(vec2(size::PADDING, 0.0));
        if refused.is_none() && is_name && field.hidden {
            text += " · hidden";
        }
        if let (None, false, Some(formula)) = (refused, is_name, field.formula()) {
            let sign = Pen::new(font::CODE, colours.accent).write(ui, room, "ƒ");
            room.min.x = sign.rect.right() + size::PADDING;
            text = formula.to_owned();
        }
        let pen = Pen::new(if is_name { font::BODY } else { font::CODE }, colour);
        let painted = if field.formula().is_some() && !is_name {
            pen.write(ui, room, &text)
        } else {
            pen.write_name(ui, room, &text)
        };
        if let Some(refused) = refused {
            response.clone().on_hover_text(&refused.why);
        } else if is_name && !field.note.is_empty() {
            response.clone().on_hover_text(&field.note);
        } else if painted.is_cut {
            response.clone().on_hover_text(text);
        }
    }
}

fn described(field: &Field, column: GridColumn) -> WidgetInfo {
    let name = format!("{column:?} of {}", field.name);
    match column {
        GridColumn::Relative => WidgetInfo::selected(Role::CheckBox, true, field.relative, name),
        GridColumn::Key => WidgetInfo::selected(Role::CheckBox, true, field.key, name),
        _ => WidgetInfo::labeled(Role::Cell, true, name),
    }
}
