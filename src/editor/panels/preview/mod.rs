//! The first rows of the selected table, from the real engine. Only what is on screen is drawn.

use std::sync::Arc;

use eframe::egui::{
    Align, Event, Id, Key, Rect, Role, ScrollArea, Stroke, StrokeKind, Ui, pos2, vec2,
};
use foldhash::{HashMap, HashSet};

use crate::base::words::{counted, grouped};
use crate::drive::FirstRows;
use crate::editor::context::Context;
use crate::editor::sample::{PREVIEW_ROWS, Tried};
use crate::editor::theme::{icon, palette, strong};
use crate::editor::widgets::{
    BODY, SMALL, area, keyboard_focus, moved_by_keys, paint_rule, paint_text, pressed, sentence,
};
use crate::engine::{FieldIndex, TransactionIndex};

const LINE_HEIGHT: f32 = 27.0;
const INDENT: f32 = 24.0;
const GUTTER: f32 = 26.0;

#[derive(Default)]
pub struct Preview {
    /// The rows that are open, by table and row.
    open: HashSet<(usize, usize)>,
    /// The line and column that was picked.
    current: Option<(usize, usize)>,
    lines: Vec<Line>,
    /// For each table, where each column starts and the last one ends.
    edges: HashMap<usize, Vec<f32>>,
    /// The table and revision that `lines` and `edges` are for.
    laid_out: Option<(usize, (u64, u64))>,
    seen_selection: u64,
}

#[derive(Clone, Copy)]
struct Line {
    table: usize,
    depth: usize,
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Title(usize),
    Header,
    Row(usize),
}

/// The tables, with the names that the project has now.
struct Tables<'a> {
    rows: &'a [Arc<FirstRows>],
    renamed: Option<&'a [crate::project::Placed<'a>]>,
}

impl Tables<'_> {
    fn column_name(&self, table: usize, column: usize) -> &str {
        let column = &self.rows[table].table.columns[column];
        self.renamed.map_or(&column.name, |placed| {
            &placed[column.field.transaction.0].transaction.fields[column.field.field].name
        })
    }

    fn name(&self, table: usize) -> &str {
        let table = &self.rows[table].table;
        self.renamed.map_or(&table.name, |placed| &placed[table.transaction.0].transaction.name)
    }

    fn children(&self, table: usize) -> impl Iterator<Item = &FirstRows> {
        let parent = &self.rows[table].table;
        self.rows.iter().filter(|it| it.table.is_child_of(parent)).map(|it| &**it)
    }

    /// The rows of `child` under a row of its parent.
    fn under(&self, table: usize, row: usize, child: &FirstRows) -> std::ops::Range<usize> {
        let id = Some(self.rows[table].links[row].id);
        child.links.partition_point(|link| link.parent < id)
            ..child.links.partition_point(|link| link.parent <= id)
    }

    /// A row as a spreadsheet pastes it.
    fn as_text(&self, table: usize, row: Option<usize>) -> String {
        let columns = &self.rows[table].table.columns;
        let cell = |column: usize| {
            let text = row.map_or(self.column_name(table, column), |row| {
                self.rows[table].cell(row, column).unwrap_or_default()
            });
            let is_formula = text.starts_with(['=', '+', '-', '@'])
                && (row.is_none() || !columns[column].ty.is_numeric());
            let text = if is_formula { format!("'{text}") } else { text.to_owned() };
            if text.contains(['\t', '\n', '\r', '"']) {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text
            }
        };
        (0..columns.len()).map(cell).collect::<Vec<_>>().join("\t")
    }
}

fn selected_table<'a>(cx: &Context<'a>) -> Option<(&'a Tried, usize)> {
    let tried = cx.sample.tried.as_deref()?;
    let holds = |rows: &Arc<FirstRows>| {
        rows.table.transaction.0 == cx.selection.transaction
            || rows
                .table
                .columns
                .iter()
                .any(|it| it.field.transaction.0 == cx.selection.transaction)
    };
    Some((tried, tried.dry_run.tables.iter().position(holds)?))
}

