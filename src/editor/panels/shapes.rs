//! The menu of what a transaction's items can become, worded by effect.

use eframe::egui::{ScrollArea, Ui};

use super::transaction_actions as actions;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::theme::size;
use crate::editor::widgets::weak;
use crate::path::Step;
use crate::project::{Field, FieldId, Header, Transaction, TransactionIndex};

/// A submenu is drawn whole, so it lists no more than this.
const MOST_OPTIONS: usize = 300;

pub fn menu(ui: &mut Ui, cx: &mut Context, index: TransactionIndex) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = size::SMALL_CONTROL;
    let transaction = cx.placed[index].transaction;
    let values = transaction.fields.iter().filter(|field| field.reads_item()).collect();
    let mut menu = ShapeMenu { transaction, values, chosen: None };
    if let Some(parent) = cx.placed[index].parent
        && !transaction.hidden
    {
        weak(ui, format!("In {}, as", cx.placed[parent].transaction.name));
        if ui.button("Numbered columns (hoist)…").clicked() {
            actions::hoist(cx, index);
        }
        menu.shapes_in_parent(ui);
        ui.separator();
    }
    menu.shapes_of_its_own(ui);
    if let Some((label, choice)) = menu.chosen {
        actions::choose(cx, index, label, choice);
    }
    ui.separator();
    if ui.button(Command::AddTransaction.label()).clicked() {
        actions::add(cx, index);
    }
    if ui.button(Command::EditTransaction.label()).clicked() {
        actions::edit(cx, index);
    }
    if ui.button(if transaction.hidden { "Show transaction" } else { "Hide transaction" }).clicked()
    {
        actions::toggle_hidden(cx, index);
    }
    if ui.button(Command::DeleteTransaction.label()).clicked() {
        actions::delete(cx, index);
    }
}

struct ShapeMenu<'a> {
    transaction: &'a Transaction,
    /// Its fields that read the item.
    values: Vec<&'a Field>,
    /// What was clicked in this frame, with the name of its step to undo.
    chosen: Option<(&'static str, Choice)>,
}

impl ShapeMenu<'_> {
    fn shapes_in_parent(&mut self, ui: &mut Ui) {
        if self.transaction.repeats_parent {
            self.item(ui, "A table of its own", Choice::Table);
        } else {
            self.item(ui, "More rows, repeating the parent", Choice::RepeatParent);
        }
        self.item(ui, "JSON text in one column", Choice::Json);
        let join = |field| Choice::Join { field, separator: ", ".to_owned() };
        match self.values[..] {
            [only] => self.item(ui, "Joined text in one column", join(only.id)),
            _ => self.by_field(ui, "Joined text of", join),
        }
        self.item(ui, "The number of items only", Choice::Count);
        if !self.is_keyed() {
            self.item(ui, "The first item only", Choice::First);
            // One field names the columns, and another must fill them.
            if self.values.len() > 1 {
                self.by_field(ui, "A column for each value of", Choice::Pivot);
            }
        }
    }

    fn shapes_of_its_own(&mut self, ui: &mut Ui) {
        if self.is_keyed() {
            self.item(ui, "A column for each member", Choice::MembersAsColumns);
        } else {
            self.by_field(ui, "A table for each value of", Choice::Split);
        }
        let children = self.transaction.children.iter();
        let options = children.map(|child| (&child.name[..], Choice::Tree(child.id)));
        self.submenu(ui, "One table for the whole tree under", options);
        if self.items_are_arrays() {
            self.item(ui, "A column for each position", Choice::Columns(None));
            self.item(
                ui,
                "Columns named by the first row",
                Choice::Columns(Some(Header::FirstRow)),
            );
        }
    }

    fn is_keyed(&self) -> bool {
        self.transaction.path.steps.last() == Some(&Step::Members)
    }

    fn items_are_arrays(&self) -> bool {
        let children = self.transaction.children.iter().map(|child| &child.path);
        let mut paths = children.chain(self.values.iter().map(|field| &field.path));
        self.transaction.header.is_some()
            || paths.any(|path| matches!(path.steps.first(), Some(Step::Each | Step::Position(_))))
    }

    fn item(&mut self, ui: &mut Ui, label: &'static str, choice: Choice) {
        if ui.button(label).clicked() {
            self.chosen = Some((label, choice));
        }
    }

    fn by_field(&mut self, ui: &mut Ui, label: &'static str, choice: impl Fn(FieldId) -> Choice) {
        let fields = self.values.clone().into_iter();
        self.submenu(ui, label, fields.map(|field| (&field.name[..], choice(field.id))));
    }

    fn submenu<'o>(
        &mut self,
        ui: &mut Ui,
        label: &'static str,
        options: impl ExactSizeIterator<Item = (&'o str, Choice)>,
    ) {
        if options.len() == 0 {
            return;
        }
        let list = |ui: &mut Ui| {
            for (name, choice) in options.take(MOST_OPTIONS) {
                if ui.button(name).accessible_name(format!("{label} {name}")).clicked() {
                    self.chosen = Some((label, choice));
                }
            }
        };
        let submenu =
            ui.menu_button(label, |ui| ScrollArea::vertical().max_height(320.0).show(ui, list));
        submenu.response.accessible_name(label);
    }
}
