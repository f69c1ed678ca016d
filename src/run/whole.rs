//! A whole run: from the source to the commit, and what follows it.

use std::borrow::Cow;

use jiff::Timestamp;

use super::check::keeps_what_is_used_up;
use super::names::{output_options, target};
use super::open::{Opening, open};
use super::prepared::Prepared;
use super::rejects::RejectsFile;
use super::report::Report;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::output::{Committed, Job, Origin, Request};
use crate::project::{Given, Project};
use crate::source::Inputs;

impl Project {
    /// Runs the project from its own source to its own output.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let started = Timestamp::now();
        let secrets = Secrets::default();
        let opening = Opening { started: Some(started), ..Opening::new(&secrets) };
        run(self, &open(self, &opening, control)?, started, &secrets, control)
    }
}

/// `secrets` are those that `inputs` were opened with.
pub fn run(
    project: &Project,
    inputs: &Inputs,
    started: Timestamp,
    secrets: &Secrets,
    control: &Control,
) -> Result<Report> {
    let target = target(project, started, secrets)?;
    let options = output_options(project, started, secrets)?;
    keeps_what_is_used_up(project, inputs.consumption())?;
    let only = project.output.table.as_deref();
    let given = Given { started: Some(started), ..project.given.clone() };
    let mut prepared =
        Prepared::new(Cow::Owned(Project { given, ..project.clone() }), only, inputs, control)?;
    prepared.check_tables(Some(&target))?;
    prepared.aim_at(&target);
    let rejects_file = RejectsFile::new(project, &target, &prepared.tables, started, secrets)?;
    let output = target.open(&Request {
        tables: prepared.tables.clone(),
        job: &Job::new(
            &prepared.project,
            prepared.plan.written_tables(),
            Origin::of(project, inputs),
        ),
        options: &options,
        inputs: &Vec::from_iter(inputs.files().into_iter().chain(project.lookup_files())),
        threads: control.threads,
        secrets,
    })?;
    let (totals, rejects) = prepared.drive(inputs, &*output, control)?;
    control.check()?;
    // Kept first, so that no crash can leave a committed run without its rejects.
    let rejects_file = rejects_file.write(&rejects)?;
    let committed = output.commit(&prepared.committing(&totals, control));
    if let (Err(_), Some(file)) = (&committed, &rejects_file) {
        // The commit's error is the one to report.
        _ = std::fs::remove_file(file);
    }
    let committed = committed?;
    let report = prepared.report(&totals, &committed);
    Ok(Report {
        target: target.shown(secrets),
        rejects_file,
        warnings: after_commit(inputs, &report, &committed),
        seconds: Timestamp::now().duration_since(started).as_secs_f64(),
        ..report
    })
}

/// Uses the source up, if all of it is safely in the target. Gives what went wrong: nothing can
/// fail the run any more.
fn after_commit(inputs: &Inputs, report: &Report, committed: &Committed) -> Vec<String> {
    let mut warnings = report.warnings.clone();
    if let Some(error) = &committed.doubt {
        warnings
            .push(format!("The output is in place, but a power cut could still lose it: {error}"));
    }
    let Some(what) = inputs.consumption() else { return warnings };
    let outcome = if !report.left_behind.is_empty() {
        Err(Error::new("values were left behind"))
    } else if !report.warnings.is_empty() {
        Err(Error::new("a filter could not judge its items"))
    } else if committed.doubt.is_some() {
        Err(Error::new("the output may not be on the disk"))
    } else {
        inputs.consume()
    };
    if let Err(why) = outcome {
        warnings.push(format!(
            "The source normally {what}, but the next run will read the same input again, and \
             appending will repeat its rows: {why}"
        ));
    }
    warnings
}
