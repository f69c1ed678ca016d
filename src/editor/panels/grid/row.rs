//! One row of the field grid, and editing in place.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, Button, CursorIcon, Key, Margin, Modifiers, Popup, Rect, Response, Role, Sense, Stroke,
    StrokeKind, TextEdit, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::state::{Cell, Editing, FieldGrid, grid_id, move_selected};
use crate::base::words::counted;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::panels::transaction_actions::choose;
use crate::editor::problems::finds_nothing;
use crate::editor::theme::{icon, palette};
use crate::editor::widgets::{BODY, CODE, area, paint_chip, paint_rule, paint_text, paint_tick};
use crate::engine::{FieldIndex, TransactionIndex};
use crate::path::Step;
use crate::project::{Field, FieldEdit};
use crate::value::Type;

struct DraggedFields;

/// Where the example goes in the last column, if there is room for one.
pub fn example_place(cell: Rect) -> Option<Rect> {
    if cell.width() > 170.0 { Some(cell.with_min_x(cell.left() + 112.0)) } else { None }
}

impl FieldGrid {
    /// The grip, which also paints the row's ground and takes drops for it.
    pub(super) fn handle(&mut self, ui: &mut Ui, cx: &mut Context, row: Rect, at: usize) {
        let (colours, name) = (palette(ui), &cx.selected().fields[at].name);
        let target = ui.interact(row, grid_id().with((at, "row")), Sense::hover());
        if cx.selection.fields.contains(&at) || target.contains_pointer() {
            ui.painter().rect_filled(
                row,
                0.0,
                if cx.selection.fields.contains(&at) { colours.selected } else { colours.side },
            );
        }
        paint_rule(ui, row.x_range().into(), row.bottom() - 0.5);
        let grip = ui.interact(
            ui.max_rect(),
            grid_id().with((at, "grip")),
            if self.can_reorder() { Sense::CLICK | Sense::DRAG } else { Sense::CLICK },
        );
        grip.widget_info(|| {
            WidgetInfo::selected(
                Role::RowHeader,
                true,
                cx.selection.fields.contains(&at),
                format!("Field {name}"),
            )
        });
        if grip.clicked() || (grip.drag_started() && !cx.selection.fields.contains(&at)) {
            self.focus(ui, cx, at, self.column);
        }
        if !self.can_reorder() {
            return;
        }
        paint_text(ui, ui.max_rect(), Align::Max, icon::GRIP, BODY, colours.weak);
        grip.on_hover_cursor(CursorIcon::Grab).dnd_set_drag_payload(DraggedFields);
        let is_after =
            ui.ctx().pointer_interact_pos().is_some_and(|pointer| pointer.y > row.center().y);
        if target.dnd_hover_payload::<DraggedFields>().is_some() {
            ui.painter().hline(
                row.x_range(),
                if is_after { row.bottom() - 1.0 } else { row.top() + 1.0 },
                Stroke::new(2.0, colours.accent),
            );
        }
        if target.dnd_release_payload::<DraggedFields>().is_some() {
            move_selected(cx, at + usize::from(is_after));
        }
    }

    fn focus(&mut self, ui: &Ui, cx: &mut Context, at: usize, column: Cell) {
        self.select(cx, at, ui.input(|input| input.modifiers));
        self.column = column;
        ui.memory_mut(|memory| memory.request_focus(grid_id()));
    }

    pub(super) fn cell(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        at: usize,
        column: Cell,
        has_focus: bool,
    ) {
        let (own, rect, colours) = (cx.selected(), ui.max_rect(), palette(ui));
        let field = &own.fields[at];
        if self
            .editing
            .as_ref()
            .is_some_and(|editing| (editing.field, editing.column) == (field.id, column))
        {
            return self.edit_in_place(ui, cx, field);
        }
        let response = ui.interact(rect, grid_id().with((at, column)), Sense::CLICK);
        let ticked = [(Cell::Relative, field.relative), (Cell::Key, field.key)]
            .into_iter()
            .find(|(cell, _)| *cell == column)
            .map(|(_, on)| on);
        response.widget_info(|| match ticked {
            Some(on) => WidgetInfo::selected(
                Role::CheckBox,
                true,
                on,
                format!("{column:?} of {}", field.name),
            ),
            None => WidgetInfo::labeled(Role::Cell, true, format!("{column:?} of {}", field.name)),
        });
        let inner = rect.shrink2(vec2(6.0, 0.0));
        match column {
            Cell::Name | Cell::Path => self.text_cell(ui, cx, &response, at, column),
            Cell::Type => {
                paint_chip(
                    ui,
                    inner,
                    &format!("{} {}", field.ty, icon::DOWN),
                    colours.of_type(field.ty),
                );
                Popup::menu(&response)
                    .id(response.id.with("popup"))
                    .open_memory(None)
                    .show(|ui| type_menu(ui, cx, Some(field.ty)));
            }
            Cell::Relative | Cell::Key => {
                paint_tick(ui, inner, ticked == Some(true), response.hovered());
            }
            Cell::Filled => self.findings(ui, cx, inner, at),
        }
        let is_current = cx.selection.field == Some(at) && self.column == column;
        if is_current && has_focus {
            ui.painter().rect_stroke(
                rect.shrink(1.0),
                4.0,
                Stroke::new(1.5, colours.accent),
                StrokeKind::Inside,
            );
        }
        let is_plain_click =
            response.clicked() && ui.input(|input| input.modifiers == Modifiers::NONE);
        let is_control = matches!(column, Cell::Type | Cell::Relative | Cell::Key);
        // A control or a menu that is used inside a selection acts on all of it.
        let keeps_selection = cx.selection.fields.contains(&at)
            && (response.secondary_clicked() || (is_plain_click && is_control));
        if (response.clicked() || response.secondary_clicked()) && !keeps_selection {
            self.focus(ui, cx, at, column);
        }
        if is_plain_click
            && (is_control || response.double_clicked() || (is_current && column != Cell::Filled))
        {
            self.activate(cx, at, column);
        }
        Popup::context_menu(&response).id(response.id.with("menu")).show(|ui| menu(ui, cx, field));
    }

