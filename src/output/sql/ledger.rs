//! The table in which a database remembers its jobs.

use super::catalog::{Catalog, Database};
use crate::base::error::{Error, Result};
use crate::output::job::{Job, JobTable};

pub const LEDGER: &str = "_rowsmith";

pub struct Ledger {
    /// Without the tables that are gone, each with the text of its row.
    pub jobs: Vec<(Job, String)>,
    /// The tables that remain of jobs whose main table is gone, and is one of the run's.
    pub orphans: Vec<JobTable>,
    /// The rows of those jobs, and of any that has no table left.
    void: Vec<String>,
    /// `None` for a user who may only load tables that somebody else made.
    reference: Option<String>,
}

impl Ledger {
    /// Makes the table if it is missing. `run` shows what a table that is gone may be called now.
    pub fn open(database: &mut impl Database, catalog: &Catalog, run: &Job) -> Result<Ledger> {
        let reference = catalog.reference(LEDGER);
        let mut ledger =
            Ledger { jobs: Vec::new(), orphans: Vec::new(), void: Vec::new(), reference: None };
        if !catalog.has(LEDGER) {
            if !database.may_create_tables(catalog.schema.as_deref())? {
                return Ok(ledger);
            }
            database.execute(&format!("CREATE TABLE {reference} (job TEXT NOT NULL)"))?;
        }
        let rows = database.texts(&format!("SELECT job FROM {reference}"));
        let mut jobs = Vec::new();
        for row in rows.map_err(|error| with_grant(error, &reference))? {
            let job: Job = serde_json::from_str(&row).map_err(|error| {
                Error::new(format!("{reference} has a row that Rowsmith did not write: {error}"))
            })?;
            jobs.push((job, row));
        }
        let is_unrecorded = |table: &&JobTable| {
            catalog.has(&table.name) && jobs.iter().all(|(job, _)| job.table(&table.name).is_none())
        };
        let mut unrecorded: Vec<_> = run.tables.iter().filter(is_unrecorded).collect();
        for (mut job, row) in jobs {
            if !unrecorded.is_empty() && run.has_same_source(&job) {
                follow_renames(&mut job, &mut unrecorded, catalog);
            }
            let main = job.tables.first().map(|table| table.name.clone()).unwrap_or_default();
            job.tables.retain(|table| catalog.has(&table.name));
            if catalog.has(&main) {
                ledger.jobs.push((job, row));
            } else if job.tables.is_empty() || run.table(&main).is_some() {
                ledger.orphans.extend(job.tables);
                ledger.void.push(row);
            }
        }
        ledger.reference = Some(reference);
        Ok(ledger)
    }

    pub fn is_kept(&self) -> bool {
        self.reference.is_some()
    }

    /// Records `job` in place of the jobs whose rows are `replaced`.
    pub fn record(
        &self,
        database: &mut impl Database,
        job: &Job,
        replaced: &[String],
    ) -> Result<()> {
        let Some(reference) = &self.reference else { return Ok(()) };
        let mut write = || {
            for row in replaced.iter().chain(&self.void) {
                database
                    .execute_with(&format!("DELETE FROM {reference} WHERE job = $1"), &[row])?;
            }
            let row = serde_json::to_string(job).expect("a job has only text and numbers");
            database.execute_with(&format!("INSERT INTO {reference} (job) VALUES ($1)"), &[&row])
        };
        write().map_err(|error| with_grant(error, reference))
    }
}

/// A recorded table that is gone was renamed, if one of `unrecorded` has its items.
fn follow_renames(job: &mut Job, unrecorded: &mut Vec<&JobTable>, catalog: &Catalog) {
    for at in 0..job.tables.len() {
        let gone = &job.tables[at];
        let found =
            unrecorded.iter().position(|new| !catalog.has(&gone.name) && new.has_items_of(gone));
        let Some(new) = found.map(|found| &unrecorded.remove(found).name) else { continue };
        let old = std::mem::replace(&mut job.tables[at].name, new.clone());
        for child in job.tables.iter_mut().filter(|table| table.parent.as_ref() == Some(&old)) {
            child.parent = Some(new.clone());
        }
    }
}

fn with_grant(error: Error, reference: &str) -> Error {
    error.with_help(format!(
        "each user who loads this schema needs SELECT, INSERT and DELETE on {reference}"
    ))
}
