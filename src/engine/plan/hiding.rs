//! Takes what is hidden out of the tables that outputs see. The engine still makes all of it.

use super::transaction::TransactionPlan;
use crate::engine::indexes::PerTable;
use crate::engine::table::{Parent, Table};
use crate::project::{PerTransaction, Placement};

/// A table's rows as they are made.
pub struct RowLayout {
    /// With the hidden fields.
    pub width: usize,
    /// Which of those cells have a column. `None` if all do.
    pub shown: Option<Vec<usize>>,
}

/// Hidden tables go last, so that the others have the indexes that they would have alone.
pub fn hide(
    placed: &Placement,
    tables: &mut PerTable<Table>,
    transactions: &mut PerTransaction<TransactionPlan>,
) -> PerTable<RowLayout> {
    tables.sort_by_key(|table| table.is_hidden);
    let mut new_indexes = tables.map(|table| table.index);
    for (index, table) in tables.indexed() {
        new_indexes[table.index] = index;
    }
    for transaction in transactions.iter_mut() {
        transaction.table = new_indexes[transaction.table];
    }
    let mut layouts = PerTable::default();
    for table in tables.iter_mut() {
        table.index = new_indexes[table.index];
        let is_hidden =
            |parent: &mut Parent| !table.is_hidden && placed.is_hidden(parent.transaction);
        if let Some(parent) = table.parent.take_if(is_hidden) {
            table.is_cut_off =
                placed.lineage(parent.transaction).any(|outer| !placed.is_hidden(outer));
        }
        if let Some(parent) = &mut table.parent {
            parent.table = new_indexes[parent.table];
        }
        layouts.0.push(without_hidden_columns(placed, table));
    }
    layouts
}

fn without_hidden_columns(placed: &Placement, table: &mut Table) -> RowLayout {
    let width = table.columns.len();
    let mut shown = Vec::new();
    for (cell, column) in std::mem::take(&mut table.columns).into_iter().enumerate() {
        let field = &placed[column.field.transaction].transaction.fields[column.field.field];
        // A hidden table is only ever seen in a preview, which needs a column.
        if !field.hidden || table.is_hidden {
            shown.push(cell);
            table.columns.push(column);
        }
    }
    RowLayout { width, shown: (shown.len() < width).then_some(shown) }
}