    fn text_cell(&self, ui: &Ui, cx: &Context, response: &Response, at: usize, column: Cell) {
        let (own, colours) = (cx.selected(), palette(ui));
        let field = &own.fields[at];
        let refused = self.refused.get(&(field.id, column));
        let text = self.text_of(field, column);
        let font = if column == Cell::Name { BODY } else { CODE };
        let is_bad = refused.is_some()
            || (column == Cell::Path && finds_nothing(cx, cx.selection.transaction, at));
        if is_bad {
            ui.painter().rect_filled(
                response.rect.shrink2(vec2(0.0, 1.0)),
                0.0,
                colours.bad.ground,
            );
        }
        let is_cut = paint_text(
            ui,
            response.rect.shrink2(vec2(6.0, 0.0)),
            Align::Min,
            &text,
            font,
            if is_bad { colours.bad.text } else { colours.text },
        )
        .1;
        if let Some(refused) = refused {
            response.clone().on_hover_text(&refused.why);
        } else if column == Cell::Name && !field.note.is_empty() {
            response.clone().on_hover_text(&field.note);
        } else if is_cut {
            response.clone().on_hover_text(text);
        }
    }

    /// How full the field is and an example; or what is wrong with it.
    fn findings(&mut self, ui: &Ui, cx: &mut Context, rect: Rect, at: usize) {
        let (own, colours) = (cx.selected(), palette(ui));
        let field = &own.fields[at];
        let complain = |text: &str| {
            let (place, _) = paint_text(ui, rect, Align::Min, text, BODY, colours.bad.text);
            let complaint = ui
                .interact(place, grid_id().with((at, "complaint")), Sense::hover())
                .on_hover_text(text);
            complaint.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
            place
        };
        if let Some(refused) = [Cell::Path, Cell::Name]
            .iter()
            .find_map(|column| self.refused.get(&(field.id, *column)))
        {
            complain(&refused.why);
            return;
        }
        if finds_nothing(cx, cx.selection.transaction, at) {
            let near = cx.sample.new_path_of(cx.selection.transaction, at).map(ToString::to_string);
            let start = if near.is_some() && rect.width() < 220.0 {
                rect.left()
            } else {
                complain("Not in the sample.").right() + 5.0
            };
            let Some(near) = near else { return };
            let (link, _) = paint_text(
                ui,
                rect.with_min_x(start),
                Align::Min,
                &format!("Use {near}"),
                BODY,
                colours.bad.text,
            );
            ui.painter().hline(link.x_range(), link.bottom(), Stroke::new(1.0, colours.bad.text));
            if area(ui, link, grid_id().with((at, "use")), Role::Link, || format!("Use {near}"))
                .on_hover_cursor(CursorIcon::PointingHand)
                .clicked()
            {
                self.commit(cx, field.id, Cell::Path, near);
            }
            return;
        }
        let Some((found, items)) =
            cx.sample.findings(cx.selection.transaction, at, field).filter(|(_, items)| *items > 0)
        else {
            return;
        };
        if found.first_misfit.is_some() && cx.sample.is_current {
            complain(&match found.misfits + found.containers {
                0 => "A value is missing".to_owned(),
                1 => "1 value does not fit".to_owned(),
                count => format!("{} do not fit", counted(count, "value")),
            });
            return;
        }
        paint_share(ui, rect, found.filled, items);
        let first_row = || {
            cx.sample.current()?.tables.iter().find_map(|rows| {
                rows.first_value(FieldIndex {
                    transaction: TransactionIndex(cx.selection.transaction),
                    field: at,
                })
            })
        };
        let example = found.stats.example.as_ref().map(|(text, _)| &text[..]).or_else(first_row);
        example
            .zip(example_place(rect))
            .map(|(text, place)| paint_text(ui, place, Align::Min, text, BODY, colours.weak));
    }

