//! Joins source, engine and output: a whole run, with its rejects and its report.

mod check;
mod open;
mod rejects;
mod report;
mod upstream;

pub use check::check;
pub use open::{Opening, open};
pub use report::{Report, TransactionReport};

use std::borrow::Cow;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::{template, words};
use crate::changes::{self, ChangeKind};
use crate::drive::{Totals, feed};
use crate::engine::{Plan, Purpose, Table};
use crate::output::{Committed, Committing, Job, Origin, Output, Request, Target};
use crate::project::{self, OnNewField, Project};
use crate::source::Inputs;
use rejects::Rejects;

impl Project {
    /// Runs the project from its own source to its own output.
    pub fn run(&self, control: &Control) -> Result<Report> {
        let started = jiff::Timestamp::now();
        let opening = Opening { started: Some(started), ..Opening::default() };
        run(self, &open(self, &opening, control)?, started, control)
    }
}

/// The variable that stands for a run's start.
const RUN: &str = "run";

/// What `{run}` is in the names of a run's target, rejects and report.
pub fn variables(started: jiff::Timestamp) -> [(String, String); 1] {
    [(RUN.to_owned(), started.strftime("%Y-%m-%dT%H-%M-%S%.3fZ").to_string())]
}

/// The project's output, with the placeholders in its schema expanded.
pub fn output_options(
    project: &Project,
    started: jiff::Timestamp,
) -> Result<project::OutputSettings> {
    let mut options = project.output.clone();
    if let Some(schema) = &mut options.schema {
        *schema = template::expand(schema, &variables(started))?;
    }
    Ok(options)
}

pub fn target(project: &Project, started: jiff::Timestamp) -> Result<Target> {
    let Some(to) = &project.output.to else {
        return Err(Error::usage("the project has no output").with_help("name one with `--to`"));
    };
    Target::new(&template::expand_place(to, &variables(started))?, &project.output, &project.folder)
}

pub fn run(
    project: &Project,
    inputs: &Inputs,
    started: jiff::Timestamp,
    control: &Control,
) -> Result<Report> {
    let (target, options) = (target(project, started)?, output_options(project, started)?);
    check::keeps_what_is_used_up(project, inputs.consumption())?;
    let (project, mut plan, added) = with_new_fields(project, inputs, control)?;
    let tables = check::writable_tables(&project, &plan, Some(&target))?;
    let mut rejects = Rejects::new(&project, &target, &tables, started)?;
    let output = target.open(&Request {
        tables: tables.clone(),
        job: &Job::new(&project, &plan.tables, Origin::of(&project, inputs)),
        options: &options,
        inputs: &inputs.files(),
        threads: control.threads,
    })?;
    impose_limits(&mut plan, &tables, &*output);

    rejects.add(&inputs.rejected.lines, &Default::default())?;
    let totals = feed(&plan, Purpose::Run, inputs, &*output, control, |batch, totals| {
        rejects.add(&batch.rejected_lines(), &totals.findings)
    })?;
    let committing = committing(&project, &plan, &totals, control)?;
    control.check()?;
    // Kept first, so that no crash can leave a committed run without its rejects.
    let rejects = rejects.keep()?;
    let committed = output
        .commit(&committing)
        .inspect_err(|_| drop(rejects.as_ref().map(std::fs::remove_file)))?;
    let report = Report::new(&project, &plan, &tables, &totals, &committed);
    Ok(Report {
        target: target.to_string(),
        added,
        rejects_file: rejects,
        warnings: after_commit(inputs, &report, &committed),
        seconds: jiff::Timestamp::now().duration_since(started).as_secs_f64(),
        ..report
    })
}

