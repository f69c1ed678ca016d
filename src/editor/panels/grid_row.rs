//! One row of the field grid, and editing in place.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{
    Align, CursorIcon, Key, Margin, Modifiers, Popup, Rect, Response, Role, Sense, Stroke,
    StrokeKind, TextEdit, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::grid::{Cell, Editing, FieldGrid, grid_id, move_selected, type_menu};
use super::sample_actions::typed_from_sample;
use super::shapes::choose;
use crate::base::error::{Error, Result};
use crate::base::words::counted;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::intent::Context;
use crate::editor::problems::finds_nothing;
use crate::editor::theme::{icon, palette};
use crate::editor::widgets::{
    BODY, CODE, area, paint_chip, paint_rule, paint_text, paint_tick, sentence,
};
use crate::path::{Base, Step, name_parts};
use crate::project::Field;
use crate::value::Type;

/// The name and path of a field that has just been added.
pub const NEW_FIELD: &str = "new_field";

struct DraggedFields;

/// Where the example goes in the last column, if there is room for one.
pub fn example_place(cell: Rect) -> Option<Rect> {
    (cell.width() > 170.0).then(|| cell.with_min_x(cell.left() + 112.0))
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
        target
            .dnd_release_payload::<DraggedFields>()
            .inspect(|_| move_selected(cx, at + usize::from(is_after)));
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
            .is_some_and(|editing| (editing.field, editing.column) == (at, column))
        {
            return self.edit_in_place(ui, cx);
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
                paint_tick(ui, inner, ticked == Some(true), response.hovered())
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
        let refused = self.refused.get(&(own.name.clone(), field.name.clone(), column));
        let (text, font) = if column == Cell::Name {
            (field.name.clone(), BODY)
        } else {
            (field.path.to_string(), CODE)
        };
        let text = refused.map_or(text, |(draft, _)| draft.clone());
        let is_bad = refused.is_some()
            || (column == Cell::Path && finds_nothing(cx, cx.selection.transaction, at));
        is_bad.then(|| {
            ui.painter().rect_filled(response.rect.shrink2(vec2(0.0, 1.0)), 0.0, colours.bad.ground)
        });
        let is_cut = paint_text(
            ui,
            response.rect.shrink2(vec2(6.0, 0.0)),
            Align::Min,
            &text,
            font,
            if is_bad { colours.bad.text } else { colours.text },
        )
        .1;
        let note = Some(&field.note).filter(|note| column == Cell::Name && !note.is_empty());
        refused
            .map(|(_, why)| why)
            .or(note)
            .or(is_cut.then_some(&text))
            .map(|tip| response.clone().on_hover_text(tip));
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
        if let Some((_, why)) = [Cell::Path, Cell::Name]
            .iter()
            .find_map(|column| self.refused.get(&(own.name.clone(), field.name.clone(), *column)))
        {
            complain(why);
            return;
        }
        if finds_nothing(cx, cx.selection.transaction, at) {
            let near = cx.sample.new_path_of(cx.selection.transaction, at).map(str::to_owned);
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
                self.commit(cx, at, Cell::Path, near);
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
        let share = found.filled as f32 / items as f32;
        let bar = Rect::from_min_size(
            rect.left_center() - vec2(0.0, 2.5),
            vec2((rect.width() - 46.0).clamp(16.0, 54.0), 5.0),
        );
        ui.painter().rect_filled(bar, 3.0, colours.line);
        (share > 0.0).then(|| {
            ui.painter().rect_filled(
                bar.with_max_x(bar.left() + (bar.width() * share).max(4.0)),
                3.0,
                colours.mapped,
            )
        });
        // Rounding must not make a few values look like none, or a few gaps like none.
        let percent = if found.filled == 0 || found.filled == items {
            share * 100.0
        } else {
            (share * 100.0).clamp(1.0, 99.0)
        };
        paint_text(
            ui,
            rect.with_min_x(bar.right() + 7.0),
            Align::Min,
            &format!("{percent:.0}%"),
            BODY,
            colours.weak,
        );
        let first_row = || {
            cx.sample
                .current()?
                .tables
                .iter()
                .find_map(|rows| rows.first_value((cx.selection.transaction, at)))
        };
        let example = found.stats.example.as_ref().map(|(text, _)| &text[..]).or_else(first_row);
        example
            .zip(example_place(rect))
            .map(|(text, place)| paint_text(ui, place, Align::Min, text, BODY, colours.weak));
    }

    fn edit_in_place(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(mut editing) = self.editing.take() else { return };
        let Editing { field: at, column, .. } = editing;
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
            _ => self.known(cx, cx.selected().fields[at].relative).input(
                ui,
                id,
                edit.hint_text("Type a path"),
            ),
        };
        if response.accessible_name(format!("Edit {column:?}").to_lowercase()).has_focus() {
            return self.editing = Some(editing);
        }
        let key = [Key::Escape, Key::Enter, Key::Tab]
            .into_iter()
            .find(|key| ui.input(|input| input.key_pressed(*key)));
        if key == Some(Key::Escape) {
            self.refused.remove(&(
                cx.selected().name.clone(),
                cx.selected().fields[at].name.clone(),
                column,
            ));
        } else {
            self.commit(cx, at, column, editing.text);
        }
        key.inspect(|_| ui.memory_mut(|memory| memory.request_focus(grid_id())));
        if key == Some(Key::Tab) {
            self.column = if column == Cell::Name { Cell::Path } else { Cell::Type };
        }
    }

    /// Applies typed text; or keeps it in the cell, marked, with the reason.
    pub(super) fn commit(&mut self, cx: &mut Context, at: usize, column: Cell, text: String) {
        let own = cx.selected();
        let key = (own.name.clone(), own.fields[at].name.clone(), column);
        let label = if column == Cell::Name { "Rename field" } else { "Edit path" };
        let applied = self.edited(cx, at, column, &text).and_then(|field| {
            let steps = crate::project::steps_from_root(
                cx.placed,
                cx.selection.transaction,
                &field.effective_path(),
            );
            cx.try_edit(label, |project| {
                steps
                    .filter(|_| column == Cell::Path)
                    .inspect(|steps| project.remove_ignore(steps));
                project
                    .transaction_mut(&own.name)
                    .into_iter()
                    .for_each(|own| own.fields[at] = field.clone());
            })
        });
        match applied {
            Ok(()) => self.refused.remove(&key),
            Err(error) => self.refused.insert(key, (text, sentence(error.message()))),
        };
    }

    fn edited(&mut self, cx: &Context, at: usize, column: Cell, text: &str) -> Result<Field> {
        let old = &cx.selected().fields[at];
        if column == Cell::Name {
            return Ok(Field { name: text.trim().to_owned(), ..old.clone() });
        }
        if text.trim().is_empty() || text == old.path.to_string() {
            return Ok(old.clone());
        }
        let path = self
            .known(cx, old.relative && !text.starts_with(['/', '$']))
            .read(text)
            .map_err(|error| Error::new(error.cause))?;
        let mut field = Field { path, ..old.clone() };
        if field.path.base == Base::Root {
            (field.path.base, field.relative) = (Base::Item, false);
        }
        if old.name.starts_with(NEW_FIELD) {
            let name = field.path.as_meta().map_or_else(
                || cx.project.detection.name(&name_parts(&field.path.steps)),
                |meta| Field::link(meta).name,
            );
            field.name = cx.project.column_names(&cx.selected().name).take_like(&name);
        }
        Ok(if old.untyped { typed_from_sample(cx, cx.selection.transaction, field) } else { field })
    }
}

fn menu(ui: &mut Ui, cx: &mut Context, field: &Field) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for command in
        [Command::FieldDetails, Command::RenamePrefix, Command::AddField, Command::DeleteFields]
    {
        ui.button(command.label()).clicked().then(|| cx.command(command));
    }
    let at = cx.selection.transaction;
    if field.reads_item()
        && matches!(field.ty, Type::Text | Type::Json)
        && ui.button("Open the JSON in it as fields").clicked()
    {
        choose(cx, at, "Open JSON", Choice::Open { field: field.name.clone() });
    }
    if let ([object @ .., Step::Key(_)], true) = (&field.path.steps[..], field.reads_item())
        && let Some(Step::Key(key)) = object.last()
        && ui.button(format!("Turn the members of {key} into rows")).clicked()
    {
        choose(cx, at, "Members as rows", Choice::MembersAsRows(object.to_vec()));
    }
}
