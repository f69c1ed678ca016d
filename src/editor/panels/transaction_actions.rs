//! What can be done to a transaction, from whichever panel or menu.

use crate::base::error::Error;
use crate::changes::{self, Choice, Hoisting};
use crate::editor::context::Context;
use crate::editor::detection::detect_again;
use crate::editor::dialogs::{Review, TransactionForm};
use crate::editor::intent::Intent;
use crate::path::Path;
use crate::project::{Project, TransactionIndex};

pub fn add(cx: &mut Context, parent: TransactionIndex) {
    cx.show(TransactionForm::to_add(cx, parent));
}

pub fn edit(cx: &mut Context, index: TransactionIndex) {
    cx.show(TransactionForm::to_edit(cx, index));
}

pub fn delete(cx: &mut Context, index: TransactionIndex) {
    const LABEL: &str = "Delete transaction";
    if index == TransactionIndex::FIRST && cx.project.transactions.len() == 1 {
        let why = "a project needs one top-level transaction; choose another entry point instead";
        cx.refuse(LABEL, Error::new(why));
    } else {
        cx.edit(LABEL, changes::delete_transaction(cx.placed, index));
    }
}

pub fn toggle_hidden(cx: &mut Context, index: TransactionIndex) {
    let transaction = cx.placed[index].transaction;
    cx.edit("Hide or show transaction", changes::set_hidden(transaction, !transaction.hidden));
}

/// Counts its items, and opens the review of its hoist.
pub fn hoist(cx: &mut Context, index: TransactionIndex) {
    let child = cx.placed[index].transaction.clone();
    cx.with_sample("Hoist", move |project, inputs, control| {
        let mut hoisting = Hoisting::new(project, &child)?;
        hoisting.read_sample(project, inputs, control)?;
        Ok(vec![Intent::Show(Box::new(Review::of_hoist(project, hoisting)))])
    });
}

/// Moves it under `parent`, or else to the top level.
pub fn reparent(cx: &mut Context, index: TransactionIndex, parent: Option<TransactionIndex>) {
    const LABEL: &str = "Move transaction";
    match changes::reparent(cx.project, index, parent) {
        Ok(edits) => cx.edit(LABEL, edits),
        Err(error) => cx.refuse(LABEL, error),
    }
}

pub fn choose(cx: &mut Context, index: TransactionIndex, label: &'static str, choice: Choice) {
    let id = cx.placed[index].transaction.id;
    cx.with_sample(label, move |project, inputs, control| {
        Ok(vec![Intent::Edit(label, choice.edits(project, id, inputs, control)?)])
    });
}

/// Detects the whole mapping again from `entry`, or from everything.
pub fn set_entry(cx: &mut Context, entry: Option<Path>) {
    let Some(scanned) = cx.sample.scanned.clone() else { return };
    cx.with_sample("Set the entry point", move |project, inputs, control| {
        // What was ignored beside the old entry point may be the new one.
        let mut settings = Project { ignore: Vec::new(), ..project.clone() };
        settings.detection.entry = entry;
        detect_again(project, &settings, &scanned.profile, inputs, control)
    });
}
