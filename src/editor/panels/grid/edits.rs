//! The edits that the grid's cells and commands ask for.

use eframe::egui::Popup;
use foldhash::HashSet;

use super::column::{GridColumn, type_menu_id};
use super::state::{FieldGrid, Refused, StartingCursor};
use crate::base::error::{Error, Result};
use crate::changes;
use crate::editor::context::Context;
use crate::editor::dialogs::{ANY_RESULT, FieldDetails, FormulaForm};
use crate::editor::intent::Intent;
use crate::editor::panels::typing::typed_from_sample;
use crate::editor::widgets::sentence;
use crate::formula::is_in_word;
use crate::path::{Base, Path, Step, name_parts};
use crate::project::{Edit, Field, FieldEdit, FieldId, steps_from_root};
use crate::value::Type;

/// The name and path of a field that has just been added.
pub(super) const NEW_FIELD: &str = "new_field";

impl FieldGrid {
    /// Does what the cell is for: edits it, opens its menu, or ticks it.
    pub(super) fn activate(&mut self, cx: &mut Context, number: usize, column: GridColumn) {
        let field = &cx.selected().fields[number];
        let is_selected = cx.selection.fields.contains(&number);
        let chosen = if is_selected { cx.selected_fields() } else { vec![field] };
        match column {
            GridColumn::Path if let Some(formula) = field.formula() => {
                cx.show(FormulaForm::to_edit(cx, field, formula));
            }
            GridColumn::Relative if field.formula().is_some() => {}
            GridColumn::Name | GridColumn::Path => {
                let text = self.text_of(field, column);
                self.start_editing(field.id, column, text, StartingCursor::SelectsAll);
            }
            GridColumn::Type => Popup::open_id(cx.egui, type_menu_id(number)),
            GridColumn::Relative => toggle_relative(cx, field, &chosen),
            GridColumn::Key => cx.edit_fields("Toggle Key", &chosen, &FieldEdit::Key(!field.key)),
            GridColumn::Filled => cx.show(FieldDetails::new(cx, number)),
        }
    }

    /// Adds a field after the current one, and asks for its path.
    pub fn add_field(&mut self, cx: &mut Context) {
        let transaction = cx.selected();
        let next = cx.selection.field.and_then(|current| transaction.fields.get(current + 1));
        let mut field =
            Field::new(NEW_FIELD, Path::relative(vec![Step::key(NEW_FIELD)]), Type::Text);
        field.untyped = true;
        let id = field.id;
        cx.edit("Add field", Edit::add_fields(transaction.id, next.map(|next| next.id), [field]));
        cx.intents.push(Intent::Select(transaction.id, Some(id)));
        self.arrangement.sort = None;
        self.column = GridColumn::Path;
        self.start_editing(id, GridColumn::Path, String::new(), StartingCursor::AtEnd);
    }

    /// Hides the selected fields, or shows them if all are hidden.
    pub fn toggle_hidden(cx: &mut Context) {
        let fields = cx.selected_fields();
        let hides = fields.iter().any(|field| !field.hidden);
        cx.edit_fields("Hide or show fields", &fields, &FieldEdit::Hidden(hides));
    }

    /// Deletes the selected fields that the filter shows, and selects the one that takes their place.
    pub fn delete_fields(&self, cx: &mut Context) {
        let transaction = cx.selected();
        let shown = self.rows.iter().filter(|number| cx.selection.fields.contains(number));
        let mut doomed: Vec<_> = shown.copied().collect();
        doomed.sort_unstable();
        let ids: Vec<_> = doomed.iter().map(|number| transaction.fields[*number].id).collect();
        let edits = changes::delete_fields(cx.placed, cx.selection.transaction, &ids);
        if let Err(error) = cx.try_edit("Delete fields", edits) {
            cx.refuse("Delete fields", error);
            return;
        }

        // Under a filter the next field may be hidden, and selecting it would clear the filter.
        let mut next = None;
        if let Some(&first) = doomed.first()
            && self.arrangement.filter.is_empty()
        {
            let ids: HashSet<_> = ids.into_iter().collect();
            let (earlier, later) = transaction.fields.split_at(first);
            next = later.iter().find(|field| !ids.contains(&field.id)).or(earlier.last());
        }
        cx.intents.push(Intent::Select(transaction.id, next.map(|field| field.id)));
    }

