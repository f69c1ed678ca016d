//! The menu of what a transaction's items can become, worded by effect.

use eframe::egui::{ScrollArea, Ui};

use super::transaction_actions as actions;
use crate::base::words::counted;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::context::Context;
use crate::editor::meanings;
use crate::editor::theme::size;
use crate::editor::widgets::weak;
use crate::path::Step;
use crate::project::{Field, FieldId, Header, Transaction, TransactionIndex};

/// A submenu is drawn whole, so it lists no more than this.
const MOST_OPTIONS: usize = 300;

pub fn menu(ui: &mut Ui, cx: &mut Context, index: TransactionIndex) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = size::SMALL_CONTROL;
    if !cx.selection.others.is_empty() {
        weak(ui, counted(cx.selected_transactions().len(), "transaction"));
        commands(ui, cx, &[Command::KeepOnly, Command::Fold, Command::DeleteTransaction]);
        return;
    }
    let transaction = cx.placed[index].transaction;
    let ShapeMenu { shapes, in_parent, .. } = ShapeMenu::new(cx, index);
    let mut chosen = None;
    if let Some(parent) = cx.placed[index].parent
        && in_parent > 0
    {
        weak(ui, format!("In {}, as", cx.placed[parent].transaction.name));
        if ui.button("Numbered columns (hoist)…").on_hover_text(meanings::HOIST).clicked() {
            actions::hoist(cx, index);
        }
    }
    for (number, shape) in shapes.into_iter().enumerate() {
        if number == in_parent && number > 0 {
            ui.separator();
        }
        chosen = shape.ui(ui).or(chosen);
    }
    if let Some((label, choice)) = chosen {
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
    commands(ui, cx, &[Command::KeepOnly, Command::DeleteTransaction]);
}

fn commands(ui: &mut Ui, cx: &mut Context, all: &[Command]) {
    for &command in all {
        if ui.button(command.label()).clicked() {
            cx.command(command);
        }
    }
}

/// The same choices for the selected transaction, one by one, each with its words.
pub fn choices(cx: &Context) -> Vec<(String, &'static str, Choice)> {
    let mut all = Vec::new();
    for shape in ShapeMenu::new(cx, cx.selection.transaction).shapes {
        match shape {
            Shape::One(label, choice) => all.push((label.to_owned(), label, choice)),
            Shape::Several(label, options) => {
                all.extend(
                    options.into_iter().map(|(name, it)| (format!("{label} {name}"), label, it)),
                );
            }
        }
    }
    all
}

struct ShapeMenu<'a> {
    transaction: &'a Transaction,
    /// Its fields that read the item.
    values: Vec<&'a Field>,
    shapes: Vec<Shape<'a>>,
    /// How many of the first are about what it is in its parent.
    in_parent: usize,
}

/// Each label also names the step to undo.
enum Shape<'a> {
    One(&'static str, Choice),
    /// A choice for each of some fields or children, by their names.
    Several(&'static str, Vec<(&'a str, Choice)>),
}

impl Shape<'_> {
    /// Gives what was clicked.
    fn ui(self, ui: &mut Ui) -> Option<(&'static str, Choice)> {
        let (label, options) = match self {
            Shape::One(label, choice) => {
                return ui.button(label).clicked().then_some((label, choice));
            }
            Shape::Several(label, options) => (label, options),
        };
        let mut chosen = None;
        let list = |ui: &mut Ui| {
            for (name, choice) in options {
                if ui.button(name).accessible_name(format!("{label} {name}")).clicked() {
                    chosen = Some((label, choice));
                }
            }
        };
        let submenu =
            ui.menu_button(label, |ui| ScrollArea::vertical().max_height(320.0).show(ui, list));
        submenu.response.accessible_name(label);
        chosen
    }
}

impl<'a> ShapeMenu<'a> {
    fn new(cx: &Context<'a>, index: TransactionIndex) -> ShapeMenu<'a> {
        let transaction = cx.placed[index].transaction;
        let values = transaction.fields.iter().filter(|field| field.reads_item()).collect();
        let mut menu = ShapeMenu { transaction, values, shapes: Vec::new(), in_parent: 0 };
        if cx.placed[index].parent.is_some() && !transaction.hidden {
            menu.shapes_in_parent();
        }
        menu.in_parent = menu.shapes.len();
        menu.shapes_of_its_own();
        menu
    }

    fn shapes_in_parent(&mut self) {
        if self.transaction.repeats_parent {
            self.item("A table of its own", Choice::Table);
        } else {
            self.item("More rows, repeating the parent", Choice::RepeatParent);
        }
        self.item("JSON text in one column", Choice::Json);
        let join = |field| Choice::Join { field, separator: ", ".to_owned() };
        match self.values[..] {
            [only] => self.item("Joined text in one column", join(only.id)),
            _ => self.by_field("Joined text of", join),
        }
        self.item("The number of items only", Choice::Count);
        if !self.is_keyed() {
            self.item("The first item only", Choice::First);
            // One field names the columns, and another must fill them.
            if self.values.len() > 1 {
                self.by_field("A column for each value of", Choice::Pivot);
            }
        }
    }

    fn shapes_of_its_own(&mut self) {
        if self.is_keyed() {
            self.item("A column for each member", Choice::MembersAsColumns);
        } else {
            self.by_field("A table for each value of", Choice::Split);
        }
        let children = self.transaction.children.iter();
        let options = children.map(|child| (&child.name[..], Choice::Tree(child.id)));
        self.submenu("One table for the whole tree under", options);
        if self.items_are_arrays() {
            self.item("A column for each position", Choice::Columns(None));
            self.item("Columns named by the first row", Choice::Columns(Some(Header::FirstRow)));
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

    fn item(&mut self, label: &'static str, choice: Choice) {
        self.shapes.push(Shape::One(label, choice));
    }

    fn by_field(&mut self, label: &'static str, choice: impl Fn(FieldId) -> Choice) {
        let fields = self.values.clone().into_iter();
        self.submenu(label, fields.map(|field| (&field.name[..], choice(field.id))));
    }

    fn submenu(&mut self, label: &'static str, options: impl Iterator<Item = (&'a str, Choice)>) {
        let options: Vec<_> = options.take(MOST_OPTIONS).collect();
        if !options.is_empty() {
            self.shapes.push(Shape::Several(label, options));
        }
    }
}
