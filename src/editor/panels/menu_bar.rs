//! The menus at the top of the window.

use std::path::PathBuf;

use eframe::egui::{Button, MenuBar, Ui};

use crate::editor::command::{Command, MENUS, State};
use crate::editor::document::Document;
use crate::editor::intent::Intent;
use crate::editor::opening::Start;

const MENU_WIDTH: f32 = 250.0;

pub fn menus(ui: &mut Ui, state: State, recent: &[PathBuf], intents: &mut Vec<Intent>) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().item_spacing.x = 0.0;
        for (name, groups) in MENUS {
            let button = ui.menu_button(name, |ui| menu(ui, groups, state, recent, intents));
            button.response.accessible_name(format!("{name} menu"));
        }
    });
}

fn menu(
    ui: &mut Ui,
    groups: &[&[Command]],
    state: State,
    recent: &[PathBuf],
    intents: &mut Vec<Intent>,
) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.set_min_width(MENU_WIDTH);
    for (number, &group) in groups.iter().enumerate() {
        if number > 0 {
            ui.separator();
        }
        for &command in group {
            item(ui, command, state, intents);
        }
        if group.contains(&Command::Open) && !recent.is_empty() {
            ui.menu_button("Open recent", |ui| recent_files(ui, recent, intents));
        }
    }
}

fn recent_files(ui: &mut Ui, recent: &[PathBuf], intents: &mut Vec<Intent>) {
    for file in recent {
        if ui.button(file.display().to_string()).clicked() {
            intents.push(Intent::Start(Start::Paths(vec![file.clone()])));
        }
    }
}

fn item(ui: &mut Ui, command: Command, state: State, intents: &mut Vec<Intent>) {
    let step = match command {
        Command::Undo => state.document.and_then(Document::undo_label),
        Command::Redo => state.document.and_then(Document::redo_label),
        _ => None,
    };
    let label = match step {
        Some(step) => format!("{} {}", command.label(), step.to_lowercase()),
        None => command.label().to_owned(),
    };
    let keys = command.shortcut().map_or_else(String::new, |keys| ui.ctx().format_shortcut(&keys));
    let button = Button::new(&label).shortcut_text(keys);
    if ui.add_enabled(command.is_enabled(state), button).accessible_name(label).clicked() {
        intents.push(Intent::Command(command));
    }
}
