//! SQLite, in one transaction.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::base::error::{Context, Error, Result};
use crate::base::sync::{self, lock};
use crate::engine::{Batch, Column, Table};
use crate::output::publish::file_set::{FileSet, spare_inputs};
use crate::output::sql::catalog::{Database, ForeignKey};
use crate::output::sql::load::Load;
use crate::output::sql::table::{Dialect, SqlTable};
use crate::output::{Committed, Committing, Encoder, Output, Request};
use crate::value::{Limit, Requirement};
use crate::value::{Number, Type, float, integer, time};

/// One statement inserts about this many values, which is much faster than a row at a time.
const VALUES_AT_ONCE: usize = 400;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::new(format!("SQLite: {error}"))
    }
}

pub struct Sqlite {
    connection: Mutex<Connection>,
    load: Load,
    /// Where a new database is built, so that a failed run leaves no file.
    new: Option<(FileSet, PathBuf)>,
}

impl Database for Connection {
    const DIALECT: Dialect = Dialect::Sqlite;

    fn execute(&mut self, sql: &str) -> Result<u64> {
        Ok(Connection::execute(self, sql, [])? as u64)
    }

    fn number(&mut self, query: &str) -> Result<i64> {
        Ok(self.query_row(query, [], |row| row.get(0))?)
    }

    fn execute_with(&mut self, sql: &str, texts: &[&str]) -> Result<()> {
        Connection::execute(self, sql, rusqlite::params_from_iter(texts))?;
        Ok(())
    }

