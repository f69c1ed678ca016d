//! `rowsmith run` and `rowsmith convert`.

use std::path::{Path, PathBuf};

use super::arguments::{Common, DetectOptions, RunOptions, Subject};
use super::outcome::Done;
use super::reading::started;
use super::report_file::ReportFile;
use super::terminal::{self, Terminal};
use crate::base::error::{Error, Result};
use crate::base::place::Place;
use crate::base::secrets::Secrets;
use crate::base::words::{grouped, shortened};
use crate::output::{Target, spare_inputs};
use crate::project::{OnNewField, OutputSettings, Project};
use crate::run::Report;
use crate::source::Inputs;

pub fn run(subject: &Subject, options: &RunOptions) -> Result<Done> {
    let secrets = &subject.common.secrets;
    with_report_file(options, secrets, |report_file| {
        let (mut project, inputs, terminal) = subject.load()?;
        options.apply_to(&mut project, secrets)?;
        check_target(&project, report_file, secrets)?;
        spare(
            &Vec::from_iter(project.lookup_files().chain([subject.project.clone()])),
            report_file,
        )?;
        execute(&project, &inputs, report_file, secrets, &terminal)
    })
}

pub fn convert(
    inputs: &[String],
    detection: &DetectOptions,
    options: &RunOptions,
    common: &Common,
) -> Result<Done> {
    let secrets = &common.secrets;
    with_report_file(options, secrets, |report_file| {
        let mut settings = detection.settings(inputs, common)?;
        let terminal = common.terminal();
        options.apply_to(&mut settings, secrets)?;
        check_target(&settings, report_file, secrets)?;
        let inputs = common.open_sample(&mut settings, detection, &terminal)?;
        inputs.will_read_again();
        let mut project = detection.propose(settings, &inputs, &terminal)?;
        // Detection has just added all there is.
        if project.on_new_field == OnNewField::Add {
            project.on_new_field = OnNewField::Report;
        }
        execute(&project, &inputs, report_file, secrets, &terminal)
    })
}

/// Does `work`, and reports its failure, at whatever stage that comes.
fn with_report_file(
    options: &RunOptions,
    secrets: &Secrets,
    work: impl FnOnce(Option<&ReportFile>) -> Result<Done>,
) -> Result<Done> {
    let Some(name) = &options.report else { return work(None) };
    let report_file = ReportFile::named(name, secrets)?;
    let outcome = work(Some(&report_file));
    if let Err(error) = &outcome {
        report_file.write_failure(error);
    }
    outcome
}

/// Refuses a target that is none, or that could take the report's name, before anything is read.
fn check_target(
    project: &Project,
    report_file: Option<&ReportFile>,
    secrets: &Secrets,
) -> Result<()> {
    let target = crate::run::target(project, started(), secrets)?;
    match report_file {
        Some(file) => target.keep_apart(&file.path, "the report"),
        None => Ok(()),
    }
}

/// Refuses a report that would replace one of `files`.
fn spare(files: &[PathBuf], report_file: Option<&ReportFile>) -> Result<()> {
    match report_file {
        Some(file) => spare_inputs(&file.path, files),
        None => Ok(()),
    }
}

fn execute(
    project: &Project,
    inputs: &Inputs,
    report_file: Option<&ReportFile>,
    secrets: &Secrets,
    terminal: &Terminal,
) -> Result<Done> {
    spare(&inputs.files(), report_file)?;
    let mut report = terminal.showing("Running", |control| {
        crate::run::run(project, inputs, started(), secrets, control)
    })?;
    if let Some(file) = report_file
        && let Err(error) = file.write_success(&report)
    {
        // The output is committed, so this can no longer be a failure.
        report.warnings.push(error.to_string());
    }
    terminal.summary(&summary(&report));
    if report.needs_a_look() || !terminal.quiet {
        for remark in report.remarks() {
            terminal::say(&remark);
        }
    }
    Ok(if report.needs_a_look() { Done::NeedsALook } else { Done::Cleanly })
}

fn summary(report: &Report) -> String {
    let mut titles = vec!["TABLE", "PROCESSED", "INSERTED", "REJECTED"];
    if report.transactions.iter().any(|table| table.filtered > 0) {
        titles.push("FILTERED");
    }
    let rows = report.transactions.iter().map(|table| {
        let counts = [table.processed, table.inserted, table.rejected, table.filtered];
        let cells = std::iter::once(shortened(&table.name, 80)).chain(counts.map(grouped));
        cells.take(titles.len()).collect()
    });
    let table = terminal::columns(&titles, rows, &Vec::from_iter(1..titles.len()));
    format!("{table}\nWrote {} in {:.2} s", report.target, report.seconds)
}

impl RunOptions {
    /// An option that is given wins over the project's setting.
    fn apply_to(&self, project: &mut Project, secrets: &Secrets) -> Result<()> {
        let before = project.clone();
        if let Some(to) = &self.to {
            retarget(&mut project.output, &from_current_folder(to, &project.folder), secrets)?;
        }
        self.apply_to_output(&mut project.output);
        if let Some(rejects) = &self.rejects {
            project.rejects = Some(from_current_folder(rejects, &project.folder));
        }
        project.reading.strip_nul |= self.strip_nul;
        project.max_rejects = self.max_rejects.or(project.max_rejects);
        project.on_error = self.on_error.unwrap_or(project.on_error);
        project.on_new_field = self.on_new_field.unwrap_or(project.on_new_field);
        project.no_worse_than(&before).map_err(|error| Error::usage(error.message()))
    }

    fn apply_to_output(&self, output: &mut OutputSettings) {
        output.format = self.format.or(output.format);
        output.mode = self.mode.or(output.mode);
        output.delimiter = self.delimiter.or(output.delimiter);
        output.table = self.table.clone().or(output.table.take());
        output.schema = self.schema.clone().or(output.schema.take());
        output.root_name = self.root_name.clone().or(output.root_name.take());
        output.first_object = self.first_object.unwrap_or(output.first_object);
        output.nested_object = self.nested_object.unwrap_or(output.nested_object);
        output.decimal_comma |= self.decimal_comma;
        output.date_format = self.output_date_format.clone().or(output.date_format.take());
        output.zone = self.output_zone.clone().or(output.zone.take());
        output.allow_empty |= self.allow_empty;
        output.adopt = self.adopt;
    }
}

/// The project's format and mode were chosen for its own target, and stay only if they suit `to`.
fn retarget(output: &mut OutputSettings, to: &str, secrets: &Secrets) -> Result<()> {
    let target = Target::new(to, &OutputSettings::default(), Path::new(""))?;
    if !target.takes_any_format() {
        output.format = None;
    }
    if !target.is_database() {
        output.mode = None;
    }
    output.to = Some(secrets.referenced_url(to));
    Ok(())
}

/// Paths in a project start at its folder, but an option's start at the current one.
fn from_current_folder(place: &str, project_folder: &Path) -> String {
    if project_folder != Path::new("")
        && Place::parse(place).is_path()
        && let Ok(absolute) = std::path::absolute(place)
    {
        return absolute.display().to_string();
    }
    place.to_owned()
}
