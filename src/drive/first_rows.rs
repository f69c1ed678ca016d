//! The first rows of each table, kept for showing.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::engine::{Batch, Cells, PerTable, Table, TableIndex, TableRows};
use crate::project::FieldIndex;
use crate::value::as_text;

/// What all tables together may keep, so that a wide sample gets fewer rows.
const MOST_CELLS: usize = 4 << 20;
const MOST_TEXT: usize = 64 << 20;
const FEWEST_ROWS: usize = 20;
/// A child keeps this many times more rows, so that the parents which are shown can be opened.
const CHILD_ROWS: usize = 10;

#[derive(Clone, Debug)]
pub struct FirstRows {
    pub table: Arc<Table>,
    text: String,
    /// Where each cell's text is, row after row. `None` for NULL.
    cells: Vec<Option<Range<u32>>>,
    /// One for each row.
    pub links: Vec<RowLink>,
    /// Why a value does not fit, by its row and column.
    misfits: HashMap<(usize, usize), String>,
    /// Whether a row has been left out. None is added after that.
    pub is_full: bool,
}

/// What `#id` and `#parent` give in a row.
#[derive(Clone, Copy, Debug)]
pub struct RowLink {
    pub id: u64,
    pub parent: Option<u64>,
}

impl FirstRows {
    pub(super) fn new(table: &Table) -> FirstRows {
        FirstRows {
            table: Arc::new(table.clone()),
            text: String::new(),
            cells: Vec::new(),
            links: Vec::new(),
            misfits: HashMap::default(),
            is_full: false,
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        let text = self.cells[row * self.table.columns.len() + column].as_ref()?;
        Some(&self.text[text.start as usize..text.end as usize])
    }

    /// The first value of a field, if it is in this table.
    pub fn first_value(&self, field: FieldIndex) -> Option<&str> {
        let column = self.column_of(field)?;
        (0..self.links.len()).find_map(|row| self.cell(row, column))
    }

    pub fn column_of(&self, field: FieldIndex) -> Option<usize> {
        self.table.columns.iter().position(|column| column.field == field)
    }

    /// Why the cell's value does not fit.
    pub fn misfit(&self, row: usize, column: usize) -> Option<&str> {
        self.misfits.get(&(row, column)).map(String::as_str)
    }

    fn add_row(&mut self, link: RowLink, cells: Cells) {
        self.links.push(link);
        for cell in cells.iter() {
            let Some(text) = cell.bytes() else {
                self.cells.push(None);
                continue;
            };
            let start = self.text.len() as u32;
            self.text.push_str(as_text(text));
            self.cells.push(Some(start..self.text.len() as u32));
        }
    }

    /// The room is shared among `tables`.
    fn has_room(&self, tables: usize) -> bool {
        (self.links.len() < FEWEST_ROWS || self.cells.len() < MOST_CELLS / tables)
            && self.text.len() < MOST_TEXT / tables
    }
}

/// Adds the rows of `batch`, up to `wanted` for each table.
pub(super) fn keep(tables: &mut PerTable<Arc<FirstRows>>, batch: &Batch, wanted: usize) {
    let table_count = tables.len();
    for index in (0..table_count).map(TableIndex) {
        if tables[index].is_full || batch.row_count(index) == 0 {
            continue;
        }
        let table = tables[index].table.clone();
        let last_parent =
            table.parent.and_then(|parent| tables[parent.table].links.last().copied());
        let (kept, rows) = (Arc::make_mut(&mut tables[index]), TableRows::of(&table, batch));
        let earlier = kept.links.len();
        for (row, cells) in rows.iter().enumerate() {
            let link = RowLink { id: rows.item_number(row), parent: rows.parent_number(row) };
            let is_under_kept_row = last_parent.is_some_and(|last| link.parent <= Some(last.id));
            let most = if is_under_kept_row { wanted.saturating_mul(CHILD_ROWS) } else { wanted };
            if kept.links.len() >= most || !kept.has_room(table_count) {
                kept.is_full = true;
                break;
            }
            kept.add_row(link, cells);
        }
        for (row, column, cause) in rows.misfits() {
            if earlier + row < kept.links.len() {
                kept.misfits.insert((earlier + row, column), cause.to_owned());
            }
        }
    }
}
