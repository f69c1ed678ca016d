//! One cell of a batch.

use crate::json::Span;

/// What `CellContent` says, packed into eight bytes: cells are most of what a batch writes and reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(Span);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CellContent {
    Null,
    /// A piece of the batch's text.
    Text(Span),
    /// A row number, counted from the start of the chunk. 0 is the last one before it. None is left
    /// once the batch is numbered.
    Number(u32),
}

/// No text starts here or is this long, since a batch's text ends well before 4 GiB.
const NO_TEXT: u32 = u32::MAX;

impl Cell {
    pub const NULL: Cell = Cell(Span { start: NO_TEXT, len: 0 });

    #[inline(always)]
    pub fn text(span: Span) -> Cell {
        debug_assert!(span.start != NO_TEXT && span.len != NO_TEXT);
        Cell(span)
    }

    #[inline(always)]
    pub(super) fn number(count: u32) -> Cell {
        Cell(Span { start: count, len: NO_TEXT })
    }

    #[inline(always)]
    pub(super) fn content(self) -> CellContent {
        match self.0 {
            Span { start: count, len: NO_TEXT } => CellContent::Number(count),
            Span { start: NO_TEXT, .. } => CellContent::Null,
            span => CellContent::Text(span),
        }
    }

    /// In a numbered batch, where its text is. `None` for NULL.
    #[inline(always)]
    pub fn span(self) -> Option<Span> {
        debug_assert!(self.0.len != NO_TEXT, "the batch is not numbered");
        (self.0.start != NO_TEXT).then_some(self.0)
    }

    /// In a numbered batch, the length of its text. NULL has none.
    #[inline(always)]
    pub fn length(self) -> usize {
        debug_assert!(self.0.len != NO_TEXT, "the batch is not numbered");
        self.0.len as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_content_comes_back() {
        let cases = [
            (Cell::NULL, CellContent::Null),
            (Cell::text(Span::EMPTY), CellContent::Text(Span::EMPTY)),
            (Cell::text(Span::new(3, 9)), CellContent::Text(Span::new(3, 9))),
            (Cell::number(0), CellContent::Number(0)),
            (Cell::number(7), CellContent::Number(7)),
        ];
        for (cell, content) in cases {
            assert_eq!(cell.content(), content);
        }
    }
}
