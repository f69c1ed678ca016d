//! Merging by Key: rows are staged, and each record then replaces its earlier self and all its children.

use super::catalog::{Catalog, Database};
use super::table::SqlTable;
use crate::base::error::{Error, Result};
use crate::output::Committed;
use crate::output::job::JobTable;
use crate::path::Meta;

/// The staged column that tells which item a row came from.
pub const RECORD: &str = "\"rowsmith record\"";

pub fn staged(at: usize) -> String {
    format!("\"rowsmith staged {at}\"")
}

pub fn check(tables: &[SqlTable]) -> Result<()> {
    for own in tables {
        let table = &own.table;
        let is_tree_without_links =
            table.recurs && table.column_of(Meta::Id).and(table.column_of(Meta::Above)).is_none();
        let (cause, help) = match own.parent {
            None if table.keys().is_empty() && !table.is_loose => (
                "has no Key",
                "in a project, mark the fields that identify a record as Key, or delete the transaction",
            ),
            None if is_tree_without_links => {
                ("is a tree without links", "give it fields for `#id` and `#above`")
            }
            Some(_) if own.link(tables).is_none() => (
                "is not linked to its parent",
                "give it a field for `#parent`, and its parent one for `#id`",
            ),
            _ => continue,
        };
        return Err(
            Error::new(format!("`{}` {cause}, so it cannot be merged", table.name)).with_help(help)
        );
    }
    Ok(())
}

/// Makes empty temporary tables with the target's own column types.
pub fn stage(database: &mut impl Database, tables: &[SqlTable]) -> Result<()> {
    tables.iter().enumerate().try_for_each(|(at, table)| {
        let columns = table.list(0..table.columns.len());
        let sql = format!("CREATE TEMPORARY TABLE {} AS SELECT {columns}, CAST(0 AS BIGINT) AS {RECORD} FROM {} LIMIT 0", staged(at), table.reference);
        database.execute(&sql).map(drop)
    })
}

pub struct Merging<'a> {
    pub tables: &'a [SqlTable],
    /// The job's tables that this run has no rows for. Their old rows go with their parents too.
    pub absent: &'a [JobTable],
    pub catalog: &'a Catalog,
}

/// Which copy of the tables a statement is about.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Staged,
    Target,
}

impl Merging<'_> {
    /// `implied_ids` has each table's column for `#id`, where the staged rows have none.
    pub fn apply(
        &self,
        database: &mut impl Database,
        implied_ids: &[Option<String>],
    ) -> Result<Committed> {
        let mut committed = Committed::default();
        for (at, own) in self.tables.iter().enumerate() {
            if own.parent.is_none() && !own.table.keys().is_empty() {
                self.make_room(database, at, &mut committed)?;
            }
        }
        for (at, table) in self.tables.iter().enumerate() {
            let columns = table.list(0..table.columns.len());
            let (into, from) = match &implied_ids[at] {
                Some(id) => (
                    format!("{columns}, {}", self.catalog.dialect.quote(id)),
                    format!("{columns}, {RECORD}"),
                ),
                None => (columns.clone(), columns),
            };
            database.execute(&format!(
                "INSERT INTO {} ({into}) SELECT {from} FROM {}",
                table.reference,
                staged(at)
            ))?;
        }
        Ok(committed)
    }

    /// Deletes each record, staged or loaded, whose Key a later staged record has.
    fn make_room(
        &self,
        database: &mut impl Database,
        at: usize,
        committed: &mut Committed,
    ) -> Result<()> {
        let own = &self.tables[at];
        let (stage, keys) = (staged(at), own.list(own.table.keys()));
        database.execute(&format!("ANALYZE {stage}"))?;
        // In a tree, the records are the rows at the top.
        let is_record = own
            .table
            .column_of(Meta::Above)
            .map_or("1 = 1".to_owned(), |above| format!("{} IS NULL", own.column(above)));
        let with_last = format!(
            "SELECT {RECORD}, max({RECORD}) OVER (PARTITION BY {keys}) AS last FROM {stage} WHERE {is_record}"
        );
        let is_superseded = format!(
            "{RECORD} IN (SELECT {RECORD} FROM ({with_last}) AS ranked WHERE {RECORD} < last)"
        );
        let repeated = database.number(&format!(
            "SELECT count(DISTINCT {RECORD}) FROM {stage} WHERE {is_superseded}"
        ))?;
        if repeated > 0 {
            committed.repeated_keys += repeated as u64;
            committed.rows_dropped.extend(self.delete(
                database,
                at,
                Side::Staged,
                &is_superseded,
            )?);
        }
        let comes_again =
            format!("{is_record} AND ({keys}) IN (SELECT {keys} FROM {stage} WHERE {is_record})");
        self.delete(database, at, Side::Target, &comes_again)?;
        Ok(())
    }

    /// Deletes the rows that meet `condition` with everything under them. Gives each table's index
    /// with the number of its rows that went.
    fn delete(
        &self,
        database: &mut impl Database,
        at: usize,
        side: Side,
        condition: &str,
    ) -> Result<Vec<(usize, u64)>> {
        let own = &self.tables[at];
        let table = if side == Side::Staged { staged(at) } else { own.reference.clone() };
        let mut condition = condition.to_owned();
        if let (Some(id), Some(above), None) =
            (own.table.column_of(Meta::Id), own.table.column_of(Meta::Above), own.parent)
        {
            let (id, above, found) = (own.column(id), own.column(above), "\"rowsmith tree\"");
            let below = format!(
                "SELECT below.{id} FROM {table} AS below JOIN {found} ON below.{above} = {found}.id"
            );
            condition = format!(
                "{id} IN (WITH RECURSIVE {found} (id) AS (SELECT {id} FROM {table} WHERE {condition} UNION {below}) SELECT id FROM {found})"
            );
        }
        let mut deleted = Vec::new();
        for (inner, child) in
            self.tables.iter().enumerate().filter(|(_, child)| child.parent == Some(at))
        {
            let Some((link, id)) = child.link(self.tables) else { continue };
            let is_under = under(&child.column(link), &own.column(id), &table, &condition);
            deleted.extend(self.delete(database, inner, side, &is_under)?);
        }
        if side == Side::Target {
            self.delete_absent_children(database, &own.name, &condition)?;
        }
        deleted.push((
            own.table.index,
            database.execute(&format!("DELETE FROM {table} WHERE {condition}"))?,
        ));
        Ok(deleted)
    }

    fn delete_absent_children(
        &self,
        database: &mut impl Database,
        parent: &str,
        condition: &str,
    ) -> Result<()> {
        let dialect = self.catalog.dialect;
        for child in self.absent.iter().filter(|child| child.parent.as_deref() == Some(parent)) {
            let Some((link, id)) = &child.link else { continue };
            let is_under = under(
                &dialect.quote(link),
                &dialect.quote(id),
                &self.catalog.reference(parent),
                condition,
            );
            self.delete_absent_children(database, &child.name, &is_under)?;
            database.execute(&format!(
                "DELETE FROM {} WHERE {is_under}",
                self.catalog.reference(&child.name)
            ))?;
        }
        Ok(())
    }
}

/// The condition on a child's rows whose parent meets `condition`. The id names its table, or SQL
/// would look for a missing one in the child.
fn under(link: &str, id: &str, parent: &str, condition: &str) -> String {
    format!("{link} IN (SELECT {parent}.{id} FROM {parent} WHERE {condition})")
}
