//! Takes what is hidden out of the tables that outputs see. The engine still makes all of it.

use super::transaction::TransactionPlan;
use crate::engine::indexes::PerTable;
use crate::engine::table::{Column, Parent, Table};
use crate::project::{PerTransaction, Placement};

/// A table's rows as they are made.
pub struct RowLayout {
    /// With the hidden fields.
    pub width: usize,
    /// The cell of each column. `None` if those are all cells, in their order.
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
        layouts.0.push(shown_columns(placed, table));
    }
    layouts
}

fn shown_columns(placed: &Placement, table: &mut Table) -> RowLayout {
    let width = table.columns.len();
    let field_of = |it: &Column| &placed[it.field.transaction].transaction.fields[it.field.field];
    let mut columns: Vec<_> = std::mem::take(&mut table.columns).into_iter().enumerate().collect();
    // A hidden table is only ever seen in a preview, which needs a column.
    columns.retain(|(_, column)| !field_of(column).hidden || table.is_hidden);
    if table.repeats {
        columns.sort_by_key(|(_, column)| field_of(column).position.unwrap_or(u32::MAX));
    }
    let shown: Vec<_>;
    (shown, table.columns) = columns.into_iter().unzip();
    RowLayout { width, shown: (shown.len() < width || !shown.is_sorted()).then_some(shown) }
}
