//! The project's settings: source, reading, detection and output.

use std::sync::Arc;

use eframe::egui::Ui;

use super::output_form::OutputForm;
use super::source_form::SourceForm;
use super::{Dialog, Flow, form};
use crate::base::error::{Error, Result};
use crate::editor::context::Context;
use crate::editor::detection::detect_again;
use crate::editor::intent::Intent;
use crate::editor::opening::{Start, for_sample, propose_target};
use crate::editor::sample::Scanned;
use crate::editor::targets::Proposed;
use crate::path::Pattern;
use crate::profile::Profile;
use crate::project::{Arrays, Edit, Project, Source};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Source,
    Reading,
    Detection,
    Output,
}

pub struct SettingsDialog {
    tab: Tab,
    /// `None` where the settings start a new project.
    original: Option<Arc<Project>>,
    scanned: Option<Arc<Scanned>>,
    draft: Project,
    /// The text of each list in `PATTERN_LISTS`.
    patterns: [String; 5],
    detects_again: bool,
    source: SourceForm,
    output: OutputForm,
    refusal: Option<Error>,
}

type PatternList = fn(&mut Project) -> &mut Vec<Pattern>;

const PATTERN_LISTS: [(&str, &str, PatternList); 5] = [
    ("Include only", "Everything", |project| &mut project.detection.include),
    ("Ignore", "orders/customer/t*", |project| &mut project.ignore),
    ("Keep as JSON", "orders/tags", |project| &mut project.detection.keep_json),
    ("Members are rows in", "Objects whose keys are data", |project| &mut project.detection.keyed),
    ("Members are columns in", "Objects whose keys only look like data", |project| {
        &mut project.detection.not_keyed
    }),
];

impl SettingsDialog {
    pub fn new(cx: &Context, tab: Tab) -> SettingsDialog {
        SettingsDialog {
            tab,
            original: Some(cx.document.project.clone()),
            scanned: cx.sample.scanned.clone(),
            ..SettingsDialog::of(cx.project.clone())
        }
    }

    pub fn for_new_source() -> SettingsDialog {
        SettingsDialog::of(for_sample(Source::Http(Box::default()), Default::default()))
    }

    fn of(mut draft: Project) -> SettingsDialog {
        let patterns = PATTERN_LISTS.map(|(.., list)| {
            list(&mut draft).iter().map(Pattern::to_string).collect::<Vec<_>>().join("\n")
        });
        let (source, output) = (SourceForm::default(), OutputForm::default());
        SettingsDialog {
            tab: Tab::Source,
            original: None,
            scanned: None,
            draft,
            patterns,
            detects_again: false,
            source,
            output,
            refusal: None,
        }
    }

    fn reading(&mut self, ui: &mut Ui) {
        let reading = &mut self.draft.reading;
        form::optional(
            ui,
            "Encoding",
            &mut reading.encoding,
            "utf-8, unless a byte order mark says otherwise",
        );
        form::tick(ui, "The input is YAML, whatever its name", &mut reading.yaml);
        form::texts(ui, "Texts that mean NULL", &mut reading.nulls, "Empty text");
        form::tick(ui, "Trim white space from text", &mut reading.trim);
        form::tick(ui, "Remove the character U+0000", &mut reading.strip_nul);
        form::optional(
            ui,
            "Date format",
            &mut reading.date_format,
            "Beside ISO 8601, such as dd/MM/yyyy",
        );
        form::optional(ui, "Time format", &mut reading.time_format, "Such as hh:mm a");
        form::optional(
            ui,
            "Date and time format",
            &mut reading.datetime_format,
            "Such as dd/MM/yyyy HH:mm",
        );
        form::optional(
            ui,
            "Timestamp format",
            &mut reading.timestamp_format,
            "With a zone, such as dd/MM/yyyy HH:mm XXX",
        );
        form::optional_lines(
            ui,
            "Preprocessor",
            &mut reading.preprocessor,
            "JavaScript that reads `message` and sets `value`",
        );
    }

