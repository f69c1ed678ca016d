//! The preview's scrolling, its keys, and the opening of rows.

use eframe::egui::{Align, Event, Id, Key, Rect, Role, ScrollArea, Sense, Ui, vec2};
use foldhash::HashSet;

use super::cell::PreviewCell;
use super::layout::{CELL_PADDING, GUTTER, LineContent, PreviewLayout, PreviewLine};
use super::tables::{PreviewTables, RowIndex};
use crate::base::words::{counted, grouped};
use crate::editor::context::Context;
use crate::editor::theme::{font, icon, palette, size};
use crate::editor::widgets::{
    ListRow, Pen, RowShape, area, focus, keyboard_focus, moved_by_keys, paint_outline, paint_rule,
    pressed,
};
use crate::engine::TableIndex;

/// Under the last line, so that the scroll bar does not cover it.
const SPACE_BELOW: f32 = 8.0;

#[derive(Default)]
pub struct Preview {
    /// The rows that show their children.
    open: HashSet<RowIndex>,
    layout: PreviewLayout,
    /// The top table and the revision that `layout` is for.
    laid_out: Option<(TableIndex, (u64, u64))>,
    /// What the keyboard is on. It is always inside `layout`.
    current: Option<CellPosition>,
    /// The row whose caret was clicked in this frame. Lines must not change while they are drawn.
    clicked_row: Option<RowIndex>,
    seen_selection: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct CellPosition {
    line: usize,
    column: usize,
}

fn preview_id() -> Id {
    Id::unique("preview")
}

impl Preview {
    /// How much of the table is shown, in words.
    pub fn extent(cx: &Context) -> String {
        let Some(tables) = PreviewTables::of_selection(cx) else { return String::new() };
        let shown = tables.row_count(tables.top) as u64;
        let rows = tables.dry_run.totals.rows[tables.top];
        if tables.rows[tables.top].table.is_hidden {
            format!("{}, hidden and not written", counted(rows, "row"))
        } else if !tables.dry_run.complete {
            format!("First {} of at least {} rows", grouped(shown), grouped(rows))
        } else if shown < rows {
            format!("First {} of {} rows", grouped(shown), grouped(rows))
        } else {
            counted(rows, "row")
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some(tables) = PreviewTables::of_selection(cx) else { return };
        let basis = Some((tables.top, cx.revision()));
        if self.laid_out != basis {
            if self.laid_out.is_none_or(|(top, _)| top != tables.top) {
                self.open.clear();
                self.current = None;
            }
            self.lay_out(&tables);
            self.laid_out = basis;
        }
        let has_moved = keyboard_focus(ui, preview_id(), "Preview table") && self.keys(ui, &tables);
        ScrollArea::both().id_salt(tables.top).auto_shrink(false).show_viewport(
            ui,
            |ui, viewport| {
                self.viewport(ui, cx, &tables, viewport, has_moved);
            },
        );
        if let Some(row) = self.clicked_row.take() {
            self.toggle(&tables, row);
        }
    }

    fn viewport(
        &mut self,
        ui: &mut Ui,
        cx: &mut Context,
        tables: &PreviewTables,
        viewport: Rect,
        has_moved: bool,
    ) {
        let line_count = self.layout.lines.len();
        let height = (line_count + 1) as f32 * size::PREVIEW_ROW + SPACE_BELOW;
        let (_, whole) = ui.allocate_space(vec2(self.layout.width.max(viewport.width()), height));
        let band_size = vec2(viewport.right(), size::PREVIEW_ROW);
        let band_at = |y: f32| Rect::from_min_size(whole.min + vec2(0.0, y), band_size);
        let band_of = |line: usize| band_at((line + 1) as f32 * size::PREVIEW_ROW);
        let header = PreviewLine::header_of(tables.top);
        let header_band = band_at(viewport.top());

        let columns = &tables.rows[tables.top].table.columns;
        if cx.selection.is_new(&mut self.seen_selection)
            && let Some(field) = tables.selected_field(cx)
            && let Some(column) = columns.iter().position(|column| column.field == field)
        {
            ui.scroll_to_rect(self.layout.cell_rect(header_band, header, column), None);
        }
        if has_moved && let Some(CellPosition { line, column }) = self.current {
            let cell = self.layout.cell_rect(band_of(line), self.layout.lines[line], column);
            // With the room of the header, which would cover it.
            ui.scroll_to_rect(cell.with_min_y(cell.top() - size::PREVIEW_ROW), None);
        }

        let first = (viewport.top() / size::PREVIEW_ROW) as usize;
        let end = first + (viewport.height() / size::PREVIEW_ROW) as usize + 1;
        for index in first..end.min(line_count) {
            self.line(ui, cx, tables, band_of(index), index);
        }
        ui.painter().rect_filled(header_band, 0.0, palette(ui).page);
        self.cells(ui, cx, tables, header_band, None);
        paint_rule(ui, header_band.x_range().into(), header_band.bottom() - size::HAIRLINE / 2.0);
    }

    fn toggle(&mut self, tables: &PreviewTables, row: RowIndex) {
        if !self.open.remove(&row) {
            self.open.insert(row);
        }
        self.lay_out(tables);
    }

    fn lay_out(&mut self, tables: &PreviewTables) {
        self.layout = PreviewLayout::new(tables, &self.open);
        self.current = self.current.filter(|current| {
            let line = self.layout.lines.get(current.line);
            line.is_some_and(|line| current.column < tables.column_count(line.table))
        });
    }

    /// Tells whether the current cell has moved.
    fn keys(&mut self, ui: &Ui, tables: &PreviewTables) -> bool {
        if self.layout.lines.is_empty() {
            return false;
        }
        let before = self.current.unwrap_or_default();
        let mut current = before;
        if let Some(line) = moved_by_keys(ui, before.line, self.layout.lines.len()) {
            current.line = line;
        }
        if pressed(ui, Key::ArrowRight) {
            current.column += 1;
        }
        if pressed(ui, Key::ArrowLeft) {
            current.column = current.column.saturating_sub(1);
        }
        let line = self.layout.lines[current.line];
        current.column = current.column.min(tables.column_count(line.table) - 1);
        self.current = Some(current);
        if let Some(row) = line.row() {
            if ui.input(|input| input.events.contains(&Event::Copy)) {
                PreviewCell { tables, line, column: current.column }.copy(ui);
            }
            if pressed(ui, Key::Enter) || pressed(ui, Key::Space) {
                self.toggle(tables, row);
            }
        }
        current != before
    }

    fn line(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        tables: &PreviewTables,
        band: Rect,
        index: usize,
    ) {
        let colours = palette(ui);
        let line = self.layout.lines[index];
        let left = line.left_in(band);
        if line.depth > 0 {
            ui.painter().rect_filled(band, 0.0, colours.side);
        }
        if let LineContent::Title { rows } = line.content {
            let title = format!("{} · {}", tables.name(line.table), counted(rows, "row"));
            let room = band.with_min_x(left + GUTTER + CELL_PADDING);
            Pen::new(font::column_heading(), colours.accent).write(ui, room, &title);
            return;
        }
        let id = preview_id().with((index, "line"));
        ListRow::new(ui, RowShape::Ruled, band, id, Sense::hover(), false);
        self.cells(ui, cx, tables, band, Some(index));
        if let Some(row) = line.row()
            && tables.rows_under(row).next().is_some()
        {
            let rect = Rect::from_x_y_ranges(left + size::PADDING..=left + GUTTER, band.y_range());
            let symbol = if self.open.contains(&row) { icon::DOWN } else { icon::RIGHT };
            Pen::new(font::SMALL, colours.weak).aligned(Align::Center).write(ui, rect, symbol);
            let name = || format!("Open row {} of {}", row.row + 1, tables.name(row.table));
            if area(ui, rect, id.with("caret"), Role::Button, name).clicked() {
                self.clicked_row = Some(row);
            }
        }
    }

    /// Of the line with this index, or else of the top table's header.
    fn cells(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        tables: &PreviewTables,
        band: Rect,
        index: Option<usize>,
    ) {
        let line =
            index.map_or(PreviewLine::header_of(tables.top), |index| self.layout.lines[index]);
        let selected = tables.selected_field(cx);
        for column in self.layout.columns_in_sight(band, line, ui.clip_rect().x_range()) {
            let cell = PreviewCell { tables, line, column };
            let position = index.map(|line| CellPosition { line, column });
            let rect = self.layout.cell_rect(band, line, column);
            let response = cell.ui(ui, rect, preview_id().with((index, column)), selected);
            if response.clicked() || response.secondary_clicked() {
                self.current = position;
                focus(ui, preview_id());
                // Selecting a child's field would show that table in place of this one.
                if line.depth == 0
                    && cx.sample.is_current
                    && let Some(field) = tables.field_of(cx, cell.column())
                {
                    cx.selection.set(field.transaction, Some(field.field));
                }
            }
            if position.is_some() && position == self.current {
                paint_outline(ui, rect, size::SMALL_CORNER);
            }
        }
    }
}