    fn texts(&mut self, query: &str) -> Result<Vec<String>> {
        Ok(self.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn tables(&mut self, _: Option<&str>) -> Result<Vec<String>> {
        self.texts("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")
    }

    fn columns(&mut self, _: Option<&str>, table: &str) -> Result<Vec<(String, String)>> {
        let mut query = self.prepare("SELECT name, type FROM pragma_table_info(?)")?;
        Ok(query
            .query_map([table], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?)
    }

    fn foreign_keys(&mut self, _: Option<&str>) -> Result<Vec<ForeignKey>> {
        let mut query = self.prepare(
            r#"SELECT name, "from", "table" FROM sqlite_schema, pragma_foreign_key_list(name) WHERE type = 'table' AND seq = 0"#,
        )?;
        let keys = query.query_map([], |row| {
            let table: String = row.get(0)?;
            Ok(ForeignKey {
                from: Dialect::Sqlite.quote(&table),
                table: Some(table),
                column: row.get(1)?,
                to: row.get(2)?,
            })
        })?;
        Ok(keys.collect::<Result<_, _>>()?)
    }

    fn may_create_tables(&mut self, _: Option<&str>) -> Result<bool> {
        Ok(true)
    }
}

impl Sqlite {
    pub fn open(file: &Path, request: &Request) -> Result<Sqlite> {
        spare_inputs(file, request.inputs)?;
        let (new, path) = FileSet::new_or_existing(file)?;
        // Not a URI, whatever the name looks like.
        let mut connection = Connection::open(std::path::absolute(&path).cannot("open", file)?)
            .cannot("open", file)?;
        connection.busy_timeout(Duration::from_secs(3600))?;
        connection.set_prepared_statement_cache_capacity(2 * request.tables.len());
        let journal = if new.is_some() { "PRAGMA journal_mode = OFF;" } else { "" };
        // With foreign keys on, deleting could cascade into tables that are not this project's.
        connection
            .execute_batch(&format!(
                "{journal} PRAGMA foreign_keys = OFF; PRAGMA cache_size = -32000; BEGIN IMMEDIATE"
            ))
            .cannot("open", file)?;
        let load = Load::begin(&mut connection, request, None)?;
        Ok(Sqlite {
            connection: Mutex::new(connection),
            load,
            new: new.map(|set| (set, file.to_owned())),
        })
    }
}

/// Removes what a deleted database left beside `file`. SQLite would play it into the new one.
fn remove_journals(file: &Path) -> Result<()> {
    for suffix in ["-journal", "-wal", "-shm"] {
        let mut journal = file.as_os_str().to_owned();
        journal.push(suffix);
        if !file.exists() && Path::new(&journal).exists() {
            std::fs::remove_file(&journal).cannot("remove", journal.as_ref())?;
        }
    }
    Ok(())
}

/// How a column's cells are bound.
#[derive(Clone, Copy)]
enum Binding {
    As(Type),
    /// A Decimal, as an integer if it is whole and otherwise as a float.
    Number,
    /// A Key that is stored as text gets one spelling for each value, so that a merge finds it.
    Canonical(Type),
}

impl Binding {
    fn of(column: &Column, existing: Option<&String>) -> Binding {
        match (column.ty, Affinity::of(column, existing)) {
            // A text column would turn `true` into `1`, and round a float.
            (Type::Boolean | Type::Float, Affinity::Text) => Binding::As(Type::Text),
            (Type::Decimal, Affinity::Numeric | Affinity::Real) => Binding::Number,
            (Type::Decimal | Type::Time | Type::DateTime | Type::Timestamp, _) if column.key => {
                Binding::Canonical(column.ty)
            }
            (ty, _) => Binding::As(ty),
        }
    }

    #[inline]
    fn bind(
        self,
        insert: &mut rusqlite::Statement,
        number: usize,
        text: &[u8],
    ) -> rusqlite::Result<()> {
        let converted = match self {
            Binding::As(Type::Boolean) => Some(ValueRef::Integer((text == b"true").into())),
            Binding::As(Type::Integer) => integer(text).map(ValueRef::Integer),
            // SQLite would store a NaN as NULL.
            Binding::As(Type::Float) => float(text).filter(|it| !it.is_nan()).map(ValueRef::Real),
            Binding::Number => {
                integer(text).map(ValueRef::Integer).or_else(|| float(text).map(ValueRef::Real))
            }
            Binding::Canonical(ty) if let Some(spelling) = canonical(ty, text) => {
                return insert.raw_bind_parameter(number, spelling);
            }
            _ => None,
        };
        insert.raw_bind_parameter(number, converted.unwrap_or(ValueRef::Text(text)))
    }
}

fn canonical(ty: Type, text: &[u8]) -> Option<String> {
    let civil = || time::parse(text)?.1.civil();
    match ty {
        Type::Decimal => Number::parse(text).map(|number| number.plain()),
        Type::Time => Some(civil()?.time().to_string()),
        _ => Some(format!("{}{}", civil()?, if ty == Type::Timestamp { "Z" } else { "" })),
    }
}

/// What a column converts its values to: <https://sqlite.org/datatype3.html>.
#[derive(Clone, Copy, PartialEq)]
enum Affinity {
    /// INTEGER too, which stores values in the same way.
    Numeric,
    Real,
    Text,
    None,
}

impl Affinity {
    /// `existing` is the column's declared type, if the run does not make it.
    fn of(column: &Column, existing: Option<&String>) -> Affinity {
        let declared =
            existing.map_or_else(|| Dialect::Sqlite.type_of(column), |it| it.to_uppercase());
        let has = |words: &[&str]| words.iter().any(|word| declared.contains(word));
        match () {
            _ if has(&["INT"]) => Affinity::Numeric,
            _ if has(&["CHAR", "CLOB", "TEXT"]) => Affinity::Text,
            _ if has(&["BLOB"]) || declared.is_empty() => Affinity::None,
            _ if has(&["REAL", "FLOA", "DOUB"]) => Affinity::Real,
            _ => Affinity::Numeric,
        }
    }
}

impl Output for Sqlite {
    fn limit(&self, table: &Table, column: &Column) -> Option<Limit> {
        let (at, place) = self.load.place_of(table, column)?;
        let (own, existing) = (&self.load.tables[at], self.load.existing[at][place].as_ref());
        let (ty, affinity) = (column.ty, Affinity::of(column, existing));
        if let (_, Affinity::Text | Affinity::None)
        | (Type::Boolean | Type::Float, _)
        | (Type::Integer, Affinity::Numeric) = (ty, affinity)
        {
            return None;
        }
        let mut remedies = Vec::new();
        if ty == Type::Decimal && !column.exact {
            remedies.push("set `exact: true` on the field to store it as text".to_owned());
        }
        if existing.is_some() {
            let old = Dialect::Sqlite.quote(&format!("{}_old", own.columns[place]));
            remedies.push(format!(
                "set the column aside with: ALTER TABLE {} RENAME COLUMN {} TO {old};",
                own.reference,
                own.column(place)
            ));
        }
        let holder =
            existing.map_or("a numeric".to_owned(), |declared| format!("the existing {declared}"));
        let cause = format!("{holder} column would change it; {}", remedies.join(", and "));
        let requirement = Requirement::KeptIfTakenForNumber {
            with_spelling: !ty.is_numeric(),
            has_integers: affinity == Affinity::Numeric,
        };
        Some(Limit::new(requirement, cause))
    }

    fn continue_counts(&self, counts: &mut [u64]) {
        self.load.continue_counts(counts);
    }

    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(self)
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        let mut connection = sync::unwrap(self.connection);
        let committed = self.load.finish(&mut connection, run)?;
        let Some((set, file)) = self.new else {
            run.control.begin_commit()?;
            connection.execute_batch("COMMIT")?;
            return Ok(committed);
        };
        connection.execute_batch("COMMIT")?;
        drop(connection);
        remove_journals(&file)?;
        Ok(Committed { doubt: set.commit([], run)?.doubt, ..committed })
    }
}

impl Encoder for &Sqlite {
    fn write(&mut self, batch: &Batch) -> Result<()> {
        let connection = lock(&self.connection);
        for (at, SqlTable { table, .. }) in self.load.tables.iter().enumerate() {
            let width = table.columns.len() + usize::from(self.load.takes_number(at));
            let bindings: Vec<_> = table
                .columns
                .iter()
                .zip(&self.load.existing[at])
                .map(|(column, existing)| Binding::of(column, existing.as_ref()))
                .collect();
            let mut rows = batch.rows(table.index).zip(&batch.tables[table.index].links);
            for count in [(VALUES_AT_ONCE / width).max(1), 1] {
                if rows.len() < count {
                    continue;
                }
                let values = vec![format!("({})", vec!["?"; width].join(",")); count].join(",");
                let mut insert = connection.prepare_cached(&format!(
                    "INSERT OR ABORT INTO {} VALUES {values}",
                    self.load.destination(at)
                ))?;
                while rows.len() >= count {
                    for (row, (cells, link)) in rows.by_ref().take(count).enumerate() {
                        for ((number, binding), cell) in
                            (row * width + 1..).zip(&bindings).zip(cells)
                        {
                            match batch.cell(*cell) {
                                Some(text) => binding.bind(&mut insert, number, text)?,
                                None => insert.raw_bind_parameter(number, ValueRef::Null)?,
                            }
                        }
                        if width > cells.len() {
                            insert.raw_bind_parameter(
                                (row + 1) * width,
                                (batch.before[table.transaction] + u64::from(link.id)) as i64,
                            )?;
                        }
                    }
                    insert
                        .raw_execute()
                        .context(|| format!("SQLite refused a row of `{}`", table.name))?;
                }
            }
        }
        Ok(())
    }
}
