//! `rowsmith run` and `rowsmith convert`.

use std::path::{Path, PathBuf};

use super::Done;
use super::arguments::{Common, DetectOptions, RunOptions, Subject};
use super::terminal::{self, Terminal};
use crate::base::disk::write_atomically;
use crate::base::error::{Error, Result};
use crate::base::place::Place;
use crate::base::template;
use crate::base::words::{grouped, shortened};
use crate::output::{Target, spare_inputs};
use crate::project::{OnNewField, Project};
use crate::run::Report;
use crate::source::Inputs;

/// One run, and where its report goes.
struct Attempt {
    started: jiff::Timestamp,
    report: Option<PathBuf>,
}

pub fn run(subject: &Subject, options: &RunOptions) -> Result<Done> {
    let attempt = Attempt::new(options)?;
    attempt.reporting_failure(|| {
        let (mut project, inputs, terminal) = subject.load()?;
        options.apply_to(&mut project, &attempt)?;
        attempt.spare(std::slice::from_ref(&subject.project))?;
        execute(&project, &inputs, &attempt, &terminal)
    })
}

pub fn convert(
    inputs: &[String],
    detection: &DetectOptions,
    options: &RunOptions,
    common: &Common,
) -> Result<Done> {
    let attempt = Attempt::new(options)?;
    attempt.reporting_failure(|| {
        let (mut settings, terminal) = (detection.settings(inputs, common)?, common.terminal());
        options.apply_to(&mut settings, &attempt)?;
        let inputs = common.open(&settings, &[], &terminal)?;
        inputs.will_read_again();
        let mut project = detection.propose(settings, &inputs, &terminal)?;
        // Detection has just added all there is.
        if project.on_new_field == OnNewField::Add {
            project.on_new_field = OnNewField::Report;
        }
        execute(&project, &inputs, &attempt, &terminal)
    })
}

fn execute(
    project: &Project,
    inputs: &Inputs,
    attempt: &Attempt,
    terminal: &Terminal,
) -> Result<Done> {
    attempt.spare(&inputs.files())?;
    let mut report = terminal
        .showing("Running", |control| crate::run::run(project, inputs, attempt.started, control))?;
    let status = if report.needs_a_look() { "needs_a_look" } else { "done" };
    // The output is committed, so this can no longer be a failure.
    report.warnings.extend(
        attempt
            .write_report(status, serde_json::to_value(&report).unwrap_or_default())
            .err()
            .map(|it| it.to_string()),
    );
    terminal.summary(&summary(&report));
    if report.needs_a_look() || !terminal.quiet {
        report.remarks().iter().for_each(|line| terminal::say(line));
    }
    Ok(if report.needs_a_look() { Done::NeedsALook } else { Done::Cleanly })
}

fn summary(report: &Report) -> String {
    let rows = report.transactions.iter().map(|it| {
        vec![
            shortened(&it.name, 80),
            grouped(it.processed),
            grouped(it.inserted),
            grouped(it.rejected),
        ]
    });
    let table =
        terminal::columns(&["TABLE", "PROCESSED", "INSERTED", "REJECTED"], rows, &[1, 2, 3]);
    format!("{table}\nWrote {} in {:.2} s", report.target, report.seconds)
}

impl RunOptions {
    fn apply_to(&self, project: &mut Project, attempt: &Attempt) -> Result<()> {
        // Paths in the project start at its folder, but these start at the current one.
        let from_here = |path: &String| match std::path::absolute(path) {
            Ok(full) if project.folder != Path::new("") && Place::parse(path).is_path() => {
                full.display().to_string()
            }
            _ => path.clone(),
        };
        let before = project.clone();
        let output = &mut project.output;
        if let Some(to) = self.to.as_ref().map(from_here) {
            // The project's format and mode were chosen for its own target.
            let target = Target::new(&to, &Default::default(), Path::new(""))?;
            output.format = output.format.filter(|_| target.takes_any_format());
            output.mode = output.mode.filter(|_| target.is_database());
            output.to = Some(crate::base::secrets::referenced_url(&to));
        }
        output.format = self.format.or(output.format);
        output.mode = self.mode.or(output.mode);
        output.delimiter = self.delimiter.or(output.delimiter);
        output.table = self.table.clone().or(output.table.take());
        output.schema = self.schema.clone().or(output.schema.take());
        output.root_name = self.root_name.clone().or(output.root_name.take());
        output.first_object = self.first_object.unwrap_or(output.first_object);
        output.nested_object = self.nested_object.unwrap_or(output.nested_object);
        project.reading.strip_nul |= self.strip_nul;
        output.allow_empty |= self.allow_empty;
        output.adopt = self.adopt;
        project.rejects = self.rejects.as_ref().map(from_here).or(project.rejects.take());
        project.max_rejects = self.max_rejects.or(project.max_rejects);
        project.on_error = self.on_error.unwrap_or(project.on_error);
        project.on_new_field = self.on_new_field.unwrap_or(project.on_new_field);
        project.no_worse_than(&before).map_err(|error| Error::usage(error.message()))?;
        let target = crate::run::target(project, attempt.started)?;
        attempt.report.as_ref().map_or(Ok(()), |file| target.keep_apart(file, "the report"))
    }
}

impl Attempt {
    fn new(options: &RunOptions) -> Result<Attempt> {
        let started = super::started();
        let mut report = options.report.clone();
        if let Some(name) = options.report.as_ref().and_then(|file| file.to_str()) {
            report = Some(template::expand(name, &crate::run::variables(started))?.into());
        }
        Ok(Attempt { started, report })
    }

    /// Refuses a report that would replace one of `files`.
    fn spare(&self, files: &[PathBuf]) -> Result<()> {
        self.report.as_ref().map_or(Ok(()), |report| spare_inputs(report, files))
    }

    /// A scheduler must not find yesterday's report after today's failure.
    fn reporting_failure(&self, work: impl FnOnce() -> Result<Done>) -> Result<Done> {
        work().inspect_err(|error: &Error| {
            let is_a_report = |file: &&std::path::PathBuf| {
                std::fs::read(file)
                    .map_or(true, |old| old.is_empty() || old.starts_with(REPORT_START))
            };
            if self.report.as_ref().filter(is_a_report).is_some() {
                let _ =
                    self.write_report("failed", serde_json::json!({ "error": error.to_string() }));
            }
        })
    }

    fn write_report(&self, status: &str, details: serde_json::Value) -> Result<()> {
        let Some(file) = &self.report else { return Ok(()) };
        let mut report = serde_json::Map::from_iter([
            ("rowsmith".to_owned(), env!("CARGO_PKG_VERSION").into()),
            ("status".to_owned(), status.into()),
        ]);
        report.extend(details.as_object().cloned().unwrap_or_default());
        write_atomically(file, format!("{:#}\n", serde_json::Value::Object(report)).as_bytes())
    }
}

/// After a failure nothing has vouched for the report's name, so only a report is overwritten.
const REPORT_START: &[u8] = b"{\n  \"rowsmith\":";