    fn edit_in_place(&mut self, ui: &mut Ui, cx: &mut Context, field: &Field) {
        let Some(mut editing) = self.editing.take() else { return };
        let Editing { column, .. } = editing;
        self.has_drawn_editing = true;
        let id = grid_id().with("text");
        if let Some(selects_all) = editing.starting.take() {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            let end = CCursor::new(editing.text.chars().count());
            state.cursor.set_char_range(Some(if selects_all {
                CCursorRange::two(CCursor::new(0), end)
            } else {
                CCursorRange::one(end)
            }));
            state.clear_undoer();
            state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let ui =
            &mut ui.new_child(UiBuilder::new().max_rect(ui.max_rect().shrink2(vec2(0.0, 1.0))));
        let edit = TextEdit::singleline(&mut editing.text)
            .margin(Margin::symmetric(6, 5))
            .desired_width(f32::INFINITY);
        let response = match column {
            Cell::Name => ui.add(edit.id(id)),
            _ => self.known(cx, field.relative).input(ui, id, edit.hint_text("Type a path")),
        };
        if response.accessible_name(format!("Edit {column:?}").to_lowercase()).has_focus() {
            return self.editing = Some(editing);
        }
        let key = [Key::Escape, Key::Enter, Key::Tab]
            .into_iter()
            .find(|key| ui.input(|input| input.key_pressed(*key)));
        if key == Some(Key::Escape) {
            self.refused.remove(&(field.id, column));
        } else {
            self.commit(cx, field.id, column, editing.text);
        }
        if key.is_some() {
            ui.memory_mut(|memory| memory.request_focus(grid_id()));
        }
        if key == Some(Key::Tab) {
            self.column = if column == Cell::Name { Cell::Path } else { Cell::Type };
        }
    }
}

/// A bar and a percentage for how many of `items` are `filled`.
fn paint_share(ui: &Ui, rect: Rect, filled: u64, items: u64) {
    let colours = palette(ui);
    let share = filled as f32 / items as f32;
    let size = vec2((rect.width() - 46.0).clamp(16.0, 54.0), 5.0);
    let bar = Rect::from_min_size(rect.left_center() - vec2(0.0, 2.5), size);
    ui.painter().rect_filled(bar, 3.0, colours.line);
    if filled > 0 {
        let part = bar.with_max_x(bar.left() + (bar.width() * share).max(4.0));
        ui.painter().rect_filled(part, 3.0, colours.mapped);
    }
    // Rounding must not make a few values look like none, or a few gaps like none.
    let mut percent = share * 100.0;
    if filled > 0 && filled < items {
        percent = percent.clamp(1.0, 99.0);
    }
    let label = rect.with_min_x(bar.right() + 7.0);
    paint_text(ui, label, Align::Min, &format!("{percent:.0}%"), BODY, colours.weak);
}

/// Sets the type of the selected fields.
pub(super) fn type_menu(ui: &mut Ui, cx: &mut Context, current: Option<Type>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for ty in Type::ALL {
        let is_current = Some(ty) == current;
        let button = Button::new(ty.to_string()).selected(is_current).min_size(vec2(130.0, 24.0));
        let item = ui.add(button.sense(Sense::click()));
        if is_current && ui.memory(|memory| memory.focused() == Some(grid_id())) {
            item.request_focus();
        }
        if item.clicked() {
            cx.edit_fields("Set type", &cx.selected_fields(), &FieldEdit::PinType(ty));
            ui.memory_mut(|memory| memory.request_focus(grid_id()));
            ui.close();
        }
    }
}

fn menu(ui: &mut Ui, cx: &mut Context, field: &Field) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for command in
        [Command::FieldDetails, Command::RenamePrefix, Command::AddField, Command::DeleteFields]
    {
        if ui.button(command.label()).clicked() {
            cx.command(command);
        }
    }
    let at = cx.selection.transaction;
    if field.reads_item()
        && matches!(field.ty, Type::Text | Type::Json)
        && ui.button("Open the JSON in it as fields").clicked()
    {
        choose(cx, at, "Open JSON", Choice::Open(field.id));
    }
    if let ([object @ .., Step::Key(_)], true) = (&field.path.steps[..], field.reads_item())
        && let Some(Step::Key(key)) = object.last()
        && ui.button(format!("Turn the members of {key} into rows")).clicked()
    {
        choose(cx, at, "Members as rows", Choice::MembersAsRows(object.to_vec()));
    }
}
