//! Adding a transaction, or editing one's name, path and header.

use std::sync::Arc;

use eframe::egui::{Id, Response, Ui};

use super::{Dialog, Flow, focus_once, form};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::{self, Choice};
use crate::editor::context::Context;
use crate::editor::intent::Intent;
use crate::editor::path_input::{KnownPaths, Wanted};
use crate::editor::sample::Scanned;
use crate::editor::widgets::text_edit;
use crate::path::{Base, Path, PathError};
use crate::profile::Profile;
use crate::project::{Edit, Header, Project, Transaction, TransactionIndex};

/// Stands between an array and its names.
const ARROW: &str = " <- ";
const CELLS_EXAMPLE: &str = "cells <- /columns[]/name";

#[derive(Clone, Copy, PartialEq)]
enum HeaderChoice {
    None,
    FirstRow,
    Names,
    Cells,
}

pub struct TransactionForm {
    /// As it was when the dialog opened, like `old` and `parent`.
    project: Arc<Project>,
    scanned: Option<Arc<Scanned>>,
    /// The transaction that is edited; `None` while one is added.
    old: Option<Transaction>,
    parent: Option<Transaction>,
    /// Only set if there is a `parent`.
    is_child: bool,
    name: String,
    path: String,
    recurs: String,
    header: HeaderChoice,
    header_path: String,
    parallel: bool,
    files: String,
    one_per_key: bool,
    note: String,
    lists_from_root: KnownPaths,
    lists_from_parent: KnownPaths,
    refusal: Option<Error>,
    focused: bool,
}

impl TransactionForm {
    pub fn to_add(cx: &Context, parent: TransactionIndex) -> TransactionForm {
        TransactionForm::new(cx, Some(parent), &Transaction::default())
    }

    pub fn to_edit(cx: &Context, index: TransactionIndex) -> TransactionForm {
        let old = cx.placed[index].transaction;
        TransactionForm {
            old: Some(old.clone()),
            path: old.path.to_string(),
            ..TransactionForm::new(cx, cx.placed[index].parent, old)
        }
    }

    fn new(cx: &Context, parent: Option<TransactionIndex>, from: &Transaction) -> TransactionForm {
        let (header, header_path) = match &from.header {
            None => (HeaderChoice::None, String::new()),
            Some(Header::FirstRow) => (HeaderChoice::FirstRow, String::new()),
            Some(Header::From(path)) => (HeaderChoice::Names, path.to_string()),
            Some(Header::Cells(arrays)) => {
                let line = |(cells, names): &(Path, Path)| format!("{cells}{ARROW}{names}");
                (HeaderChoice::Cells, as_lines(arrays.iter().map(line)))
            }
        };
        TransactionForm {
            project: cx.document.project.clone(),
            scanned: cx.sample.scanned.clone(),
            old: None,
            parent: parent.map(|index| cx.placed[index].transaction.clone()),
            is_child: parent.is_some(),
            name: from.name.clone(),
            path: String::new(),
            recurs: as_lines(from.recurs.iter().map(Path::to_string)),
            parallel: from.parallel,
            files: from.files.join("\n"),
            header,
            header_path,
            one_per_key: from.one_per_key,
            note: from.note.clone(),
            lists_from_root: KnownPaths::new(cx, None, Wanted::Lists),
            lists_from_parent: KnownPaths::new(cx, parent, Wanted::Lists),
            refusal: None,
            focused: false,
        }
    }

    fn intents(&self) -> Result<Vec<Intent>> {
        let lists = if self.is_child { &self.lists_from_parent } else { &self.lists_from_root };
        let mut path = lists.read(&self.path).map_err(bad_path)?;
        if !self.is_child && path.base == Base::Item {
            path.base = Base::Root;
        }
        match &self.old {
            Some(old) => self.edit(old, path),
            None => self.add(path),
        }
    }

    fn add(&self, path: Path) -> Result<Vec<Intent>> {
        const LABEL: &str = "Add transaction";
        let no_sample = Profile::default();
        let profile = self.scanned.as_ref().map_or(&no_sample, |scanned| &scanned.profile);
        let parent = if self.is_child { self.parent.as_ref() } else { None };
        let name = Some(self.name.trim()).filter(|name| !name.is_empty());
        let (id, mut edits) = changes::add_list(&self.project, profile, parent, path, name);
        let edited = self.project.edited(&edits);
        edited.no_worse_than(&self.project)?;
        let scanned = self.scanned.clone();
        let narrow = move |control: &Control| {
            if let Some(scanned) = scanned {
                edits.extend(changes::narrow_to_kept_items(&edited, id, &scanned.inputs, control)?);
            }
            Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
        };
        Ok(vec![Intent::Work(LABEL, Box::new(narrow))])
    }