    /// Applies typed text; or keeps it in the cell, marked, with the reason.
    pub(super) fn commit(
        &mut self,
        cx: &mut Context,
        id: FieldId,
        column: GridColumn,
        text: String,
    ) {
        let Some(number) = cx.selected().number_of(id) else { return };
        let applied = if column == GridColumn::Name {
            let rename = FieldEdit::Rename(text.trim().to_owned());
            cx.try_edit("Rename field", vec![Edit::Field(id, rename)])
        } else {
            self.set_path(cx, &cx.selected().fields[number], &text)
        };
        match applied {
            Ok(()) => self.refused.remove(&(id, column)),
            Err(error) => {
                self.refused.insert((id, column), Refused { text, why: sentence(error.message()) })
            }
        };
    }

    fn set_path(&mut self, cx: &mut Context, old: &Field, text: &str) -> Result<()> {
        self.typed_formulas.remove(&old.id);
        // As in a spreadsheet.
        if let Some(formula) = text.strip_prefix('=') {
            cx.show(FormulaForm::to_edit(cx, old, formula.trim()));
            return Ok(());
        }
        if reads_as_formula(cx, text) {
            self.typed_formulas.insert(old.id, text.trim().to_owned());
        }
        let new = self.with_path(cx, old, text)?;
        let mut edits = Edit::between_fields(old, &new);
        let transaction = cx.selection.transaction;
        if let Some(steps) = steps_from_root(cx.placed, transaction, &new.effective_path()) {
            edits.push(Edit::StopIgnoring(steps));
        }
        cx.try_edit("Edit path", edits)
    }

    /// A field that was just added also gets its name and type from its first path.
    fn with_path(&mut self, cx: &Context, old: &Field, text: &str) -> Result<Field> {
        let mut field = old.clone();
        if text.trim().is_empty() || text == old.path.to_string() {
            return Ok(field);
        }
        let known = self.known_paths(cx, old.relative && !text.starts_with(['/', '$']));
        field.path = known.read(text).map_err(|error| Error::new(error.cause))?;
        if field.path.base == Base::Root {
            // The grid shows a leading `/` as a cleared Relative.
            field.path.base = Base::Item;
            field.relative = false;
        }
        if old.name.starts_with(NEW_FIELD) {
            let name = match field.path.as_meta() {
                Some(meta) => Field::link(meta).name,
                None => cx.project.detection.name(&name_parts(&field.path.steps)),
            };
            field.name = cx.project.column_names(cx.selected().id).take_like(&name);
        }
        if old.untyped {
            field = typed_from_sample(cx, cx.selection.transaction, field);
        }
        Ok(field)
    }
}

/// A bare name is far more likely to be a key that the sample lacks.
fn reads_as_formula(cx: &Context, text: &str) -> bool {
    !text.trim().chars().all(is_in_word)
        && cx.project.try_formula(cx.selection.transaction, text, ANY_RESULT).is_ok()
}

/// Gives each of `chosen` the opposite of what `clicked` has.
fn toggle_relative(cx: &mut Context, clicked: &Field, chosen: &[&Field]) {
    let transaction = cx.selection.transaction;
    let mut edits = Vec::new();
    for field in chosen.iter().filter(|field| field.formula().is_none()) {
        edits.extend(changes::set_relative(cx.placed, transaction, field, !clicked.relative));
    }
    cx.edit("Toggle Relative", edits);
    if clicked.relative && clicked.path.as_meta().is_none() {
        let note = "Read from the document's root: the same value on every row.";
        cx.intents.push(Intent::Say(note.to_owned()));
    }
}

/// Moves the selected fields to stand before the field of this number, or last if there is none.
pub(super) fn move_selected(cx: &mut Context, before: usize) {
    let transaction = cx.selected();
    let fields = cx.selected_fields().iter().map(|field| field.id).collect();
    let before = transaction.fields.get(before).map(|field| field.id);
    cx.edit("Reorder fields", vec![Edit::MoveFields { of: transaction.id, fields, before }]);
    // The selection follows its fields, and the view follows this one.
    cx.selection.field = cx.selection.fields.first().copied();
}
