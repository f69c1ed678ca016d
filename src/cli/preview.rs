//! `rowsmith preview`.

use comfy_table::{CellAlignment, Table, presets};

use super::arguments::Subject;
use super::{Done, print};
use crate::base::error::Result;
use crate::base::words::{counted, grouped, shortened};
use crate::drive::{DryRun, FirstRows};
use crate::engine::Plan;

const CELL_WIDTH: usize = 32;

pub fn preview(subject: &Subject, rows: usize, only: Option<&str>) -> Result<Done> {
    let (project, inputs, terminal) = subject.load()?;
    let shown = crate::run::chosen_tables(&Plan::compile(&project)?, only)?;
    let dry_run = terminal.showing("Reading", |control| {
        // A small sample is read to its end, for exact counts.
        let wants_more = |tables: &[std::sync::Arc<FirstRows>]| {
            control.progress().0 < 1 << 20 || shown.iter().any(|it| !tables[it.index].is_full)
        };
        DryRun::take(&project, &inputs, rows, control, |progress| wants_more(progress.tables))
    })?;
    dry_run.missing_entry.clone().map_or(Ok(()), Err)?;
    for table in &shown {
        let (first, total) = (&dry_run.tables[table.index], dry_run.rows[table.index]);
        let count = first.links.len().min(rows);
        let extent = match dry_run.complete {
            true if count as u64 == total => counted(total, "row"),
            true => format!("first {count} of {} rows", grouped(total)),
            false => format!("first {}", counted(count, "row")),
        };
        print(format!("{}: {extent}\n{}\n\n", shortened(&table.name, 100), drawn(first, count)))?;
    }
    let misfit = dry_run.fields.into_iter().flatten().find_map(|field| field.first_misfit);
    misfit
        .filter(|_| project.on_error == crate::project::OnError::Abort)
        .map_or(Ok(Done::Cleanly), Err)
}

/// On a terminal, columns that do not fit side by side go on in another block below.
fn drawn(rows: &FirstRows, count: usize) -> String {
    let cell = |row, column| match (rows.cell(row, column), rows.misfit(row, column)) {
        (text, Some(_)) => format!("! {}", shortened(text.unwrap_or("null"), CELL_WIDTH)),
        (Some(""), _) => "\"\"".to_owned(),
        (text, _) => shortened(text.unwrap_or_default(), CELL_WIDTH),
    };
    let columns = rows.table.columns.iter().enumerate().map(|(at, column)| {
        let cells: Vec<_> = std::iter::once(shortened(&column.name, 2 * CELL_WIDTH))
            .chain((0..count).map(|row| cell(row, at)))
            .collect();
        (cells, column.ty.is_numeric())
    });
    let room = Table::new().width().map_or(usize::MAX, usize::from);
    let (mut blocks, mut used) = (vec![Vec::new()], 1);
    for column in columns {
        let width = 3 + column.0.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        if used > 1 && used + width > room {
            blocks.push(Vec::new());
            used = 1;
        }
        used += width;
        blocks.last_mut().into_iter().for_each(|block| block.push(column.clone()));
    }
    let draw = |block: &Vec<(Vec<String>, bool)>| {
        let mut table = Table::new();
        let line = |at: usize| block.iter().map(move |(cells, _)| &cells[at]);
        table
            .load_style(presets::UTF8_FULL_CONDENSED)
            .set_header(line(0))
            .add_rows((1..=count).map(line));
        table
            .column_iter_mut()
            .zip(block)
            .filter(|(_, (_, is_number))| *is_number)
            .for_each(|(column, _)| column.set_cell_alignment(CellAlignment::Right));
        table.to_string()
    };
    blocks.iter().map(draw).collect::<Vec<_>>().join("\n")
}