    fn edit(&self, old: &Transaction, path: Path) -> Result<Vec<Intent>> {
        const LABEL: &str = "Edit transaction";
        let header = match self.header {
            HeaderChoice::None => None,
            HeaderChoice::FirstRow => Some(Header::FirstRow),
            HeaderChoice::Names => Some(Header::From(self.header_path.parse().map_err(bad_path)?)),
            HeaderChoice::Cells => {
                let arrays = filled_lines(&self.header_path).map(cells_and_names);
                Some(Header::Cells(arrays.collect::<Result<_>>()?))
            }
        };
        let recurs = filled_lines(&self.recurs).map(|line| line.parse().map_err(bad_path));
        let new = Transaction {
            note: self.note.clone(),
            recurs: recurs.collect::<Result<_>>()?,
            parallel: self.parallel,
            files: filled_lines(&self.files).map(str::to_owned).collect(),
            filter: old.filter.clone(),
            one_per_key: self.one_per_key,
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
            let rebind = move |control: &Control| {
                let columns = Choice::Columns(header);
                edits.extend(columns.edits(&edited, id, &scanned.inputs, control)?);
                Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
            };
            return Ok(vec![Intent::Work(LABEL, Box::new(rebind))]);
        }
        Ok(vec![Intent::Edit(LABEL, edits), Intent::Select(id, None)])
    }

    fn path_input(&mut self, ui: &mut Ui) -> Response {
        let (lists, hint) = if self.is_child {
            (&self.lists_from_parent, "lines[]")
        } else {
            (&self.lists_from_root, "/orders[]")
        };
        let edit = text_edit(&mut self.path, hint);
        let input =
            form::row(ui, "Path", |ui| lists.input(ui, Id::unique("transaction path"), edit));
        input.accessible_name("Path")
    }

    fn adding_ui(&mut self, ui: &mut Ui) {
        form::text(ui, "Name", &mut self.name, "After its key");
        if let Some(parent) = &self.parent {
            let under = format!("Under {}", parent.name);
            let places = [(true, &under[..]), (false, "At the top level")];
            form::choice(ui, "Place", &mut self.is_child, &places);
        }
        let path = self.path_input(ui);
        focus_once(ui, &path, &mut self.focused);
    }

    fn editing_ui(&mut self, ui: &mut Ui) {
        let name = form::text(ui, "Name", &mut self.name, "");
        focus_once(ui, &name, &mut self.focused);
        self.path_input(ui);
        if self.parent.is_none() {
            form::lines(ui, "Only the files", &mut self.files, "All; or users.json, one a line", 1);
        }
        form::lines(ui, "Recurs through", &mut self.recurs, "For a tree: children[]", 1);
        let headers = [
            (HeaderChoice::None, "None"),
            (HeaderChoice::FirstRow, "The first row"),
            (HeaderChoice::Names, "A list of names"),
            (HeaderChoice::Cells, "For arrays inside"),
        ];
        form::choice(ui, "Header", &mut self.header, &headers);
        if self.header == HeaderChoice::Names {
            form::text(ui, "Path of the names", &mut self.header_path, "/columns[]");
        }
        if self.header == HeaderChoice::Cells {
            form::lines(ui, "Arrays and names", &mut self.header_path, CELLS_EXAMPLE, 2);
        }
        form::tick(ui, "Lists read by [#index] must be as long as its own", &mut self.parallel);
        form::tick(ui, "Keep only the first row of each Key", &mut self.one_per_key);
        form::lines(ui, "Note", &mut self.note, "", 2);
    }
}

fn as_lines(texts: impl Iterator<Item = String>) -> String {
    texts.collect::<Vec<_>>().join("\n")
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn cells_and_names(line: &str) -> Result<(Path, Path)> {
    let wrong = || Error::new(format!("give an array and its names, as in `{CELLS_EXAMPLE}`"));
    let (cells, names) = line.split_once(ARROW).ok_or_else(wrong)?;
    Ok((cells.parse().map_err(bad_path)?, names.parse().map_err(bad_path)?))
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
        let labels = if self.old.is_some() {
            self.editing_ui(ui);
            ("", "OK")
        } else {
            self.adding_ui(ui);
            ("Its fields are detected from the sample.", "Add")
        };
        // Taken out, since the edits are made from all of the form.
        let mut refusal = self.refusal.take();
        let flow = form::confirmed(ui, labels, &mut refusal, intents, || self.intents());
        self.refusal = refusal;
        flow
    }
}
