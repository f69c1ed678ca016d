//! Asks for a path: to open, to save in, or to refresh from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::Ui;
use rfd::FileDialog;

use super::browse::Browse;
use super::question::Question;
use super::{Dialog, Flow, buttons, focus_once, form, refresh};
use crate::base::secrets::Secrets;
use crate::editor::context::Context;
use crate::editor::document::Document;
use crate::editor::exports::Export;
use crate::editor::intent::{Intent, Leaving};
use crate::editor::opening::{Start, has_project_extension, typed_path};
use crate::editor::widgets::text_edit;
use crate::project::Project;

pub struct PathPrompt {
    purpose: PathUse,
    typed: String,
    browse: Browse,
    focused: bool,
}

enum PathUse {
    Open,
    Save(Option<Leaving>),
    Refresh(Arc<Project>, Secrets),
    Export(Export),
}

impl PathPrompt {
    fn new(purpose: PathUse, typed: String) -> PathPrompt {
        PathPrompt { purpose, typed, browse: Browse::default(), focused: false }
    }

    pub fn to_open() -> PathPrompt {
        PathPrompt::new(PathUse::Open, String::new())
    }

    pub fn to_refresh(cx: &Context) -> PathPrompt {
        let purpose = PathUse::Refresh(cx.document.project.clone(), cx.secrets.clone());
        PathPrompt::new(purpose, String::new())
    }

    pub fn to_save(document: &Document, then: Option<Leaving>) -> PathPrompt {
        let file = proposed_file(document);
        PathPrompt::to_save_in(&std::path::absolute(&file).unwrap_or(file), then)
    }

    pub fn to_export(document: &Document, export: Export) -> PathPrompt {
        let file = proposed_file(document).with_extension(export.extensions()[0]);
        let file = std::path::absolute(&file).unwrap_or(file);
        PathPrompt::new(PathUse::Export(export), file.display().to_string())
    }

    pub fn to_save_in(file: &Path, then: Option<Leaving>) -> PathPrompt {
        PathPrompt::new(PathUse::Save(then), file.display().to_string())
    }

    /// A project always ends in `.ron`, so that it can never replace its own sample.
    fn file_to_save(&self) -> PathBuf {
        let file = typed_path(&self.typed);
        if let PathUse::Export(export) = &self.purpose {
            let is_own =
                |it: &&str| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(it));
            let known = export.extensions();
            return if known.iter().any(is_own) {
                file
            } else {
                file.with_added_extension(known[0])
            };
        }
        if has_project_extension(&file) { file } else { file.with_added_extension("ron") }
    }

    fn input(&mut self, ui: &mut Ui, is_saving: bool) {
        let hint = if is_saving { "A file" } else { "A file, folder, glob or URL" };
        let width = ui.available_width() - Browse::WIDTH;
        let edit = text_edit(&mut self.typed, hint).desired_width(width);
        let input = ui.add(edit).accessible_name("Path");
        focus_once(ui, &input, &mut self.focused);
        let picked = if is_saving {
            let proposed = self.file_to_save();
            self.browse.ui(ui, move |dialog| pick_to_save(dialog, &proposed))
        } else {
            self.browse.ui(ui, FileDialog::pick_file)
        };
        if let Some(picked) = picked {
            self.typed = picked;
        }
    }

    fn intent(&self) -> Intent {
        match &self.purpose {
            PathUse::Open => Intent::Start(Start::typed(&self.typed)),
            PathUse::Save(then) => Intent::SaveAs(self.file_to_save(), then.clone()),
            PathUse::Export(export) => {
                let file = self.file_to_save();
                let write = export.clone().into_file(file.clone());
                if !file.exists() {
                    return write;
                }
                let again = PathPrompt::new(PathUse::Export(export.clone()), self.typed.clone());
                let again = Intent::Show(Box::new(again));
                Intent::Show(Box::new(Question::save_over(&file, write, again)))
            }
            PathUse::Refresh(project, secrets) => {
                refresh(project, vec![typed_path(&self.typed).display().to_string()], secrets)
            }
        }
    }
}

fn proposed_file(document: &Document) -> PathBuf {
    let stem = match document.project.transactions.first() {
        Some(entry) => entry.name.replace(|c: char| !c.is_alphanumeric(), "_"),
        None => "project".to_owned(),
    };
    let name = format!("{stem}.ron");
    if document.is_in_editors_folder {
        // Failing both, it is the working folder.
        return dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join(name);
    }
    document.file.clone().unwrap_or_else(|| document.project.folder.join(name))
}

fn pick_to_save(dialog: FileDialog, proposed: &Path) -> Option<PathBuf> {
    dialog
        .set_directory(proposed.parent().unwrap_or(Path::new(".")))
        .set_file_name(proposed.file_name().unwrap_or_default().to_string_lossy())
        .save_file()
}

impl Dialog for PathPrompt {
    fn title(&self) -> String {
        let title = match &self.purpose {
            PathUse::Export(export) => export.title(),
            PathUse::Open => "Open a path or URL",
            PathUse::Save(_) => "Save the project",
            PathUse::Refresh(..) => "Refresh from other samples",
        };
        title.to_owned()
    }

    fn width(&self) -> f32 {
        620.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        let is_saving = matches!(self.purpose, PathUse::Save(_) | PathUse::Export(_));
        ui.horizontal(|ui| self.input(ui, is_saving));
        if is_saving && self.file_to_save().exists() {
            form::complaint(ui, "this file exists already");
        }
        let confirm = match self.purpose {
            PathUse::Open => "Open",
            PathUse::Save(_) | PathUse::Export(_) => "Save",
            PathUse::Refresh(..) => "Compare",
        };
        let is_dictionary = matches!(self.purpose, PathUse::Export(Export::Dictionary(_)));
        let hint =
            if is_dictionary { "End it in .md for Markdown, or in .xlsx for a sheet." } else { "" };
        let flow = buttons(ui, hint, confirm, !self.typed.trim().is_empty());
        if flow == Flow::Confirm {
            intents.push(self.intent());
        }
        flow
    }
}
