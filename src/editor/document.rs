//! The project that is being edited: its history and its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::relocation::{Departure, Relocation};
use crate::base::error::Result;
use crate::project::{Edit, Project};
use crate::source::Stamp;

const MOST_UNDO_STEPS: usize = 200;

pub struct Document {
    pub project: Arc<Project>,
    /// Rises with every change, so that what is derived from the project knows when it is stale.
    pub revision: u64,
    /// `None` until it is first saved.
    pub file: Option<PathBuf>,
    /// The file had comments, which saving drops.
    pub has_comments: bool,
    /// Its paths start where the editor keeps examples and pasted samples, which nobody looks into.
    pub is_in_editors_folder: bool,
    /// What needs no saving: the file's content, or a mapping as it was detected.
    /// `None` if every version does.
    baseline: Option<Arc<Project>>,
    /// How `file` was when it was last read, written or overruled.
    on_disk: Option<Stamp>,
    /// In both, the version nearest to `project` is the last. Together they have no more than
    /// `MOST_UNDO_STEPS`.
    undo: Vec<Version>,
    redo: Vec<Version>,
}

/// The project on the other side of an edit, and what the edit was.
struct Version {
    label: &'static str,
    project: Arc<Project>,
}

impl Document {
    pub fn new(project: Project, file: Option<PathBuf>) -> Document {
        let project = Arc::new(project);
        let on_disk = file.as_deref().and_then(Stamp::of_file);
        Document {
            baseline: Some(project.clone()),
            project,
            revision: 1,
            file,
            has_comments: false,
            is_in_editors_folder: false,
            on_disk,
            undo: Vec::new(),
            redo: Vec::new(),
        }
    }

    pub fn recovered(project: Project, file: Option<PathBuf>) -> Document {
        Document { baseline: None, ..Document::new(project, file) }
    }

    pub fn name(&self) -> String {
        match self.file.as_deref().and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "New project".to_owned(),
        }
    }

    pub fn has_unsaved_edits(&self) -> bool {
        self.baseline.as_ref().is_none_or(|baseline| !Arc::ptr_eq(baseline, &self.project))
    }

    /// Whether nobody has edited what detection proposed.
    pub fn is_as_detected(&self) -> bool {
        self.file.is_none() && !self.has_unsaved_edits() && self.redo.is_empty()
    }

    /// Takes a better detection, without a step to undo.
    pub fn follow_detection(&mut self, edits: &[Edit]) {
        let mut project = self.project.edited(edits);
        // A dialog may be open on the detection before.
        project.inherit_ids(&self.project);
        if project != *self.project {
            *self = Document {
                revision: self.revision + 1,
                is_in_editors_folder: self.is_in_editors_folder,
                ..Document::new(project, None)
            };
        }
    }

    /// Makes `edits` one step to undo, unless they change nothing.
    pub fn edit(&mut self, label: &'static str, edits: &[Edit]) {
        let project = self.project.edited(edits);
        if project == *self.project {
            return;
        }
        let before = self.switch_to(Version { label, project: Arc::new(project) });
        self.undo.push(before);
        self.redo.clear();
        if self.undo.len() > MOST_UNDO_STEPS {
            self.undo.remove(0);
        }
        debug_assert!(self.undo.len() <= MOST_UNDO_STEPS);
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.undo.last().map(|version| version.label)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.redo.last().map(|version| version.label)
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.undo.pop() {
            let later = self.switch_to(earlier);
            self.redo.push(later);
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            let earlier = self.switch_to(later);
            self.undo.push(earlier);
        }
    }

    /// Gives the version that leads back.
    fn switch_to(&mut self, version: Version) -> Version {
        self.revision += 1;
        let left = std::mem::replace(&mut self.project, version.project);
        Version { label: version.label, project: left }
    }

    /// Where the project is kept is no part of its history: undo does not take it back there.
    pub fn save(&mut self, file: &Path) -> Result<()> {
        let departure = Departure {
            takes_everything: self.is_in_editors_folder,
            is_first_save: self.file.is_none(),
        };
        let relocation = Relocation::prepare(&self.project, departure, file)?;
        let project = relocation.applied_to(&self.project);
        project.save(file)?;
        let has_changed_folder = project.folder != self.project.folder;
        if has_changed_folder || project.file != self.project.file {
            for version in self.undo.iter_mut().chain(&mut self.redo) {
                version.project = Arc::new(relocation.applied_to(&version.project));
            }
        }
        if has_changed_folder {
            self.is_in_editors_folder = false;
        }
        self.project = Arc::new(project);
        self.baseline = Some(self.project.clone());
        self.file = Some(file.to_owned());
        self.has_comments = false;
        self.revision += 1;
        self.accept_disk();
        Ok(())
    }

    pub fn changed_on_disk(&self) -> bool {
        self.file.as_deref().and_then(Stamp::of_file).is_some_and(|now| Some(now) != self.on_disk)
    }

    /// Stops asking about the file's current version, which this one now differs from.
    pub fn overrule_disk(&mut self) {
        self.accept_disk();
        self.baseline = None;
    }

    fn accept_disk(&mut self) {
        self.on_disk = self.file.as_deref().and_then(Stamp::of_file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::FieldEdit;

    fn detection(fields: &str) -> [Edit; 1] {
        let text =
            format!(r#"Project(version: 1, transactions: [(name: "t", fields: [{fields}])])"#);
        [Edit::ReplaceMapping(text.parse::<Project>().unwrap().transactions)]
    }

    #[test]
    fn a_dialogs_edit_fits_a_detection_that_came_while_it_was_open() {
        let mut document = Document::new(Project::default(), None);
        document.follow_detection(&detection(r#"(name: "b", path: "b")"#));
        let id = document.project.transactions[0].fields[0].id;
        document.follow_detection(&detection(r#"(name: "a", path: "a"), (name: "b", path: "b")"#));
        document.edit("Edit field", &[Edit::Field(id, FieldEdit::Rename("mine".to_owned()))]);
        let fields = &document.project.transactions[0].fields;
        assert_eq!(Vec::from_iter(fields.iter().map(|field| &field.name)), ["a", "mine"]);
    }
}
