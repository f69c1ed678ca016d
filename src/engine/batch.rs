//! Rows on their way to an output. Cells are pieces of one text, mostly the source's own bytes.

use super::plan::{Plan, Table};
use crate::json::{NONE, PADDING, Span};

pub const NULL: Span = Span { start: NONE, len: 0 };

/// A cell that counts from the batch's start until `Batch::number` is told where that is.
#[inline(always)]
pub(super) fn counter(count: u32) -> Span {
    if count == 0 { NULL } else { Span { start: count, len: 0 } }
}

/// Rows of whole records, for every table.
#[derive(Default)]
pub struct Batch {
    /// Ends in `PADDING` spare bytes once the batch is numbered.
    pub text: Vec<u8>,
    pub tables: Vec<Rows>,
    /// How many items each transaction has here; and last, how many documents ended here.
    pub counts: Vec<u32>,
    /// The same counts for everything before this batch.
    pub before: Vec<u64>,
    /// For each rejected record, the cell of its `#document` and the other members of its line.
    pub(super) rejects: Vec<(Span, Vec<u8>)>,
    /// In a dry run, the cells that hold a value which does not fit.
    pub misfits: Vec<Misfit>,
}

#[derive(Default)]
pub struct Rows {
    pub cells: Vec<Span>,
    pub links: Vec<Link>,
}

/// The number of a row's item and of its parent's, from 1 in this batch; 0 for no parent.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub id: u32,
    pub parent: u32,
    /// In a transaction that recurs, the item above.
    pub above: u32,
}

#[derive(Clone, Debug)]
pub struct Misfit {
    pub table: usize,
    /// An index into the table's cells.
    pub cell: usize,
    pub cause: String,
}

impl Batch {
    pub(super) fn new(plan: &Plan) -> Batch {
        let tables = plan.tables.iter().map(|_| Rows::default()).collect();
        Batch { tables, counts: vec![0; plan.transactions.len() + 1], ..Batch::default() }
    }

    pub(super) fn clear(&mut self) {
        self.counts.fill(0);
        self.rejects.clear();
        self.misfits.clear();
        for rows in &mut self.tables {
            rows.cells.clear();
            rows.links.clear();
        }
    }

    /// Takes this batch's place in `totals`. This is the only step that needs the batches in order.
    pub fn count_into(&mut self, totals: &mut [u64]) {
        self.before.clear();
        self.before.extend_from_slice(totals);
        totals.iter_mut().zip(&self.counts).for_each(|(total, count)| *total += u64::from(*count));
    }

    /// Turns the cells that count from the batch's start into the text of their final numbers.
    pub fn number(&mut self, tables: &[Table]) {
        let mut digits = itoa::Buffer::new();
        for (table, rows) in
            tables.iter().zip(&mut self.tables).filter(|(_, rows)| !rows.cells.is_empty())
        {
            for (at, column) in table.columns.iter().enumerate() {
                let Some(counter) = column.counter else { continue };
                let (mut last, mut text) = (NONE, NULL);
                for cell in rows.cells[at..]
                    .iter_mut()
                    .step_by(table.columns.len())
                    .filter(|cell| **cell != NULL && cell.len == 0)
                {
                    if cell.start != last {
                        let start = self.text.len();
                        self.text.extend_from_slice(
                            digits.format(self.before[counter] + u64::from(cell.start)).as_bytes(),
                        );
                        (last, text) = (cell.start, Span::new(start, self.text.len()));
                    }
                    *cell = text;
                }
            }
        }
        self.text.extend_from_slice(&[b' '; PADDING]);
    }

    /// The lines for the rejects file.
    pub fn rejected_lines(&self) -> Vec<u8> {
        let documents = self.before.last().copied().unwrap_or(0);
        let mut lines = Vec::new();
        for (document, members) in &self.rejects {
            let number = match document.len {
                0 => (documents + u64::from(document.start)).to_string(),
                _ => crate::value::as_text(&self.text[document.range()]).to_owned(),
            };
            lines.extend(super::evaluate::reject::line(&number, members));
        }
        lines
    }

    /// The cells of each row of a table.
    pub fn rows(&self, table: usize) -> std::slice::ChunksExact<'_, Span> {
        let rows = &self.tables[table];
        rows.cells.chunks_exact(rows.cells.len().checked_div(rows.links.len()).unwrap_or(1))
    }

    /// `None` for NULL.
    #[inline(always)]
    pub fn cell(&self, cell: Span) -> Option<&[u8]> {
        (cell.start != NONE).then(|| &self.text[cell.range()])
    }
}
