//! What loading means in any database: making and extending tables, and the load modes. The
//! caller holds one transaction around all of it.

use super::ddl::{Dialect, SqlTable};
use super::{Committed, Committing, merge};
use crate::engine::Table;
use crate::error::{Error, Result};
use crate::path::Meta;
use crate::project::Mode;

pub trait Database {
    const DIALECT: Dialect;
    const MOST_COLUMNS: usize;

    /// Gives the number of rows that the statement changed.
    fn execute(&mut self, sql: &str) -> Result<u64>;

    fn number(&mut self, query: &str) -> Result<i64>;

    /// The quoted names of the tables that have a foreign key to `table`, with their schema if it has one.
    fn referrers(&mut self, table: &SqlTable) -> Result<Vec<String>>;

    /// The name and type of each column; none if there is no such table.
    fn columns(&mut self, table: &SqlTable) -> Result<Vec<(String, String)>>;
}

pub struct Load {
    pub tables: Vec<SqlTable>,
    /// For each table, the type of each column that was there before.
    pub existing: Vec<Vec<Option<String>>>,
    pub merges: bool,
    created: Vec<bool>,
    /// The first table that had rows which the run has deleted.
    emptied: Option<String>,
    /// The counters that continue, and from where.
    highest: Vec<(usize, u64)>,
}

impl Load {
    pub fn begin<D: Database>(
        database: &mut D,
        tables: &[Table],
        schema: Option<&str>,
        mode: Option<Mode>,
    ) -> Result<Load> {
        let merges = mode == Some(Mode::Merge);
        let tables = SqlTable::all(tables, D::DIALECT, schema, merges);
        if let Some(wide) = tables.iter().find(|it| it.columns.len() > D::MOST_COLUMNS) {
            return Err(Error::new(format!(
                "`{}` has {} columns, which is past this database's limit of {}",
                wide.name,
                wide.columns.len(),
                D::MOST_COLUMNS
            )));
        }
        merges.then(|| merge::check(&tables)).transpose()?;
        let mut load = Load {
            tables,
            existing: Vec::new(),
            merges,
            created: Vec::new(),
            emptied: None,
            highest: Vec::new(),
        };
        let mut with_rows = Vec::new();
        for at in 0..load.tables.len() {
            load.create_or_extend(database, at)?;
            with_rows.extend(has_rows(database, &load.tables[at].reference)?.then_some(at));
        }
        with_rows
            .iter()
            .filter(|_| mode.is_some())
            .try_for_each(|at| load.check_links(database, *at, mode != Some(Mode::Append)))?;
        // Children first, for their foreign keys.
        for table in with_rows.iter().rev().map(|at| &load.tables[*at]) {
            match mode {
                None => {
                    return Err(Error::new(format!(
                        "the table `{}` has rows",
                        load.tables[with_rows[0]].name
                    ))
                    .with_help("say what becomes of them: `--mode replace`, `append` or `merge`"));
                }
                Some(Mode::Replace) => {
                    database.execute(&format!("DELETE FROM {}", table.reference))?;
                    load.emptied = Some(table.name.clone());
                }
                Some(_) => {
                    for (at, counter) in table
                        .table
                        .columns
                        .iter()
                        .enumerate()
                        .filter_map(|(at, it)| Some((at, it.counter?)))
                    {
                        let highest = format!(
                            "SELECT CAST(coalesce(max({}), 0) AS BIGINT) FROM {}",
                            as_number(table, at),
                            table.reference
                        );
                        load.highest.push((counter, database.number(&highest)?.max(0) as u64));
                    }
                }
            }
        }
        merges.then(|| merge::stage(database, &load.tables)).transpose()?;
        Ok(load)
    }

    /// Rows must not be renumbered or deleted under tables that this run leaves as they are.
    fn check_links(&self, database: &mut impl Database, at: usize, deletes: bool) -> Result<()> {
        let own = &self.tables[at];
        if own.table.parent.is_some()
            && own.parent.is_none()
            && own.table.column_of(Meta::Parent).is_some()
        {
            return Err(Error::new(format!(
                "`{}` cannot be loaded again without its parent, since its links would be wrong",
                own.name
            )));
        }
        for other in database.referrers(own)?.into_iter().filter(|other| {
            deletes && self.tables.iter().all(|it| !it.reference.eq_ignore_ascii_case(other))
        }) {
            if has_rows(database, &other)? {
                let cause = format!(
                    "the table {other} is not part of this run, but its rows refer to rows of `{}` that the run would delete",
                    own.name
                );
                return Err(Error::new(cause)
                    .with_help("drop that table or its foreign key, or write all tables"));
            }
        }
        Ok(())
    }

