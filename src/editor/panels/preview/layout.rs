//! Where the preview's lines and columns are.

use std::ops::Range;

use eframe::egui::{Rangef, Rect};
use foldhash::{HashMap, HashSet};

use super::tables::{PreviewTables, RowIndex};
use crate::engine::TableIndex;

/// How far a child's rows are set in.
const INDENT: f32 = 24.0;
/// Before the first column, for the caret.
pub const GUTTER: f32 = 26.0;
pub const CELL_PADDING: f32 = 9.0;
/// A column's width is taken from so many rows.
const MEASURED_ROWS: usize = 30;
/// The width of a capital or a digit. No other character takes more for each of its bytes.
const WIDEST_BYTE: f32 = 8.6;

#[derive(Default)]
pub struct PreviewLayout {
    /// Without the top table's header, which does not scroll.
    pub lines: Vec<PreviewLine>,
    /// For each table that has a line, where each column starts and the last one ends.
    edges: HashMap<TableIndex, Vec<f32>>,
    pub width: f32,
}

#[derive(Clone, Copy)]
pub struct PreviewLine {
    pub table: TableIndex,
    /// How many open rows it is under.
    pub depth: usize,
    pub content: LineContent,
}

#[derive(Clone, Copy)]
pub enum LineContent {
    /// The name of a child table.
    Title {
        rows: usize,
    },
    Header,
    Row(usize),
}

impl PreviewLine {
    pub fn header_of(table: TableIndex) -> PreviewLine {
        PreviewLine { table, depth: 0, content: LineContent::Header }
    }

    pub fn row(self) -> Option<RowIndex> {
        match self.content {
            LineContent::Row(row) => Some(RowIndex { table: self.table, row }),
            LineContent::Title { .. } | LineContent::Header => None,
        }
    }

    /// Where it starts in `band`, which is its strip of the whole preview.
    pub fn left_in(self, band: Rect) -> f32 {
        band.left() + self.depth as f32 * INDENT
    }
}

impl PreviewLayout {
    pub fn new(tables: &PreviewTables, open: &HashSet<RowIndex>) -> PreviewLayout {
        let mut layout = PreviewLayout::default();
        layout.add_rows(tables, open, tables.top, 0..tables.row_count(tables.top), 0);
        layout
    }

    fn add_rows(
        &mut self,
        tables: &PreviewTables,
        open: &HashSet<RowIndex>,
        table: TableIndex,
        rows: Range<usize>,
        depth: usize,
    ) {
        let edges = self.edges.entry(table).or_insert_with(|| column_edges(tables, table));
        self.width = self.width.max(depth as f32 * INDENT + edges[edges.len() - 1]);
        for row in rows {
            self.lines.push(PreviewLine { table, depth, content: LineContent::Row(row) });
            if !open.contains(&RowIndex { table, row }) {
                continue;
            }
            for (child, under) in tables.rows_under(RowIndex { table, row }) {
                for content in [LineContent::Title { rows: under.len() }, LineContent::Header] {
                    self.lines.push(PreviewLine { table: child, depth: depth + 1, content });
                }
                self.add_rows(tables, open, child, under, depth + 1);
            }
        }
    }

    pub fn cell_rect(&self, band: Rect, line: PreviewLine, column: usize) -> Rect {
        let edges = &self.edges[&line.table];
        let left = line.left_in(band);
        Rect::from_x_y_ranges(left + edges[column]..=left + edges[column + 1], band.y_range())
    }

    pub fn columns_in_sight(&self, band: Rect, line: PreviewLine, sight: Rangef) -> Range<usize> {
        let edges = &self.edges[&line.table];
        let edges_before = |x: f32| edges.partition_point(|edge| line.left_in(band) + edge < x);
        edges_before(sight.min).saturating_sub(1)..edges_before(sight.max).min(edges.len() - 1)
    }
}

fn column_edges(tables: &PreviewTables, table: TableIndex) -> Vec<f32> {
    let rows = &tables.rows[table];
    let names = (0..tables.column_count(table)).map(|column| tables.column_name(table, column));
    let mut widths: Vec<_> = names.map(estimated_width).collect();
    // Row by row, as the cells lie in memory.
    for row in 0..rows.links.len().min(MEASURED_ROWS) {
        for (column, widest) in widths.iter_mut().enumerate() {
            let text = rows.cell(row, column).unwrap_or("null");
            if text.len() as f32 * WIDEST_BYTE > *widest {
                *widest = widest.max(estimated_width(text));
            }
        }
    }
    let mut edge = GUTTER;
    let mut edges = vec![edge];
    for widest in widths {
        // A little more than the padding, since the width is a guess.
        edge += widest.clamp(36.0, 300.0) + 2.0 * CELL_PADDING + 4.0;
        edges.push(edge);
    }
    edges
}

/// By counting characters, since laying out text for thousands of columns is too slow.
fn estimated_width(text: &str) -> f32 {
    let width = |character: char| {
        if character.len_utf8() > 2 {
            // Most of these are East Asian, and square.
            13.0
        } else if character.is_lowercase() || character.is_ascii_punctuation() || character == ' ' {
            7.0
        } else {
            WIDEST_BYTE
        }
    };
    // More would not fit the widest column.
    text.chars().take(50).map(width).sum()
}
