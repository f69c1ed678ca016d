//! Adding a transaction, or editing one's name, path and header.

use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::{Dialog, Flow, focus_once, form};
use crate::base::error::{Error, Result};
use crate::changes::{self, Choice};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::sample::Scanned;
use crate::editor::widgets::text_edit;
use crate::path::{Base, Path, PathError};
use crate::profile::Profile;
use crate::project::{Edit, Header, Project, Transaction};

#[derive(Clone, Copy, PartialEq)]
enum HeaderChoice {
    None,
    FirstRow,
    Names,
}

pub struct TransactionForm {
    /// As it was when the dialog opened, like `old` and `parent`.
    project: Arc<Project>,
    scanned: Option<Arc<Scanned>>,
    /// The transaction that is edited; `None` while one is added.
    old: Option<Transaction>,
    parent: Option<Transaction>,
    is_child: bool,
    name: String,
    path: String,
    recurs: String,
    header: HeaderChoice,
    header_path: String,
    note: String,
    /// The sample's lists from the root, and from the parent's item.
    known: [KnownPaths; 2],
    refusal: Option<Error>,
    focused: bool,
}

impl TransactionForm {
    pub fn to_add(cx: &Context, parent: usize) -> TransactionForm {
        TransactionForm::new(cx, Some(parent), &Transaction::default())
    }

    pub fn to_edit(cx: &Context, at: usize) -> TransactionForm {
        let old = cx.placed[at].transaction;
        TransactionForm {
            old: Some(old.clone()),
            path: old.path.to_string(),
            ..TransactionForm::new(cx, cx.placed[at].parent, old)
        }
    }

    fn new(cx: &Context, parent: Option<usize>, from: &Transaction) -> TransactionForm {
        let (header, header_path) = match &from.header {
            None => (HeaderChoice::None, String::new()),
            Some(Header::FirstRow) => (HeaderChoice::FirstRow, String::new()),
            Some(Header::From(path)) => (HeaderChoice::Names, path.to_string()),
        };
        TransactionForm {
            project: cx.document.project.clone(),
            scanned: cx.sample.scanned.clone(),
            old: None,
            parent: parent.map(|number| cx.placed[number].transaction.clone()),
            is_child: parent.is_some(),
            name: from.name.clone(),
            path: String::new(),
            recurs: from.recurs.as_ref().map(Path::to_string).unwrap_or_default(),
            header,
            header_path,
            note: from.note.clone(),
            known: [None, parent].map(|from| KnownPaths::new(cx, from, Wanted::Lists)),
            refusal: None,
            focused: false,
        }
    }

    fn intents(&self) -> Result<Vec<Intent>> {
        let mut path = self.known[usize::from(self.is_child)].read(&self.path).map_err(bad_path)?;
        if !self.is_child && path.base == Base::Item {
            path.base = Base::Root;
        }
        match &self.old {
            Some(old) => self.edit(old, path),
            None => self.add(path),
        }
    }

    fn add(&self, path: Path) -> Result<Vec<Intent>> {
        let no_sample = Profile::default();
        let profile = self.scanned.as_ref().map_or(&no_sample, |scanned| &scanned.profile);
        let parent = if self.is_child { self.parent.as_ref() } else { None };
        let name = Some(self.name.trim()).filter(|name| !name.is_empty());
        let (id, edits) = changes::add_list(&self.project, profile, parent, path, name);
        let add = Intent::checked_edit("Add transaction", edits, &self.project)?;
        Ok(vec![add, Intent::Select(id, None)])
    }

    fn edit(&self, old: &Transaction, path: Path) -> Result<Vec<Intent>> {
        const LABEL: &str = "Edit transaction";
        let header = match self.header {
            HeaderChoice::None => None,
            HeaderChoice::FirstRow => Some(Header::FirstRow),
            HeaderChoice::Names => Some(Header::From(self.header_path.parse().map_err(bad_path)?)),
        };
        let recurs = match self.recurs.trim() {
            "" => None,
            typed => Some(typed.parse().map_err(bad_path)?),
        };
        let new = Transaction {
            note: self.note.clone(),
            recurs,
            ..Transaction::new(self.name.trim(), path)
        };
        let mut edits = Edit::between_transactions(old, &new);
        let edited = self.project.edited(&edits);
        edited.no_worse_than(&self.project)?;
        let id = old.id;
        // Another header gives the items other keys, and only the sample can tell which.
        if header != old.header
            && let Some(scanned) = self.scanned.clone()
        {
            let rebind = move |control: &_| {
                edits.extend(Choice::Columns(header).edits(
                    &edited,
                    id,
                    &scanned.inputs,
                    control,
                )?);
                Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
            };
            return Ok(vec![Intent::Work(LABEL, Box::new(rebind))]);
        }
        Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
    }
}

fn bad_path(error: PathError) -> Error {
    Error::new(error.to_string())
}

impl Dialog for TransactionForm {
    fn title(&self) -> String {
        if self.old.is_some() { "Edit the transaction" } else { "Add a transaction" }.to_owned()
    }

    fn width(&self) -> f32 {
        560.0
    }

    fn ui(&mut self, ui: &mut Ui, intents: &mut Vec<Intent>) -> Flow {
        let name = form::text(
            ui,
            "Name",
            &mut self.name,
            if self.old.is_none() { "After its key" } else { "" },
        );
        if let (None, Some(parent)) = (&self.old, &self.parent) {
            form::choice(
                ui,
                "Place",
                &mut self.is_child,
                &[(true, &format!("Under {}", parent.name)), (false, "At the top level")],
            );
        }
        let edit = text_edit(&mut self.path, if self.is_child { "lines[]" } else { "/orders[]" });
        let path = form::row(ui, "Path", |ui| {
            self.known[usize::from(self.is_child)]
                .input(ui, Id::unique("transaction path"), edit)
                .accessible_name("Path")
        });
        focus_once(ui, if self.old.is_some() { &name } else { &path }, &mut self.focused);
        if self.old.is_some() {
            form::text(ui, "Recurs through", &mut self.recurs, "For a tree: children[]");
            let headers = [
                (HeaderChoice::None, "None"),
                (HeaderChoice::FirstRow, "The first row"),
                (HeaderChoice::Names, "A list of names"),
            ];
            form::choice(ui, "Header", &mut self.header, &headers);
            if self.header == HeaderChoice::Names {
                form::text(ui, "Path of the names", &mut self.header_path, "/columns[]");
            }
            form::lines(ui, "Note", &mut self.note, "", 2);
        }
        let labels = if self.old.is_some() {
            ("", "OK")
        } else {
            ("Its fields are detected from the sample.", "Add")
        };
        let mut refusal = self.refusal.take();
        let flow = form::confirmed(ui, labels, &mut refusal, intents, || self.intents());
        self.refusal = refusal;
        flow
    }
}
