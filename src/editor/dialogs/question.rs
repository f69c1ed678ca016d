//! Dialogs that only ask something.

use std::path::{Path, PathBuf};

use eframe::egui::{Label, Ui};

use super::{Dialog, Flow, focus_once};
use crate::base::control::Control;
use crate::base::words::{counted, shortened};
use crate::editor::command::Command;
use crate::editor::intent::Intent;
use crate::editor::opening::Start;
use crate::editor::recovery::Unsaved;
use crate::editor::theme::size;
use crate::editor::widgets::{at_right, primary};

pub struct Question {
    title: String,
    text: String,
    /// The first is the usual one.
    answers: Vec<(&'static str, Vec<Intent>)>,
    focused: bool,
}

impl Question {
    pub fn new(title: &str, text: String, answers: Vec<(&'static str, Vec<Intent>)>) -> Question {
        Question { title: title.to_owned(), text, answers, focused: false }
    }

    /// Declining comes first, so that an Enter too many replaces nothing.
    fn replacing(what: &str, text: String, replace: Intent, decline: Vec<Intent>) -> Question {
        let answers = vec![("Cancel", decline), ("Replace", vec![replace])];
        Question::new(&format!("Replace {}?", shortened(what, 40)), text, answers)
    }

    pub fn save_over(file: &Path, save: Intent, ask_again: Intent) -> Question {
        let text = format!("{} exists already. Saving replaces what it holds.", file.display());
        Question::replacing(&name_of(file), text, save, vec![ask_again])
    }

    /// `files` are in one folder.
    pub fn run_over(files: &[PathBuf], run: Intent) -> Question {
        const MOST_NAMED: usize = 8;
        let (what, text) = if let [file] = files {
            let text = format!("{} exists already. The run replaces its data.", file.display());
            (name_of(file), text)
        } else {
            let names: Vec<_> = files.iter().take(MOST_NAMED).map(|file| name_of(file)).collect();
            let text = format!(
                "The run replaces these files in {}: {}{}",
                files[0].parent().unwrap_or(&files[0]).display(),
                names.join(", "),
                if files.len() > MOST_NAMED { ", …" } else { "." }
            );
            (counted(files.len(), "file"), text)
        };
        Question::replacing(&what, text, run, Vec::new())
    }

    pub fn still_running() -> Question {
        let answers = vec![
            ("Keep running", Vec::new()),
            ("Stop the run", vec![Intent::Command(Command::Cancel)]),
        ];
        Question::new(
            "A run is under way",
            "Wait for it to end, or stop it. A stopped run leaves its target as it was.".to_owned(),
            answers,
        )
    }

    pub fn recover(unsaved: Unsaved) -> Question {
        let name = match &unsaved.file {
            Some(file) => file.display().to_string(),
            None => "a new project".to_owned(),
        };
        let recover = Intent::Start(Start::Recovered(unsaved.clone()));
        let discard = move |_: &Control| {
            unsaved.discard();
            Ok(Vec::new())
        };
        let discard = Intent::Work("Discard", Box::new(discard));
        let answers =
            vec![("Recover", vec![recover]), ("Not now", Vec::new()), ("Discard", vec![discard])];
        Question::new(
            "Recover unsaved work?",
            format!("Rowsmith ended before the changes to {name} were saved."),
            answers,
        )
    }
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned()
}

impl Dialog for Question {
    fn title(&self) -> String {
        self.title.clone()
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        ui.add(Label::new(&self.text).wrap());
        ui.add_space(size::BUTTON_GAP);
        let mut flow = Flow::Stay;
        ui.horizontal(|ui| {
            at_right(ui, |ui| {
                for (number, (label, answer)) in self.answers.iter_mut().enumerate() {
                    let button =
                        if number == 0 { ui.add(primary(ui, *label)) } else { ui.button(*label) };
                    focus_once(ui, &button, &mut self.focused);
                    if button.clicked() {
                        intents.append(answer);
                        flow = Flow::Close;
                    }
                }
            });
        });
        flow
    }
}
