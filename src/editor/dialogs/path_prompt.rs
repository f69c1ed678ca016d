//! Choosing files. The system's dialog may be missing, so a path can always be typed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use eframe::egui::{ScrollArea, TextEdit, Ui};

use super::{Dialog, Flow, Question, buttons, focus_once, form};
use crate::editor::command::Command;
use crate::editor::document::Document;
use crate::editor::intent::{Intent, Leaving};
use crate::editor::opening::Start;
use crate::editor::task::Task;
use crate::editor::widgets::{CODE, text_edit};
use crate::project::Project;

/// A button that asks the system's dialog for a path, without blocking the window.
#[derive(Default)]
pub struct Browse(Option<Task<Option<PathBuf>>>);

impl Browse {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        pick: impl FnOnce(rfd::FileDialog) -> Option<PathBuf> + Send + 'static,
    ) -> Option<String> {
        if ui.add_enabled(self.0.is_none(), eframe::egui::Button::new("Browse…")).clicked() {
            self.0 = Some(Task::spawn(ui.ctx(), |_, _| Ok(pick(rfd::FileDialog::new()))));
        }
        Task::poll(&mut self.0)?.ok()?.map(|path| path.display().to_string())
    }
}

pub fn pick_to_open() -> Intent {
    let pick = |_: &_| {
        let asked = Instant::now();
        Ok(match rfd::FileDialog::new().set_title("Open a sample or a project").pick_files() {
            Some(files) => vec![Intent::Start(Start::Paths(files))],
            // Nobody cancels this fast: there was no dialog to show.
            None if asked.elapsed().as_millis() < 400 => vec![Intent::Command(Command::OpenTyped)],
            None => Vec::new(),
        })
    };
    Intent::Work("Choose a file", Box::new(pick))
}

/// Saves, after asking whatever has to be asked first.
pub fn save(document: &Document, then: Option<Leaving>) -> Intent {
    let Some(file) = document.file.clone() else {
        return Intent::Show(Box::new(PathPrompt::to_save(document, then)));
    };
    let (title, text) = match () {
        _ if document.changed_on_disk() => (
            "Overwrite the newer file?",
            "has changed on disk since it was opened. Saving replaces those changes with your version.",
        ),
        _ if document.has_comments => (
            "Save without the comments?",
            "has comments, and saving drops them. A note on a field or transaction is kept.",
        ),
        _ => return Intent::Save(file, then),
    };
    let other = Intent::Show(Box::new(PathPrompt::to_save(document, then.clone())));
    let answers = vec![
        ("Save anyway", vec![Intent::Save(file, then)]),
        ("Cancel", Vec::new()),
        ("Save as…", vec![other]),
    ];
    Intent::Show(Box::new(Question::new(title, format!("{} {text}", document.name()), answers)))
}

pub fn ask_to_save(document: &Document, leaving: Leaving) -> Question {
    let answers = vec![
        ("Save", vec![save(document, Some(leaving.clone()))]),
        ("Cancel", Vec::new()),
        ("Discard changes", vec![Intent::Leave(leaving)]),
    ];
    Question::new(
        "Save your changes?",
        format!("{} has changes that are not saved.", document.name()),
        answers,
    )
}

pub fn save_as(document: &Document, file: PathBuf, then: Option<Leaving>) -> Intent {
    let Ok(existing) = file.canonicalize() else { return Intent::Save(file, then) };
    if document.file.as_ref().and_then(|own| own.canonicalize().ok()) == Some(existing) {
        return save(document, then);
    }
    let prompt = PathPrompt::new(PathUse::Save(then.clone()), file.display().to_string());
    let question = Question::save_over(
        &file,
        Intent::Save(file.clone(), then),
        Intent::Show(Box::new(prompt)),
    );
    Intent::Show(Box::new(question))
}

pub struct PathPrompt {
    purpose: PathUse,
    typed: String,
    browse: Browse,
    focused: bool,
}

enum PathUse {
    Open,
    Save(Option<Leaving>),
    Refresh(Arc<Project>),
}

impl PathPrompt {
    fn new(purpose: PathUse, typed: String) -> PathPrompt {
        PathPrompt { purpose, typed, browse: Browse::default(), focused: false }
    }

    pub fn to_open() -> PathPrompt {
        PathPrompt::new(PathUse::Open, String::new())
    }

