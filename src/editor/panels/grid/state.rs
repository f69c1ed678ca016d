//! The field grid's state, and the edits that its cells and commands ask for. `grid` and `grid_row`
//! draw it. A field's number is its index in the selected transaction.

use eframe::egui::{Id, Modifiers, Popup};
use foldhash::{HashMap, HashSet};

use crate::base::error::{Error, Result};
use crate::changes;
use crate::editor::context::Context;
use crate::editor::dialogs::FieldDetails;
use crate::editor::intent::Intent;
use crate::editor::panels::sample::actions::typed_from_sample;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::widgets::sentence;
use crate::path::{Base, Path, Step, name_parts};
use crate::project::{Edit, Field, FieldEdit, FieldId, steps_from_root};
use crate::value::Type;

/// The name and path of a field that has just been added.
const NEW_FIELD: &str = "new_field";

/// The columns that the keyboard can be on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cell {
    #[default]
    Name,
    Path,
    Type,
    Relative,
    Key,
    Filled,
}

/// The column that the view is sorted by, and whether downwards.
type Sort = Option<(Cell, bool)>;

#[derive(Default)]
pub struct FieldGrid {
    pub(super) filter: String,
    pub(super) sort: Sort,
    /// The numbers of the fields that are shown, and what that was worked out from.
    pub(super) order: Vec<usize>,
    pub(super) ordered: Option<(usize, (u64, u64), String, Sort)>,
    pub(super) column: Cell,
    /// Where a selection with Shift starts.
    anchor: Option<FieldId>,
    pub(super) editing: Option<Editing>,
    /// Whether this frame has shown the text box of `editing`.
    pub(super) has_drawn_editing: bool,
    pub(super) refused: HashMap<(FieldId, Cell), Refused>,
    /// The sample's paths from the root and from the item, once they are needed.
    pub(super) known: [Option<KnownPaths>; 2],
    pub(super) seen_selection: u64,
}

pub(super) struct Editing {
    pub field: FieldId,
    /// The name or the path.
    pub column: Cell,
    pub text: String,
    /// Until the text box has taken the focus: whether it should select everything.
    pub starting: Option<bool>,
}

/// Text that could not be applied, and stays in its cell.
pub(super) struct Refused {
    pub text: String,
    pub why: String,
}

pub(super) fn grid_id() -> Id {
    Id::unique("field grid")
}

impl FieldGrid {
    pub fn focus_filter(cx: &Context) {
        cx.egui.memory_mut(|memory| memory.request_focus(grid_id().with("filter")));
    }

    pub(super) fn known(&mut self, cx: &Context, relative: bool) -> &KnownPaths {
        let from = if relative { Some(cx.selection.transaction) } else { None };
        self.known[usize::from(relative)]
            .get_or_insert_with(|| KnownPaths::new(cx, from, Wanted::Values))
    }

    pub(super) fn can_reorder(&self) -> bool {
        self.sort.is_none() && self.filter.is_empty()
    }

    /// Selects as a click with these modifiers would.
    pub(super) fn select(&mut self, cx: &mut Context, number: usize, modifiers: Modifiers) {
        let mut before = std::mem::take(&mut cx.selection.fields);
        cx.selection.set(cx.selection.transaction, Some(number));
        let row = |number| self.order.iter().position(|shown| *shown == number);
        // Before any click in this transaction, a range starts at its first field.
        let anchor = self.anchor.and_then(|id| cx.selected().number_of(id)).unwrap_or(0);
        if modifiers.shift
            && let (Some(from), Some(to)) = (row(anchor), row(number))
        {
            cx.selection.fields = self.order[from.min(to)..=from.max(to)].iter().copied().collect();
            return;
        }
        if modifiers.command {
            if !before.remove(&number) {
                before.insert(number);
            }
            cx.selection.fields = before;
        }
        self.anchor = Some(cx.selected().fields[number].id);
    }

