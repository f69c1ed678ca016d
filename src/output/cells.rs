//! A batch as the outputs read it. No other file of theirs knows how a batch is laid out.

use crate::engine::{Batch, Table};
use crate::json::{NONE, Span};

/// How many bytes can be read past the end of any cell.
pub const PADDING: usize = crate::json::PADDING;

/// The rows that one batch has of one table.
#[derive(Clone, Copy)]
pub struct TableRows<'a> {
    table: &'a Table,
    batch: &'a Batch,
}

impl<'a> TableRows<'a> {
    pub fn of(table: &'a Table, batch: &'a Batch) -> TableRows<'a> {
        TableRows { table, batch }
    }

    pub fn len(self) -> usize {
        self.batch.tables[self.table.index].links.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Cells<'a>> {
        let text = &self.batch.text[..];
        self.batch.rows(self.table.index).map(move |spans| Cells { text, spans })
    }

    #[inline]
    pub fn row(self, row: usize) -> Cells<'a> {
        let width = self.table.columns.len();
        Cells { text: &self.batch.text, spans: &self.spans()[row * width..][..width] }
    }

    /// A column's cells lie a row apart, so they are first gathered in `buffer`.
    pub fn column(self, column: usize, buffer: &'a mut Vec<Span>) -> Cells<'a> {
        buffer.clear();
        buffer.extend(self.spans().iter().skip(column).step_by(self.table.columns.len()));
        Cells { text: &self.batch.text, spans: buffer }
    }

    /// What `#id` is for the row, whether or not the table has a column for that.
    #[inline]
    pub fn item_number(self, row: usize) -> u64 {
        let link = self.batch.tables[self.table.index].links[row];
        self.batch.before[self.table.transaction] + u64::from(link.id)
    }

    /// How many rows, from `first` on, are children of a row of `parents`.
    pub fn count_children(self, first: usize, parents: TableRows, parent_row: usize) -> usize {
        let parent = self.batch.tables[parents.table.index].links[parent_row].id;
        let links = &self.batch.tables[self.table.index].links[first..];
        links.iter().take_while(|link| link.parent == parent).count()
    }

    #[inline]
    fn spans(self) -> &'a [Span] {
        &self.batch.tables[self.table.index].cells
    }
}

/// One row, or one column.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    text: &'a [u8],
    spans: &'a [Span],
}

impl<'a> Cells<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.spans.len()
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> CellText<'a> {
        CellText { text: self.text, span: self.spans[index] }
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = CellText<'a>> + Clone {
        self.spans.iter().map(move |&span| CellText { text: self.text, span })
    }
}

/// The text of a cell, or NULL.
#[derive(Clone, Copy)]
pub struct CellText<'a> {
    /// Has the cell's text, and after it at least `PADDING` bytes.
    text: &'a [u8],
    span: Span,
}

impl<'a> CellText<'a> {
    /// A cell of all but the last `PADDING` bytes of `padded`.
    pub fn from_padded(padded: &'a [u8]) -> CellText<'a> {
        CellText { text: padded, span: Span::new(0, padded.len() - PADDING) }
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.span.start == NONE
    }

    /// 0 for NULL.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.span.len as usize
    }

    /// `None` for NULL.
    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        if self.is_null() { None } else { Some(&self.text[self.span.range()]) }
    }

    /// The text and whatever follows it, for copies of a fixed length. Panics for NULL.
    #[inline(always)]
    pub fn padded(self) -> &'a [u8] {
        &self.text[self.span.start as usize..]
    }
}
