//! The table in which a database remembers its jobs.

use super::catalog::{Catalog, Database};
use super::job::Job;
use crate::error::{Error, Result};

pub const LEDGER: &str = "_rowsmith";

pub struct Ledger {
    /// Without the tables that are gone, each with the text of its row.
    pub jobs: Vec<(Job, String)>,
    /// The rows of jobs whose main table is gone.
    void: Vec<String>,
    /// `None` for a user who may only load tables that somebody else made.
    reference: Option<String>,
}

impl Ledger {
    /// Makes the table if it is missing.
    pub fn open(database: &mut impl Database, catalog: &Catalog) -> Result<Ledger> {
        let reference = catalog.reference(LEDGER);
        let mut ledger = Ledger { jobs: Vec::new(), void: Vec::new(), reference: None };
        if !catalog.has(LEDGER) {
            if !database.may_create_tables(catalog.schema.as_deref())? {
                return Ok(ledger);
            }
            database.execute(&format!("CREATE TABLE {reference} (job TEXT NOT NULL)"))?;
        }
        let rows = database.texts(&format!("SELECT job FROM {reference}"));
        for row in rows.map_err(|error| with_grant(error, &reference))? {
            let mut job: Job = serde_json::from_str(&row).map_err(|error| {
                Error::new(format!("{reference} has a row that Rowsmith did not write: {error}"))
            })?;
            if job.tables.first().is_some_and(|first| catalog.has(&first.name)) {
                job.tables.retain(|table| catalog.has(&table.name));
                ledger.jobs.push((job, row));
            } else {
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

fn with_grant(error: Error, reference: &str) -> Error {
    error.with_help(format!(
        "each user who loads this schema needs SELECT, INSERT and DELETE on {reference}"
    ))
}