    fn create_or_extend<D: Database>(&mut self, database: &mut D, at: usize) -> Result<()> {
        let found = database.columns(&self.tables[at])?;
        self.created.push(found.is_empty());
        let mut existing = vec![None; self.tables[at].columns.len()];
        if found.is_empty() {
            // SQLite cannot add a constraint later; elsewhere that is much the faster way.
            let constraints =
                if D::DIALECT == Dialect::Sqlite { self.constraints(at) } else { Vec::new() };
            database.execute(&self.tables[at].create(constraints))?;
        }
        let table = &mut self.tables[at];
        for (at, ty) in existing.iter_mut().enumerate().filter(|_| !found.is_empty()) {
            let name = &table.columns[at];
            let same = found
                .iter()
                .find(|(known, _)| known == name)
                .or_else(|| found.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
            match same {
                Some((name, known)) => {
                    (table.columns[at], *ty) = (name.clone(), Some(known.clone()))
                }
                None => drop(database.execute(&format!(
                    "ALTER TABLE {} ADD COLUMN {}",
                    table.reference,
                    table.definition(at)
                ))?),
            }
        }
        self.existing.push(existing);
        Ok(())
    }

    /// Only a parent that this run made is known to have the key that a foreign key needs.
    fn constraints(&self, at: usize) -> Vec<String> {
        self.tables[at].constraints(
            &self.tables,
            self.tables[at].parent.is_some_and(|parent| self.created[parent]),
        )
    }

    pub fn continue_counts(&self, counts: &mut [u64]) {
        self.highest
            .iter()
            .for_each(|&(counter, highest)| counts[counter] = counts[counter].max(highest));
    }

    /// The table that rows go into, with its columns. In a merge, the number of the row's record comes last.
    pub fn destination(&self, at: usize) -> String {
        let table = &self.tables[at];
        let columns = table.list(0..table.columns.len());
        if self.merges {
            format!("{} ({columns}, {})", merge::staged(at), merge::RECORD)
        } else {
            format!("{} ({columns})", table.reference)
        }
    }

    /// The place in `tables` of the table and of the column.
    pub fn place_of(
        &self,
        table: &Table,
        column: &crate::engine::Column,
    ) -> Option<(usize, usize)> {
        Some((
            self.tables.iter().position(|it| it.table.index == table.index)?,
            table.columns.iter().position(|it| it.field == column.field)?,
        ))
    }

    pub fn finish<D: Database>(&self, database: &mut D, run: &Committing) -> Result<Committed> {
        run.guard(
            self.emptied.is_some(),
            format_args!("the table `{}`", self.emptied.as_deref().unwrap_or_default()),
        )?;
        let committed =
            if self.merges { merge::apply(database, &self.tables)? } else { Committed::default() };
        for (at, table) in self.tables.iter().enumerate().filter(|(at, _)| self.created[*at]) {
            let constraints =
                self.constraints(at).into_iter().filter(|_| D::DIALECT != Dialect::Sqlite);
            let later = constraints
                .map(|constraint| format!("ALTER TABLE {} ADD {constraint}", table.reference));
            // A table that was renamed away still has the usual index names.
            let indexes = if D::DIALECT == Dialect::Sqlite {
                database.number("SELECT count(*) FROM sqlite_schema WHERE type = 'index'")?
            } else {
                0
            };
            later
                .chain(table.indexes(indexes))
                .try_for_each(|sql| database.execute(&sql).map(drop))?;
        }
        Ok(committed)
    }
}

fn has_rows(database: &mut impl Database, table: &str) -> Result<bool> {
    Ok(database.number(&format!("SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT 1) AS one"))?
        > 0)
}

/// A row number that is kept as text must not be compared as text.
fn as_number(table: &SqlTable, at: usize) -> String {
    let column = table.column(at);
    if table.table.columns[at].ty == crate::value::Type::Integer {
        column
    } else {
        format!("CAST({column} AS BIGINT)")
    }
}
