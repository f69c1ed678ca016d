//! The cells of the preview that are selected, and their text for a spreadsheet.

use std::ops::Range;

use super::layout::PreviewLayout;
use super::tables::PreviewTables;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct CellPosition {
    pub line: usize,
    pub column: usize,
}

/// It has only rows of the table that it began in.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CellRange {
    pub anchor: CellPosition,
    /// What the keyboard is on.
    pub current: CellPosition,
}

impl CellRange {
    pub fn at(position: CellPosition) -> CellRange {
        CellRange { anchor: position, current: position }
    }

    /// All columns of the lines from `first` to `last`.
    pub fn of_lines(
        layout: &PreviewLayout,
        tables: &PreviewTables,
        first: usize,
        last: usize,
    ) -> CellRange {
        let column = tables.column_count(layout.lines[first].table) - 1;
        let anchor = CellPosition { line: first, column: 0 };
        CellRange { anchor, current: CellPosition { line: last, column } }
    }

    fn lines(self) -> Range<usize> {
        self.anchor.line.min(self.current.line)..self.anchor.line.max(self.current.line) + 1
    }

    fn columns(self) -> Range<usize> {
        self.anchor.column.min(self.current.column)..self.anchor.column.max(self.current.column) + 1
    }

    pub fn has(self, layout: &PreviewLayout, cell: CellPosition) -> bool {
        self.lines().contains(&cell.line)
            && self.columns().contains(&cell.column)
            && layout.lines[cell.line].table == layout.lines[self.anchor.line].table
    }

    pub fn to_paste(
        self,
        layout: &PreviewLayout,
        tables: &PreviewTables,
        has_header: bool,
    ) -> String {
        let table = layout.lines[self.anchor.line].table;
        let columns = self.columns().start..self.columns().end.min(tables.column_count(table));
        let mut lines = Vec::new();
        if has_header {
            lines.push(tables.header_to_paste(table, columns.clone()));
        }
        for row in layout.lines[self.lines()].iter().filter_map(|line| line.row()) {
            if row.table == table {
                lines.push(tables.row_to_paste(row, columns.clone()));
            }
        }
        lines.join("\n") + if has_header { "\n" } else { "" }
    }
}
