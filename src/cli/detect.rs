//! `rowsmith detect`.

use std::path::Path;

use super::arguments::{Common, DetectOptions};
use super::terminal::{Terminal, say};
use super::{Done, print};
use crate::base::error::{Error, Result};
use crate::base::words::counted;
use crate::output::spare_inputs;
use crate::path::Pattern;
use crate::profile::Profile;
use crate::project::{Detection, Project, Reading, Source};
use crate::source::Inputs;

pub fn detect(
    settings: Project,
    options: &DetectOptions,
    output: Option<&Path>,
    force: bool,
    common: &Common,
) -> Result<Done> {
    if let Some(file) = output.filter(|file| file.is_file() && !force) {
        return Err(Error::new(format!("{} exists already", file.display())).with_help(
            "`rowsmith refresh` updates it and keeps your edits; `--force` overwrites it",
        ));
    }
    let terminal = common.terminal();
    let inputs = common.open(&settings, &[], &terminal)?;
    output.map_or(Ok(()), |file| spare_inputs(file, &inputs.files()))?;
    let mut project = options.propose(settings, &inputs, &terminal)?;
    if let Some(Source::Http(http)) = &mut project.source {
        **http = common.web_overrides().applied_to(http);
        // Stated, it holds even on a day when the first page no longer shows it.
        if let Some(paging) = inputs.found_paging() {
            http.paging = paging;
        }
    } else if common.paging.is_some() || common.service_errors.is_some() {
        say(
            "Only a project of one URL can hold `--paging` or `--service-errors`; give them to each run.",
        );
    }
    for name in project.secret_names().iter().filter(|name| std::env::var_os(name).is_none()) {
        say(&format!(
            "The project holds no secret; set the environment variable {name} to run it."
        ));
    }
    output.and_then(Path::parent).inspect(|folder| project.move_to(folder));
    project.output.to = Some(Project::USUAL_TARGET.to_owned());
    let Some(file) = output else { return print(project.to_string()) };
    project.save(file)?;
    let placed = project.placed();
    let lines = placed.iter().map(|it| {
        format!(
            "{:indent$}{}: {}",
            "",
            it.transaction.name,
            counted(it.transaction.fields.len(), "field"),
            indent = 2 * it.depth
        )
    });
    terminal.summary(&format!(
        "{}\nWrote {}",
        lines.collect::<Vec<_>>().join("\n"),
        file.display()
    ));
    Ok(Done::Cleanly)
}

impl DetectOptions {
    /// A project with these options, `inputs` as its source, and no transactions yet.
    pub(super) fn settings(&self, inputs: &[String], common: &Common) -> Result<Project> {
        let patterns = |lists: &[String]| {
            Pattern::parse_list(&lists.join("\n")).map_err(|error| Error::usage(error.to_string()))
        };
        let reading = Reading {
            encoding: common.encoding.clone(),
            preprocessor: None,
            trim: self.trim,
            nulls: self.nulls.clone(),
            strip_nul: false,
            yaml: common.yaml,
            date_format: self.date_format.clone(),
            time_format: self.time_format.clone(),
            datetime_format: self.datetime_format.clone(),
            timestamp_format: self.timestamp_format.clone(),
        };
        crate::value::Type::ALL
            .into_iter()
            .try_for_each(|ty| reading.format(ty).map(drop))
            .map_err(Error::usage)?;
        let detection = Detection {
            entry: None,
            include: patterns(&self.include)?,
            keep_json: patterns(&self.keep_json)?,
            keyed: patterns(&self.keyed)?,
            not_keyed: patterns(&self.not_keyed)?,
            arrays: self.arrays,
            separator: self.separator.clone(),
            sql_names: self.sql_names,
            all_text: self.all_text,
            parse_dates: self.parse_dates,
            template: self.template.as_deref().map(crate::base::disk::read_text).transpose()?,
        };
        Ok(Project {
            source: Some(Source::named(inputs)),
            reading,
            detection,
            ignore: patterns(&self.exclude)?,
            ..Project::default()
        })
    }

    pub(super) fn propose(
        &self,
        mut settings: Project,
        inputs: &Inputs,
        terminal: &Terminal,
    ) -> Result<Project> {
        let profile = terminal
            .showing("Detecting", |control| Profile::scan(inputs, &settings, control, |_| {}))?;
        let entry = self.entry.as_ref().map(|typed| profile.read_entry(typed));
        settings.detection.entry =
            entry.transpose().map_err(|error| Error::usage(error.to_string()))?;
        let include = &settings.detection.include;
        if let Some(pattern) =
            include.first().filter(|_| profile.unmatched(include).count() == include.len())
        {
            return Err(Error::new(format!("`--include {pattern}` matches nothing in the sample"))
                .with_help("patterns start at the document's root"));
        }
        for pattern in [include, &settings.ignore, &settings.detection.keep_json]
            .into_iter()
            .flat_map(|patterns| profile.unmatched(patterns))
        {
            say(&format!(
                "`{pattern}` matches nothing in the sample. Patterns start at the document's root."
            ));
        }
        let project = crate::detect::propose(&profile, &settings, &inputs.stem())?;
        for own in project.placed() {
            let noted = own.transaction.fields.iter().filter(|field| !field.note.is_empty());
            noted.for_each(|field| {
                say(&format!(
                    "`{}` of `{}` stays Text. {}",
                    field.name, own.transaction.name, field.note
                ))
            });
        }
        Ok(project)
    }
}