    /// What a name or path cell shows.
    pub(super) fn text_of(&self, field: &Field, column: Cell) -> String {
        match self.refused.get(&(field.id, column)) {
            Some(refused) => refused.text.clone(),
            None if column == Cell::Name => field.name.clone(),
            None => field.path.to_string(),
        }
    }

    /// Does what the cell is for: edits it, opens its menu, or ticks it.
    pub(super) fn activate(&mut self, cx: &mut Context, number: usize, column: Cell) {
        let field = &cx.selected().fields[number];
        let is_selected = cx.selection.fields.contains(&number);
        let chosen = if is_selected { cx.selected_fields() } else { vec![field] };
        match column {
            Cell::Name | Cell::Path => {
                let text = self.text_of(field, column);
                self.editing =
                    Some(Editing { field: field.id, column, text, starting: Some(true) });
            }
            Cell::Type => Popup::open_id(cx.egui, grid_id().with((number, column)).with("popup")),
            Cell::Relative => {
                let edits = chosen.iter().flat_map(|chosen| {
                    changes::set_relative(
                        cx.placed,
                        cx.selection.transaction,
                        chosen,
                        !field.relative,
                    )
                });
                cx.edit("Toggle Relative", edits.collect());
                if field.relative && field.path.as_meta().is_none() {
                    let note = "Read from the document's root: the same value on every row.";
                    cx.intents.push(Intent::Say(note.to_owned()));
                }
            }
            Cell::Key => cx.edit_fields("Toggle Key", &chosen, &FieldEdit::Key(!field.key)),
            Cell::Filled => cx.show(FieldDetails::new(cx, number)),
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
        self.sort = None;
        self.column = Cell::Path;
        let text = String::new();
        self.editing = Some(Editing { field: id, column: Cell::Path, text, starting: Some(false) });
    }

    /// Deletes the selected fields that the filter shows, and selects the one that takes their place.
    pub fn delete_fields(&self, cx: &mut Context) {
        let transaction = cx.selected();
        let shown = self.order.iter().filter(|number| cx.selection.fields.contains(number));
        let mut doomed: Vec<_> = shown.copied().collect();
        doomed.sort_unstable();
        let ids: Vec<_> = doomed.iter().map(|number| transaction.fields[*number].id).collect();
        cx.edit("Delete fields", changes::delete_fields(cx.placed, cx.selection.transaction, &ids));

        // Under a filter the next field may be hidden, and selecting it would clear the filter.
        let mut next = None;
        if let Some(&first) = doomed.first()
            && self.filter.is_empty()
        {
            let ids: HashSet<_> = ids.into_iter().collect();
            let (earlier, later) = transaction.fields.split_at(first);
            next = later.iter().find(|field| !ids.contains(&field.id)).or(earlier.last());
        }
        cx.intents.push(Intent::Select(transaction.id, next.map(|field| field.id)));
    }

    /// Applies typed text; or keeps it in the cell, marked, with the reason.
    pub(super) fn commit(&mut self, cx: &mut Context, id: FieldId, column: Cell, text: String) {
        let Some(number) = cx.selected().number_of(id) else { return };
        let field = &cx.selected().fields[number];
        let applied = if column == Cell::Name {
            let rename = FieldEdit::Rename(text.trim().to_owned());
            cx.try_edit("Rename field", vec![Edit::Field(id, rename)])
        } else {
            self.set_path(cx, field, &text)
        };
        match applied {
            Ok(()) => self.refused.remove(&(id, column)),
            Err(error) => {
                self.refused.insert((id, column), Refused { text, why: sentence(error.message()) })
            }
        };
    }

    fn set_path(&mut self, cx: &mut Context, old: &Field, text: &str) -> Result<()> {
        let new = self.with_path(cx, old, text)?;
        let mut edits = Edit::between_fields(old, &new);
        let number = cx.selection.transaction;
        if let Some(steps) = steps_from_root(cx.placed, number, &new.effective_path()) {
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
        let known = self.known(cx, old.relative && !text.starts_with(['/', '$']));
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
        Ok(if old.untyped { typed_from_sample(cx, cx.selection.transaction, field) } else { field })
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