    pub fn to_refresh(document: &Document) -> PathPrompt {
        PathPrompt::new(PathUse::Refresh(document.project.clone()), String::new())
    }

    pub fn to_save(document: &Document, then: Option<Leaving>) -> PathPrompt {
        let stem = document.project.transactions.first().map_or("project".to_owned(), |it| {
            it.name.replace(|c: char| !c.is_alphanumeric(), "_")
        });
        let name = format!("{stem}.ron");
        let file = if document.is_in_editors_folder {
            dirs::document_dir().or_else(dirs::home_dir).unwrap_or_default().join(name)
        } else {
            document.file.clone().unwrap_or_else(|| document.project.folder.join(name))
        };
        PathPrompt::new(
            PathUse::Save(then),
            std::path::absolute(&file).unwrap_or(file).display().to_string(),
        )
    }

    /// A project always ends in `.ron`, so that it can never replace its own sample.
    fn file_to_save(&self) -> PathBuf {
        let file = crate::editor::opening::typed_path(&self.typed);
        if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")) {
            file
        } else {
            file.with_added_extension("ron")
        }
    }
}

impl Dialog for PathPrompt {
    fn title(&self) -> String {
        match self.purpose {
            PathUse::Open => "Open a path or URL",
            PathUse::Save(_) => "Save the project",
            PathUse::Refresh(_) => "Refresh from other samples",
        }
        .to_owned()
    }

    fn width(&self) -> f32 {
        620.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        let (is_saving, file) = (matches!(self.purpose, PathUse::Save(_)), self.file_to_save());
        ui.horizontal(|ui| {
            let edit = text_edit(
                &mut self.typed,
                if is_saving { "A file" } else { "A file, folder, glob or URL" },
            )
            .desired_width(ui.available_width() - 96.0);
            let input = ui.add(edit).accessible_name("Path");
            focus_once(ui, &input, &mut self.focused);
            let start = file.clone();
            let picked = self.browse.ui(ui, move |dialog| match is_saving {
                true => dialog
                    .set_directory(start.parent().unwrap_or(Path::new(".")))
                    .set_file_name(start.file_name().unwrap_or_default().to_string_lossy())
                    .save_file(),
                false => dialog.pick_file(),
            });
            picked.into_iter().for_each(|picked| self.typed = picked);
        });
        if is_saving && file.exists() {
            form::complaint(ui, "this file exists already");
        }
        let confirm = match self.purpose {
            PathUse::Open => "Open",
            PathUse::Save(_) => "Save",
            PathUse::Refresh(_) => "Compare",
        };
        let flow = buttons(ui, "", confirm, !self.typed.trim().is_empty());
        intents.extend((flow == Flow::Confirm).then(|| match &self.purpose {
            PathUse::Open => Intent::Start(Start::typed(&self.typed)),
            PathUse::Save(then) => Intent::SaveAs(self.file_to_save(), then.clone()),
            PathUse::Refresh(project) => super::refresh(
                project,
                vec![crate::editor::opening::typed_path(&self.typed).display().to_string()],
            ),
        }));
        flow
    }
}

#[derive(Default)]
pub struct PasteJson {
    text: String,
    focused: bool,
}

impl Dialog for PasteJson {
    fn title(&self) -> String {
        "Paste JSON".to_owned()
    }

    fn width(&self) -> f32 {
        640.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        // Laying out megabytes of text would freeze the window.
        if self.text.len() > 100_000 {
            ui.label(format!("{} of text.", indicatif::DecimalBytes(self.text.len() as u64)));
        } else {
            ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                let edit = TextEdit::multiline(&mut self.text)
                    .font(CODE)
                    .hint_text("One document, or JSON Lines")
                    .desired_rows(14)
                    .desired_width(f32::INFINITY);
                let input = ui.add(edit).accessible_name("JSON");
                focus_once(ui, &input, &mut self.focused);
            });
        }
        let flow = buttons(
            ui,
            "It is kept as a file, and saved beside the project.",
            "Detect",
            !self.text.trim().is_empty(),
        );
        intents.extend(
            (flow == Flow::Confirm)
                .then(|| Intent::Start(Start::Pasted(std::mem::take(&mut self.text)))),
        );
        flow
    }
}
