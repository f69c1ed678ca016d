//! A dry run's first rows, as the preview names, nests and copies them.

use std::ops::Range;
use std::sync::Arc;

use crate::drive::FirstRows;
use crate::editor::context::Context;
use crate::editor::problems::selected_field;
use crate::editor::sample::{PREVIEW_ROWS, Tried};
use crate::engine::{Column, PerTable, TableIndex};
use crate::output::line_to_paste;
use crate::project::{FieldId, FieldIndex, Placement, Project};
use foldhash::HashMap;

pub struct PreviewTables<'a> {
    pub rows: &'a PerTable<Arc<FirstRows>>,
    /// The selected transaction's table.
    pub top: TableIndex,
    pub tried: &'a Tried,
    /// How many rows of a table are shown at most.
    pub most_rows: usize,
    /// The project's transactions, if they differ from the dry run's in no more than their names.
    renamed: Option<&'a Placement<'a>>,
    /// The dry run's own project, if that has what `on_new_field: Add` gives the open one.
    grown: Option<&'a Project>,
}

/// What takes the place of a dry run's first rows, once the user has scrolled past those.
pub struct MoreRows {
    pub tables: PerTable<Arc<FirstRows>>,
    pub most: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowIndex {
    pub table: TableIndex,
    pub row: usize,
}

impl<'a> PreviewTables<'a> {
    /// `None` until a dry run has the selected transaction.
    pub fn of_selection(cx: &Context<'a>) -> Option<PreviewTables<'a>> {
        let grown = cx.sample.with_additions();
        let tried = grown.or(cx.sample.tried.as_deref())?;
        let dry_run = &tried.dry_run;
        let grown = grown.map(|tried| &*tried.project);
        let selected = match grown {
            Some(project) => project.index_of(cx.selected().id)?,
            None => cx.selection.transaction,
        };
        let mut tables = dry_run.tables.iter().map(|rows| &rows.table);
        let top = tables.find(|table| {
            table.transaction == selected
                || table.columns.iter().any(|column| column.field.transaction == selected)
        })?;
        let renamed = (cx.sample.is_current && grown.is_none()).then_some(cx.placed);
        let (rows, most_rows) = (&dry_run.tables, PREVIEW_ROWS);
        Some(PreviewTables { rows, top: top.index, tried, most_rows, renamed, grown })
    }

    pub fn with(self, more: Option<&'a MoreRows>) -> PreviewTables<'a> {
        match more {
            Some(more) => PreviewTables { rows: &more.tables, most_rows: more.most, ..self },
            None => self,
        }
    }

    /// Of a column of the top table. It holds while the rows are those of an earlier project.
    pub fn field_id(&self, cx: &Context, column: usize) -> FieldId {
        let index = self.rows[self.top].table.columns[column].field;
        let owner = match self.renamed {
            Some(_) => cx.placed[index.transaction].transaction,
            None => self.tried.project.at(index.transaction).expect("the rows are of that project"),
        };
        owner.fields[index.field].id
    }

    /// The open project's fields that are columns of the top table, in their order.
    pub fn own_columns(&self, cx: &Context) -> Vec<FieldIndex> {
        let mut indexes = HashMap::default();
        for (transaction, placed) in cx.placed.indexed() {
            for (field, own) in placed.transaction.fields.iter().enumerate() {
                indexes.insert(own.id, FieldIndex { transaction, field });
            }
        }
        let columns = 0..self.column_count(self.top);
        columns.filter_map(|column| indexes.get(&self.field_id(cx, column)).copied()).collect()
    }

    /// The open project's field that fills this column, unless a run adds it.
    pub fn field_of(&self, cx: &Context, column: &Column) -> Option<FieldIndex> {
        let Some(grown) = self.grown else { return Some(column.field) };
        let owner = grown.at(column.field.transaction)?;
        let transaction = cx.project.index_of(owner.id)?;
        let field =
            cx.placed[transaction].transaction.number_of(owner.fields[column.field.field].id)?;
        Some(FieldIndex { transaction, field })
    }

    /// The selected field, as the dry run knows it.
    pub fn selected_field(&self, cx: &Context) -> Option<FieldIndex> {
        let field = cx.selection.field?;
        let Some(grown) = self.grown else { return Some(selected_field(cx, field)) };
        let transaction = grown.index_of(cx.selected().id)?;
        let field = grown.at(transaction)?.number_of(cx.selected().fields[field].id)?;
        Some(FieldIndex { transaction, field })
    }

    pub fn name(&self, table: TableIndex) -> &'a str {
        let table = &self.rows[table].table;
        match self.renamed {
            Some(placed) => &placed[table.transaction].transaction.name,
            None => &table.name,
        }
    }

    pub fn column_name(&self, table: TableIndex, column: usize) -> &'a str {
        let column = &self.rows[table].table.columns[column];
        let field = column.field;
        match self.renamed {
            Some(placed) => &placed[field.transaction].transaction.fields[field.field].name,
            None => &column.name,
        }
    }

    pub fn column_count(&self, table: TableIndex) -> usize {
        self.rows[table].table.columns.len()
    }

    /// How many rows it shows as a table of its own. It may keep more, to show under its parents.
    pub fn row_count(&self, table: TableIndex) -> usize {
        self.rows[table].links.len().min(self.most_rows)
    }

    /// Each child table that has rows under `parent`, with those rows.
    pub fn rows_under(&self, parent: RowIndex) -> impl Iterator<Item = (TableIndex, Range<usize>)> {
        let parents = &self.rows[parent.table];
        let id = Some(parents.links[parent.row].id);
        let children = self.rows.iter().filter(|child| child.table.is_child_of(&parents.table));
        children.filter_map(move |child| {
            let start = child.links.partition_point(|link| link.parent < id);
            let end = child.links.partition_point(|link| link.parent <= id);
            (start < end).then_some((child.table.index, start..end))
        })
    }

    pub fn header_to_paste(&self, table: TableIndex, columns: Range<usize>) -> String {
        let names: Vec<_> = columns.map(|column| Some(self.column_name(table, column))).collect();
        line_to_paste(&names, |_| true)
    }

    pub fn row_to_paste(&self, index: RowIndex, columns: Range<usize>) -> String {
        let rows = &self.rows[index.table];
        let cells: Vec<_> = columns.clone().map(|column| rows.cell(index.row, column)).collect();
        line_to_paste(&cells, |cell| !rows.table.columns[columns.start + cell].ty.is_numeric())
    }
}
