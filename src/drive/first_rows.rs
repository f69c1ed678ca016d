//! The first rows of each table, kept for showing.

use std::sync::Arc;

use foldhash::HashMap;

use crate::engine::{Batch, Table};
use crate::value::as_text;

/// What all tables together may keep, so that a wide sample gets fewer rows.
const MOST_CELLS: usize = 4 << 20;
const MOST_TEXT: usize = 64 << 20;
const FEWEST_ROWS: usize = 20;
/// A child keeps this many times more rows, so that the parents which are shown can be opened.
const CHILD_ROWS: usize = 10;

#[derive(Clone, Debug)]
pub struct FirstRows {
    pub table: Table,
    text: String,
    /// Where each cell's text ends, and whether it is NULL.
    cells: Vec<(u32, bool)>,
    /// For each row, the number of its item and of its parent's, in the run.
    pub links: Vec<(u64, u64)>,
    misfits: HashMap<usize, String>,
    pub is_full: bool,
}

impl FirstRows {
    pub(super) fn new(table: &Table) -> FirstRows {
        FirstRows {
            table: table.clone(),
            text: String::new(),
            cells: Vec::new(),
            links: Vec::new(),
            misfits: HashMap::default(),
            is_full: false,
        }
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        let at = row * self.table.columns.len() + column;
        let start = at.checked_sub(1).map_or(0, |before| self.cells[before].0);
        let (end, is_null) = self.cells[at];
        (!is_null).then(|| &self.text[start as usize..end as usize])
    }

    /// The first value of a field, if it is in this table.
    pub fn first_value(&self, field: (usize, usize)) -> Option<&str> {
        let column = self.table.columns.iter().position(|column| column.field == field)?;
        (0..self.links.len()).find_map(|row| self.cell(row, column))
    }

    /// Why the cell's value does not fit.
    pub fn misfit(&self, row: usize, column: usize) -> Option<&str> {
        self.misfits.get(&(row * self.table.columns.len() + column)).map(String::as_str)
    }
}

pub(super) fn keep(tables: &mut [Arc<FirstRows>], batch: &Batch, rows: usize) {
    let (most_cells, most_text) = (MOST_CELLS / tables.len(), MOST_TEXT / tables.len());
    for at in 0..tables.len() {
        if tables[at].is_full || batch.tables[at].links.is_empty() {
            continue;
        }
        let parent = tables[at].table.parent;
        let last_parent =
            parent.and_then(|(table, _)| tables[table].links.last()).map_or(0, |(id, _)| *id);
        let own = Arc::make_mut(&mut tables[at]);
        let first_cell = own.cells.len();
        for (cells, link) in batch.rows(at).zip(&batch.tables[at].links) {
            let parent = parent
                .map_or(0, |(_, transaction)| batch.before[transaction] + u64::from(link.parent));
            let count = own.links.len();
            let is_wanted =
                count < rows || ((1..=last_parent).contains(&parent) && count < rows * CHILD_ROWS);
            let has_room =
                (count < FEWEST_ROWS || own.cells.len() < most_cells) && own.text.len() < most_text;
            if !is_wanted || !has_room {
                own.is_full = true;
                break;
            }
            own.links.push((batch.before[own.table.transaction] + u64::from(link.id), parent));
            for cell in cells.iter().map(|cell| batch.cell(*cell)) {
                own.text.push_str(as_text(cell.unwrap_or_default()));
                own.cells.push((own.text.len() as u32, cell.is_none()));
            }
        }
        let kept = batch
            .misfits
            .iter()
            .filter(|it| it.table == at && first_cell + it.cell < own.cells.len());
        own.misfits
            .extend(kept.map(|it| (first_cell + it.cell, it.cause.clone())).collect::<Vec<_>>());
    }
}
