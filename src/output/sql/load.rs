//! What loading means in any database: making and extending tables, and the load modes. The
//! caller holds one transaction around all of it.

use foldhash::HashMap;

use super::catalog::{Catalog, Database, resolved};
use super::claim::Claim;
use super::merge;
use super::table::{Dialect, SqlTable};
use crate::base::error::Result;
use crate::engine::{Column, Table};
use crate::output::job::Documents;
use crate::output::{Committed, Committing, Request};
use crate::path::Meta;
use crate::project::Mode;

pub struct Load {
    pub tables: Vec<SqlTable>,
    /// For each table, the type of each column that was there before.
    pub existing: Vec<Vec<Option<String>>>,
    pub(super) mode: Option<Mode>,
    pub(super) adopts: bool,
    pub(super) catalog: Catalog,
    pub(super) claim: Claim,
    /// For each table, its column for `#id` if the run has no such field. A night without children
    /// gives none, and rows without a number would be given one that old children still refer to.
    pub(super) implied_ids: Vec<Option<String>>,
    /// The job's tables that had rows, each with the names of its columns.
    pub(super) filled: HashMap<String, Vec<String>>,
    /// The counters that continue, and from where.
    highest: Vec<(usize, u64)>,
}

impl Load {
    pub fn begin<D: Database>(
        database: &mut D,
        request: &Request,
        schema: Option<&str>,
    ) -> Result<Load> {
        let (mode, adopts) = (request.options.mode, request.options.adopt);
        let catalog = Catalog::read(database, schema)?;
        let mut tables =
            SqlTable::all(&request.tables, D::DIALECT, schema, mode == Some(Mode::Merge));
        let mut existing = Vec::new();
        for table in &mut tables {
            existing.push(match_names(database, &catalog, table)?);
        }
        let claim = Claim::new(database, &catalog, request.job, &tables, request.options)?;
        let implied_ids = claim.run.tables.iter().map(|table| {
            let id = claim.earlier.table(&table.name)?.column_of(Meta::Id)?;
            table.column(&id.name).is_none().then(|| id.name.clone())
        });
        let mut load = Load {
            implied_ids: implied_ids.collect(),
            tables,
            existing,
            mode,
            adopts,
            catalog,
            claim,
            filled: HashMap::default(),
            highest: Vec::new(),
        };
        load.find_rows(database)?;
        load.check(database)?;
        // A run that deletes nothing leaves the question of strays to the first that does.
        let is_unasked = load.may_have_strays() && !load.filled.is_empty();
        load.claim.earlier.may_have_strays = is_unasked && mode == Some(Mode::Append) && !adopts;
        for at in 0..load.tables.len() {
            load.create_or_extend(database, at)?;
        }
        match mode {
            None => {}
            Some(Mode::Replace) => {
                for table in load.emptied() {
                    database.execute(&format!("DELETE FROM {}", load.catalog.reference(table)))?;
                }
            }
            Some(Mode::Append | Mode::Merge) => load.find_highest(database)?,
        }
        if load.merges() {
            merge::stage(database, &load.tables)?;
        }
        Ok(load)
    }

    pub(super) fn merges(&self) -> bool {
        self.mode == Some(Mode::Merge)
    }

    pub(super) fn keeps_rows(&self) -> bool {
        self.mode.is_some_and(Mode::keeps_rows)
    }

    /// The job's tables that `replace` takes rows from, children first for their foreign keys.
    fn emptied(&self) -> Vec<&String> {
        let absent = self.claim.absent.iter().filter(|_| !self.claim.is_partial);
        let all = absent.chain(self.claim.run.tables.iter().rev()).map(|table| &table.name);
        all.filter(|name| self.mode == Some(Mode::Replace) && self.filled.contains_key(*name))
            .collect()
    }