impl Preview {
    pub fn extent(cx: &Context) -> String {
        let Some((Tried { dry_run, .. }, table)) = selected_table(cx) else {
            return String::new();
        };
        let (shown, rows) = (
            dry_run.tables.0[table].links.len().min(PREVIEW_ROWS) as u64,
            dry_run.totals.rows.0[table],
        );
        match dry_run.complete {
            true if shown == rows => counted(rows, "row"),
            true => format!("First {} of {} rows", grouped(shown), grouped(rows)),
            false => format!("First {} of at least {} rows", grouped(shown), grouped(rows)),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Context) {
        let Some((tried, top)) = selected_table(cx) else { return };
        let tables = Tables {
            rows: &tried.dry_run.tables,
            renamed: cx.sample.is_current.then_some(cx.placed),
        };
        if self.laid_out != Some((top, cx.revision())) {
            if self.laid_out.is_none_or(|(table, _)| table != top) {
                (self.open, self.current) = Default::default();
            }
            self.edges.clear();
            self.lay_out(&tables, top);
            self.laid_out = Some((top, cx.revision()));
        }
        let id = Id::unique("preview");
        let has_moved = keyboard_focus(ui, id, "Preview table") && self.keys(ui, &tables, top);
        let is_new = cx.selection.is_new(&mut self.seen_selection);
        let selected = cx.selection.field.map(|field| FieldIndex {
            transaction: TransactionIndex(cx.selection.transaction),
            field,
        });
        let width = self
            .edges
            .values()
            .filter_map(|edges| edges.last())
            .fold(0.0, |widest: f32, end| widest.max(*end))
            + 3.0 * INDENT * f32::from(!self.open.is_empty());
        let mut toggled = None;
        ScrollArea::both().id_salt(top).auto_shrink(false).show_viewport(ui, |ui, viewport| {
            let origin = ui
                .allocate_space(vec2(
                    width.max(viewport.width()),
                    (self.lines.len() + 1) as f32 * LINE_HEIGHT + 8.0,
                ))
                .1
                .min;
            let band = |y: f32| {
                Rect::from_min_size(origin + vec2(0.0, y), vec2(viewport.right(), LINE_HEIGHT))
            };
            if let Some(column) = tables.rows[top]
                .table
                .columns
                .iter()
                .position(|it| is_new && Some(it.field) == selected)
            {
                ui.scroll_to_rect(self.place(band(viewport.top()), top, 0, column), None);
            }
            if let Some((at, column)) = self.current.filter(|_| has_moved) {
                let cell = self.place(
                    band((at + 1) as f32 * LINE_HEIGHT),
                    self.lines[at].table,
                    self.lines[at].depth,
                    column,
                );
                ui.scroll_to_rect(cell.with_min_y(cell.top() - LINE_HEIGHT), None);
            }
            let first = (viewport.top() / LINE_HEIGHT) as usize;
            for at in
                first..self.lines.len().min(first + (viewport.height() / LINE_HEIGHT) as usize + 1)
            {
                toggled = self
                    .line(
                        ui,
                        cx,
                        &tables,
                        band((at + 1) as f32 * LINE_HEIGHT),
                        Some(at),
                        self.lines[at],
                    )
                    .or(toggled);
            }
            ui.painter().rect_filled(band(viewport.top()), 0.0, palette(ui).page);
            self.line(
                ui,
                cx,
                &tables,
                band(viewport.top()),
                None,
                Line { table: top, depth: 0, part: Part::Header },
            );
        });
        toggled.inspect(|row| self.toggle(&tables, top, *row));
    }

    fn toggle(&mut self, tables: &Tables, top: usize, row: (usize, usize)) {
        (!self.open.remove(&row)).then(|| self.open.insert(row));
        self.lay_out(tables, top);
    }

    fn lay_out(&mut self, tables: &Tables, top: usize) {
        self.lines.clear();
        self.add_rows(tables, top, 0..tables.rows[top].links.len().min(PREVIEW_ROWS), 0);
        self.current.take_if(|(at, column)| {
            self.lines
                .get(*at)
                .is_none_or(|line| *column >= tables.rows[line.table].table.columns.len())
        });
    }

    fn add_rows(
        &mut self,
        tables: &Tables,
        table: usize,
        rows: std::ops::Range<usize>,
        depth: usize,
    ) {
        self.edges.entry(table).or_insert_with(|| edges(tables, table));
        for row in rows {
            self.lines.push(Line { table, depth, part: Part::Row(row) });
            for child in tables
                .children(table)
                .filter(|_| self.open.contains(&(table, row)))
                .collect::<Vec<_>>()
            {
                let (under, table, depth) =
                    (tables.under(table, row, child), child.table.index.0, depth + 1);
                if !under.is_empty() {
                    self.lines.extend([Part::Title(under.len()), Part::Header].map(|part| Line {
                        table,
                        depth,
                        part,
                    }));
                    self.add_rows(tables, table, under, depth);
                }
            }
        }
    }

    /// Tells whether the current cell has moved.
    fn keys(&mut self, ui: &Ui, tables: &Tables, top: usize) -> bool {
        let Some(before @ (mut at, mut column)) =
            self.current.or((!self.lines.is_empty()).then_some((0, 0)))
        else {
            return false;
        };
        at = moved_by_keys(ui, at, self.lines.len()).unwrap_or(at);
        let Line { table, part, .. } = self.lines[at];
        column = (column + usize::from(pressed(ui, Key::ArrowRight)))
            .saturating_sub(pressed(ui, Key::ArrowLeft).into())
            .min(tables.rows[table].table.columns.len() - 1);
        self.current = Some((at, column));
        if let Part::Row(row) = part {
            if ui.input(|input| input.events.contains(&Event::Copy)) {
                ui.ctx()
                    .copy_text(tables.rows[table].cell(row, column).unwrap_or_default().to_owned());
            }
            (pressed(ui, Key::Enter) || pressed(ui, Key::Space))
                .then(|| self.toggle(tables, top, (table, row)));
        }
        before != (at, column)
    }

    fn place(&self, band: Rect, table: usize, depth: usize, column: usize) -> Rect {
        let (edges, left) = (&self.edges[&table], band.left() + depth as f32 * INDENT);
        Rect::from_x_y_ranges(left + edges[column]..=left + edges[column + 1], band.y_range())
    }

    /// Gives the row, if it is to be opened or closed.
    fn line(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        tables: &Tables,
        band: Rect,
        at: Option<usize>,
        line: Line,
    ) -> Option<(usize, usize)> {
        let (Line { table, depth, part }, colours) = (line, palette(ui));
        let left = band.left() + depth as f32 * INDENT;
        (depth > 0).then(|| ui.painter().rect_filled(band, 0.0, colours.side));
        if let Part::Title(count) = part {
            paint_text(
                ui,
                band.with_min_x(left + GUTTER + 8.0),
                Align::Min,
                &format!("{} · {}", tables.name(table), counted(count, "row")),
                strong(12.0),
                colours.accent,
            );
            return None;
        }
        let (edges, clip) = (&self.edges[&table], ui.clip_rect());
        let visible = edges.partition_point(|edge| left + edge < clip.left()).saturating_sub(1)
            ..edges.partition_point(|edge| left + edge < clip.right()).min(edges.len() - 1);
        visible.for_each(|column| {
            self.cell(ui, cx, tables, self.place(band, table, depth, column), (at, column), line)
        });
        paint_rule(ui, band.x_range().into(), band.bottom() - 0.5);
        let Part::Row(row) = part else { return None };
        tables.children(table).find(|child| !tables.under(table, row, child).is_empty())?;
        let caret =
            Rect::from_min_size(pos2(left + 6.0, band.top()), vec2(GUTTER - 6.0, LINE_HEIGHT));
        paint_text(
            ui,
            caret,
            Align::Center,
            if self.open.contains(&(table, row)) { icon::DOWN } else { icon::RIGHT },
            SMALL,
            colours.weak,
        );
        area(ui, caret, Id::unique(("preview caret", at)), Role::Button, || {
            format!("Open row {} of {}", row + 1, tables.name(table))
        })
        .clicked()
        .then_some((table, row))
    }

    fn cell(
        &mut self,
        ui: &Ui,
        cx: &mut Context,
        tables: &Tables,
        rect: Rect,
        (at, column): (Option<usize>, usize),
        line: Line,
    ) {
        let (rows, colours, name) =
            (&tables.rows[line.table], palette(ui), tables.column_name(line.table, column));
        let (own, row) = (
            &rows.table.columns[column],
            if let Part::Row(row) = line.part { Some(row) } else { None },
        );
        let (value, misfit) = row
            .map_or((Some(name), None), |row| (rows.cell(row, column), rows.misfit(row, column)));
        let is_selected = Some(own.field)
            == cx.selection.field.map(|field| FieldIndex {
                transaction: TransactionIndex(cx.selection.transaction),
                field,
            });
        (misfit.is_some() || is_selected).then(|| {
            ui.painter().rect_filled(
                rect,
                0.0,
                if misfit.is_some() { colours.bad.ground } else { colours.related },
            )
        });
        let (text, colour) = match value {
            _ if misfit.is_some() => (value.unwrap_or("null"), colours.bad.text),
            None => ("null", colours.faint),
            Some("") => ("\"\"", colours.faint),
            Some(text) => (text, colours.text),
        };
        let align = if own.ty.is_numeric() { Align::Max } else { Align::Min };
        let is_cut = paint_text(
            ui,
            rect.shrink2(vec2(9.0, 0.0)),
            align,
            text,
            if row.is_some() { BODY } else { strong(12.0) },
            colour,
        )
        .1;
        let label = || {
            row.map_or(format!("Column {name}"), |row| {
                format!("{name} in row {}: {}", row + 1, crate::base::words::shortened(text, 200))
            })
        };
        let mut response =
            area(ui, rect, Id::unique(("preview cell", at, column)), Role::Cell, label);
        if let Some(tip) =
            misfit.map(sentence).or(is_cut.then(|| text.chars().take(2000).collect()))
        {
            response = response.on_hover_text(tip);
        }
        if response.clicked() || response.secondary_clicked() {
            self.current = at.map(|at| (at, column));
            ui.memory_mut(|memory| memory.request_focus(Id::unique("preview")));
            (line.depth == 0 && cx.sample.is_current)
                .then(|| cx.selection.set(own.field.transaction.0, Some(own.field.field)));
        }
        (at.is_some() && self.current == at.map(|at| (at, column))).then(|| {
            ui.painter().rect_stroke(
                rect,
                3.0,
                Stroke::new(1.5, colours.accent),
                StrokeKind::Inside,
            )
        });
        response.context_menu(|ui| {
            ui.button("Copy cell")
                .clicked()
                .then(|| ui.ctx().copy_text(value.unwrap_or_default().to_owned()));
            ui.button("Copy row")
                .clicked()
                .then(|| ui.ctx().copy_text(tables.as_text(line.table, row)));
            let all =
                std::iter::once(None).chain((0..rows.links.len().min(PREVIEW_ROWS)).map(Some));
            ui.button("Copy all rows shown").clicked().then(|| {
                ui.ctx().copy_text(all.map(|row| tables.as_text(line.table, row) + "\n").collect())
            });
        });
    }
}

/// Widths by counting characters, since laying out text for thousands of columns is too slow.
fn edges(tables: &Tables, table: usize) -> Vec<f32> {
    let rows = &tables.rows[table];
    let measure = |text: &str| {
        text.chars()
            .take(50)
            .map(|c| {
                if c.len_utf8() > 2 {
                    13.0
                } else if c.is_lowercase() || c.is_ascii_punctuation() || c == ' ' {
                    7.0
                } else {
                    8.6
                }
            })
            .sum::<f32>()
    };
    let width = |column: usize| {
        let values = (0..rows.links.len().min(30))
            .map(|row| measure(rows.cell(row, column).unwrap_or("null")));
        values.fold(measure(tables.column_name(table, column)), f32::max).clamp(36.0, 300.0) + 22.0
    };
    let ends = (0..rows.table.columns.len()).scan(GUTTER, |edge, column| {
        *edge += width(column);
        Some(*edge)
    });
    std::iter::once(GUTTER).chain(ends).collect()
}
