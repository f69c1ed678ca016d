//! What a database has already, and how its names are matched.

use super::table::Dialect;
use crate::base::error::{Error, Result};

pub trait Database {
    const DIALECT: Dialect;

    /// Gives the number of rows that the statement changed.
    fn execute(&mut self, sql: &str) -> Result<u64>;

    /// Like `execute`, with a text for each of `$1`, `$2` and so on.
    fn execute_with(&mut self, sql: &str, texts: &[&str]) -> Result<()>;

    fn number(&mut self, query: &str) -> Result<i64>;

    /// The first column of each row.
    fn texts(&mut self, query: &str) -> Result<Vec<String>>;

    fn tables(&mut self, schema: Option<&str>) -> Result<Vec<String>>;

    /// The name and type of each column.
    fn columns(&mut self, schema: Option<&str>, table: &str) -> Result<Vec<(String, String)>>;

    /// Those that lead to a table of the schema.
    fn foreign_keys(&mut self, schema: Option<&str>) -> Result<Vec<ForeignKey>>;

    fn may_create_tables(&mut self, schema: Option<&str>) -> Result<bool>;

    fn has_rows(&mut self, reference: &str) -> Result<bool> {
        Ok(self
            .number(&format!("SELECT count(*) FROM (SELECT 1 FROM {reference} LIMIT 1) AS one"))?
            > 0)
    }
}

pub struct ForeignKey {
    /// The table that has it, quoted and with its schema.
    pub from: String,
    /// That table's name, if it is in the same schema.
    pub table: Option<String>,
    /// Its first column.
    pub column: String,
    /// The name of the table that it leads to.
    pub to: String,
}

/// One schema, as it was when the run began.
pub struct Catalog {
    pub dialect: Dialect,
    pub schema: Option<String>,
    pub tables: Vec<String>,
    pub foreign_keys: Vec<ForeignKey>,
}

impl Catalog {
    pub fn read<D: Database>(database: &mut D, schema: Option<&str>) -> Result<Catalog> {
        let tables = database.tables(schema)?;
        let mut foreign_keys = database.foreign_keys(schema)?;
        // SQLite keeps the name as the statement spelled it.
        for key in &mut foreign_keys {
            key.to = resolved(&key.to, tables.iter())?;
        }
        Ok(Catalog { dialect: D::DIALECT, schema: schema.map(str::to_owned), tables, foreign_keys })
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|known| known == table)
    }

    pub fn reference(&self, table: &str) -> String {
        self.dialect.reference(self.schema.as_deref(), table)
    }

    /// None if there is no such table.
    pub fn columns(
        &self,
        database: &mut impl Database,
        table: &str,
    ) -> Result<Vec<(String, String)>> {
        if self.has(table) {
            database.columns(self.schema.as_deref(), table)
        } else {
            Ok(Vec::new())
        }
    }

    pub fn has_rows(&self, database: &mut impl Database, table: &str) -> Result<bool> {
        Ok(self.has(table) && database.has_rows(&self.reference(table))?)
    }

    /// The table that a foreign key on this column leads to.
    pub fn linked_table(&self, table: &str, column: &str) -> Option<&str> {
        let is_own =
            |key: &&ForeignKey| key.table.as_deref() == Some(table) && key.column == column;
        self.foreign_keys.iter().find(is_own).map(|key| &key.to[..])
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
    let mut alike = existing.filter(|known| known.to_lowercase() == lower_case);
    match (alike.next(), alike.next()) {
        (Some(one), Some(other)) => {
            Err(Error::new(format!("`{name}` could be the database's `{one}` or its `{other}`"))
                .with_help("spell it in the project as the database does"))
        }
        (only, _) => Ok(only.map_or(name, String::as_str).to_owned()),
    }
}