    fn find_rows(&mut self, database: &mut impl Database) -> Result<()> {
        let Claim { run, earlier, ledger, .. } = &self.claim;
        let renamed = ledger.jobs.iter().map(|(job, _)| job).filter(|job| run.has_same_source(job));
        for table in [run, earlier].into_iter().chain(renamed).flat_map(|job| &job.tables) {
            if !self.filled.contains_key(&table.name)
                && self.catalog.has_rows(database, &table.name)?
            {
                let columns = self.catalog.columns(database, &table.name)?;
                self.filled.insert(
                    table.name.clone(),
                    columns.into_iter().map(|(name, _)| name).collect(),
                );
            }
        }
        Ok(())
    }

    fn is_new(&self, at: usize) -> bool {
        !self.catalog.has(&self.tables[at].name)
    }

    fn create_or_extend<D: Database>(&self, database: &mut D, at: usize) -> Result<()> {
        let table = &self.tables[at];
        if self.is_new(at) {
            // SQLite cannot add a constraint later; elsewhere that is much the faster way.
            let constraints =
                if D::DIALECT == Dialect::Sqlite { self.constraints(at) } else { Vec::new() };
            database.execute(&table.create(constraints))?;
            return Ok(());
        }
        for (column, ty) in self.existing[at].iter().enumerate() {
            if ty.is_none() {
                database.execute(&format!(
                    "ALTER TABLE {} ADD COLUMN {}",
                    table.reference,
                    table.definition(column)
                ))?;
            }
        }
        Ok(())
    }

    /// Only a parent that this run made is known to have the key that a foreign key needs.
    fn constraints(&self, at: usize) -> Vec<String> {
        let table = &self.tables[at];
        table.constraints(&self.tables, table.parent.is_some_and(|parent| self.is_new(parent)))
    }

    /// New rows are numbered above every number that a row of the job has or refers to.
    fn find_highest(&mut self, database: &mut impl Database) -> Result<()> {
        let mut numbered = Vec::new();
        for (own, implied_id) in self.tables.iter().zip(&self.implied_ids) {
            for (column, name) in own.table.columns.iter().zip(&own.columns) {
                numbered.extend(column.counter.map(|counter| (counter, &own.name, name)));
            }
            numbered.extend(implied_id.as_ref().map(|id| (own.table.transaction, &own.name, id)));
            for child in self.claim.absent.iter().filter(|it| it.parent.as_ref() == Some(&own.name))
            {
                let Some((link, id)) = &child.link else { continue };
                let column = own.columns.iter().position(|name| name == id);
                let counter = column.and_then(|at| own.table.columns[at].counter);
                numbered.push((counter.unwrap_or(own.table.transaction), &child.name, link));
            }
        }
        for (counter, table, column) in numbered {
            if !self.filled.contains_key(table) {
                continue;
            }
            let types = self.catalog.columns(database, table)?;
            let is_whole =
                types.iter().any(|(name, ty)| name == column && ty.to_lowercase().contains("int"));
            let column = self.catalog.dialect.quote(column);
            // A row number that is kept as text must not be compared as text. A cast forgoes the index.
            let number = if is_whole { column } else { format!("CAST({column} AS BIGINT)") };
            let highest = database.number(&format!(
                "SELECT CAST(coalesce(max({number}), 0) AS BIGINT) FROM {}",
                self.catalog.reference(table)
            ))?;
            self.highest.push((counter, highest.max(0) as u64));
        }
        Ok(())
    }

    /// The numbers that `#document` has had, where some table joins on them.
    fn earlier_documents(&self) -> Documents {
        let mut all = self.claim.run.tables.iter().chain(&self.claim.earlier.tables);
        if !all.any(|table| table.column_of(Meta::Document).is_some()) {
            return Documents::default();
        }
        let earlier = self.claim.earlier.documents;
        if self.keeps_rows() {
            return earlier;
        }
        // Numbering starts again, but above any number that a reject could bring back.
        Documents { highest: earlier.rejected, replaced: earlier.rejected, ..earlier }
    }

