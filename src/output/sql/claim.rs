//! Works out which of a database's tables are a run's own, and refuses those of another job.

use super::catalog::{Catalog, Database, resolved};
use super::ledger::Ledger;
use super::table::SqlTable;
use crate::base::error::{Error, Result};
use crate::output::job::{Documents, Job, JobColumn, JobTable};
use crate::path::Meta;
use crate::project::{Field, Mode, OutputSettings};

const ELSEWHERE: &str = "load into another database or schema, rename the table in a project, or drop the other job's tables";

/// A run's job, and what the database has of it. All names are the database's own.
pub struct Claim {
    /// With only the tables that the run writes.
    pub run: Job,
    /// The job's tables that exist, as the last run left them. A table that no run has recorded is
    /// here only if its links show that it is the job's.
    pub earlier: Job,
    /// Whether any run has recorded the job.
    pub is_recorded: bool,
    /// Whether the run writes only one of the project's tables.
    pub is_partial: bool,
    /// The tables of `earlier` that the run does not write, children before their parents.
    pub absent: Vec<JobTable>,
    pub ledger: Ledger,
    /// The ledger's rows for `earlier`.
    rows: Vec<String>,
}

impl Claim {
    /// `job` has the project's names; `written` has the database's.
    pub fn new(
        database: &mut impl Database,
        catalog: &Catalog,
        job: &Job,
        written: &[SqlTable],
        options: &OutputSettings,
    ) -> Result<Claim> {
        let whole = in_database(job, written, catalog)?;
        let tables = written.iter().map(|own| whole.tables[own.table.index].clone()).collect();
        let mut claim = Claim {
            run: Job { tables, ..whole.clone() },
            earlier: Job::default(),
            is_recorded: false,
            is_partial: written.len() < whole.tables.len(),
            absent: Vec::new(),
            ledger: Ledger::open(database, catalog, &whole)?,
            rows: Vec::new(),
        };
        for (other, row) in &claim.ledger.jobs {
            let shared = |job: &Job| other.tables.iter().find(|it| job.table(&it.name).is_some());
            if shared(&whole).is_some() && whole.continues(other, options) {
                claim.earlier.tables.extend(other.tables.iter().cloned());
                if other.documents.highest >= claim.earlier.documents.highest {
                    claim.earlier.documents = other.documents;
                }
                claim.rows.push(row.clone());
                claim.earlier.may_have_strays |= other.may_have_strays;
                claim.is_recorded = true;
            } else if let Some(table) = shared(&claim.run) {
                return Err(other.owns(&format!("the table `{}`", table.name), &whole, ELSEWHERE));
            }
        }
        claim.forget_dropped_columns(database, catalog)?;
        if !options.allow_empty && whole.lacks_records_of(&claim.earlier) {
            let main = &claim.earlier.tables[0].name;
            let is_touched = options.mode == Some(Mode::Replace) || claim.run.table(main).is_some();
            if is_touched && catalog.has_rows(database, main)? {
                return Err(claim.earlier.without_records("the database"));
            }
        }
        claim.check_parents(database, catalog, options)?;
        claim.adopt_children(database, catalog)?;
        claim.absent = claim.find_absent();
        Ok(claim)
    }

    fn find_absent(&self) -> Vec<JobTable> {
        let depth = |table: &JobTable| {
            let parent = |table: &&JobTable| self.earlier.table(table.parent.as_ref()?);
            std::iter::successors(Some(table), parent).take(self.earlier.tables.len()).count()
        };
        let mut absent: Vec<_> = self
            .earlier
            .tables
            .iter()
            .filter(|it| self.run.table(&it.name).is_none())
            .cloned()
            .collect();
        absent.sort_by_cached_key(|table| std::cmp::Reverse(depth(table)));
        absent
    }

    /// Whether some job has recorded the table.
    pub fn is_known(&self, table: &str) -> bool {
        self.ledger.jobs.iter().any(|(job, _)| job.table(table).is_some())
    }

    /// Records the job as the run leaves it. `keeps_rows` says that the earlier rows stay.
    pub fn record(
        &self,
        database: &mut impl Database,
        keeps_rows: bool,
        documents: Documents,
    ) -> Result<()> {
        let mut job = Job { origin: self.run.origin.clone(), documents, ..self.earlier.clone() };
        for new in &self.run.tables {
            let Some(old) = job.tables.iter_mut().find(|old| old.name == new.name) else {
                job.tables.push(new.clone());
                continue;
            };
            let mut merged = new.clone();
            for mut column in std::mem::take(&mut old.columns) {
                match merged.columns.iter_mut().find(|it| it.name == column.name) {
                    // Tonight it had only nulls, but the earlier rows are still there.
                    Some(own) if own.is_blank && keeps_rows => *own = column,
                    Some(_) => {}
                    None => {
                        column.is_blank |= !keeps_rows;
                        merged.columns.push(column);
                    }
                }
            }
            *old = merged;
        }
        // The tables that were adopted came before any that the run wrote.
        if !self.is_recorded {
            job.tables.sort_by_key(|table| {
                self.run.tables.iter().position(|it| it.name == table.name).unwrap_or(usize::MAX)
            });
        }
        self.ledger.record(database, &job, &self.rows)
    }

