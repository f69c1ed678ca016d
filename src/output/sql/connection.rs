//! What the loader asks of an open database.

use super::dialect::SqlDialect;
use crate::base::error::Result;
use crate::engine::{Batch, Column, Table, TableRows};
use crate::output::Committing;
use crate::output::publish::staging::Doubt;

/// It is in one transaction from the start, with no other run at work in its schema. Dropping it
/// undoes all that it did.
pub trait SqlConnection {
    fn dialect(&self) -> &'static dyn SqlDialect;

    /// The one that the run loads, where the database has schemas.
    fn schema(&self) -> Option<&str>;

    /// Gives the number of rows that the statement changed.
    fn execute(&mut self, sql: &str) -> Result<u64>;

    /// Runs a statement that has the dialect's `parameter` in it, with `text` for that.
    fn execute_with(&mut self, sql: &str, text: &str) -> Result<()>;

    /// The answer to a query for one 64-bit integer.
    fn number(&mut self, query: &str) -> Result<i64>;

    /// The first column of each row.
    fn texts(&mut self, query: &str) -> Result<Vec<String>>;

    /// Those of the schema, with its views.
    fn tables(&mut self) -> Result<Vec<String>>;

    /// `table` is one of `tables`.
    fn columns(&mut self, table: &str) -> Result<Vec<DeclaredColumn>>;

    /// Those that lead to a table of the schema.
    fn foreign_keys(&mut self) -> Result<Vec<ForeignKey>>;

    fn may_create_tables(&mut self) -> Result<bool>;

    /// What the names of the next table's indexes need at their end, so as not to be taken.
    fn index_suffix(&mut self) -> Result<String> {
        Ok(String::new())
    }

    /// `source` is a quoted table, with any `WHERE`.
    fn has_rows(&mut self, source: &str) -> Result<bool> {
        let query = self.dialect().has_any_row(source);
        Ok(self.number(&query)? > 0)
    }
}

pub struct DeclaredColumn {
    pub name: String,
    pub sql_type: String,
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

/// How a connection takes rows in bulk, and ends its transaction.
pub trait Driver: SqlConnection + Send + Sized {
    /// How the cells of one column are handed over.
    type Binding: Sync;

    /// `existing_type` is that of a column which the run does not make.
    fn binding(column: &Column, existing_type: Option<&str>) -> Self::Binding;

    /// Does the work that needs no connection, at the same time as other threads. `out` is empty.
    fn encode(_insertion: &Insertion<Self>, _rows: TableRows, _out: &mut Vec<u8>) {}

    /// Takes a batch, with what `encode` made of it for each insertion. Parents come before their
    /// children, and must reach the database so, for its foreign keys.
    fn insert(
        &mut self,
        insertions: &[Insertion<Self>],
        batch: &Batch,
        encoded: &[Vec<u8>],
    ) -> Result<()>;

    /// Sends the rows that `insert` has held back.
    fn flush(&mut self, _insertions: &[Insertion<Self>]) -> Result<()> {
        Ok(())
    }

    /// Asks the run's `control` just before the step that cannot be undone.
    fn commit(self, run: &Committing) -> Result<Doubt>;
}

/// Where the rows of one table go.
pub struct Insertion<D: Driver> {
    pub table: Table,
    /// The quoted table, and its columns in brackets.
    pub destination: String,
    /// One for each of the table's columns.
    pub bindings: Vec<D::Binding>,
    /// Whether the destination has one more column, for the number of each row's item.
    pub takes_number: bool,
}
