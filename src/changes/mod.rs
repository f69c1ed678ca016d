//! Proposed edits to a project: from a refresh, a hoist, or a choice for an array.

mod distinct;
mod edit;
mod hoist;
mod refresh;
mod reshape;

pub use distinct::{Distinct, distinct, each_value};
pub use hoist::{Hoisting, position_in, restore};
pub use refresh::{compare, refresh};
pub use reshape::{Choice, reparent};

use serde::Serialize;

use crate::project::Project;
use edit::Edit;

/// One row of the review.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub transaction: String,
    pub path: String,
    /// What would become of it, such as `Integer → Decimal`.
    pub detail: String,
    pub example: String,
    pub records: u64,
    /// The chosen one of `choices`; at first the default.
    pub action: Action,
    #[serde(skip)]
    choices: Vec<(Action, Vec<Edit>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    NewField,
    NewTransaction,
    TypeTooNarrow,
    FirstValues,
    ShapeChanged,
    MoreThanHoisted,
    ProbablyRenamed,
    NotInSample,
    NoRow,
    DeleteTransaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Apply,
    Skip,
    Ignore,
    TreatAsNull,
    KeepBoth,
    Repoint,
    Keep,
    Remove,
    DropExtras,
    RestoreChild,
    /// Applied whatever else is chosen.
    Force,
}

impl ChangeKind {
    pub fn label(self) -> &'static str {
        match self {
            ChangeKind::NewField => "New field",
            ChangeKind::NewTransaction => "New transaction",
            ChangeKind::TypeTooNarrow => "Type too narrow",
            ChangeKind::FirstValues => "First values",
            ChangeKind::ShapeChanged => "Shape changed",
            ChangeKind::MoreThanHoisted => "More than hoisted",
            ChangeKind::ProbablyRenamed => "Probably renamed",
            ChangeKind::NotInSample => "Not in this sample",
            ChangeKind::NoRow => "No row to repeat on",
            ChangeKind::DeleteTransaction => "Delete transaction",
        }
    }

    /// Whether it gives a place to values that had none.
    pub fn adds(self) -> bool {
        matches!(
            self,
            ChangeKind::NewField
                | ChangeKind::NewTransaction
                | ChangeKind::ProbablyRenamed
                | ChangeKind::ShapeChanged
        )
    }
}

impl Action {
    pub fn label(self) -> &'static str {
        match self {
            Action::Apply => "Apply",
            Action::Skip => "Skip",
            Action::Ignore => "Ignore from now on",
            Action::TreatAsNull => "Treat that text as NULL",
            Action::KeepBoth => "Keep both",
            Action::Repoint => "Re-point the old column",
            Action::Keep => "Keep",
            Action::Remove => "Remove",
            Action::DropExtras => "Drop the extras",
            Action::RestoreChild => "Restore the child",
            Action::Force => "FORCE",
        }
    }
}

impl Change {
    /// The first of `choices` is the default.
    fn new(
        kind: ChangeKind,
        transaction: &str,
        path: impl ToString,
        choices: Vec<(Action, Vec<Edit>)>,
    ) -> Change {
        let (transaction, path) = (transaction.to_owned(), path.to_string());
        Change {
            kind,
            transaction,
            path,
            detail: String::new(),
            example: String::new(),
            records: 0,
            action: choices[0].0,
            choices,
        }
    }

    pub fn actions(&self) -> impl Iterator<Item = Action> {
        self.choices.iter().map(|(action, _)| *action)
    }

    /// Whether the chosen action changes the project.
    pub fn is_effective(&self) -> bool {
        !matches!(self.action, Action::Skip | Action::Keep)
    }

    fn edits(&self) -> &[Edit] {
        self.choices
            .iter()
            .find(|(action, _)| *action == self.action)
            .map_or(&[], |(_, edits)| edits)
    }
}

/// The project with each change's chosen action carried out.
pub fn applied<'a>(project: &Project, changes: impl IntoIterator<Item = &'a Change>) -> Project {
    let mut project = project.clone();
    edit::apply_all(&mut project, changes.into_iter().flat_map(Change::edits));
    project
}