    pub fn continue_counts(&self, counts: &mut [u64]) {
        for &(counter, highest) in &self.highest {
            counts[counter] = counts[counter].max(highest);
        }
        let documents = counts.last_mut().expect("the last count is that of documents");
        *documents = self.earlier_documents().highest.max(*documents);
    }

    /// Whether each row of the table is followed by the number of its item.
    pub fn takes_number(&self, at: usize) -> bool {
        self.merges() || self.implied_ids[at].is_some()
    }

    /// The table that rows go into, with its columns.
    pub fn destination(&self, at: usize) -> String {
        let table = &self.tables[at];
        let columns = table.list(0..table.columns.len());
        match &self.implied_ids[at] {
            _ if self.merges() => format!("{} ({columns}, {})", merge::staged(at), merge::RECORD),
            Some(id) => {
                format!("{} ({columns}, {})", table.reference, self.catalog.dialect.quote(id))
            }
            None => format!("{} ({columns})", table.reference),
        }
    }

    /// The place in `tables` of the table and of the column.
    pub fn place_of(&self, table: &Table, column: &Column) -> Option<(usize, usize)> {
        Some((
            self.tables.iter().position(|it| it.table.index == table.index)?,
            table.columns.iter().position(|it| it.field == column.field)?,
        ))
    }

    pub fn finish<D: Database>(&self, database: &mut D, run: &Committing) -> Result<Committed> {
        let emptied = self.emptied();
        if let Some(table) = emptied.last() {
            run.guard(true, format_args!("the table `{table}`"))?;
        }
        let mut documents = self.earlier_documents();
        if let Some(first) = run.first_replayed_document.filter(|_| self.keeps_rows()) {
            self.check_replay(first <= documents.replaced)?;
        }
        documents.highest = documents.highest.max(run.last_document);
        if run.has_rejects {
            documents.rejected = documents.highest;
        }
        let mut committed = Committed::default();
        if self.merges() {
            let merging = merge::Merging {
                tables: &self.tables,
                absent: &self.claim.absent,
                catalog: &self.catalog,
            };
            committed = merging.apply(database, &self.implied_ids)?;
        }
        committed.emptied = emptied
            .into_iter()
            .filter(|name| self.claim.run.table(name).is_none())
            .cloned()
            .collect();
        for at in (0..self.tables.len()).filter(|at| self.is_new(*at)) {
            self.constrain(database, at)?;
        }
        self.claim.record(database, self.keeps_rows(), documents)?;
        Ok(committed)
    }

    /// Gives a new table its keys and indexes.
    fn constrain<D: Database>(&self, database: &mut D, at: usize) -> Result<()> {
        let table = &self.tables[at];
        let mut serial = 0;
        if D::DIALECT == Dialect::Sqlite {
            // A table that was renamed away still has the usual index names.
            serial = database.number("SELECT count(*) FROM sqlite_schema WHERE type = 'index'")?;
        } else {
            for constraint in self.constraints(at) {
                database.execute(&format!("ALTER TABLE {} ADD {constraint}", table.reference))?;
            }
        }
        for index in table.indexes(serial) {
            database.execute(&index)?;
        }
        Ok(())
    }
}

/// Gives `table` and its columns the names that the database has for them. Returns the type of
/// each column that exists.
fn match_names(
    database: &mut impl Database,
    catalog: &Catalog,
    table: &mut SqlTable,
) -> Result<Vec<Option<String>>> {
    table.name = resolved(&table.name, catalog.tables.iter())?;
    table.reference = catalog.reference(&table.name);
    let types: HashMap<_, _> = catalog.columns(database, &table.name)?.into_iter().collect();
    for name in table.columns.iter_mut().filter(|name| !types.contains_key(*name)) {
        *name = resolved(name, types.keys())?;
    }
    Ok(table.columns.iter().map(|name| types.get(name).cloned()).collect())
}
