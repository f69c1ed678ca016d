//! The menu of what a transaction's items can become, worded by effect.

use eframe::egui::{Button, ScrollArea, Ui};

use super::transaction_command;
use crate::changes::Choice;
use crate::editor::command::Command;
use crate::editor::intent::{Context, Intent};
use crate::editor::widgets::weak;
use crate::path::Step;
use crate::project::{Field, Header};

pub fn choose(cx: &mut Context, at: usize, label: &'static str, choice: Choice) {
    let name = cx.placed[at].transaction.name.clone();
    cx.with_sample(label, move |project, inputs, control| {
        Ok(vec![Intent::Replace(
            label.to_owned(),
            Box::new(choice.apply(project, &name, inputs, control)?),
        )])
    });
}

pub fn menu(ui: &mut Ui, cx: &mut Context, at: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 24.0;
    let (own, parent) = (
        cx.placed[at].transaction,
        cx.placed[at].parent.map(|parent| cx.placed[parent].transaction),
    );
    let values: Vec<&Field> = own.fields.iter().filter(|field| field.reads_item()).collect();
    let is_keyed = own.path.steps.last() == Some(&Step::Members);
    let mut chosen = None;
    let mut item = |ui: &mut Ui, label: &'static str, choice: Choice| {
        ui.button(label).clicked().then(|| chosen = Some((label, choice)))
    };
    let mut picked = None;
    let mut by_name =
        |ui: &mut Ui, label: &'static str, names: &[&String], choice: &dyn Fn(String) -> Choice| {
            let submenu = |ui: &mut Ui| {
                ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                    picked = names
                        .iter()
                        .take(300)
                        .filter(|name| {
                            ui.button(**name).accessible_name(format!("{label} {name}")).clicked()
                        })
                        .last()
                        .map(|name| (label, choice((*name).clone())))
                        .or(picked.take());
                });
            };
            (!names.is_empty())
                .then(|| ui.menu_button(label, submenu).response.accessible_name(label));
        };
    let fields: Vec<_> = values.iter().map(|field| &field.name).collect();
    if let Some(parent) = parent {
        weak(ui, format!("In {}, as", parent.name));
        ui.button("Numbered columns (hoist)…")
            .clicked()
            .then(|| transaction_command(cx, Command::Hoist, at));
        match own.repeats_parent {
            true => item(ui, "A table of its own", Choice::Table),
            false => item(ui, "More rows, repeating the parent", Choice::RepeatParent),
        };
        item(ui, "JSON text in one column", Choice::Json);
        let join = |field| Choice::Join { field, separator: ", ".to_owned() };
        match fields[..] {
            [only] => drop(item(ui, "Joined text in one column", join(only.clone()))),
            _ => by_name(ui, "Joined text of", &fields, &join),
        }
        item(ui, "The number of items only", Choice::Count);
        if !is_keyed {
            item(ui, "The first item only", Choice::First);
            by_name(
                ui,
                "A column for each value of",
                if fields.len() > 1 { &fields } else { &[] },
                &|name| Choice::Pivot { name },
            );
        }
        ui.separator();
    }
    if is_keyed {
        item(ui, "A column for each member", Choice::MembersAsColumns);
    } else {
        by_name(ui, "A table for each value of", &fields, &|by| Choice::Split { by });
    }
    let children: Vec<_> =
        own.children.iter().filter(|_| own.recurs.is_none()).map(|child| &child.name).collect();
    by_name(ui, "One table for the whole tree under", &children, &|child| Choice::Tree { child });
    let holds_arrays = own.header.is_some()
        || own.children.iter().map(|it| &it.path).chain(values.iter().map(|it| &it.path)).any(
            |path| {
                path.steps.first().is_some_and(|it| matches!(it, Step::Each | Step::Position(_)))
            },
        );
    if holds_arrays {
        item(ui, "A column for each position", Choice::Columns(None));
        item(ui, "Columns named by the first row", Choice::Columns(Some(Header::FirstRow)));
    }
    chosen.or(picked).into_iter().for_each(|(label, choice)| choose(cx, at, label, choice));
    ui.separator();
    for command in [Command::AddTransaction, Command::EditTransaction, Command::DeleteTransaction] {
        ui.add(Button::new(command.label()))
            .clicked()
            .then(|| transaction_command(cx, command, at));
    }
}