    fn forget_dropped_columns(
        &mut self,
        database: &mut impl Database,
        catalog: &Catalog,
    ) -> Result<()> {
        for table in &mut self.earlier.tables {
            let columns = catalog.columns(database, &table.name)?;
            let exists: foldhash::HashSet<_> = columns.iter().map(|(name, _)| name).collect();
            table.columns.retain(|column| exists.contains(&column.name));
            table.link.take_if(|(own, _)| !exists.contains(own));
        }
        Ok(())
    }

    /// A table that exists must have the parent that the run gives it.
    fn check_parents(
        &self,
        database: &mut impl Database,
        catalog: &Catalog,
        options: &OutputSettings,
    ) -> Result<()> {
        let usual_link = Field::link(Meta::Parent).name;
        for own in self.run.tables.iter().filter(|table| catalog.has(&table.name)) {
            let link = own.column_of(Meta::Parent).map_or(&usual_link, |column| &column.name);
            let recorded = self.earlier.table(&own.name);
            let linked = catalog.linked_table(&own.name, link).filter(|to| *to != own.name);
            if let Some(other) = linked.filter(|other| Some(*other) != own.parent.as_deref()) {
                return Err(Error::new(format!(
                    "the table `{}` belongs with `{other}`, which is not its parent in this run",
                    own.name
                ))
                .with_help(format!(
                    "if `{other}` was renamed, rename it in the database too; or {ELSEWHERE}"
                )));
            }
            // Without a foreign key, only the rows that stay are bound to the old parent.
            if let Some(old) =
                recorded.filter(|old| old.parent != own.parent && !old.paths.is_empty())
                && options.mode != Some(Mode::Replace)
                && catalog.has_rows(database, &own.name)?
            {
                let place = |table: &JobTable| match &table.parent {
                    Some(parent) => format!("a child of `{parent}`"),
                    None => "a top-level table".to_owned(),
                };
                return Err(Error::new(format!(
                    "the table `{}` has rows as {}, and this run has it as {}",
                    own.name,
                    place(old),
                    place(own)
                ))
                .with_help("a saved project gives the same tables every night; if a table was renamed, rename it in the database too"));
            }
            // Its rows were numbered along with a table that this run would make only now.
            let partner = own.parent.as_ref().unwrap_or(&self.run.tables[0].name);
            if recorded.is_none()
                && !options.adopt
                && !self.is_partial
                && !catalog.has(partner)
                && catalog.has_rows(database, &own.name)?
            {
                return Err(Error::new(format!(
                    "the table `{}` has rows but there is no `{partner}`, so they are another job's",
                    own.name
                ))
                .with_help(format!("if they are this job's, run once with `--adopt`; or {ELSEWHERE}")));
            }
        }
        Ok(())
    }

    /// Takes on the unrecorded children that a foreign key ties to an unrecorded table of the job,
    /// if they have the links that detection makes. Any other table is the user's own.
    fn adopt_children(&mut self, database: &mut impl Database, catalog: &Catalog) -> Result<()> {
        let [id, link, index] =
            [Meta::Id, Meta::Parent, Meta::Index].map(|meta| Field::link(meta).name);
        let mut parents: Vec<_> = self.run.tables.iter().map(|table| table.name.clone()).collect();
        while let Some(parent) = parents.pop() {
            if self.is_known(&parent) || !has_column(database, catalog, &parent, &id)? {
                continue;
            }
            for child in catalog.children(&parent, &link) {
                let is_taken = self.is_known(child)
                    || self.run.table(child).or(self.earlier.table(child)).is_some();
                if is_taken || !has_column(database, catalog, child, &index)? {
                    continue;
                }
                if self.earlier.table(&parent).is_none() {
                    self.earlier
                        .tables
                        .push(JobTable { name: parent.clone(), ..JobTable::default() });
                }
                let own = self.earlier.tables.iter_mut().find(|table| table.name == parent);
                own.expect("it was just added").columns = vec![JobColumn {
                    name: id.clone(),
                    meta: Some(Meta::Id.to_string()),
                    ..JobColumn::default()
                }];
                self.earlier.tables.push(JobTable {
                    name: child.clone(),
                    parent: Some(parent.clone()),
                    link: Some((link.clone(), id.clone())),
                    ..JobTable::default()
                });
                parents.push(child.clone());
            }
        }
        Ok(())
    }
}

fn has_column(
    database: &mut impl Database,
    catalog: &Catalog,
    table: &str,
    name: &str,
) -> Result<bool> {
    Ok(catalog.columns(database, table)?.iter().any(|(known, _)| known == name))
}

/// `job` with the names that its tables, and the columns of those that are written, have in the database.
fn in_database(job: &Job, written: &[SqlTable], catalog: &Catalog) -> Result<Job> {
    let mut names = catalog.dialect.legal_names(job.tables.iter().map(|table| table.name.clone()));
    for name in &mut names {
        *name = resolved(name, catalog.tables.iter())?;
    }
    let mut renamed = job.clone();
    for (table, name) in renamed.tables.iter_mut().zip(&names) {
        let parent = job.tables.iter().position(|outer| Some(&outer.name) == table.parent.as_ref());
        (table.name, table.parent) = (name.clone(), parent.map(|at| names[at].clone()));
    }
    for own in written {
        let table = &mut renamed.tables[own.table.index];
        for (column, name) in table.columns.iter_mut().zip(&own.columns) {
            column.name.clone_from(name);
        }
        if let (Some((link, id)), Some(parent)) = (own.link(written), own.parent) {
            table.link = Some((own.columns[link].clone(), written[parent].columns[id].clone()));
        }
    }
    Ok(renamed)
}
