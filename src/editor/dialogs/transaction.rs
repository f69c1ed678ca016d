//! Adding a transaction, or editing one's name, path and header.

use std::sync::Arc;

use eframe::egui::{Id, Ui};

use super::{Dialog, Flow, focus_once, form};
use crate::base::error::{Error, Result};
use crate::changes::Choice;
use crate::editor::intent::{Context, Intent};
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::sample::Scanned;
use crate::editor::widgets::text_edit;
use crate::path::{Base, Path};
use crate::profile::Profile;
use crate::project::{Header, Project, Transaction};

pub struct TransactionForm {
    project: Arc<Project>,
    scanned: Option<Arc<Scanned>>,
    /// The transaction that is edited; `None` while one is added.
    old: Option<Transaction>,
    parent: Option<String>,
    is_child: bool,
    name: String,
    path: String,
    recurs: String,
    /// `None`, or whether the header is the first row.
    header: Option<bool>,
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
        TransactionForm {
            project: cx.document.project.clone(),
            scanned: cx.sample.scanned.clone(),
            old: None,
            parent: parent.map(|at| cx.placed[at].transaction.name.clone()),
            is_child: parent.is_some(),
            name: from.name.clone(),
            path: String::new(),
            recurs: from.recurs.as_ref().map(Path::to_string).unwrap_or_default(),
            header: from.header.as_ref().map(|header| *header == Header::FirstRow),
            header_path: if let Some(Header::From(path)) = &from.header {
                path.to_string()
            } else {
                String::new()
            },
            note: from.note.clone(),
            known: [None, parent].map(|from| KnownPaths::new(cx, from, Wanted::Lists)),
            refusal: None,
            focused: false,
        }
    }

    fn intents(&self) -> Result<Vec<Intent>> {
        let bad = |error: crate::path::PathError| Error::new(error.to_string());
        let mut path = self.known[usize::from(self.is_child)].read(&self.path).map_err(bad)?;
        if !self.is_child && path.base == Base::Item {
            path.base = Base::Root;
        }
        let mut project = (*self.project).clone();
        let mut name = self.name.trim().to_owned();
        let header = match self.header {
            Some(false) => Some(Header::From(self.header_path.parse().map_err(bad)?)),
            first_row => first_row.map(|_| Header::FirstRow),
        };
        if let Some(own) = self.old.as_ref().and_then(|old| project.transaction_mut(&old.name)) {
            own.recurs = Some(self.recurs.trim())
                .filter(|it| !it.is_empty())
                .map(str::parse)
                .transpose()
                .map_err(bad)?;
            (own.name, own.path, own.note) = (name.clone(), path, self.note.clone());
        } else {
            let profile = self.scanned.as_ref().map(|it| &it.profile);
            let parent = self.parent.as_deref().filter(|_| self.is_child);
            name = crate::detect::add_list(
                &mut project,
                profile.unwrap_or(&Profile::default()),
                parent,
                path,
                Some(&name[..]).filter(|it| !it.is_empty()),
            );
        }
        project.no_worse_than(&self.project)?;
        let label = if self.old.is_some() { "Edit transaction" } else { "Add transaction" };
        let select = Intent::Select(name.clone(), None);
        let Some(inputs) = self
            .scanned
            .as_ref()
            .filter(|_| self.old.as_ref().is_some_and(|old| old.header != header))
            .map(|it| it.inputs.clone())
        else {
            return Ok(vec![Intent::Replace(label.to_owned(), Box::new(project)), select]);
        };
        let rebind = move |control: &_| {
            Ok(vec![
                Intent::Replace(
                    label.to_owned(),
                    Box::new(Choice::Columns(header).apply(&project, &name, &inputs, control)?),
                ),
                select,
            ])
        };
        Ok(vec![Intent::Work(label, Box::new(rebind))])
    }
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
                &[(true, &format!("Under {parent}")), (false, "At the top level")],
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
            form::choice(
                ui,
                "Header",
                &mut self.header,
                &[(None, "None"), (Some(true), "The first row"), (Some(false), "A list of names")],
            );
            (self.header == Some(false))
                .then(|| form::text(ui, "Path of the names", &mut self.header_path, "/columns[]"));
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
