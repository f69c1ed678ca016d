//! What the field grid remembers between frames, and how its rows are selected.

use eframe::egui::{Id, Modifiers, Ui};
use foldhash::HashMap;

use super::column::{GridColumn, filter_id, grid_id};
use super::order::Arrangement;
use crate::editor::context::Context;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::widgets::focus;
use crate::project::{Field, FieldId, TransactionId};

#[derive(Default)]
pub struct FieldGrid {
    pub(super) arrangement: Arrangement,
    /// The numbers of the fields that are shown. `update_rows` keeps them valid.
    pub(super) rows: Vec<usize>,
    /// What `rows` and the known paths were worked out from.
    basis: Option<RowBasis>,
    /// The one that the keyboard is on.
    pub(super) column: GridColumn,
    /// How much wider the user has dragged the columns of names and of paths.
    pub(super) widened: [f32; 2],
    /// Where a selection with Shift starts.
    range_start: Option<FieldId>,
    pub(super) editing: Option<Editing>,
    /// Whether this frame has shown the text box of `editing`.
    pub(super) has_drawn_editing: bool,
    /// Only for names and paths.
    pub(super) refused: HashMap<(FieldId, GridColumn), Refused>,
    /// What was last typed as a field's path, if that reads as a formula too.
    pub(super) typed_formulas: HashMap<FieldId, String>,
    /// The sample's paths, once they are needed.
    paths_from_root: Option<KnownPaths>,
    paths_from_item: Option<KnownPaths>,
    pub(super) seen_selection: u64,
}

#[derive(PartialEq)]
struct RowBasis {
    transaction: TransactionId,
    revision: (u64, u64),
    arrangement: Arrangement,
}

pub(super) struct Editing {
    pub field: FieldId,
    /// The name or the path.
    pub column: GridColumn,
    pub text: String,
    /// Set until the text box has taken the focus.
    pub starting: Option<StartingCursor>,
}

#[derive(Clone, Copy)]
pub(super) enum StartingCursor {
    SelectsAll,
    AtEnd,
}

/// Text that could not be applied, and stays in its cell.
pub(super) struct Refused {
    pub text: String,
    pub why: String,
}

impl FieldGrid {
    pub fn id() -> Id {
        grid_id()
    }

    pub fn focus_filter(cx: &Context) {
        cx.egui.memory_mut(|memory| memory.request_focus(filter_id()));
    }

    pub(super) fn update_rows(&mut self, cx: &Context) {
        let basis = Some(RowBasis {
            transaction: cx.selected().id,
            revision: cx.revision(),
            arrangement: self.arrangement.clone(),
        });
        if self.basis != basis {
            self.basis = basis;
            self.rows = self.arrangement.rows(cx);
            self.paths_from_root = None;
            self.paths_from_item = None;
        }
    }

    pub(super) fn row_of(&self, number: usize) -> Option<usize> {
        self.rows.iter().position(|shown| *shown == number)
    }

    pub(super) fn known_paths(&mut self, cx: &Context, is_relative: bool) -> &KnownPaths {
        let (known, from) = if is_relative {
            (&mut self.paths_from_item, Some(cx.selection.transaction))
        } else {
            (&mut self.paths_from_root, None)
        };
        known.get_or_insert_with(|| KnownPaths::new(cx, from, Wanted::Values))
    }

    /// Selects as a click with these modifiers would.
    pub(super) fn select(&mut self, cx: &mut Context, number: usize, modifiers: Modifiers) {
        let mut before = std::mem::take(&mut cx.selection.fields);
        cx.selection.set(cx.selection.transaction, Some(number));
        // Before any click in this transaction, a range starts at its first field.
        let start = self.range_start.and_then(|id| cx.selected().number_of(id)).unwrap_or(0);
        if modifiers.shift
            && let (Some(from), Some(to)) = (self.row_of(start), self.row_of(number))
        {
            cx.selection.fields = self.rows[from.min(to)..=from.max(to)].iter().copied().collect();
            return;
        }
        if modifiers.command {
            if !before.remove(&number) {
                before.insert(number);
            }
            cx.selection.fields = before;
        }
        self.range_start = Some(cx.selected().fields[number].id);
    }

    /// Selects what was clicked, and puts the keyboard there.
    pub(super) fn go_to(&mut self, ui: &Ui, cx: &mut Context, number: usize, column: GridColumn) {
        self.select(cx, number, ui.input(|input| input.modifiers));
        self.column = column;
        focus(ui, grid_id());
    }

    /// What a name or path cell shows.
    pub(super) fn text_of(&self, field: &Field, column: GridColumn) -> String {
        match self.refused.get(&(field.id, column)) {
            Some(refused) => refused.text.clone(),
            None if column == GridColumn::Name => field.name.clone(),
            None => field.path.to_string(),
        }
    }

    pub(super) fn start_editing(
        &mut self,
        field: FieldId,
        column: GridColumn,
        text: String,
        cursor: StartingCursor,
    ) {
        assert!(column.is_text(), "only a name or a path is typed");
        self.editing = Some(Editing { field, column, text, starting: Some(cursor) });
    }
}
