//! All that the SQL of one database has of its own. This needs no connection and no driver.

use crate::engine::Column;
use crate::output::legal::{NameLength, shortened_names};
use crate::value::Limit;

/// A column that the run does not make.
#[derive(Clone, Copy)]
pub struct ExistingColumn<'a> {
    /// Quoted, and with its schema.
    pub table: &'a str,
    /// Without quotes.
    pub name: &'a str,
    /// As the connection reports it.
    pub sql_type: &'a str,
}

/// The statements take names that are quoted already. Their defaults are the forms that most
/// databases accept, and a dialect replaces those that its own does not.
pub trait SqlDialect: Sync {
    /// The database's name in messages.
    fn name(&self) -> &'static str;

    /// Of one table.
    fn most_columns(&self) -> usize;

    // Names.

    fn longest_name(&self) -> NameLength;

    /// `name`, or one like it if the database keeps that for itself.
    fn unreserved(&self, name: String) -> String {
        name
    }

    /// A different, legal name for each of `names`; without quotes.
    fn legal_names(&self, names: &[&str]) -> Vec<String> {
        let allowed = names.iter().map(|name| self.unreserved(name.replace('\0', "_")));
        shortened_names(allowed, self.longest_name())
    }

    fn quote(&self, name: &str) -> String {
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    /// Quotes a table's name, and puts its schema before it.
    fn reference(&self, schema: Option<&str>, table: &str) -> String {
        match schema {
            Some(schema) => format!("{}.{}", self.quote(schema), self.quote(table)),
            None => self.quote(table),
        }
    }

    /// Quotes the name of a table that only this connection sees.
    fn temporary_reference(&self, table: &str) -> String {
        self.quote(table)
    }

    // Types.

    /// The type that holds the column's values without change.
    fn type_of(&self, column: &Column) -> String;

    /// What the database would change or refuse, in a column of `type_of` or in an existing one.
    fn limit(&self, _column: &Column, _existing: Option<ExistingColumn>) -> Option<Limit> {
        None
    }

    /// The type for a text of any length.
    fn long_text_type(&self) -> &'static str {
        "TEXT"
    }

    fn is_integer_type(&self, sql_type: &str) -> bool {
        sql_type.to_lowercase().contains("int")
    }

    // Making and changing tables.

    /// Whether a new table gets its keys after its rows, which is much the faster way.
    fn adds_constraints_later(&self) -> bool {
        true
    }

    fn add_constraint(&self, table: &str, constraint: &str) -> String {
        format!("ALTER TABLE {table} ADD {constraint}")
    }

    fn add_column(&self, table: &str, definition: &str) -> String {
        format!("ALTER TABLE {table} ADD COLUMN {definition}")
    }

    fn rename_column(&self, table: &str, old: &str, new: &str) -> String {
        format!("ALTER TABLE {table} RENAME COLUMN {old} TO {new}")
    }

    fn rename_table(&self, table: &str, new: &str) -> String {
        format!("ALTER TABLE {table} RENAME TO {new}")
    }

    fn create_index(&self, name: &str, table: &str, columns: &str) -> String {
        format!("CREATE INDEX {name} ON {table} ({columns})")
    }

    /// Makes an empty temporary table whose `columns` have the types that they have in `source`.
    fn create_temporary_like(&self, table: &str, columns: &str, source: &str) -> String {
        format!("CREATE TEMPORARY TABLE {table} AS SELECT {columns} FROM {source} LIMIT 0")
    }

    /// Tells the query planner what a table has just been filled with.
    fn analyze(&self, table: &str) -> String {
        format!("ANALYZE {table}")
    }

    // Queries and their parts.

    /// What stands for the text in `SqlConnection::execute_with`.
    fn parameter(&self) -> &'static str {
        "$1"
    }

    /// An expression as a 64-bit integer.
    fn as_integer(&self, expression: &str) -> String {
        format!("CAST({expression} AS BIGINT)")
    }

    /// A query for 1 if `source`, a table with any `WHERE`, has a row, and otherwise 0.
    fn has_any_row(&self, source: &str) -> String {
        format!("SELECT count(*) FROM (SELECT 1 FROM {source} LIMIT 1) AS one")
    }

    /// The condition that a row of `source` has the same values in `columns`.
    fn has_match_in(&self, columns: &str, source: &str) -> String {
        format!("({columns}) IN (SELECT {columns} FROM {source})")
    }

    /// The condition that a row of a tree meets `condition`, or lies below one that does.
    fn is_in_subtree(&self, table: &str, id: &str, above: &str, condition: &str) -> String {
        let found = self.quote("rowsmith tree");
        let tops = format!("SELECT {id} FROM {table} WHERE {condition}");
        let below = format!(
            "SELECT below.{id} FROM {table} AS below JOIN {found} ON below.{above} = {found}.id"
        );
        format!(
            "{id} IN (WITH RECURSIVE {found} (id) AS ({tops} UNION {below}) SELECT id FROM {found})"
        )
    }
}
