//! `rowsmith preview`.

use std::borrow::Cow;

use comfy_table::{CellAlignment, Table, presets};

use super::arguments::Subject;
use super::{Done, print, terminal};
use crate::base::error::Result;
use crate::base::words::{counted, grouped, shortened};
use crate::drive::{DryRun, FirstRows};
use crate::run::Prepared;

const CELL_WIDTH: usize = 32;
/// What a column takes beside its text.
const BORDER_WIDTH: usize = 3;
/// A sample of up to this size is read to its end, for exact counts.
const SMALL_SAMPLE_BYTES: u64 = 1 << 20;

pub fn preview(subject: &Subject, rows: usize, only: Option<&str>) -> Result<Done> {
    let (project, inputs, terminal) = subject.load()?;
    let (prepared, preview) = terminal.showing("Reading", |control| {
        let mut prepared = Prepared::new(Cow::Borrowed(&project), only, &inputs, control)?;
        let shown: Vec<_> = prepared.tables.iter().map(|table| table.index).collect();
        let secrets = &subject.common.secrets;
        let preview = prepared.preview(&inputs, rows, secrets, control, |progress| {
            control.progress().0 < SMALL_SAMPLE_BYTES
                || shown.iter().any(|table| !progress.tables[*table].is_full)
        })?;
        Result::<_>::Ok((prepared, preview))
    })?;
    let outcome = prepared.outcome_of(&preview);
    // Tables without rows would only distract from that error.
    if outcome.is_ok() || preview.missing_entry.is_none() {
        for table in &prepared.tables {
            print(described(&preview, &preview.tables[table.index], rows))?;
        }
    }
    let report = outcome?;
    if !report.needs_a_look() {
        return Ok(Done::Cleanly);
    }
    for line in report.remarks() {
        terminal::say(&line);
    }
    Ok(Done::NeedsALook)
}

fn described(preview: &DryRun, first: &FirstRows, most_rows: usize) -> String {
    let (shown, total) = (first.links.len().min(most_rows), preview.totals.rows[first.table.index]);
    let extent = if !preview.complete {
        format!("first {}", counted(shown, "row"))
    } else if shown as u64 == total {
        counted(total, "row")
    } else {
        format!("first {shown} of {} rows", grouped(total))
    };
    format!("{}: {extent}\n{}\n\n", shortened(&first.table.name, 100), drawn(first, shown))
}

struct DrawnColumn {
    /// The name, and then a text for each row.
    texts: Vec<String>,
    is_number: bool,
}

/// On a terminal, columns that do not fit side by side go on in another block below.
fn drawn(rows: &FirstRows, count: usize) -> String {
    let room = Table::new().width().map_or(usize::MAX, usize::from);
    let (mut blocks, mut block, mut used) = (Vec::new(), Vec::new(), 1);
    for (index, column) in rows.table.columns.iter().enumerate() {
        let mut texts = vec![shortened(&column.name, 2 * CELL_WIDTH)];
        texts.extend((0..count).map(|row| cell_text(rows, row, index)));
        let width = BORDER_WIDTH + texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        if !block.is_empty() && used + width > room {
            blocks.push(drawn_block(&std::mem::take(&mut block)));
            used = 1;
        }
        used += width;
        block.push(DrawnColumn { texts, is_number: column.ty.is_numeric() });
    }
    blocks.push(drawn_block(&block));
    blocks.join("\n")
}

fn cell_text(rows: &FirstRows, row: usize, column: usize) -> String {
    let text = rows.cell(row, column);
    if rows.misfit(row, column).is_some() {
        return format!("! {}", shortened(text.unwrap_or("null"), CELL_WIDTH));
    }
    match text {
        None => String::new(),
        Some("") => "\"\"".to_owned(),
        Some(text) => shortened(text, CELL_WIDTH),
    }
}

fn drawn_block(columns: &[DrawnColumn]) -> String {
    let line = |line: usize| columns.iter().map(move |column| &column.texts[line]);
    let mut table = Table::new();
    table.load_style(presets::UTF8_FULL_CONDENSED).set_header(line(0));
    table.add_rows((1..columns[0].texts.len()).map(line));
    for (drawn, column) in table.column_iter_mut().zip(columns) {
        if column.is_number {
            drawn.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.to_string()
}
