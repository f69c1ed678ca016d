//! What has to be asked before a project is saved or left.

use std::path::PathBuf;

use super::{PathPrompt, Question};
use crate::editor::document::Document;
use crate::editor::intent::{Intent, Leaving};

/// Saves, after asking whatever has to be asked first.
pub fn save(document: &Document, then: Option<Leaving>) -> Intent {
    let save_elsewhere = || Intent::Show(Box::new(PathPrompt::to_save(document, then.clone())));
    let Some(file) = document.file.clone() else { return save_elsewhere() };
    let Some((title, loss)) = loss_by_saving(document) else { return Intent::Save(file, then) };
    let answers = vec![
        ("Save anyway", vec![Intent::Save(file, then.clone())]),
        ("Cancel", Vec::new()),
        ("Save as…", vec![save_elsewhere()]),
    ];
    Intent::Show(Box::new(Question::new(title, format!("{} {loss}", document.name()), answers)))
}

/// The question, and what to say after the file's name.
fn loss_by_saving(document: &Document) -> Option<(&'static str, &'static str)> {
    if document.changed_on_disk() {
        let loss = "has changed on disk since it was opened. Saving replaces those changes with \
                    your version.";
        return Some(("Overwrite the newer file?", loss));
    }
    if document.has_comments {
        let loss = "has comments, and saving drops them. A note on a field or transaction is kept.";
        return Some(("Save without the comments?", loss));
    }
    None
}

pub fn ask_to_save(document: &Document, leaving: Leaving) -> Question {
    let answers = vec![
        ("Save", vec![save(document, Some(leaving.clone()))]),
        ("Cancel", Vec::new()),
        ("Discard changes", vec![Intent::Leave(leaving)]),
    ];
    let text = format!("{} has changes that are not saved.", document.name());
    Question::new("Save your changes?", text, answers)
}

pub fn save_as(document: &Document, file: PathBuf, then: Option<Leaving>) -> Intent {
    let Ok(existing) = file.canonicalize() else { return Intent::Save(file, then) };
    let current = document.file.as_ref().and_then(|current| current.canonicalize().ok());
    if current == Some(existing) {
        return save(document, then);
    }
    let ask_again = Intent::Show(Box::new(PathPrompt::to_save_in(&file, then.clone())));
    let replace = Intent::Save(file.clone(), then);
    Intent::Show(Box::new(Question::save_over(&file, replace, ask_again)))
}
