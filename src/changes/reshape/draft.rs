//! Edits that build on each other.

use crate::project::{Arrays, Edit, Project};

/// A list of edits, with a copy of the project that shows where they lead.
pub struct Draft {
    /// The original with all of `edits` applied.
    project: Project,
    edits: Vec<Edit>,
}

impl Draft {
    pub fn of(project: &Project) -> Draft {
        Draft { project: project.clone(), edits: Vec::new() }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn push(&mut self, edit: Edit) {
        self.extend([edit]);
    }

    pub fn extend(&mut self, edits: impl IntoIterator<Item = Edit>) {
        let applied = self.edits.len();
        self.edits.extend(edits);
        self.project.apply(&self.edits[applied..]);
    }

    /// For what is detected from here on in this draft only. It is no edit.
    pub fn assume(&mut self, arrays: Arrays) {
        self.project.detection.arrays = arrays;
    }

    pub fn into_edits(self) -> Vec<Edit> {
        self.edits
    }
}
