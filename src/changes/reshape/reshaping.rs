//! What the choices for an array share while they are worked out.

use foldhash::HashSet;

use super::draft::Draft;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::by_value::ByValue;
use crate::changes::change::Change;
use crate::changes::refresh::{compare, confirm_text, refresh};
use crate::drive::DryRun;
use crate::path::{Meta, Step};
use crate::project::{Edit, Field, Project, Transaction};
use crate::source::Inputs;

pub struct Reshaping<'a> {
    /// The project before the choice. `subject` and `steps` are of this one.
    pub before: &'a Project,
    pub subject: &'a Transaction,
    /// From the root to each of the subject's items.
    pub steps: Vec<Step>,
    pub draft: Draft,
    pub inputs: &'a Inputs,
    pub control: &'a Control,
}

impl<'a> Reshaping<'a> {
    pub fn parent(&self) -> Result<&'a Transaction> {
        self.before.parent_of(self.subject.id).ok_or_else(|| {
            Error::new(format!("`{}` has no parent to take the column", self.subject.name))
        })
    }

    pub fn by_value(&self) -> ByValue<'a> {
        let Reshaping { before, subject, inputs, control, .. } = *self;
        ByValue { project: before, list: subject, inputs, control }
    }

    pub fn remove_subject(&mut self) {
        self.draft.push(Edit::RemoveTransaction(self.subject.id));
    }

    pub fn remove_fields(&mut self, is_doomed: impl Fn(&Field) -> bool) {
        let doomed = self.subject.fields.iter().filter(|field| is_doomed(field));
        self.draft.extend(doomed.map(|field| Edit::RemoveField(field.id)));
    }

    pub fn remove_children(&mut self, is_doomed: impl Fn(&Transaction) -> bool) {
        let doomed = self.subject.children.iter().filter(|child| is_doomed(child));
        self.draft.extend(doomed.map(|child| Edit::RemoveTransaction(child.id)));
    }

    /// Gives types to the fields just made, and fields to the values that have just lost theirs.
    /// What a refresh would have proposed anyway is left for the review.
    pub fn settle(&mut self) -> Result<()> {
        let identity = |change: &Change| (change.kind, change.owner, change.path.clone());
        let dry_run = DryRun::whole(self.before, self.inputs, self.control)?;
        let pending: HashSet<_> = compare(self.before, &dry_run).iter().map(identity).collect();

        // A transaction without fields cannot be run.
        let id = self.subject.id;
        let stopgap = Field::link(Meta::Index);
        if self.draft.project().find(id).is_some_and(|subject| subject.fields.is_empty()) {
            self.draft.extend(Edit::add_fields(id, None, [stopgap.clone()]));
        }
        let mut changes = refresh(self.draft.project(), self.inputs, self.control)?;
        changes.retain(|change| !pending.contains(&identity(change)));
        self.draft.extend(changes.iter().flat_map(Change::edits).cloned());
        if self.draft.project().find(id).is_some_and(|subject| subject.fields.len() > 1) {
            self.draft.push(Edit::RemoveField(stopgap.id));
        }

        let dry_run = DryRun::whole(self.draft.project(), self.inputs, self.control)?;
        self.draft.extend(confirm_text(self.draft.project(), &dry_run));
        Ok(())
    }
}
