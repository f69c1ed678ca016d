//! Where the tables go, and what a run does about bad values.

use eframe::egui::Ui;

use super::browse::Browse;
use super::form;
use crate::editor::targets::Proposed;
use crate::editor::widgets::text_edit;
use crate::output::Target;
use crate::project::{Format, Mode, Nesting, OnError, OnNewField, Project};

const FORMATS: [(Format, &str); 7] = [
    (Format::Csv, "CSV"),
    (Format::ExcelCsv, "CSV for Excel"),
    (Format::Tsv, "TSV"),
    (Format::Parquet, "Parquet"),
    (Format::Jsonl, "JSON Lines"),
    (Format::Json, "Nested JSON"),
    (Format::Arrow, "Arrow IPC"),
];

const NESTINGS: [(Nesting, &str); 4] = [
    (Nesting::Array, "Array"),
    (Nesting::Object, "Object"),
    (Nesting::Variable, "Object for one row, else array"),
    (Nesting::NamedObject, "Named object"),
];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Files,
    Excel,
    Sqlite,
    Postgres,
}

const PLACES: [(Place, &str); 4] = [
    (Place::Files, "Files"),
    (Place::Excel, "Excel workbook"),
    (Place::Sqlite, "SQLite database"),
    (Place::Postgres, "PostgreSQL"),
];

#[derive(Default)]
pub struct OutputForm {
    browse: Browse,
}

impl OutputForm {
    pub fn ui(&mut self, ui: &mut Ui, project: &mut Project) {
        let place = self.target(ui, project);
        let output = &mut project.output;
        if place == Place::Files {
            let mut format = output.format.unwrap_or_default();
            form::choice(ui, "Format", &mut format, &FORMATS);
            output.format =
                Some(format).filter(|format| output.format.is_some() || *format != Format::Csv);
            if matches!(format, Format::Csv | Format::ExcelCsv) {
                form::choice(
                    ui,
                    "Delimiter",
                    &mut output.delimiter,
                    &[
                        (None, "Comma"),
                        (Some(';'), "Semicolon"),
                        (Some('|'), "Bar"),
                        (Some('\t'), "Tab"),
                    ],
                );
            }
            if format == Format::Json {
                form::choice(ui, "First object", &mut output.first_object, &NESTINGS);
                form::choice(ui, "Nested objects", &mut output.nested_object, &NESTINGS[..3]);
                form::optional(ui, "Root name", &mut output.root_name, "The table's name");
            }
        } else if place != Place::Excel {
            let modes = [
                (None, "Stop the run"),
                (Some(Mode::Replace), "Replace them"),
                (Some(Mode::Append), "Append to them"),
                (Some(Mode::Merge), "Merge by Key"),
            ];
            form::choice(ui, "If tables have rows", &mut output.mode, &modes);
            (place == Place::Postgres)
                .then(|| form::optional(ui, "Schema", &mut output.schema, "The connection's own"));
        }
        form::optional(ui, "Only the table", &mut output.table, "All tables");
        form::tick(ui, "An input without records may replace rows", &mut output.allow_empty);
        ui.separator();
        form::choice(
            ui,
            "A value that does not fit",
            &mut project.on_error,
            &[(OnError::Abort, "Stops the run"), (OnError::Reject, "Rejects its record")],
        );
        if project.on_error == OnError::Reject {
            form::optional(ui, "Rejects file", &mut project.rejects, "Beside the output");
            form::optional_number(ui, "Most rejects", &mut project.max_rejects, "No limit");
        }
        let policies = [
            (OnNewField::Report, "Is reported"),
            (OnNewField::Fail, "Stops the run"),
            (OnNewField::Add, "Is added to that run's output"),
            (OnNewField::Ignore, "Is ignored"),
        ];
        form::choice(ui, "A new field", &mut project.on_new_field, &policies);
    }

    fn target(&mut self, ui: &mut Ui, project: &mut Project) -> Place {
        let mut to = project.output.to.take().unwrap_or_default();
        let place_of = |to: &str| match Target::new(to, &Default::default(), &project.folder) {
            Ok(Target::Excel(_)) => Place::Excel,
            Ok(Target::Database(database)) if database.file().is_some() => Place::Sqlite,
            Ok(Target::Database(_)) => Place::Postgres,
            _ if to.starts_with("${") && project.output.mode.is_some() => Place::Postgres,
            _ => Place::Files,
        };
        let mut place = place_of(&to);
        form::choice(ui, "Write to", &mut place, &PLACES);
        if place != place_of(&to) {
            let proposed = Proposed::for_source(project.source.as_ref());
            to = match place {
                Place::Files => proposed.folder,
                Place::Excel => proposed.workbook,
                Place::Sqlite => proposed.database,
                Place::Postgres => "postgres://localhost/postgres".to_owned(),
            };
        }
        form::row(ui, "Target", |ui| {
            ui.horizontal(|ui| {
                let room = if place == Place::Postgres { 0.0 } else { 96.0 };
                ui.add(
                    text_edit(&mut to, "A folder, or one file such as orders.csv")
                        .desired_width(ui.available_width() - room),
                )
                .accessible_name("Target");
                let picked = (room > 0.0).then(|| {
                    self.browse.ui(ui, move |dialog| {
                        if place == Place::Files {
                            dialog.pick_folder()
                        } else {
                            dialog.save_file()
                        }
                    })
                });
                picked.flatten().into_iter().for_each(|picked| to = picked);
            });
        });
        form::hint(
            ui,
            if place == Place::Postgres {
                "A password is kept in memory only. PGPASSWORD and the other PG variables work too."
            } else {
                "Relative to the project. {run} stands for the run's start time."
            },
        );
        let output = &mut project.output;
        output.format.take_if(|_| place != Place::Files);
        output.mode.take_if(|_| matches!(place, Place::Files | Place::Excel));
        output.to = Some(to).filter(|to| !to.is_empty());
        place
    }
}