    fn detection(&mut self, ui: &mut Ui) {
        let detection = &mut self.draft.detection;
        let arrays = [
            (Arrays::Tables, "Linked tables"),
            (Arrays::Json, "JSON text in one column"),
            (Arrays::Rows, "One flat table"),
        ];
        form::choice(ui, "Nested arrays become", &mut detection.arrays, &arrays);
        form::optional(ui, "Name separator", &mut detection.separator, "_");
        form::tick(ui, "Names that SQL needs no quotes for", &mut detection.sql_names);
        form::tick(ui, "All fields as text", &mut detection.all_text);
        form::tick(ui, "Recognise well-known spellings of dates", &mut detection.parse_dates);
        for ((label, hint, _), text) in PATTERN_LISTS.iter().zip(&mut self.patterns) {
            form::lines(ui, label, text, hint, 1);
        }
        form::optional_lines(
            ui,
            "Template",
            &mut detection.template,
            "A JSON record whose values give the fields their types",
        );
        if self.scanned.is_some() {
            form::tick(ui, "Detect again now, replacing the mapping", &mut self.detects_again);
        }
    }

    fn intents(&self) -> Result<Vec<Intent>> {
        if let Some(why) = self.source.refusal() {
            return Err(Error::new(why));
        }
        let mut project = self.draft.clone();
        for ((label, _, list), text) in PATTERN_LISTS.iter().zip(&self.patterns) {
            *list(&mut project) = Pattern::parse_list(text)
                .map_err(|error| Error::new(format!("{label}: {error}")))?;
        }
        self.source.take_secrets(&mut project);
        project.no_worse_than(self.original.as_deref().unwrap_or(&Project::default()))?;
        if project.output.to.as_ref().is_some_and(|to| !to.contains("${")) {
            crate::run::target(&project, jiff::Timestamp::now())?;
        }
        let Some(original) = self.original.clone() else {
            return Ok(vec![Intent::Start(Start::Settings(Box::new(project)))]);
        };
        if self.detects_again
            && let Some(scanned) = self.scanned.clone()
        {
            let detect = move |control: &_| {
                let profile = Profile::scan(&scanned.inputs, &project, control, |_| {})?;
                detect_again(&original, &project, &profile, &scanned.inputs)
            };
            return Ok(vec![Intent::Work("Detect again", Box::new(detect))]);
        }
        Ok(vec![Intent::Edit("Settings", Edit::between_settings(&original, &project))])
    }
}

impl Dialog for SettingsDialog {
    fn title(&self) -> String {
        if self.original.is_some() { "Project settings" } else { "New project" }.to_owned()
    }

    fn width(&self) -> f32 {
        700.0
    }

    fn is_busy(&self) -> bool {
        self.source.is_busy()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        ui.horizontal(|ui| {
            for (tab, label) in [
                (Tab::Source, "Source"),
                (Tab::Reading, "Reading"),
                (Tab::Detection, "Detection"),
                (Tab::Output, "Output"),
            ] {
                ui.selectable_value(&mut self.tab, tab, label)
                    .accessible_name(format!("{label} tab"));
            }
        });
        ui.separator();
        let proposed = Proposed::for_source(self.draft.source.as_ref()).folder;
        form::scrolled(ui, |ui| {
            // One height for every tab, so that the tabs stay under the pointer.
            ui.set_min_height(form::most_height(ui));
            match self.tab {
                Tab::Source => self.source.ui(ui, &mut self.draft),
                Tab::Reading => self.reading(ui),
                Tab::Detection => self.detection(ui),
                Tab::Output => self.output.ui(ui, &mut self.draft),
            }
        });
        // A new project's target follows its source until the user names one.
        if self.original.is_none() && self.draft.output.to == Some(proposed) {
            propose_target(&mut self.draft);
        }
        let mut refusal = self.refusal.take();
        let flow = form::confirmed(ui, ("", "OK"), &mut refusal, intents, || self.intents());
        self.refusal = refusal;
        flow
    }
}
