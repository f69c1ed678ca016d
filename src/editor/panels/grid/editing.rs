//! Typing a name or a path in its cell.

use eframe::egui::{Id, Key, Margin, Modifiers, TextEdit, Ui, UiBuilder, vec2};

use super::column::{GridColumn, grid_id};
use super::edits::NEW_FIELD;
use super::state::{Editing, FieldGrid, StartingCursor};
use crate::editor::context::Context;
use crate::editor::theme::size;
use crate::editor::widgets::{focus, select_text};
use crate::project::Field;

impl FieldGrid {
    /// Puts `editing` back for as long as the text box keeps the focus.
    pub(super) fn edit_in_place(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        field: &Field,
        mut editing: Editing,
    ) {
        self.has_drawn_editing = true;
        let id = grid_id().with("text");
        if let Some(cursor) = editing.starting.take() {
            start_text_box(ui, id, &editing.text, cursor);
        }
        let rect = ui.max_rect().shrink2(vec2(0.0, size::HAIRLINE));
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect));
        let edit = TextEdit::singleline(&mut editing.text)
            .margin(Margin::symmetric(size::PADDING as i8, 5))
            .desired_width(f32::INFINITY)
            // Left to egui, Tab would go on to whichever control comes next.
            .lock_focus(true);
        let response = if editing.column == GridColumn::Name {
            ui.add(edit.id(id)).accessible_name("edit name")
        } else {
            let known = self.known_paths(cx, field.relative);
            known.input(ui, id, edit.hint_text("Type a path")).accessible_name("edit path")
        };
        if response.has_focus() && !ui.input(|input| input.key_pressed(Key::Tab)) {
            self.editing = Some(editing);
        } else {
            self.end_editing(ui, cx, editing);
        }
    }

    fn end_editing(&mut self, ui: &Ui, cx: &mut Context, editing: Editing) {
        let Editing { field, column, text, .. } = editing;
        let is_pressed = |key| ui.input(|input| input.key_pressed(key));
        if is_pressed(Key::Escape) {
            self.refused.remove(&(field, column));
        } else {
            let is_new = cx
                .selected()
                .fields
                .iter()
                .any(|it| it.id == field && it.name.starts_with(NEW_FIELD));
            self.commit(cx, field, column, text);
            // A new field is still to be named, and a refused text to be mended.
            if is_pressed(Key::Enter) && !is_new && !self.refused.contains_key(&(field, column)) {
                let row = cx.selected().number_of(field).and_then(|number| self.row_of(number));
                if let Some(&below) = row.and_then(|row| self.rows.get(row + 1)) {
                    self.select(cx, below, Modifiers::NONE);
                }
            }
        }
        // After a click, the focus belongs to what was clicked.
        if is_pressed(Key::Escape) || is_pressed(Key::Enter) || is_pressed(Key::Tab) {
            focus(ui, grid_id());
        }
        if is_pressed(Key::Tab) {
            self.column = column.next();
        }
    }
}

fn start_text_box(ui: &Ui, id: Id, text: &str, cursor: StartingCursor) {
    let end = text.chars().count();
    match cursor {
        StartingCursor::SelectsAll => select_text(ui, id, 0..end),
        StartingCursor::AtEnd => select_text(ui, id, end..end),
    }
}
