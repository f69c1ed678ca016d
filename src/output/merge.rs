//! Merging by Key: rows are staged, and each record then replaces its earlier self and all its children.

use super::Committed;
use super::ddl::SqlTable;
use super::load::Database;
use crate::error::{Error, Result};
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
            None if table.keys().is_empty() && !table.is_loose => {
                ("has no Key", "mark the fields that identify a record as Key")
            }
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

pub fn apply(database: &mut impl Database, tables: &[SqlTable]) -> Result<Committed> {
    let mut committed = Committed::default();
    for (at, own) in tables
        .iter()
        .enumerate()
        .filter(|(_, it)| it.parent.is_none() && !it.table.keys().is_empty())
    {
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
            committed.rows_dropped.extend(delete_records(
                database,
                tables,
                at,
                &staged,
                &is_superseded,
            )?);
        }
        let comes_again =
            format!("{is_record} AND ({keys}) IN (SELECT {keys} FROM {stage} WHERE {is_record})");
        delete_records(database, tables, at, &|at| tables[at].reference.clone(), &comes_again)?;
    }
    for (at, table) in tables.iter().enumerate() {
        let columns = table.list(0..table.columns.len());
        database.execute(&format!(
            "INSERT INTO {} ({columns}) SELECT {columns} FROM {}",
            table.reference,
            staged(at)
        ))?;
    }
    Ok(committed)
}

/// Deletes the records that meet `condition` with everything under them, in the tables that `name` gives.
fn delete_records(
    database: &mut impl Database,
    tables: &[SqlTable],
    at: usize,
    name: &dyn Fn(usize) -> String,
    condition: &str,
) -> Result<Vec<(usize, u64)>> {
    let (own, table) = (&tables[at], name(at));
    let tree = own
        .table
        .column_of(Meta::Id)
        .zip(own.table.column_of(Meta::Above))
        .filter(|_| own.parent.is_none());
    let condition = tree.map_or(condition.to_owned(), |(id, above)| {
        let (id, above, found) = (own.column(id), own.column(above), "\"rowsmith tree\"");
        let below = format!("SELECT below.{id} FROM {table} AS below JOIN {found} ON below.{above} = {found}.id");
        format!("{id} IN (WITH RECURSIVE {found} (id) AS (SELECT {id} FROM {table} WHERE {condition} UNION {below}) SELECT id FROM {found})")
    });
    let mut deleted = Vec::new();
    for (inner, child) in tables.iter().enumerate().filter(|(_, child)| child.parent == Some(at)) {
        let Some((link, id)) = child.link(tables) else { continue };
        let is_under = format!(
            "{} IN (SELECT {} FROM {table} WHERE {condition})",
            child.column(link),
            own.column(id)
        );
        deleted.extend(delete_records(database, tables, inner, name, &is_under)?);
    }
    deleted.push((
        own.table.index,
        database.execute(&format!("DELETE FROM {table} WHERE {condition}"))?,
    ));
    Ok(deleted)
}
