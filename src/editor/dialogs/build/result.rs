//! The first rows of the table that is being built.

use std::sync::Arc;

use eframe::egui::{self, Align, Rect, Role, ScrollArea, Ui, vec2};

use crate::base::error::{Error, Result};
use crate::changes;
use crate::drive::{DryRun, FirstRows};
use crate::editor::task::Task;
use crate::editor::theme::{font, palette, size};
use crate::editor::widgets::{Pen, area, paint_rule, sentence};
use crate::project::{Project, TransactionId};
use crate::source::Inputs;

const ROWS: usize = 5;
const LEAST_COLUMN_WIDTH: f32 = 120.0;
const SCROLL_BAR_HEIGHT: f32 = 12.0;

#[derive(Default)]
pub struct BuiltRows {
    task: Option<Task<Arc<FirstRows>>>,
    /// They stay while the next are under way, so that they do not flicker.
    rows: Option<Result<Arc<FirstRows>>>,
}

impl BuiltRows {
    pub fn start(
        &mut self,
        egui: &egui::Context,
        project: Project,
        table: TransactionId,
        inputs: Arc<Inputs>,
    ) {
        self.task = Some(Task::spawn(egui, move |control, _| {
            let own = project.index_of(table).expect("it was just built");
            let shown = changes::set_hidden(project.find(table).expect("it is there"), false);
            let is_own = |rows: &&Arc<FirstRows>| {
                let mut columns = rows.table.columns.iter();
                rows.table.transaction == own || columns.any(|it| it.field.transaction == own)
            };
            let dry_run =
                DryRun::take(&project.edited(&shown), &inputs, ROWS, control, |so_far| {
                    !so_far.tables.iter().find(is_own).is_some_and(|rows| rows.is_full)
                })?;
            let rows = dry_run.tables.iter().find(is_own).cloned();
            rows.ok_or_else(|| Error::new("it has no column that is shown"))
        }));
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }

    pub fn column_count(&self) -> usize {
        self.rows.iter().flatten().map(|rows| rows.table.columns.len()).sum()
    }

    /// Shows `refusal` in their place. It is only a hint while `is_empty`.
    pub fn ui(&mut self, ui: &mut Ui, refusal: Option<&Error>, is_empty: bool) {
        if let Some(rows) = Task::poll(&mut self.task) {
            self.rows = Some(rows);
        }
        let height = (ROWS + 1) as f32 * size::DENSE_ROW + SCROLL_BAR_HEIGHT;
        let room = vec2(ui.available_width(), height);
        let shown = match (refusal, &self.rows) {
            (Some(error), _) | (None, Some(Err(error))) => Err(sentence(error.message())),
            (None, Some(Ok(rows))) => Ok(rows),
            (None, None) => Err(String::new()),
        };
        match shown {
            Ok(rows) => {
                ScrollArea::horizontal().show(ui, |ui| table(ui, rows, room));
            }
            Err(text) => {
                let (id, rect) = ui.allocate_space(room);
                let colour = if is_empty { palette(ui).weak } else { palette(ui).bad.text };
                paint_rule(ui, rect.x_range().into(), rect.top());
                Pen::new(font::BODY, colour).aligned(Align::Center).write(ui, rect, &text);
                area(ui, rect, id, Role::Label, || text.clone());
            }
        }
    }
}

fn table(ui: &mut Ui, rows: &FirstRows, room: egui::Vec2) {
    let (columns, colours) = (&rows.table.columns, palette(ui));
    let width = (room.x / columns.len() as f32).floor().max(LEAST_COLUMN_WIDTH);
    let (id, whole) = ui.allocate_space(vec2(width * columns.len() as f32, room.y));
    let row_count = rows.links.len().min(ROWS);
    for line in 0..=row_count + 1 {
        paint_rule(ui, whole.x_range().into(), whole.top() + line as f32 * size::DENSE_ROW);
    }
    for (number, column) in columns.iter().enumerate() {
        let cell = |line: usize| {
            let corner = whole.min + vec2(number as f32 * width, line as f32 * size::DENSE_ROW);
            Rect::from_min_size(corner, vec2(width, size::DENSE_ROW))
                .shrink2(vec2(size::PADDING, 0.0))
        };
        if !ui.is_rect_visible(cell(0)) {
            continue;
        }
        let align = if column.ty.is_numeric() { Align::Max } else { Align::Min };
        let pen = |font, colour| Pen::new(font, colour).aligned(align);
        pen(font::column_heading(), colours.text).write_name(ui, cell(0), &column.name);
        let first = if row_count > 0 { rows.cell(0, number) } else { None };
        let name = || format!("Built {}: {}", column.name, first.unwrap_or("null"));
        area(ui, cell(0), id.with(number), Role::ColumnHeader, name);
        for row in 0..row_count {
            match rows.cell(row, number) {
                Some(text) => pen(font::BODY, colours.text).write(ui, cell(row + 1), text),
                None => pen(font::BODY, colours.faint).write(ui, cell(row + 1), "null"),
            };
        }
    }
}
