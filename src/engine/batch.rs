//! Rows on their way to an output. Cells are pieces of one text, mostly the source's own bytes.

use super::cell::{Cell, CellContent};
use super::indexes::{Counted, Counts, PerTable, TableIndex, Tally};
use super::table::Table;
use crate::json::{PADDING, REJECT_MARK, Span};
use crate::value::as_text;
use foldhash::HashMap;

/// Rows for every table. A chunk gives one batch, or more if its rows are many or large. A row
/// comes no earlier than its parent's, but a large record's rows may lie in several batches.
pub struct Batch {
    /// Once the batch is numbered, `PADDING` spare bytes follow its last cell.
    pub(super) text: Vec<u8>,
    pub(super) tables: PerTable<StoredRows>,
    /// What its chunk has had up to the end of this batch.
    pub(super) counts: Counts,
    /// What came before its chunk. It is known once the batch is numbered.
    pub(super) before: Counts,
    pub(super) rejects: Vec<RejectedRecord>,
    /// One for each item that `FirstPerKey` has taken out.
    pub repeats: Vec<Tally>,
}

#[derive(Default)]
pub(super) struct StoredRows {
    /// A whole row for each of `links`.
    pub cells: Vec<Cell>,
    pub links: Vec<Link>,
    /// In a dry run, the index of each cell whose value does not fit, in order, with the reason.
    pub misfits: Vec<(usize, String)>,
}

impl StoredRows {
    /// Of each row's `width` cells, keeps those with the indexes in `shown`.
    pub fn keep_cells(&mut self, width: usize, shown: &[usize]) {
        let mut kept = 0;
        let is_in_order = shown.is_sorted();
        let mut row = Vec::new();
        for start in (0..self.cells.len()).step_by(width) {
            if is_in_order {
                for cell in shown {
                    self.cells[kept] = self.cells[start + cell];
                    kept += 1;
                }
            } else {
                // In place, a cell could be overwritten before it is read.
                row.clear();
                row.extend(shown.iter().map(|cell| self.cells[start + cell]));
                self.cells[kept..kept + row.len()].copy_from_slice(&row);
                kept += row.len();
            }
        }
        self.cells.truncate(kept);
        if !self.misfits.is_empty() {
            let columns: HashMap<_, _> = shown.iter().copied().zip(0..).collect();
            self.move_misfits(|cell| {
                Some(cell / width * shown.len() + columns.get(&(cell % width))?)
            });
            self.misfits.sort_by_key(|(cell, _)| *cell);
        }
    }

    /// `moved` gives a cell's new index, unless it is gone.
    fn move_misfits(&mut self, moved: impl Fn(usize) -> Option<usize>) {
        let misfits = std::mem::take(&mut self.misfits).into_iter();
        self.misfits = misfits.filter_map(|(cell, cause)| Some((moved(cell)?, cause))).collect();
    }
}

/// The number of an item and of its parent, as in `CellContent::Number`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub id: u32,
    pub parent: Option<u32>,
}

pub(super) struct RejectedRecord {
    pub document: Cell,
    /// The other members of its line, as JSON without braces.
    pub members: Vec<u8>,
}

impl Batch {
    pub(super) fn new(tables: &PerTable<Table>, no_counts: Counts) -> Batch {
        Batch {
            text: Vec::new(),
            tables: tables.map(|_| StoredRows::default()),
            before: no_counts.clone(),
            counts: no_counts,
            rejects: Vec::new(),
            repeats: Vec::new(),
        }
    }

    /// The counts go on until the chunk ends.
    pub(super) fn clear_rows(&mut self) {
        self.rejects.clear();
        self.repeats.clear();
        for rows in self.tables.iter_mut() {
            rows.cells.clear();
            rows.links.clear();
            rows.misfits.clear();
        }
    }

    /// What its chunk has had up to the end of this batch.
    pub fn chunk_counts(&self) -> &Counts {
        &self.counts
    }

    /// Turns row numbers into their final text. `before` has the counts of all earlier chunks: that
    /// is all that needs chunks in order.
    pub fn number(&mut self, tables: &[Table], before: &Counts) {
        self.before.set_to(before);
        for (table, rows) in tables.iter().zip(self.tables.iter_mut()) {
            if rows.links.is_empty() {
                continue;
            }
            for (index, column) in table.columns.iter().enumerate() {
                if let Some(counter) = column.counter {
                    let cells = rows.cells[index..].iter_mut().step_by(table.columns.len());
                    write_numbers(cells, before[counter], &mut self.text);
                }
            }
        }
        let documents = self.rejects.iter_mut().map(|reject| &mut reject.document);
        write_numbers(documents, before[Counted::Documents], &mut self.text);
        self.text.extend_from_slice(&[b' '; PADDING]);
    }

    /// `kept` says of each of the table's rows whether it stays.
    pub(super) fn keep_rows(&mut self, table: &Table, kept: &[bool]) {
        if kept.iter().all(|stays| *stays) {
            return;
        }
        let (rows, width) = (&mut self.tables[table.index], table.columns.len());
        let kept_rows: Vec<_> = (0..kept.len()).filter(|row| kept[*row]).collect();
        for (new, &old) in kept_rows.iter().enumerate() {
            rows.cells.copy_within(old * width..(old + 1) * width, new * width);
            rows.links[new] = rows.links[old];
        }
        rows.cells.truncate(kept_rows.len() * width);
        rows.links.truncate(kept_rows.len());
        rows.move_misfits(|cell| {
            Some(kept_rows.binary_search(&(cell / width)).ok()? * width + cell % width)
        });
    }

    pub fn row_count(&self, table: TableIndex) -> usize {
        self.tables[table].links.len()
    }

    /// The lines for the rejects file, once the batch is numbered.
    pub fn rejected_lines(&self) -> Vec<u8> {
        let mut lines = Vec::new();
        for reject in &self.rejects {
            let number = reject.document.span().expect("a document has a number");
            let document = as_text(&self.text[number.range()]);
            let start = format!(r#"{{"{REJECT_MARK}":"rowsmith","document":{document},"#);
            lines.extend_from_slice(start.as_bytes());
            lines.extend_from_slice(&reject.members);
            lines.extend_from_slice(b"}\n");
        }
        lines
    }
}

fn write_numbers<'a>(cells: impl Iterator<Item = &'a mut Cell>, before: u64, text: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    // The children of one parent share the text of its number.
    let mut last: Option<(u32, Cell)> = None;
    for cell in cells {
        let CellContent::Number(count) = cell.content() else { continue };
        *cell = match last {
            Some((same, written)) if same == count => written,
            _ => {
                let start = text.len();
                text.extend_from_slice(digits.format(before + u64::from(count)).as_bytes());
                Cell::text(Span::new(start, text.len()))
            }
        };
        last = Some((count, *cell));
    }
}
