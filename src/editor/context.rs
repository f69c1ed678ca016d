//! What panels see of the open document, and how they ask for things.

use eframe::egui;

use super::command::Command;
use super::dialogs::Message;
use super::document::Document;
use super::intent::{Dialog, Intent};
use super::sample::Sample;
use super::selection::Selection;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::project::{Edit, Field, FieldEdit, Placement, Project, Transaction, TransactionIndex};
use crate::source::Inputs;

pub struct Context<'a> {
    pub document: &'a Document,
    /// The document's.
    pub project: &'a Project,
    /// Its transactions by number. Empty until a mapping has been detected.
    pub placed: &'a Placement<'a>,
    pub sample: &'a Sample,
    pub selection: &'a mut Selection,
    pub intents: &'a mut Vec<Intent>,
    pub secrets: &'a Secrets,
    pub egui: &'a egui::Context,
}

impl<'a> Context<'a> {
    pub fn selected(&self) -> &'a Transaction {
        self.placed[self.selection.transaction].transaction
    }

    /// All that are selected, each before its children.
    pub fn selected_transactions(&self) -> Vec<TransactionIndex> {
        let Selection { transaction, others, .. } = &*self.selection;
        let mut all = Vec::new();
        for (index, placed) in self.placed.indexed() {
            if index == *transaction || others.contains(&placed.transaction.id) {
                all.push(index);
            }
        }
        all
    }

    /// Changes whenever the project or what is known of the sample does.
    pub fn revision(&self) -> (u64, u64) {
        (self.document.revision, self.sample.revision)
    }

    /// In the order of the table.
    pub fn selected_fields(&self) -> Vec<&'a Field> {
        let fields = &self.selected().fields;
        self.selection.fields.iter().map(|number| &fields[*number]).collect()
    }

    /// Asks for `edits`, unless they would give the project a problem that it does not have.
    pub fn try_edit(&mut self, label: &'static str, edits: Vec<Edit>) -> Result<()> {
        self.intents.push(Intent::checked_edit(label, edits, self.project)?);
        Ok(())
    }

    /// Like `try_edit`, where there is no field to mark: a refusal is shown as a message.
    pub fn edit(&mut self, label: &'static str, edits: Vec<Edit>) {
        if let Err(error) = self.try_edit(label, edits) {
            self.refuse(label, error);
        }
    }

    /// Makes the same edit to each of `fields`.
    pub fn edit_fields(&mut self, label: &'static str, fields: &[&Field], edit: &FieldEdit) {
        self.edit(label, fields.iter().map(|field| Edit::Field(field.id, edit.clone())).collect());
    }

    pub fn refuse(&mut self, what: &str, error: Error) {
        self.show(Message::new(what, error));
    }

    pub fn show(&mut self, dialog: impl Dialog + 'static) {
        self.intents.push(Intent::Show(Box::new(dialog)));
    }

    pub fn command(&mut self, command: Command) {
        self.intents.push(Intent::Command(command));
    }

    /// Does `work` on the sample in the background.
    pub fn with_sample(
        &mut self,
        label: &'static str,
        work: impl FnOnce(&Project, &Inputs, &Control) -> Result<Vec<Intent>> + Send + 'static,
    ) {
        let Some(inputs) = self.sample.inputs() else {
            self.refuse(label, Error::new("this needs the sample, which is not loaded"));
            return;
        };
        let project = self.document.project.clone();
        let work = move |control: &Control| work(&project, &inputs, control);
        self.intents.push(Intent::Work(label, Box::new(work)));
    }
}