/// Uses the source up, if all of it is safely in the target. Gives what went wrong: nothing can
/// fail the run any more.
fn after_commit(inputs: &Inputs, report: &Report, committed: &Committed) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(error) = &committed.doubt {
        warnings
            .push(format!("The output is in place, but a power cut could still lose it: {error}"));
    }
    let Some(what) = inputs.consumption() else { return warnings };
    let outcome = if !report.left_behind.is_empty() {
        Err(Error::new("values were left behind"))
    } else if committed.doubt.is_some() {
        Err(Error::new("the output may not be on the disk"))
    } else {
        inputs.consume()
    };
    if let Err(why) = outcome {
        warnings.push(format!(
            "The source normally {what}, but the next run will read the same input again, and appending will repeat its rows: {why}"
        ));
    }
    warnings
}

/// Under `on_new_field: Add`, refreshes a copy of the project. Gives its plan, and the paths that it gained.
pub fn with_new_fields<'a>(
    project: &'a Project,
    inputs: &Inputs,
    control: &Control,
) -> Result<(Cow<'a, Project>, Plan, Vec<String>)> {
    if project.on_new_field != OnNewField::Add {
        return Ok((Cow::Borrowed(project), Plan::compile(project)?, Vec::new()));
    }
    let mut changes = changes::refresh(project, inputs, control)?;
    changes.retain(|change| change.kind.adds() || change.kind == ChangeKind::MoreThanHoisted);
    let added = changes.iter().map(changes::Wording::addition);
    let project = changes::applied(project, &changes);
    let mut plan = Plan::compile(&project)?;
    // What was added may be a message of failure in place of the records.
    plan.may_lack_entry &= changes.is_empty();
    Ok((Cow::Owned(project), plan, added.collect()))
}

pub fn chosen_tables(plan: &Plan, only: Option<&str>) -> Result<Vec<Table>> {
    let Some(name) = only else { return Ok(plan.tables.clone()) };
    let names = || plan.tables.iter().map(|table| &table.name[..]);
    match plan.tables.iter().find(|table| table.name.to_lowercase() == name.to_lowercase()) {
        Some(table) => Ok(vec![table.clone()]),
        None => Err(Error::usage(format!("there is no table `{name}`")).with_help(
            match words::nearest(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => {
                    format!("the tables are {}", names().take(12).collect::<Vec<_>>().join(", "))
                }
            },
        )),
    }
}

pub fn impose_limits(plan: &mut Plan, tables: &[Table], output: &dyn Output) {
    for table in tables {
        for (at, column) in table.columns.iter().enumerate() {
            output
                .limit(table, column)
                .into_iter()
                .for_each(|limit| plan.limit(table.index, at, limit));
        }
    }
}

/// Refuses a run that read nothing of use, and says whether the rest may replace rows.
pub fn committing(
    project: &Project,
    plan: &Plan,
    totals: &Totals,
    control: &Control,
) -> Result<Committing> {
    let (findings, has_records) = (&totals.findings, totals.items[0] > 0);
    let has_documents = totals.items.last() != Some(&findings.broken_lines);
    if let Some(error) = findings.missing_entry(plan, &totals.items).filter(|_| has_documents) {
        return Err(error);
    }
    let refusal = |cause: &str, help: &str| Some((cause.to_owned(), help.to_owned()));
    let keep_rows = match () {
        _ if findings.replayed => refusal(
            "the input is a rejects file",
            "name another target, or for a database use `--mode append` or `merge`",
        ),
        _ if !has_records && let Some(first) = &findings.first_reject => {
            refusal("every record was rejected", &format!("the first was {first}"))
        }
        _ if project.output.allow_empty => None,
        _ if !has_records => {
            refusal("the input has no records", "pass `--allow-empty` if that is right")
        }
        _ if findings.found_no_field(plan) => refusal(
            "the input has none of the project's fields",
            "pass `--allow-empty` if that is right",
        ),
        _ => None,
    };
    Ok(Committing {
        has_records,
        last_document: totals.last_document,
        has_rejects: findings.rejected_records > 0,
        first_replayed_document: findings.first_replayed_document,
        control: control.clone(),
        is_partial: project.output.table.is_some(),
        keep_rows,
    })
}
