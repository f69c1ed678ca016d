//! Which record of the sample a row of the preview came from.

use super::context::Context;
use crate::drive::FirstRows;
use crate::project::{FieldIndex, TransactionIndex};

/// The first record with an item of this transaction.
pub fn first_record_with(cx: &Context, transaction: TransactionIndex) -> Option<u64> {
    let rows = cx.sample.current()?.tables.iter().find(|it| it.table.transaction == transaction)?;
    record_of(cx, rows, 0)
}

/// The first record in which a value does not fit this field.
pub fn first_record_failing(cx: &Context, field: FieldIndex) -> Option<u64> {
    let mut tables = cx.sample.current()?.tables.iter();
    let (rows, column) = tables.find_map(|rows| Some((rows, rows.column_of(field)?)))?;
    let row = (0..rows.links.len()).find(|row| rows.misfit(*row, column).is_some())?;
    record_of(cx, rows, row)
}

/// From 0. `None` past the preview's rows, and where rows are not numbered as records are.
fn record_of<'a>(cx: &Context<'a>, mut rows: &'a FirstRows, row: usize) -> Option<u64> {
    let dry_run = cx.sample.current()?;
    let mut link = *rows.links.get(row)?;
    while let Some(parent) = rows.table.parent {
        let outer = &dry_run.tables[parent.table];
        if !rows.table.is_child_of(&outer.table) {
            return None;
        }
        link = *outer.links.iter().find(|it| Some(it.id) == link.parent)?;
        rows = outer;
    }
    let findings = dry_run.findings();
    let has_row_for_each = rows.table.transaction == TransactionIndex::FIRST
        && !rows.table.recurs
        && !findings.has_left_out(TransactionIndex::FIRST)
        && findings.rejected_records == 0;
    has_row_for_each.then_some(link.id - 1)
}
