//! What a database has already, and how its names are matched.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::connection::{DeclaredColumn, ForeignKey, SqlConnection};
use super::dialect::SqlDialect;
use crate::base::error::{Error, Result};

/// One schema, as it was when the run began.
pub struct Catalog {
    pub dialect: &'static dyn SqlDialect,
    pub schema: Option<String>,
    pub tables: Vec<String>,
    /// Each leads to a name as `tables` spells it, if that table exists.
    pub foreign_keys: Vec<ForeignKey>,
    /// An entry for each of `tables`. It is filled when it is first asked for, since a schema may
    /// have thousands that the run never looks at.
    columns: HashMap<String, OnceLock<Vec<DeclaredColumn>>>,
}

impl Catalog {
    pub fn read(connection: &mut dyn SqlConnection) -> Result<Catalog> {
        let tables = connection.tables()?;
        let mut foreign_keys = connection.foreign_keys()?;
        // A database may keep the name as the statement spelled it.
        for key in &mut foreign_keys {
            key.to = resolved(&key.to, tables.iter())?;
        }
        Ok(Catalog {
            dialect: connection.dialect(),
            schema: connection.schema().map(str::to_owned),
            columns: tables.iter().map(|table| (table.clone(), OnceLock::new())).collect(),
            tables,
            foreign_keys,
        })
    }

    pub fn has(&self, table: &str) -> bool {
        self.columns.contains_key(table)
    }

    pub fn reference(&self, table: &str) -> String {
        self.dialect.reference(self.schema.as_deref(), table)
    }

    /// None if there is no such table. The first call for a table must come before it is altered.
    pub fn columns(
        &self,
        connection: &mut dyn SqlConnection,
        table: &str,
    ) -> Result<&[DeclaredColumn]> {
        let Some(known) = self.columns.get(table) else { return Ok(&[]) };
        if let Some(columns) = known.get() {
            return Ok(columns);
        }
        let columns = connection.columns(table)?;
        Ok(known.get_or_init(|| columns))
    }

    pub fn has_column(
        &self,
        connection: &mut dyn SqlConnection,
        table: &str,
        name: &str,
    ) -> Result<bool> {
        Ok(self.columns(connection, table)?.iter().any(|column| column.name == name))
    }

    pub fn has_rows(&self, connection: &mut dyn SqlConnection, table: &str) -> Result<bool> {
        Ok(self.has(table) && connection.has_rows(&self.reference(table))?)
    }

    /// The table that a foreign key on this column leads to.
    pub fn linked_table(&self, table: &str, column: &str) -> Option<&str> {
        let is_on_column =
            |key: &&ForeignKey| key.table.as_deref() == Some(table) && key.column == column;
        self.foreign_keys.iter().find(is_on_column).map(|key| &key.to[..])
    }

    /// The tables that have a foreign key on `column` to `parent`.
    pub fn children(&self, parent: &str, column: &str) -> Vec<&String> {
        let keys = self.foreign_keys.iter().filter(|key| key.to == parent && key.column == column);
        keys.filter_map(|key| key.table.as_ref()).collect()
    }
}

/// The one rule for the names of tables and of columns: `name` itself if that exists, or else the
/// name that differs from it only in case, or else `name` as a new one.
pub fn resolved<'a>(
    name: &str,
    existing: impl Iterator<Item = &'a String> + Clone,
) -> Result<String> {
    if existing.clone().any(|known| known == name) {
        return Ok(name.to_owned());
    }
    let lower_case = name.to_lowercase();
    let alike: Vec<_> = existing.filter(|known| known.to_lowercase() == lower_case).collect();
    match alike[..] {
        [] => Ok(name.to_owned()),
        [only] => Ok(only.clone()),
        [one, other, ..] => {
            Err(Error::new(format!("`{name}` could be the database's `{one}` or its `{other}`"))
                .with_help("spell it in the project as the database does"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_exactly_or_in_one_way_only() {
        let existing = ["Orders", "id", "ID"].map(str::to_owned);
        let cases =
            [("orders", Some("Orders")), ("ID", Some("ID")), ("new", Some("new")), ("Id", None)];
        for (name, expected) in cases {
            assert_eq!(resolved(name, existing.iter()).ok().as_deref(), expected, "{name}");
        }
    }
}
