//! What panels and dialogs see, and what they ask for.

use std::collections::BTreeSet;
use std::path::PathBuf;

use eframe::egui;

use super::command::Command;
use super::dialogs::Dialog;
use super::document::Document;
use super::opening::Start;
use super::sample::Sample;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::project::{Placed, Project, Transaction};
use crate::source::Inputs;

type Job = Box<dyn FnOnce(&Control) -> Result<Vec<Intent>> + Send>;

pub enum Intent {
    Command(Command),
    Start(Start),
    Show(Box<dyn Dialog>),
    /// One step to undo, with its name.
    Replace(String, Box<Project>),
    /// Reads the sample in the background, and then asks for something else.
    Work(&'static str, Job),
    Select(String, Option<usize>),
    /// Saves in the file that the user has named, after any question about what is there.
    SaveAs(PathBuf, Option<Leaving>),
    /// Saves, and then goes on to what had to wait for that.
    Save(PathBuf, Option<Leaving>),
    /// Runs, now that the user has agreed to lose what these files hold.
    RunReplacing(Vec<PathBuf>),
    Leave(Leaving),
    KeepMyVersion,
    Say(String),
}

/// What ends the work on a document.
#[derive(Clone)]
pub enum Leaving {
    For(Start),
    Close,
    Quit,
}

#[derive(Default)]
pub struct Selection {
    /// The transaction's number.
    pub transaction: usize,
    pub fields: BTreeSet<usize>,
    /// The field that the keyboard is on, and that the other panels highlight.
    pub field: Option<usize>,
    /// Rises when the selection is set, so that each panel scrolls to it once.
    pub revision: u64,
}

impl Selection {
    pub fn set(&mut self, transaction: usize, field: Option<usize>) {
        *self = Selection {
            transaction,
            fields: field.into_iter().collect(),
            field,
            revision: self.revision + 1,
        };
    }

    /// Whether it was set since a panel last looked, which `seen` remembers.
    pub fn is_new(&self, seen: &mut u64) -> bool {
        std::mem::replace(seen, self.revision) != self.revision
    }
}

pub struct Context<'a> {
    pub document: &'a Document,
    pub project: &'a Project,
    pub placed: &'a [Placed<'a>],
    pub sample: &'a Sample,
    pub selection: &'a mut Selection,
    pub intents: &'a mut Vec<Intent>,
    pub egui: &'a egui::Context,
}

impl<'a> Context<'a> {
    pub fn selected(&self) -> &'a Transaction {
        self.placed[self.selection.transaction].transaction
    }

    /// Changes whenever the project or what is known of the sample does.
    pub fn revision(&self) -> (u64, u64) {
        (self.document.revision, self.sample.revision)
    }

    /// Asks for an edit, unless it would give the project a problem that it does not have.
    pub fn try_edit(&mut self, label: &str, edit: impl FnOnce(&mut Project)) -> Result<()> {
        let mut project = self.project.clone();
        edit(&mut project);
        project.no_worse_than(self.project)?;
        self.intents.push(Intent::Replace(label.to_owned(), Box::new(project)));
        Ok(())
    }

    /// Like `try_edit`, where there is no field to mark: a refusal is shown as a message.
    pub fn edit(&mut self, label: &str, edit: impl FnOnce(&mut Project)) {
        if let Err(error) = self.try_edit(label, edit) {
            self.refuse(label, error);
        }
    }

    pub fn edit_selected(&mut self, label: &str, edit: impl FnOnce(&mut Transaction)) {
        let name = &self.selected().name;
        self.edit(label, |project| {
            project.transaction_mut(name).into_iter().next().map_or((), edit)
        });
    }

    pub fn refuse(&mut self, what: &str, error: Error) {
        self.show(super::dialogs::Message::new(what, error));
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
        let project = self.document.project.clone();
        match self.sample.inputs() {
            Some(inputs) => self.intents.push(Intent::Work(
                label,
                Box::new(move |control| work(&project, &inputs, control)),
            )),
            None => self.refuse(label, Error::new("this needs the sample, which is not loaded")),
        }
    }
}
